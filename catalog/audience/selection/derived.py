"""Hides the collected nodes and columns that are made from hidden tables alone, or that only load them.

Nobody selected a dataset just by not excluding it, and it repeats the columns and formulas of the table that it reads.
"""

import re
from collections.abc import Sequence, Set

from catalog.audience.selection.phrases import Phrases, parts_of
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef
from catalog.model.details import TermDetails
from catalog.model.lineage import ColumnEdge, Formula
from catalog.model.nodes import Node
from catalog.model.outside import task_of
from catalog.support.frozen import replace

_HIDDEN_REASON = "The details are left out, as they concern a column that is not in this catalog."
_AGGREGATION = re.compile(r"\w+\((?:'\w+', )?|, [\d.]+\)")
"""What stands around a field's name in `avg(x)`, `percentile(x, 90)` or `truncDate('MM', x)`."""


class MadeFromHidden:
    def __init__(self, catalog: Catalog, visible: Set[str], excluded: Set[str]) -> None:
        """`excluded` are the hidden nodes that an exclusion names, unlike those merely outside the selection."""
        self._catalog = catalog
        self.nodes: set[str] = set()
        self.columns: set[ColumnRef] = set()
        self._hidden = {node.id for node in catalog.nodes.values() if node.id not in visible}
        self._partly_hidden: set[str] = set()
        self._without_data: set[str] = set()
        for node in map(catalog.nodes.__getitem__, catalog.graph.order):
            if node.traits.is_part and self._without_data.issuperset(node.parents):
                self._without_data.add(node.id)
            # A node none of whose parents was selected can only have been selected by its own name.
            if (
                node.is_collected
                and node.id in visible
                and any(one in visible or one in excluded for one in node.parents)
            ):
                self._hide_if_made_from_hidden(node)
        self.nodes |= self._loaders_of_excluded(excluded - visible, visible)
        self.nodes |= self._instances_named_after_hidden(visible - self.nodes)

    def _loaders_of_excluded(self, excluded: Set[str], visible: Set[str]) -> set[str]:
        """Finds the loaders, and their files, that feed nothing but excluded tables, whose columns they repeat."""
        nodes, graph = self._catalog.nodes, self._catalog.graph
        fed = graph.downstream(id_ for id_ in visible if id_ in nodes and not nodes[id_].is_collected)
        found = {id_ for id_ in excluded if id_ in nodes and nodes[id_].is_loaded}
        for id_ in reversed(graph.order):
            children = graph.children(id_)
            if nodes[id_].is_collected and id_ not in fed and children and found.issuperset(children):
                found.add(id_)
        return found & visible

    def _instances_named_after_hidden(self, visible: Set[str]) -> set[str]:
        """Finds a mapped task's instances that are named after a hidden file, or are all that is left of it."""
        nodes, graph = self._catalog.nodes, self._catalog.graph
        instances = [node for node in nodes.values() if node.traits.is_job and task_of(node.id) != node.id]
        shown = {task_of(one.id) for one in instances if not visible.isdisjoint(graph.children(one.id))}
        partly_hidden = {task_of(one.id) for one in instances if not self._hidden.isdisjoint(graph.children(one.id))}
        return {
            one.id
            for one in instances
            if any(id_ in self.nodes and one.name.endswith(f"[{nodes[id_].name}]") for id_ in graph.children(one.id))
            or (not graph.children(one.id) and task_of(one.id) in partly_hidden and task_of(one.id) not in shown)
        }

    def _hide_if_made_from_hidden(self, node: Node) -> None:
        parents = [id_ for id_ in node.parents if id_ not in self._without_data]
        edges = node.lineage.edges if node.lineage else ()
        if not any(id_ in self._hidden or id_ in self._partly_hidden for id_ in parents):
            return
        sources = self._catalog.column_graph.sources_in(node.id)
        columns = [column.name for column in node.columns if self._is_hidden_column(node, column, sources)]
        is_named_after_hidden = False
        if node.traits.is_part:
            # A chart, and a calculation in it, is usually named after the fields that it shows, sorts or filters by.
            fields = self._hidden_fields(edges, columns)
            columns += [column.name for column in node.columns if fields.are_in(parts_of(column.name))]
            is_named_after_hidden = fields.are_in(parts_of(node.name))
        if self._hidden.issuperset(parents):
            is_hidden = True
        elif sources:
            is_hidden = all(self._is_hidden(edge) for own in sources.values() for edge in own)
        elif edges and not node.traits.is_job:
            is_hidden = all(map(self._is_hidden, edges))
        else:
            # Without column lineage, what a shared job writes may come from any of its inputs.
            is_hidden = node.is_table and all(self._catalog.nodes[id_].traits.is_job for id_ in parents)
        if is_hidden or is_named_after_hidden:
            self.nodes.add(node.id)
            self._hidden.add(node.id)
        elif columns or node.traits.is_job:
            self.columns.update(ColumnRef(node.id, name) for name in columns)
            self._partly_hidden.add(node.id)

    def _hidden_fields(self, edges: Sequence[ColumnEdge], own_columns: list[str]) -> Phrases:
        """Gives the names of the hidden fields that a chart reads or makes, unless a visible one has the same name."""
        read = {edge.from_column for edge in edges if self._is_hidden(edge)}
        read -= {edge.from_column for edge in edges if not self._is_hidden(edge)}
        return Phrases(map(parts_of, (*read, *(_AGGREGATION.sub(" ", name) for name in own_columns))))

    def _is_hidden(self, edge: ColumnEdge) -> bool:
        return edge.from_id in self._hidden or ColumnRef(edge.from_id, edge.from_column) in self.columns

    def _is_hidden_column(self, node: Node, column: Column, sources: dict[str, list[ColumnEdge]]) -> bool:
        """A column of unknown origin may come from the hidden table."""
        if edges := sources.get(column.name):
            return all(map(self._is_hidden, edges))
        formula = node.lineage.formulas.get(column.name) if node.lineage else None
        return not formula or formula.origin not in ("constant", "rows")


