"""Tables that are read in a way that will not last: without `ref` or `source`, or past their deprecation date."""

from collections.abc import Iterator
from datetime import UTC, datetime

from catalog.commands.check.findings import Finding
from catalog.model.catalog import Catalog
from catalog.model.lineage import A_FILE
from catalog.model.nodes import Node

_SYSTEM_SCHEMAS = frozenset({"information_schema", "pg_catalog", "sys"})


def reference_faults(catalog: Catalog) -> Iterator[Finding]:
    today = datetime.now(UTC).date().isoformat()
    for node in catalog.nodes.values():
        for subject, name in _named_directly(catalog, node):
            text = f"{node.title} names {name} without ref() or source(), so dbt does not know that it reads it."
            yield Finding("direct-table", node.id, f"{text} Use one of them.", subject=subject)
        for parent in (catalog.nodes[id_] for id_ in node.parents):
            is_retired = parent.deprecation_date and parent.deprecation_date < today
            if is_retired and not (node.deprecation_date and node.deprecation_date < today):
                text = f"{node.title} reads {parent.title}, which was deprecated on {parent.deprecation_date}."
                yield Finding("deprecated", node.id, f"{text} Read its successor.", subject=parent.id)


def _named_directly(catalog: Catalog, node: Node) -> Iterator[tuple[str, str]]:
    """Gives each such table, by the same name in every run's schema, and by the name to show."""
    if not node.is_derived:
        return
    for parent in (catalog.nodes[id_] for id_ in node.undeclared_parents):
        yield (parent.relation.name if parent.relation else parent.name).casefold(), parent.title
    for name in node.lineage.direct_tables if node.lineage else ():
        parts = name.casefold().split(".")
        if name != A_FILE and _SYSTEM_SCHEMAS.isdisjoint(parts[:-1]):
            yield parts[-1], name
