"""Follows a change downstream: through column values, through joins and filters, and past gaps in lineage."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.uses import EFFECTS, Use, Uses
from catalog.support.frozen import Frozen
from catalog.support.walking import walk

Reason = Literal["value", "rows", "mention", "reads", "untraced"]


class Affected(Frozen, frozen=True):
    id: str
    certain: bool
    """False for "may be affected"."""
    reason: Reason
    """It has columns made from the change; its rows depend on it; its SQL only names it; it reads something that is
    affected; or the way to it crosses a model that is not fully traced. It is the first of these that holds."""
    columns: tuple[str, ...] = ()
    """Those whose values are made from the change."""
    all_columns: bool = False
    """Its rows depend on the change, and with them any of its values."""
    via: str = ""
    """The affected parent."""


class Impact(Frozen, frozen=True):
    nodes: tuple[Affected, ...]
    """By id, without the node that changed."""
    tests: tuple[Affected, ...]


@dataclass
class _Spread:
    """Holds how far a change has got. Each dict maps a node to the parent through which the change reached it."""

    columns: dict[str, dict[str, None]] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    rows: dict[str, str] = field(default_factory=dict)
    mentions: dict[str, str] = field(default_factory=dict)
    unsure: dict[str, str] = field(default_factory=dict)

    def note(self, use: Use, via: str) -> None:
        """Records a use by a node as a whole."""
        if not use.column:
            reached = {"rows": self.rows, "mention": self.mentions, "untraced": self.unsure}[EFFECTS[use.kind]]
            reached.setdefault(use.node_id, via)


class Impacts:
    def __init__(self, catalog: Catalog, uses: Uses) -> None:
        self._catalog = catalog
        self._nodes = catalog.nodes
        self._uses = uses
        self._by_column = cache(self._uses.by_column)

    def of(self, node_id: str, columns: Iterable[str] | None = None, *, mentions: bool = True) -> Impact:
        """Finds what a change to some columns affects or, without `columns`, a change to the table or its rows.

        `mentions` matter when a column goes, not when it changes.
        """
        spread = _Spread()
        if columns is None:
            spread.rows[node_id] = ""
        else:
            self._follow_values([ColumnRef(node_id, name) for name in columns], spread, mentions)
        self._extend(spread.rows)
        for id_ in sorted(spread.rows):
            for use in self._uses.of_every_column(id_):
                spread.note(use, id_)
        self._extend(spread.unsure)
        ids = sorted({*spread.columns, *spread.rows, *spread.mentions, *spread.unsure} - {node_id})
        return Impact(tuple(self._affected(id_, spread) for id_ in ids), tuple(self._tests_of([node_id, *ids], spread)))

    def held_up(self, impact: Impact) -> list[str]:
        """The tables that do not depend on the change, but that dbt skips while an affected one fails to build."""
        affected = {one.id for one in impact.nodes}
        reached = self._catalog.graph.declared.downstream(affected)
        return sorted(id_ for id_ in reached - affected if self._nodes[id_].is_derived)

    def _follow_values(self, starts: list[ColumnRef], spread: _Spread, mentions: bool) -> None:
        for ref, before in walk(starts, self._made_from).items():
            spread.columns.setdefault(ref.node_id, {})[ref.column] = None
            spread.values.setdefault(ref.node_id, before.node_id if before else "")
            for use in self._uses_of(ref):
                if use.kind == "key":
                    spread.rows.setdefault(ref.node_id, spread.values[ref.node_id])
                elif mentions or use.kind != "mention" or not self._nodes[use.node_id].is_table:
                    spread.note(use, ref.node_id)
        for id_ in spread.columns:
            for use in self._uses.of_every_column(id_):
                spread.note(use, id_)

    def _uses_of(self, ref: ColumnRef) -> list[Use]:
        return self._by_column(ref.node_id).get(ref.column, [])

    def _made_from(self, ref: ColumnRef) -> list[ColumnRef]:
        return [ColumnRef(use.node_id, use.column) for use in self._uses_of(ref) if EFFECTS[use.kind] == "value"]

    def _extend(self, reached: dict[str, str]) -> None:
        """Adds all that is downstream."""
        reached.update({id_: parent for id_, parent in walk(reached, self._catalog.graph.children).items() if parent})

    def _affected(self, id_: str, spread: _Spread) -> Affected:
        columns = tuple(spread.columns.get(id_, ()))
        is_table = self._nodes[id_].is_table
        if columns:
            return Affected(id_, True, "value", columns, is_table and id_ in spread.rows, spread.values[id_])
        if id_ in spread.rows:
            return Affected(id_, True, "rows" if is_table else "reads", (), is_table, spread.rows[id_])
        if id_ in spread.mentions:
            return Affected(id_, True, "mention" if is_table else "reads", via=spread.mentions[id_])
        return Affected(id_, False, "untraced", via=spread.unsure[id_])

    def _tests_of(self, ids: list[str], spread: _Spread) -> Iterator[Affected]:
        found: dict[str, Affected] = {}
        for id_ in ids:
            for test in self._catalog.tests_by_parent.get(id_, ()):
                is_certain = id_ in spread.rows or _holds_any(test.reads, id_, spread.columns.get(id_, {}))
                if is_certain or (id_ in spread.mentions and test.kind == "unit" and test.table_id == id_):
                    found[test.id] = Affected(test.id, True, "reads", via=id_)
                elif id_ in spread.unsure:
                    found.setdefault(test.id, Affected(test.id, False, "untraced", via=id_))
        return (found[id_] for id_ in sorted(found))


def _holds_any(refs: Iterable[ColumnRef], table_id: str, columns: Container[str]) -> bool:
    return any(ref.node_id == table_id and ref.column in columns for ref in refs)
