"""A run is in UTC. This writes that into a user's SQL, so that its query agrees in a client set to another zone."""

from collections.abc import Mapping
from contextlib import suppress

from sqlglot import exp

from insitu.dialects import Dialect
from insitu.dialects.trees import COMPARISONS, Expr
from insitu.model import CheckError, Column, Kind
from insitu.rules.values import instant

# Their operands are brought to one type.
_CHOOSING = (exp.Coalesce, exp.Nullif, exp.Greatest, exp.Least)
_COMPARING = (*COMPARISONS.values(), *_CHOOSING, exp.Between, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Sub)
# Functions that read an instant on the session's clock, by their names without underscores.
_TRUNCATING = {"date", "todate", "tsordstodate", "datetrunc", "timestamptrunc", "lastday"}
_READING_THE_CLOCK = _TRUNCATING | {
    *("extract", "datepart", "year", "quarter", "month", "week", "day", "hour", "minute", "dayofweek", "dayofmonth"),
    *("dayofyear", "weekday", "isodow", "dayname", "monthname", "age", "datediff", "timetostr", "tochar", "strftime"),
}
_NAIVE_TYPES = (exp.DType.DATE, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ)
_CLOCK_TYPES = (*_NAIVE_TYPES, exp.DType.TIME, *exp.DataType.TEXT_TYPES)


def pin_to_utc(root: Expr, columns: Mapping[str, Column], dialect: Dialect) -> None:
    kinds = {name: kind for kind, name in dialect.type_names.items()}

    def zoned(node: Expr) -> bool | None:
        """True of an instant, false of a date or a clock time, and None of anything else."""
        match node:
            case exp.Column(table="") if node.name in columns and columns[node.name].kind.is_moment:
                return columns[node.name].kind is Kind.TIMESTAMPTZ
            case exp.Cast():
                own = kinds.get(node.to.args.get("kind", ""))
                if own is Kind.TIMESTAMPTZ or node.to.is_type(exp.DType.TIMESTAMPTZ, exp.DType.TIMESTAMPLTZ):
                    return True
                return False if node.to.is_type(*_NAIVE_TYPES) or (own and own.is_moment) else None
            case exp.AtTimeZone():
                return None if (inner := zoned(node.this)) is None else not inner
            case exp.Case():
                return zoned(node.args["ifs"][0].args["true"])
            case exp.Sub() if zoned(node.expression) is not None or node.expression.is_string:
                return None
            case exp.Paren() | exp.Min() | exp.Max() | exp.Add() | exp.Sub() | exp.TimeStrToTime() | exp.Window():
                return zoned(node.this)
        if isinstance(node, (*_CHOOSING, exp.Lag, exp.Lead)):
            return zoned(node.this)
        if _function(node) in ("datefromparts", "makedate", "timestampfromparts", "maketimestamp"):
            return None if node.args.get("zone") else False
        truncates = _function(node) in _TRUNCATING and any(zoned(own) is not None for own in node.iter_expressions())
        return False if truncates else None

    def pin_text(node: Expr, text: str) -> None:
        with suppress(CheckError, ValueError, OverflowError):  # such as 'infinity', which the engine reads
            node.replace(dialect.literal(instant(text)))

    def compare(operands: list[Expr], *, texts: bool) -> None:
        if all(isinstance(operand, exp.Tuple) for operand in operands):
            for members in zip(*(operand.expressions for operand in operands), strict=False):
                compare(list(members), texts=texts)
        elif any(map(zoned, operands)):
            for operand in operands:
                if operand.is_string and texts:
                    pin_text(operand, operand.name)
                elif zoned(operand) is False:
                    operand.replace(dialect.as_instant(operand.copy()))

    for node in reversed(list(root.walk(prune=lambda node: isinstance(node, exp.Select)))):
        operands = list(node.iter_expressions())
        if isinstance(node, exp.Cast) and node.this.is_string and node.to.is_type(exp.DType.TIMESTAMPTZ):
            pin_text(node, node.this.name)
        elif _reads_the_clock(node):
            for operand in filter(zoned, operands):
                operand.replace(dialect.in_utc(operand.copy()))
        elif isinstance(node, _COMPARING):
            compare(operands, texts=not isinstance(node, exp.Sub))


def _reads_the_clock(node: Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type(*_CLOCK_TYPES)
    names_its_zone = node.args.get("zone") or (_function(node) == "datetrunc" and len(node.expressions) > 2)
    return _function(node) in _READING_THE_CLOCK and not names_its_zone


def _function(node: Expr) -> str:
    return node.name.lower().replace("_", "") if isinstance(node, exp.Anonymous) else node.key
