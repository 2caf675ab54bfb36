"""A data test as a check: one of the catalogue if that gives dbt's answer, and else the test's compiled code."""

import re
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from insitu.checks import make_check
from insitu.dialects.dbt_adapters import ADAPTERS, Adapter
from insitu.formats.dbt.arguments import Context, NeedsCompiledCode, has_jinja, outer_words
from insitu.formats.dbt.generic_tests import TESTS
from insitu.formats.dbt.manifest import Manifest, Node, TestConfig
from insitu.formats.dbt.overrides import Overrides
from insitu.formats.dbt.profiles import project_variable, warnings_fail
from insitu.formats.imported import filtered, typed, unsupported
from insitu.model import Check, SuiteError
from insitu.model.grading import Grading

_TABLE_ARGUMENTS = ("to", "compare_model")
_LATER_CLAUSES = {"qualify", "by", "limit", "fetch", "union", "except", "intersect"}  # dbt pastes `where` into a query


class DataTests:
    """`path` is the manifest's file, by which the project's settings are found."""

    def __init__(self, manifest: Manifest, path: Path | None) -> None:
        self.manifest = manifest
        self.adapter = ADAPTERS.get(manifest.metadata.adapter_type or "", Adapter())
        self.overrides = Overrides(manifest)
        self.warnings_fail = warnings_fail(path)
        self.project_time_zone = cache(lambda: path and project_variable(path, "dbt_date:time_zone"))

    def check(self, test: Node, model: Node | None) -> Check:
        try:
            config = typed({key: value for key, value in test.config.items() if value is not None}, TestConfig)
        except SuiteError as error:
            raise SuiteError(f"in {test.unique_id}: {error}") from None
        counts_rows = "".join(config.fail_calc.lower().split()) == "count(*)"
        grading = Grading(
            error_if=config.error_if if config.severity.lower() == "error" else None,
            warn_if=config.warn_if,
            warnings_fail=self.warnings_fail,
            limit=config.limit,
            aggregate=None if counts_rows else config.fail_calc,
        )
        try:
            return self._from_catalogue(test, model, grading)
        except NeedsCompiledCode as reason:
            return _from_compiled_code(test, grading, str(reason))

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
            raise NeedsCompiledCode("it was compiled for another table")  # as by --defer
        if grading.aggregate and (test.compiled_code or translation.unit == "groups"):
            raise NeedsCompiledCode("it has a fail_calc")
        if outer_words(test.config.get("where")) & _LATER_CLAUSES:
            raise NeedsCompiledCode("its where is more than a condition")
        arguments = {name: value for name, value in generic.kwargs.items() if name != "model"}
        if has_jinja([value for name, value in arguments.items() if name not in _TABLE_ARGUMENTS]):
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
        if not isinstance(zone, str) or has_jinja(zone):
            raise NeedsCompiledCode("it depends on the variable dbt_date:time_zone")
        return zone


def _from_compiled_code(test: Node, grading: Grading, reason: str) -> Check:
    kind = test.test_metadata.name if test.test_metadata else "singular"
    if not test.compiled_code:
        return unsupported(f"the {kind} test", f"{reason}, and the manifest has no SQL for it: run `dbt compile`")
    check = make_check("no_rows", query=test.compiled_code.strip(), description=f"the {kind} test returns no rows")
    return replace(check, grading=grading)
