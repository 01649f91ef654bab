"""Sheets as the bytes of an Excel file, within Excel's limits. Only this module imports rustpy-xlsxwriter."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from rustpy_xlsxwriter import Format, write_worksheets

from catalog.render.exports.csv_format import Cell
from catalog.support.errors import CatalogError

MAX_ROWS = 1_048_575
"""Below the headings."""
MAX_LINKS = 65_530
MAX_CHARACTERS = 32_767
CUT_MARK = " […cut at Excel's limit for a cell. The CSV and JSON exports have the whole text.]"

_PROPERTIES = "docProps/core.xml"
_TIMES = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


@dataclass(frozen=True)
class SheetColumn:
    heading: str
    width: int
    is_link: bool = False
    """Its cells are web addresses, or paths from the workbook that start with `../`."""
    is_editable: bool = False
    is_key: bool = False
    """It is for a program to read, so it is faint and makes no row taller."""


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Sequence[SheetColumn]
    rows: Iterable[Sequence[Cell]]
    row_count: int
    frozen_columns: int = 1
    has_filter: bool = True
    read_only_rows: Sequence[int] = ()
    """The positions in `rows` of those that are grey, even in the columns that can be edited."""


def to_xlsx(sheets: Iterable[Sheet]) -> bytes:
    """Writes sheets as an Excel file.

    Text is always written as text, so nothing is run as a formula or turned into a number or a date.
    """
    parts = [part for sheet in sheets for part in _split(sheet)]
    heading = Format().set_bold().set_font_color("#FFFFFF").set_background_color("#1F3A5F").set_align("vertical_center")
    read_only = Format().set_background_color("#F2F2F2")
    links = {part.name: _link_headings(part) for part in parts}
    with _scratch_errors(), TemporaryDirectory(prefix="catalog-") as scratch:
        # Writing to memory, the library would hold the workbook three times over.
        file = Path(scratch, "workbook.xlsx")
        write_worksheets(
            [(part.name, _records(part)) for part in parts],
            str(file),
            freeze_panes={part.name: {"row": 1, "col": part.frozen_columns} for part in parts},
            column_widths={part.name: [float(column.width) for column in part.columns] for part in parts},
            column_formats={
                part.name: [_format(column, column.heading in links[part.name]) for column in part.columns]
                for part in parts
            },
            header_format={part.name: heading for part in parts},
            # The other rows get no height. One that is set is fixed, and would not grow as people type in Excel.
            row_heights={part.name: {0: 22} for part in parts},
            row_formats={part.name: {at + 1: read_only for at in part.read_only_rows} for part in parts},
            autofilter={part.name: part.has_filter for part in parts},
            url_columns={name: headings for name, headings in links.items() if headings},
        )
        _remove_times(file)
        return file.read_bytes()


def _format(column: SheetColumn, has_links: bool) -> Format:
    top = Format().set_align("top")
    if has_links:
        return top.set_font_color("#0563C1").set_underline()
    if column.is_key:
        return top.set_font_color("#767676")
    text = top.set_text_wrap().set_align("left")
    if not column.is_editable:
        return text
    # In a cell that is formatted as text, Excel takes nothing that is typed for a formula, a number or a date.
    return text.set_num_format("@").set_background_color("#FFF9DB").set_border("thin").set_border_color("#D9D9D9")


@contextmanager
def _scratch_errors() -> Iterator[None]:
    """Turns a full disk into a message.

    The library keeps rows in a temporary file. On a full disk it panics, with a class that cannot be imported.
    """
    try:
        yield
    except BaseException as error:
        if not isinstance(error, OSError) and "os error" not in str(error) and "Os { code" not in str(error):
            raise
        raise CatalogError(
            "Could not write the workbook's temporary file. Free some disk space, or set TMPDIR to a folder with room."
        ) from error


def _split(sheet: Sheet) -> Iterator[Sheet]:
    """Splits a sheet that has too many rows. The parts share one iterator, so they must be written in order."""
    rows = iter(sheet.rows)
    for number, start in enumerate(range(0, max(sheet.row_count, 1), MAX_ROWS), 1):
        count = min(MAX_ROWS, sheet.row_count - start)
        name = sheet.name if number == 1 else f"{sheet.name} {number}"
        read_only = [at - start for at in sheet.read_only_rows if start <= at < start + count]
        yield replace(sheet, name=name, rows=islice(rows, count), row_count=count, read_only_rows=read_only)


def has_too_many_links(sheet: Sheet) -> bool:
    return sum(column.is_link for column in sheet.columns) * min(sheet.row_count, MAX_ROWS) > MAX_LINKS


def _link_headings(sheet: Sheet) -> list[str]:
    """Chooses the columns whose cells become links.

    Excel refuses a sheet with too many links. Those that do not fit stay as addresses in plain text.
    """
    return [column.heading for column in sheet.columns if column.is_link][: MAX_LINKS // max(sheet.row_count, 1)]


def _records(sheet: Sheet) -> Iterator[dict[str, Cell]]:
    headings = [column.heading for column in sheet.columns]
    links = _link_headings(sheet)
    # The library takes the headings from the first record, so a sheet with no rows gets a blank one.
    for row in sheet.rows if sheet.row_count else [[None] * len(headings)]:
        cells = [
            cell if type(cell) is not str else (cell or None) if len(cell) <= MAX_CHARACTERS // 2 else fitted(cell)
            for cell in row
        ]
        record = dict(zip(headings, cells, strict=True))
        for heading in links:
            if str(record[heading]).startswith("../"):
                # The library's form for a relative link. It stores and shows the path alone.
                record[heading] = f"file:///{record[heading]}"
        yield record


def fitted(text: str) -> str:
    """Cuts a text to fit a cell. Excel counts in UTF-16, where an emoji is two."""
    encoded = text.encode("utf-16-le")
    if len(encoded) <= 2 * MAX_CHARACTERS:
        return text
    return encoded[: 2 * (MAX_CHARACTERS - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK


def _remove_times(workbook: Path) -> None:
    """Takes the times out of a workbook.

    The library stamps the file with the clock and has no option not to. The same input must give the same bytes.
    """
    with zipfile.ZipFile(workbook, "a") as archive:
        # The properties come last. Only that end is written anew, as packing the sheets again takes a fifth longer.
        at = archive.namelist().index(_PROPERTIES)
        end = [(entry, archive.read(entry)) for entry in archive.filelist[at:]]
        archive.start_dir = end[0][0].header_offset
        del archive.filelist[at:]
        for entry, content in end:
            del archive.NameToInfo[entry.filename]
            archive.writestr(entry, _TIMES.sub(b"", content) if entry.filename == _PROPERTIES else content)
