"""Imports point one way, down the table that ends docs/how-it-works.md."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "sightword"


def documented_rows():
    """The row of each package and top-level module, from 0 at the top."""
    table = (ROOT / "docs" / "how-it-works.md").read_text("utf-8").split("## The code")[1]
    cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)`", cell)}


def modules():
    """Each source file, with the package or top-level module that it belongs to."""
    for path in sorted(PACKAGE.rglob("*.py")):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if part not in ("__init__", "__main__"):
            yield path, part


def imported_names(path):
    """What a file imports of the package, also inside functions and for type checking."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}:{node.lineno} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:
            continue
        yield from (name for name in names if name.startswith("sightword."))


def test_the_table_lists_every_part():
    assert set(documented_rows()) == {part for _, part in modules()}


def test_no_import_points_up():
    rows = documented_rows()
    upward = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path, part in modules()
        for other in (name.split(".")[1] for name in imported_names(path))
        if rows[other] < rows[part]
    ]
    assert not upward


def test_no_modules_import_each_other_in_a_circle():
    imports = {}
    for path, _ in modules():
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        names = set(imported_names(path))
        imports[module] = names | {name.rpartition(".")[0] for name in names}
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the circle
