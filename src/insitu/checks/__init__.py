"""The catalogue. Importing a module here adds its checks."""

from insitu.checks import comparisons, keys, logic, metrics, missing, relations, text
from insitu.checks.build import make_check

__all__ = ["comparisons", "keys", "logic", "make_check", "metrics", "missing", "relations", "text"]
