"""What is wrong now, and how much it reaches."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import islice

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.query.descendants import set_bits
from catalog.support.frozen import Frozen

_NAMED_DASHBOARDS = 5


class Reach(Frozen, frozen=True):
    nodes: int = 0
    """Everything downstream, dashboards included."""
    dashboards: int = 0
    dashboard_ids: tuple[str, ...] = ()
    """The first few."""


class Problem(Frozen, frozen=True):
    node: Node
    """Its `health` has the status, the reason and the time."""
    reach: Reach
    since: datetime | None = None
    """When it began to fail, where the history knows."""


def problems(catalog: Catalog) -> list[Problem]:
    """The nodes with a fault of their own: failures before warnings, and the widest reach first."""
    faulty = [node for node in catalog.nodes.values() if node.health.fault and not node.health.steps]
    reaches = reach_of(catalog, {node.id for node in faulty})
    tests = catalog.tests_by_table if catalog.history else {}
    found = [
        Problem(node, reaches[node.id], _since(catalog, [node.id, *(test.id for test in tests.get(node.id, ()))]))
        for node in faulty
    ]
    return sorted(found, key=lambda p: (p.node.health.status != "failing", -p.reach.nodes, -p.reach.dashboards))


def reach_of(catalog: Catalog, ids: Collection[str]) -> dict[str, Reach]:
    """Counts what lies downstream of each of these nodes.

    One pass from the dashboards back, with each node's descendants as the bits of an integer.

    A search from each node would take the square of the graph's size when thousands fail at once.
    """
    graph = catalog.graph
    involved = graph.downstream(ids)
    children = {id_: graph.children(id_) for id_ in reversed(graph.order) if id_ in involved}
    waiting_parents = Counter(child for found in children.values() for child in found)
    dashboards = sorted(id_ for id_ in waiting_parents if catalog.nodes[id_].traits.is_dashboard)
    bit_of = {id_: bit for bit, id_ in enumerate(dict.fromkeys([*dashboards, *waiting_parents]))}
    all_dashboards = (1 << len(dashboards)) - 1
    below: dict[str, int] = {}
    reaches = {}
    for id_, found in children.items():
        bits = 0
        if all(child in below for child in found):
            for child in found:
                bits |= below[child] | 1 << bit_of[child]
        else:  # On a cycle between projects.
            bits = sum(1 << bit_of[other] for other in graph.downstream(found))
        for child in found:
            waiting_parents[child] -= 1
            if not waiting_parents[child]:
                below.pop(child, None)
        if waiting_parents[id_]:
            below[id_] = bits
        if id_ in ids:
            itself = bits >> bit_of[id_] & 1 if id_ in bit_of else 0
            reached = bits & all_dashboards
            first = tuple(dashboards[bit] for bit in islice(set_bits(reached), _NAMED_DASHBOARDS))
            reaches[id_] = Reach(bits.bit_count() - itself, reached.bit_count(), first)
    return reaches


def _since(catalog: Catalog, ids: Iterable[str]) -> datetime | None:
    return min(filter(None, map(catalog.history.failing_since, ids)), default=None) if catalog.history else None
