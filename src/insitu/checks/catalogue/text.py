"""Checks of text."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from insitu.bind.field import Field
from insitu.checks.catalogue.bounds import Bounds
from insitu.checks.catalogue.format_patterns import NAMED_FORMATS, USUAL_FORMATS, strftime_pattern
from insitu.checks.catalogue.metrics import column_metric, mean
from insitu.checks.definition import Subject, Value, check
from insitu.checks.rule import RowRule
from insitu.checks.scope import Scope
from insitu.measures import MeasureCoroutine
from insitu.model import CheckError, Column, Kind, did_you_mean
from insitu.sql import trees
from insitu.sql.patterns import any_of, matches_everything
from insitu.sql.trees import Expr

Patterns: TypeAlias = str | list[str]
MatchOn: TypeAlias = Literal["any", "all"]


def _describe_pattern_check(verb: str) -> Callable[..., str]:
    def words(pattern: Any, match_on: Any = "any", **_: Any) -> str:
        several = f"{'all' if match_on == 'all' else 'any'} of " if isinstance(pattern, list) else ""
        return f"{{column}} {verb} {several}{{pattern}}"

    return words


def _pattern_rule(
    t: Scope, column: Subject, pattern: Patterns, match_on: MatchOn, test: Callable[..., Expr]
) -> RowRule:
    if pattern == []:
        raise CheckError("give at least one pattern")
    x = t.text(column)
    tests = [test(x.value, one) for one in ([pattern] if isinstance(pattern, str) else pattern)]
    return RowRule.on(x, trees.and_(*tests) if match_on == "all" else trees.or_(*tests))


@check("matches", _describe_pattern_check("matches"))
def matches(t: Scope, column: Subject, pattern: Patterns, match_on: MatchOn = "any") -> RowRule:
    """A regular expression in Python's syntax, or any or all of a list, is found in each value. Anchor it with `^$`."""
    rule = _regex_rule(t, column, pattern, match_on)
    always = _holds_for_patterns(matches_everything, pattern, match_on)
    t.refuse_vacuous(always, "the pattern is found in any text, even an empty one; anchor it with ^ and $")
    return rule


def _regex_rule(t: Scope, column: Subject, pattern: Patterns, match_on: MatchOn) -> RowRule:
    if isinstance(pattern, list) and match_on == "any":
        either = any_of(pattern, t.dialect.regex)
        return _pattern_rule(t, column, either, "any", lambda text, one: t.dialect.search(text, t.dialect.literal(one)))
    return _pattern_rule(t, column, pattern, match_on, t.dialect.matches)


def _holds_for_patterns(test: Callable[[str], bool], pattern: Patterns, match_on: MatchOn) -> bool:
    return (all if match_on == "all" else any)(map(test, [pattern] if isinstance(pattern, str) else pattern))


@check("not_matches", _describe_pattern_check("does not match"))
def not_matches(t: Scope, column: Subject, pattern: Patterns) -> RowRule:
    """A regular expression, or each of a list, is found in no value."""
    return _regex_rule(t, column, pattern, "any").negated


@check("like", _describe_pattern_check("is like"))
def like(t: Scope, column: Subject, pattern: Patterns, match_on: MatchOn = "any", escape: str = "\\") -> RowRule:
    """Each value fits a LIKE pattern, or any or all of a list: `%` is any text and `_` is one character."""
    t.refuse_vacuous(
        pattern and _holds_for_patterns(lambda one: set(one) == {"%"}, pattern, match_on), "% fits any text"
    )
    return _pattern_rule(t, column, pattern, match_on, lambda text, one: t.dialect.like(text, one, escape))


@check("not_like", _describe_pattern_check("is not like"))
def not_like(t: Scope, column: Subject, pattern: Patterns, escape: str = "\\") -> RowRule:
    """No value fits a LIKE pattern, or any of a list."""
    return _pattern_rule(t, column, pattern, "any", lambda text, one: t.dialect.like(text, one, escape)).negated


