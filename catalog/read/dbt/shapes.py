"""The parts of dbt's artifacts that are read, from manifest v2 on. Decoding skips every other field.

A field is optional here if dbt commonly writes null for it. decoding.py drops any other null, more slowly.
"""

from typing import Any

from msgspec import Raw, Struct

Mapping = dict[str, Any]
Section = dict[str, Raw] | None


class Shape(Struct, frozen=True, gc=False):
    pass


class Metadata(Shape, frozen=True):
    dbt_schema_version: str = ""
    dbt_version: str = ""
    generated_at: str = ""
    invocation_id: str | None = None
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None


class ArtifactFile(Shape, frozen=True):
    """The top level of any of dbt's four artifacts. Entries stay undecoded until they are needed."""

    metadata: Raw = Raw(b"{}")
    nodes: Section = None
    sources: Section = None
    exposures: Section = None
    metrics: Section = None
    semantic_models: Section = None
    saved_queries: Section = None
    functions: Section = None
    unit_tests: Section = None
    macros: Section = None
    docs: Section = None
    groups: Section = None
    selectors: Section = None
    results: list[Raw] | None = None
    errors: list[Raw] | None = None
    args: Raw = Raw(b"{}")


class DependsOn(Shape, frozen=True):
    nodes: list[str] = []
    macros: list[str] = []


class Owner(Shape, frozen=True):
    name: str | None = None
    email: str | list[str] | None = None


class Constraint(Shape, frozen=True):
    type: str = ""
    expression: str | None = None
    columns: list[str] | None = None
    to: str | None = None
    to_columns: list[str] | None = None


class ColumnConfig(Shape, frozen=True):
    meta: Mapping | None = None
    tags: list[str] | str | None = None
    policy_tags: Any = None
    column_mask: Any = None
    masking_policy: Any = None


class Column(Shape, frozen=True):
    name: str = ""
    description: str | None = None
    data_type: str | None = None
    meta: Mapping | None = None
    tags: list[str] | None = None
    config: ColumnConfig | None = None
    constraints: list[Constraint] | None = None
    policy_tags: Any = None
    column_mask: Any = None
    masking_policy: Any = None


class Checksum(Shape, frozen=True):
    name: str = ""
    checksum: str = ""


class TestMetadata(Shape, frozen=True):
    name: str = ""
    kwargs: Mapping = {}


class Argument(Shape, frozen=True):
    name: str = ""
    type: str | None = None
    data_type: str | None = None
    description: str | None = None


class Period(Shape, frozen=True):
    count: float | None = None
    period: str | None = None


class FreshnessRule(Shape, frozen=True):
    warn_after: Period | None = None
    error_after: Period | None = None


class External(Shape, frozen=True):
    location: str | None = None


class WhereFilter(Shape, frozen=True):
    where_sql_template: str = ""


class Filter(Shape, frozen=True):
    where_filters: list[WhereFilter] = []
    where_sql_template: str = ""


class Window(Shape, frozen=True):
    count: int | None = None
    granularity: str | None = None
    period: str | None = None


class MetricInput(Shape, frozen=True):
    """A measure or a metric that another metric is made from."""

    name: str = ""
    filter: Filter | None = None
    alias: str | None = None
    offset_window: Window | str | None = None
    offset_to_grain: str | None = None
    join_to_timespine: bool | None = None
    fill_nulls_with: int | float | None = None


class Percentile(Shape, frozen=True):
    percentile: float | None = None
    use_discrete_percentile: bool | None = None
    use_approximate_percentile: bool | None = None


class NonAdditive(Shape, frozen=True):
    name: str = ""
    window_choice: str | None = None
    window_groupings: list[str] | None = None


class SemanticField(Shape, frozen=True):
    """An entity, a dimension or a measure. Since dbt 1.12 a simple metric holds its own measure."""

    name: str = ""
    type: str | None = None
    agg: str | None = None
    expr: str | None = None
    description: str | None = None
    agg_params: Percentile | None = None
    agg_time_dimension: str | None = None
    non_additive_dimension: NonAdditive | None = None
    semantic_model: str = ""


class SemanticDefaults(Shape, frozen=True):
    agg_time_dimension: str | None = None


class ConstantProperty(Shape, frozen=True):
    base_property: str = ""
    conversion_property: str = ""


class Conversion(Shape, frozen=True):
    base_measure: MetricInput | None = None
    conversion_measure: MetricInput | None = None
    base_metric: MetricInput | None = None
    conversion_metric: MetricInput | None = None
    entity: str | None = None
    calculation: str | None = None
    window: Window | str | None = None
    constant_properties: list[ConstantProperty] | None = None


class Cumulation(Shape, frozen=True):
    metric: MetricInput | None = None
    window: Window | str | None = None
    grain_to_date: str | None = None
    period_agg: str | None = None


