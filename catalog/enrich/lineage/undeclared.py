"""Finds the parents that dbt does not know of, by their names in the warehouse."""

from collections.abc import Sequence

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.table_names import TableIndex, TableName, best
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import replace


class UndeclaredParents:
    def __init__(self, catalog: Catalog, settings: WarehouseSettings) -> None:
        self._catalog = catalog
        self._tables = TableIndex(catalog.tables(), settings)

    def of_sources(self) -> list[Node]:
        """Gives each source that is a model, snapshot or seed of its own project, with that as its parent."""
        linked = []
        for source in self._catalog.tables():
            if source.is_loaded and not source.parents and (relation := source.relation):
                found = self._at(TableName.of(relation))
                builders = [node for node in found if node.traits.is_built and node.project == source.project]
                linked += [_with_parents(source, [builders[0].id])] if len(builders) == 1 else []
        return linked

    def of_models(self, traced: Sequence[Node]) -> list[Node]:
        """Gives each model that names a known table without `ref` or `source`, untraced and with that parent added."""
        linked = []
        for node in traced:
            named = (self._named(name, node) for name in (node.lineage.direct_tables if node.lineage else ()))
            if ids := sorted({id_ for id_ in named if id_} - {node.id, *node.parents}):
                linked.append(_with_parents(self._catalog.nodes[node.id], ids))
        return linked

    def _named(self, dotted: str, reader: Node) -> str:
        name, own = TableName.parse(dotted), reader.relation
        if "." not in dotted:
            # The session's search path decides, so only a table in the reader's schema with a unique name will do.
            if own is None or len(self._tables.find(name)) != 1:
                return ""
            name = replace(name, schema=own.schema)
        found = self._at(replace(name, database=name.database or (own.database if own else "")))
        # A model before a source that points at it, and the reader's own project before another.
        found = best(found, lambda n: (n.is_derived, n.is_loaded, not n.is_stub, n.project == reader.project))
        return found[0].id if len(found) == 1 else ""

    def _at(self, name: TableName) -> list[Node]:
        """Lists the tables with a name from the artifacts. Some warehouses have no databases, and then any will do."""
        return self._tables.find(self._tables.in_production(name), optional=("database",))


def _with_parents(node: Node, ids: Sequence[str]) -> Node:
    return replace(node, parents=(*node.parents, *ids), undeclared_parents=(*node.undeclared_parents, *ids))
