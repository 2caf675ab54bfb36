"""Rewrites what is generated from the catalogue: the checks reference, and the stubs that editors complete from."""

import inspect
import sys
from pathlib import Path

import insitu  # noqa: F401  (fills the catalogue)
from insitu.checks.definition import CATALOGUE
from insitu.formats.python import python_name

ROOT = Path(__file__).parents[1]
MADE_BY = "Generated from the catalogue by scripts/generate.py."


def reference():
    lines = [f"<!-- {MADE_BY} -->", "", "# Checks reference", ""]
    lines += ["[Writing checks](checks.md) shows how arguments are written, and the options that every check takes."]
    lines += ["A check with `column` or `columns` can stand under a column in YAML, and is a method of `col(...)`."]
    by_module = {}
    for definition in CATALOGUE.values():
        by_module.setdefault(definition.function.__module__, []).append(definition)
    for module, definitions in sorted(by_module.items()):
        lines += ["", f"## {module.rpartition('.')[2].replace('_', ' ').capitalize()}", ""]
        lines += [inspect.getdoc(sys.modules[module]).split("\n\n")[0], "", "| Check | Arguments | Passes when |"]
        lines += ["|---|---|---|"]
        for own in definitions:
            arguments = [
                f"`{name}={own.defaults[name]!r}`" if name in own.defaults else f"`{name}`" for name in own.parameters
            ]
            meaning = " ".join(inspect.getdoc(own.function).split()).replace("|", "\\|")
            lines += [f"| `{own.kind}` | {', '.join(arguments).replace('=None', '?')} | {meaning} |"]
    return "\n".join(lines) + "\n"


def stub(definition, *, method):
    names = [name for name in definition.parameters if not (method and name == definition.subject)]
    arguments = [f"{name}: Any{' = ...' * (name in definition.defaults)}" for name in names]
    arguments[1:1] = ["*more: Any"] * (names[:1] != [] and names[0] in definition.lists)
    signature = ", ".join(["self"] * method + arguments + ["**options: Any"])
    summary = inspect.getdoc(definition.function).splitlines()[0].replace("\\", "\\\\")
    indent = "    " * method
    return f'{indent}def {python_name(definition.kind)}({signature}) -> Check:\n{indent}    """{summary}"""\n'


def stubs():
    head = f"# {MADE_BY}\n# ruff: noqa\n# fmt: off\nfrom typing import Any\n\nfrom insitu.model import Check\n\n"
    methods = [stub(own, method=True) for own in CATALOGUE.values() if own.subject]
    functions = [stub(own, method=False) for own in CATALOGUE.values() if own.kind != "expect"]
    return f"{head}class ColumnChecks:\n{''.join(methods)}\n{''.join(functions)}"


GENERATED = {ROOT / "docs/reference.md": reference, ROOT / "src/insitu/formats/catalogue.pyi": stubs}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        path.write_text(generate(), encoding="utf-8")
