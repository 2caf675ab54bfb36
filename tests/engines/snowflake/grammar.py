"""Holds SQL to what real Snowflake accepts, since the emulator accepts much more."""

import re
from functools import cache
from pathlib import Path

from sqlfluff.core import FluffConfig, Lexer, Parser
from sqlfluff.core.errors import SQLParseError

_LISTED = (Path(__file__).parents[3] / "dialects/snowflake/functions.txt").read_text().splitlines()
FUNCTIONS = {name for line in _LISTED if not line.startswith("#") for name in line.split()}

_KEYWORDS = "ALL AND ANY AS AT BY CASE DISTINCT ELSE EXISTS FROM GROUP HAVING IN JOIN LIKE NOT ON OR OVER SELECT SETS"
_KEYWORDS += " THEN UNION EXCEPT USING VALUES WHEN WHERE BETWEEN QUALIFY DECIMAL NUMBER VARCHAR TABLE"
_VALUE_OR_NAME = re.compile(r"""('(?:[^'\\]|\\.|'')*')|("(?:[^"]|"")*")|\b\d+(?:\.\d+)?\b""", re.DOTALL)
_REPEATS = re.compile(r"""(, (?:'x'|-?1|"x"|NULL))\1+""")
_CONFIG = FluffConfig(overrides={"dialect": "snowflake"})


def objections(sql):
    """Why Snowflake would refuse the statement. Statements that differ only in names and values are parsed once."""
    shape = _VALUE_OR_NAME.sub(lambda found: "'x'" if found[1] else '"x"' if found[2] else "1", sql)
    called = {name.upper() for name in re.findall(r"([A-Za-z_][\w$]*) ?\(", shape)}
    unknown = called - FUNCTIONS - set(_KEYWORDS.split())
    return [f"{name} is not in functions.txt" for name in sorted(unknown)] + _unparsable(_REPEATS.sub(r"\1", shape))


@cache
def _unparsable(sql):
    tokens, errors = Lexer(config=_CONFIG).lex(sql)
    try:
        errors += Parser(config=_CONFIG).parse(tokens).iter_unparsables()
    except SQLParseError as error:
        errors.append(error)
    return [f"sqlfluff cannot parse {getattr(error, 'raw', error)}" for error in errors]
