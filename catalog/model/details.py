"""What only one kind of node has."""

import re

from catalog.model.columns import ColumnRef
from catalog.model.privacy import Id, Key, Location, NamesOrSql, Prose, Public, Sql
from catalog.support.frozen import Frozen

_HOST_FIRST = re.compile(r"(?://)?(?:www\.[\w.-]+$|[\w-]+(?:\.[\w-]+)+(?::\d+)?[/?#]|[\w-]+(?:\.[\w-]+){2,}$)")
"""A lone `sales.pbix` is more likely a file than a host."""


class _Details(Frozen, frozen=True, tag_field="kind"):
    pass


class ModelDetails(_Details, frozen=True, tag="model"):
    access: Public[str] = ""
    version: Public[str] = ""
    latest_version: Public[str] = ""
    contract_enforced: Public[bool] = False
    deprecation_date: Public[str] = ""
    is_stub: Public[bool] = False
    """Another project's model, of which this manifest knows little but the name."""
    is_time_spine: Public[bool] = False
    """The table of days that dbt needs for its metrics, although none of them lists it as a parent."""


class SourceDetails(_Details, frozen=True, tag="source"):
    source_name: Public[str]
    source_description: Prose[str] = ""
    loader: Public[str] = ""
    loaded_at_field: NamesOrSql[str] = ""
    warn_after_seconds: Public[int | None] = None
    error_after_seconds: Public[int | None] = None
    external_location: Location[str] = ""


class SnapshotDetails(_Details, frozen=True, tag="snapshot"):
    strategy: Public[str] = ""
    updated_at: NamesOrSql[str] = ""
    check_columns: Public[tuple[str, ...]] = ()
    added_columns: Public[tuple[str, ...]] = ()
    """`dbt_valid_from` and the other columns that dbt adds, under the names that this snapshot gives them."""


class ExposureDetails(_Details, frozen=True, tag="exposure"):
    type: Public[str] = ""
    url: Public[str] = ""
    maturity: Public[str] = ""

    @property
    def link(self) -> str:
        """Its address for a browser, which may have been written without `https://`. Empty if it is no web address."""
        if self.url.lower().startswith(("https://", "http://")):
            return self.url
        return f"https://{self.url.removeprefix('//')}" if _HOST_FIRST.match(self.url) else ""


class MetricNote(Frozen, frozen=True):
    """Something about a metric in words, such as its window or what an alias stands for."""

    label: Public[str]
    text: Public[str]
    sql: Sql[str] = ""
    """Printed after the text. The text must make sense without it, as SQL may be left out."""

    @property
    def line(self) -> str:
        return ": ".join(filter(None, (self.label, self.text, self.sql)))


class MetricDetails(_Details, frozen=True, tag="metric"):
    type: Public[str] = ""
    definition: Sql[str] = ""
    """Such as `revenue / orders` or `sum(amount) over the last 7 days`."""
    filters: Sql[tuple[str, ...]] = ()
    """The filters on the whole metric, without Jinja. A filter on one input is in `notes`."""
    notes: Public[tuple[MetricNote, ...]] = ()
    measures: Public[tuple[str, ...]] = ()
    expressions: Sql[tuple[tuple[Id, str], ...]] = ()
    """(table id, SQL over that table's columns) for everything that the metric reads, its filters included."""
    columns: Public[tuple[ColumnRef, ...]] = ()
    """The columns in `expressions`, found by column lineage."""
    named_fields: Sql[tuple[str, ...]] = ()
    """The dimensions and entities that any of its filters names."""


class SemanticField(Frozen, frozen=True):
    role: Public[str]
    """`entity`, `dimension` or `measure`."""
    name: Public[str]
    type: Public[str] = ""
    """An entity's or dimension's type, or a measure's aggregation."""
    expression: Sql[str] = ""
    description: Prose[str] = ""
    manner: Public[str] = ""
    """What the aggregation's name leaves out, such as `95th percentile`."""


class SemanticModelDetails(_Details, frozen=True, tag="semantic_model"):
    fields: Public[tuple[SemanticField, ...]] = ()


class SavedQueryDetails(_Details, frozen=True, tag="saved_query"):
    metrics: Public[tuple[str, ...]] = ()
    group_by: Public[tuple[str, ...]] = ()
    filters: Sql[tuple[str, ...]] = ()
    exports: Public[tuple[str, ...]] = ()
    order_by: Public[tuple[str, ...]] = ()
    limit: Public[int | None] = None
    named_fields: Sql[tuple[str, ...]] = ()
    """The dimensions and entities that it groups, filters or sorts by."""


class Argument(Frozen, frozen=True):
    name: Public[str]
    type: Public[str] = ""
    description: Prose[str] = ""


class CallableDetails(_Details, frozen=True, tag="callable"):
    """A macro or a function."""

    arguments: Public[tuple[Argument, ...]] = ()
    returns: Public[str] = ""


class TermPlace(Frozen, frozen=True, order=True):
    node_id: Id
    column: Key[str] = ""
    is_copy: Public[bool] = False
    """The column only copies one that is tied to the term."""


class TermDetails(_Details, frozen=True, tag="term"):
    synonyms: Prose[tuple[str, ...]] = ()
    places: Public[tuple[TermPlace, ...]] = ()


Details = (
    ModelDetails
    | SourceDetails
    | SnapshotDetails
    | ExposureDetails
    | MetricDetails
    | SemanticModelDetails
    | SavedQueryDetails
    | CallableDetails
    | TermDetails
)
