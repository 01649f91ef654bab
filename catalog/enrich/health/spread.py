"""How a fault spreads: to the nodes downstream that it affects, and to the columns made from a failing one."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from catalog.enrich.health.inventory import inventory_verdicts
from catalog.enrich.health.own import LATE, RUN_FAULTS, oldest, own_verdicts
from catalog.enrich.health.patterns import TracedAnomaly, pattern_verdicts, traced_anomalies
from catalog.enrich.health.readers import Readers
from catalog.enrich.health.since import earliest, first_failure, first_warning
from catalog.enrich.health.wording import named
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.health import WORST_FIRST, Health, HealthStatus, OwnFault
from catalog.model.nodes import Node
from catalog.model.results import LONG_AGO, is_skipped, rebuilt_at
from catalog.model.tests import Test
from catalog.support.frozen import replace

HIDDEN_CAUSE = "something upstream that is not in this catalog"
_BROKEN = ("failing", "at risk")
_HIDDEN_FAULTS = {"at risk": "is failing", "warning": "has a warning", "unknown": "was skipped or left unchecked"}


def add_health(catalog: Catalog) -> Catalog:
    """Gives every node its status. Each page, export and alert reads it from here."""
    catalog = catalog.with_tests(_outdated_tests(catalog))
    graph, anomalies = catalog.graph, traced_anomalies(catalog)
    unusual = dict(pattern_verdicts(anomalies))
    others: dict[str, list[Health]] = {}
    for id_, verdict in inventory_verdicts(catalog):
        others.setdefault(id_, []).append(verdict)
    own = {id_: _own(catalog, catalog.nodes[id_], others.get(id_, ())) for id_ in graph.order}
    health = {id_: verdicts[0] for id_, verdicts in own.items()}
    health |= _before_unread_runs(catalog, health)
    _spread_failures(catalog, health)
    for id_ in graph.order:
        if catalog.nodes[id_].traits.is_consumer and health[id_].status == "unknown":
            health[id_] = _from_parents(catalog, catalog.nodes[id_], health)
    # Unusual data comes last, so that a dashboard does not take a table's warning about a column that it never reads.
    for id_, verdict in unusual.items():
        own[id_] = _own(catalog, catalog.nodes[id_], [*others.get(id_, ()), verdict])
        if health[id_].status not in _BROKEN:
            health[id_] = own[id_][0]
    _spread_anomalies(catalog, health, anomalies, unusual)
    health |= _late_from_failed_loaders(catalog, health)
    for id_, verdicts in own.items():
        if other := _secondary_fault(health[id_], verdicts):
            cause_id = _origin_of(anomalies[id_]) if other is unusual.get(id_) else ""
            if other.fault == LATE:
                cause_id = _failed_loader(catalog, health[id_]) if not _has_failed_test(catalog, id_) else ""
            also = OwnFault(other.status, other.fault, other.figures, other.at, other.since, bool(cause_id), cause_id)
            health[id_] = _with_also(health[id_], also)
    for id_, columns in _columns_at_risk(catalog).items():
        health[id_] = replace(health[id_], columns_at_risk=tuple(sorted(columns)))
    return catalog.with_nodes(replace(catalog.nodes[id_], health=found) for id_, found in health.items())


def hide_causes(catalog: Catalog) -> Catalog:
    """Rewords each reason that names a node which is no longer in the catalog. The statuses stay."""
    changed = []
    for node in catalog.nodes.values():
        health, also = node.health, node.health.also
        if not health.cause_id or health.cause_id in catalog.nodes:
            continue
        if also and also.status == health.status and (also.status == "failing" or not also.is_symptom):
            # The node's own fault explains the status too, and says more than a hidden cause would.
            own = Health(also.status, f"it {also.words}", also.at, fault=also.fault, figures=also.figures)
            health = replace(own, since=also.since, columns_at_risk=health.columns_at_risk)
        else:
            fault = _HIDDEN_FAULTS[health.status]
            health = replace(health, cause_id="", via_id="", fault=fault, figures="", reason=f"{HIDDEN_CAUSE} {fault}")
            health = _with_also(health, also) if also else health
        changed.append(replace(node, health=health))
    return catalog.with_nodes(changed)


def _outdated_tests(catalog: Catalog) -> Iterator[Test]:
    """Marks the data tests whose table was built after they ran, and drops skips that are older than that build."""

    def last_build(ids: Iterable[str]) -> datetime:
        builds = (rebuilt_at(catalog.nodes[id_].result) for id_ in ids if id_ in catalog.nodes)
        return max(filter(None, builds), default=LONG_AGO)

    for test in catalog.tests.values():
        if (result := test.result) is None:
            continue
        is_old_skip = is_skipped(result) and last_build(test.parents) > (result.skipped_at or result.at or LONG_AGO)
        if is_old_skip and result.status == "skipped":
            yield replace(test, result=replace(result, is_outdated=True))
            continue
        is_outdated = test.kind != "unit" and last_build(test.table_ids) > (result.at or LONG_AGO)
        if is_outdated or is_old_skip:
            skipped_at = None if is_old_skip else result.skipped_at
            yield replace(test, result=replace(result, is_outdated=is_outdated, skipped_at=skipped_at))


def _own(catalog: Catalog, node: Node, others: Sequence[Health]) -> list[Health]:
    """Gives a node's own verdicts, the worst first, with all of its warnings as one."""
    # dbt reports a dashboard or a saved query as done without doing anything.
    if node.traits.is_consumer and not (node.result and node.result.status in RUN_FAULTS):
        return [Health()]
    tests = catalog.tests_by_table.get(node.id, ())
    starts = {"failing": first_failure, "warning": first_warning}
    found = [
        replace(one, since=starts[one.status](catalog, node, tests)) if one.status in starts else one
        for one in own_verdicts(node, tests)
    ]
    found += others
    if len(warnings := [one for one in found if one.status == "warning"]) > 1:
        # A standing warning must not hide a new one, such as lost rows.
        figures = ", and ".join(one.figures or one.fault for one in warnings)
        fault, since = ", and ".join(one.fault for one in warnings), earliest(one.since for one in warnings)
        joined = replace(warnings[0], reason=f"it {figures}", fault=fault, figures=figures, since=since)
        found = [joined, *(one for one in found if one.status != "warning")]
    return sorted(found, key=lambda one: WORST_FIRST.index(one.status))


