"""A run is in UTC. This writes that into a user's SQL, so that its query agrees in a client set to another zone."""

import re
from contextlib import suppress

from sqlglot import exp

from insitu.bind.lineage import Origin, origin, outputs
from insitu.bind.values import instant
from insitu.dialects import Dialect, Relation
from insitu.model import CheckError, Column, Kind
from insitu.sql import trees
from insitu.sql.trees import COMPARISONS, Expr

# Their operands are brought to one type.
_CHOOSING = (exp.Case, exp.Coalesce, exp.Nullif, exp.Greatest, exp.Least)
_COMPARING = (*COMPARISONS.values(), *_CHOOSING, exp.Between, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Sub)
# These have the type of their first operand.
_KEEPING = (
    *(exp.Paren, exp.Min, exp.Max, exp.Nullif, exp.TimeStrToTime, exp.Any, exp.All, exp.Window, exp.Filter),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.AnyValue),
)
# Functions that read an instant on the session's clock, by their names without underscores.
_TRUNCATING = {"date", "todate", "tsordstodate", "datetrunc", "timestamptrunc", "lastday"}
_READING_THE_CLOCK = _TRUNCATING | {
    *("extract", "datepart", "year", "quarter", "month", "week", "day", "hour", "minute", "dayofweek", "dayofmonth"),
    *("dayofyear", "weekday", "isodow", "dayname", "monthname", "age", "datediff", "timetostr", "tochar", "strftime"),
}

_WORDS = (exp.Literal, exp.Var)
_ZONE = re.compile(r"TZ|tz|OF|%[zZ]|XX|\A(?i:timezone)")  # in a format, or as the part to extract

_ZONED, _NAIVE = Kind.TIMESTAMPTZ, Kind.TIMESTAMP
_FAMILIES = {Kind.DATE: _NAIVE, **{kind: kind for kind in (_ZONED, _NAIVE, Kind.INTERVAL)}}
_NAIVE_TYPES = (exp.DType.DATE, exp.DType.TIMESTAMP, exp.DType.TIMESTAMPNTZ)
_TYPES = {exp.DType.TIMESTAMPTZ: _ZONED, exp.DType.TIMESTAMPLTZ: _ZONED, exp.DType.INTERVAL: Kind.INTERVAL}
_TYPES |= dict.fromkeys(_NAIVE_TYPES, _NAIVE)
_CLOCK_TYPES = (*_NAIVE_TYPES, exp.DType.TIME, *exp.DataType.TEXT_TYPES)


def pin_to_utc(root: Expr, relation: Relation | None, dialect: Dialect) -> bool:
    """Whether anything had to change. Every column of a query keeps its type."""
    pins, nodes = _Pins(relation, dialect), list(root.walk())
    selects = (node for node in nodes if isinstance(node, exp.Select))
    names = {id(select): [own.output_name or _called(own, dialect) for own in select.expressions] for select in selects}
    for query in root.walk(prune=lambda node: isinstance(node, exp.Query)):
        if isinstance(query, exp.Query):
            remember(query, query.copy())
    for node in reversed(nodes):
        pins.pin(node)
        for own, name in zip(list(node.expressions), names[id(node)], strict=True) if id(node) in names else ():
            if id(own) in pins.changed and not own.alias:
                own.replace(trees.alias(own.copy(), name))
    return bool(pins.changed)


def unpinned(node: Expr) -> Expr:
    """A node as it was written, before it was given a time zone or a schema."""
    return node.meta["written"]().transform(unpinned) if node._meta and "written" in node._meta else node


def remember(node: Expr, written: Expr) -> Expr:
    node.meta["written"] = lambda: written.copy()  # a function, so that copying the tree does not copy it
    return node


