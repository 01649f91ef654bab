"""Where an inventory of the live warehouse differs from dbt's artifacts."""

from collections.abc import Iterator, Sequence

from catalog.commands.check.findings import CheckInputs, Finding
from catalog.model.nodes import Node
from catalog.support.wording import counted

_WORDS = {
    "not built": "is not in the warehouse. Build it, or take the inventory after dbt has run",
    "source missing": "is not in the warehouse. Correct its name, or remove it",
    "column dropped": "is in catalog.json, but no longer in the warehouse",
    "type changed": "is {0.in_dbt} in catalog.json, but {0.in_warehouse} in the warehouse",
    "column added": "is in the warehouse, but not in catalog.json",
}


def find(inputs: CheckInputs) -> Iterator[Finding]:
    """Finds missing tables and changed columns. A model that is new since the baseline is not expected yet."""
    catalog, baseline = inputs.catalog, inputs.baseline
    for found in catalog.reconciliation.findings if catalog.reconciliation else ():
        if found.kind in _WORDS and not (
            found.kind == "not built" and baseline and found.node_id not in baseline.nodes
        ):
            name = ".".join(filter(None, (catalog.nodes[found.node_id].title, found.column)))
            text = f"{name} {_WORDS[found.kind].format(found)}."
            is_harmless = found.kind == "column added"
            yield Finding("drift", found.node_id, text, found.column, found.kind, "warning" if is_harmless else "error")


def not_checked(inputs: CheckInputs, nodes: Sequence[Node]) -> Iterator[str]:
    found = inputs.catalog.reconciliation
    if not (found and found.taken_at):
        return
    tables, compared = [node for node in nodes if node.is_table], set(found.compared_ids)
    if count := sum(node.relation is not None and node.id not in compared for node in tables):
        yield f"the inventory does not cover {counted(count, 'table')}."
    if count := sum(node.id in compared and not node.is_catalogued for node in tables):
        yield f"there are no columns in catalog.json to compare for {counted(count, 'table')}."
