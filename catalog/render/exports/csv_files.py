"""The CSV files in `exports/`, and the one beside each table's page."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import Any, TypeVar

from msgspec.structs import astuple

from catalog.model.addresses import node_stem
from catalog.render.exports import grid
from catalog.render.exports.csv_format import Cell, csv_lines, csv_parts, to_csv
from catalog.render.exports.edges import ColumnEdge, NodeEdge, column_edges, node_edges
from catalog.render.exports.extra_facts import COLUMN_KEY, NODE_KEY, TEST_KEY, column_meta, node_meta
from catalog.render.exports.grid import PLAIN_TYPES, CellReader, Grid, batches_of
from catalog.render.exports.import_key import CellMarks, keyed_rows
from catalog.render.facts import columns, nodes, other_kinds, tests
from catalog.render.facts.columns import of_table
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import ColumnSubject
from catalog.render.output import File, LargeFile
from catalog.render.site import Site

S = TypeVar("S")
_FOLDER = "exports/"
_BYTES_AT_ONCE = 1 << 20


def csv_layouts() -> dict[str, tuple[Fact[Any], ...]]:
    """Gives the facts of each file, without those from `meta`, by its code in import keys."""
    why = (nodes.HEALTH_REASON, nodes.HEALTH_SINCE)
    table_facts = (
        nodes.ID, nodes.NAME, nodes.KIND, nodes.PROJECT, nodes.LAYER, nodes.RELATION, nodes.MATERIALIZED,
        nodes.DESCRIPTION, nodes.OWNER, nodes.TAGS, nodes.PAGE, nodes.WAREHOUSE_URL, nodes.HEALTH, nodes.LINEAGE_STATUS,
        nodes.TITLE, nodes.PACKAGE, nodes.IN_WAREHOUSE, nodes.DEPRECATION_DATE, nodes.HEALTH_CAVEAT, NODE_KEY,
        nodes.OWNER_FROM, nodes.CERTIFIED, nodes.PROFILED_ROWS, nodes.PROFILED_AT, *why, *nodes.IN_EVERY_OUTPUT,
    )  # fmt: skip
    test_facts = (
        tests.ID, tests.NAME, tests.TABLE_ID, tests.COLUMNS.named("column"), tests.SEVERITY, tests.STATUS,
        tests.FAILURES, tests.KIND, tests.CHECK, tests.DESCRIPTION, tests.IN_WORDS, tests.CAVEAT, TEST_KEY,
    )  # fmt: skip
    shared = (nodes.TAGS, nodes.HEALTH, nodes.PAGE, nodes.HEALTH_CAVEAT, NODE_KEY)
    metric_facts = (
        nodes.ID, nodes.NAME, nodes.TITLE, other_kinds.METRIC_TYPE.named("type"), nodes.DESCRIPTION,
        other_kinds.DEFINITION, other_kinds.METRIC_FILTERS, other_kinds.METRIC_IN_WORDS,
        other_kinds.METRIC_COLUMNS.as_words(), nodes.OWNER, *shared, nodes.OWNER_FROM, *why,
    )  # fmt: skip
    dashboard_facts = (
        nodes.ID, nodes.NAME, nodes.TITLE, other_kinds.DASHBOARD_TYPE.named("type"), nodes.DESCRIPTION,
        other_kinds.ADDRESS, other_kinds.MATURITY, nodes.OWNER, nodes.OWNER_EMAIL, other_kinds.READS, *shared,
        other_kinds.TABLES_BEHIND, other_kinds.SOURCES_BEHIND, *why, other_kinds.HIDDEN_UPSTREAM,
    )  # fmt: skip
    origin = columns.DESCRIPTION_FROM
    origin_id = replace(origin, get=lambda it: found.id if (found := origin.get(it)) else "", type=str)
    column_facts = (
        of_table(nodes.ID), of_table(nodes.NAME).named("table"), columns.NAME, columns.DATA_TYPE, columns.DESCRIPTION,
        origin_id, columns.TESTS, columns.IS_SENSITIVE, columns.SENSITIVE_LABELS, columns.TAGS,
        of_table(nodes.DISTINCT_TITLE).named("title"), columns.IN_WAREHOUSE, of_table(nodes.DEPRECATION_DATE),
        COLUMN_KEY, columns.NULL_SHARE, columns.DISTINCT_COUNT, columns.DISTINCT_IS_APPROXIMATE, columns.PROFILED_AT,
        *columns.IN_EVERY_OUTPUT,
    )  # fmt: skip
    return {"ct": table_facts, "cc": column_facts, "cx": test_facts, "cm": metric_facts, "cd": dashboard_facts}


def node_grids(site: Site) -> list[Grid[Any]]:
    layouts, meta = csv_layouts(), node_meta(site)
    return [
        Grid("tables.csv", "ct", (*layouts["ct"], *meta), grid.all_tables),
        Grid("tests.csv", "cx", layouts["cx"], grid.all_tests),
        Grid("metrics.csv", "cm", (*layouts["cm"], *meta), grid.all_metrics),
        Grid("dashboards.csv", "cd", (*layouts["cd"], *meta), grid.all_dashboards),
    ]


def column_grid(site: Site) -> Grid[ColumnSubject]:
    return Grid("columns.csv", "cc", (*csv_layouts()["cc"], *column_meta(site)), grid.all_columns)


def csv_files(site: Site) -> Iterator[File]:
    """Gives the files of a site's `exports/` for `catalog export`, which writes them without that folder."""
    for file in chain(node_csv_files(site), column_csv_files(site)):
        if file.path.startswith(_FOLDER):
            yield File(file.path.removeprefix(_FOLDER), file.content)