def _secondary_fault(health: Health, verdicts: Sequence[Health]) -> Health | None:
    """Finds the worst of a node's own faults that its reason does not mention. A failure upstream explains a skip."""
    others = verdicts if health.steps else [one for one in verdicts if one.status != health.status]
    is_failure = health.status in _BROKEN
    return next((one for one in others if one.fault and not (is_failure and one.status == "unknown")), None)


def _with_also(health: Health, also: OwnFault) -> Health:
    return replace(health, also=also, reason=f"{health.reason}, and {'this table ' * bool(health.steps)}{also.words}")


def _origin_of(anomalies: Sequence[TracedAnomaly]) -> str:
    """Gives the table upstream that a table's anomalies come from. Empty if any of them starts here."""
    origins = [one.origin.node_id if one.origin else "" for one in anomalies]
    return origins[0] if all(origins) else ""


def _late_from_failed_loaders(catalog: Catalog, health: Mapping[str, Health]) -> dict[str, Health]:
    """Makes the failed job the cause of a source that is late. The source still fails."""
    found = {}
    for id_, late in health.items():
        if late.status == "failing" and late.fault == LATE and not _has_failed_test(catalog, id_):
            parents = (one for one in sorted(catalog.nodes[id_].parents) if health[one].status in _BROKEN)
            passed = (_inherited_from("failing", catalog.nodes[one], health[one]) for one in parents)
            if cause := next((one for one in passed if _failed_loader(catalog, one)), None):
                found[id_] = cause
    return found


def _failed_loader(catalog: Catalog, health: Health) -> str:
    return health.cause_id if health.cause_id and catalog.nodes[health.cause_id].traits.is_job else ""


def _has_failed_test(catalog: Catalog, id_: str) -> bool:
    return any(test.status in ("fail", "error") for test in catalog.tests_by_table.get(id_, ()))


def _before_unread_runs(catalog: Catalog, health: Mapping[str, Health]) -> dict[str, Health]:
    """Turns `ok` into `unknown` where a later run cannot be read, since that run may have failed."""
    reason = "it was OK, but a later run in the history cannot be read"
    return {
        id_: Health("unknown", reason, found.at)
        for id_, found in health.items()
        if found.status == "ok"
        and (unread_at := catalog.project_of(catalog.nodes[id_]).unread_run_at)
        and (found.at or LONG_AGO) < unread_at
    }


