"""JSON Lines, or a JSON array of objects, as a relation with a column for every key in the file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from threading import Event

from insitu.dialects.driver import Driver
from insitu.dialects.relation import Relation, TypeCoercion
from insitu.model import CheckError, Column, Kind
from insitu.sources.column_types import Typed, find_types
from insitu.sources.file_sql import converted, reader, typed_relation
from insitu.sources.readings import text_readings
from insitu.sources.spellings import TEXT_FORMATS, TextFormat
from insitu.sources.text_file import TextFile
from insitu.sql import trees
from insitu.sql.trees import Expr

_NUMBERS = {"BIGINT", "UBIGINT", "HUGEINT", "DOUBLE"}
_BETTER_TYPES = {"NULL": '"VARCHAR"', "UBIGINT": '"HUGEINT"'}  # that any check takes, and that can be subtracted
_FAULT = re.compile(r'(Malformed JSON|JSON transform error) in file "(.*?)",.*? in (line|record)\S* (\d+)')


def relation(driver: Driver, label: str, path: Path) -> Relation:
    """JSON says what is a number, so of its strings only dates get a type."""
    record = trees.column("json")
    pairs = trees.call("JSON_KEYS", record), trees.call("JSON_TYPE", record, trees.text("$.*"))
    objects = reader("read_json_objects", path, format="auto")
    held: dict[str, set[str]] = {}
    for key, kind in driver.run(trees.select([trees.call("UNNEST", own) for own in pairs], objects).distinct()):
        held.setdefault(key, set()).update({kind} - {"NULL"})
    if not held:
        raise CheckError(f"{path} has no JSON objects")
    first = trees.select([pairs[0]], objects, limit=1)
    order = {key: position for position, key in enumerate(driver.run(first)[0][0] or ())}
    names = sorted(held, key=lambda key: (order.get(key, len(order)), key))
    copies = Counter(key.lower() for key in names)
    if twins := [key for key in names if not key or copies[key.lower()] > 1]:
        raise CheckError(f"{path} has keys that are empty or differ only in case: {', '.join(map(repr, twins))}")
    declared = {name: "JSON" if held[name] & {"OBJECT", "ARRAY"} else "VARCHAR" for name in names}

    def allowed(kinds: set[str], spelling: TextFormat) -> bool:
        if spelling.kind.is_moment:
            return kinds == {"VARCHAR"}
        return kinds <= _NUMBERS if spelling.kind.is_number else kinds == {"BOOLEAN"}

    def source(typed: Mapping[str, Typed], with_text: bool) -> Expr:
        rows = reader("read_json", path, format="auto", records=True, columns=declared)
        return converted(rows, typed, with_text)

    spellings = {name: [one for one in TEXT_FORMATS if allowed(held[name], one)] for name in names}
    any_column = trees.call("COUNT", trees.column(names[0]))  # reading one finds the lines that are not objects
    untyped = source({}, False)
    typed, *_ = find_types(driver.run, untyped, spellings, any_column)
    of_text = text_readings(driver.run, untyped)

    def readings(name: str) -> Sequence[TypeCoercion]:
        if name not in declared:
            return _nested(driver, untyped, name)
        return of_text(name) if declared[name] == "VARCHAR" else ()

    return typed_relation(label, declared, typed, source, readings)


def _nested(driver: Driver, rows: Expr, pointer: str) -> list[TypeCoercion]:
    """What a JSON pointer such as /address/city leads to, in the one type that fits it in every row."""
    name, slash, rest = pointer[1:].partition("/")
    found = trees.call("JSON_EXTRACT", trees.column(name), trees.text(slash + rest))
    ((structure,),) = driver.run(trees.select([trees.call("JSON_GROUP_STRUCTURE", found)], rows))
    structure = re.sub(r'"(NULL|UBIGINT)"(?!:)', lambda own: _BETTER_TYPES[own[1]], structure)
    value = trees.call("JSON_TRANSFORM", found, trees.text(structure))
    return [TypeCoercion(Column(name, structure, Kind.OTHER), value, value)]


def translate_error(message: str, cancelled: Event) -> CheckError | None:
    """DuckDB counts records, not lines, and one too many where the JSON is malformed."""
    if not (found := _FAULT.match(message)):
        return None
    path, record = Path(found[2]), int(found[4]) - (found[1] == "Malformed JSON")
    fault = "an object that repeats a key" if "has duplicate key" in message else "something other than a JSON object"
    if found[3] == "record" and ".json" in map(str.lower, path.suffixes):
        return CheckError(f"{path}: record {record} is {fault}")
    filled = (number for number, line in enumerate(TextFile(path, cancelled).lines(), 1) if line.strip())
    return CheckError(f"{path}:{next(islice(filled, max(record - 1, 0), None), record)}: this line has {fault}")
