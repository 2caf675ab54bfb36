"""The catalogue of checks, and what a check is made of: a definition, the scope that it is given, and its rule."""

from insitu.checks import catalogue
from insitu.checks.build import make_check

__all__ = ["catalogue", "make_check"]
