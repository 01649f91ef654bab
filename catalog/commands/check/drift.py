"""Where an inventory of the live warehouse differs from dbt's picture of it."""

from collections.abc import Iterator

from catalog.commands.check.findings import Finding
from catalog.model.catalog import Catalog

_WORDS = {
    "not built": "is not in the warehouse. Build it, or take the inventory after dbt has run",
    "source missing": "is not in the warehouse. Correct its name, or remove it",
    "column dropped": "is in catalog.json, but no longer in the warehouse",
    "type changed": "is {0.in_dbt} in catalog.json, but {0.in_warehouse} in the warehouse",
    "column added": "is in the warehouse, but not in catalog.json",
}


def drift_faults(catalog: Catalog, baseline: Catalog | None = None) -> Iterator[Finding]:
    """Finds missing tables and changed columns. A model that is new since the baseline is not expected yet."""
    for found in catalog.reconciliation.findings if catalog.reconciliation else ():
        if found.kind in _WORDS and not (
            found.kind == "not built" and baseline and found.node_id not in baseline.nodes
        ):
            name = ".".join(filter(None, (catalog.nodes[found.node_id].title, found.column)))
            text = f"{name} {_WORDS[found.kind].format(found)}."
            is_harmless = found.kind == "column added"
            yield Finding("drift", found.node_id, text, found.column, found.kind, "warning" if is_harmless else "error")
