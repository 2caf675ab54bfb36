"""Rewrites what is generated from the catalogue: the checks reference, and the stubs that editors complete from."""

import inspect
from collections import Counter
from pathlib import Path

import insitu  # noqa: F401  (fills the catalogue)
from insitu.checks.definition import CATALOGUE
from insitu.formats.python import python_name

ROOT = Path(__file__).parents[1]
MADE_BY = "Generated from the catalogue by scripts/generate.py."


# The sections of the reference: a title, an introduction, and the checks in order.
SECTIONS = [
    (
        "Missing values",
        "To count other values as missing, such as `N/A`, give a check the option `missing`.",
        "not_null complete null null_rate not_null_rate not_blank",
    ),
    (
        "Uniqueness",
        "Keys that must not repeat, and how many different values a column has.",
        "unique group_row_count distinct_count distinct_rate",
    ),
    (
        "Ranges and sets",
        "A bound or a value can be another column, written `{column: ordered_at}`.",
        "between at_least at_most greater_than less_than equals not_equals multiple_of in not_in distinct_values",
    ),
    (
        "Text",
        "[Writing checks](checks.md#regular-expressions) has the rules for regular expressions.",
        "matches not_matches like not_like format strftime json length min_length max_length mean_length",
    ),
    (
        "Several columns of a row",
        "These take a list of columns.",
        "exceeds all_equal all_different row_sum combination_in",
    ),
    ("Order", "Each row is compared with the one before it.", "increasing decreasing sequential no_overlaps"),
    (
        "Other tables",
        "[Checking a migration](migrations.md) shows how to compare with another database.",
        "references row_count_equal reconcile query_equals",
    ),
    (
        "Volume and freshness",
        "To compare with earlier days in place of fixed bounds, add [`change`](history.md).",
        "row_count freshness",
    ),
    (
        "Distributions",
        "A metric that has bounds fails if there is no value to measure, as on an empty table.",
        "min max sum mean median quantiles stdev mode z_score no_outliers kl_divergence",
    ),
    ("Schema", "These are answered from the catalog, with no scan.", "exists type column_count schema"),
    (
        "Your own SQL",
        "In a query, `{batch}` stands for the rows being checked. See [Writing checks](checks.md#your-own-sql).",
        "expect metric no_rows query_value",
    ),
    (
        "Combining checks",
        "These take checks or SQL conditions. See [Writing checks](checks.md#combining-checks).",
        "all any none when every_column",
    ),
    (
        "Checks that keep another tool's rules",
        "These give the answers of [dbt](dbt.md), [Soda](moving-from-soda.md), [contracts](contracts.md) and "
        "[column configs](column-configs.md). In a suite of your own, prefer the checks above: those that begin with "
        "`sql_` leave comparisons to the database, so their answers can differ between engines.",
        "sql_in sql_between sql_matches sql_unique sql_references sql_type sql_schema "
        "group_metric commonest age has_recent data_type same_as differs_from",
    ),
]

INTRODUCTION = """\
[Writing checks](checks.md) shows how arguments are written, and the options that every check takes.

- A check that takes `column` or `columns` can stand under a column in YAML, and is a method of `col(...)` in Python.
- An argument with `?` is optional, and one with `=` has that default.
- `min` and `max` include the bound itself, unless `strict_min` or `strict_max` is true.
- `ignore` says which rows are skipped: those where all of the columns are NULL (`all_missing`), those where any is
  (`any_missing`), or none (`never`).
"""


def reference():
    listed = Counter(kind for _, _, kinds in SECTIONS for kind in kinds.split())
    if misplaced := sorted(kind for kind in CATALOGUE if listed[kind] != 1):
        raise ValueError(f"put each of these checks in one of SECTIONS: {', '.join(misplaced)}")
    lines = [f"<!-- {MADE_BY} -->", "", "# Checks reference", "", INTRODUCTION]
    lines += [" · ".join(section_link(title) for title, _, _ in SECTIONS)]
    for title, introduction, kinds in SECTIONS:
        lines += ["", f"## {title}", "", introduction, "", "| Check | Arguments | Passes when |", "|---|---|---|"]
        lines += [reference_row(CATALOGUE[kind]) for kind in kinds.split()]
    return "\n".join(lines) + "\n"


def section_link(title):
    anchor = title.lower().replace("'", "").replace(" ", "-")
    return f"[{title}](#{anchor})"


def reference_row(definition):
    defaults = definition.defaults
    arguments = [f"`{name}={defaults[name]!r}`" if name in defaults else f"`{name}`" for name in definition.parameters]
    meaning = " ".join(inspect.getdoc(definition.function).split()).replace("|", "\\|")
    return f"| `{definition.kind}` | {', '.join(arguments).replace('=None', '?')} | {meaning} |"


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
    methods = [stub(definition, method=True) for definition in CATALOGUE.values() if definition.subject]
    functions = [stub(definition, method=False) for definition in CATALOGUE.values() if definition.kind != "expect"]
    return f"{head}class ColumnChecks:\n{''.join(methods)}\n{''.join(functions)}"


GENERATED = {ROOT / "docs/reference.md": reference, ROOT / "src/insitu/formats/catalogue.pyi": stubs}

if __name__ == "__main__":
    for path, generate in GENERATED.items():
        path.write_text(generate(), encoding="utf-8")
