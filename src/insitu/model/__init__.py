"""Frozen data that every other package speaks in. No SQL and no I/O."""

from insitu.model.errors import (
    CheckError,
    DatabaseError,
    InsituError,
    SuiteError,
    Unsupported,
    did_you_mean,
)
from insitu.model.jsonable import to_jsonable
from insitu.model.result import Result, ResultFormat, RunRecord, Sample, Statement, Status
from insitu.model.schema import MOMENT_KINDS, NUMBER_KINDS, Column, Kind, find_name
from insitu.model.suite import Action, Actions, Check, ColumnRef, Condition, Nulls, Parameter, Policy, Selector, Suite
from insitu.model.thresholds import LEVELS, Severity, Thresholds

__all__ = [
    "LEVELS",
    "MOMENT_KINDS",
    "NUMBER_KINDS",
    "Action",
    "Actions",
    "Check",
    "CheckError",
    "Column",
    "ColumnRef",
    "Condition",
    "DatabaseError",
    "InsituError",
    "Kind",
    "Nulls",
    "Parameter",
    "Policy",
    "Result",
    "ResultFormat",
    "RunRecord",
    "Sample",
    "Selector",
    "Severity",
    "Statement",
    "Status",
    "Suite",
    "SuiteError",
    "Thresholds",
    "Unsupported",
    "did_you_mean",
    "find_name",
    "to_jsonable",
]