def node_csv_files(site: Site) -> Iterator[File]:
    locale = site.settings.exports.locale
    for one in node_grids(site):
        cells = _readers_by_header(site, one)
        rows = keyed_rows(batches_of(cells.values(), one.subjects(site)), list(map(CellMarks, cells)), one.layout)
        yield File(_FOLDER + one.name, to_csv(list(cells), rows, locale))
    yield File(f"{_FOLDER}lineage.csv", to_csv(NodeEdge.__struct_fields__, map(astuple, node_edges(site)), locale))


def column_csv_files(site: Site) -> Iterator[File | LargeFile]:
    """Gives column_lineage.csv and columns.csv, and each table's part of the latter to go beside its page."""
    locale, columns_csv = site.settings.exports.locale, column_grid(site)
    edges = map(astuple, column_edges(site))
    yield LargeFile(f"{_FOLDER}column_lineage.csv", csv_parts(ColumnEdge.__struct_fields__, edges, locale))
    cells = _readers_by_header(site, columns_csv)
    heading, marks = to_csv(list(cells), (), locale), list(map(CellMarks, cells))
    with tempfile.TemporaryFile() as whole:
        whole.write(heading)
        for table in grid.all_tables(site):
            rows = keyed_rows(batches_of(cells.values(), table.columns()), marks, columns_csv.layout)
            whole.write(lines := b"".join(csv_lines(rows, locale)))
            yield File(f"{node_stem(table.node.id)}.csv", heading + lines)
        whole.seek(0)
        yield LargeFile(_FOLDER + columns_csv.name, iter(lambda: whole.read(_BYTES_AT_ONCE), b""))


def _readers_by_header(site: Site, file: Grid[S]) -> dict[str, CellReader[S] | None]:
    """The facts of a feature that is not in use keep their headers, but are not worked out for every row."""
    return {fact.name: _reader(fact.published(site)) if fact.is_available(site) else None for fact in file.facts}


def _reader(fact: Fact[S]) -> CellReader[S]:
    get = fact.get

    def cell(subject: S) -> Cell:
        value = get(subject)
        if not value:
            return "false" if value is False else ""
        if value is True:
            return "true"
        return value.isoformat(timespec="seconds") if isinstance(value, datetime) else fact.joined(value)

    return get if fact.type in PLAIN_TYPES else cell
