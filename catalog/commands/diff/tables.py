"""Compares each table of the new side with its old version, parents first.

A table's SQL is analysed again if any of these differ: its code, its compiled SQL, or its parents' columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from catalog.commands.diff.columns import Reshaping, reshaping, warehouse_differs
from catalog.commands.diff.edits import Edit, Edits
from catalog.commands.diff.evidence import Evidence
from catalog.commands.diff.project_files import seed_header
from catalog.commands.diff.run_noise import without_run_noise
from catalog.commands.diff.shapes import Shapes, listed_columns, shape, sql_of
from catalog.commands.diff.sides import counterparts, relocated
from catalog.commands.diff.template import Template
from catalog.enrich.lineage.comparison import LogicReader, as_table
from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.jobs import Table
from catalog.enrich.lineage.own_queries import text_of_sent_queries
from catalog.enrich.lineage.query_logic import Logic
from catalog.enrich.lineage.templates import Templates
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder
from catalog.model.details import SnapshotDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.settings.lineage import LineageSettings
from catalog.support.frozen import Frozen, replace

Ref = tuple[str, str]


class LogicChange(Frozen, frozen=True):
    columns: tuple[str, ...] = ()
    rows: bool = False
    in_branch: bool = False
    """The edit is in a branch that depends on the run, which a compilation need not show."""
    unknown: bool = False
    """The code changed, but one side of it could not be read."""


@dataclass
class Reading:
    """One query on both sides, each against its own side's tables."""

    was: Logic | None = None
    now: Logic | None = None
    restored: Logic | None = None
    """The new query as if its parents had lost no column. It shows which of those it still uses or selects."""
    sql: tuple[str, str] = ("", "")
    """Old and new, without what only the run made differ."""

    @property
    def flaws(self) -> list[Flaw]:
        """The flaws that are new. One that both sides have is more likely SQL that the tracer misreads."""
        known = {(flaw.kind, flaw.name.casefold()) for flaw in self.was.flaws} if self.was else set()
        return sorted(f for f in self.now.flaws if (f.kind, f.name.casefold()) not in known) if self.now else []


@dataclass
class TableDiff:
    old: Node | None
    new: Node
    edit: Edit = field(default_factory=Edit)
    reading: Reading = field(default_factory=Reading)
    shape: Reshaping = field(default_factory=Reshaping)
    logic: LogicChange = field(default_factory=LogicChange)
    is_rewritten: bool = False
    """Its own code or data differs, and not only what it reads."""
    is_shape_known: bool = True
    """Every column that it lost is in `shape`."""


