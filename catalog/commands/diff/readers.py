"""Checks that each model, test and semantic model still fits the tables upstream of it."""

from collections.abc import Iterator

from catalog.commands.diff.changes import Change, change_to, label
from catalog.commands.diff.columns import missing, top_level
from catalog.commands.diff.earlier_rows import EarlierRows
from catalog.commands.diff.kept_tables import KeptTable, newly_read
from catalog.commands.diff.mentions import describe_test
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.sides import counterparts
from catalog.commands.diff.tables import Reading, TableDiff, Tables
from catalog.commands.diff.template import Template
from catalog.commands.diff.tokens import words
from catalog.enrich.lineage.query_logic import Logic
from catalog.model.details import SemanticModelDetails, SnapshotDetails
from catalog.model.lineage import HIDDEN_VALUE
from catalog.model.nodes import Node
from catalog.model.tests import Test

_FLAWS = {
    "missing": "It uses {}, but no table that it reads has such a column.",
    "unmatched": "Its `*` excludes or replaces {}, but no table that it reads has such a column.",
    "ambiguous": "It uses {} without a table's name, and more than one of its tables now has that column.",
    "repeated": "It selects {} twice.",
    "uneven": "The branches of its union no longer have the same number of columns.",
    "surplus": "It takes columns by position, and none is left for {}.",
    "crossed": "It takes columns by position, so other values now land in {}.",
}


