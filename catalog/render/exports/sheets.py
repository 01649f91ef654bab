"""Which facts each sheet of the workbook shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from catalog.model.nodes import Node
from catalog.query.undescribed import Undescribed, is_editable
from catalog.render.exports import grid
from catalog.render.exports.extra_facts import COLUMN_KEY, NODE_KEY, TEST_KEY, column_meta, node_meta
from catalog.render.exports.grid import Grid
from catalog.render.facts import columns, nodes, other_kinds, tests
from catalog.render.facts.columns import ColumnFact, of_table
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import ColumnSubject, NodeSubject
from catalog.render.site import Site
from catalog.render.to_describe import TITLE, undescribed_by_column, undescribed_of

S = TypeVar("S")
_MOST_TO_DESCRIBE = 1000
_TABLE = nodes.DISTINCT_TITLE.labelled("Table", 36)
_WHY = nodes.HEALTH_REASON.labelled("Why", 60)
"""Nearly every row has a reason, so it is wide enough for the usual ones to take one line."""


@dataclass(frozen=True)
class SheetGrid(Grid[S]):
    row_count: int
    """Known ahead, so that the rows need not all be in memory."""
    about: str
    """Its line in the Overview sheet."""
    read_only_rows: Sequence[int] = ()
    """The positions of the rows whose edits `catalog import` could not write."""
    frozen_columns: int = 1


def sheet_layouts() -> dict[str, tuple[Fact[Any], ...]]:
    """Gives the facts of each sheet, without those from `meta`, by its code in import keys."""
    table_facts = (
        _TABLE, nodes.DESCRIPTION, nodes.KIND, nodes.LAYER, nodes.OWNER, nodes.HEALTH, _WHY,
        nodes.WARNINGS, nodes.RELATION, nodes.MATERIALIZED, nodes.COLUMN_COUNT, nodes.TEST_COUNT, nodes.TAGS,
        nodes.PROJECT, nodes.PAGE, nodes.WAREHOUSE_URL, nodes.ID, nodes.OWNER_FROM, nodes.CERTIFIED,
        *nodes.IN_EVERY_OUTPUT, NODE_KEY,
    )  # fmt: skip
    column_facts = (
        of_table(_TABLE), columns.NAME, columns.DESCRIPTION, columns.DATA_TYPE, columns.WARNINGS, columns.TESTS,
        columns.SENSITIVE_LABELS, columns.DESCRIPTION_FROM, of_table(nodes.LAYER), columns.PAGE, columns.NULL_SHARE,
        columns.DISTINCT_COUNT, columns.COMMONEST, columns.PROFILED_AT, *columns.IN_EVERY_OUTPUT, COLUMN_KEY,
    )  # fmt: skip
    test_facts = (
        tests.TABLES, tests.COLUMNS, tests.CHECK, tests.STATUS, tests.FAILURES, tests.IN_WORDS, tests.DESCRIPTION,
        tests.ACCEPTED_VALUES, tests.SEVERITY, tests.NAME, TEST_KEY,
    )  # fmt: skip
    metric_facts = (
        nodes.TITLE.labelled("Metric"), nodes.DESCRIPTION, other_kinds.METRIC_TYPE, other_kinds.DEFINITION,
        other_kinds.METRIC_FILTERS, other_kinds.METRIC_IN_WORDS, other_kinds.METRIC_COLUMNS, nodes.OWNER, nodes.NAME,
        nodes.PAGE, nodes.OWNER_FROM, NODE_KEY,
    )  # fmt: skip
    dashboard_facts = (
        nodes.TITLE.labelled("Dashboard"), nodes.DESCRIPTION, other_kinds.DASHBOARD_TYPE, other_kinds.ADDRESS,
        nodes.OWNER, nodes.OWNER_EMAIL, nodes.HEALTH, _WHY, other_kinds.READS,
        other_kinds.TABLES_BEHIND, other_kinds.SOURCES_BEHIND, nodes.NAME, nodes.PAGE, NODE_KEY,
    )  # fmt: skip
    term_facts = (
        nodes.TITLE.labelled("Term", 30), nodes.DESCRIPTION.labelled("Meaning"), other_kinds.SYNONYMS, nodes.OWNER,
        other_kinds.TERM_PLACES, nodes.PAGE, NODE_KEY,
    )  # fmt: skip
    undescribed_facts = (
        of_table(_TABLE), columns.NAME, columns.DESCRIPTION,
        ColumnFact("covers", "Columns covered", lambda it: _ranked(it).covers, int, width=19),
        ColumnFact("covers_final", "In final tables", lambda it: _ranked(it).covers_final, int, width=17),
        columns.DATA_TYPE, ColumnFact("yaml_package", "Only its package can describe it", _package, width=32),
        of_table(nodes.PAGE), COLUMN_KEY,
    )  # fmt: skip
    return {
        "wt": table_facts, "wc": column_facts, "wx": test_facts, "wm": metric_facts, "wd": dashboard_facts,
        "wg": term_facts, "wu": undescribed_facts,
    }  # fmt: skip


def sheet_grids(site: Site) -> list[SheetGrid[Any]]:
    for_writers = (sheet for sheet in (_terms(site), _describe_first(site)) if sheet.row_count)
    return [_tables(site), _columns(site), _tests(site), _metrics(site), _dashboards(site), *for_writers]


def _tables(site: Site) -> SheetGrid[NodeSubject]:
    count, facts = sum(1 for _ in site.catalog.tables()), (*sheet_layouts()["wt"], *node_meta(site))
    about = f"{count:,} in all: what each holds, who owns it, and where it is in the warehouse."
    return SheetGrid("Tables", "wt", facts, grid.all_tables, count, about, _read_only(site, site.catalog.tables()))


def _columns(site: Site) -> SheetGrid[ColumnSubject]:
    facts = (*sheet_layouts()["wc"], *column_meta(site))
    count = sum(len(table.columns) for table in site.catalog.tables())
    about = f"{count:,} in all: what each means, its type, and whether it is sensitive."
    read_only = _read_only(site, site.catalog.tables(), by_column=True)
    return SheetGrid("Columns", "wc", facts, grid.all_columns, count, about, read_only, frozen_columns=2)


def _tests(site: Site) -> SheetGrid[Any]:
    found = sorted(grid.all_tests(site), key=lambda it: (it.test.table_ids, it.test.columns, it.test.id))
    about = f"{len(found):,} in all: the automatic checks on the data, with the latest result of each."
    return SheetGrid("Tests", "wx", sheet_layouts()["wx"], lambda _: found, len(found), about)


def _metrics(site: Site) -> SheetGrid[NodeSubject]:
    found = [one.node for one in grid.all_metrics(site)]
    count, facts = len(found), (*sheet_layouts()["wm"], *node_meta(site))
    about = f"{count:,} in all: the agreed figures, and how each is worked out."
    return SheetGrid("Metrics", "wm", facts, grid.all_metrics, count, about, _read_only(site, found))


def _dashboards(site: Site) -> SheetGrid[NodeSubject]:
    found = [one.node for one in grid.all_dashboards(site)]
    count, facts = len(found), (*sheet_layouts()["wd"], *node_meta(site))
    about = f"{count:,} in all: the dashboards and apps that read the data."
    return SheetGrid("Dashboards", "wd", facts, grid.all_dashboards, count, about, _read_only(site, found))


def _terms(site: Site) -> SheetGrid[NodeSubject]:
    found = [NodeSubject(site, node) for node in site.catalog.nodes.values() if node.traits.is_term]
    about = f"{len(found):,} in all: what the company's words mean, and where each is found."
    read_only = _read_only(site, (one.node for one in found))
    return SheetGrid("Terms", "wg", sheet_layouts()["wg"], lambda _: found, len(found), about, read_only)


def _describe_first(site: Site) -> SheetGrid[ColumnSubject]:
    ranked = undescribed_of(site)[:_MOST_TO_DESCRIBE]
    found = [ColumnSubject(NodeSubject(site, one.node), one.column) for one in ranked]
    total = sum(one.covers for one in ranked)
    about = f"Describe these {len(found):,} columns to cover {total:,}, as their copies inherit the text."
    read_only = _read_only(site, (one.node for one in ranked))
    return SheetGrid(
        TITLE, "wu", sheet_layouts()["wu"], lambda _: found, len(found), about, read_only, frozen_columns=2
    )


def _read_only(site: Site, listed: Iterable[Node], *, by_column: bool = False) -> list[int]:
    """Finds the rows that another tool or a package describes, where each node has a row, or one for each column."""
    rows: list[int] = []
    end = 0
    for node in listed:
        start, end = end, end + (len(node.columns) if by_column else 1)
        if node.provenance or node.yaml_package or not is_editable(site.catalog, node):
            rows += range(start, end)
    return rows


def _ranked(it: ColumnSubject) -> Undescribed:
    return undescribed_by_column(it.table.site)[it.table.node.id, it.column.name]


def _package(it: ColumnSubject) -> str:
    return _ranked(it).package
