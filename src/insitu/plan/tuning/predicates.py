"""Cheaper tests of text, for engines that work a row at a time. Each is true, false and NULL where the plain one is."""

import re
from dataclasses import replace
from typing import Any

from sqlglot import exp

from insitu.measures import Count, FailingRowSample, Measure, MeasureCoroutine
from insitu.model import Kind
from insitu.plan.tuning.probe import TableProbe, instead
from insitu.sql import trees
from insitu.sql.trees import Expr

COMMON = 4  # times in the first rows
LONGEST_LIKE = 64


def cheaper_tests(measure: Measure, head: TableProbe) -> MeasureCoroutine[Any] | None:
    if head.optimizer.columnar or not isinstance(measure, Count | FailingRowSample) or measure.test is None:
        return None
    test, reasons = cheaper(measure.test, head)
    return instead(replace(measure, test=test, reason=reasons[0])) if reasons else None


def cheaper(whole: Expr, head: TableProbe) -> tuple[Expr, list[str]]:
    """The test with every swap that applies, and their reasons."""
    reasons: list[str] = []

    def swapped(test: Expr) -> Expr:
        if isinstance(test, exp.And | exp.Or):
            return (trees.and_ if isinstance(test, exp.And) else trees.or_)(*map(swapped, trees.operands(test)))
        if isinstance(test, exp.Not | exp.Paren):
            return type(test)(this=swapped(test.this))
        for swap, reason in SWAPS.items():
            if better := swap(test, head):
                reasons.append(reason)
                return better
        return test

    return swapped(whole), reasons


def _listed_classes(test: Expr, head: TableProbe) -> Expr | None:
    return head.optimizer.faster_search(test)


def _hashed_set(test: Expr, head: TableProbe) -> Expr | None:
    members = test.expressions if isinstance(test, exp.In) else []
    short = head.optimizer.hashed_list_size - len(members)
    if len(members) < 2 or short <= 0 or not _is_text(test.this, head) or any(m.find(exp.Column) for m in members):
        return None
    return exp.In(this=_bytewise(test.this, head), expressions=members + members[-1:] * short)


def _short_length(test: Expr, head: TableProbe) -> Expr | None:
    """A text has no more characters than bytes, and LIKE stops at the first few."""
    if not isinstance(test, exp.LT | exp.LTE | exp.GT | exp.GTE) or not test.expression.is_int:
        return None
    if not head.optimizer.row_wise or (text := measured_text(test.this, head)) is None:
        return None
    if isinstance(test, exp.GT | exp.LTE):  # as a maximum is usually written
        in_bytes = type(test)(this=trees.call("OCTET_LENGTH", text), expression=test.expression)
        return trees.wrap((trees.and_ if isinstance(test, exp.GT) else trees.or_)(in_bytes, test))
    if not 0 < (least := int(test.expression.to_py())) <= LONGEST_LIKE:
        return None
    enough = exp.Like(this=_bytewise(text, head), expression=trees.text("_" * least + "%"))
    return enough if isinstance(test, exp.GTE) else trees.not_(enough)


def _known_matches(test: Expr, head: TableProbe) -> Expr | None:
    """The engine finds the common values that match once, and then only looks them up."""
    if not isinstance(test, exp.RegexpLike) or not _is_text(text := test.this, head):
        return None
    if not _is_constant_text(test.expression):
        return None
    common = trees.compare(trees.count_rows(), ">=", trees.number(COMMON))
    matching = trees.select([text], head.first_rows([text]), where=test, group=[text], having=common)
    known = head.optimizer.is_listed(text, text, trees.subquery(matching, "known"))
    return known and trees.case(known, exp.true(), _no_stranger(test, _bytewise(text, head)) or test)


def _no_stranger(test: exp.RegexpLike, text: Expr) -> Expr | None:
    """For `^[a-z]+$` and the like, it is quicker to search for a character outside the class."""
    if (one_class := single_class(test)) is None:
        return None
    stranger = exp.RegexpLike(this=text, expression=trees.text(f"[^{one_class[1]}]"))
    not_empty = trees.compare(trees.call("OCTET_LENGTH", text), ">", trees.number(0)) if one_class[2] == "+" else None
    return trees.and_(trees.not_(stranger), not_empty)


def measured_text(value: Expr, head: TableProbe) -> Expr | None:
    """The text column whose length this is."""
    text = value.expressions[0] if isinstance(value, exp.Anonymous) and value.expressions else None
    return text if text and _is_text(text, head) and value == head.rows.dialect.length(text) else None


def single_class(test: Expr) -> re.Match[str] | None:
    """The class and its quantifier, if the test is a regex such as `^[a-z]+$`."""
    is_regex = isinstance(test, exp.RegexpLike) and test.expression.is_string and not test.args.get("flag")
    return re.fullmatch(r"\^\[([\w ][^\[\]\\]*)\]([+*])\$", test.expression.name) if is_regex else None


def _bytewise(value: Expr, head: TableProbe) -> Expr:
    """Equal to the same texts, with no collation to look up for each row."""
    return head.rows.dialect.by_code_point(value) if _is_text(value, head) else value


def _is_constant_text(value: Expr) -> bool:
    return value.is_string or isinstance(value, exp.ByteString)


def _is_text(value: Expr, head: TableProbe) -> bool:
    column = head.column(value)
    return column is not None and column.kind is Kind.TEXT


# Each gives None where it does not apply, or the engine has no shortcut for it. The first that applies is used.
SWAPS = {
    _listed_classes: "listed classes: a regex looks each character up in one table",
    _hashed_set: "hashed sets: short lists are padded until the engine hashes them",
    _short_length: "short lengths: characters are counted only where bytes leave a doubt",
    _known_matches: "known matches: a regex is not run again on common values",
}
