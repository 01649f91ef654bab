"""Join the style sheets and scripts into the few files that pages load."""

import re
from pathlib import Path

from catalog.model.addresses import DATA, asset_path
from catalog.render.output import File
from catalog.render.templating import TEMPLATES

_NOT_IN_PAGE = ("theme", "explorer", "paths", "search")
"""`theme` runs before the first paint, `explorer` on its own page alone, and the others on first use."""
_BEFORE_CODE = re.compile(r"^(?:\s+|//[^\n]*|/\*.*?\*/)+", re.MULTILINE | re.DOTALL)
"""Indents, and the comments that start a line. They are a quarter of a script."""


def bundles() -> dict[str, File]:
    """Makes the style sheets and the scripts, by name. `search` is published with the index that it reads."""
    folders = sorted((path.name for path in (TEMPLATES / "js").glob("*/")), key=lambda name: (name != "core", name))
    paths = script_of("paths")
    return {
        "theme": _file("theme", ".js", script_of("theme")),
        "page": _file("page", ".js", "".join(script_of(name) for name in folders if name not in _NOT_IN_PAGE)),
        "explorer": _file("explorer", ".js", paths + script_of("explorer")),
        "paths": File(f"{DATA}/lineage/paths.js", paths.encode()),
        "style": _file("style", ".css", _joined(TEMPLATES / "css", "*.css")),
        "base": _file("base", ".css", _joined(TEMPLATES / "css/base", "*.css")),
    }


def script_of(bundle: str) -> str:
    """Joins one folder's scripts in a scope of their own."""
    return f'(() => {{\n"use strict";\n{_joined(TEMPLATES / "js" / bundle, "*.js")}}})();\n'


def _joined(folder: Path, pattern: str) -> str:
    return _BEFORE_CODE.sub("", "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern))))


def _file(name: str, suffix: str, text: str) -> File:
    content = text.encode()
    return File(asset_path(name, suffix, content), content)
