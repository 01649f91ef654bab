"""What is wrong in a project whatever its thresholds."""

from collections.abc import Iterator, Sequence

from catalog.audience.links import broken_links
from catalog.commands.check.drift import drift_faults
from catalog.commands.check.findings import Finding
from catalog.commands.check.references import reference_faults
from catalog.commands.check.sensitive import sensitive_faults
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.nodes import Node


def faults(
    catalog: Catalog, labels: Sequence[str], sensitive_allowed: Sequence[str], baseline: Catalog | None = None
) -> Iterator[Finding]:
    for node in catalog.nodes.values():
        for column in _stale_columns(node):
            text = (
                f"{node.title}.{column.name} is in YAML, but the {node.kind} has no such column. Rename or remove it."
            )
            yield Finding("stale-columns", node.id, text, column.name)
        yield from _missing_columns(catalog, node)
    yield from sensitive_faults(catalog, labels, sensitive_allowed)
    yield from drift_faults(catalog, baseline)
    yield from reference_faults(catalog)
    for link in broken_links(catalog):
        owner = catalog.nodes.get(link.node_id)
        where = ".".join(filter(None, [owner.title, link.column])) if owner else "the overview"
        text = f"The description of {where} links to {link.url}, but {link.cause}."
        yield Finding("broken-links", link.node_id, text, link.column, link.url)


def _missing_columns(catalog: Catalog, node: Node) -> Iterator[Finding]:
    """Finds the columns that an exposure declares, or that a dataset loads, and that do not exist."""
    for table_id, name in node.lineage.missing if node.lineage else ():
        column = f"{catalog.nodes[table_id].title}.{name}" if table_id else name
        if node.is_collected:
            text = f"The {node.kind} {node.title} loads {column}, which does not exist. Edit one of them."
            yield Finding("stale-columns", table_id, text, name, node.id)
        else:
            text = f"{node.title} lists {column} in meta.columns, but nothing that it depends on has that column."
            yield Finding("stale-columns", node.id, f"{text} Correct or remove it.", subject=column)


def _stale_columns(node: Node) -> Iterator[Column]:
    """Finds the columns that YAML lists and the table lacks.

    A column that the SQL makes is not stale, even if it is newer than catalog.json.
    """
    formulas = node.lineage.formulas if node.lineage else {}
    made = {edge.to_column for edge in node.lineage.edges} if node.lineage else set()
    # Only some warehouses list the fields of a struct.
    listed_structs = {column.parent for column in node.columns if column.in_warehouse}
    for column in node.columns:
        if not column.declared or column.in_warehouse or column.name in made:
            continue
        origin = formulas[column.name].origin if column.name in formulas else "unknown"
        is_listable = not column.parent or column.parent in listed_structs
        if is_listable and (origin == "stale" or (origin == "unknown" and column.in_warehouse is False)):
            yield column
