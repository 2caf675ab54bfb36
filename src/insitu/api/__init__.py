"""The Python interface: wires the pipeline to actions and reports."""

from insitu.api.options import load_suite
from insitu.api.run import Checkpoint, Run, load_run
from insitu.api.validation import checkpoint, validate

__all__ = ["Checkpoint", "Run", "checkpoint", "load_run", "load_suite", "validate"]
