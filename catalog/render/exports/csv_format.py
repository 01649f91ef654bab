"""CSV whose accented letters a spreadsheet reads correctly, and in which no cell can run as a formula."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from catalog.settings.exports import csv_marks

Cell = str | int | float | None

_ROWS_AT_ONCE = 500
_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_ALWAYS_GUARDED = _FORMULA_STARTS | frozenset("\t\r\n")
# Spreadsheets may skip these before they look for a formula.
_BLANKS = " \t\r\n\0\v\f\xa0\u3000\ufeff"
_SUSPECT = _ALWAYS_GUARDED | frozenset(_BLANKS)


def to_csv(headers: Sequence[str], rows: Iterable[Iterable[Cell]], locale: str = "") -> bytes:
    return b"".join(csv_parts(headers, rows, locale))


def csv_parts(headers: Sequence[str], rows: Iterable[Iterable[Cell]], locale: str = "") -> Iterator[bytes]:
    """Writes rows as CSV, a part at a time.

    UTF-8 with a BOM. Every cell is quoted, so that another locale's separator does not split one.
    """
    yield codecs.BOM_UTF8
    yield from csv_lines(chain([headers], rows), locale)


def csv_lines(rows: Iterable[Iterable[Cell]], locale: str = "") -> Iterator[bytes]:
    """Writes rows alone, with no BOM and no header."""
    separator, decimal_mark = csv_marks(locale)
    rest = iter(rows)
    # Encoding many rows at once is quicker than one at a time, and all of them as text would need much memory.
    while batch := list(islice(rest, _ROWS_AT_ONCE)):
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(
            [
                cell if cell is None or (type(cell) is str and cell[:1] not in _SUSPECT) else _inert(cell, decimal_mark)
                for cell in row
            ]
            for row in batch
        )
        yield text.getvalue().encode(errors="replace")


def unguarded(cell: str) -> str:
    """Takes off the apostrophe that keeps a cell from running as a formula."""
    return cell[1:] if cell[:1] == "'" and _inert(cell[1:], ".") == cell else cell


def _inert(cell: Cell, decimal_mark: str) -> Cell:
    if isinstance(cell, float):
        return str(cell).replace(".", decimal_mark)
    if isinstance(cell, str) and (cell[:1] in _ALWAYS_GUARDED or cell.lstrip(_BLANKS)[:1] in _FORMULA_STARTS):
        return f"'{cell}"
    return cell
