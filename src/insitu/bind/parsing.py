"""A user's SQL as a tree: exactly one expression or one query, which only reads."""

import re
from fnmatch import translate
from os.path import isfile

from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from insitu.dialects.dialect import Dialect
from insitu.model import CheckError
from insitu.sql import trees
from insitu.sql.faithful import faithful, regrouped
from insitu.sql.trees import Expr

MAX_SQL_LENGTH = 1_000_000

_QUERY_START = re.compile(r"\s*(\(|--|/\*|(select|with|from|values)[\s*(])", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?!.*\bfrom\b).*\.[a-z]\w*", re.IGNORECASE)  # with no FROM, no query ends so
_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.NextValueFor, exp.QueryTransform)


def is_query(text: str) -> bool:
    """Whether the text given for a table is a query rather than a name, such as `values (1).csv`."""
    return bool(_QUERY_START.match(text)) and not _FILE_NAME.fullmatch(text) and not isfile(text)  # noqa: PTH113


def parse_expression(text: str, dialect: Dialect) -> Expr:
    tree = _parse(text, exp.Condition, dialect)
    if isinstance(tree, exp.Select | exp.SetOperation | exp.Star | exp.Alias):
        raise CheckError(f"expected a SQL expression, such as amount > 0, not {_excerpt(text)}")
    return tree


def parse_query(text: str, dialect: Dialect) -> Expr:
    tree = _parse(text, exp.Select, dialect)
    if not isinstance(tree, exp.Query | exp.Values):
        raise CheckError(f"expected a SELECT query, not {_excerpt(text)}")
    return tree


def _parse(text: str, into: type[Expr], dialect: Dialect) -> Expr:
    if len(text) > MAX_SQL_LENGTH:
        raise CheckError(f"SQL may be at most {MAX_SQL_LENGTH:,} characters long")
    try:
        parser, tokens = faithful(dialect.grammar.parser_class)(dialect=dialect.grammar), dialect.grammar.tokenize(text)
        as_query = into is exp.Select and _QUERY_START.match(text)
        parsed = parser.parse(tokens, text) if as_query else parser.parse_into(into, tokens, text)
    except RecursionError:
        raise CheckError(f"the SQL is nested too deeply: {_excerpt(text)}") from None
    except (SqlglotError, ValueError, AttributeError, IndexError) as error:  # sqlglot's builders raise the last three
        found = error.errors[0] if isinstance(error, ParseError) and error.errors else None
        place = f" near {found['highlight']!r} (line {found['line']}, column {found['col']})" if found else ""
        raise CheckError(f"cannot parse the SQL {_excerpt(text)}{place}") from None
    statements = [tree for tree in parsed if tree is not None and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise CheckError(f"SQL must be exactly one expression or query: {_excerpt(text)}")
    refuse_side_effects(statements[0], dialect)
    for written in list(statements[0].find_all(exp.ByteString, exp.RawString, exp.UnicodeString, exp.National)):
        trees.in_its_case(written)
    return dialect.postprocess(regrouped(statements[0]))


def refuse_side_effects(tree: Expr, dialect: Dialect) -> None:
    forbidden = re.compile("|".join(map(translate, sorted(dialect.side_effects))) or "(?!)")
    for node in tree.walk():
        if isinstance(node, _WRITES):
            raise CheckError(f"SQL in a check may only read, and this has {node.key.upper()}")
        if isinstance(node, exp.TableSample) and not node.args.get("seed"):
            raise CheckError("a sample would differ in each statement of the run: give it a seed with REPEATABLE")
        if isinstance(node, exp.DynamicIdentifier) and "expressions" in node.args:
            raise CheckError("SQL in a check may only read, so it cannot call a function whose name is a value")
        of_sequence = isinstance(node, exp.Column) and node.table and node.name.lower() == "nextval"
        if (of_sequence or isinstance(node, exp.Anonymous)) and forbidden.match(node.name.lower()):
            raise CheckError(f"SQL in a check may only read, and {node.name}() has side effects")


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 120 else f"{text[:117]}...")