class MetricParameters(Shape, frozen=True):
    measure: MetricInput | None = None
    numerator: MetricInput | None = None
    denominator: MetricInput | None = None
    expr: str | None = None
    metrics: list[MetricInput] | None = None
    window: Window | str | None = None
    grain_to_date: str | None = None
    join_to_timespine: bool | None = None
    fill_nulls_with: int | float | None = None
    conversion_type_params: Conversion | None = None
    cumulative_type_params: Cumulation | None = None
    metric_aggregation_params: SemanticField | None = None


class OldMetricFilter(Shape, frozen=True):
    field: str = ""
    operator: str = ""
    value: str = ""


class Query(Shape, frozen=True):
    metrics: list[str] = []
    group_by: list[str] = []
    where: Filter | None = None
    order_by: list[str] | None = None
    limit: int | None = None


class Entry(Shape, frozen=True):
    """A manifest's node, test, macro, doc block or group. No two kinds give one field different meanings."""

    resource_type: str = ""
    name: str = ""
    package_name: str = ""
    label: str | None = None
    description: str | None = None
    fqn: list[str] = []
    original_file_path: str = ""
    patch_path: str | None = None
    root_path: str | None = None
    tags: list[str] | None = None
    meta: Mapping | None = None
    group: str | None = None
    owner: Owner | None = None
    docs: Mapping | None = None
    config: Mapping = {}
    unrendered_config: Mapping = {}
    checksum: Checksum | str | None = None
    depends_on: DependsOn = DependsOn()
    # Code. The `_sql` names are those of dbt 1.2 and before.
    language: str | None = None
    raw_code: str | None = None
    raw_sql: str | None = None
    compiled_code: str | None = None
    compiled_sql: str | None = None
    # Tables
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    relation_name: str | None = None
    columns: dict[str, Column] = {}
    constraints: list[Constraint] | None = None
    # Models
    access: str | None = None
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    contract: Mapping | None = None
    deprecation_date: str | None = None
    time_spine: Mapping | None = None
    # Sources
    source_name: str = ""
    unrendered_database: str | None = None
    unrendered_schema: str | None = None
    source_description: str | None = None
    source_meta: Mapping | None = None
    loader: str | None = None
    loaded_at_field: str | None = None
    freshness: FreshnessRule | None = None
    external: External | None = None
    # Tests
    test_metadata: TestMetadata | None = None
    column_name: str | None = None
    attached_node: str | None = None
    tested_node_unique_id: str | None = None
    given: Any = None
    expect: Any = None
    # Exposures
    type: str | None = None
    url: str | None = None
    maturity: str | None = None
    # The semantic layer, then the metrics of dbt 1.0 to 1.5
    type_params: MetricParameters | None = None
    filter: Filter | None = None
    entities: list[SemanticField] | None = None
    dimensions: list[SemanticField | str] | None = None
    measures: list[SemanticField] | None = None
    defaults: SemanticDefaults | None = None
    time_granularity: str | None = None
    primary_entity: str | None = None
    query_params: Query | None = None
    exports: list[Argument] | None = None
    calculation_method: str | None = None
    expression: str | None = None
    sql: str | None = None
    filters: list[OldMetricFilter] | None = None
    timestamp: str | None = None
    time_grains: list[str] | None = None
    window: Window | str | None = None
    # Macros, functions and doc blocks
    macro_sql: str = ""
    arguments: list[Argument] | None = None
    returns: Argument | None = None
    block_contents: str = ""


class WarehouseColumn(Shape, frozen=True):
    name: str = ""
    type: str | None = None
    index: float | None = None
    comment: str | None = None


class WarehouseMetadata(Shape, frozen=True):
    database: str | None = None
    schema: str | None = None
    name: str | None = None
    type: str | None = None
    comment: str | None = None


class Statistic(Shape, frozen=True):
    value: Any = None
    include: bool | None = None


class WarehouseTable(Shape, frozen=True):
    """An entry of catalog.json."""

    metadata: WarehouseMetadata = WarehouseMetadata()
    columns: dict[str, WarehouseColumn] = {}
    stats: dict[str, Statistic] = {}


class RunArguments(Shape, frozen=True):
    which: str | None = None
    rpc_method: str | None = None
    command: str | None = None
    target: str | None = None
    empty: bool | None = None
    sample: object = None


class Timing(Shape, frozen=True):
    completed_at: str | None = None


class Outcome(Shape, frozen=True):
    """An entry of run_results.json or sources.json."""

    unique_id: str = ""
    status: str = ""
    timing: list[Timing] = []
    execution_time: float | None = None
    failures: int | None = None
    message: str | int | None = None
    compiled_code: str | None = None
    adapter_response: Mapping | None = None
    max_loaded_at: str | None = None
    snapshotted_at: str | None = None
    criteria: FreshnessRule | None = None
