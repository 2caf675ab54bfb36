"""The `insitu` command as a process of its own."""

import gc

from insitu.cli import main


def run() -> None:
    gc.set_threshold(50_000)  # a run makes many small trees and frees few, so Python's default collects in vain
    try:
        main(prog_name="insitu")
    finally:
        gc.freeze()  # the process is ending, and collecting its garbage would take a tenth of a short run


if __name__ == "__main__":
    run()
