"""The package's modules can be put in an order in which each imports only earlier ones."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import pytest

import trilume as tl


def run_time_imports(node):
    """Yields the import statements of a module and of its functions, but not those for typing."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    is_for_typing = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if is_for_typing else ast.iter_child_nodes(node):
        yield from run_time_imports(child)


def import_graph(folder):
    """Maps each module of the package in a folder to those of its modules that it imports."""
    paths = {
        ".".join(path.relative_to(folder.parent).with_suffix("").parts): path
        for path in folder.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths} | {f"{folder.name}._core"}
    graph = {}
    for name, path in paths.items():
        imported = set()
        for node in run_time_imports(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
                continue
            relative = "." * node.level + (node.module or "")
            source = importlib.util.resolve_name(relative, name.rpartition(".")[0])
            members = [f"{source}.{alias.name}" for alias in node.names]
            imported |= {member if member in modules else source for member in members}
        graph[name.removesuffix(".__init__")] = imported & modules
    return graph


def test_the_package_has_no_import_cycle():
    graph = import_graph(Path(tl.__file__).parent)
    assert "trilume._mesh" in graph["trilume._scene"]
    graphlib.TopologicalSorter(graph).prepare()


def test_a_cycle_through_a_function_would_be_found():
    Path("knot").mkdir()
    Path("knot/__init__.py").write_text("from . import a\n")
    Path("knot/a.py").write_text("from .b import late\n")
    Path("knot/b.py").write_text("def late():\n    from . import a\n")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(Path("knot"))).prepare()
