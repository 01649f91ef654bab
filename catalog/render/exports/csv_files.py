"""The CSV files in `exports/`, and the one beside each table's page."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain

from catalog.enrich.health.own import caveat_of
from catalog.model.addresses import node_page, node_stem
from catalog.model.nodes import Node
from catalog.model.profiles import ColumnProfile
from catalog.query.checks import check_of
from catalog.render.exports.cells import (
    checks_by_column,
    column_edges,
    column_presence,
    joined,
    lineage_status,
    meta_cell,
    meta_keys,
    relation_name,
    table_presence,
)
from catalog.render.exports.csv_format import Cell, csv_lines, to_csv
from catalog.render.exports.import_key import column_key, node_key
from catalog.render.exports.readers import calculation, dashboards_of, metrics_of, read_by
from catalog.render.output import File
from catalog.render.site import Site
from catalog.render.titles import titles_of
from catalog.support.markdown import to_plain

_FOLDER = "exports/"
_TABLE_HEADERS = (
    "id", "name", "type", "project", "layer", "relation", "materialized", "description", "owner", "tags", "page",
    "warehouse_url", "health", "lineage_status", "title", "package", "in_warehouse", "deprecation_date",
    "health_caveat", "import_key", "owner_from", "certified", "profiled_rows", "profiled_at",
)  # fmt: skip
_COLUMN_HEADERS = (
    "id", "table", "column", "data_type", "description", "description_from", "tests", "sensitive", "sensitive_labels",
    "tags", "title", "in_warehouse", "deprecation_date", "import_key",
    "null_share", "distinct_count", "distinct_is_approximate", "profiled_at",
)  # fmt: skip
_TEST_HEADERS = (
    "id", "name", "table_id", "column", "severity", "status", "failures", "type", "check", "description", "in_words",
    "caveat",
)  # fmt: skip
_METRIC_HEADERS = (
    "id", "name", "title", "type", "description", "definition", "filters", "in_words", "columns", "owner", "tags",
    "health", "page", "health_caveat", "import_key", "owner_from",
)  # fmt: skip
_DASHBOARD_HEADERS = (
    "id", "name", "title", "type", "description", "url", "maturity", "owner", "owner_email", "reads", "tags", "health",
    "page", "health_caveat", "import_key",
)  # fmt: skip
_TRUTH = {True: "true", False: "false", None: ""}
_NO_PROFILE = ("",) * 4
_EDGE_HEADERS = ("from_id", "to_id")
_COLUMN_EDGE_HEADERS = ("from_id", "from_column", "to_id", "to_column", "kind", "expression")

Rows = Iterator[tuple[Cell, ...]]


def csv_files(site: Site) -> Iterator[File]:
    """Writes the files of `exports/` for an export, which has no such folder."""
    for file in chain(node_csv_files(site), column_csv_files(site)):
        if file.path.startswith(_FOLDER):
            yield File(file.path.removeprefix(_FOLDER), file.content)


def node_csv_files(site: Site) -> Iterator[File]:
    files: dict[str, tuple[Sequence[str], Rows]] = {
        "tables": (_with_meta(site, _TABLE_HEADERS), _table_rows(site)),
        "tests": (_TEST_HEADERS, _test_rows(site)),
        "metrics": (_with_meta(site, _METRIC_HEADERS), _metric_rows(site)),
        "dashboards": (_with_meta(site, _DASHBOARD_HEADERS), _dashboard_rows(site)),
        "lineage": (_EDGE_HEADERS, _edge_rows(site)),
    }
    for name, (headers, rows) in files.items():
        yield File(f"{_FOLDER}{name}.csv", to_csv(headers, rows, site.settings.exports.locale))


def column_csv_files(site: Site) -> Iterator[File]:
    """Writes the two large files, and beside each table's page its part of columns.csv."""
    locale = site.settings.exports.locale
    yield File(f"{_FOLDER}column_lineage.csv", to_csv(_COLUMN_EDGE_HEADERS, column_edges(site), locale))
    heading, whole = to_csv(_with_meta(site, _COLUMN_HEADERS), (), locale), io.BytesIO()
    whole.write(heading)
    for node in site.catalog.tables():
        whole.write(lines := csv_lines(_column_rows(site, node), locale))
        yield File(f"{node_stem(node.id)}.csv", heading + lines)
    yield File(f"{_FOLDER}columns.csv", whole.getvalue())