class Tables:
    def __init__(self, old: Catalog, new: Catalog, settings: LineageSettings) -> None:
        self.old, self.new = old, new
        self.edits, self.evidence = Edits(old, new), Evidence(old, new)
        self.old_reader, self.new_reader = LogicReader(old, settings), LogicReader(new, settings)
        self.before, self.after = Shapes(old, new, self.old_reader), Shapes(new, old, self.new_reader)
        self.templates = Templates(new)
        self.diffs: dict[str, TableDiff] = {}
        self._reshaped: set[str] = set()
        for node in (new.nodes[id_] for id_ in new.graph.order):
            if node.is_table:
                self.diffs[node.id] = self._compared(old.nodes.get(node.id), node)

    def has_new_inputs(self, old: Node | Test | None, new: Node | Test) -> bool:
        """Tells whether a model or a test is new, or its parents or their columns changed."""
        return old is None or set(old.parents) != set(new.parents) or not self._reshaped.isdisjoint(new.parents)

    def read(self, old: Node | Test | None, new: Node | Test, sql: tuple[str, str] | None = None) -> Reading:
        sql = sql or (sql_of(old) if old else "", sql_of(new))
        sql = self._without_places(sql[0], new), self._without_places(sql[1], new)
        parents, same_as = self.after.parents(new), dict(self._earlier_names(old, new))
        reading = Reading(sql=sql, now=self.new_reader.logic(new, sql[1], parents, same_as))
        reading.was = self.old_reader.logic(old, sql[0], self.before.parents(old)) if old else None
        restored = [self._with_lost(parent) for parent in parents]
        reading.restored = self.new_reader.logic(new, sql[1], restored, same_as) if restored != parents else reading.now
        return reading

    def _without_places(self, sql: str, item: Node | Test) -> str:
        """Takes the run's schema out of a table's name that stands in a string, as `union_relations` writes it."""
        for side in (self.old, self.new):
            for id_ in (item.id, *item.parents):
                if (node := side.nodes.get(id_)) and node.relation and node.relation.quoted:
                    sql = sql.replace(f"'{node.relation.quoted}'", f"'{node.relation.name}'")
        return sql

    def _compared(self, old: Node | None, new: Node) -> TableDiff:
        if old is None:
            diff = TableDiff(None, new, reading=self.read(None, new), is_rewritten=True)
            table = shape(new, diff.reading.now, seed_header(new, self.new) or listed_columns(new))
            if self._may_have_more_columns(new):
                table = as_table(new, table.columns, has_more=True)
            self.after.tables[new.id] = table
            return diff
        diff = TableDiff(old, new, self.edits.of(old, new))
        has_new_inputs = self.has_new_inputs(old, new)
        is_redeclared = bool(declared := _declared(new)) and _declared(old) != declared
        diff.is_rewritten = diff.edit.touches_code or self._compiles_differently(old, diff, has_new_inputs)
        if not (diff.is_rewritten or has_new_inputs or is_redeclared or warehouse_differs(old, new)):
            return diff
        if new.is_derived:
            diff.reading = self._without_noise(old, new)
        before, after = self._shapes(old, diff)
        self.before.tables[new.id], self.after.tables[new.id] = before, after
        was, now = diff.reading.was, diff.reading.now
        has_same_rest = bool(was and now and was.rest == now.rest and before.is_open and after.is_open)
        if has_same_rest or not (before.is_open or after.is_open):
            diff.shape = reshaping(old, new, before.columns, after.columns, was, now)
        elif new.is_derived and not (was or now or diff.is_rewritten):
            return diff
        else:
            diff.is_shape_known = False
        if new.is_loaded and new.parents:
            diff.shape = self.diffs[new.parents[0]].shape if new.parents[0] in self.diffs else diff.shape
        if before.columns != after.columns or diff.shape.lost or not diff.is_shape_known:
            self._reshaped.add(new.id)
        if new.is_derived:
            diff.logic = self._logic_change(old, diff)
        return diff

    def _may_have_more_columns(self, node: Node) -> bool:
        """Jinja that asks the warehouse for its columns may get no answer outside a build, and then writes fewer.

        A query on the model's own table is for its incremental filter.
        """
        asks = not self.evidence.ran(node) and Template(self.new, node).runs_query
        return asks and not text_of_sent_queries(self.templates, node)

    def _shapes(self, old: Node, diff: TableDiff) -> tuple[Table, Table]:
        new, reading = diff.new, diff.reading
        if new.is_loaded and new.parents and old.parents:
            before, after = self.before.parents(old)[0], self.after.parents(new)[0]
            return as_table(old, before.columns, before.is_open), as_table(new, after.columns, after.is_open)
        old_listed, new_listed = listed_columns(old), listed_columns(new)
        is_current = self.evidence.is_listed_anew(new) or warehouse_differs(old, new) or not new.is_catalogued
        if new.traits.is_file and diff.is_rewritten:
            old_listed = seed_header(old, self.old) or old_listed
            new_listed = seed_header(new, self.new) or (new_listed if is_current else None)
        elif not is_current and diff.is_rewritten:
            new_listed = None
        elif not diff.is_rewritten and not reading.now:
            old_listed, new_listed = old_listed or new_listed, new_listed or old_listed
        if reading.was and reading.now and reading.was.rest == reading.now.rest and not (old_listed and new_listed):
            old_listed = new_listed = None
        return shape(old, reading.was, old_listed), shape(new, reading.now, new_listed)

    def _compiles_differently(self, old: Node, diff: TableDiff, has_new_inputs: bool) -> bool:
        """Tells whether unedited code gives other SQL, as it does under another `var`."""
        new = diff.new
        was, now = sql_of(old), sql_of(new)
        if not was or not now:
            # The new side would have borrowed the old SQL, had that been made from the same `vars` and tables.
            return bool(was)
        pairs = counterparts(self.old, old, self.new, new) | {new.id: new.id}
        if was == now or relocated(was, pairs, self.old, self.new) == now:
            return False
        before, after = Template(self.old, old), Template(self.new, new)
        if after.depends_on_run and not (after.reads_variables or has_new_inputs or diff.edit.options):
            return False
        quiet = without_run_noise(before, after)
        return not (before.compiles_like(after) or (quiet and before.keys_of(quiet[0]) == after.keys_of(quiet[1])))

    def _without_noise(self, old: Node, new: Node) -> Reading:
        if (
            sql_of(old)
            and sql_of(new)
            and (quiet := without_run_noise(Template(self.old, old), Template(self.new, new)))
        ):
            reading = self.read(old, new, quiet)
            if reading.was and reading.now:
                return reading
        return self.read(old, new)

    def _logic_change(self, old: Node, diff: TableDiff) -> LogicChange:
        reading = diff.reading
        # A column that its parent lost would read as changed logic. That is the parent's change.
        is_lacking = any(flaw.kind in ("missing", "unmatched") for flaw in reading.flaws)
        was, now = reading.was, reading.restored if is_lacking or self.has_open_parent(diff.new) else reading.now
        gone = set(old.parents) - set(diff.new.parents)
        is_cut_off = any(id_ not in self.new.nodes or id_ in old.undeclared_parents for id_ in gone)
        is_orphaned = is_cut_off and not diff.edit.touches_code
        if is_orphaned or (any(flaw.kind == "uneven" for flaw in reading.flaws) and not diff.is_rewritten):
            return LogicChange()
        before, after = Template(self.old, old), Template(self.new, diff.new)
        is_alike = all(self.before.of(id_).is_open == self.after.of(id_).is_open for id_ in self._kept(old, diff.new))
        if not was or not now or not is_alike:
            return LogicChange(unknown=diff.is_rewritten and not before.compiles_like(after))
        finder = ColumnFinder(was.columns)
        earlier = {name: old_name for old_name, name in diff.shape.renamed.items()}
        lacking = {flaw.name for flaw in now.flaws - was.flaws if flaw.kind == "missing"}
        columns = tuple(
            name
            for name, fingerprint in now.columns.items()
            if name not in lacking
            if (found := finder.find(earlier.get(name, name))) and was.columns[found] != fingerprint
        )
        rows = was.rows != now.rows
        shows = rows or list(was.columns.items()) != list(now.columns.items())
        in_branch = before.incremental_branches != after.incremental_branches or (
            not shows and before.all_branches != after.all_branches
        )
        is_unseen = not (was.is_whole and now.is_whole) and diff.is_rewritten and not before.compiles_like(after)
        return LogicChange(columns, rows, in_branch, unknown=(is_unseen or was.rest != now.rest) and not rows)

    def has_open_parent(self, item: Node | Test) -> bool:
        return any(parent.is_open for parent in self.after.parents(item))

    def _kept(self, old: Node, new: Node) -> Iterator[str]:
        return (id_ for id_ in new.parents if id_ in old.parents and self.new.nodes[id_].is_table)

    def _with_lost(self, table: Table) -> Table:
        diff = self.diffs.get(table.id)
        if not diff or not (lost := [name for name in diff.shape.lost if "." not in name]):
            return table
        return replace(table, columns=(*table.columns, *lost))

    def _earlier_names(self, old: Node | Test | None, new: Node | Test) -> Iterator[tuple[Ref, Ref]]:
        for id_, earlier in counterparts(self.old, old, self.new, new).items() if old else ():
            yield (id_, ""), (earlier, "")
            for was, now in self.diffs[id_].shape.renamed.items() if id_ in self.diffs else ():
                yield (id_, now), (earlier, was)


def _declared(node: Node) -> list[str] | None:
    """Lists the columns that a table's configuration decides: a contract's, or those that dbt adds to a snapshot."""
    if isinstance(node.details, SnapshotDetails):
        return list(node.details.added_columns)
    return [column.name for column in node.columns if column.declared] if node.has_contract else None
