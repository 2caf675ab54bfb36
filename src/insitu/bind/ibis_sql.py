"""Ibis expressions as sqlglot trees. Ibis compiles against an unbound table and opens no connection."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import ibis
from ibis.backends.sql import compilers
from ibis.expr import operations
from sqlglot import exp, generator

from insitu.bind import parsing
from insitu.dialects import Dialect
from insitu.dialects.driver import first_line
from insitu.model import CheckError, Column, InsituError, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.checks.scope import Scope

# Importing Ibis adds translations to sqlglot's generators, which those already in use have not seen.
for _class, _translations in generator._DISPATCH_CACHE.items():
    _translations.update(_class.TRANSFORMS)

_THE_TABLE = "__checked"
_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
_TYPES = {
    Kind.INTEGER: "int64",
    Kind.FLOAT: "float64",
    Kind.TEXT: "string",
    Kind.TIMESTAMPTZ: "timestamp('UTC')",
    Kind.INTERVAL: "interval('us')",
}


def expression(written: Any, scope: "Scope", *, aggregate: bool) -> Expr:
    """The value that a function of the table, or a deferred expression, gives: lifted out of Ibis's SELECT."""
    if not callable(written):
        raise CheckError(f"expected SQL or an Ibis function of the table, not {written!r}")
    with _user_code():
        table, value = _applied_to_readings(written, scope, scope.columns)
        if not isinstance(value, ibis.expr.types.Value):
            raise CheckError(f"the function must return an Ibis column or scalar, not {type(value).__name__}")
        select = _compile(table.aggregate(value=value) if aggregate else table.select(value=value), scope.dialect)
    source = select.args["from_"].this
    if not isinstance(source, exp.Table) or select.args.get("with_") or select.args.get("where"):
        raise Unsupported("this Ibis expression needs a query of its own; give that query as the table")
    root = exp.Paren(this=select.expressions[0].unalias())
    for node in list(root.walk()):
        if isinstance(node, exp.Table) and node.name == _THE_TABLE:
            as_seen = list(map(trees.alias, map(trees.column, scope.columns), table.columns))
            node.replace(trees.subquery(scope.select(as_seen).copy(), node.alias))
        elif isinstance(node, exp.Column) and node.table == source.alias and not _shadowed(node):
            node.set("table", trees.name(scope.relation.name))
    lifted: Expr = root.this
    return lifted


def evaluate(written: Any, scope: "Scope") -> Any:
    """The Ibis value that a function of the table gives."""
    with _user_code():
        return _applied_to_readings(written, scope, scope.columns)[1]


def _applied_to_readings(written: Any, scope: "Scope", columns: dict[str, Column]) -> tuple[Any, Any]:
    """A file's column is text if it has a stray value, or no values. If text will not do, it is what it mostly is."""
    try:
        return _applied(written, scope, columns)
    except (TypeError, AttributeError, ibis.common.annotations.ValidationError) as error:
        texts = [name for name, column in columns.items() if column.kind is Kind.TEXT]
        blamed = [name for name in texts if f"{name}:string" in str(error)] or texts
        usual = {name: own.column for name in blamed for own in scope.relation.readings(name)[::-1] if own.usual}
        if not usual:
            raise
        return _applied_to_readings(written, scope, columns | usual)


def _applied(written: Any, scope: "Scope", columns: dict[str, Column]) -> tuple[Any, Any]:
    """The table as the function saw it, and its answer. `t.amount` also finds a column that was folded to AMOUNT."""
    apply = written.resolve if isinstance(written, ibis.Deferred) else written
    types = {name: _ibis_type(column, scope.dialect) for name, column in columns.items()}
    lowered = {name.lower() if name.isupper() and name.lower() not in types else name: types[name] for name in types}
    if lowered != types:
        with suppress(AttributeError, ibis.common.exceptions.IbisTypeError):
            return (table := ibis.table(lowered, _THE_TABLE)), apply(table)
    return (table := ibis.table(types, _THE_TABLE)), apply(table)


def query(table: Any, dialect: Dialect) -> Expr:
    if not isinstance(table, ibis.Table):
        hint = ": a DataFrame goes in place of the URL" * hasattr(table, "columns")
        raise CheckError(f"a table is a name, a query or an Ibis table, not a {type(table).__name__}{hint}")
    with _user_code():
        return _compile(table, dialect)


def _shadowed(column: exp.Column) -> bool:
    inner = column.find_ancestor(exp.Select)
    return inner is not None and any(source.alias == column.table for source in inner.find_all(exp.Table, exp.Subquery))


def _stock_compiler(dialect: Dialect) -> Any:
    return getattr(compilers, dialect.ibis_compiler or dialect.name).compiler


def _compile(table: Any, dialect: Dialect) -> Expr:
    class Guarded(type(_stock_compiler(dialect))):  # type: ignore[misc]
        """Ibis, but for the translations that change meaning from one engine to another."""

        def visit_node(self, op: Any, **compiled: Any) -> Any:
            if isinstance(op, operations.RegexSearch):
                if not isinstance(op.pattern, operations.Literal):
                    raise Unsupported("a regex must be a constant, so that it can mean the same on every engine")
                return exp.Paren(this=dialect.matches(compiled["arg"], op.pattern.value))
            if isinstance(op, operations.StringSQLLike):
                node = exp.ILike if isinstance(op, operations.StringSQLILike) else exp.Like
                like = node(this=trees.wrap(compiled["arg"]), expression=compiled["pattern"])
                return exp.Paren(this=exp.Escape(this=like, expression=dialect.literal(op.escape or "\\")))
            if isinstance(op, operations.IsNull | operations.NotNull):  # on some engines Ibis counts NaN as null
                is_null = trees.is_null(compiled["arg"])
                return exp.Paren(this=is_null if isinstance(op, operations.IsNull) else trees.not_(is_null))
            if isinstance(op, operations.DateDelta | operations.TimestampDelta) and op.part.value in _UNITS:
                # So that every engine counts the boundaries crossed; some would round, and some count whole units.
                unit = trees.text(op.part.value)
                compiled |= {side: trees.call("DATE_TRUNC", unit, compiled[side]) for side in ("left", "right")}
            result = super().visit_node(op, **compiled)
            if isinstance(op, operations.TryCast) and "TRY_CAST" not in result.sql(dialect.name):
                raise Unsupported(f"Ibis has no safe try_cast for {dialect.name}; test the text with re_search")
            return result

    compiled = Guarded().to_sqlglot(table)
    for node in compiled.walk():  # sqlglot does not look into the tuples that Ibis leaves in a window
        node.args.update({key: list(own) for key, own in node.args.items() if isinstance(own, tuple)})
    tree: Expr = compiled.copy()  # Ibis shares nodes, and binding edits them
    parsing.refuse_side_effects(tree, dialect)
    return tree


def _ibis_type(column: Column, dialect: Dialect) -> Any:
    if column.kind is Kind.DECIMAL:
        return ibis.expr.datatypes.Decimal(column.precision, column.scale)
    if column.kind is not Kind.OTHER:
        return _TYPES.get(column.kind, column.kind.value)
    try:
        return _stock_compiler(dialect).type_mapper.from_string(column.type)
    except Exception:  # a type that Ibis cannot read must not stop checks on other columns
        return "unknown"


@contextmanager
def _user_code() -> Iterator[None]:
    try:
        yield
    except InsituError:
        raise
    except ibis.common.exceptions.TranslationError as error:
        raise Unsupported(f"Ibis cannot compile this: {first_line(error)}") from None
    except Exception as error:
        raise CheckError(f"{type(error).__name__}: {first_line(error)}") from None
