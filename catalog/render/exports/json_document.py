"""The JSON export. It has structs of its own, so that the model can change while the format stays."""

from datetime import datetime
from typing import Any

import msgspec

from catalog.enrich.health.own import caveat_of
from catalog.model import columns, nodes, tests
from catalog.model.addresses import column_anchors, node_page
from catalog.model.details import ExposureDetails, MetricDetails, ModelDetails
from catalog.query.checks import check_of
from catalog.render.exports.cells import column_edges, column_presence, lineage_status, table_presence
from catalog.render.output import File
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.markdown import ROOT, to_plain

SCHEMA_VERSION = 1


class Project(Frozen, frozen=True):
    """One dbt project."""

    name: str
    adapter: str
    dbt_version: str


class Relation(Frozen, frozen=True):
    """Where a table lives."""

    database: str
    schema: str
    name: str
    quoted: str
    type: str
    url: str
    row_count: int | None
    size_bytes: int | None


class ColumnName(Frozen, frozen=True):
    """A column of another node."""

    id: str
    column: str


class Common(Frozen, frozen=True):
    """A value, and how many rows have it."""

    value: str
    rows: int


class Values(Frozen, frozen=True):
    """A column's commonest values, and the rows from each edge up to the next: null for fewer than 10."""

    commonest: tuple[Common, ...]
    edges: tuple[str, ...]
    histogram: tuple[int | None, ...]


class ColumnProfile(Frozen, frozen=True):
    """What is in a column."""

    null_share: float | None
    distinct_count: int | None
    is_approximate: bool
    values: Values | None


class TableProfile(Frozen, frozen=True):
    """When a table was profiled, and its rows then."""

    at: datetime
    rows: int


class Column(Frozen, frozen=True):
    """A column of a table."""

    name: str
    data_type: str
    description: str
    description_kind: str
    description_from: ColumnName | None
    sensitive: tuple[str, ...]
    tags: tuple[str, ...]
    meta: dict[str, Any]
    anchor: str
    in_warehouse: bool | None
    profile: ColumnProfile | None


class Metric(Frozen, frozen=True):
    """How a metric is worked out."""

    type: str
    definition: str
    filters: tuple[str, ...]
    columns: list[ColumnName]
    in_words: list[str]


class Exposure(Frozen, frozen=True):
    """A dashboard or another use of the data."""

    type: str
    url: str
    maturity: str


class Collected(Frozen, frozen=True):
    """Where a node from outside dbt was collected, and the link that opens it there."""

    system: str
    type: str
    url: str


class Node(Frozen, frozen=True):
    """Anything that has a page."""

    id: str
    type: str
    name: str
    title: str
    project: str
    package: str
    path: str
    page: str
    description: str
    description_markdown: str
    layer: str
    owner: str
    owner_from: str
    group: str
    access: str
    version: str
    tags: tuple[str, ...]
    meta: dict[str, Any]
    materialized: str
    relation: Relation | None
    columns: list[Column]
    parents: tuple[str, ...]
    undeclared_parents: tuple[str, ...]
    hidden_parents: int
    hidden_children: int
    health: str
    health_reason: str
    lineage_status: str
    sql: str
    metric: Metric | None
    exposure: Exposure | None
    in_warehouse: bool | None
    deprecation_date: str
    profile: TableProfile | None
    collected: Collected | None


class Test(Frozen, frozen=True):
    """A data test or a unit test."""

    id: str
    name: str
    type: str
    check: str
    description: str
    table_id: str
    columns: tuple[str, ...]
    parents: tuple[str, ...]
    severity: str
    status: str
    failures: int | None
    ran_at: datetime | None
    in_words: str
    caveat: str


class ColumnEdge(Frozen, frozen=True):
    """One column's use by a node downstream."""

    from_id: str
    from_column: str
    to_id: str
    to_column: str
    kind: str
    expression: str


class Document(Frozen, frozen=True):
    """A data catalog. New fields can appear within a schema version; none is removed or changes its meaning."""

    schema_version: int
    title: str
    projects: list[Project]
    nodes: list[Node]
    tests: list[Test]
    column_lineage: list[ColumnEdge]


