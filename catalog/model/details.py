"""What only one kind of node has."""

from catalog.model.columns import ColumnRef
from catalog.support.frozen import Frozen


class _Details(Frozen, frozen=True, tag_field="kind"):
    pass


class ModelDetails(_Details, frozen=True, tag="model"):
    access: str = ""
    version: str = ""
    latest_version: str = ""
    contract_enforced: bool = False
    deprecation_date: str = ""
    is_stub: bool = False
    """Another project's model, of which this manifest knows little but the name."""


class SourceDetails(_Details, frozen=True, tag="source"):
    source_name: str
    source_description: str = ""
    loader: str = ""
    loaded_at_field: str = ""
    warn_after_seconds: int | None = None
    error_after_seconds: int | None = None
    external_location: str = ""


class SnapshotDetails(_Details, frozen=True, tag="snapshot"):
    strategy: str = ""
    updated_at: str = ""
    check_columns: tuple[str, ...] = ()
    added_columns: tuple[str, ...] = ()
    """`dbt_valid_from` and its kin, under the names that this snapshot gives them."""


class ExposureDetails(_Details, frozen=True, tag="exposure"):
    type: str = ""
    url: str = ""
    maturity: str = ""


class MetricDetails(_Details, frozen=True, tag="metric"):
    type: str = ""
    definition: str = ""
    """Such as `sum(amount)` or `revenue / orders`."""
    filters: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    expressions: tuple[tuple[str, str], ...] = ()
    """(table id, SQL over that table's columns) for everything that the metric reads, its filters included."""
    columns: tuple[ColumnRef, ...] = ()
    """The columns in `expressions`, found by column lineage."""


class SemanticField(Frozen, frozen=True):
    role: str
    """`entity`, `dimension` or `measure`."""
    name: str
    type: str = ""
    """An entity's or dimension's type, or a measure's aggregation."""
    expression: str = ""
    description: str = ""


class SemanticModelDetails(_Details, frozen=True, tag="semantic_model"):
    fields: tuple[SemanticField, ...] = ()


class SavedQueryDetails(_Details, frozen=True, tag="saved_query"):
    metrics: tuple[str, ...] = ()
    group_by: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()


class Argument(Frozen, frozen=True):
    name: str
    type: str = ""
    description: str = ""


class CallableDetails(_Details, frozen=True, tag="callable"):
    """A macro or a function."""

    arguments: tuple[Argument, ...] = ()
    returns: str = ""


Details = (
    ModelDetails
    | SourceDetails
    | SnapshotDetails
    | ExposureDetails
    | MetricDetails
    | SemanticModelDetails
    | SavedQueryDetails
    | CallableDetails
)
