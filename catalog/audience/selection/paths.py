"""The `path` method. dbt globs the project's folder; this globs the paths that the manifest knows to be in it."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.tests import Test


class PathIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._entries: dict[str, set[str]] = {}
        """What each folder holds, by path. The project's own folder is the empty path."""
        items: list[Node | Test] = [*catalog.nodes.values(), *catalog.tests.values()]
        own = (item for item in items if not catalog.is_installed(item))
        for path in {path for item in own for path in (item.path, _yaml_path(item))}:
            for entry in _with_folders(path):
                if entry:
                    self._entries.setdefault(entry.rpartition("/")[0], set()).add(entry)

    def predicate(self, pattern: str) -> Callable[[Node | Test], bool]:
        found = self._glob(pattern)
        return lambda item: (
            not found.isdisjoint(_with_folders(item.path)) or (bool(_yaml_path(item)) and _yaml_path(item) in found)
        )

    def _glob(self, pattern: str) -> set[str]:
        found = {""}
        for part in pattern.replace("\\", "/").split("/"):
            if part == "**":
                found = {folder for folder in self._entries if not found.isdisjoint(_with_folders(folder))}
            elif part not in ("", "."):
                entries = (entry for folder in found for entry in self._entries.get(folder, ()))
                found = {entry for entry in entries if fnmatchcase(entry.rpartition("/")[2], part)}
        return found


def _yaml_path(item: Node | Test) -> str:
    return item.yaml_path if isinstance(item, Node) else ""


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""
