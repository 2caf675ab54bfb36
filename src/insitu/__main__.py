from insitu.cli import main

main(prog_name="insitu")
