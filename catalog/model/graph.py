"""The graph of a catalog's nodes, and the one home of networkx."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TypeAlias

import networkx as nx

from catalog.model.nodes import Node

DiGraph: TypeAlias = "nx.DiGraph[str]"


class Graph:
    """Holds which node feeds which. Edges run from parent to child. Macros, doc blocks and tests are not in it."""

    def __init__(self, all_nodes: Iterable[Node]) -> None:
        nodes = [node for node in all_nodes if node.is_in_graph]
        self.digraph: DiGraph = nx.DiGraph()
        self.digraph.add_nodes_from(node.id for node in nodes)
        self.digraph.add_edges_from((parent, node.id) for node in nodes for parent in node.parents)
        self._undeclared = [(parent, node.id) for node in nodes for parent in node.undeclared_parents]
        if collected := {node.id for node in nodes if node.provenance}:
            # A job that reads one of dbt's tables and fills a source must not widen a selection to both.
            fed = self.downstream(node.id for node in nodes if node.id not in collected)
            loaded = (node for node in nodes if node.is_loaded and not collected.isdisjoint(node.parents))
            self._undeclared += [(parent, node.id) for node in loaded for parent in node.parents if parent in fed]

    @cached_property
    def declared(self) -> "Graph":
        """The graph as dbt has it, by which it selects, orders and skips."""
        if not self._undeclared:
            return self
        graph = Graph(())
        graph.digraph = self.digraph.copy()
        graph.digraph.remove_edges_from(self._undeclared)
        return graph

    def children(self, node_id: str) -> list[str]:
        return list(self.digraph.successors(node_id)) if node_id in self.digraph else []

    def downstream(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        """`ids` and all that they feed, within `depth` steps."""
        return _reach(self.digraph, ids, depth)

    def upstream(self, ids: Iterable[str], depth: int | None = None) -> set[str]:
        """`ids` and all that feeds them, within `depth` steps."""
        return _reach(self.digraph.reverse(copy=False), ids, depth)

    @cached_property
    def order(self) -> list[str]:
        """Lists every node.

        Parents before children. Undeclared parents and joined projects can form a cycle, whose members come in dbt's
        order, or failing that in the order of their ids.
        """
        try:
            return list(nx.topological_sort(self.digraph))
        except nx.NetworkXUnfeasible:
            groups = nx.condensation(self.digraph)
            rank = {id_: at for at, id_ in enumerate(self.declared.order if self._undeclared else sorted(self.digraph))}
            members = (groups.nodes[group]["members"] for group in nx.topological_sort(groups))
            return [id_ for ids in members for id_ in sorted(ids, key=rank.__getitem__)]


def _reach(digraph: DiGraph, ids: Iterable[str], depth: int | None) -> set[str]:
    layers = nx.bfs_layers(digraph, [id_ for id_ in ids if id_ in digraph])
    return {id_ for layer in islice(layers, None if depth is None else depth + 1) for id_ in layer}
