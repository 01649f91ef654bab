"""The "In the warehouse" section of a table's page."""

from collections import Counter

from catalog.enrich.warehouse.consoles import console_for
from catalog.enrich.warehouse.drift import described_but_absent
from catalog.enrich.warehouse.names import reads_a_file, sample_query
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.render.pages.relations import relation_page
from catalog.render.site import Site, per_site
from catalog.support.frozen import Frozen
from catalog.support.wording import listed

NAMES_SHOWN = 5


class Location(Frozen, frozen=True):
    quoted: str
    query: str
    url: str
    url_label: str
    facts: tuple[tuple[str, str], ...]
    address: str
    """The page that forwards here from the relation's name."""
    notices: tuple[str, ...]
    """Sentences in which backticks mark names."""
    has_findings: bool
    """It is on the reconciliation page."""


def location_of(site: Site, node: Node) -> Location | None:
    relation = node.relation
    if relation is None or not relation.quoted:
        return None
    adapter = site.catalog.project_of(node).adapter
    settings = site.settings.warehouse
    console = console_for(adapter, settings)
    facts = {"Stored as": "a file, outside the warehouse" if reads_a_file(relation) else relation.type}
    if isinstance(node.details, SourceDetails):
        facts["Lives in"] = node.details.external_location
    findings = _findings_by_node(site).get(node.id, Counter())
    return Location(
        quoted=relation.quoted,
        query=sample_query(relation.quoted, adapter) if site.settings.sql else "",
        url=relation.url,
        url_label=settings.url_label or (f"Open in {console.name}" if console else ""),
        facts=tuple((label, value) for label, value in (facts | dict(relation.layout)).items() if value),
        address=relation_page(relation),
        notices=_notices(node, findings, is_compared=node.id in _compared_ids(site)),
        has_findings=bool(findings),
    )


def _notices(node: Node, findings: Counter[str], is_compared: bool) -> tuple[str, ...]:
    if node.relation and reads_a_file(node.relation):
        return ()
    if findings["not built"] or findings["source missing"]:
        return ("The inventory of the warehouse did not find this table.",)
    if is_compared:
        count = findings.total()
        differ = "1 column differs" if count == 1 else f"{count:,} columns differ"
        return (f"{differ} between dbt and the warehouse.",) if count else ()
    if node.relation and node.relation.in_warehouse is False:
        return ("dbt did not find this table when it last listed the warehouse.",)
    if absent := described_but_absent(node):
        names = listed([f"`{column.name}`" for column in absent], NAMES_SHOWN)
        return (f"Described, but not in the warehouse: {names}.",)
    return ()


@per_site
def _findings_by_node(site: Site) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    for finding in site.catalog.reconciliation.findings if site.catalog.reconciliation else ():
        if finding.kind != "external":
            counts.setdefault(finding.node_id, Counter())[finding.kind] += 1
    return counts


@per_site
def _compared_ids(site: Site) -> frozenset[str]:
    return frozenset(site.catalog.reconciliation.compared_ids if site.catalog.reconciliation else ())
