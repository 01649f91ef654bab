"""Finds the hooks that send SQL without dbt's `statement` macro, where the guard cannot check it."""

import re
from collections import defaultdict
from collections.abc import Iterable

from catalog.read.inputs.project_file import ProjectFile
from catalog.support.walking import walk

_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(\w+)(.*?)\bendmacro\b", re.DOTALL)
_CALL = re.compile(r"(\w+)\s*\(")
_DIRECT_CALL = re.compile(r"\b(adapter\s*\.\s*(execute|add_query)|dbt\s*\.\s*statement)\s*\(")


class Macros:
    """The macros of a project and its packages, read from their files, since they are needed before dbt parses."""

    def __init__(self, projects: Iterable[ProjectFile]) -> None:
        self.code: dict[str, list[str]] = defaultdict(list)
        """By name. A name also leads to each adapter's version, such as `postgres__name`."""
        self.names: set[str] = set()
        folders = (folder for project in projects for folder in project.folders({"macro-paths": "macros"}))
        for path in (path for folder in folders for path in folder.rglob("*.sql") if path.is_file()):
            for name, code in _MACRO.findall(_COMMENT.sub("", path.read_text("utf-8", "replace"))):
                self.names.add(name)
                for key in {name, name.partition("__")[2] or name}:
                    self.code[key].append(code)

    def bypasses_guard(self, hook: str) -> bool:
        reached = walk([hook], lambda code: [one for name in _CALL.findall(code) for one in self.code.get(name, ())])
        return any(map(_DIRECT_CALL.search, reached))
