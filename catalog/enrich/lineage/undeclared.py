"""Finds the parents that dbt does not know of, by their names in the warehouse."""

from collections.abc import Sequence

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read.combine.sources import relation_key
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import replace


class UndeclaredParents:
    def __init__(self, catalog: Catalog, settings: WarehouseSettings) -> None:
        self._catalog = catalog
        self._key = relation_key(settings)
        self._by_name: dict[str, list[Node]] = {}
        for node in catalog.tables():
            if node.relation:
                self._by_name.setdefault(node.relation.name.casefold(), []).append(node)

    def of_sources(self) -> list[Node]:
        """Gives each source that is a model, snapshot or seed of its own project, with that as its parent."""
        linked = []
        for source in self._catalog.tables():
            if source.is_loaded and not source.parents and (relation := source.relation):
                found = self._at(relation.database, relation.schema, relation.name)
                builders = [node for node in found if node.traits.is_built and node.project == source.project]
                linked += [_with_parents(source, [builders[0].id])] if len(builders) == 1 else []
        return linked

    def of_models(self, traced: Sequence[Node]) -> list[Node]:
        """Gives each model whose SQL names a known table directly, as it was before tracing and with that parent."""
        linked = []
        for node in traced:
            named = (self._named(name, node) for name in (node.lineage.direct_tables if node.lineage else ()))
            if ids := sorted({id_ for id_ in named if id_} - {node.id, *node.parents}):
                linked.append(_with_parents(self._catalog.nodes[node.id], ids))
        return linked

    def _named(self, dotted: str, reader: Node) -> str:
        *place, name = dotted.split(".")
        own = reader.relation
        if not place and (own is None or len(self._by_name.get(name.casefold(), ())) != 1):
            return ""  # The session's search path decides, so only a neighbour that has no namesake will do.
        schema = place.pop() if place else own.schema if own else ""
        found = self._at(".".join(place) or (own.database if own else ""), schema, name)
        # A model before a source that points at it, and the reader's own project before another.
        ranks = {
            node.id: (node.is_derived, node.is_loaded, not node.is_stub, node.project == reader.project)
            for node in found
        }
        best = [id_ for id_, rank in ranks.items() if rank == max(ranks.values())]
        return best[0] if len(best) == 1 else ""

    def _at(self, database: str, schema: str, name: str) -> list[Node]:
        """Lists the tables in one place. Some warehouses have no databases, and then any will do."""
        return [
            node
            for node in self._by_name.get(name.casefold(), ())
            if (at := node.relation)
            and self._key(at.database or database, at.schema, name) == self._key(database or at.database, schema, name)
        ]


def _with_parents(node: Node, ids: Sequence[str]) -> Node:
    return replace(node, parents=(*node.parents, *ids), undeclared_parents=(*node.undeclared_parents, *ids))
