"""Finds the catalog's table that another system names."""

from collections.abc import Iterable

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.outside import TableName
from catalog.settings.warehouse import NameRules, WarehouseSettings
from catalog.support.reporter import Reporter
from catalog.support.wording import listed


class TableMatcher:
    """Matches by database, schema and name in any letter case, with production's names for CI's."""

    def __init__(self, catalog: Catalog, settings: WarehouseSettings, reporter: Reporter) -> None:
        self._reporter = reporter
        databases, schemas = NameRules(settings.databases), NameRules(settings.schemas)
        self._by_name: dict[str, list[tuple[TableName, Node]]] = {}
        for node in catalog.tables():
            if relation := node.relation:
                name = TableName(databases.rename(relation.database), schemas.rename(relation.schema), relation.name)
                self._by_name.setdefault(name.name.casefold(), []).append((name, node))

    def find(self, names: Iterable[TableName]) -> Node | None:
        """Finds the one table that the first of these names to fit any stands for. Warns if it fits several."""
        for name in names:
            found = self._fitting(name)
            if len(found) == 1:
                return found[0]
            if found:
                self._reporter.warn(
                    f"The collected table {name.dotted} is ambiguous, so it is joined to nothing: it fits "
                    f"{listed(sorted(node.id for node in found), 5)}."
                )
                break
        return None

    def _fitting(self, wanted: TableName) -> list[Node]:
        fits = [
            (name, node)
            for name, node in self._by_name.get(wanted.name.casefold(), ())
            if _may_be(name.database, wanted.database) and _may_be(name.schema, wanted.schema)
        ]
        nodes = [node for name, node in fits if name == wanted] or [node for _, node in fits]
        # A source that is joined to another project's model is that same table.
        ids = {node.id for node in nodes}
        return [node for node in nodes if not (node.is_loaded and ids.intersection(node.parents))]


def _may_be(one: str, other: str) -> bool:
    return not one or not other or one.casefold() == other.casefold()
