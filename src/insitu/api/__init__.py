"""The Python interface: wires the pipeline to actions and reports."""

from insitu.api.checkpoint import Project, checkpoint, load_project
from insitu.api.options import load_suite
from insitu.api.publishing import Publication, publish, replay
from insitu.api.run import Checkpoint, Run, load_run
from insitu.api.validation import validate

__all__ = [
    "Checkpoint",
    "Project",
    "Publication",
    "Run",
    "checkpoint",
    "load_project",
    "load_run",
    "load_suite",
    "publish",
    "replay",
    "validate",
]
