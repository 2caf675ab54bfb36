"""A query of a user's DataFrame, as the Python expression on `df` that runs it."""

from sqlglot import exp

from insitu.dialects import trees
from insitu.dialects.dialect import Dialect
from insitu.dialects.trees import Expr

VIEW = "__dataframe"  # by which SQL names the DataFrame, in the run's session alone


def as_python(query: exp.Query, dialect: Dialect) -> str:
    if calls := _as_calls(query, dialect):
        return calls
    marked = query.transform(lambda node: exp.Var(this="\0") if node == trees.name(VIEW) else node)
    template = dialect.sql(marked).replace("{", "{{").replace("}", "}}").replace("\0", "{df}")
    return f"df.sparkSession.sql({template!r}, df=df)"


def _as_calls(query: Expr, dialect: Dialect) -> str | None:
    """None if the query takes a join, a grouping or a subquery."""
    if isinstance(query, exp.Table):
        return "df" if query.name == VIEW else None
    clauses = {name for name, clause in query.args.items() if clause}
    if not {"expressions", "from_"} <= clauses <= {"expressions", "from_", "where"}:
        return None
    where, source = query.args.get("where"), query.args["from_"].this
    shown = [exp.Star() if column.is_star else column for column in query.expressions]
    nodes = [node for part in (*shown, where) if part for node in part.walk()]
    qualifiers = {node.parts[0].name for node in nodes if isinstance(node, exp.Column) and node.table}
    if source.alias in qualifiers or any(isinstance(node, exp.Select) for node in nodes):
        return None
    calls = _as_calls(source.this if isinstance(source, exp.Subquery) else source, dialect)
    filtered = f".filter({dialect.sql(where.this)!r})" if where else ""
    return calls and f"{calls}{filtered}.selectExpr({', '.join(repr(dialect.sql(own)) for own in shown)})"
