"""Follows sensitive data where column lineage cannot mark it: out of a table marked as a whole, and through gaps."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property

from catalog.enrich.lineage.sensitivity import cleared_columns, marks
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.nodes import Node

_THEN = ", and downstream of it "
_QUOTES = re.compile(r"[\"`\[\]]")
_DOTTED_NAME = re.compile(r"(?<![\w$])(?=([\w$]+\.[\w$]+))")


def may_use_any_column(node: Node) -> bool:
    return node.is_table and (node.lineage is None or node.lineage.may_hide_uses)


class Suspects:
    """The tables and columns that may hold sensitive data without a mark, each with the reason.

    A `false` mark rules out a column or a whole table. `only_whole` leaves out what comes from marks on columns.
    """

    def __init__(self, catalog: Catalog, labels: Sequence[str], *, only_whole: bool = False) -> None:
        self.tables: dict[str, str] = {}
        """The tables in which any column may hold sensitive data, even one that no artifact lists."""
        self.columns: dict[ColumnRef, str] = {}
        self._catalog = catalog
        cleared_ids = (node.id for node in catalog.tables() if marks(node.tags, node.meta, labels) is None)
        self._cleared: set[str | ColumnRef] = {*cleared_ids, *cleared_columns(catalog, labels)}
        self._named_by = _names_in_untraced_code(catalog)
        self._pending: deque[ColumnRef] = deque()
        self._stars_to_check: deque[Node] = deque()
        self._with_sensitive_data: set[str] = set()
        self._readers_to_check: deque[tuple[Node, str]] = deque()
        for node in catalog.tables():
            if found := marks(node.tags, node.meta, labels):
                self._suspect_marked(node, found)
            if not only_whole and (marked := next((one.name for one in node.columns if one.sensitivity), None)):
                self._add_holder(node, f"{node.title}.{marked} is sensitive")
        self._spread()

    def _suspect_marked(self, node: Node, labels: Sequence[str]) -> None:
        """A table's mark covers each column that does not come from a table whose columns are marked one by one.

        Teams also tag a model just because such a marked column reaches it, which says nothing of its neighbours.
        """
        why = f"{node.title} is marked sensitive ({', '.join(labels)}) as a whole"
        carried = {label for column in node.columns if column.sensitivity for label in column.sensitivity.labels}
        refs = [ColumnRef(node.id, column.name) for column in node.columns]
        if not carried.issuperset(labels) or self._below_column_marks.isdisjoint(refs):
            self._suspect_table(node, why)
        for ref in refs:
            if ref not in self._below_column_marks:
                self._suspect_column(ref, why)

    @cached_property
    def _below_column_marks(self) -> set[ColumnRef]:
        """The columns downstream of a table in which someone has marked single columns."""
        graph = self._catalog.column_graph
        tables = (
            node
            for node in self._catalog.tables()
            if any(column.sensitivity and not column.sensitivity.inherited for column in node.columns)
        )
        own = (ColumnRef(node.id, column.name) for node in tables for column in node.columns)
        return set(
            graph.downstream(made for ref in own for made in graph.made_from(ref) if made.node_id != ref.node_id)
        )

    def _spread(self) -> None:
        while self._pending or self._readers_to_check or self._stars_to_check:
            if self._stars_to_check:
                self._suspect_star_readers(self._stars_to_check.popleft())
            elif self._readers_to_check:
                holder, why = self._readers_to_check.popleft()
                for reader, how in self._untraced_readers(holder):
                    # The first gap is the one to close, and a long chain of them would not fit a message.
                    self._suspect_table(reader, why if _THEN in why else f"{why}{_THEN}{reader.title} {how}")
            else:
                ref = self._pending.popleft()
                for made in self._catalog.column_graph.made_from(ref):
                    self._suspect_column(made, self.columns[ref])

    def _suspect_star_readers(self, node: Node) -> None:
        """A `select *` also passes on the columns that no artifact lists."""
        for child in map(self._catalog.nodes.__getitem__, self._catalog.graph.children(node.id)):
            if child.is_table and not child.has_known_columns and not may_use_any_column(child):
                self._suspect_table(child, self.tables[node.id])

    def _suspect_table(self, node: Node, why: str) -> None:
        is_cleared = node.is_catalogued and all(ColumnRef(node.id, c.name) in self._cleared for c in node.columns)
        if node.id in self.tables or is_cleared or node.id in self._cleared:
            return
        self.tables[node.id] = why
        self._add_holder(node, why)
        graph = self._catalog.column_graph
        used = (edge for child in self._catalog.graph.children(node.id) for edge in graph.between(node.id, child))
        for name in [*(column.name for column in node.columns), *(edge.from_column for edge in used)]:
            self._suspect_column(ColumnRef(node.id, name), why)
        if not node.has_known_columns:
            self._stars_to_check.append(node)

    def _suspect_column(self, ref: ColumnRef, why: str) -> None:
        if ref not in self.columns and self._cleared.isdisjoint((ref, ref.node_id)):
            self.columns[ref] = why
            self._pending.append(ref)
            self._add_holder(self._catalog.nodes[ref.node_id], why)

    def _add_holder(self, node: Node, why: str) -> None:
        if node.id not in self._with_sensitive_data:
            self._with_sensitive_data.add(node.id)
            self._readers_to_check.append((node, why))

    def _untraced_readers(self, node: Node) -> Iterator[tuple[Node, str]]:
        nodes = self._catalog.nodes
        for child in map(nodes.__getitem__, self._catalog.graph.children(node.id)):
            # No columns are traced into or out of a function.
            is_opaque = child.traits.is_built and not (child.is_table and node.is_table)
            if is_opaque or may_use_any_column(child):
                cause = child.lineage.reason.replace("`", "").rstrip(".") if child.lineage else ""
                yield child, "could not be fully traced" + (f" ({cause})" if cause else "")
        name = f"{node.relation.schema}.{node.relation.name}".casefold() if node.relation else ""
        for id_ in (*self._catalog.column_graph.direct_readers(node.id), *self._named_by.get(name, ())):
            if id_ != node.id:
                yield nodes[id_], f"names {node.title} without ref() or source()"


def _names_in_untraced_code(catalog: Catalog) -> dict[str, list[str]]:
    """Gives, for each `schema.table` that stands in code which could not be traced, the models that hold it."""
    found: dict[str, list[str]] = {}
    for node in catalog.tables():
        if node.code and may_use_any_column(node):
            text = _QUOTES.sub("", f"{node.code.source} {node.code.compiled}").casefold()
            for name in set(_DOTTED_NAME.findall(text)):
                found.setdefault(name, []).append(node.id)
    return found