@check("format", "{column} has the format {of}")
def has_format(t: Scope, column: Subject, of: str) -> RowRule:
    """Each value is an `email`, `uuid`, `url`, `ip`, `ipv4`, `ipv6`, or an ISO 8601 `date`, `time` or `timestamp`."""
    if of not in NAMED_FORMATS:
        raise CheckError(f"{of!r} is none of the formats {', '.join(NAMED_FORMATS)}{did_you_mean(of, NAMED_FORMATS)}")
    x = t.field(column).read_as(Kind.TEXT)
    if x.kind.removesuffix("tz") == of:  # its type already says so
        return RowRule.on(x, x.always(True))
    x = x.require(Kind.TEXT)
    if of == "date" and (is_date := t.dialect.is_date(x.value)):
        return RowRule(is_date, x.is_null)
    return _matches_format(t, x, NAMED_FORMATS[of], USUAL_FORMATS.get(of))


@check("strftime", "{column} is a date or time written as {pattern}")
def strftime(t: Scope, column: Subject, pattern: str) -> RowRule:
    """Each value is a real date or time in a strftime format, such as `%d/%m/%Y`. Names are English."""
    return _matches_format(t, t.text(column), strftime_pattern(pattern), strftime_pattern(pattern, usual=True))


def _matches_format(t: Scope, x: Field, pattern: str, usual: str | None) -> RowRule:
    """Where a regex costs by its size on every row, a small one for the usual values goes first."""
    patterns = dict.fromkeys([usual, pattern] if usual and t.dialect.regex.slower_when_longer else [pattern])
    return RowRule.on(x, trees.or_(*(t.dialect.matches(x.value, f"^({one})$") for one in patterns)))


@check("json", "{column} is valid JSON")
def is_json(t: Scope, column: Subject) -> RowRule:
    """Each value is JSON, or text that Python's `json` can read."""
    x = t.field(column).read_as(Kind.TEXT)
    return RowRule(t.dialect.is_json(x.value) if x.kind is Kind.TEXT else x.always(x.kind is Kind.JSON), x.is_null)


@check("length", "the length of {column} is {bounds}")
def length(
    t: Scope, column: Subject, min: Value = None, max: Value = None, strict_min: bool = False, strict_max: bool = False
) -> RowRule:
    """The number of characters in each value is within bounds."""
    x = t.text(column)
    counted = Column(f"the length of {x.name}", "an integer", Kind.INTEGER)
    size = x.derived(t.dialect.length(x.value), counted)
    return Bounds(min, max, strict_min, strict_max, counted, may_cross=True).refuse_if_always_true(t, 0).rule(t, size)


@check("not_blank", lambda trim, **_: "{column} is not " + ("blank" if trim else "empty"))
def not_blank(t: Scope, column: Subject, trim: bool = True) -> RowRule:
    """No value is empty text, once the engine's `TRIM` has removed its spaces."""
    x = t.field(column)
    return RowRule.on(x, trees.compare(trees.call("TRIM", x.plain_text) if trim else x.stored, "<>", trees.text("")))


def _length_field(t: Scope, x: Field) -> Field:
    x = x.require(Kind.TEXT)
    return replace(x, column=Column(x.name, "an integer", Kind.INTEGER), value=t.dialect.length(x.value))


@column_metric("min_length", "the shortest length of {column}")
def min_length(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The number of characters in the shortest value is within bounds."""
    return (yield [t.aggregate("MIN", _length_field(t, x).value)])[0]


@column_metric("max_length", "the greatest length of {column}")
def max_length(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The number of characters in the longest value is within bounds."""
    return (yield [t.aggregate("MAX", _length_field(t, x).value)])[0]


@column_metric("mean_length", "the mean length of {column}")
def mean_length(t: Scope, x: Field) -> MeasureCoroutine[Any]:
    """The average number of characters in a value is within bounds."""
    return (yield from mean(t, _length_field(t, x)))
