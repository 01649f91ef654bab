"""What an inventory of the warehouse says about a table's health."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.catalog import Catalog
from catalog.model.health import Health, HealthStatus
from catalog.model.nodes import Node
from catalog.model.results import LONG_AGO, rebuilt_at

MISSING = "is missing from the warehouse"


def inventory_verdicts(catalog: Catalog) -> Iterator[tuple[str, Health]]:
    """Judges the tables and columns that an inventory lacks, unless dbt has seen them since it was taken."""
    found = catalog.reconciliation
    if found is None or found.taken_at is None:
        return
    unseen = set(found.unseen_ids)
    for finding in found.findings:
        node = catalog.nodes.get(finding.node_id)
        if node is None or node.id in unseen or _is_seen_after(catalog, node, found.taken_at):
            continue
        status: HealthStatus
        if finding.kind == "column dropped" and not _is_built_since_listed(catalog, node):
            status, fault = "warning", "has lost a column in the warehouse"
        elif finding.kind not in ("not built", "source missing"):
            continue
        elif not found.sees_everything:
            status, fault = "warning", f"{MISSING}, or hidden from the inventory's role"
        else:
            status, fault = "failing", MISSING
        yield node.id, Health(status, f"it {fault}", found.taken_at, fault=fault)


def _is_seen_after(catalog: Catalog, node: Node, taken_at: datetime) -> bool:
    """Tells whether dbt built, checked or listed the table after this time."""
    tests = (test for test in catalog.tests_by_table.get(node.id, ()) if test.kind != "unit")
    times = [rebuilt_at(node.result), *(test.result.at for test in tests if test.result and test.status == "pass")]
    if node.freshness and node.freshness.loaded_at:
        times.append(node.freshness.checked_at)
    if node.is_catalogued:
        times.append(catalog.project_of(node).made_at("catalog.json"))
    # With no sign of it at all, it may have been added to the project since.
    known = list(filter(None, times)) or [catalog.project_of(node).made_at("manifest.json") or LONG_AGO]
    return max(known) > taken_at


def _is_built_since_listed(catalog: Catalog, node: Node) -> bool:
    """Tells whether a column that catalog.json lists may have been taken out by a later build."""
    return (rebuilt_at(node.result) or LONG_AGO) > (catalog.project_of(node).made_at("catalog.json") or LONG_AGO)
