"""The language that checks are written in: a table bound to its real schema, measures, and four kinds of rule."""

from insitu.rules.definition import CATALOGUE, Definition, Subject, Subjects, Table, Test, Tests, Value, Values, check
from insitu.rules.field import Field
from insitu.rules.measures import Aggregate, Asking, Count, Examples, Groups, Listing, Measure
from insitu.rules.rows import Rows
from insitu.rules.rule import Counts, GroupRule, RowRule, Rule, Verdict
from insitu.rules.scope import Catalog, Scope

__all__ = [
    "CATALOGUE",
    "Aggregate",
    "Asking",
    "Catalog",
    "Count",
    "Counts",
    "Definition",
    "Examples",
    "Field",
    "GroupRule",
    "Groups",
    "Listing",
    "Measure",
    "RowRule",
    "Rows",
    "Rule",
    "Scope",
    "Subject",
    "Subjects",
    "Table",
    "Test",
    "Tests",
    "Value",
    "Values",
    "Verdict",
    "check",
]
