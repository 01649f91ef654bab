"""Finds the tables and columns of each business term: those whose `meta` names it, and copies of those columns."""

import re
from collections.abc import Iterator

from catalog.enrich.lineage.descriptions import copy_sources
from catalog.model.catalog import Catalog
from catalog.model.columns import Meta
from catalog.model.details import TermDetails, TermPlace
from catalog.model.nodes import Node
from catalog.support.frozen import replace
from catalog.support.reporter import Causes, Reporter

META_KEY = "terms"


def with_term_places(catalog: Catalog, reporter: Reporter) -> Catalog:
    terms = {node.id: node.details for node in catalog.nodes.values() if isinstance(node.details, TermDetails)}
    if not terms:
        return catalog
    with reporter.by_cause() as causes:
        return _with_places(catalog, terms, _Names(catalog, terms, causes))


def _with_places(catalog: Catalog, terms: dict[str, TermDetails], names: "_Names") -> Catalog:
    places: dict[str, list[TermPlace]] = {id_: [] for id_ in terms}
    held: dict[tuple[str, str], set[str]] = {}
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        for id_ in set(names.terms_in(node.meta, node)):
            places[id_].append(TermPlace(node.id))
        copied = copy_sources(node) if held else {}
        for column in node.columns:
            own = set(names.terms_in(column.meta, node))
            # As with descriptions, every branch of a union must agree.
            of_sources = [held.get(source, set()) for source in copied.get(column.name, ())]
            if found := own | (set.intersection(*of_sources) if of_sources else set()):
                held[node.id, column.name] = found
                for id_ in found:
                    places[id_].append(TermPlace(node.id, column.name, is_copy=id_ not in own))
    return catalog.with_nodes(
        replace(catalog.nodes[id_], details=replace(terms[id_], places=tuple(sorted(places[id_])))) for id_ in terms
    )


class _Names:
    """Looks a term up by its name or a synonym, in the node's own project first."""

    def __init__(self, catalog: Catalog, terms: dict[str, TermDetails], causes: Causes) -> None:
        self._causes = causes
        nodes = [catalog.nodes[id_] for id_ in terms]
        pairs = [(synonym, node) for node in nodes for synonym in terms[node.id].synonyms]
        pairs += [(name, node) for node in nodes for name in (node.label, f"term {node.name}", node.name)]
        self._ids = {(project, _key(name)): node.id for name, node in pairs for project in ("", node.project)}

    def terms_in(self, meta: Meta, node: Node) -> Iterator[str]:
        written = meta.get(META_KEY) or ()
        for name in map(str, written if isinstance(written, list | tuple) else str(written).split(",")):
            if id_ := self._ids.get((node.project, _key(name))) or self._ids.get(("", _key(name))):
                yield id_
            elif name.strip():
                self._causes.warn(
                    node.title,
                    f" names the term `{name.strip()}`, which is not defined. "
                    "Correct it, or add a doc block whose name starts with `term__`.",
                )


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().casefold()
