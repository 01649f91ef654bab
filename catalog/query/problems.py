"""What is wrong now, and how much it reaches."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence
from datetime import datetime
from itertools import islice

from catalog.enrich.health.readers import Readers, anomalies_by_table
from catalog.model.catalog import Catalog
from catalog.model.health import WORST_FIRST, HealthStatus
from catalog.model.history import DAY, Usual, from_millis, to_millis
from catalog.model.nodes import Node
from catalog.model.results import is_skipped
from catalog.query.descendants import set_bits
from catalog.query.usage import busiest_downstream, queries_of, rounded_down
from catalog.support.frozen import Frozen, replace

_NAMED_DASHBOARDS = 5
_NAMED_RECOVERIES = 3
_NAMED_DOWNSTREAM = 30
_DAYS_OF_RECOVERIES = 7


class Reach(Frozen, frozen=True):
    nodes: int = 0
    """Everything downstream, dashboards included. For an unusual column, only what depends on that column."""
    dashboards: int = 0
    dashboard_ids: tuple[str, ...] = ()
    """The first few."""
    queries: int = 0
    """The queries on the most used table among the node and all downstream, rounded down. 0 if none is known."""
    nearest_ids: tuple[str, ...] | None = None
    """The first few, the nearest first. None if it reaches everything downstream."""


class Problem(Frozen, frozen=True):
    node: Node
    status: HealthStatus
    """The status that this fault alone gives. The node's status is worse if something upstream fails too."""
    reason: str
    at: datetime | None
    since: datetime | None
    """When it began, where that is known."""
    reach: Reach = Reach()
    symptom_ids: tuple[str, ...] = ()
    """The tables downstream that are late or unusual because of it."""


def problems(catalog: Catalog) -> list[Problem]:
    """Lists each fault once, where it starts: the worst first, then by the use of what it reaches, then the widest.

    Among warnings, unusual data comes first. It spreads downstream, while many projects live with tests that warn.
    """
    found = list(_faults(catalog))
    reaches = reach_of(catalog, {problem.node.id for problem in found})
    symptoms: dict[str, list[str]] = {}
    for node in catalog.nodes.values():
        if also := node.health.also:
            symptoms.setdefault(also.cause_id, []).append(node.id)
    found = [replace(p, reach=reaches[p.node.id], symptom_ids=tuple(symptoms.get(p.node.id, ()))) for p in found]

    def rank(problem: Problem) -> tuple[int, ...]:
        reach, is_unusual = problem.reach, problem.status == "warning" and _has_unusual_data(catalog, problem.node)
        return WORST_FIRST.index(problem.status), not is_unusual, -reach.queries, -reach.nodes, -reach.dashboards

    return sorted(found, key=rank)


def _has_unusual_data(catalog: Catalog, node: Node) -> bool:
    pattern = catalog.history.patterns.get(node.id) if catalog.history else None
    return bool(pattern and pattern.anomalies)


def _faults(catalog: Catalog) -> Iterator[Problem]:
    for node in catalog.nodes.values():
        health, also = node.health, node.health.also
        if is_first_with_fault(catalog, node):
            if health.status != "unknown" or not _follows_a_skip(catalog, node):
                yield Problem(node, health.status, health.reason, health.at, health.since)
        elif also and health.steps and (also.status != "unknown" or not _follows_a_skip(catalog, node)):
            # A warning caused upstream is listed there. But if its cause is hidden and a failure decides this node's
            # status, no other row would mention it.
            is_listed_upstream = also.is_symptom and (also.cause_id or health.status == "warning")
            if not is_listed_upstream:
                yield Problem(node, also.status, f"it {also.words}", also.at, also.since)


def _follows_a_skip(catalog: Catalog, node: Node) -> bool:
    """Tells whether dbt skipped a node along with one of its parents."""
    return is_skipped(node.result) and any(is_skipped(catalog.nodes[id_].result) for id_ in node.parents)


def is_first_with_fault(catalog: Catalog, node: Node) -> bool:
    """Tells whether a fault is the node's own, or enters the catalog here from a cause that is hidden."""
    health = node.health
    if not health.fault or health.cause_id:
        return False
    above = (catalog.nodes[id_].health for id_ in node.parents)
    return not any(one.status == health.status and not one.cause_id and 0 < one.steps < health.steps for one in above)


def recoveries_of(catalog: Catalog, node: Node) -> list[tuple[datetime, str]]:
    """Gives the time and the words of a table's anomalies that ended in the week before its latest result."""
    pattern = catalog.history.patterns.get(node.id) if catalog.history else None
    start = to_millis(node.health.at) - _DAYS_OF_RECOVERIES * DAY if pattern and node.health.at else 0
    ended = ((one.recovered_at or 0, one) for one in (pattern.recoveries if pattern else ()))
    return [(from_millis(at), recovery_words(one)) for at, one in ended if at >= start][:_NAMED_RECOVERIES]


def recovery_words(usual: Usual) -> str:
    return f"it {usual.words}{'' if usual.is_new_normal else ' again'}"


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
    reaches, busiest = {}, busiest_downstream(catalog)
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
            reaches[id_] = Reach(
                bits.bit_count() - itself, reached.bit_count(), first, rounded_down(busiest.get(id_, 0))
            )
    return reaches | dict(_reach_of_columns(catalog, ids))


def _reach_of_columns(catalog: Catalog, ids: Collection[str]) -> Iterator[tuple[str, Reach]]:
    """Counts what is affected by each table whose warning is about some of its columns alone."""
    nodes, readers = catalog.nodes, Readers(catalog)
    for id_, anomalies in anomalies_by_table(catalog).items():
        if id_ not in ids or nodes[id_].health.status != "warning":
            continue
        affected = readers.affected_by(id_, anomalies)
        if id_ not in affected.whole:
            reached = {*affected.nodes, *catalog.graph.downstream(affected.whole)} - {id_}
            dashboards = sorted(one for one in reached if nodes[one].traits.is_dashboard)
            queries = rounded_down(max(queries_of(nodes[one]) for one in (id_, *reached)))
            named, nearest = tuple(dashboards[:_NAMED_DASHBOARDS]), tuple(_nearest(catalog, id_, reached))
            yield id_, Reach(len(reached), len(dashboards), named, queries, nearest)


def nearest_reached(catalog: Catalog, problem: Problem) -> Sequence[str]:
    """Gives the first few of the nodes that a problem reaches, the nearest first."""
    known = problem.reach.nearest_ids
    return _nearest(catalog, problem.node.id, catalog.nodes) if known is None else known


def _nearest(catalog: Catalog, node_id: str, among: Container[str]) -> list[str]:
    found, seen = [node_id], {node_id}
    for id_ in found:
        for child in sorted(set(catalog.graph.children(id_)) - seen):
            if len(found) > _NAMED_DOWNSTREAM:
                return found[1:]
            if child in among:
                found.append(child)
                seen.add(child)
    return found[1:]
