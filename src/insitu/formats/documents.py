"""A YAML or JSON file as plain data. YAML is read as version 1.2 reads it, so `NO`, `007` and `12:30` stay text."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml

from insitu.checks.definition import CATALOGUE
from insitu.model import SuiteError
from insitu.model.unquoted import unquoted, unwrap

MAX_BYTES = 20_000_000
MAX_DEPTH = 100
MAX_NODES = 2_000_000  # with every alias written out

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9](_?[0-9]){0,999})",
    "float": r"[-+]?((0|[1-9](_?[0-9])*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?|[-+]?\.(?i:inf)|\.(?i:nan)",
    "merge": r"<<",
}

_PARAMETER_KEYS = ("parameters", "suite_parameters", "evaluation_parameters")

_SLIPS = {
    r"^```": "remove the ``` lines around the suite",
    r"^ *\t.*\Z": "a tab indents this line, and YAML needs spaces",
    r"(^ *|[:-])\xa0": "a no-break space, as copied from a web page, stands for a space on this line or the one above",
}
_JSON_SLIPS = {
    r"\A\s*\Z": "the file is empty or cut short",
    r"^```": _SLIPS["^```"],
    r",\s*[]}]": "JSON allows no comma before a closing bracket",
    r"^\s*(//|#|/\*)": "JSON allows no comments",
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(rf"(?:{pattern})\Z")) for tag, pattern in _SCALARS.items()]
    }

    refuses_repeats = True
    _top: yaml.Node | None = None

    def construct_document(self, node: yaml.Node) -> Any:
        self._top = node
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Keys are always text, and one that is repeated would silently drop checks."""
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or (self.refuses_repeats and key.value in seen):
                problem = f"the key {key.value!r} is repeated" if isinstance(key.value, str) else "a key must be text"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        merged = yaml.MappingNode(node.tag, list(node.value))
        self.flatten_mapping(merged)
        return {
            key.value: self._construct_under_key(key.value, value, deep, node is self._top)
            for key, value in merged.value
        }

    def _construct_under_key(self, key: str, node: yaml.Node, deep: bool, at_the_top: bool) -> Any:
        if key in ("meta", "metadata"):
            return unwrap(self.construct_object(node, deep=True))
        if at_the_top and key in _PARAMETER_KEYS and isinstance(node, yaml.MappingNode):
            names = self.construct_mapping(node, deep)
            return names | {name.value: self.cells(item) for name, item in node.value if name.value in names}
        if key == "missing" and isinstance(node, yaml.SequenceNode):  # NULL is missing anyway, so the word is meant
            return [item.value if item.value in ("null", "Null", "NULL") else self.cells(item) for item in node.value]
        return self.cells(node) if key in _cell_keys() else self.construct_object(node, deep=deep)

    def cells(self, node: yaml.Node) -> Any:
        """Values to look for in a column, whose type will say what they are."""
        if isinstance(node, yaml.SequenceNode):
            return list(map(self.cells, node.value))
        value = self.construct_object(node, deep=True)
        return unquoted(value, node.value) if isinstance(value, int | float | Decimal) else value


@cache
def _cell_keys() -> set[str]:
    """The checks and arguments that take a column's values, in every format."""
    ours = (key for definition in CATALOGUE.values() for name in definition.cells for key in (name, definition.kind))
    return {*ours, "missing", "arg_values", "value_set", "value_pairs_set", "parameter"}


def _parse_number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    exact = Decimal(text.lower().replace(".inf", "inf").replace(".nan", "nan"))
    return float(exact) if exact.is_nan() or Decimal(repr(float(exact))) == exact else exact


def _refuse_tag(_: _Loader, tag: str, node: yaml.Node) -> NoReturn:
    """Without quoting it, since it may be a password."""
    raise yaml.MarkedYAMLError(problem="a value that starts with ! needs quotes", problem_mark=node.start_mark)


_Loader.add_multi_constructor("", _refuse_tag)
_Loader.add_constructor("tag:yaml.org,2002:float", lambda _, node: _parse_number(node.value))


class _LastKeyWinsLoader(_Loader):
    refuses_repeats = False


def read_document(path: Path, *, last_key_wins: bool = False) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise SuiteError(f"{path}: a suite file may be at most {MAX_BYTES // 1_000_000} MB")
        if path.suffix.lower() == ".json":
            return json.loads(content, parse_float=_parse_number, object_pairs_hook=_without_repeats)
        _check_size(content)
        return yaml.load(content, _LastKeyWinsLoader if last_key_wins else _Loader)
    except OSError as error:
        raise SuiteError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        problem = _describe_common_slip(_JSON_SLIPS, error.doc, error.lineno) or error.msg
        raise SuiteError(f"{path}:{error.lineno}: {problem}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        slip = isinstance(error, yaml.scanner.ScannerError) and _describe_common_slip(
            _SLIPS, content.decode(errors="replace"), line
        )
        problem = slip or f"{error.problem} {error.context or ''}"
        raise SuiteError(f"{path}:{line}: {problem.strip()}") from None
    except (yaml.YAMLError, UnicodeError):
        raise SuiteError(f"{path}: the file is not UTF-8 text") from None
    except RecursionError:
        raise SuiteError(f"{path}: nested more than {MAX_DEPTH} deep") from None
    except SuiteError:
        raise
    except (ValueError, ArithmeticError, KeyError) as error:
        raise SuiteError(f"{path}: {error}") from None


def _describe_common_slip(slips: dict[str, str], text: str, line: int) -> str | None:
    """A common slip on that line or the one above, which a parser would describe only in its own terms."""
    near = "\n".join(text.split("\n")[max(line - 2, 0) : line])
    return next((words for pattern, words in slips.items() if re.search(pattern, near, re.MULTILINE)), None)


def read_text(text: str, *, as_cells: bool = False) -> Any:
    """YAML from no file, or a list of a column's values as typed on the command line. What is not YAML stays text."""
    try:
        _check_size(text.encode())
        node = yaml.compose(text, _Loader) if as_cells else None
        return _Loader("").cells(node) if node else yaml.load(text, _Loader)
    except yaml.YAMLError:
        return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value:
            raise ValueError(f"the key {key!r} is repeated")
    return found


def _check_size(content: bytes) -> None:
    """Before anything is built, since aliases can stand for billions of nodes."""
    nodes, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
            sizes[event.anchor] = MAX_NODES  # an alias of something still open is endless
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = nodes - before
        nodes += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or nodes > MAX_NODES:
            problem = f"nested more than {MAX_DEPTH} deep" if nodes <= MAX_NODES else f"more than {MAX_NODES:,} items"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def line_of(path: Path, steps: Sequence[str | int]) -> int:
    """The line to which the steps lead, or as near as they go."""
    try:
        node, line = yaml.compose(path.read_bytes(), _Loader), 0
    except (yaml.YAMLError, OSError):
        return 1
    for step in steps:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            nested = [pair for _, value in node.value if isinstance(value, yaml.MappingNode) for pair in value.value]
            for key, value in [*node.value, *nested]:
                if key.value == step:
                    node, line = value, key.start_mark.line
                    break
    return line + 1
