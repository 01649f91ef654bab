"""Join the style sheets and scripts into the few files that pages load."""

from pathlib import Path

from catalog.model.addresses import asset_path
from catalog.render.output import File
from catalog.render.templating import TEMPLATES

_SEPARATE = ("theme", "explorer")
"""`theme` runs before the first paint, and `explorer` on its own page alone."""
_ON_FIRST_USE = "search"
"""It is published with the index that it reads."""


def bundles() -> dict[str, File]:
    """Makes the style sheet and the scripts. By name: `style`, `page`, and the separate scripts."""
    folders = sorted((TEMPLATES / "js").glob("*/"), key=lambda folder: (folder.name != "core", folder.name))
    scripts = {folder.name: script_of(folder.name) for folder in folders if folder.name != _ON_FIRST_USE}
    separate = {name: scripts.pop(name) for name in _SEPARATE}
    files = {name: _file(name, ".js", text) for name, text in {"page": "".join(scripts.values()), **separate}.items()}
    return files | {"style": _file("style", ".css", _joined(TEMPLATES / "css", "*.css"))}


def script_of(bundle: str) -> str:
    """Joins one folder's scripts in a scope of their own."""
    return f'(() => {{\n"use strict";\n{_joined(TEMPLATES / "js" / bundle, "*.js")}}})();\n'


def _joined(folder: Path, pattern: str) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern)))


def _file(name: str, suffix: str, text: str) -> File:
    content = text.encode()
    return File(asset_path(name, suffix, content), content)
