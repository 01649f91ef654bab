"""The key in each exported row, by which `catalog import` knows the row and tells what a person has changed.

A key is `k2-SUBJECT-DESCRIPTION[-OWNER][-mMARKUP]-LAYOUT.CELLS`. Format `k1` ends before the layout, which names the
sheet or the file. CELLS has seven characters for each filled cell: three for its heading and four for its value.
So a cell is compared with what was exported, whatever the project says by now and wherever its column was moved.

It is made only from what the row and its page show, so it reveals nothing that an audience does not see.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2s
from itertools import repeat
from typing import NamedTuple
from zlib import crc32

from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.render.exports.csv_format import Cell
from catalog.support.markdown import MOST_DESCRIPTIONS, to_plain

KEY_LABEL = "Import key"
OVERVIEW_KEY = "k2-overview."
"""Starts the one key of the Overview sheet, which goes on with a checksum of each of its rows."""
PREFIX_LENGTH = 3
_FORMAT = "k2"
_KEY_HEADING = "importkey"
_KEY = re.compile(
    r"k([12])-([0-9a-f]{12})-([oi])([0-9a-f]{8})(?:-([0-9a-f]{8}))?(?:-m([0-9a-f]{8}))?"
    r"(?:-([a-z]{2})\.((?:[0-9a-v]{7})*))?"
)
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")
_DIGITS = "0123456789abcdefghijklmnopqrstuv"
_PAIRS = [first + second for first in _DIGITS for second in _DIGITS]
_MOST_REMEMBERED = 5_000


class ImportKey(NamedTuple):
    """The parts of a key. Each text but `layout` is a hash of what was exported."""

    subject: str
    is_inherited: bool
    description: str
    owner: str
    markup: str
    """Empty where the description had no links or formatting."""
    layout: str
    """The code of its sheet or file. Empty in format `k1`, which knows only descriptions and owners."""
    cells: str

    def cell_marks(self) -> set[str]:
        return {self.cells[at : at + 7] for at in range(0, len(self.cells), 7)}


def node_key(node: Node) -> str:
    return _key(subject_of(node.id), "o", node.description, f"-{digest(node.owner)}")


def plain_key(id_: str) -> str:
    """Gives the key of a row in which nothing can be edited."""
    return _key(subject_of(id_), "o", "")


def column_key(node: Node, column: Column) -> str:
    origin = "o" if column.description_kind == "own" else "i"
    return _key(subject_of(node.id, column.name), origin, column.description)


def _key(subject: str, origin: str, description: str, owner: str = "") -> str:
    digests = _digests(description)
    return f"{_FORMAT}-{subject}-{origin}{digests[:8]}{owner}{digests[8:]}"


@lru_cache(maxsize=MOST_DESCRIPTIONS)
def _digests(description: str) -> str:
    markup = markup_digest(description)
    return digest(to_plain(description)) + (markup and f"-m{markup}")


def keyed_rows(
    batches: Iterable[list[list[Cell]]], marks: Sequence["CellMarks"], layout: str
) -> Iterator[tuple[Cell, ...]]:
    """Turns batches of columns into rows, and ends each row's key with its layout and the marks of its other cells."""
    at = [one.heading for one in marks].index(_KEY_HEADING)
    for columns in batches:
        marked = [map(one.__getitem__, column) for one, column in zip(marks, columns, strict=True)]
        del marked[at]
        columns[at] = list(map("".join, zip(map(str, columns[at]), repeat(f"-{layout}."), *marked)))
        yield from zip(*columns, strict=True)


class CellMarks(dict[Cell, str]):
    """The seven characters that stand for each value under one heading. Most values repeat, so they are remembered."""

    def __init__(self, heading: str) -> None:
        self.heading = heading_of(heading)
        self.prefix = checksum(self.heading)[-PREFIX_LENGTH:]

    def __missing__(self, cell: Cell) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        value = checksum(cell)
        mark = self[cell] = value and self.prefix + value
        return mark


def checksum(cell: Cell) -> str:
    """Hashes a value, ignoring the blanks and last decimals that a spreadsheet may change. Empty for no value."""
    if not isinstance(cell, str):
        text = "" if cell is None else f"{cell:.6g}" if cell % 1 else str(int(cell))
    elif cell.isascii() and cell.isprintable() and "  " not in cell:
        text = cell.strip()
    else:
        text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
    if not text:
        return ""
    number = crc32(text.encode(errors="replace"))
    return _PAIRS[number & 1023] + _PAIRS[number >> 22]


def heading_of(cell: object) -> str:
    """Gives a heading without its case, blanks and underscores."""
    return re.sub(r"[\s_]+", "", cell).lower() if isinstance(cell, str) else ""


def parse_key(text: str) -> ImportKey | None:
    if not (match := _KEY.fullmatch(text.strip().lower())) or (match[1] == "2") != bool(match[7]):
        return None
    _, subject, origin, description, owner, markup, layout, cells = match.groups("")
    return ImportKey(subject, origin == "i", description, owner, markup, layout, cells)


def subject_of(node_id: str, column: str = "") -> str:
    """Hashes a node's or a column's name. Letter case is ignored, as it depends on catalog.json."""
    return blake2s(f"{node_id}\0{column.casefold()}".encode(errors="replace"), digest_size=6).hexdigest()


def markup_digest(markdown: str) -> str:
    """Hashes a description with its links and formatting, which its cell does not show. Empty if it has none."""
    plain = to_plain(markdown)
    return "" if plain == markdown or plain.split() == (words := markdown.split()) else digest(" ".join(words))


def digest(cell: str) -> str:
    """Hashes a cell's text, ignoring the blanks and line ends that a spreadsheet may change as it saves."""
    text = unicodedata.normalize("NFC", cell if cell.isprintable() else _INVISIBLE.sub("", cell)).strip()
    if "  " in text or not text.isprintable():
        text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return blake2s(text.encode(errors="replace"), digest_size=4).hexdigest()
