"""The labelled facts about a node, which differ by its kind."""

from collections.abc import Iterator, Mapping

from catalog.model import details as kinds
from catalog.model.addresses import node_page
from catalog.model.nodes import Node
from catalog.render.pages.facets import facet_link
from catalog.render.pages.links import Link, links_of
from catalog.render.pages.terms import term_links
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_LONGEST_META = 2000
_STORED_AS = {
    "view": "View",
    "table": "Table",
    "incremental": "Table, added to on each run",
    "ephemeral": "Not stored: a step inside the models that read it",
    "materialized_view": "Materialized view",
}


class Fact(Frozen, frozen=True):
    label: str
    text: str = ""
    is_code: bool = False
    links: tuple[Link, ...] = ()
    sql: str = ""
    """Follows the text."""


class Field(Frozen, frozen=True):
    name: str
    type: str
    description: str
    expression: str = ""


def meta_text(value: object) -> str:
    """Any value of `meta` as words."""
    if isinstance(value, Mapping):
        return _cut(", ".join(f"{key}: {meta_text(item)}" for key, item in value.items()))
    if isinstance(value, list | tuple):
        return _cut(", ".join(map(meta_text, value)))
    return {None: "none", True: "yes", False: "no"}[value] if isinstance(value, bool | None) else str(value)


def _cut(text: str) -> str:
    return f"{text[:_LONGEST_META]}…" if len(text) > _LONGEST_META else text


def headline_facts(site: Site, node: Node) -> tuple[Fact, ...]:
    """What a business reader wants to know, shown under the description."""
    address = node.owner_email if node.owner_email != node.owner else ""
    beside_owner = f"(from {node.owner_from})" if node.owner_from else address
    facts = [Fact("Owner", beside_owner, links=_to(site, "owner", node.owner))]
    if node.is_table and not node.is_collected and not node.owner and not node.owner_email:
        facts = [Fact("Owner", "Nobody is named")]
    if node.traits.is_part and (dashboard := site.query.shown.dashboard_of(node.id)):
        facts.append(Fact("Dashboard", links=(links_of(site).node(dashboard.id),)))
        edges = node.lineage.edges if node.lineage else ()
        filters = (links_of(site).column(edge.from_id, edge.from_column) for edge in edges if edge.kind == "filter")
        facts.append(Fact("Filtered by", links=tuple(filters)))
    for sheet in (site.catalog.nodes[id_] for id_ in node.parents if node.traits.is_dashboard):
        visuals = (site.catalog.nodes[id_] for id_ in sheet.parents if sheet.traits.is_part)
        links = tuple(Link(one.title, node_page(one.id)) for one in visuals if one.traits.is_part)
        facts.append(Fact(f"On {sheet.title}", links=links))
    match node.details:
        case kinds.SourceDetails(loader=loader):
            facts.append(Fact("Loaded by", loader))
        case kinds.ExposureDetails(maturity=maturity, url=url, link=link):
            facts += [Fact("Maturity", maturity), Fact("Address", "" if url == link else url, True)]
        case kinds.MetricDetails() as metric:
            columns = tuple(links_of(site).column(ref.node_id, ref.column) for ref in metric.columns)
            facts += [
                Fact("Calculated as", metric.definition, True),
                *(Fact("Only where", condition, True) for condition in metric.filters),
                *(Fact(note.label, note.text, sql=note.sql) for note in metric.notes),
                Fact("Columns behind it", links=columns),
            ]
        case kinds.SavedQueryDetails() as query:
            facts += [
                Fact("Grouped by", ", ".join(query.group_by), True),
                *(Fact("Only where", text, True) for text in query.filters),
                Fact("Sorted by", ", ".join(query.order_by), True),
                Fact("Most rows", "" if query.limit is None else f"{query.limit:,}"),
                Fact("Exported as", ", ".join(query.exports)),
            ]
        case kinds.TermDetails(synonyms=synonyms):
            facts.append(Fact("Also called", ", ".join(synonyms)))
        case kinds.CallableDetails(returns=returns):
            facts.append(Fact("Returns", returns, True))
    facts.append(Fact("Terms", links=term_links(site, node.id)))
    facts.append(Fact("Tags", links=_to(site, "tag", *node.tags)))
    return tuple(fact for fact in facts if fact.text or fact.links)


def engineering_facts(site: Site, node: Node) -> tuple[Fact, ...]:
    """What an engineer wants to know, shown at the end."""
    facts = [
        Fact("Stored as", _STORED_AS.get(node.materialized, node.materialized) if node.kind == "model" else ""),
        Fact("Unique key", ", ".join(node.unique_key), True),
        *_facts_of_kind(node),
        *(Fact(f"Constraint ({c.type})", c.expression, True) for c in node.constraints if not c.to_id),
        Fact("Group", node.group),
        Fact("Project", node.project if len(site.catalog.projects) > 1 else ""),
        Fact("Package", links=_to(site, "package", node.package)),
        Fact("File", node.path, True),
        Fact("Described in", node.yaml_path if node.yaml_path != node.path else "", True),
        Fact("Id", node.id, True),
        *(Fact(key, meta_text(value)) for key, value in node.meta.items() if key != site.settings.owner_key),
    ]
    return tuple(fact for fact in facts if fact.text or fact.links)


def field_groups(node: Node) -> dict[str, tuple[Field, ...]]:
    """A semantic model's entities, dimensions and measures, or the arguments of a macro or function."""
    groups: dict[str, tuple[Field, ...]] = {}
    if isinstance(node.details, kinds.CallableDetails):
        groups["Arguments"] = tuple(Field(a.name, a.type, a.description) for a in node.details.arguments)
    if isinstance(node.details, kinds.SemanticModelDetails):
        for role, title in (("measure", "Measures"), ("dimension", "Dimensions"), ("entity", "Entities")):
            fields = (field for field in node.details.fields if field.role == role)
            groups[title] = tuple(Field(f.name, _type_of(f), f.description, f.expression) for f in fields)
    return {title: fields for title, fields in groups.items() if fields}


def _type_of(field: kinds.SemanticField) -> str:
    return field.manner if field.type in field.manner else " ".join(filter(None, (field.type, field.manner)))


def _to(site: Site, facet: str, *values: str) -> tuple[Link, ...]:
    return tuple(facet_link(site, facet, value) for value in values if value)


def _facts_of_kind(node: Node) -> Iterator[Fact]:
    match node.details:
        case kinds.ModelDetails() as model:
            yield Fact("Access", model.access)
            yield Fact("Contract", "Enforced: dbt checks its columns and types" if model.contract_enforced else "")
        case kinds.SourceDetails() as source:
            yield Fact("Freshness is read from", source.loaded_at_field, True)
            yield Fact("External location", source.external_location, True)
        case kinds.SnapshotDetails() as snapshot:
            yield Fact("Strategy", snapshot.strategy)
            yield Fact("Changes are seen in", snapshot.updated_at or ", ".join(snapshot.check_columns), True)
        case kinds.MetricDetails() as metric:
            yield Fact("Type", metric.type)
            yield Fact("Measures", ", ".join(metric.measures), True)
