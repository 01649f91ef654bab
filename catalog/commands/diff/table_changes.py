"""What changed in one table's columns, logic and configuration."""

from collections.abc import Iterable, Iterator
from functools import partial

from catalog.commands.diff.changes import Affected, Change, ChangeKind, change_to, label
from catalog.commands.diff.columns import retyped
from catalog.commands.diff.earlier_rows import EarlierRows
from catalog.commands.diff.edits import SEED_OPTIONS, WRITING_OPTIONS
from catalog.commands.diff.excerpts import Excerpts, Pair
from catalog.commands.diff.kept_tables import KeptTable
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.places import PLACE_OPTIONS
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.sides import counterparts
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.tokens import sql_tokens
from catalog.model.columns import ColumnFinder
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_COLUMNS_ONE_BY_ONE = 20
MAY_DIFFER = ", so its rows may differ."
ANY_MAY_DIFFER = " One side has no SQL that can be traced in full, so any column may differ."
"""What artifacts can only suspect. A review takes both out once it has compared the data."""
_FRESHNESS_OPTIONS = ("freshness", "loaded_at_field", "loaded_at_query")


class TableChanges:
    def __init__(
        self, tables: Tables, reach: Reach, excerpts: Excerpts, earlier_rows: EarlierRows, weakened: Iterable[Change]
    ) -> None:
        """An option that is behind one of the `weakened` safeguards has that entry, and gets no second one."""
        self._tables, self._reach, self._excerpts = tables, reach, excerpts
        self._earlier_rows = earlier_rows
        self._reported = {
            (change.id, option)
            for change in weakened
            for option in (_FRESHNESS_OPTIONS if change.before == "freshness" else [change.before])
        }

    def of(self, old: Node, diff: TableDiff) -> Iterator[Change]:
        yield from self._columns(diff)
        yield from self._spellings(diff)
        yield from self._types(old, diff)
        yield from self._logic(old, diff)
        yield from self._versions(old, diff.new)
        yield from self._configuration(old, diff)

    def _columns(self, diff: TableDiff) -> Iterator[Change]:
        node, shape = diff.new, diff.shape
        kept, failing = KeptTable(self._tables, diff), self._earlier_rows.failing_columns(diff)
        for name in shape.lost:
            affected, users = self._reach.of_lost_column(node.id, name)
            now = shape.renamed.get(name)
            effect = kept.on_loss(name, is_renamed=bool(now))
            users += kept.next_run if {name, now} & failing else effect.users
            if now:
                text = f"Column {quoted(name)} was renamed to {quoted(now)}.{effect.text}"
                yield change_to(node, "column_renamed", text, affected, users, column=name, before=name, after=now)
            else:
                text = f"Column {quoted(name)} was removed.{effect.text}"
                yield change_to(node, "column_removed", text, affected, users, column=name)
        for name in shape.added:
            effect = kept.on_addition(name, partial(self._reach.users_of_new_column, node.id, name))
            users = [*effect.users, *kept.next_run * (name in failing)]
            yield change_to(
                node, "column_added", f"Column {quoted(name)} was added.{effect.text}", (), users, column=name
            )
        if shape.moved:
            yield change_to(node, "columns_reordered", f"These columns changed places: {quoted_list(shape.moved)}.")

    def _spellings(self, diff: TableDiff) -> Iterator[Change]:
        """Reports a column whose letter case changed by quoting, on a warehouse where that renames it."""
        node, was, now = diff.new, diff.reading.was, diff.reading.now
        if not (was and now and diff.is_rewritten and self._tables.new_reader.minds_case(node)):
            return
        finder = ColumnFinder(now.columns)
        respelt = {name: found for name in was.columns if (found := finder.find(name)) and found != name}
        if not respelt:
            return
        old_keys, new_keys = ({token.key for token in sql_tokens(sql)} for sql in diff.reading.sql)
        requoted = old_keys ^ new_keys
        followers = {label(one.new) for one in self._tables.diffs.values() if one.edit.source}
        for name, found in respelt.items():
            if f'"{name}"' in requoted or f'"{found}"' in requoted:
                text = f"Column {quoted(name)} was renamed to {quoted(found)}."
                users = set(self._reach.users_of_values(node.id, name)) - followers
                affected = self._reach.affected(node.id, [name])
                yield change_to(node, "column_renamed", text, affected, users, column=name, before=name, after=found)

    def _types(self, old: Node, diff: TableDiff) -> Iterator[Change]:
        node, reading, kept = diff.new, diff.reading, KeptTable(self._tables, diff)
        for one in retyped(old, node, diff.shape.renamed, reading.was, reading.now, self._tables.new_reader):
            verb = "was widened" if one.is_wider else "changed type"
            effect = kept.on_retyping(one)
            text = f"Column {quoted(one.column)} {verb} from {quoted(one.before)} to {quoted(one.after)}.{effect.text}"
            users = [*effect.users, *([] if one.is_wider else self._reach.users_of_values(node.id, one.column))]
            affected = self._reach.affected(node.id, [one.column])
            yield change_to(
                node, "column_retyped", text, affected, users, column=one.column, before=one.before, after=one.after
            )

    def _logic(self, old: Node, diff: TableDiff) -> Iterator[Change]:
        node, logic, reach, excerpts = diff.new, diff.logic, self._reach, self._excerpts

        def change(kind: ChangeKind, text: str, affected: tuple[Affected, ...], sql: Pair, column: str = "") -> Change:
            return change_to(node, kind, text, affected, column=column, before=sql[0], after=sql[1], is_sql=True)

        if node.traits.is_file and diff.edit.source:
            if diff.shape.lost or diff.shape.added:
                text = "The seed's other columns may have changed too: dbt keeps only a checksum of the file."
                yield change_to(node, "logic_changed", text, _uncertain(reach.affected(node.id)))
            else:
                yield change_to(node, "rows_changed", "The seed's data changed.", reach.affected(node.id))
        if logic.unknown:
            text = f"Its code changed.{ANY_MAY_DIFFER}"
            yield change("logic_changed", text, _uncertain(reach.affected(node.id)), excerpts.code(diff))
        if logic.rows or logic.in_branch:
            what = "A branch that not every run takes" if logic.in_branch else "A filter, join or grouping"
            yield change("rows_changed", f"{what} changed{MAY_DIFFER}", reach.affected(node.id), excerpts.rows(diff))
        if len(logic.columns) > _COLUMNS_ONE_BY_ONE:
            text = f"These columns are computed differently: {quoted_list(logic.columns)}."
            yield change("logic_changed", text, reach.affected(node.id, logic.columns), excerpts.code(diff))
            return
        for name in logic.columns:
            text = f"Column {quoted(name)} is computed differently."
            yield change(
                "column_logic_changed", text, reach.affected(node.id, [name]), excerpts.column(diff, name), name
            )

    def _versions(self, old: Node, new: Node) -> Iterator[Change]:
        """A new `latest_version` moves every unpinned `ref` to another table, with no edit to its reader."""
        before, after = self._tables.old, self._tables.new
        for id_, earlier in counterparts(before, old, after, new).items():
            if id_ != earlier:
                text = (
                    f"It now reads {quoted(after.nodes[id_].title)} in place of {quoted(before.nodes[earlier].title)}."
                )
                yield change_to(new, "rows_changed", text, self._reach.affected(new.id))

    def _configuration(self, old: Node, diff: TableDiff) -> Iterator[Change]:
        new = diff.new
        options = [name for name in diff.edit.options if name not in PLACE_OPTIONS]
        if not (options := [name for name in options if (new.id, name) not in self._reported]):
            return
        text, users = f"Its configuration changed: {quoted_list(options)}.", []
        if "materialized" in options:
            text += f" It was built as {quoted(old.materialized)}, and now as {quoted(new.materialized)}."
            users += self._reach.readers_of_place(old) if new.materialized == "ephemeral" else []
        if "access" in options and new.config.get("access") != "public":
            users += (child for child in self._reach.query.child_nodes(new.id) if _is_foreign_ref(child, new))
        kept_rows = {old.materialized, new.materialized} & {"incremental"} if "materialized" in options else set()
        changes_data = bool(kept_rows) or not (WRITING_OPTIONS | SEED_OPTIONS).isdisjoint(options)
        affected = self._reach.affected(new.id) if changes_data else self._reach.downstream(users)
        yield change_to(new, "config_changed", text, affected, map(label, users))


def _is_foreign_ref(child: Node, parent: Node) -> bool:
    return child.project != parent.project and not child.is_loaded


def _uncertain(affected: tuple[Affected, ...]) -> tuple[Affected, ...]:
    return tuple(replace(one, certain=False) for one in affected)
