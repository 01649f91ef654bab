"""The data dictionary as an Excel workbook, for people who have never seen dbt."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from catalog.render.exports.csv_format import Cell
from catalog.render.exports.grid import PLAIN_TYPES, CellReader, batches_of
from catalog.render.exports.import_key import KEY_LABEL, OVERVIEW_KEY, CellMarks, checksum, keyed_rows
from catalog.render.exports.sheets import SheetGrid, sheet_grids
from catalog.render.exports.xlsx_format import MAX_LINKS, Sheet, SheetColumn, fitted, has_too_many_links, to_xlsx
from catalog.render.facts.fact import Fact
from catalog.render.output import File
from catalog.render.site import Site

S = TypeVar("S")
NAME = "catalog.xlsx"


def workbook_files(site: Site) -> Iterator[File]:
    yield File(f"exports/{NAME}", _workbook(site, site.url or "../"))


def standalone_workbook(site: Site) -> File:
    """Writes the workbook for an export.

    With no site around it, its pages are links only if the site's address is known.
    """
    return File(NAME, _workbook(site, site.url))


def _workbook(site: Site, site_root: str) -> bytes:
    grids = sheet_grids(site)
    sheets = [_sheet(site, grid, site_root) for grid in grids]
    lines = list(_overview(site, grids, site_root))
    lines += [
        ("Links", f"Excel allows {MAX_LINKS:,} links in a sheet, so {sheet.name} has addresses as plain text.")
        for sheet in filter(has_too_many_links, sheets)
    ]
    columns = [SheetColumn("Data dictionary", 26), SheetColumn("About", 110)]
    rows = [[column.heading for column in columns], *lines]
    lines.append((KEY_LABEL, OVERVIEW_KEY + "".join(checksum(" ".join(row)) for row in rows)))
    return to_xlsx([Sheet("Overview", columns, lines, len(lines), frozen_columns=0, has_filter=False), *sheets])


class _FittedMarks(CellMarks):
    """Takes the checksum of a very long text after it is cut, as the cell holds only that much."""

    def __missing__(self, cell: Cell) -> str:
        return CellMarks.__missing__(self, fitted(cell) if isinstance(cell, str) and len(cell) > 16_000 else cell)


def _sheet(site: Site, grid: SheetGrid[S], site_root: str) -> Sheet:
    link_styles = ("url", "page") if site_root else ("url",)
    cells = {
        SheetColumn(
            fact.label, fact.width, fact.style in link_styles, bool(fact.edits), fact.label == KEY_LABEL
        ): _reader(fact.published(site), site_root)
        for fact in grid.facts
        if fact.is_available(site)
    }
    marks = [_FittedMarks(column.heading) for column in cells]
    rows = keyed_rows(batches_of(cells.values(), grid.subjects(site)), marks, grid.layout)
    return Sheet(grid.name, list(cells), rows, grid.row_count, grid.frozen_columns, read_only_rows=grid.read_only_rows)


def _reader(fact: Fact[S], site_root: str) -> CellReader[S]:
    """Gives the function that fills a fact's cells. Numbers stay numbers, so that people can sort and add them."""
    if fact.style == "page":
        return lambda subject: site_root + fact.text(subject)
    return fact.words or (fact.get if fact.type in PLAIN_TYPES else fact.text)


def _overview(site: Site, grids: Sequence[SheetGrid[Any]], site_root: str) -> Iterator[tuple[str, str]]:
    yield "Title", site.title
    for project in site.catalog.projects.values():
        written = project.made_at("manifest.json")
        yield "Project", project.name + (f", as dbt described it on {written:%Y-%m-%d}" if written else "")
    if site.url:
        yield "Site", site.url
    yield "", ""
    yield from ((grid.name, grid.about) for grid in grids)
    yield "", ""
    # LibreOffice does not make a row of this sheet taller for a second line.
    yield "Health", "ok: its latest checks passed."
    yield "", "warning: a check warned, or its data is unusual."
    yield "", "failing: a check or its last build failed."
    yield "", "at risk: something that it is made from is failing."
    yield "", "unknown: there is no result to go by."
    yield "Warnings", "It is deprecated, or it is described in dbt but was not found in the warehouse."
    yield "Description from", "Where a column has no description of its own: the column that it is a copy of."
    yield "Sensitive", "The column is marked as sensitive, or is made from one that is."
    editable = dict.fromkeys(fact.label for grid in grids for fact in grid.facts if fact.edits)
    yield "", ""
    yield "Your edits", f"Type in the yellow columns: {', '.join(editable)}. Send this file to the data team."
    if any(grid.read_only_rows for grid in grids):
        yield "Grey rows", "These come from another tool or from an installed package, and must be edited there."
    yield "Certified, Sensitive", "Type yes to mark a table or a column. Under Certified, no takes the mark off."
    yield "Other cells", "A change to any other cell, or an emptied cell, is not saved: the team is told of it."
    yield "Sorting", "Sort, filter and add columns as you like, but keep each row's Import key: it tells what changed."
    if not site_root:
        yield "Page", "Where it is in the catalog's site. With `site_url` in mkdocs.yml, these become links."
    elif not site.url:
        yield "Page", "These links work while this file is in the site's exports folder."