def json_files(site: Site) -> list[File]:
    """Writes the JSON export. Not `catalog.json`, which is the name of one of dbt's artifacts."""
    catalog = site.catalog
    document = Document(
        schema_version=SCHEMA_VERSION,
        title=site.title,
        projects=[Project(p.name, p.adapter, p.dbt_version) for p in catalog.projects.values()],
        nodes=[_node(node, site.url) for node in catalog.nodes.values()],
        tests=[_test(test, site) for _, test in sorted(catalog.tests.items())],
        column_lineage=[ColumnEdge(*edge) for edge in column_edges(site)],
    )
    return [File("data-catalog.json", msgspec.json.encode(document, order="deterministic") + b"\n")]


def _node(node: nodes.Node, site_url: str) -> Node:
    details = node.details
    model = details if isinstance(details, ModelDetails) else ModelDetails()
    anchors = column_anchors(column.name for column in node.columns)
    presence = column_presence(node)
    return Node(
        id=node.id,
        type=node.kind,
        name=node.name,
        title=node.title,
        project=node.project,
        package=node.package,
        path=node.path,
        page=node_page(node.id),
        description=to_plain(node.description),
        description_markdown=node.description.replace(ROOT, site_url),
        layer=node.layer,
        owner=node.owner,
        owner_from=node.owner_from,
        group=node.group,
        access=model.access,
        version=model.version,
        tags=node.tags,
        meta=dict(node.meta),
        materialized=node.materialized,
        relation=_relation(node.relation) if node.relation else None,
        columns=[_column(column, anchors[column.name], presence.get(column.name)) for column in node.columns],
        parents=node.parents,
        undeclared_parents=node.undeclared_parents,
        hidden_parents=node.hidden_parents,
        hidden_children=node.hidden_children,
        health=node.health.status,
        health_reason=node.health.reason,
        lineage_status=lineage_status(node),
        sql=node.code.source if node.code else "",
        in_warehouse=table_presence(node),
        deprecation_date=node.deprecation_date,
        profile=msgspec.convert(node.profile, TableProfile, from_attributes=True) if node.profile else None,
        collected=msgspec.convert(node.provenance, Collected, from_attributes=True) if node.provenance else None,
        metric=_metric(details) if isinstance(details, MetricDetails) else None,
        exposure=Exposure(details.type, details.url, details.maturity)
        if isinstance(details, ExposureDetails)
        else None,
    )


def _relation(relation: nodes.Relation) -> Relation:
    return msgspec.convert(relation, Relation, from_attributes=True)


def _metric(details: MetricDetails) -> Metric:
    read = [ColumnName(ref.node_id, ref.column) for ref in details.columns]
    return Metric(details.type, details.definition, details.filters, read, [note.line for note in details.notes])


def _column(column: columns.Column, anchor: str, in_warehouse: bool | None) -> Column:
    origin = column.description_from
    return Column(
        name=column.name,
        data_type=column.data_type,
        description=column.description and to_plain(column.description),
        description_kind=column.description_kind,
        description_from=ColumnName(origin.node_id, origin.column) if origin else None,
        sensitive=column.sensitivity.labels if column.sensitivity else (),
        tags=column.tags,
        meta=dict(column.meta),
        anchor=anchor,
        in_warehouse=in_warehouse,
        profile=msgspec.convert(column.profile, ColumnProfile, from_attributes=True) if column.profile else None,
    )


def _test(test: tests.Test, site: Site) -> Test:
    return Test(
        id=test.id,
        name=test.name,
        type=test.kind,
        check=test.short_name,
        description=to_plain(test.description),
        table_id=test.table_id,
        columns=test.columns,
        parents=test.parents,
        severity=test.severity,
        status=test.status,
        failures=test.result.failures if test.result else None,
        in_words=check_of(test, site.catalog.nodes).text,
        caveat=caveat_of(test),
        ran_at=test.result.at if test.result else None,
    )
