"""The pages of the tables and the columns that nobody read."""

from collections.abc import Iterator
from itertools import islice

from catalog.enrich.health.wording import duration
from catalog.model.addresses import UNUSED, UNUSED_COLUMNS
from catalog.model.nodes import Node
from catalog.model.usage import DAYS, Usage
from catalog.query.timing import run_seconds
from catalog.query.unused import unused
from catalog.query.usage import day_in_words, period_in_words, untraced_in_words
from catalog.render.output import Page
from catalog.render.pages.links import Capped, Link, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.wording import counted, size_in_words

TITLE = "Unused tables"
_COLUMNS_TITLE = "Unused columns"
_MOST_DASHBOARDS = 3
_MOST_COLUMNS = 60


class TableRow(Frozen, frozen=True):
    link: NodeLink
    build_time: str
    size: str
    last_read: str
    dashboards: Capped
    """The dashboards downstream of the table, although none of them ran a query."""


class ColumnsRow(Frozen, frozen=True):
    table: NodeLink
    columns: tuple[Link, ...]
    more: int


class UnusedPage(Frozen, frozen=True):
    lead: str
    warnings: tuple[str, ...]
    method: str
    other: Link | None
    """The columns' page on that of the tables, and the other way round."""
    paging: Paging
    tables: tuple[TableRow, ...] = ()
    columns: tuple[ColumnsRow, ...] = ()


def unused_pages(site: Site) -> Iterator[Page]:
    if not (usage := site.catalog.usage):
        return
    if usage.last_day is None:
        [(path, _, paging)] = paged(UNUSED, ())
        lead = "It is not known which tables are unused, because no collection has seen everyone's queries."
        yield Page(path, TITLE, "unused", UnusedPage(lead, tuple(_warnings(usage)), "", None, paging))
        return
    found, period = unused(site.catalog, site.query.uses), period_in_words(usage)
    tables = sorted(found.tables, key=lambda node: (-run_seconds(node), -(_bytes(node) or 0), node.title))
    warnings, count = tuple(_warnings(usage)), sum(map(len, found.columns.values()))
    method = (
        f"{untraced_in_words(usage)} Anything that such a query may have read is left off this list." if usage.untraced
        else untraced_in_words(usage)
    ) + (
        " Queries by dbt are not counted, so use by a dbt project outside this catalog is not seen."
        " Nor is use through a view whose definition the collector could not read."
    )  # fmt: skip

    lead = _tables_lead(tables, period)
    if found.unknown:
        lead += f" For {counted(found.unknown, 'other table')}, the query history cannot tell."
    other = Link(f"{_COLUMNS_TITLE} ({count:,})", UNUSED_COLUMNS)
    for path, nodes, paging in paged(UNUSED, tables):
        rows = tuple(_table_row(site, node) for node in nodes)
        yield Page(path, TITLE, "unused", UnusedPage(lead, warnings, method, other, paging, tables=rows))

    lead = f"No column is known to be unused in {period}."
    if count:
        lead = (
            f"In the tables that are in use, {counted(count, 'column')} {'was' if count == 1 else 'were'} not read in "
            f"{period}, either directly or through anything downstream. A column counts as read if `select *` "
            "includes it, or if a join or a filter needs it."
        )
    other = Link(f"{TITLE} ({len(tables):,})", UNUSED)
    for path, part, paging in paged(UNUSED_COLUMNS, list(found.columns.items())):
        columns = tuple(_columns_row(site, id_, names) for id_, names in part)
        yield Page(path, _COLUMNS_TITLE, "unused", UnusedPage(lead, warnings, method, other, paging, columns=columns))


def _warnings(usage: Usage) -> Iterator[str]:
    if usage.last_day and not usage.is_complete:
        yield f"The history does not cover all of the last {DAYS} days, so a weekly or monthly reader may be missing."
    if usage.problem:
        yield usage.problem


def _tables_lead(tables: list[Node], period: str) -> str:
    if not tables:
        return f"No table is known to be unused in {period}."
    count = f"{counted(len(tables), 'table')} {'was' if len(tables) == 1 else 'were'}"
    lead = f"{count} not read in {period}, either directly or through anything downstream."
    seconds, size = sum(map(run_seconds, tables)), sum(_bytes(node) or 0 for node in tables)
    costs = [f"{duration(seconds)} to build"] * bool(seconds) + [f"{size_in_words(size)} to store"] * bool(size)
    return f"{lead} The known cost is {' and '.join(costs)}." if costs else lead


def _table_row(site: Site, node: Node) -> TableRow:
    links, dashboards = links_of(site), site.query.dashboards
    shown = tuple(map(links.node, islice(dashboards.of(node.id), _MOST_DASHBOARDS)))
    rows, size = node.relation.row_count if node.relation else None, _bytes(node)
    rows = node.profile.rows if rows is None and node.profile else rows
    last_read = node.usage.reads.last_read if node.usage else None
    return TableRow(
        links.node(node.id),
        duration(seconds) if (seconds := run_seconds(node)) else "",
        ", ".join(([] if size is None else [size_in_words(size)]) + ([] if rows is None else [counted(rows, "row")])),
        day_in_words(last_read) if last_read else "",
        Capped(shown, dashboards.count(node.id) - len(shown)),
    )


def _columns_row(site: Site, table_id: str, names: list[str]) -> ColumnsRow:
    links = links_of(site)
    shown = tuple(Link(name, links.column(table_id, name).path) for name in names[:_MOST_COLUMNS])
    return ColumnsRow(links.node(table_id), shown, len(names) - len(shown))


def _bytes(node: Node) -> int | None:
    return node.relation.size_bytes if node.relation else None
