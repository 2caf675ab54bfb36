"""A dbt manifest as suites: one for each model, seed, snapshot or source that has a data test or a freshness rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from insitu.formats.dbt.data_tests import DataTests
from insitu.formats.dbt.freshness import freshness_check
from insitu.formats.dbt.manifest import Manifest, Node, from_file
from insitu.formats.imported import NO_TABLE, with_distinct_names
from insitu.model import Check, Suite, SuiteError
from insitu.model.settings import as_tuple


def read_file(path: Path) -> list[Suite]:
    try:
        return read(from_file(path), path)
    except SuiteError as error:
        raise SuiteError(f"{path}: {error}") from None


def read(manifest: Manifest, path: Path | None = None) -> list[Suite]:
    tests = DataTests(manifest, path)
    checks: dict[str, list[Check]] = defaultdict(list)  # by the id of the node that they test, or "" if there is none
    for _, test in sorted(manifest.nodes.items()):
        if test.resource_type == "test" and test.is_enabled:
            model = _tested_node(manifest, test)
            check = replace(tests.check(test, model), name=test.name, tags=tuple(test.tags), owner=_owner_of(test))
            checks[model.unique_id if model else ""].append(
                _with_origin(check, test, _other_labels(manifest, test, model))
            )
    for source in manifest.sources.values():
        if source.is_enabled and (freshness := freshness_check(source, tests.adapter)):
            checks[source.unique_id].append(_with_origin(replace(freshness, name="freshness"), source))
    if not checks:
        raise SuiteError("the dbt project has no data tests and no source freshness", "nodes")

    project = Node("", manifest.metadata.project_name or "dbt", "project")
    nodes = manifest.nodes | manifest.sources | {"": project}
    uses = Counter(nodes[unique_id].label for unique_id in checks)
    suites = []
    for unique_id, listed in checks.items():
        node = nodes[unique_id]
        name = node.label if uses[node.label] == 1 or node is project else f"{node.package_name}.{node.label}"
        settings = {"table": node.table or NO_TABLE, "tags": node.tags, "owner": _owner_of(node) or node.group}
        suites.append(
            Suite(name, with_distinct_names(listed), meta={"dbt_selectors": _selector_names(node)}, **settings)
        )
    return sorted(suites, key=lambda suite: suite.name)


def _selector_names(node: Node) -> list[str]:
    """The names that select it in dbt. A model's name selects all its versions."""
    return [f"source:{node.source_name}", f"source:{node.label}"] if node.source_name else [node.name]


def _other_labels(manifest: Manifest, test: Node, model: Node | None) -> list[str]:
    """In dbt, selecting any model that a test reads selects the test."""
    others = [node for node in manifest.parents(test) if node is not model]
    return [
        label for node in others for label in (node.label, *_selector_names(node), *map("tag:{}".format, node.tags))
    ]


def _with_origin(check: Check, node: Node, selectors: Sequence[str] = ()) -> Check:
    meta = {"dbt_unique_id": node.unique_id, **({"dbt_selectors": sorted({*selectors})} if selectors else {})}
    return replace(check, origin=node.original_file_path, meta=meta)


def _owner_of(node: Node) -> str | None:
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
