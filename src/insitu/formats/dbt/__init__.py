"""A dbt manifest as suites: one for each model, seed, snapshot or source that has a data test or a freshness rule."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from insitu.checks import make_check
from insitu.checks.catalogue.recency import SECONDS
from insitu.dialects.dbt_adapters import ADAPTERS, Adapter
from insitu.formats.dbt.generic_tests import TESTS, Context, NeedsCompiledCode, subject
from insitu.formats.dbt.manifest import Manifest, Node, Period, TestConfig, from_file
from insitu.formats.dbt.overrides import Overrides
from insitu.formats.dbt.profiles import project_variable
from insitu.formats.imported import NO_TABLE, filtered, graded, typed, unsupported, with_distinct_names
from insitu.model import Check, Suite, SuiteError
from insitu.model.grading import Grading
from insitu.model.settings import as_tuple

_JINJA = re.compile(r"\{[{%#]|^\s*(env_var|var|doc|ref|source)\s*\(.+\)\s*$")
_TABLE_ARGUMENTS = ("to", "compare_model")


def read_file(path: Path) -> list[Suite]:
    try:
        return read(from_file(path), path)
    except SuiteError as error:
        raise SuiteError(f"{path}: {error}") from None


def read(manifest: Manifest, path: Path | None = None) -> list[Suite]:
    """`path` is the manifest's file, by which the project's variables are found."""
    reader = _TestReader(manifest, path)
    checks: dict[str | None, list[Check]] = defaultdict(list)
    for _, test in sorted(manifest.nodes.items()):
        if test.resource_type == "test" and test.config.get("enabled", True):
            model = _tested_node(manifest, test)
            checks[model.unique_id if model else None].append(reader.check(test, model))
    for source in manifest.sources.values():
        if source.config.get("enabled", True) and (freshness := _freshness(source, reader.adapter)):
            checks[source.unique_id].append(freshness)
    if not checks:
        raise SuiteError("the dbt project has no data tests and no source freshness", "nodes")
    nodes = manifest.nodes | manifest.sources
    project = manifest.metadata.project_name or "dbt"
    suites = [_suite(nodes.get(unique_id or ""), listed, project) for unique_id, listed in checks.items()]
    return sorted(suites, key=lambda suite: suite.name)


def _suite(node: Node | None, checks: list[Check], project: str) -> Suite:
    checks = with_distinct_names(checks)
    if node is None:
        return Suite(project, checks, table=NO_TABLE)
    name = ".".join(filter(None, [node.source_name, node.name, None if node.version is None else f"v{node.version}"]))
    return Suite(name, checks, table=node.table or NO_TABLE, tags=node.tags, owner=_owner(node) or node.group)


def _owner(node: Node) -> str | None:
    for meta in (node.config.get("meta"), node.meta, node.source_meta):
        for owner in as_tuple((meta or {}).get("owner")):
            return str(owner.get("name") or owner.get("email") if isinstance(owner, dict) else owner)
    return None


def _tested_node(manifest: Manifest, test: Node) -> Node | None:
    """A singular test belongs to the first model that it reads."""
    if test.attached_node in manifest.nodes:
        return manifest.nodes[test.attached_node]
    if test.test_metadata and (node := manifest.referenced(test, str(test.test_metadata.kwargs.get("model")))):
        return node
    return next(iter(manifest.parents(test)), None)


class _TestReader:
    def __init__(self, manifest: Manifest, path: Path | None) -> None:
        self.manifest = manifest
        self.adapter = ADAPTERS.get(manifest.metadata.adapter_type or "", Adapter())
        self.overrides = Overrides(manifest)
        self.project_time_zone = cache(lambda: path and project_variable(path, "dbt_date:time_zone"))

    def check(self, test: Node, model: Node | None) -> Check:
        try:
            config = typed(test.config, TestConfig)
        except SuiteError as error:
            raise SuiteError(f"in {test.unique_id}: {error}") from None
        counts_rows = "".join(config.fail_calc.lower().split()) == "count(*)"
        grading = Grading(
            error_if=config.error_if if config.severity.lower() == "error" else None,
            warn_if=config.warn_if,
            limit=config.limit,
            aggregate=None if counts_rows else config.fail_calc,
        )
        try:
            check = self._from_catalogue(test, model, grading)
        except NeedsCompiledCode as reason:
            check = _from_compiled_code(test, grading, str(reason))
        return replace(check, name=test.name, tags=tuple(test.tags), owner=_owner(test), **_identity(test))

    def _from_catalogue(self, test: Node, model: Node | None, grading: Grading) -> Check:
        generic = test.test_metadata
        if generic is None:
            raise NeedsCompiledCode("it is a singular test")
        package = generic.namespace or "dbt"
        translation = TESTS.get(f"{package}.{generic.name}")
        if translation is None:
            raise NeedsCompiledCode(f"{generic.name} is not a test that insitu knows")
        if macro := self.overrides.overridden_macro(package, generic.name):
            raise NeedsCompiledCode(f"the project overrides the macro {macro}")
        if model is None or model.table is None:
            raise NeedsCompiledCode("its model is ephemeral")
        if test.compiled_code and model.relation_name and model.relation_name not in test.compiled_code:
            raise NeedsCompiledCode("ref() or source() gives it another table")
        if grading.aggregate and (test.compiled_code or translation.unit == "groups"):
            raise NeedsCompiledCode("it has a fail_calc")
        arguments = {name: value for name, value in generic.kwargs.items() if name != "model"}
        if _has_jinja([value for name, value in arguments.items() if name not in _TABLE_ARGUMENTS]):
            raise NeedsCompiledCode("its arguments hold Jinja")
        context = Context(self.manifest, test, self.adapter, partial(self._time_zone, test))
        try:
            check = translation.check(context, **arguments)
        except (TypeError, AttributeError, SuiteError):  # an argument that it does not take, or of another type
            raise NeedsCompiledCode(f"insitu does not know these arguments of {generic.name}") from None
        grading = replace(grading, unit=translation.unit, value_name=translation.value_name)
        return filtered(replace(check, grading=grading), test.config.get("where"))

    def _time_zone(self, test: Node) -> str:
        """dbt_date's variable, which the manifest does not hold."""
        if test.compiled_code:  # it also shows what --vars said
            compiled = re.search(r"'UTC'[\s,)]*(?:at time zone )?'([\w/+-]+)'", test.compiled_code)
            zone = compiled and compiled[1]
        else:
            zone = self.project_time_zone()
        if not isinstance(zone, str) or _has_jinja(zone):
            raise NeedsCompiledCode("it depends on the variable dbt_date:time_zone")
        return zone


