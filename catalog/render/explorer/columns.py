"""Each node's columns with their edges both ways, so that a browser can follow a path one node at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.model.addresses import column_anchors
from catalog.model.nodes import Node
from catalog.model.uses import Use
from catalog.render.explorer.nodes import Neighbours
from catalog.support.frozen import Frozen

Edge = tuple[int, str, str]
"""The other node's position in `Columns.nodes`, its column (empty for the node as a whole), and the kind."""


class ColumnRecord(Frozen, frozen=True, omit_defaults=True):
    name: str
    type: str = ""
    anchor: str = ""
    """Only where it is not `column-` and the name."""
    origin: str = ""
    expression: str = ""
    up: list[Edge] | None = None
    down: list[Edge] | None = None
    sensitive: tuple[str, ...] = ()
    inherited: bool = False
    via: tuple[str, str] | None = None
    risky: bool = False


class Columns(Frozen, frozen=True):
    nodes: list[str]
    columns: list[ColumnRecord]
    rows: list[Edge]
    """The upstream columns that decide which rows this node has."""
    readers: list[Edge]
    """What reads the node without saying which of its columns."""
    loaded: bool
    """Its columns come from no query, so their paths start here."""
    status: str
    reason: str


def column_records(neighbours: Neighbours) -> Iterator[tuple[str, Columns]]:
    return ((node.id, _columns(node, neighbours)) for node in neighbours.nodes.values())


def _columns(node: Node, neighbours: Neighbours) -> Columns:
    positions: dict[str, int] = {}

    def edges(uses: Iterable[Use]) -> list[Edge]:
        best_first = sorted(uses, key=lambda use: neighbours.positions[use.node_id])
        return [(positions.setdefault(id_, len(positions)), name, kind) for id_, name, kind in best_first]

    up: dict[str, list[Edge]] = defaultdict(list)
    lineage = node.lineage
    for edge in lineage.edges if lineage else ():
        if edge.kind != "mention" and edge.from_id in neighbours.nodes:
            up[edge.to_column].append((positions.setdefault(edge.from_id, len(positions)), edge.from_column, edge.kind))
    for from_, to in lineage.carried if lineage else ():
        up[to].append((positions.setdefault(node.id, len(positions)), from_, "carried"))
    down = {name: edges(uses) for name, uses in neighbours.query.uses.by_column(node.id).items()}
    readers = edges(neighbours.query.uses.of_every_column(node.id))

    anchors = column_anchors(column.name for column in node.columns)
    formulas = lineage.formulas if lineage else {}
    at_risk = set(node.health.columns_at_risk)
    records = []
    for column in node.columns:
        name, formula, mark = column.name, formulas.get(column.name), column.sensitivity
        record = ColumnRecord(
            name=name,
            type=column.data_type,
            anchor="" if anchors[name] == f"column-{name}" else anchors[name],
            origin=formula.origin if formula else "",
            expression=formula.expression if formula else "",
            up=up.get(name),
            down=down.get(name),
            sensitive=mark.labels if mark else (),
            inherited=mark.inherited if mark else False,
            via=(mark.via.node_id, mark.via.column) if mark and mark.via else None,
            risky=name in at_risk,
        )
        records.append(record)

    return Columns(
        nodes=list(positions),
        columns=records,
        rows=up.get("", []),
        readers=readers,
        loaded=node.is_table and not node.is_derived and not (node.is_collected and lineage),
        status=lineage.status if lineage else "",
        reason=lineage.reason if lineage else "",
    )
