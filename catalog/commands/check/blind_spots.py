"""What a check could not look at, so that "Passed" never claims more than was seen."""

from collections.abc import Container, Iterator, Sequence

from catalog.enrich.lineage.sensitivity import marks
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.query.shown import Shown
from catalog.support.wording import counted


def blind_spots(catalog: Catalog, ids: Container[str], kinds: Container[str], labels: Sequence[str]) -> Iterator[str]:
    """Says, for the kinds of fault that can fail the check, where there was no evidence either way."""
    tables = [node for node in catalog.tables() if node.id in ids]
    if "stale-columns" in kinds and (count := sum(map(_has_unverified_columns, tables))):
        yield f"stale-columns: the real columns of {counted(count, 'table')} are not known. Pass --generate."
    declaring = (node for node in catalog.nodes.values() if node.id in ids and node.traits.is_dashboard and node.meta)
    if "stale-columns" in kinds and (count := sum(map(_declares_unverified_columns, declaring))):
        yield f"stale-columns: the columns that {counted(count, 'exposure')} declare could not all be looked up."
    untraced = (node for node in tables if node.code and node.lineage and node.lineage.status == "untraced")
    if "direct-table" in kinds and (count := sum(1 for _ in untraced)):
        yield f"direct-table: the SQL of {counted(count, 'model')} could not be read."
    if "sensitive" in kinds:
        if not any(marks(n.tags, n.meta, labels) or any(c.sensitivity for c in n.columns) for n in catalog.tables()):
            yield "sensitive: no table or column is marked as sensitive."
        elif not any(node.traits.is_dashboard for node in catalog.nodes.values()):
            yield "sensitive: the project declares no dashboard."
        elif count := len(Shown(catalog).unplaced):
            yield f"sensitive: the inputs of {counted(count, 'collected node')} could not be read."
    if "drift" in kinds and (found := catalog.reconciliation) and found.taken_at:
        compared = set(found.compared_ids)
        if count := sum(node.relation is not None and node.id not in compared for node in tables):
            yield f"drift: the inventory does not cover {counted(count, 'table')}."
        if count := sum(node.id in compared and not node.is_catalogued for node in tables):
            yield f"drift: there are no columns in catalog.json to compare for {counted(count, 'table')}."


def _declares_unverified_columns(node: Node) -> bool:
    lineage = node.lineage
    return "columns" in node.meta and lineage is not None and lineage.may_hide_uses and not lineage.missing


def _has_unverified_columns(node: Node) -> bool:
    return not (node.has_known_columns or node.is_stub) and any(column.declared for column in node.columns)
