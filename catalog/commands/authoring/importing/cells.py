"""Tells which cells of a row differ from what was exported, by the row's import key."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from catalog.commands.authoring.importing.sheets import Formula, Line
from catalog.render.exports.csv_files import csv_layouts
from catalog.render.exports.csv_format import Cell
from catalog.render.exports.import_key import KEY_LABEL, PREFIX_LENGTH, CellMarks, ImportKey, digest, heading_of
from catalog.render.exports.sheets import sheet_layouts
from catalog.render.exports.xlsx_format import CUT_MARK
from catalog.render.facts.fact import Editable

KEY = heading_of(KEY_LABEL)
_META = re.compile(r"meta(?:\d*:|\.)")
_DATE = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d\d|\d{4})|(\d{4})[./](\d\d?)[./](\d\d?)")
_TRUE = frozenset({"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "sant", "sand"})
_FALSE = frozenset({"false", "falsch", "faux", "falso", "onwaar", "fałsz", "falskt", "falsk"})


@dataclass(frozen=True)
class Heading:
    """A column that an export writes."""

    edits: Editable | None = None


@cache
def layouts() -> dict[str, dict[str, Heading]]:
    """Gives the headings of each sheet and CSV file in their order, by its code in import keys."""
    named = [(code, [(fact.name, fact) for fact in facts]) for code, facts in csv_layouts().items()]
    named += [(code, [(fact.label, fact) for fact in facts]) for code, facts in sheet_layouts().items()]
    found = {code: {heading_of(name): Heading(fact.edits) for name, fact in facts} for code, facts in named}
    # A key of format k1 has no layout.
    first = {"description": Heading("description"), "owner": Heading("owner")}
    first |= dict.fromkeys(("table", "column", "id"), Heading())
    return found | {"": first}


@cache
def export_heading(layout: str, heading: str) -> Heading | None:
    """Finds one of the export's own columns. None for a column that someone added."""
    return layouts().get(layout, {}).get(heading) or (Heading() if layout and _META.match(heading) else None)


def changed_headings(key: ImportKey, cells: dict[str, object]) -> Iterator[str]:
    """Gives the headings of the cells that someone changed or emptied."""
    exported = key.cell_marks()
    differing = []
    for heading, cell in cells.items():
        marks = marks_of(heading)
        if type(cell) is str and marks[cell] in exported:
            # A cell's checksum ignores line breaks, but in a description a new line is an edit.
            known = export_heading(key.layout, heading)
            if known and known.edits == "description" and _has_other_lines(cell, key):
                yield heading
            continue
        if cell == "" or not any(marks[reading] in exported for reading in possible_exports(cell)):
            differing.append((heading, type(cell) is str and not marks[cell]))
    # An empty cell was emptied if the key has a checksum with its heading's prefix. Two headings may share a prefix, so
    # the checksums that belong to other cells are discounted.
    prefixes = {mark[:PREFIX_LENGTH] for mark in exported}
    for heading, is_empty in differing:
        prefix = marks_of(heading).prefix
        if not is_empty or (prefix in prefixes and _is_unclaimed(prefix, exported, cells)):
            yield heading


def _has_other_lines(description: str, key: ImportKey) -> bool:
    return differs_from_digest(description, key.description) and differs_from_digest(f"'{description}", key.description)


def _is_unclaimed(prefix: str, exported: set[str], cells: dict[str, object]) -> bool:
    filled = sum(marks_of(heading).prefix == prefix and text_of(cell) != "" for heading, cell in cells.items())
    return sum(mark.startswith(prefix) for mark in exported) > filled


def differs_from_digest(cell: object, exported: str) -> bool:
    """Compares a description or an owner with its digest, which is all that a key of format k1 has."""
    if isinstance(cell, str) and CUT_MARK.strip() in cell:
        return False
    return digest(text if (text := text_of(cell)) is not None else f"\n{cell!r}") != exported


@cache
def marks_of(heading: str) -> CellMarks:
    return CellMarks(heading)


def text_of(cell: object) -> str | None:
    """Gives a cell's text, or None if the spreadsheet did not keep it as text, as 0.5 for `50%`."""
    if not isinstance(cell, str):
        return None
    return (re.sub(r"\r\n?", "\n", cell) if "\r" in cell else cell).strip()


def is_filled(line: Line) -> bool:
    return any(text_of(cell) != "" for cell in line)


def shown_as(cell: object) -> str:
    """Gives any cell as a spreadsheet shows it, to quote it in a report."""
    if isinstance(cell, Formula):
        return shown_as(cell.result) or "(a formula)"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def possible_exports(cell: object) -> Iterator[Cell]:
    """Gives what an untouched cell may have been exported as. A spreadsheet saves values in its own country's way."""
    match cell:
        case Formula():
            yield from possible_exports(cell.result)
        case bool():
            yield str(cell).lower()
        case int() | float():
            yield cell
        case datetime.date():
            yield f"{cell:%Y-%m-%d}"
        case str() if text := cell.strip():
            yield from (cell, f"'{cell}", cell.removeprefix("'"))
            if text.lower() in _TRUE or text.lower() in _FALSE:
                yield str(text.lower() in _TRUE).lower()
            with suppress(ValueError):
                if abs(number := float(text.replace(",", "."))) < 1e300:
                    yield number
            if date := _DATE.fullmatch(text):
                first, second = int(date[1] or date[5]), int(date[2] or date[6])
                year = int(date[3] or date[4]) % 2000 + 2000
                yield from (f"{year}-{first:02}-{second:02}", f"{year}-{second:02}-{first:02}")
