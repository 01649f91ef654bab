"""The graph's own walks, against networkx."""

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.graph import Graph

IDS = st.sampled_from("abcdefg")
PARENTS = st.fixed_dictionaries({id_: st.lists(IDS.filter(id_.__ne__), max_size=3) for id_ in "abcdefg"})


def in_networkx(parents):
    return nx.DiGraph(parents).reverse()


@given(PARENTS, st.sets(IDS, min_size=1), st.none() | st.integers(0, 3))
def test_a_walk_reaches_what_is_within_its_depth(parents, starts, depth):
    graph, expected = Graph(parents), in_networkx(parents)
    assert set(graph.digraph.edges) == set(expected.edges)
    for walk, edges in ((graph.downstream, expected), (graph.upstream, expected.reverse())):
        assert walk([*starts, "absent"], depth) == set(nx.multi_source_dijkstra_path_length(edges, starts, depth))


@given(PARENTS)
def test_a_parent_comes_first_unless_it_is_in_a_cycle_with_its_child(parents):
    order, edges = Graph(parents).order, in_networkx(parents)
    assert sorted(order) == sorted(parents)
    for parent, child in edges.edges:
        assert order.index(parent) < order.index(child) or nx.has_path(edges, child, parent)
