"""The `insitu` command as a process of its own. It is outside the package in order to act before its imports."""

import gc


def run() -> None:
    gc.disable()  # importing frees nothing, and looking for its garbage would take a twelfth of a short run
    from insitu.cli import main

    gc.freeze()
    gc.set_threshold(50_000)  # a run makes many small trees and frees few, so Python's default collects in vain
    gc.enable()
    try:
        main(prog_name="insitu")
    finally:
        gc.freeze()  # the process is ending, and collecting its garbage would take a tenth of a short run
