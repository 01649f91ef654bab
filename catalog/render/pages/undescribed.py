"""The page that says which columns to describe first."""

from collections.abc import Iterator
from itertools import accumulate

from catalog.model.addresses import UNDESCRIBED
from catalog.render.output import Page
from catalog.render.pages.editing import column_snippet, described_in, edit_url
from catalog.render.pages.links import ColumnLink, Link, links_of
from catalog.render.pages.paging import ROWS_PER_PAGE
from catalog.render.site import Site
from catalog.render.to_describe import TITLE, undescribed_of
from catalog.support.frozen import Frozen
from catalog.support.wording import counted

_FIRST = 20


class UndescribedRow(Frozen, frozen=True):
    link: ColumnLink
    covers: int
    covers_final: int
    running_total: int
    file: Link
    """Its path is a web address, or empty. Its title is empty where the table has no YAML yet."""
    package: str
    """The installed package that holds that file, if one does."""


class DescribeFirst(Frozen, frozen=True):
    lead: str
    rows: tuple[UndescribedRow, ...]
    more: int
    example: str
    """The YAML that would describe the first row."""
    order: str


def undescribed_page(site: Site) -> Iterator[Page]:
    if not (found := undescribed_of(site)):
        return
    totals = list(accumulate(one.covers for one in found))
    rows = tuple(
        UndescribedRow(
            links_of(site).column(one.node.id, one.column.name),
            one.covers,
            one.covers_final,
            total,
            Link(described_in(one.node), edit_url(site, one.node)),
            one.package,
        )
        for one, total in zip(found[:ROWS_PER_PAGE], totals, strict=False)
    )
    lead = f"{counted(totals[-1], 'column')} {'has' if totals[-1] == 1 else 'have'} no description."
    if len(rows) > _FIRST and totals[_FIRST - 1] > _FIRST:
        lead += f" Describing the first {_FIRST} in this list would cover {totals[_FIRST - 1]:,} of them."
    example = column_snippet(found[0].node, found[0].column)
    order = "The list starts with the columns that reach the final tables, which are those that people query."
    if site.catalog.usage and site.catalog.usage.last_day:
        order = "The list starts with the columns that are queried most, and then those that reach the final tables."
    page = DescribeFirst(lead, rows, len(found) - len(rows), example, order)
    yield Page(UNDESCRIBED, TITLE, "undescribed", page)