def _with_meta(site: Site, headers: tuple[str, ...]) -> list[str]:
    return [*headers, *(f"meta.{key}" for key in meta_keys(site))]


def _table_rows(site: Site) -> Rows:
    keys = meta_keys(site)
    for node in site.catalog.tables():
        yield (
            node.id,
            node.name,
            node.kind,
            node.project,
            node.layer,
            relation_name(node),
            node.materialized,
            to_plain(node.description),
            node.owner,
            joined(node.tags),
            node_page(node.id),
            node.relation.url if node.relation else "",
            node.health.status,
            lineage_status(node),
            node.title,
            node.package,
            _TRUTH[table_presence(node)],
            node.deprecation_date,
            node.health.caveat,
            node_key(node),
            node.owner_from,
            "true" if node.is_certified else "",
            node.profile.rows if node.profile else None,
            _profiled_at(node),
            *[meta_cell(node.meta, key) for key in keys],
        )


def _column_rows(site: Site, node: Node) -> Rows:
    keys = meta_keys(site)
    checks, presence = checks_by_column(site, node), column_presence(node)
    title, deprecation_date = titles_of(site)[node.id], node.deprecation_date
    profiled_at = _profiled_at(node)
    for column in node.columns:
        row = (
            node.id,
            node.name,
            column.name,
            column.data_type,
            column.description and to_plain(column.description),
            column.description_from.node_id if column.description_from else "",
            checks.get(column.name, ""),
            "true" if column.sensitivity else "",
            joined(column.sensitivity.labels) if column.sensitivity else "",
            joined(column.tags),
            title,
            _TRUTH[presence.get(column.name)],
            deprecation_date,
            column_key(node, column),
            *(_profile_cells(column.profile, profiled_at) if column.profile else _NO_PROFILE),
        )
        yield (*row, *[meta_cell(column.meta, key) for key in keys]) if keys else row


def _profiled_at(node: Node) -> str:
    return node.profile.at.isoformat(timespec="seconds") if node.profile else ""


def _profile_cells(profile: ColumnProfile, at: str) -> tuple[Cell, ...]:
    is_approximate = None if profile.distinct_count is None else profile.is_approximate
    return profile.null_share, profile.distinct_count, _TRUTH[is_approximate], at


def _test_rows(site: Site) -> Rows:
    for _, test in sorted(site.catalog.tests.items()):
        yield (
            test.id,
            test.name,
            test.table_id,
            joined(test.columns),
            test.severity,
            test.status,
            test.result.failures if test.result else None,
            test.kind,
            test.short_name,
            to_plain(test.description),
            check_of(test, site.catalog.nodes).text,
            caveat_of(test),
        )


def _metric_rows(site: Site) -> Rows:
    for node, metric in metrics_of(site):
        about = (node.id, node.name, node.title, metric.type, to_plain(node.description))
        yield (*about, *calculation(site, metric), node.owner, *_last_cells(site, node, node.owner_from))


def _dashboard_rows(site: Site) -> Rows:
    for node, details in dashboards_of(site):
        about = (node.id, node.name, node.title, details.type, to_plain(node.description), details.url)
        yield (*about, details.maturity, node.owner, node.owner_email, read_by(site, node), *_last_cells(site, node))


def _last_cells(site: Site, node: Node, *more: Cell) -> tuple[Cell, ...]:
    meta = [meta_cell(node.meta, key) for key in meta_keys(site)]
    shared = (joined(node.tags), node.health.status, node_page(node.id), node.health.caveat, node_key(node))
    return (*shared, *more, *meta)


def _edge_rows(site: Site) -> Rows:
    return ((parent, node.id) for node in site.catalog.nodes.values() for parent in node.parents)
