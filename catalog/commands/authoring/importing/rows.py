"""Reads the rows of a workbook or a CSV file that people have worked in."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from catalog.render.exports.csv_format import unguarded
from catalog.render.exports.import_key import ImportKey, parse_key
from catalog.support.errors import CatalogError, how_to_add

_KEY = "importkey"
_READ = (_KEY, "description", "owner", "column", "id", "table")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    place: str
    """Such as `Columns, row 7`."""
    key: ImportKey | None
    cells: dict[str, str | None]
    """By heading, in lower case. None where the spreadsheet did not keep it as text, as 0.5 for `50%`."""
    encoding: str
    """That of a CSV file. Empty for a workbook."""


def read_rows(path: Path) -> list[Row]:
    """Gives the rows of every sheet that has import keys."""
    content = path.read_bytes()
    rows = _workbook_rows(path, content) if content.startswith(_WORKBOOK_STARTS) else _csv_rows(path, content)
    if not any(row.key for row in rows):
        raise CatalogError(
            f"{path} has no rows with an import key, so nothing tells what was changed in it. Start from a new "
            "export's catalog.xlsx, tables.csv or columns.csv, and keep its `Import key` column."
        )
    return rows


def _workbook_rows(path: Path, content: bytes) -> list[Row]:
    if not find_spec("python_calamine"):
        raise CatalogError(
            f'{path} is a workbook, and only "CSV UTF-8" can be read without python-calamine. {how_to_add("import")}'
        )
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (
            (name, book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False))
            for name in book.sheet_names
        )
        return [row for name, lines in sheets for row in _rows(name, lines)]
    except CalamineError as error:
        raise CatalogError(f"{path} cannot be read ({error}). Save it again as .xlsx, with no password.") from None


def _csv_rows(path: Path, content: bytes) -> list[Row]:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_wide else "ascii" if content.isascii() else "utf-8-sig"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise CatalogError(
            f'{path} is neither a workbook nor Unicode text. Excel\'s plain "CSV" does not say which alphabet it is '
            'in, so letters could be misread. Open it where it was saved, and save it as .xlsx or as "CSV UTF-8".'
        ) from None
    heading = re.search(r"""([,;\t|])[ "]*import[ _]key|import[ _]key[ "]*([,;\t|])""", text, re.IGNORECASE)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    separator = heading[1] or heading[2] if heading else ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return list(_rows(path.name, ([unguarded(cell) for cell in line] for line in reader), encoding))
    except csv.Error as error:
        raise CatalogError(f"{path}, line {reader.line_num}, is not valid CSV ({error}). Check its quotes.") from None


def _rows(sheet: str, lines: Iterable[Sequence[object]], encoding: str = "") -> Iterator[Row]:
    positions: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if not positions:
            positions = _positions(sheet, line)
            continue
        cells = {name: _text(line[at]) if at < len(line) else "" for name, at in positions.items()}
        key = cells.pop(_KEY) or ""
        if _heading(key) != _KEY and (key or any(cells.values())):
            yield Row(f"{sheet}, row {number}", parse_key(key), cells, encoding)


def _positions(sheet: str, line: Sequence[object]) -> dict[str, int]:
    """Finds the columns to read. Empty unless this line holds the headings."""
    headings = [_heading(cell) for cell in line]
    if _KEY not in headings:
        return {}
    if twice := [name for name in ("description", "owner") if headings.count(name) > 1]:
        raise CatalogError(f"{sheet} has two columns headed `{twice[0].title()}`. Rename the one not to import.")
    if "description" not in headings and "owner" not in headings:
        raise CatalogError(f"{sheet} has no column headed `Description`. Give that column its heading back.")
    return {name: headings.index(name) for name in _READ if name in headings}


def _heading(cell: object) -> str:
    return re.sub(r"[\s_]+", "", cell).lower() if isinstance(cell, str) else ""


def _text(cell: object) -> str | None:
    return re.sub(r"\r\n?", "\n", cell).strip() if isinstance(cell, str) else None
