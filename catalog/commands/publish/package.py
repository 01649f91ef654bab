"""Joins the function's modules into one file, so that the template holds all of its code."""

import ast
from graphlib import TopologicalSorter
from importlib.resources import files

_PACKAGE = "catalog.commands.publish.function"
HANDLER = "index.handler"
"""CloudFormation names inline code index.py."""


def function_source() -> str:
    """Joins the modules, each after those it imports and without those imports, alike on every machine."""
    texts: dict[str, str] = {}
    needs: dict[str, list[str]] = {}
    for file in sorted(files(_PACKAGE).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".py") and file.name != "__init__.py":
            name = file.name.removesuffix(".py")
            texts[name], needs[name] = _without_own_imports(file.read_text("utf-8"))
    return "\n\n".join(f"# {name}.py\n{texts[name]}" for name in TopologicalSorter(needs).static_order())


def _without_own_imports(source: str) -> tuple[str, list[str]]:
    lines = source.splitlines(keepends=True)
    imported = []
    for statement in reversed(ast.parse(source).body):
        if isinstance(statement, ast.ImportFrom) and statement.module and statement.module.startswith(_PACKAGE):
            imported.append(statement.module.rpartition(".")[2])
            del lines[statement.lineno - 1 : statement.end_lineno]
    return "".join(lines), imported
