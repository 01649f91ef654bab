"""`catalog import`: what people changed in an export, as edits of dbt's YAML and doc blocks."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from catalog import pipeline
from catalog.audience.links import Linker
from catalog.commands.authoring.editor import NotWrittenError
from catalog.commands.authoring.entries import Projects
from catalog.commands.authoring.importing.damage import csv_damage
from catalog.commands.authoring.importing.descriptions import Description
from catalog.commands.authoring.importing.edits import Edit, edits_in
from catalog.commands.authoring.importing.k1_cells import report_differences
from catalog.commands.authoring.importing.markup import with_edit
from catalog.commands.authoring.importing.meta import (
    CERTIFIED,
    answer_in,
    new_marks,
    own_owner,
    own_value,
    write_marks,
    write_meta,
)
from catalog.commands.authoring.importing.rows import read_rows
from catalog.commands.authoring.importing.terms import TermBlock
from catalog.commands.authoring.outcome import Outcome
from catalog.model.catalog import Catalog
from catalog.render.exports.import_key import digest, markup_digest
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.markdown import to_plain
from catalog.support.wording import listed

_CONFLICT = (
    "conflict: the text has also changed in dbt since the export, or the export masked a part of it. "
    "Make this edit in dbt"
)
_SITE_LINK = re.compile(r"#!/[^\s)>\"']+")


def plan_import(setup: Setup, file: Path) -> Outcome:
    """Works out the changes to the project's files, and writes nothing."""
    outcome = Outcome()
    rows, k1_rows = read_rows(file, outcome)
    catalog = pipeline.load_lineage(setup)
    if k1_rows:
        report_differences(k1_rows, catalog, setup, outcome)
    projects = Projects(catalog)
    _Importer(catalog, projects, setup.settings, outcome).run(edits_in(rows, catalog, projects, outcome))
    return outcome