def _from_compiled_code(test: Node, grading: Grading, reason: str) -> Check:
    kind = test.test_metadata.name if test.test_metadata else "singular"
    if not test.compiled_code:
        return unsupported(f"the {kind} test", f"{reason}, and the manifest has no SQL for it: run `dbt compile`")
    check = make_check("no_rows", query=test.compiled_code.strip(), description=f"the {kind} test returns no rows")
    return replace(check, grading=grading)


def _freshness(source: Node, adapter: Adapter) -> Check | None:
    rule = source.freshness
    if rule is None or not (_older_than(rule.error_after) or _older_than(rule.warn_after)):
        return None
    query = re.sub(r"\{\{\s*this\s*\}\}", lambda _: source.relation_name or "", source.loaded_at_query or "")
    if _has_jinja(query):
        check = unsupported("age", "its loaded_at_query holds Jinja other than {{ this }}")
    elif query:
        check = make_check("age", query=query)
    elif source.loaded_at_field:
        column = subject(source.loaded_at_field, adapter)
        check = make_check("age", column=column, where=rule.filter or None)
    else:
        check = unsupported("age", "freshness from a warehouse's metadata is unsupported: set loaded_at_field")
    if not check.refusal:
        check = graded(check, Grading("observed", _older_than(rule.error_after), _older_than(rule.warn_after)))
    return replace(check, name="freshness", **_identity(source))


def _older_than(limit: Period | None) -> str | None:
    """As a condition on an age in hours."""
    if limit is None or limit.count is None or limit.period not in SECONDS:
        return None
    return f"> {limit.count * SECONDS[limit.period] / SECONDS['hour']}".removesuffix(".0")


def _identity(node: Node) -> dict[str, Any]:
    return {"origin": node.original_file_path, "meta": {"dbt_unique_id": node.unique_id}}


def _has_jinja(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_jinja, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(_JINJA.search(value))
