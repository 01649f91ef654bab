"""Finds the headings and the import keys of each sheet, and the rows in which someone changed a cell."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from catalog.commands.authoring.importing.additions import (
    overview_key,
    quoted_rows,
    report_comments,
    report_other_sheet,
)
from catalog.commands.authoring.importing.cells import (
    KEY,
    changed_headings,
    differs_from_digest,
    export_heading,
    is_filled,
    layouts,
    text_of,
)
from catalog.commands.authoring.importing.sheets import EditedSheet, Line, read_sheets
from catalog.commands.authoring.outcome import Outcome
from catalog.render.exports.import_key import (
    ImportKey,
    digest,
    heading_of,
    parse_key,
)
from catalog.support.errors import CatalogError
from catalog.support.wording import shortened

_MOST_TITLE_LINES = 100
_UNKEYED_IN_K1 = ("wx", "wg")
"""The layouts of the Tests and Terms sheets, which had no keys in release 0.2.0."""
_RENAMED_SINCE_K1 = {"failingrows": "failures"}


@dataclass(frozen=True)
class Row:
    place: str
    """Such as `Columns, row 7`."""
    key: ImportKey
    cells: dict[str, object]
    """The cells in the export's own columns, by their normalised heading."""
    changed: dict[str, str]
    """The cells that differ from the export, each with its heading as the sheet spells it."""
    encoding: str
    """The encoding of a CSV file. Empty for a workbook."""

    def text(self, heading: str) -> str:
        return text_of(self.cells.get(heading)) or ""


@dataclass(frozen=True)
class K1Row:
    """A row of an export with `k1` keys, which do not record most of its cells."""

    place: str
    layout: str
    subject: str
    """Stands for its table or column, as in its key. Empty on a sheet that has no keys."""
    cells: dict[str, object]
    labels: dict[str, str]
    """Each heading as the sheet spells it."""


def read_rows(path: Path, outcome: Outcome) -> tuple[list[Row], list[K1Row]]:
    """Gives the rows that were changed, and those that may have been. What is unusable goes into the outcome."""
    sheets = read_sheets(path)
    tables = [table for sheet in sheets if not overview_key(sheet) and (table := _Table.find(sheet))]
    if not tables:
        raise CatalogError(
            f"{path} has no rows with an import key, which `import` needs to see what was changed. Start from a new "
            "export's catalog.xlsx, tables.csv or columns.csv, and keep its `Import key` column."
        )
    is_k1 = {bool(key.layout) for table in tables for key in table.keys if key} == {False}
    for sheet in sheets:
        if not any(table.sheet is sheet for table in tables):
            report_other_sheet(sheet, is_k1, outcome)
    report_comments(path.name, sheets, outcome)
    changed = [row for table in tables for row in table.changed_rows(is_k1, outcome)]
    return changed, [row for table in tables for row in table.k1_rows(is_k1)]


