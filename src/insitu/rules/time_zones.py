"""A run is in UTC. This writes that into a user's SQL, so that its query agrees in a client set to another zone."""

from collections.abc import Mapping
from contextlib import suppress

from sqlglot import exp

from insitu.dialects import Dialect
from insitu.dialects.trees import COMPARISONS, Expr
from insitu.model import CheckError, Column, Kind
from insitu.rules.values import instant

_COMPARING = (*COMPARISONS.values(), exp.Between, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Sub)
_READING_THE_CLOCK = (
    *(exp.Date, exp.TsOrDsToDate, exp.DateTrunc, exp.TimestampTrunc, exp.TimeToStr, exp.ToChar, exp.Extract),
    *(exp.Year, exp.Quarter, exp.Month, exp.Week, exp.Day, exp.DayOfWeek, exp.DayOfMonth, exp.Hour, exp.Minute),
)
_CLOCK_TYPES = (exp.DType.DATE, exp.DType.TIME, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ, *exp.DataType.TEXT_TYPES)


def pin_to_utc(root: Expr, columns: Mapping[str, Column], dialect: Dialect) -> None:
    def zoned(node: Expr) -> bool | None:
        """True of an instant, false of a date or a clock time, and None of anything else."""
        match node:
            case exp.Column(table="") if node.name in columns and columns[node.name].kind.is_moment:
                return columns[node.name].kind is Kind.TIMESTAMPTZ
            case exp.Cast():
                own = {name: kind for kind, name in dialect.type_names.items()}.get(node.to.args.get("kind", ""))
                if own is Kind.TIMESTAMPTZ or node.to.is_type(exp.DType.TIMESTAMPTZ, exp.DType.TIMESTAMPLTZ):
                    return True
                naive = node.to.is_type(exp.DType.DATE, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ)
                return False if naive or (own and own.is_moment) else None
            case exp.AtTimeZone():
                return None if (inner := zoned(node.this)) is None else not inner
            case exp.Paren() | exp.Coalesce() | exp.Min() | exp.Max() | exp.Add() | exp.TimeStrToTime():
                return zoned(node.this)
            case exp.Sub() if zoned(node.expression) is None and not node.expression.is_string:
                return zoned(node.this)
            case exp.Date() | exp.TsOrDsToDate() | exp.DateTrunc() | exp.TimestampTrunc():
                return False if zoned(node.this) is not None else None
        return None

    def pin_text(node: Expr, text: str) -> None:
        with suppress(CheckError, ValueError, OverflowError):  # such as 'infinity', which the engine reads
            node.replace(dialect.literal(instant(text)))

    for node in reversed(list(root.walk(prune=lambda node: isinstance(node, exp.Select)))):
        operands = list(node.iter_expressions())
        if isinstance(node, exp.Cast) and node.this.is_string and node.to.is_type(exp.DType.TIMESTAMPTZ):
            pin_text(node, node.this.name)
        elif isinstance(node, _READING_THE_CLOCK) or (isinstance(node, exp.Cast) and node.to.is_type(*_CLOCK_TYPES)):
            for operand in filter(zoned, operands):
                operand.replace(dialect.in_utc(operand.copy()))
        elif isinstance(node, _COMPARING) and any(map(zoned, operands)):
            for operand in operands:
                if operand.is_string and not isinstance(node, exp.Sub):
                    pin_text(operand, operand.name)
                elif zoned(operand) is False:
                    operand.replace(dialect.as_instant(operand.copy()))