def without_columns(catalog: Catalog, hidden: Set[ColumnRef]) -> Catalog:
    """Takes columns out of their nodes, and out of whatever names them."""
    if not hidden:
        return catalog
    holders = {ref.node_id for ref in hidden}
    changed = [_without(catalog.nodes[id_], hidden) for id_ in holders | catalog.graph.downstream(holders)]
    for node in catalog.nodes.values():
        if isinstance(node.details, TermDetails):
            places = tuple(one for one in node.details.places if ColumnRef(one.node_id, one.column) not in hidden)
            changed.append(replace(node, details=replace(node.details, places=places)))
    return catalog.with_nodes(changed)


def _without(node: Node, hidden: Set[ColumnRef]) -> Node:
    own = {column.name for column in node.columns if ColumnRef(node.id, column.name) in hidden}
    node = replace(node, columns=tuple(_column(column, hidden) for column in node.columns if column.name not in own))
    if not (lineage := node.lineage):
        return node
    reading = {edge for edge in lineage.edges if ColumnRef(edge.from_id, edge.from_column) in hidden}
    if not own and not reading:
        return node
    formulas = lineage.formulas | {edge.to_column: Formula("hidden") for edge in reading if edge.to_column}
    lineage = replace(
        lineage,
        edges=tuple(edge for edge in lineage.edges if edge not in reading and edge.to_column not in own),
        formulas={name: formula for name, formula in formulas.items() if name not in own},
        reason=lineage.reason and _HIDDEN_REASON,
    )
    return replace(node, lineage=lineage, code=None)


def _column(column: Column, hidden: Set[ColumnRef]) -> Column:
    if column.description_from in hidden:
        column = replace(column, description="", description_kind="own", description_from=None)
    if column.sensitivity and column.sensitivity.via in hidden:
        column = replace(column, sensitivity=replace(column.sensitivity, via=None))
    return column
