"""A page's two lists of facts. Each shows those of its facts that the node has."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from catalog.model.addresses import node_page
from catalog.model.details import ExposureDetails, MetricDetails
from catalog.model.lineage import ColumnEdge
from catalog.query.feeding import inputs_of, sources_behind, tables_behind
from catalog.render.facts import nodes, other_kinds
from catalog.render.facts.fact import Fact
from catalog.render.facts.nodes import NodeFact
from catalog.render.facts.subjects import ColumnName, NodeSubject
from catalog.render.pages.facets import facet_link
from catalog.render.pages.links import Link, Links, links_of
from catalog.render.pages.terms import term_links
from catalog.render.titles import title_on_dashboard
from catalog.support.frozen import Frozen

_LONGEST_META = 2000
_MOST_LINKS = 40
_STORED_AS = {
    "view": "View",
    "table": "Table",
    "incremental": "Table, added to on each run",
    "ephemeral": "Not stored: a step inside the models that read it",
    "materialized_view": "Materialized view",
}
_INDEXES = {nodes.OWNER.name: "owner", nodes.TAGS.name: "tag", nodes.PACKAGE.name: "package"}
"""The facts whose values link to an index, with the index's name."""


class FactLine(Frozen, frozen=True):
    label: str
    text: str = ""
    is_code: bool = False
    links: tuple[Link, ...] = ()
    sql: str = ""
    """Follows the text."""


Layout = Sequence[NodeFact | Callable[[NodeSubject], Iterable[FactLine]]]
"""Declared facts, and functions for the lines that only a page has, such as one for each key of `meta`."""


def headline_layout(it: NodeSubject) -> Layout:
    """What a business reader wants to know, shown under the description."""
    steady = (fact for fact in nodes.IN_EVERY_OUTPUT if not fact.changes_every_run)
    return (*_HEADLINE, *(steady if it.node.is_table else ()))


def lines_of(it: NodeSubject, layout: Layout) -> tuple[FactLine, ...]:
    groups = (_lines(it, entry.published(it.site)) if isinstance(entry, Fact) else entry(it) for entry in layout)
    return tuple(line for group in groups for line in group if line.text or line.links)


def meta_text(value: object) -> str:
    """Gives any value of `meta` as words."""
    if isinstance(value, Mapping):
        return _cut(", ".join(f"{key}: {meta_text(item)}" for key, item in value.items()))
    if isinstance(value, list | tuple):
        return _cut(", ".join(map(meta_text, value)))
    return {None: "none", True: "yes", False: "no"}[value] if isinstance(value, bool | None) else str(value)


def _cut(text: str) -> str:
    return f"{text[:_LONGEST_META]}…" if len(text) > _LONGEST_META else text


def _lines(it: NodeSubject, fact: NodeFact) -> Iterable[FactLine]:
    is_code = fact.style == "code"
    if fact.type == tuple[ColumnName, ...]:
        links = tuple(links_of(it.site).column(one.id, one.column) for one in fact.get(it))
        return [FactLine(fact.label, links=links)]
    if fact.one_per_line:
        return [FactLine(fact.label, item, is_code) for item in fact.get(it)]
    text = fact.text(it)
    if index := _INDEXES.get(fact.name):
        values = fact.get(it)
        links_to_index = (facet_link(it.site, index, one) for one in ((values,) if fact.type is str else values) if one)
        return [FactLine(fact.label, text if fact.words else "", links=tuple(links_to_index))]
    return [FactLine(fact.label, text, is_code)] if text else ()


def _beside_owner(it: NodeSubject) -> str:
    node = it.node
    if node.is_table and not node.is_collected and not node.owner and not node.owner_email:
        return "Nobody is named"
    if node.owner_from:
        return f"(from {node.owner_from})"
    return node.owner_email if node.owner_email != node.owner else ""


def _address_without_link(it: NodeSubject) -> str:
    """An address that is already a link is the page's "Open it" button."""
    exposure = it.details(ExposureDetails())
    return "" if exposure.url == exposure.link else exposure.url


def _stored_as(it: NodeSubject) -> str:
    return _STORED_AS.get(it.node.materialized, it.node.materialized) if it.node.kind == "model" else ""


