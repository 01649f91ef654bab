"""Finds the cells that a person changed, and what each is about."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from catalog.commands.authoring.entries import Projects
from catalog.commands.authoring.importing.cells import export_heading, shown_as, text_of
from catalog.commands.authoring.importing.rows import Row
from catalog.commands.authoring.importing.sheets import Formula
from catalog.commands.authoring.outcome import Outcome
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.render.exports.import_key import subject_of
from catalog.render.exports.xlsx_format import CUT_MARK
from catalog.render.facts.fact import Editable
from catalog.support.wording import shortened

_Subject = tuple[Node, Column | None]
_FORMULA_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#ERROR!", "#NUM!", "#NULL!", "#SPILL!")
_TITLES = {
    "description": "{}",
    "owner": "the owner of {}",
    "certified": "Certified on {}",
    "sensitive": "Sensitive on {}",
}
_NAMING_HEADINGS = ("metric", "dashboard", "term")


@dataclass(frozen=True)
class Edit:
    row: Row
    node: Node
    column: Column | None
    field: Editable
    typed: str
    exported: str
    """The checksum of the description or the owner as it was exported."""

    @property
    def column_name(self) -> str:
        return self.column.name if self.column else ""

    @property
    def title(self) -> str:
        name = f"{self.node.title}.{self.column.name}" if self.column else self.node.title
        return _TITLES[self.field].format(name)


def edits_in(rows: Iterable[Row], catalog: Catalog, projects: Projects, outcome: Outcome) -> list[Edit]:
    """Gives one edit for each thing that was changed. What cannot be used goes into the outcome."""
    subjects: dict[str, list[_Subject]] = {}
    for node in catalog.nodes.values():
        for column in (None, *node.columns):
            subjects.setdefault(subject_of(node.id, column.name if column else ""), []).append((node, column))
    by_target: dict[tuple[str, str, Editable], list[Edit]] = {}
    for row in rows:
        for edit in _edits_of(row, subjects, outcome):
            by_target.setdefault((projects.entry_id(edit.node), edit.column_name, edit.field), []).append(edit)
    edits = []
    for first, *others in by_target.values():
        # Marks add up, so two of them never disagree.
        if first.field == "sensitive":
            edits += [first, *others]
        elif other := next((edit for edit in others if edit.typed != first.typed), None):
            outcome.leave(
                f"{first.title} ({first.row.place})",
                f"{other.row.place} edits it differently",
            )
        else:
            edits.append(first)
    return edits


def _edits_of(row: Row, subjects: dict[str, list[_Subject]], outcome: Outcome) -> Iterator[Edit]:
    for heading, label in row.changed.items():
        cell, known = row.cells[heading], export_heading(row.key.layout, heading)
        field, typed = known.edits if known else None, text_of(cell)
        if field in ("certified", "sensitive") and cell in (True, False):
            typed = "yes" if cell else "no"
        if isinstance(cell, Formula) or (typed in _FORMULA_ERRORS and row.encoding):
            why = "was taken for a formula, so type it again after an apostrophe, or paste it as a value"
        elif typed == "":
            why = "was emptied, and an import deletes nothing" + ": type no to remove the mark" * (field == "certified")
        elif not field:
            why = f'cannot be imported, and was changed to "{shortened(shown_as(cell), 500)}"'
        elif typed is None:
            why = f"is {shown_as(cell)}: the spreadsheet made a date or a number of it, so start it with an apostrophe"
        elif CUT_MARK.strip() in typed:
            why = "was too long for a cell, so change it in dbt"
        elif not (found := subjects.get(row.key.subject)):
            why = "belongs to a table or column that is not in this project, or was renamed"
        elif not (subject := _named_by(row, found)):
            why = "is in a row whose names do not match its import key, as happens when only some columns are sorted"
        else:
            yield Edit(row, *subject, field, typed, row.key.owner if field == "owner" else row.key.description)
            continue
        names = ".".join(filter(None, map(row.text, ("table", "column", *_NAMING_HEADINGS))))
        outcome.leave(row.place + f" ({shortened(names, 100)})" * bool(names), f"`{label}` {why}")


def _named_by(row: Row, subjects: list[_Subject]) -> _Subject | None:
    """Chooses the table or column that the key stands for. None if the names in the row say something else."""
    node, column = subjects[0]
    table = row.text("table") or node.name
    # Where two tables share a title, the workbook adds each one's package: `customers (shop)`.
    names_node = table in (node.name, node.title) or table.startswith(f"{node.title} (")
    if (row.text("id") or node.id) != node.id or not names_node or not row.changed.keys().isdisjoint(_NAMING_HEADINGS):
        return None
    if not column:
        return node, None
    name = row.text("column")
    exact = next((subject for subject in subjects if subject[1] and subject[1].name == name), None)
    fits = len(subjects) == 1 and name.casefold() in ("", column.name.strip().casefold())
    return exact or (subjects[0] if fits else None)
