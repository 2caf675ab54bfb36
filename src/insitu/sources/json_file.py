"""JSON Lines, or a JSON array of objects, as a table with a column for every key in the file."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from threading import Event

from insitu.model import CheckError
from insitu.sources.inference import RunQuery, TextType, infer_types
from insitu.sources.readers import reader, replacing
from insitu.sources.text_file import TextFile
from insitu.sources.text_formats import TEXT_FORMATS, TextFormat
from insitu.sources.text_table import TextTable, first_rows, parse_columns
from insitu.sql import trees
from insitu.sql.trees import Expr

_NUMBERS = {"BIGINT", "UBIGINT", "HUGEINT", "DOUBLE"}
_FAULT = re.compile(r'(Malformed JSON|JSON transform error) in file "(.*?)",.*? in (line|record)\S* (\d+)')


def read_json(run: RunQuery, path: Path, sample: int | None = None) -> TextTable:
    """From all records, or from a sample of the first."""
    json_types = _json_types(run, path, sample)
    columns = {name: "JSON" if held & {"OBJECT", "ARRAY"} else "VARCHAR" for name, held in json_types.items()}
    names = list(columns)

    def read(types: Mapping[str, str]) -> Expr:
        return reader("read_json", path, format="auto", records=True, columns=types)

    def typed_rows(types: Mapping[str, TextType]) -> Expr:
        return parse_columns(read(columns), names, types)

    def unlike_sample(needed: Collection[str]) -> Expr:
        texts = [name for name in needed if columns[name] == "VARCHAR" and name not in inferred.types]
        return trees.or_(
            *(trees.call("PREFIX", trees.column(name), trees.text(mark)) for name in texts for mark in "{[")
        )

    formats = {name: [each for each in TEXT_FORMATS if _may_have(json_types[name], each)] for name in names}
    reads_a_column = trees.is_null(trees.column(names[0]))  # which finds the lines that are not objects
    inferred = infer_types(run, first_rows(read(columns), sample), formats, reads_a_column)
    # Read as JSON, a string keeps its quotes, so that "12" past the sample does not pass for a number.
    unquoted = [name for name, found in inferred.types.items() if not found.format.kind.is_moment]
    as_text = {name: trees.cast(trees.column(name), "VARCHAR") for name in unquoted}
    text_rows = replacing(read(columns | dict.fromkeys(unquoted, "JSON")), names, as_text)
    return TextTable(columns, text_rows, typed_rows, inferred, TEXT_FORMATS, False, unlike_sample)


def _json_types(run: RunQuery, path: Path, sample: int | None) -> dict[str, set[str]]:
    """The types of each key's values. The keys of the first record come first."""
    record, objects = trees.column("json"), first_rows(reader("read_json_objects", path, format="auto"), sample)
    keys, types = trees.call("JSON_KEYS", record), trees.call("JSON_TYPE", record, trees.text("$.*"))
    held = defaultdict[str, set[str]](set)
    for key, json_type in run(
        trees.select([trees.call("UNNEST", keys), trees.call("UNNEST", types)], objects).distinct()
    ):
        held[key] |= {json_type} - {"NULL"}
    if not held:
        raise CheckError(f"{path} has no JSON objects")
    ((first_keys,),) = run(trees.select([keys], objects, limit=1))
    ordered = {key: held[key] for key in [*(first_keys or ()), *sorted(held)]}
    copies = Counter(key.lower() for key in ordered)
    if twins := [key for key in ordered if not key or copies[key.lower()] > 1]:
        raise CheckError(f"{path} has keys that are empty or differ only in case: {', '.join(map(repr, twins))}")
    return ordered


def _may_have(json_types: set[str], text_format: TextFormat) -> bool:
    """JSON says what is a number, so of its strings only dates get a type."""
    if text_format.kind.is_moment:
        return json_types == {"VARCHAR"}
    return json_types <= _NUMBERS if text_format.kind.is_number else json_types == {"BOOLEAN"}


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
