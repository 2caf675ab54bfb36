"""CAST has only a few types, with names of their own."""

import re

from sqlglot import exp

from insitu.sql import trees
from insitu.sql.trees import Expr

_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}

# The first pattern that matches a declared type gives its name in a CAST.
_NAMES = {
    r"[a-z]*int\b.*unsigned.*": "UNSIGNED",
    r"(?:tiny|small|medium|big)?int\b.*|year.*|bit\(1\)": "SIGNED",
    r"(decimal\(.*\)|double|float).*": r"\1",
    r"timestamp(.*)": r"DATETIME\1",
    r"(?:var)?char(\(\d+\))": r"CHAR\1 CHARACTER SET utf8mb4",
    r"\w*text|(enum|set)\(.*": "CHAR CHARACTER SET utf8mb4",
    r"\w*blob|varbinary.*|bit.*": "BINARY",
}


def cast(value: Expr, declared: str) -> Expr:
    """To the type that holds all the values of a declared one."""
    for pattern, name in _NAMES.items():
        if found := re.fullmatch(pattern, declared, re.IGNORECASE | re.DOTALL):
            return trees.cast(value, found.expand(name))
    return trees.cast(value, declared)


def as_stored(value: Expr, declared: str) -> Expr:
    """The nearest value that a column of the type holds. A bare CAST would make -1 the largest unsigned integer."""
    if bits := _INTEGER_BITS.get(re.split(r"\W", declared)[0]):
        low = 0 if "unsigned" in declared else -(2 ** (bits - 1))
        value = trees.call("GREATEST", trees.cast(value, "DECIMAL(65, 0)"), trees.number(low))
        value = trees.call("LEAST", value, trees.number(low + 2**bits - 1))
    elif digits := re.match(r"(?:double|float)\(\d+,(\d+)", declared):
        value = trees.call("ROUND", value, trees.number(digits[1]))
    elif declared.startswith("year"):  # 24 would be stored as 2024
        value = trees.case(
            trees.or_(trees.compare(value, ">", trees.number(1900)), trees.compare(value, "=", trees.number(0))), value
        )
    elif declared.startswith(("enum(", "set(")):
        value = _as_labels(value, declared)
    return cast(trees.call("RTRIM", value) if declared.startswith("char(") else value, declared)


def _as_labels(value: Expr, declared: str) -> Expr:
    """Only the labels as they are declared. A column would take `2` for its second label, and `A` for `a`."""
    written = re.findall(r"'((?:[^']|'')*)'", declared)
    labels = [trees.text(label.replace("''", "'").replace("\\\\", "\\")) for label in written]
    text = cast(value, "text")
    if declared.startswith("enum("):
        return trees.case(exp.In(this=cast(text, "blob"), expressions=labels), text)
    found = (trees.case(trees.call("FIND_IN_SET", label, cast(text, "blob")), label) for label in labels)
    return trees.case(trees.not_(trees.is_null(text)), trees.call("CONCAT_WS", trees.text(","), *found))