class _Importer:
    def __init__(self, catalog: Catalog, projects: Projects, settings: Settings, outcome: Outcome) -> None:
        self._catalog = catalog
        self._owner_key = settings.owner_key
        self._labels = settings.lineage.sensitive
        self._outcome = outcome
        self._projects = projects
        self._linker = Linker(catalog)

    def run(self, edits: list[Edit]) -> None:
        # Every edit is checked before any is written. Versions of a model share their text, so where one edit goes
        # depends on whether the other versions got the same one.
        decided: list[tuple[Edit, str, str]] = []
        for edit in map(self._with_known_owner, edits):
            try:
                if edit.field in ("certified", "sensitive"):
                    decided += [(edit, "", value) for value in self._new_flags(edit)]
                elif (new := _new_text(edit, old := self._present_text(edit))) is not None:
                    self._check_markup(edit, old, new)
                    decided.append((edit, old, new))
            except NotWrittenError as reason:
                self._leave(edit, reason)
        alike: dict[tuple[str, ...], set[str]] = {}
        for edit, _, new in decided:
            alike.setdefault(_across_versions(edit, new), set()).add(edit.node.version)
        written = []
        # Sensitive marks go last, so that they find the YAML entry that a new description creates for the column.
        for edit, old, new in sorted(decided, key=lambda one: one[0].field == "sensitive"):
            try:
                written.append((edit, old, self._write(edit, new, alike[_across_versions(edit, new)])))
            except NotWrittenError as reason:
                self._leave(edit, reason)
        described = (edit for edit, _, _ in written if edit.field == "description")
        changed = {(self._projects.entry_id(edit.node), edit.column_name) for edit in described}
        for edit, old, place in written:
            others = self._described_as.get(old, {}) if edit.field == "description" else {}
            titles = [title for target, title in others.items() if target not in changed]
            elsewhere = f" The old text is still used by {listed(titles, 10)}." if titles else ""
            line = f"{edit.title}, in {place}.{elsewhere}"
            self._outcome.done.append(self._projects.reported(self._projects.of(edit.node), line))
        self._outcome.changes, self._outcome.leftovers = self._projects.changes(), self._projects.leftovers()

    def _new_flags(self, edit: Edit) -> list[str]:
        """Gives the sensitive marks to add, or the new answer to Certified. Empty if the project has them already."""
        node, column = edit.node, edit.column
        properties = self._projects.of(node)
        if column:
            return new_marks(properties, node, column, edit.typed, self._labels)
        if (answer := answer_in(edit.typed)) is None:
            raise NotWrittenError(f'"{edit.typed}" is neither yes nor no')
        return [] if answer_in(str(own_value(properties, node, CERTIFIED))) is answer else ["yes" if answer else "no"]

    def _with_known_owner(self, edit: Edit) -> Edit:
        """Spells an owner as the project does, or `finance` would be listed as a second team beside `Finance`."""
        known = self._owners.get(" ".join(edit.typed.split()).casefold()) if edit.field == "owner" else None
        # Someone who retypes a row's own owner in another letter case means to correct it.
        return replace(edit, typed=known) if known and digest(known) != edit.exported else edit

    @cached_property
    def _owners(self) -> dict[str, str]:
        """The commonest spelling of each owner, by its lower case."""
        counts = Counter(node.owner for node in self._catalog.nodes.values() if node.owner)
        return {owner.casefold(): owner for owner, _ in reversed(counts.most_common())}

    def _present_text(self, edit: Edit) -> str:
        """Gives the text from the files, which may be newer than the manifest, or else the inherited text."""
        properties, column = self._projects.of(edit.node), edit.column
        if edit.node.traits.is_term:
            block = TermBlock(properties.docs, edit.node)
            return (block.owner() or edit.node.owner) if edit.field == "owner" else block.meaning()
        if edit.field == "owner":
            return own_owner(properties, edit.node, self._owner_key) or edit.node.owner
        inherited = column.description if column and column.description_kind != "own" else ""
        return Description(properties, edit).own_text() or inherited

    def _check_markup(self, edit: Edit, old: str, new: str) -> None:
        """Refuses an edit of a text whose words are as they were exported, but whose links or formatting are not."""
        key = edit.row.key
        if edit.field != "description" or digest(to_plain(old)) != key.description:
            return
        if markup_digest(self._linker.as_published(old, edit.node)) == key.markup:
            return
        # An audience's export lacks the links to what it hides. An edit that keeps them overwrites nothing.
        links = set(_SITE_LINK.findall(old))
        if not links or not links <= set(_SITE_LINK.findall(new)):
            raise NotWrittenError("conflict: the text's links or formatting have changed in dbt since the export")

    def _write(self, edit: Edit, text: str, versions_alike: set[str]) -> str:
        properties = self._projects.of(edit.node)
        if edit.node.traits.is_term:
            block = TermBlock(properties.docs, edit.node)
            return block.write_owner(text) if edit.field == "owner" else block.write_meaning(text)
        if edit.field == "owner":
            return write_meta(properties, edit.node, self._owner_key, text, versions_alike)
        if edit.field == "certified":
            return write_meta(properties, edit.node, CERTIFIED, text == "yes", versions_alike)
        if edit.field == "sensitive" and edit.column:
            return write_marks(properties, edit.node, edit.column, [text])
        return Description(properties, edit).write(text, versions_alike)

    def _leave(self, edit: Edit, reason: NotWrittenError) -> None:
        self._outcome.leave(f"{edit.title} ({edit.row.place})", reason)

    @cached_property
    def _described_as(self) -> dict[str, dict[tuple[str, str], str]]:
        """The tables and columns for which each text was written, with their titles."""
        places: dict[str, dict[tuple[str, str], str]] = {}
        for node in self._catalog.tables():
            entry_id = self._projects.entry_id(node)
            places.setdefault(node.description.strip(), {})[entry_id, ""] = node.title
            for column in node.columns:
                if column.description_kind == "own":
                    title = f"{node.title}.{column.name}"
                    places.setdefault(column.description.strip(), {})[entry_id, column.name] = title
        return places | {"": {}}


def _new_text(edit: Edit, old: str) -> str | None:
    """Gives the text to write, or None if the project has it already."""
    is_description = edit.field == "description"
    shown = to_plain(old) if is_description else old
    is_inherited = bool(edit.column and edit.column.description_kind != "own")
    was_inherited = edit.row.key.is_inherited
    if edit.typed == shown or (edit.row.encoding and shown == f"'{edit.typed}"):
        return None
    changed_in_dbt = digest(shown) != edit.exported
    if changed_in_dbt and shown.split() == edit.typed.split():
        return None
    if edit.row.encoding and (damage := csv_damage(shown, edit.typed, edit.row.encoding)):
        raise NotWrittenError(damage)
    if changed_in_dbt:
        # A change to an inherited text is no conflict: the edit gives the column its own, and overwrites nothing.
        is_newly_inherited = is_inherited and edit.column and old == edit.column.description
        if not ((not old and was_inherited) or (is_newly_inherited and edit.exported == digest(""))):
            raise NotWrittenError(_CONFLICT)
    if not is_description:
        return " ".join(edit.typed.split())
    if (text := with_edit("" if changed_in_dbt else old, edit.typed)) is None:
        raise NotWrittenError("the text has links or formatting that this edit would lose. Make this edit in dbt")
    return None if text == old else text


def _across_versions(edit: Edit, text: str) -> tuple[str, ...]:
    return edit.node.project, edit.node.kind, edit.node.name, edit.column_name.casefold(), edit.field, text
