"""The graph of a catalog's nodes, and the one home of networkx."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from catalog.model.nodes import Node

if TYPE_CHECKING:
    import networkx as nx

    DiGraph = nx.DiGraph[str]

Edges = Mapping[str, Sequence[str]]


class Graph:
    """Holds which node feeds which. Edges run from parent to child. Macros, doc blocks and tests are not in it."""

    def __init__(self, parents: Edges, undeclared: Iterable[tuple[str, str]] = ()) -> None:
        self._parents = parents
        self._children: dict[str, list[str]] = {id_: [] for id_ in parents}
        for id_, own in parents.items():
            for parent in dict.fromkeys(own):
                self._children.setdefault(parent, []).append(id_)
        self._undeclared = set(undeclared)

    @classmethod
    def of(cls, all_nodes: Iterable[Node]) -> "Graph":
        nodes = [node for node in all_nodes if node.is_in_graph]
        undeclared = ((parent, node.id) for node in nodes for parent in node.undeclared_parents)
        graph = cls({node.id: node.parents for node in nodes}, undeclared)
        if collected := {node.id for node in nodes if node.provenance}:
            # A job that reads one of dbt's tables and fills a source must not widen a selection to both.
            fed = graph.downstream(node.id for node in nodes if node.id not in collected)
            loaded = (node for node in nodes if node.is_loaded and not collected.isdisjoint(node.parents))
            graph._undeclared.update((parent, node.id) for node in loaded for parent in node.parents if parent in fed)
        return graph

    @cached_property
    def declared(self) -> "Graph":
        """The graph as dbt has it, by which it selects, orders and skips."""
        if not self._undeclared:
            return self
        edges = self._parents.items()
        return Graph({id_: [parent for parent in own if (parent, id_) not in self._undeclared] for id_, own in edges})

    @cached_property
    def digraph(self) -> "DiGraph":
        """The same graph in networkx, which takes longer to import than a small project takes to read."""
        import networkx as nx

        return nx.DiGraph(self._children)

    def children(self, node_id: str) -> list[str]:
        return list(self._children.get(node_id, ()))

    def downstream(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        """`ids` and all that they feed, within `depth` steps."""
        return self._reach(self._children, ids, depth)

    def upstream(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        """`ids` and all that feeds them, within `depth` steps."""
        return self._reach(self._parents, ids, depth)

    @cached_property
    def order(self) -> list[str]:
        """Lists every node, parents before children."""
        sorter = TopologicalSorter[str](dict.fromkeys(self._children, ()))
        for id_, parents in self._parents.items():
            sorter.add(id_, *dict.fromkeys(parents))
        try:
            return list(sorter.static_order())
        except CycleError:
            return self._order_with_cycles()

    def _order_with_cycles(self) -> list[str]:
        """Undeclared parents and joined projects can form a cycle. Its members come in dbt's order, or else by id."""
        import networkx as nx

        groups = nx.condensation(self.digraph)
        rank = {id_: at for at, id_ in enumerate(self.declared.order if self._undeclared else sorted(self._children))}
        members = (groups.nodes[group]["members"] for group in nx.topological_sort(groups))
        return [id_ for ids in members for id_ in sorted(ids, key=rank.__getitem__)]

    def _reach(self, edges: Edges, ids: Iterable[str], depth: int | None) -> set[str]:
        reached = {id_ for id_ in ids if id_ in self._children}
        newest = reached
        for _ in range(len(self._children) if depth is None else depth):
            if not (newest := {other for id_ in newest for other in edges.get(id_, ())} - reached):
                break
            reached |= newest
        return reached
