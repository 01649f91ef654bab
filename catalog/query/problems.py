"""What is wrong now, and how much it reaches."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import islice

from catalog.enrich.health.own import freshness_limits, last_loaded
from catalog.model.catalog import Catalog
from catalog.model.health import WORST_FIRST
from catalog.model.history import from_millis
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
    """When it began to fail, where that is known."""


def problems(catalog: Catalog) -> list[Problem]:
    """The nodes where a fault first shows: the worst first, and then the widest reach."""
    faulty = [node for node in catalog.nodes.values() if is_first_with_fault(catalog, node)]
    reaches = reach_of(catalog, {node.id for node in faulty})
    found = [Problem(node, reaches[node.id], _since(catalog, node)) for node in faulty]
    return sorted(found, key=lambda p: (WORST_FIRST.index(p.node.health.status), -p.reach.nodes, -p.reach.dashboards))


def is_first_with_fault(catalog: Catalog, node: Node) -> bool:
    """Tells whether a fault is the node's own, or enters the catalog here from a cause that is hidden."""
    health = node.health
    if not health.fault or health.cause_id:
        return False
    above = (catalog.nodes[id_].health for id_ in node.parents)
    return not any(one.status == health.status and not one.cause_id and 0 < one.steps < health.steps for one in above)


def failing_since(catalog: Catalog, node: Node) -> datetime | None:
    """Tells when a node's own build or freshness began to fail. Data is late from when it passed its limit."""
    first = catalog.history.first_failure(node.id) if catalog.history else None
    noticed = from_millis(first.at) if first else None
    check, (_, limit) = node.freshness, freshness_limits(node)
    if check is None or check.status != "error" or limit is None:
        return noticed
    loaded_at = last_loaded(check)
    if first:
        loaded_at = None if first.seconds is None else from_millis(first.at - round(first.seconds * 1000))
    known_at = noticed or check.checked_at
    is_past_limit = loaded_at and known_at and (known_at - loaded_at).total_seconds() > limit
    return loaded_at + timedelta(seconds=limit) if loaded_at and is_past_limit else noticed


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


def nearest_downstream(catalog: Catalog, node_id: str, limit: int) -> list[str]:
    """Gives the first few of the nodes downstream, the nearest first."""
    found, seen = [node_id], {node_id}
    for id_ in found:
        for child in sorted(set(catalog.graph.children(id_)) - seen):
            if len(found) > limit:
                return found[1:]
            found.append(child)
            seen.add(child)
    return found[1:]


def _since(catalog: Catalog, node: Node) -> datetime | None:
    times = [failing_since(catalog, node)]
    if catalog.history:
        times += (catalog.history.failing_since(test.id) for test in catalog.tests_by_table.get(node.id, ()))
    return min(filter(None, times), default=None)
