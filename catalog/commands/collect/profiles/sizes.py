"""How much a scan of each table would read, as far as that is known."""

from collections.abc import Mapping
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read.profiles import StoredTable
from catalog.support.wording import counted


class Size(NamedTuple):
    rows: int | None = None
    gigabytes: float | None = None
    behind: str = ""
    """For a view, the table that this is the size of."""

    def is_over(self, limit: "Size") -> bool:
        return bool(_share(self, limit) > 1)

    def __str__(self) -> str:
        parts = [] if self.rows is None else [counted(self.rows, "row")]
        parts += [] if self.gigabytes is None else [f"{self.gigabytes:,.2f} GB"]
        return (", ".join(parts) or "size unknown") + (f" in {self.behind}" if self.behind else "")


def sizes_of(catalog: Catalog, stored: Mapping[str, StoredTable], limit: Size) -> dict[str, Size]:
    """Sizes each table by catalog.json or its last profile, and each view by the largest table that it reads."""
    sizes: dict[str, Size] = {}
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        rows, size = (node.relation.row_count, node.relation.size_bytes) if node.relation else (None, None)
        if not rows and node.id in stored:
            rows = stored[node.id].rows
        found = [Size(rows, None if size is None else size / 1e9)]
        if _is_view(node):
            read = ((sizes[id_], catalog.nodes[id_].title) for id_ in node.parents if id_ in sizes)
            found += (size._replace(behind=size.behind or title) for size, title in read)
        sizes[node.id] = max(found, key=lambda size: _share(size, limit))
    return sizes


def _is_view(node: Node) -> bool:
    return node.materialized in ("view", "ephemeral") or (node.relation is not None and node.relation.type == "view")


def _share(size: Size, limit: Size) -> float:
    return max((size.rows or 0) / (limit.rows or 1), (size.gigabytes or 0) / (limit.gigabytes or 1))
