"""Facts about the nodes that are not dbt's tables: metrics, dashboards, terms and what was collected."""

from collections.abc import Callable

from catalog.model.catalog import Catalog
from catalog.model.details import CallableDetails, ExposureDetails, MetricDetails, SavedQueryDetails, TermDetails
from catalog.model.nodes import Node, Provenance
from catalog.query.feeding import Feeding, inputs_of, sources_behind, tables_behind
from catalog.render.facts.nodes import NodeFact, Texts
from catalog.render.facts.subjects import ColumnName, NodeSubject
from catalog.render.titles import titles_of

_METRIC, _EXPOSURE, _TERM, _QUERY = MetricDetails(), ExposureDetails(), TermDetails(), SavedQueryDetails()
_CALLABLE, _NOT_COLLECTED = CallableDetails(), Provenance()


def _metric_columns(it: NodeSubject) -> tuple[ColumnName, ...]:
    return tuple(ColumnName(ref.node_id, ref.column) for ref in it.details(_METRIC).columns)


def hidden_in_words(found: Feeding) -> str:
    """Ends a list that an audience may see only a part of. What is hidden need not be of the kind that is listed."""
    if not found.is_partial:
        return ""
    return f"{'and possibly others' if found.ids else 'possibly some'} that are not in this catalog"


def _feeding(name: str, label: str, find: Callable[[Catalog, Node], Feeding]) -> NodeFact:
    def titles(it: NodeSubject) -> Texts:
        return tuple(titles_of(it.site)[id_] for id_ in find(it.site.catalog, it.node).ids)

    def words(it: NodeSubject) -> str:
        found = find(it.site.catalog, it.node)
        return ", ".join(filter(None, (*(titles_of(it.site)[id_] for id_ in found.ids), hidden_in_words(found))))

    return NodeFact(name, label, titles, Texts, words=words, width=50)


def _term_places(it: NodeSubject) -> Texts:
    places = sorted(it.details(_TERM).places, key=lambda place: place.is_copy)
    return tuple(".".join(filter(None, (it.site.catalog.nodes[one.node_id].title, one.column))) for one in places)


def _provenance(it: NodeSubject) -> Provenance:
    return it.node.provenance or _NOT_COLLECTED


def _web_address(it: NodeSubject) -> str:
    if isinstance(it.node.details, ExposureDetails):
        return it.node.details.link
    url = _provenance(it).url
    return url if url.lower().startswith(("https://", "http://")) else ""


METRIC_TYPE = NodeFact("metric_type", "Type", lambda it: it.details(_METRIC).type, width=13)
DEFINITION = NodeFact(
    "definition", "Definition", lambda it: it.details(_METRIC).definition, privacy="sql", style="code", width=40
)
METRIC_FILTERS = NodeFact(
    "filters",
    "Filters",
    lambda it: it.details(_METRIC).filters,
    Texts,
    privacy="sql",
    style="code",
    one_per_line=True,
    width=40,
)
METRIC_IN_WORDS = NodeFact(
    "in_words",
    "In words",
    lambda it: tuple(note.line for note in it.details(_METRIC).notes),
    Texts,
    one_per_line=True,
    width=60,
)
METRIC_COLUMNS = NodeFact(
    "columns",
    "Columns behind it",
    _metric_columns,
    tuple[ColumnName, ...],
    words=lambda it: ", ".join(f"{titles_of(it.site)[one.id]}.{one.column}" for one in _metric_columns(it)),
    width=40,
)
MEASURES = NodeFact("measures", "Measures", lambda it: it.details(_METRIC).measures, Texts, style="code")

GROUPED_BY = NodeFact("group_by", "Grouped by", lambda it: it.details(_QUERY).group_by, Texts, style="code")
QUERY_FILTERS = NodeFact(
    "where", "Only where", lambda it: it.details(_QUERY).filters, Texts, privacy="sql", style="code", one_per_line=True
)
SORTED_BY = NodeFact("order_by", "Sorted by", lambda it: it.details(_QUERY).order_by, Texts, style="code")
ROW_LIMIT = NodeFact("limit", "Most rows", lambda it: it.details(_QUERY).limit, int | None)
EXPORTED_AS = NodeFact("exports", "Exported as", lambda it: it.details(_QUERY).exports, Texts)

DASHBOARD_TYPE = NodeFact("dashboard_type", "Type", lambda it: it.details(_EXPOSURE).type, width=13)
ADDRESS = NodeFact(
    "url",
    "Address",
    lambda it: it.details(_EXPOSURE).url,
    words=lambda it: it.details(_EXPOSURE).link or it.details(_EXPOSURE).url,
    style="code",
    width=40,
)
MATURITY = NodeFact("maturity", "Maturity", lambda it: it.details(_EXPOSURE).maturity)
READS = _feeding("reads", "Reads", inputs_of)
TABLES_BEHIND = _feeding("warehouse_tables", "Warehouse tables", tables_behind)
SOURCES_BEHIND = _feeding("sources", "Sources", sources_behind)
HIDDEN_UPSTREAM = NodeFact(
    "has_hidden_upstream",
    "Fed by things that are not in this catalog",
    lambda it: sources_behind(it.site.catalog, it.node).is_partial,
    bool,
)

SYSTEM = NodeFact("system", "System", lambda it: _provenance(it).system)
TYPE_IN_SYSTEM = NodeFact("type_in_system", "Type", lambda it: _provenance(it).type)
ADDRESS_IN_SYSTEM = NodeFact("url_in_system", "Address", lambda it: _provenance(it).url)
WEB_ADDRESS = NodeFact("web_address", "Address", _web_address, style="url")
"""Opens it in its own tool. Only http and https count, as another scheme could run a script."""

SYNONYMS = NodeFact("synonyms", "Also called", lambda it: it.details(_TERM).synonyms, Texts, privacy="prose", width=30)
TERM_PLACES = NodeFact("found_in", "Found in", _term_places, Texts, width=60)

RETURNS = NodeFact("returns", "Returns", lambda it: it.details(_CALLABLE).returns, style="code")
