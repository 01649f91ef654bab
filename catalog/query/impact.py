"""Follows a change downstream: by value, through the rows that it decides, and blindly where lineage has gaps."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails, SemanticModelDetails
from catalog.model.lineage import ROW_KINDS
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen

Reason = Literal["value", "rows", "mention", "reads", "untraced"]


class Affected(Frozen, frozen=True):
    id: str
    certain: bool
    """False for "may be affected"."""
    reason: Reason
    """It has columns made from the change; its rows depend on it; its SQL only names it; it reads something that is
    affected; or the way to it crosses a model that is not fully traced."""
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


class Impacts:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._nodes = catalog.nodes
        self._columns = catalog.column_graph

    def of(self, node_id: str, columns: Iterable[str] | None = None, *, mentions: bool = True) -> Impact:
        """Finds what a change affects.

        Without `columns`, of the table or its rows. `mentions` matter when a column goes, not when it changes.
        """
        spread = _Spread()
        if columns is None:
            spread.rows[node_id] = ""
        else:
            self._follow_values([ColumnRef(node_id, name) for name in columns], spread, mentions)
        self._extend(spread.rows)
        touched = {*spread.columns, *spread.rows}
        for id_ in sorted(touched):
            spread.unsure |= {
                child.id: id_ for child in self._blind_readers(id_, spread) if child.id not in spread.unsure
            }
        self._extend(spread.unsure)
        ids = sorted({*touched, *spread.mentions, *spread.unsure} - {node_id})
        return Impact(tuple(self._affected(id_, spread) for id_ in ids), tuple(self._tests_of([node_id, *ids], spread)))

    def held_up(self, impact: Impact) -> list[str]:
        """The tables that do not depend on the change, but that dbt skips while an affected one fails to build."""
        affected = {one.id for one in impact.nodes}
        reached = dict.fromkeys(affected, "")
        self._extend(reached)
        return sorted(id_ for id_ in reached.keys() - affected if self._nodes[id_].is_derived)

    def _follow_values(self, starts: list[ColumnRef], spread: _Spread, mentions: bool) -> None:
        # A field has no edges of its own: they all belong to the struct that holds it.
        fields = {column.name for ref in starts[:1] for column in self._nodes[ref.node_id].columns if column.parent}
        starts += [ColumnRef(ref.node_id, ref.column.partition(".")[0]) for ref in starts if ref.column in fields]
        for ref, before in self._columns.downstream(starts).items():
            spread.columns.setdefault(ref.node_id, {})[ref.column] = None
            spread.values.setdefault(ref.node_id, before.node_id if before else "")
            for child, edge in self._columns.uses(ref):
                if edge.kind in ROW_KINDS or edge.shapes_rows:
                    spread.rows.setdefault(child, ref.node_id)
                elif edge.kind == "mention" and mentions:
                    spread.mentions.setdefault(child, ref.node_id)
            for metric in self._columns.metrics(ref):
                spread.rows.setdefault(metric, ref.node_id)
        for id_, names in spread.columns.items():
            if not names.keys().isdisjoint(self._nodes[id_].row_keys):
                spread.rows.setdefault(id_, spread.values[id_])
            for reader in self._children(id_):
                if reader.traits.is_dashboard:
                    spread.rows.setdefault(reader.id, id_)
                elif isinstance(reader.details, SemanticModelDetails) and _holds_any(reader.named_columns, id_, names):
                    spread.mentions.setdefault(reader.id, id_)

    def _extend(self, reached: dict[str, str]) -> None:
        pending = deque(reached)
        while pending:
            id_ = pending.popleft()
            for child in self._catalog.graph.children(id_):
                if child not in reached:
                    reached[child] = id_
                    pending.append(child)

    def _children(self, node_id: str) -> Iterator[Node]:
        return (self._nodes[child] for child in self._catalog.graph.children(node_id))

    def _blind_readers(self, node_id: str, spread: _Spread) -> Iterator[Node]:
        """Those that read the table in a way that column lineage cannot see."""
        for child in self._children(node_id):
            if child.lineage.may_hide_uses if child.lineage else child.traits.is_select:
                yield child
        for metric in self._metrics_naming.get(node_id, ()):
            columns = spread.columns.get(node_id, ())
            if metric.id not in spread.rows and _holds_any(metric.named_columns, node_id, columns):
                yield metric
        yield from (self._nodes[id_] for id_ in self._columns.direct_readers(node_id))

    def _affected(self, id_: str, spread: _Spread) -> Affected:
        columns = tuple(spread.columns.get(id_, ()))
        if id_ in spread.rows:
            is_table = self._nodes[id_].is_table
            return Affected(id_, True, "rows" if is_table else "reads", columns, is_table, spread.rows[id_])
        if columns:
            return Affected(id_, True, "value", columns, via=spread.values[id_])
        if id_ in spread.mentions:
            return Affected(id_, True, "mention" if self._nodes[id_].is_table else "reads", via=spread.mentions[id_])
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

    @cached_property
    def _metrics_naming(self) -> dict[str, list[Node]]:
        """The metrics that name a column of each table. It matters where their SQL could not be parsed."""
        by_table: dict[str, list[Node]] = {}
        for node in self._nodes.values():
            if isinstance(node.details, MetricDetails):
                for table_id in dict.fromkeys(ref.node_id for ref in node.named_columns):
                    by_table.setdefault(table_id, []).append(node)
        return by_table


def _holds_any(refs: Iterable[ColumnRef], table_id: str, columns: Container[str]) -> bool:
    return any(ref.node_id == table_id and ref.column in columns for ref in refs)
