"""The names that a check of your own is written with."""

from insitu.checks.definition import Subject, Subjects, Value, Values, check
from insitu.checks.rule import GroupRule, RowRule, Verdict
from insitu.checks.scope import Scope

__all__ = ["GroupRule", "RowRule", "Scope", "Subject", "Subjects", "Value", "Values", "Verdict", "check"]
