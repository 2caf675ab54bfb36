"""Holds SQL to what real Snowflake accepts, since the emulator accepts much more."""

import re
from functools import cache
from pathlib import Path

from sqlfluff.core import FluffConfig, Linter

_LISTED = (Path(__file__).parents[3] / "dialects/snowflake/functions.txt").read_text().splitlines()
FUNCTIONS = {name for line in _LISTED if not line.startswith("#") for name in line.split()}

_KEYWORDS = "ALL AND ANY AS AT BY CASE DISTINCT ELSE EXISTS FROM GROUP HAVING IN JOIN LIKE NOT ON OR OVER SELECT SETS"
_KEYWORDS += " THEN UNION EXCEPT USING VALUES WHEN WHERE BETWEEN QUALIFY DECIMAL NUMBER VARCHAR TABLE"
_KEYWORDS += " BINARY TIME TIMESTAMP_LTZ TIMESTAMP_NTZ TIMESTAMP_TZ"
_VALUE_OR_NAME = re.compile(r"""('(?:[^'\\]|\\.|'')*')|("(?:[^"]|"")*")|\b\d+(?:\.\d+)?\b""", re.DOTALL)
_REPEATS = re.compile(r"""(, (?:'x'|-?1|"x"|NULL))\1+""")
_LINTER = Linter(FluffConfig(overrides={"dialect": "snowflake", "templater": "raw", "max_parse_nodes": 0}))


def objections(sql):
    """Why Snowflake would refuse the statement. Statements that differ only in names and values are parsed once."""
    sql = re.sub(r"\A(\s*--.*\n)+", "", sql)
    sql = re.sub(r"\ASHOW \w+ KEYS IN TABLE", "DESCRIBE TABLE", sql)  # sqlfluff lacks this one, which Snowflake has
    sql = re.sub(r"\bTIMESTAMP(?=[NL]?TZ\b)", "TIMESTAMP_", sql)  # sqlfluff lacks these synonyms too
    shape = _VALUE_OR_NAME.sub(lambda found: "'x'" if found[1] else '"x"' if found[2] else "1", sql)
    called = {name.upper() for name in re.findall(r"(?<!\) AS )\b([A-Za-z_][\w$]*) ?\(", shape)}
    unknown = called - FUNCTIONS - set(_KEYWORDS.split())
    return [f"{name} is not in functions.txt" for name in sorted(unknown)] + _unparsable(_REPEATS.sub(r"\1", shape))


@cache
def _unparsable(sql):
    return [f"sqlfluff: {error.desc()}" for error in _LINTER.parse_string(sql).violations]
