"""Names the macro or the `var` behind the changes to models that nobody edited."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from catalog.commands.diff.changes import Cause, Change
from catalog.commands.diff.project_files import changed_variables, own_folder, variables
from catalog.commands.diff.shapes import sql_of
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import VARIABLE, Template, variables_in
from catalog.commands.diff.tokens import config_arguments, template_keys, words
from catalog.commands.diff.var_traces import by_position, by_value
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_OF_THE_LOGIC = ("column_logic_changed", "rows_changed", "logic_changed")
_OF_THE_SQL = (
    *_OF_THE_LOGIC,
    "column_added",
    "column_removed",
    "column_renamed",
    "column_retyped",
    "columns_reordered",
)


def with_causes(changes: Sequence[Change], tables: Tables, uncompiled: set[str]) -> Iterator[Change]:
    """Adds the causes. `uncompiled` has the models whose SQL one side borrowed from the other."""
    causes = _Causes(tables, uncompiled)
    for change in changes:
        diff = tables.diffs.get(change.id)
        if cause := causes.of(change):
            yield replace(change, cause=cause, explanation=f"{change.explanation} {cause.sentence}")
        elif change.kind in _OF_THE_LOGIC and change.is_sql and diff and not diff.edit.source:
            yield replace(change, explanation=f"{change.explanation} Its code is the same, but what it reads is not.")
        else:
            yield change


class _Causes:
    """Artifacts hold no `vars`. Two checkouts show which changed, and otherwise the compiled SQL has to."""

    def __init__(self, tables: Tables, uncompiled: set[str]) -> None:
        self._tables, self._uncompiled = tables, uncompiled
        self._values = cache(variables)
        self._template = cache(lambda id_: Template(tables.new, tables.new.nodes[id_]))
        unedited = [diff for diff in tables.diffs.values() if diff.old and not (diff.edit.source or diff.edit.macros)]
        self._unedited = [diff for diff in unedited if diff.new.code]
        self._suspects = {diff.new.id: self._suspects_in(diff) for diff in self._unedited if diff.is_rewritten}
        self._changed = {
            name for cause in self._suspects.values() if cause and cause.is_certain for name in cause.names
        }
        self._changed |= set(self._switched_off())
        self._of_sql: dict[str, Cause | None] = {}
        for diff in tables.diffs.values():
            self._of_sql[diff.new.id] = self._of_table(diff)

    def of(self, change: Change) -> Cause | None:
        old, new = self._tables.old, self._tables.new
        if change.kind in _OF_THE_SQL:
            return self._of_sql.get(change.id)
        if change.kind in ("table_added", "table_removed"):
            node = (new if change.kind == "table_added" else old).nodes[change.id]
            return self._of_options(node, ["enabled"], has_changed=False)
        if change.kind == "config_changed" and (diff := self._tables.diffs[change.id]).old:
            options = diff.edit.options
            if all(_as_written(diff.old, name) == _as_written(diff.new, name) for name in options):
                return self._of_options(diff.new, options, has_changed=True)
        return None

    def _of_table(self, diff: TableDiff) -> Cause | None:
        """Must be called on parents first, as a table that changed only through its parents takes their cause."""
        if not diff.old or diff.edit.source:
            return None
        if diff.edit.macros:
            return Cause("macro", tuple(id_.rpartition(".")[2] for id_ in diff.edit.macros))
        own = self._suspects.get(diff.new.id)
        if own and (names := sorted(self._changed.intersection(own.names))):
            return Cause("var", tuple(names))
        if inherited := {self._of_sql.get(id_) for id_ in self._changed_parents(diff)}:
            return inherited.pop() if len(inherited) == 1 else None
        return own

    def _switched_off(self) -> Iterator[str]:
        """Gives the `vars` that enabled a table which is gone, and that are false now."""
        for node in self._tables.old.tables():
            written = () if node.id in self._tables.new.nodes else _as_written(node, "enabled")
            if len(names := variables_in(written)) == 1 and "not" not in words(" ".join(written)):
                yield from (name for name in names if self._set_for(node).get(name) is False)

    def _changed_parents(self, diff: TableDiff) -> Iterator[str]:
        """Gives the parents that can give a model other SQL or columns. dbt writes an ephemeral one into its SQL."""
        for parent in filter(None, map(self._tables.diffs.get, diff.new.parents)):
            is_inlined = parent.new.materialized == "ephemeral" and parent.is_rewritten
            if is_inlined or not parent.old or parent.shape.lost or parent.shape.added or parent.shape.moved:
                yield parent.new.id

    def _suspects_in(self, diff: TableDiff) -> Cause | None:
        """Gives the `vars` that can have given an unedited model other SQL."""
        template = self._template(diff.new.id)
        if not template.reads_variables:
            return None
        if names := template.may_read(self._edited(diff.new), self._set_for(diff.new)):
            return Cause("var", tuple(sorted(names)))
        assert diff.old
        was, now = sql_of(diff.old), sql_of(diff.new)
        values = {name: value for name, value in self._set_for(diff.new).items() if name in template.variables}
        changed, unchanged = by_value(values, was, now) if was and now else (set(), set())
        if changed:
            return Cause("var", tuple(sorted(changed)))
        names = template.variables - unchanged - self._unchanged
        if written := self._writers(diff.old, diff) & names:
            names = written
        elif any(self._changed_parents(diff)):
            return Cause("var", tuple(sorted(names)), is_certain=False) if names else None
        is_certain = len(names) == 1 and not template.computes_variables
        if len(names) > 1:
            # Packages' macros read many that no project sets.
            names = names.intersection(self._set_for(diff.new)) or names
        return Cause("var", tuple(sorted(names)), is_certain) if names else None

    def _writers(self, old: Node, diff: TableDiff) -> set[str]:
        before, after = Template(self._tables.old, old), self._template(diff.new.id)
        was, now = diff.reading.sql
        return by_position(after, before.keys_of(was), after.keys_of(now)) if was and now else set()

    @cached_property
    def _unchanged(self) -> set[str]:
        """The `vars` that cannot have changed, as a model that prints their value has the same SQL on both sides."""
        same = (diff for diff in self._unedited if not diff.is_rewritten and diff.new.id not in self._uncompiled)
        return {
            name
            for diff in same
            if diff.new.package == diff.new.project and diff.new.code and VARIABLE.search(diff.new.code.source)
            for name in self._template(diff.new.id).variables_written
        }

    def _of_options(self, node: Node, options: Sequence[str], has_changed: bool) -> Cause | None:
        """Finds the `var` behind some options. `has_changed` says that unedited Jinja gave them other values."""
        read = variables_in(key for name in options for key in _as_written(node, name))
        if not read:
            return None
        if names := read & (self._changed | self._edited(node)):
            return Cause("var", tuple(sorted(names)))
        return Cause("var", tuple(sorted(read)), len(read) == 1) if has_changed else None

    def _set_for(self, node: Node) -> dict[str, object]:
        project = self._tables.new.projects.get(node.project)
        return self._values(project.folder if project else "", node.package) or {}

    def _edited(self, node: Node) -> set[str]:
        """Gives the `vars` that differ between two checkouts' dbt_project.yml. Empty without both."""
        old, new = self._tables.old, self._tables.new
        if node.project not in old.projects or not (node.project in new.projects and new.project_of(node).folder):
            return set()
        was, now = self._values(own_folder(old, node, new), node.package), self._set_for(node)
        return set() if was is None else changed_variables(was, now)


def _as_written(node: Node, option: str) -> tuple[str, ...]:
    """Gives an option before Jinja, from the model's `config()` call or else from YAML."""
    if argument := config_arguments(node.code.source if node.code else "").get(option):
        return (argument,)
    return template_keys(str(node.unrendered_config.get(option, "")))