def _dashboard_parts(it: NodeSubject) -> Iterator[FactLine]:
    """Links a part of a dashboard to where it stands and what filters it, and a dashboard or sheet to its visuals."""
    site, node, links = it.site, it.node, links_of(it.site)

    def of_kind(kind: str, ids: Iterable[str]) -> tuple[Link, ...]:
        return tuple(Link(title_on_dashboard(site, id_), node_page(id_)) for id_ in ids if links.node(id_).kind == kind)

    if node.traits.is_part:
        yield FactLine("Dashboard", links=tuple(links.node(one.id) for one in site.query.shown.dashboards_of(node.id)))
        yield FactLine("Sheet", links=of_kind("sheet", sorted(site.query.children(node.id))))
        for kind, label in (("filter", "Filtered by"), ("sort", "Sorted by")):
            edges = (edge for edge in (node.lineage.edges if node.lineage else ()) if edge.kind == kind)
            yield FactLine(label, links=tuple(_column_links(links, edges)))
    if node.traits.is_part or node.traits.is_dashboard:
        for sheet in (site.catalog.nodes[id_] for id_ in node.parents):
            yield FactLine(f"On {sheet.title}", links=of_kind("visual", sheet.parents if sheet.kind == "sheet" else ()))
        yield FactLine("Visuals", links=of_kind("visual", node.parents))
        queried = [edge for id_ in node.undeclared_parents for edge in site.query.columns.between(id_, node.id)]
        columns = tuple(links.column(edge.from_id, edge.from_column) for edge in queried[:_MOST_LINKS])
        yield FactLine(
            "Columns it queries",
            f"and {len(queried) - _MOST_LINKS:,} more" if queried[_MOST_LINKS:] else "",
            links=columns,
        )


def _column_links(links: Links, edges: Iterable[ColumnEdge]) -> Iterator[Link]:
    """Names a table only at its first column, as one visual can have twenty filters on it."""
    for id_, own in groupby(edges, lambda edge: edge.from_id):
        for at, edge in enumerate(own):
            link = links.column(id_, edge.from_column)
            yield Link(edge.from_column, link.path) if at else link


def _behind_dashboard(it: NodeSubject) -> Iterator[FactLine]:
    """Lists the tables and the sources that the page's "Comes from" does not reach."""
    catalog, node = it.site.catalog, it.node
    if not (node.traits.is_part or node.traits.is_dashboard):
        return
    tables, inputs = tables_behind(catalog, node), inputs_of(catalog, node)
    lists = {}
    if set(tables.ids) != set(inputs.ids) or (tables.is_partial and not node.hidden_parents):
        lists[other_kinds.TABLES_BEHIND.label] = tables
    if node.traits.is_dashboard:
        lists[other_kinds.SOURCES_BEHIND.label] = sources_behind(catalog, node)
    for label, found in lists.items():
        shown = links_of(it.site).capped(found.ids, _MOST_LINKS)
        endings = (f"and {shown.more:,} more" if shown.more else "", other_kinds.hidden_in_words(found))
        yield FactLine(label, ", ".join(filter(None, endings)), links=shown.links)


def _metric_notes(it: NodeSubject) -> Iterable[FactLine]:
    return (FactLine(note.label, note.text, sql=note.sql) for note in it.details(MetricDetails()).notes)


def _terms(it: NodeSubject) -> Iterable[FactLine]:
    return [FactLine("Terms", links=term_links(it.site, it.node.id))]


def _constraints(it: NodeSubject) -> Iterable[FactLine]:
    return (FactLine(f"Constraint ({one.type})", one.expression, True) for one in it.node.constraints if not one.to_id)


def _meta(it: NodeSubject) -> Iterable[FactLine]:
    owner_key = it.site.settings.owner_key
    return (FactLine(key, meta_text(value)) for key, value in it.node.meta.items() if key != owner_key)


_HEADLINE: Layout = (
    nodes.OWNER.worded(_beside_owner), _dashboard_parts, _behind_dashboard, nodes.LOADER,
    other_kinds.MATURITY, other_kinds.ADDRESS.worded(_address_without_link),
    other_kinds.DEFINITION.labelled("Calculated as"), other_kinds.METRIC_FILTERS.labelled("Only where"), _metric_notes,
    other_kinds.METRIC_COLUMNS,
    other_kinds.GROUPED_BY, other_kinds.QUERY_FILTERS, other_kinds.SORTED_BY, other_kinds.ROW_LIMIT,
    other_kinds.EXPORTED_AS, other_kinds.SYNONYMS, other_kinds.RETURNS, _terms, nodes.TAGS,
)  # fmt: skip
DETAILS: Layout = (
    nodes.MATERIALIZED.worded(_stored_as), nodes.UNIQUE_KEY, nodes.ACCESS, nodes.CONTRACT, nodes.LOADED_AT_FIELD,
    nodes.EXTERNAL_LOCATION, nodes.SNAPSHOT_STRATEGY, nodes.SNAPSHOT_COLUMNS, other_kinds.METRIC_TYPE,
    other_kinds.MEASURES, _constraints, nodes.GROUP,
    nodes.PROJECT.worded(lambda it: it.node.project if len(it.site.catalog.projects) > 1 else ""),
    nodes.PACKAGE, nodes.PATH, nodes.YAML_PATH, nodes.ID, _meta,
)  # fmt: skip
"""What an engineer wants to know, shown at the end."""
