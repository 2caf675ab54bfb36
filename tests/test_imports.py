"""The source has no import circle, not even one that a late import or TYPE_CHECKING hides."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_is_in_an_import_circle():
    graph = grimp.build_graph("insitu", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200
