"""The dashboards and metrics that read a table's changed data."""

from catalog.commands.review.data.results import TableData
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder
from catalog.query import Query
from catalog.support.walking import walk


class Readers:
    def __init__(self, *sides: Catalog) -> None:
        """Takes both sides, as only the old one has the collected dashboards and only the new one has added readers."""
        self._queries = [Query(side) for side in sides]

    def of(self, table: TableData) -> tuple[str, ...]:
        """Names its direct readers. A table further downstream is compared by itself, and has its own readers."""
        if table.status == "same" and not table.lost_columns:
            return ()
        is_whole = table.status == "not_compared" or table.is_new or table.rows_added or table.rows_removed
        columns = None if is_whole else [*(one.name for one in table.columns), *table.lost_columns]
        return tuple(sorted({name for query in self._queries for name in _readers(query, table.id, columns)}))


def _readers(query: Query, id_: str, columns: list[str] | None) -> list[str]:
    if id_ not in (nodes := query.catalog.nodes):
        return []
    direct = walk([id_], lambda one: [child.id for child in query.child_nodes(one) if child.traits.is_consumer])
    finder = ColumnFinder(column.name for column in nodes[id_].columns)
    impact = query.impacts.of(id_, columns and [finder.find(name) or name for name in columns], mentions=False)
    reached = (nodes[one.id] for one in impact.nodes if one.id in direct)
    return [node.title for node in reached if node.traits.is_dashboard or node.traits.is_metric]