class _Table:
    """A sheet or a file that came from an export."""

    def __init__(self, sheet: EditedSheet, top: int) -> None:
        self.sheet = sheet
        self._top = top
        self._headings = [_RENAMED_SINCE_K1.get(one, one) for one in map(heading_of, sheet.lines[top])]
        self._spelt = [str(cell).strip() for cell in sheet.lines[top]]
        names = (KEY, *layouts()[""], "meaning")
        self.keys = _keys(sheet.lines, {name: self._headings.index(name) for name in names if name in self._headings})
        self.layout_of_headings = max(layouts(), key=lambda code: len(layouts()[code].keys() & self._headings))
        codes = Counter(key.layout for key in self.keys if key)
        self._layout = max(codes, key=codes.__getitem__, default=self.layout_of_headings)

    @classmethod
    def find(cls, sheet: EditedSheet) -> "_Table | None":
        """Finds the line with the key's heading or, if that is gone, the one with most of an export's headings."""
        for index, line in enumerate(sheet.lines):
            if any(isinstance(cell, str) and len(cell) < 20 and heading_of(cell) == KEY for cell in line):
                return cls(sheet, index)
        scores = [
            max(len(layout.keys() & set(map(heading_of, line))) for layout in layouts().values())
            for line in sheet.lines[:_MOST_TITLE_LINES]
        ]
        table = cls(sheet, scores.index(max(scores))) if scores else None
        return table if table and (any(table.keys) or max(scores) >= 2) else None

    def changed_rows(self, is_k1: bool, outcome: Outcome) -> Iterator[Row]:
        name = self.sheet.name
        if KEY not in self._headings and not any(self.keys):
            if not (is_k1 and self.layout_of_headings in _UNKEYED_IN_K1):
                outcome.leave(name, "its `Import key` column is gone, so its edits cannot be found. Restore the column")
                return
            self._report_added_columns(range(self._top + 1, len(self.keys)), outcome)
            return
        self._check_headings(outcome)
        self._report_added_columns([index for index, key in enumerate(self.keys) if key], outcome)
        own = {
            code: [(at, one) for at, one in enumerate(self._headings) if one != KEY and export_heading(code, one)]
            for code in layouts()
        }
        for index, (line, key) in enumerate(zip(self.sheet.lines, self.keys, strict=True)):
            place = f"{name}, row {index + 1}"
            if key and key.layout not in own:
                outcome.leave(place, "its import key was changed, or is from a later release")
            elif key:
                cells = {heading: _cell(line, at) for at, heading in reversed(own[key.layout])}
                if changed := {one: self._spelt[self._headings.index(one)] for one in _changed(key, cells)}:
                    yield Row(place, key, cells, changed, self.sheet.encoding)
            # Above the headings is a title, unless they were sorted along with the rows.
            elif index > self._top and is_filled(line) and not self._is_headings(line):
                outcome.leave(place, "it has no import key, as it was added or its key was changed")

    def k1_rows(self, is_k1: bool) -> Iterator[K1Row]:
        labels = dict(zip(self._headings, self._spelt, strict=True))
        has_no_keys = is_k1 and self.layout_of_headings in _UNKEYED_IN_K1
        for index, (line, key) in enumerate(zip(self.sheet.lines, self.keys, strict=True)):
            if not key.layout if key else has_no_keys and index > self._top and is_filled(line):
                place, cells = f"{self.sheet.name}, row {index + 1}", dict(zip(self._headings, line, strict=False))
                yield K1Row(place, self.layout_of_headings, key.subject if key else "", cells, labels)

    def _is_headings(self, line: Line) -> bool:
        """Tells whether a line holds the headings again, as where two files were joined."""
        pairs = zip(line, self._headings, strict=False)
        return all(
            heading_of(cell) == name for cell, name in pairs if name == KEY or export_heading(self._layout, name)
        )

    def _check_headings(self, outcome: Outcome) -> None:
        name, layout = self.sheet.name, layouts().get(self._layout, {})
        if twice := [one for one, heading in layout.items() if heading.edits and self._headings.count(one) > 1]:
            raise CatalogError(f"{name} has two columns headed `{twice[0].title()}`. Rename the one not to import.")
        if not self._layout and "description" not in self._headings and "owner" not in self._headings:
            outcome.leave(name, "it has no column headed `Description`, so give that column its heading back")

    def _report_added_columns(self, rows: Sequence[int], outcome: Outcome) -> None:
        """Reports each column that someone added or renamed, with what it holds in these rows."""
        layout = self._layout or self.layout_of_headings
        for at in range(max(map(len, self.sheet.lines))):
            heading = self._headings[at] if at < len(self._headings) else ""
            if export_heading(layout, heading) and self._headings.index(heading) == at:
                continue
            cells = ((index, _cell(self.sheet.lines[index], at)) for index in rows)
            typed = [(index, [cell]) for index, cell in cells if text_of(cell) != "" and not parse_key(str(cell))]
            if typed:
                title = f"`{shortened(self._spelt[at], 60)}`" if heading else f"number {at + 1}"
                outcome.leave(
                    f"{self.sheet.name}, column {title}",
                    "the export has no such column. If it was renamed, give it back the heading that it had. "
                    f"It has {quoted_rows(typed)}",
                )


def _changed(key: ImportKey, cells: dict[str, object]) -> Iterator[str]:
    if key.layout:
        yield from changed_headings(key, cells)
        return
    # An owner beside a column is in a column that someone added.
    digests = {"description": key.description, "owner": key.owner}
    yield from (
        one for one in digests if one in cells and digests[one] and differs_from_digest(cells[one], digests[one])
    )


def _keys(lines: Sequence[Line], positions: Mapping[str, int]) -> list[ImportKey | None]:
    """Gives each line's import key. A key is known by its form, so it may stand under any heading.

    People rename columns, and a workbook with profiles from release 0.2.0 has its columns' keys under "Null share".
    """
    keys = [parse_key(_text(line, positions.get(KEY)) or "") for line in lines]
    known = set(positions.values())
    elsewhere: dict[int, dict[int, ImportKey]] = {}
    for index, line in enumerate(lines):
        for at, cell in enumerate(() if keys[index] else line):
            if at not in known and isinstance(cell, str) and (key := parse_key(cell)):
                elsewhere.setdefault(at, {})[index] = key

    def is_unedited(index: int, key: ImportKey) -> bool:
        description = _text(lines[index], positions.get("description"))
        return bool(description) and digest(description or "") == key.description

    for column in sorted(elsewhere.values(), key=len, reverse=True):
        # Keys in a second column may belong to rows that were shifted, or pasted from another sheet, and whose
        # descriptions are not under that heading. One description that matches its key shows that they are.
        if not any(keys) or any(is_unedited(index, key) for index, key in column.items()):
            keys = [key or column.get(index) for index, key in enumerate(keys)]
    return keys


def _cell(line: Line, at: int | None) -> object:
    return line[at] if at is not None and at < len(line) else ""


def _text(line: Line, at: int | None) -> str | None:
    return text_of(_cell(line, at))