class _Pins:
    def __init__(self, relation: Relation | None, dialect: Dialect) -> None:
        self.relation, self.dialect = relation, dialect
        self.kinds = {name: kind for kind, name in dialect.type_names.items()}
        self.changed: dict[int, Expr] = {}  # the nodes with a change somewhere in them

    def kind(self, node: Origin) -> Kind | None:
        """TIMESTAMPTZ of an instant, TIMESTAMP of a date or a clock time, INTERVAL, or None of anything else."""
        match node:
            case None:
                return None
            case Column():
                return _FAMILIES.get(node.kind)
            case exp.Expr() if node._meta and "moment" in node._meta:
                return Kind(node.meta["moment"])
            case exp.Column():
                return self.kind(origin(node, self.relation))
            case exp.Query():
                return self.kind(outputs(node)[0][1])
            case exp.Cast():
                own = self.kinds.get(node.to.args.get("kind", "")) or _TYPES.get(node.to.this)
                return _FAMILIES.get(own) if own else Kind.INTERVAL if node.to.find(exp.Interval) else None
            case exp.UnixToTime() if not node.args.get("scale") and not node.args.get("target_type"):  # TO_TIMESTAMP
                return _ZONED
            case exp.Interval():
                return Kind.INTERVAL
            case exp.AtTimeZone():
                return {_ZONED: _NAIVE, _NAIVE: _ZONED}.get(self.kind(node.this) or Kind.OTHER)
            case exp.Sub() if self.may_be_a_moment(node.expression):
                return None
            case exp.Case() | exp.Add() | exp.Sub() | exp.Mul() | exp.Coalesce() | exp.Greatest() | exp.Least():
                return self.widest(_operands(node))
        if isinstance(node, _KEEPING):
            return self.kind(node.this)
        if _function(node) in ("datefromparts", "makedate", "timestampfromparts", "maketimestamp"):
            return None if node.args.get("zone") else _NAIVE
        return _NAIVE if _function(node) in _TRUNCATING and self.widest(_operands(node)) in (_ZONED, _NAIVE) else None

    def may_be_a_moment(self, node: Expr) -> bool:
        kind = self.kind(node)
        return kind in (_ZONED, _NAIVE) or node.is_string or (kind is None and node.find(exp.Func) is not None)

    def widest(self, operands: list[Expr]) -> Kind | None:
        kinds = set(map(self.kind, operands))
        return next((kind for kind in (_ZONED, _NAIVE, Kind.INTERVAL) if kind in kinds), None)

    def pin(self, node: Expr) -> None:
        """One node, whose operands have been pinned."""
        if isinstance(node, exp.Cast) and self.kind(node) is _ZONED:
            if node.this.is_string and node.to.this is not exp.DType.USERDEFINED:
                self.instant_of_text(node, node.this.name)
            elif self.kind(node.this) is _NAIVE:
                remember(self.as_instant(node, node.this), node)
        elif self.steps_the_calendar(node):
            written = node.copy()
            self.on_the_clock(node)
            remember(self.as_instant(node, node), written)
        elif _reads_the_clock(node):
            zoned = self.on_the_clock(node)
            if zoned and isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES):
                self.with_offset(zoned[0])
            elif zoned and _function(node) in ("datetrunc", "timestamptrunc") and _type_shows(node):
                self.as_instant(node, node)
        elif isinstance(node, exp.Nullif) and self.kind(node) is _NAIVE:  # it has its first operand's type
            self.on_the_clock(node)
        elif isinstance(node, _COMPARING):
            self.compare(_operands(node), texts=not isinstance(node, exp.Sub))

    def on_the_clock(self, node: Expr) -> list[Expr]:
        return [self.in_utc(own) for own in _operands(node) if self.kind(own) is _ZONED]

    def steps_the_calendar(self, node: Expr) -> bool:
        """A day or a month is longer or shorter where the clocks change."""
        kinds = set(map(self.kind, _operands(node))) if isinstance(node, exp.Add | exp.Sub) else None
        return kinds == {_ZONED, Kind.INTERVAL}

    def compare(self, operands: list[Expr], *, texts: bool) -> None:
        """`texts` are all instants; otherwise one may be an interval."""
        if all(isinstance(operand, exp.Tuple) for operand in operands):
            for members in zip(*(operand.expressions for operand in operands), strict=False):
                self.compare(list(members), texts=texts)
        elif self.widest(operands) is _ZONED:
            for operand in operands:
                if operand.is_string and (texts or re.match(r"\d{4}-\d\d-\d\d", operand.name)):
                    self.instant_of_text(operand, operand.name)
                elif self.kind(operand) is not _NAIVE:
                    continue
                elif operand.arg_key == "query" or isinstance(operand, exp.Any | exp.All):  # many rows
                    self.in_utc(operands[0])
                elif isinstance(operand, exp.Query):
                    remember(self.as_instant(operand, operand), operand)
                else:
                    self.as_instant(operand, operand)

    def instant_of_text(self, node: Expr, text: str) -> None:
        with suppress(CheckError, ValueError, OverflowError):  # such as 'infinity', which the engine reads
            self.put(node, self.dialect.literal(instant(text)), _ZONED)

    def as_instant(self, node: Expr, naive: Expr) -> Expr:
        return self.put(node, self.dialect.as_instant(naive.copy()), _ZONED)

    def in_utc(self, node: Expr) -> Expr:
        return self.put(node, self.dialect.in_utc(node.copy()), _NAIVE)

    def with_offset(self, node: Expr) -> None:
        if offset := self.dialect.utc_as_text:
            joined = exp.DPipe(this=self.dialect.cast(node.copy(), Kind.TEXT), expression=trees.text(offset))
            node.replace(remember(joined, node))

    def put(self, old: Expr, new: Expr, kind: Kind) -> Expr:
        if old.arg_key == "low":  # BETWEEN takes no bare AT TIME ZONE there
            new = remember(trees.wrap(new), new.copy())
        old.replace(new)
        new.meta["moment"] = kind.value
        above: Expr | None = new
        while above:
            self.changed[id(above)], above = above, above.parent
        return new


def _operands(node: Expr) -> list[Expr]:
    if isinstance(node, exp.Case):
        return [*(branch.args["true"] for branch in node.args["ifs"]), *filter(None, [node.args.get("default")])]
    return list(node.iter_expressions())


def _reads_the_clock(node: Expr) -> bool:
    if isinstance(node, exp.Cast):
        return node.to.is_type(*_CLOCK_TYPES)
    names_its_zone = node.args.get("zone") or (_function(node) == "datetrunc" and len(node.expressions) > 2)
    shows_its_zone = any(_ZONE.search(own.name) for own in node.iter_expressions() if isinstance(own, _WORDS))
    return _function(node) in _READING_THE_CLOCK and not names_its_zone and not shows_its_zone


def _type_shows(node: Expr) -> bool:
    """Whether a clock time in UTC would not do in place of the instant."""
    user = node.parent
    while isinstance(user, (exp.Paren, exp.Add, exp.Sub, *_CHOOSING, exp.If)) and user.parent:
        user = user.parent
    to_text = isinstance(user, exp.Cast) and user.to.is_type(*exp.DataType.TEXT_TYPES)
    takes_either = isinstance(user, _COMPARING) or (user is not None and _reads_the_clock(user))
    return bool(node.parent_select) or to_text or not takes_either


def _called(node: Expr, dialect: Dialect) -> str:
    """What a column with no alias is named after."""
    return re.split(r"\W", dialect.sql(node))[0].lower() or node.key


def _function(node: Expr) -> str:
    return node.name.lower().replace("_", "") if isinstance(node, exp.Anonymous) else node.key
