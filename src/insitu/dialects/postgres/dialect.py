"""What SQL means on Postgres."""

from collections.abc import Sequence

from sqlglot import exp

from insitu.dialects.dialect import Dialect
from insitu.dialects.postgres.optimizer import PostgresOptimizer
from insitu.model import Column, Kind, Unsupported
from insitu.sql import trees
from insitu.sql.patterns import ARE, json, translate
from insitu.sql.trees import Expr


class Postgres(Dialect):
    name = "postgres"
    regex = ARE
    optimizer = PostgresOptimizer()
    code_point_collation = "C"
    utc_as_text = "+00"
    nan_kinds = frozenset({Kind.FLOAT, Kind.DECIMAL})
    side_effects = frozenset(
        {"nextval", "setval", "set_config", "dblink*", "lo_*", "query_to_xml*", "ts_stat", "ts_rewrite"}
        | {"pg_*_backend", "pg_*advisory_*", "pg_reload_conf", "pg_rotate_logfile", "pg_switch_wal", "pg_promote"}
        | {"pg_stat_*reset*", "pg_file_*", "pg_create_*", "pg_drop_*", "pg_copy_*", "pg_logical_*"}
        | {"pg_replication_*", "pg_backup_*", "brin_*", "gin_*"}
    )

    def text(self, value: str) -> Expr:
        # E'...' reads the same whatever standard_conforming_strings is in the client that a query is pasted into.
        return trees.in_its_case(exp.ByteString(this=value)) if "\\" in value else trees.text(value)

    def is_null(self, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.OTHER:  # a composite IS NULL when all of its fields are
            return exp.NullSafeEQ(this=trees.wrap(value), expression=exp.Null())
        return super().is_null(value, column)

    def sortable(self, text: Expr) -> Expr:
        return text if isinstance(text, exp.Collate) else self.by_code_point(text)

    def min_max(self, function: str, value: Expr, column: Column) -> Expr:
        if column.kind is Kind.BOOLEAN:
            return trees.call("BOOL_AND" if function == "MIN" else "BOOL_OR", value)
        if column.kind in (Kind.UUID, Kind.JSON, Kind.BINARY):
            raise Unsupported(f"{self.name} has no {function.lower()} of {column.type}")
        return trees.call(function, value)

    def comparable(self, value: Expr, column: Column) -> Expr:
        return trees.cast(value, "JSONB") if column.type == "json" else super().comparable(value, column)

    def widened(self, value: Expr, column: Column) -> Expr:
        if column.type in ("smallint", "integer"):
            return self.cast(value, Kind.INTEGER)
        return super().widened(value, column)

    def count_if(self, test: Expr) -> Expr:
        return exp.Filter(this=trees.count_rows(), expression=exp.Where(this=test))

    def null_safe_eq(self, left: Expr, right: Expr) -> Expr:
        # IS NOT DISTINCT FROM can only be joined by a nested loop. Arrays hash, and their NULLs are equal.
        return exp.EQ(this=exp.Array(expressions=[left]), expression=exp.Array(expressions=[right]))

    def search(self, text: Expr, pattern: Expr) -> Expr:
        return exp.RegexpLike(this=trees.wrap(text), expression=pattern)

    def quantiles(self, value: Expr, fractions: Sequence[float], *, interpolated: bool = False) -> list[Expr]:
        # As one array, so that the sorted values are read once.
        (found,) = super().quantiles(value, [0], interpolated=interpolated)
        found.this.set("expressions", [exp.Array(expressions=list(map(trees.number, fractions)))])
        places = map(trees.number, range(1, len(fractions) + 1))
        return [exp.Bracket(this=exp.Paren(this=found), expressions=[place], offset=1) for place in places]

    def discrete_quantiles(self, value: Expr, column: Column, fractions: Sequence[float]) -> list[Expr]:
        if column.kind is not Kind.DECIMAL or not 0 < (column.precision or 0) <= 15:
            return super().discrete_quantiles(value, column, fractions)
        # Floats sort a third faster, and give back any decimal of up to 15 digits unchanged.
        return [trees.cast(own, column.type) for own in self.quantiles(self.cast(value, Kind.FLOAT), fractions)]

    def is_json(self, text: Expr) -> Expr:
        # Before version 16 only a cast can parse JSON, and it raises. So brackets are paired off, level by level.
        def without(pattern: str, value: Expr) -> Expr:
            return trees.call("REGEXP_REPLACE", value, *map(self.literal, (translate(pattern, ARE), "", "g")))

        rest, levels = trees.column("__rest"), trees.table("__levels")
        outermost = trees.select([trees.alias(without(json.STRING, text), rest.name)])
        next_level = trees.select([without(json.INNERMOST, rest)], levels, where=self.matches(rest, json.INNERMOST))
        paired = trees.select([trees.call("BOOL_OR", trees.not_(self.matches(rest, json.PUNCTUATION)))], levels)
        paired.set("with_", trees.with_(levels.name, trees.union_all([outermost, next_level]), recursive=True))
        nested = trees.case(trees.not_(self.matches(text, json.WELL_SPELLED)), exp.false(), exp.Subquery(this=paired))
        return trees.case(self.matches(text, json.FLAT), exp.true(), nested)


class Postgres16(Postgres):
    def is_json(self, text: Expr) -> Expr:
        # Python also reads NaN and Infinity.
        finite = trees.call("REGEXP_REPLACE", text, *map(self.literal, ("NaN|-?Infinity", " null ", "g")))
        return trees.or_(*(exp.Is(this=trees.wrap(own), expression=exp.JSON()) for own in (text, finite)))