class Readers:
    def __init__(self, tables: Tables, reach: Reach, earlier_rows: EarlierRows) -> None:
        self._tables, self._reach, self._evidence = tables, reach, tables.evidence
        self._earlier_rows = earlier_rows

    def broken(self) -> Iterator[Change]:
        """Finds what no longer fits its parents. A column that a parent lost is reported on that parent instead."""
        old, new = self._tables.old, self._tables.new
        for node in new.nodes.values():
            texts = self._of_table(self._tables.diffs[node.id]) if node.is_table else self._of_consumer(node)
            if text := " ".join(texts):
                yield change_to(node, "reader_broken", text, self._reach.affected(node.id), [label(node)])
        for test in new.tests.values():
            if test.table_ids and (names := self._lacking_in_test(old.tests.get(test.id), test)):
                table = new.nodes[test.table_ids[0]]
                text = f"The test {quoted(test.short_name)} names {quoted_list(names)}, but there is no such column."
                yield change_to(table, "reader_broken", text, (), [describe_test(test)], column=", ".join(names))

    def _of_table(self, diff: TableDiff) -> Iterator[str]:
        node, now = diff.new, diff.reading.now
        flaws = self._unexplained(node, diff.reading)
        if diff.logic.columns and not diff.is_rewritten and self._only_reordered(node):
            flaws["crossed"] = list(diff.logic.columns)
        if flaws.keys() & {"missing", "unmatched", "ambiguous"} and Template(self._tables.new, node).takes_values:
            flaws = {kind: self._public(node, names) for kind, names in flaws.items()}
        yield from (_FLAWS[kind].format(quoted_list(names)) for kind, names in flaws.items())
        if lacking := self._public(node, self._reach.branches.newly_lacking(diff)):
            yield f"Its incremental branch uses {quoted_list(lacking)}, but no table that it reads has such a column."
        elif lacking := self._public(node, self._earlier_rows.newly_lacking(diff)):
            yield f"It reads {quoted_list(lacking)} from its own earlier rows, but it makes no such column."
        if unbuilt := self._awaiting_full_refresh(diff):
            yield f"It needs {quoted_list(unbuilt)}, which production's table lacks until a `--full-refresh`."
        if not now or now.rest or self._evidence.ran(node):
            return
        if node.has_contract:
            yield from self._against_contract(node, now)
        if (diff.old is None or diff.edit.options) and node.materialized in ("incremental", "snapshot"):
            details = node.details
            keys = [details.updated_at, *details.check_columns] if isinstance(details, SnapshotDetails) else []
            named = [name for name in (*node.unique_key, *keys) if name.isidentifier() and name != "all"]
            if lacking := missing(named, [*now.columns, *diff.shape.lost]):
                yield f"Its configuration names {quoted_list(lacking)}, which its SQL does not select."

    def _awaiting_full_refresh(self, diff: TableDiff) -> list[str]:
        if not (diff.is_rewritten or diff.edit.options):
            return []
        kept = KeptTable(self._tables, diff)
        own = kept.starts_to_fail_on() or self._earlier_rows.newly_read(diff, kept.left_out())
        return [*own, *newly_read(self._tables, diff)]

    def _against_contract(self, node: Node, now: Logic) -> Iterator[str]:
        declared = top_level(column for column in node.columns if column.declared)
        if lacking := missing(declared, now.columns):
            yield f"Its contract lists {quoted_list(lacking)}, which its SQL does not select."
        if extra := missing(now.columns, declared):
            yield f"Its SQL selects {quoted_list(extra)}, which its contract does not list."
        types = {column.name.casefold(): column.declared_type for column in node.columns}
        casts = [(name, types.get(name.casefold()), cast) for name, cast in now.casts.items()]
        compare = self._tables.new_reader.type_change
        if unlike := [name for name, type_, cast in casts if type_ and compare(node, type_, cast) == "other"]:
            yield f"Its SQL casts {quoted_list(unlike)} to another type than its contract says."

    def _unexplained(self, item: Node | Test, reading: Reading) -> dict[str, list[str]]:
        """Gives the names in each kind of flaw, without those that the lost columns of its parents explain."""
        found: dict[str, list[str]] = {}
        has_run = self._evidence.ran(item)
        for flaw in reading.flaws:
            is_explained = (
                flaw.kind in ("missing", "unmatched") and reading.restored and flaw not in reading.restored.flaws
            )
            if flaw.kind == "crossed" or (flaw.kind in _FLAWS and not (is_explained or has_run)):
                found.setdefault(flaw.kind, []).append(flaw.name)
        return found

    def _only_reordered(self, node: Node) -> bool:
        shapes = [self._tables.diffs[id_].shape for id_ in node.parents if id_ in self._tables.diffs]
        return any(shape.moved for shape in shapes) and not any(shape.lost or shape.added for shape in shapes)

    def _public(self, node: Node, names: list[str]) -> list[str]:
        """Hides each name that only a `var` or the environment can have written."""
        if not names:
            return []
        old = self._tables.old.nodes.get(node.id)
        parents = [*self._tables.after.parents(node), *(self._tables.before.parents(old) if old else ())]
        texts = [*Template(self._tables.new, node).keys, *(column for parent in parents for column in parent.columns)]
        public = words(" ".join(texts))
        return list(dict.fromkeys(name if words(name) <= public else HIDDEN_VALUE for name in names))

    def _of_consumer(self, node: Node) -> Iterator[str]:
        tables = self._tables
        old = tables.old.nodes.get(node.id)
        is_same = old is not None and (old.details, old.parents) == (node.details, node.parents)
        if isinstance(node.details, SemanticModelDetails) and not is_same and (names := self._newly_lacking(old, node)):
            yield f"It names {quoted_list(names)}, which its table does not have."
        pairs = counterparts(tables.old, old, tables.new, node) if old and node.traits.is_dashboard else {}
        for id_, earlier in pairs.items():
            is_other_version = id_ != earlier and tables.new.nodes[id_].version and not tables.after.of(id_).is_open
            if is_other_version and (lost := missing(tables.before.of(earlier).columns, tables.after.of(id_).columns)):
                yield f"It now reads {quoted(tables.new.nodes[id_].title)}, which lacks {quoted_list(lost)}."

    def _lacking_in_test(self, old: Test | None, test: Test) -> list[str]:
        if self._evidence.ran(test) or test.kind == "unit":
            return []
        if test.kind == "generic":
            is_same = old and (old.parents, old.arguments, old.where) == (test.parents, test.arguments, test.where)
            return [] if is_same else self._newly_lacking(old, test)
        if (
            old
            and old.code
            and test.code
            and old.code.source == test.code.source
            and not self._tables.has_new_inputs(old, test)
        ):
            return []
        flaws = self._unexplained(test, self._reach.reading_of(test.id))
        public = words(test.code.source if test.code else "")
        names = (name for kind in ("missing", "ambiguous") for name in flaws.get(kind, ()))
        return [name if words(name) <= public else HIDDEN_VALUE for name in names]

    def _newly_lacking(self, old: Node | Test | None, new: Node | Test) -> list[str]:
        tables = self._tables
        known = {
            name
            for id_, sql in (_expressions(old) if old else ())
            for name in tables.old_reader.missing_from(tables.before.of(id_), new, sql)
        }
        found = {
            name: None
            for id_, sql in _expressions(new)
            if id_ in tables.diffs
            for name in missing(
                tables.new_reader.missing_from(tables.after.of(id_), new, sql), tables.diffs[id_].shape.lost
            )
        }
        return missing(found, known)


def _expressions(item: Node | Test) -> Iterator[tuple[str, str]]:
    """Gives the SQL in a generic test or a semantic model, each with the table that it is about."""
    if isinstance(item, Test):
        expression = item.arguments.get("expression") if not item.columns else None
        texts = [(item.table_id, str(one)) for one in (*item.columns, item.where, expression) if one]
        texts += [(item.to_id, item.to_column)] if item.to_id and item.to_column else []
        yield from ((id_, sql) for id_, sql in texts if id_ and "{{" not in sql)
    elif isinstance(item.details, SemanticModelDetails):
        yield from ((id_, one.expression or one.name) for id_ in item.parents for one in item.details.fields)
