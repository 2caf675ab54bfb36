"""`python -m insitu` is the `insitu` command."""

from _insitu_command import run

if __name__ == "__main__":
    run()
