"""What the author edited: source, macros and configuration, as dbt's `state:modified` compares them."""

import ast
from collections.abc import Mapping

from catalog.commands.diff.tokens import same_template, words
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen

_COSMETIC = frozenset({"description", "docs", "enabled", "group", "meta", "persist_docs", "tags"})


class Edit(Frozen, frozen=True):
    source: bool = False
    """The node's own code, or a seed's data."""
    macros: tuple[str, ...] = ()
    """The ids of edited macros that it calls, directly or through others."""
    options: tuple[str, ...] = ()
    """The names of the configuration that differs."""

    @property
    def touches_code(self) -> bool:
        return self.source or bool(self.macros)


class Edits:
    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._new = new
        self._macros = {
            id_
            for id_, macro in new.macro_sources.items()
            if id_ in old.macro_sources and not same_template(old.macro_sources[id_].sql, macro.sql)
        }

    def of(self, old: Node, new: Node) -> Edit:
        macros = sorted(self._macros.intersection(self._new.macros_reached(new.macros))) if self._macros else []
        return Edit(not same_source(old, new), tuple(macros), _edited_options(old, new))


def same_source(old: Node, new: Node) -> bool:
    if new.kind == "seed":
        return old.checksum == new.checksum
    if not old.code or not new.code or not (old.code.source and new.code.source):
        return True
    if new.code.language == "python":
        return old.code.source == new.code.source or _python_tree(old.code.source) == _python_tree(new.code.source)
    return same_template(old.code.source, new.code.source)


def _python_tree(source: str) -> str:
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source


def _edited_options(old: Node, new: Node) -> tuple[str, ...]:
    """Finds the configuration that the author changed.

    An option is edited if it differs as written too, not only as one target rendered it.
    """
    names = _differing(old.config, new.config) - _COSMETIC
    if old.unrendered_config or new.unrendered_config:
        names &= _differing(old.unrendered_config, new.unrendered_config)
    if names and old.code and new.code and old.code.source == new.code.source:
        # dbt records the arguments of a config() call already rendered.
        names -= words(new.code.source.partition("config")[2].partition("}}")[0])
    return tuple(sorted(names))


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> set[str]:
    return {name.replace("-", "_") for name in {*old, *new} if old.get(name) != new.get(name)}
