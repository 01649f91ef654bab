"""Finds the columns that look personal but are not marked, at their origin, and those whose mark was switched off."""

from collections.abc import Sequence
from functools import cached_property

from catalog.enrich.lineage.sensitivity import MarkFlow, cleared_columns, marks
from catalog.enrich.personal import looks_personal
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen
from catalog.support.walking import walk


class Suggestion(Frozen, frozen=True):
    origin: ColumnRef
    holds: str
    """Such as `an email address`."""
    named: ColumnRef
    """The column whose name suggests it: the origin, or a copy that was renamed."""


class Personal:
    def __init__(self, catalog: Catalog, labels: Sequence[str]) -> None:
        self._catalog = catalog
        self._labels = labels

    @cached_property
    def switched_off(self) -> list[ColumnRef]:
        """The columns that say `pii: false`."""
        return list(cleared_columns(self._catalog, self._labels))

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """The most upstream columns to mark, so that all that looks personal is covered. `pii: false` dismisses one."""
        if not self._labels:
            return []
        settled = set(self.switched_off)
        looks: dict[ColumnRef, str] = {}
        for node in self._catalog.tables():
            if marks(node.tags, node.meta, self._labels) is None:
                settled.update(ColumnRef(node.id, column.name) for column in node.columns)
            for column in node.columns:
                if not column.sensitivity and (holds := looks_personal(node, column)) and self._exists(node, column):
                    looks[ColumnRef(node.id, column.name)] = holds
        found: dict[ColumnRef, Suggestion] = {}
        covered: set[ColumnRef] = set()
        order = {id_: at for at, id_ in enumerate(self._catalog.graph.order)}
        for ref in sorted(looks, key=lambda ref: order[ref.node_id]):
            if ref not in covered and (origin := self._origin(ref, settled)):
                found[origin] = Suggestion(origin, looks[ref], ref)
                covered.update(walk([origin], lambda at: (to for to in self._flow.onward(at) if to not in covered)))
        return list(found.values())

    def reach(self, column: ColumnRef) -> list[ColumnRef]:
        """Gives the columns that a mark on this one would spread to, nearest first."""
        return list(walk([column], self._flow.onward))[1:]

    def _exists(self, node: Node, column: Column) -> bool:
        """A column that is only left over in YAML holds no data. One that new SQL makes soon will."""
        is_missing = column.in_warehouse is False and not column.parent
        return not is_missing or bool(self._catalog.column_graph.made_of(ColumnRef(node.id, column.name)))

    def _origin(self, ref: ColumnRef, settled: set[ColumnRef]) -> ColumnRef | None:
        """Goes back while the column is a plain copy of one other. None if all that it is made of was dismissed."""
        columns = self._catalog.column_graph

        if settled:
            inputs = walk([ref], lambda column: () if column in settled else columns.made_of(column))
            if not any(column not in settled and not columns.made_of(column) for column in inputs):
                return None
        # Only dbt's own columns can be marked, not those of the file that a source was loaded from.
        markable = [
            one for one in walk([ref], columns.copied_from) if not self._catalog.nodes[one.node_id].is_collected
        ]
        return markable[-1] if markable else None

    @cached_property
    def _flow(self) -> MarkFlow:
        return MarkFlow(self._catalog, set(self.switched_off))
