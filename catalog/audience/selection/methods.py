"""What each of dbt's selection methods matches."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath

from catalog.audience.selection.paths import PathIndex
from catalog.audience.selection.syntax import Criterion
from catalog.model.catalog import Catalog
from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.support.errors import CatalogError

Item = Node | Test
Predicate = Callable[[Item], bool]

_NAMED_TYPES = ("exposure", "metric", "semantic_model", "saved_query", "unit_test", "dataset", "job")
_METHODS = (
    "fqn", "tag", "source", "path", "file", "package", "config", "resource_type", "group", "access", "version",
    "test_name", "test_type", "selector", *_NAMED_TYPES,
)  # fmt: skip
_UNSUPPORTED = ("state", "result", "source_status")
_BUILT_TYPES = frozenset({"model", "seed", "snapshot", "analysis", "test"})
_RESOURCE_TYPES = (*sorted(_BUILT_TYPES), "source", "function", *_NAMED_TYPES)
# dbt accepts these too, and never selects anything by them.
_NEVER_SELECTED_TYPES = ("operation", "rpc", "sql_operation", "doc", "macro", "group", "fixture")
_TEST_TYPES = {
    "generic": {"generic"}, "schema": {"generic"}, "singular": {"singular"}, "data": {"generic", "singular"},
    "unit": {"unit"},
}  # fmt: skip
_WILDCARD = re.compile(r"[*?\[\]]")


class Matcher:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.items: list[Item] = [node for node in catalog.nodes.values() if node.is_in_graph]
        self.items += catalog.tests.values()

    def match(self, criterion: Criterion) -> set[str]:
        """Gives the ids that one method matches, before graph operators and without the tests that come with a node."""
        if criterion.method == "fqn" and not _WILDCARD.search(criterion.value):
            candidates = self._by_fqn_word.get(_last_word(criterion.value), [])
        else:
            candidates = self.items
        predicate = self._predicate(criterion)
        return {item.id for item in candidates if predicate(item)}

    @cached_property
    def _by_fqn_word(self) -> dict[str, list[Item]]:
        """An index, so that selecting many names does not search the whole project once for each."""
        index: dict[str, list[Item]] = {}
        for item in self.items:
            words = {_last_word(part) for segment in item.fqn for part in segment.split(".")}
            if _is_versioned(item):
                words.add(_last_word("_".join(item.fqn[-2:])))
            for word in words:
                index.setdefault(word, []).append(item)
        return index

    @cached_property
    def _paths(self) -> PathIndex:
        return PathIndex(self._catalog)

    def _predicate(self, criterion: Criterion) -> Predicate:
        method, *keys = criterion.method.split(".")
        value = criterion.value
        match method:
            case "fqn":
                return lambda item: item.kind != "source" and _has_fqn(item, value)
            case "tag":
                return lambda item: any(fnmatchcase(tag, value) for tag in item.tags)
            case "path":
                return self._paths.predicate(value)
            case "file":
                return lambda item: _is_in_file(item, value)
            case "package" if value == "this":
                return lambda item: not self._catalog.is_installed(item)
            case "package":
                return lambda item: fnmatchcase(item.package, value)
            case "config" if keys:
                return lambda item: _has_config(item, keys, value)
            case "group":
                return lambda item: _is_in_group(item, value)
            case "access":
                _require(criterion, ("private", "protected", "public"))
                return lambda item: (model := _model(item)) is not None and model.access == value
            case "version":
                _require(criterion, ("latest", "prerelease", "old", "none"))
                return lambda item: _version_stage(item) == value
            case "resource_type":
                if value not in _NEVER_SELECTED_TYPES:
                    _require(criterion, _RESOURCE_TYPES)
                return lambda item: _resource_type(item) == value
            case "test_type":
                _require(criterion, tuple(_TEST_TYPES))
                return lambda item: item.kind in _TEST_TYPES[value]
            case "test_name":
                return lambda item: _has_test_name(item, value)
            case "source":
                return _source_predicate(criterion)
            case _ if method in _NAMED_TYPES:
                return _named_predicate(criterion, method)
        raise CatalogError(_refusal(criterion, method))


def _refusal(criterion: Criterion, method: str) -> str:
    if method == "config":
        return f"The selection `{criterion.text}` names no key. Write it like `config.materialized:table`."
    if method in _UNSUPPORTED:
        return (
            f"The method `{method}` in `{criterion.text}` is not supported: it needs dbt's --state. "
            f"Pass the output of `dbt ls --select {criterion.text}` as the selection."
        )
    close = get_close_matches(method.lower(), _METHODS, 1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The methods are {', '.join(sorted(_METHODS))}."
    return f"`{method}` in `{criterion.text}` is not a selection method. {advice}"


def _require(criterion: Criterion, allowed: tuple[str, ...]) -> None:
    if criterion.value not in allowed:
        raise CatalogError(f"`{criterion.value}` in `{criterion.text}` is unknown. Use one of {', '.join(allowed)}.")


def _resource_type(item: Item) -> str:
    if isinstance(item, Test):
        return "unit_test" if item.kind == "unit" else "test"
    return item.kind


def _model(item: Item) -> ModelDetails | None:
    return item.details if isinstance(item, Node) and isinstance(item.details, ModelDetails) else None


def _is_versioned(item: Item) -> bool:
    return isinstance(item, Node) and bool(item.version)


def _last_word(text: str) -> str:
    return text.rpartition(".")[2].rpartition("_")[2]


def _has_fqn(item: Item, value: str) -> bool:
    versioned = _is_versioned(item)
    return any(_fqn_matches(fqn, value, versioned) for fqn in (item.fqn, item.fqn[1:]) if len(fqn) > versioned)


def _fqn_matches(fqn: tuple[str, ...], value: str, versioned: bool) -> bool:
    wanted = value.split(".")
    name = fqn[-2] if versioned else fqn[-1]
    if name == value or (versioned and "_".join(fqn[-2:]) == "_".join(wanted[-2:])):
        return True
    parts = ".".join(fqn).split(".")
    if len(parts) < len(wanted):
        return False
    for index, part in enumerate(wanted):
        if _WILDCARD.search(part):
            rest_matches = fnmatchcase(".".join(parts[index:]), ".".join(wanted[index:]))
            return rest_matches or (len(wanted) == 1 and fnmatchcase(name, value))
        if part != parts[index]:
            return False
    return True


def _is_in_file(item: Item, value: str) -> bool:
    path = PurePosixPath(item.path)
    return fnmatchcase(path.name, value) or fnmatchcase(path.stem, value)


def _is_in_group(item: Item, value: str) -> bool:
    group = item.config.get("group")
    can_have_one = item.kind == "metric" or _resource_type(item) in _BUILT_TYPES
    return can_have_one and isinstance(group, str) and bool(group) and fnmatchcase(group, value)


def _has_config(item: Item, keys: list[str], value: str) -> bool:
    if item.kind != "source" and _resource_type(item) not in _BUILT_TYPES:
        return False
    found: object = item.config
    for key in keys:
        found = found.get(key) if isinstance(found, Mapping) else None
    if keys == ["severity"]:
        found, value = str(found).lower(), value.lower()
    options = found if isinstance(found, list | tuple) else [found]
    flag = {"true": True, "false": False}.get(value.lower())
    return any(option == value or (flag is not None and option is flag) for option in options)


def _has_test_name(item: Item, value: str) -> bool:
    if not isinstance(item, Test) or item.kind == "singular":
        return False
    return fnmatchcase(item.name if item.kind == "unit" else item.generic_name, value)


def _version_stage(item: Item) -> str:
    if (model := _model(item)) is None:
        return ""
    if not model.version:
        return "none"
    if model.version == model.latest_version:
        return "latest"
    try:
        is_newer = float(model.version) > float(model.latest_version)
    except ValueError:
        is_newer = model.version > model.latest_version
    return "prerelease" if is_newer else "old"


def _source_predicate(criterion: Criterion) -> Predicate:
    parts = criterion.value.split(".")
    if len(parts) > 3:
        raise CatalogError(f"`{criterion.text}` has too many dots. Give SOURCE, SOURCE.TABLE or PACKAGE.SOURCE.TABLE.")
    package, source, table = parts if len(parts) == 3 else ["*", *parts, "*"][:3]
    return lambda item: (
        isinstance(item, Node)
        and isinstance(item.details, SourceDetails)
        and fnmatchcase(item.details.source_name, source)
        and fnmatchcase(item.name, table)
        and fnmatchcase(item.package, package)
    )


def _named_predicate(criterion: Criterion, resource_type: str) -> Predicate:
    if resource_type in ("dataset", "job"):
        # Their names hold dots, as `dag.task` and `rates.csv` do.
        return lambda item: (
            _resource_type(item) == resource_type
            and any(
                fnmatchcase(name, criterion.value) for group, own in _names_of(item) for name in (own, f"{group}.{own}")
            )
        )
    parts = criterion.value.split(".")
    if len(parts) > 2:
        raise CatalogError(f"`{criterion.text}` has too many dots. Give NAME or PACKAGE.NAME.")
    package, name = ["*", *parts][-2:]
    return lambda item: (
        _resource_type(item) == resource_type
        and any(fnmatchcase(own, name) and fnmatchcase(group, package) for group, own in _names_of(item))
    )


def _names_of(item: Item) -> list[tuple[str, str]]:
    """A collected node's name may hold spaces, so the last two parts of its id select it too."""
    _, group, name = [*item.id.split(".", 2), "", ""][:3]
    return [(item.package, item.name), *([(group, name)] if isinstance(item, Node) and item.is_collected else [])]
