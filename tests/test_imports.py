from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for type checking."""
    folders = (f"cubeline.{name}" for name in ("compiler", "dialects", "passes", "runtime"))
    graph = grimp.build_graph(*folders, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "cubeline.compiler.reports.page" in imports["cubeline.compiler.reports.report"]
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as circle:
        pytest.fail(" imports ".join(reversed(circle.args[1])), pytrace=False)
