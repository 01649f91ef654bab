"""What is wrong in a project whatever its thresholds."""

from collections.abc import Iterator

from catalog.audience.links import broken_links
from catalog.commands.check.findings import Finding
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.details import ExposureDetails, MetricDetails
from catalog.model.nodes import Node

_READ_BY_PROGRAMS = ("application", "ml")


def faults(catalog: Catalog, sensitive_allowed: tuple[str, ...]) -> Iterator[Finding]:
    for node in catalog.nodes.values():
        for column in _stale_columns(node):
            text = (
                f"{node.title}.{column.name} is in YAML, but the {node.kind} has no such column. Rename or remove it."
            )
            yield Finding("stale-columns", node.id, text, column.name)
        if isinstance(node.details, ExposureDetails) and node.name not in sensitive_allowed:
            yield from _sensitive_columns(catalog, node, node.details)
    for link in broken_links(catalog):
        owner = catalog.nodes.get(link.node_id)
        where = ".".join(filter(None, [owner.title, link.column])) if owner else "the overview"
        text = f"The description of {where} links to {link.url}, but {link.cause}."
        yield Finding("broken-links", link.node_id, text, link.column, link.url)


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


def _sensitive_columns(catalog: Catalog, exposure: Node, details: ExposureDetails) -> Iterator[Finding]:
    """Finds the sensitive columns that reach a dashboard.

    dbt does not know which columns a dashboard shows, so each column of a table that it reads counts.
    """
    for table, column in _columns_read(catalog, exposure):
        if column.sensitivity:
            text = (
                f"{table.title}.{column.name} is sensitive ({', '.join(column.sensitivity.labels)}) and reaches the "
                f"{details.type or 'dashboard'} {exposure.title}. Drop it, hash it and mark it false, "
                f"or list {exposure.name} under check.sensitive_allowed."
            )
            if details.type in _READ_BY_PROGRAMS:
                yield Finding("sensitive", table.id, text, column.name, exposure.id, "warning")
            else:
                yield Finding("sensitive", table.id, text, column.name, exposure.id)


def _columns_read(catalog: Catalog, exposure: Node) -> Iterator[tuple[Node, Column]]:
    wanted: dict[str, set[str] | None] = {}
    for parent in (catalog.nodes[id_] for id_ in exposure.parents):
        if parent.is_table:
            wanted[parent.id] = None
        elif isinstance(parent.details, MetricDetails):
            for ref in parent.details.columns:
                if (names := wanted.setdefault(ref.node_id, set())) is not None:
                    names.add(ref.column)
    for id_, names in wanted.items():
        table = catalog.nodes[id_]
        yield from ((table, column) for column in table.columns if names is None or column.name in names)
