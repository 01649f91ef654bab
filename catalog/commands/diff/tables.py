"""Each table of the new side beside its old self, parents first."""

from collections.abc import Iterable, Mapping

from catalog.commands.diff.columns import Reshaping, missing, reshaping, warehouse_differs
from catalog.commands.diff.edits import Edit, Edits
from catalog.commands.diff.run_noise import Template, without_run_noise
from catalog.commands.diff.sides import with_warehouse_columns
from catalog.enrich.lineage.logic import Logic, logic_of
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Node
from catalog.settings.lineage import LineageSettings
from catalog.support.frozen import Frozen, replace


class LogicChange(Frozen, frozen=True):
    columns: tuple[str, ...] = ()
    rows: bool = False
    in_branch: bool = False
    """The edit is in a branch that depends on the run, which a compilation need not show."""
    unknown: bool = False
    """The code changed, but one side of it could not be read."""


class TableDiff(Frozen, frozen=True):
    old: Node
    new: Node
    edit: Edit
    shape: Reshaping
    logic: LogicChange


class Tables:
    """Compares each table with its old self.

    `diffs` has the tables that both sides hold.

    `with_lost` is the new side as if no column had been taken away. Its lineage shows who still names those.
    """

    def __init__(self, old: Catalog, new: Catalog, settings: LineageSettings) -> None:
        self._old, self._new, self._settings = old, new, settings
        self._edits = Edits(old, new)
        self._actual = dict(new.nodes)
        self.with_lost = dict(new.nodes)
        self.diffs: dict[str, TableDiff] = {}
        for id_ in new.graph.order:
            if new.nodes[id_].is_table:
                self._visit(new.nodes[id_])

    def _visit(self, node: Node) -> None:
        above = [self.diffs[id_].shape for id_ in node.parents if id_ in self.diffs]
        lost_above = any(shape.lost for shape in above)
        restored = self._logic(self._new, self.with_lost, node) if lost_above else None
        old = self._old.nodes.get(node.id)
        if not old:
            self._store(node, Reshaping(), restored)
            return
        edit = self._edits.of(old, node)
        shape, change, logic = Reshaping(), LogicChange(), None
        if edit.touches_code or any(one.lost or one.gained for one in above) or warehouse_differs(old, node):
            was, now = self._without_noise(old, node) if edit.touches_code else (old, node)
            old_logic = self._logic(self._old, self._old.nodes, was)
            logic = self._logic(self._new, self._actual, now)
            renamed = {name.casefold(): to for one in above for name, to in one.renamed.items()}
            shape = reshaping(old, node, old_logic, logic or restored, renamed)
            if edit.touches_code and node.kind != "seed":
                # A column that its parent lost would read as changed logic. That is the parent's change.
                compared = self._logic(self._new, self.with_lost, now) if lost_above else logic
                change = self._logic_change(old, node, old_logic, compared)
        self.diffs[node.id] = TableDiff(old, node, edit, shape, change)
        if not lost_above and (shape.lost or shape.gained or any(one.gained for one in above)):
            restored = self._logic(self._new, self.with_lost, node)
        self._store(node, shape, restored)

    def _store(self, node: Node, shape: Reshaping, logic: Logic | None) -> None:
        """Sets its columns right for its children, whatever an old catalog.json says."""
        if shape.lost or shape.gained:
            kept = set(missing((column.name for column in node.columns), shape.lost))
            columns = (*(column for column in node.columns if column.name in kept), *_made(missing(shape.gained, kept)))
            node = self._actual[node.id] = replace(node, columns=columns)
            node = replace(node, columns=(*columns, *_made(shape.lost)))
            if node.lineage:
                formulas = {name: one for name, one in node.lineage.formulas.items() if name in kept}
                node = replace(node, lineage=replace(node.lineage, formulas=formulas))
        if logic and node.lineage:
            finder = ColumnFinder(column.name for column in node.columns)
            edges = tuple(
                replace(edge, to_column=finder.find(edge.to_column) or edge.to_column) for edge in logic.edges
            )
            node = replace(node, lineage=replace(node.lineage, status="traced", edges=edges))
        self.with_lost[node.id] = node

    def _without_noise(self, old: Node, new: Node) -> tuple[Node, Node]:
        if not (old.code and new.code and old.code.compiled and new.code.compiled and new.code.language == "sql"):
            return old, new
        if quiet := without_run_noise(Template(self._old, old), Template(self._new, new)):
            was = replace(old, code=replace(old.code, compiled=quiet[0]))
            now = replace(new, code=replace(new.code, compiled=quiet[1]))
            if self._logic(self._old, self._old.nodes, was) and self._logic(self._new, self.with_lost, now):
                return was, now
        return old, new

    def _logic_change(self, old: Node, new: Node, old_logic: Logic | None, new_logic: Logic | None) -> LogicChange:
        before, after = Template(self._old, old), Template(self._new, new)
        if not old_logic or not new_logic:
            return LogicChange(unknown=not before.compiles_like(after))
        finder = ColumnFinder(old_logic.columns)
        columns = tuple(
            name
            for name, fingerprint in new_logic.columns.items()
            if (was := finder.find(name)) and old_logic.columns[was] != fingerprint
        )
        rows = old_logic.rows != new_logic.rows
        shows = rows or old_logic.columns != new_logic.columns
        in_branch = before.incremental_branches != after.incremental_branches or (
            not shows and before.branches != after.branches
        )
        return LogicChange(columns, rows, in_branch)

    def _logic(self, side: Catalog, nodes: Mapping[str, Node], node: Node) -> Logic | None:
        if not node.lineage:
            return None
        # Names must resolve alike on both sides, so columns that only one side's catalog lists are lent to the other.
        other = (self._new if side is self._old else self._old).nodes
        family = {node.id: with_warehouse_columns(node, other.get(node.id))}
        for parent in (nodes[id_] for id_ in node.parents):
            is_traced = parent.lineage and parent.lineage.status == "traced"
            family[parent.id] = parent if is_traced else with_warehouse_columns(parent, other.get(parent.id))
        return logic_of(replace(side, nodes=family), [node.id], self._settings).get(node.id)


def _made(names: Iterable[str]) -> Iterable[Column]:
    return (Column(name, in_warehouse=True) for name in names)