def _spread_failures(catalog: Catalog, health: dict[str, Health]) -> None:
    """Puts all that is downstream of a failure at risk. It starts from all failures at once, to find the nearest."""
    queue = deque(sorted(id_ for id_, found in health.items() if found.status == "failing"))
    while queue:
        parent = queue.popleft()
        for child in catalog.graph.children(parent):
            if health[child].status not in _BROKEN:
                health[child] = _inherited_from("at risk", catalog.nodes[parent], health[parent])
                queue.append(child)


def _spread_anomalies(
    catalog: Catalog,
    health: dict[str, Health],
    anomalies: Mapping[str, Sequence[TracedAnomaly]],
    verdicts: Mapping[str, Health],
) -> None:
    """Warns all that unusual data affects, with the nearest cause."""
    starting = {id_: [one.anomaly for one in found if not one.origin] for id_, found in sorted(anomalies.items())}
    readers = Readers(catalog)
    affected = {id_: readers.affected_by(id_, found) for id_, found in starting.items() if found}
    # A node is passed once for each table whose columns reach it, and once, under "", for all that affect it whole.
    queue = deque((id_, "" if id_ in one.whole else id_, verdicts[id_]) for id_, one in affected.items())
    passed, warned = {(id_, origin) for id_, origin, _ in queue}, set(affected)
    while queue:
        parent, origin, cause = queue.popleft()
        if health[parent].status in _BROKEN:
            continue  # All that lies below it is at risk already.
        for child in catalog.graph.children(parent):
            if health[child].status in _BROKEN or (origin and child not in affected[origin].nodes):
                continue
            onward = origin if origin and child not in affected[origin].whole else ""
            if (child, onward) not in passed:
                passed.add((child, onward))
                inherited = _inherited_from("warning", catalog.nodes[parent], cause)
                queue.append((child, onward, inherited))
                if child not in warned:
                    warned.add(child)
                    health[child] = inherited


def _inherited_from(status: HealthStatus, parent: Node, health: Health) -> Health:
    reason = health.reason if health.steps else named(parent.title) + health.reason.removeprefix("it")
    path = {"cause_id": health.cause_id or parent.id, "via_id": parent.id, "steps": health.steps + 1}
    return replace(health, status=status, reason=reason, caveat="", **path)


def _from_parents(catalog: Catalog, node: Node, health: Mapping[str, Health]) -> Health:
    parents = {id_: health[id_] for id_ in sorted(node.parents) if not _reads_nothing(catalog, catalog.nodes[id_])}
    if any(catalog.nodes[id_].traits.is_job for id_ in parents):
        # Nothing reports on a raw file, so the status of the job that read it is used.
        parents = {id_: found for id_, found in parents.items() if not _is_raw(catalog.nodes[id_])}
    if warned := next((id_ for id_, parent in parents.items() if parent.status == "warning"), None):
        return _inherited_from("warning", catalog.nodes[warned], parents[warned])
    if unchecked := next((id_ for id_, parent in parents.items() if parent.fault), None):
        return _inherited_from("unknown", catalog.nodes[unchecked], parents[unchecked])
    if node.provenance and node.provenance.has_unknown_inputs:
        return Health(reason="it is not known what it reads")
    if _is_raw(node):
        return Health(reason="there are no results for it")
    well = [parent for parent in parents.values() if parent.status == "ok" or parent.caveat]
    if well and len(well) == len(parents):
        at = oldest(parent.at for parent in well)
        if any(parent.caveat for parent in well):
            reason = "nothing that it reads is failing, but some checks have not run"
            return Health("unknown", reason, at, caveat="partly checked")
        return Health("ok", "everything that it reads is OK", at)
    return Health(reason=f"there are no results for {'some of ' if well else ''}what it reads")


def _is_raw(node: Node) -> bool:
    return node.is_collected and node.is_table and not node.parents


def _reads_nothing(catalog: Catalog, node: Node) -> bool:
    """Tells whether a visual or a sheet holds only text, and so says nothing about its dashboard's health."""
    is_known = node.traits.is_part and not (node.lineage and node.lineage.may_hide_uses)
    return is_known and all(_reads_nothing(catalog, catalog.nodes[id_]) for id_ in node.parents)


def _columns_at_risk(catalog: Catalog) -> dict[str, set[str]]:
    failing = [
        ColumnRef(test.table_id, column)
        for test in catalog.tests.values()
        if test.status in ("fail", "error") and test.table_id in catalog.nodes
        for column in test.columns
    ]
    marked: dict[str, set[str]] = {}
    for ref in catalog.column_graph.downstream(failing):
        marked.setdefault(ref.node_id, set()).add(ref.column)
    return marked
