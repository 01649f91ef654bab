"""Reports what people typed outside an export's rows: in comments, on the Overview, and on sheets of their own."""

from collections.abc import Sequence

from catalog.commands.authoring.importing.cells import KEY, is_filled, shown_as
from catalog.commands.authoring.importing.sheets import EditedSheet, Line
from catalog.commands.authoring.outcome import Outcome
from catalog.render.exports.import_key import OVERVIEW_KEY, checksum, heading_of
from catalog.support.wording import counted, listed, shortened

_MOST_QUOTED = 20
_MOST_OVERVIEW_LINES = 1000
_K1_OVERVIEW_LABELS = (
    "Data dictionary", "Title", "Project", "Site", "Tables", "Columns", "Tests", "Metrics", "Dashboards", "Terms",
    "Describe first", "Health", "Warnings", "Description from", "Sensitive", "Your edits", "Page", "Links",
)  # fmt: skip


def report_comments(file_name: str, sheets: Sequence[EditedSheet], outcome: Outcome) -> None:
    for sheet in sheets:
        for place, text in sheet.comments or ():
            if text.strip():
                outcome.leave(f"{sheet.name}, {place}", f"only cells can be imported, and this says {_quoted([text])}")
    if any(sheet.comments is None for sheet in sheets):
        why = "it has comments or text boxes, which cannot be read in this format"
        outcome.leave(file_name, f"{why}. Save it as .xlsx, and import it again")


def report_other_sheet(sheet: EditedSheet, is_k1: bool, outcome: Outcome) -> None:
    """Reports what was typed on a sheet that has no rows to import."""
    filled = [(index, line) for index, line in enumerate(sheet.lines) if is_filled(line)]
    if (key := overview_key(sheet)) or (is_k1 and sheet.name == "Overview"):
        for index, line in filled:
            if not _is_from_overview(line, key):
                why = f"this sheet cannot be imported, and the row now says {_quoted(line)}"
                outcome.leave(f"{sheet.name}, row {index + 1}", why)
    elif sheet.name == "Overview":
        outcome.leave(sheet.name, "its import key is gone, so its edits cannot be found")
    elif filled:
        outcome.leave(f"The sheet {sheet.name}", f"the export has no such sheet. It has {quoted_rows(filled)}")


def overview_key(sheet: EditedSheet) -> str:
    """Gives the one key of the Overview sheet. Empty for any other sheet."""
    cells = (cell for line in sheet.lines[:_MOST_OVERVIEW_LINES] for cell in line if isinstance(cell, str))
    return next((cell.strip() for cell in cells if cell.startswith(OVERVIEW_KEY)), "")


def quoted_rows(rows: Sequence[tuple[int, Line]]) -> str:
    """Quotes lines, given with their positions: `text in 2 rows: "Check" (row 2), "Fine" (row 5)`."""
    quotes = [f"{_quoted(line)} (row {index + 1})" for index, line in rows[:_MOST_QUOTED]]
    return f"text in {counted(len(rows), 'row')}: {listed(quotes, _MOST_QUOTED, more=len(rows) - len(quotes))}"


def _is_from_overview(line: Line, key: str) -> bool:
    if not key:
        # Release 0.2.0 recorded nothing of this sheet, but wrote only one of its labels and one text beside it.
        return line[0] in _K1_OVERVIEW_LABELS and not is_filled(line[2:])
    checksums = (key[at : at + 4] for at in range(len(OVERVIEW_KEY), len(key), 4))
    return checksum(text := _joined(line)) in checksums or heading_of(text) == heading_of(KEY + key)


def _joined(line: Line) -> str:
    return " ".join(" ".join(map(shown_as, line)).split())


def _quoted(line: Line) -> str:
    return f'"{shortened(_joined(line), 500)}"'
