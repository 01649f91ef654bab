"""Each node's columns with their edges both ways, so that a browser can follow a path one node at a time."""

from collections import defaultdict
from collections.abc import Iterator

from catalog.model.addresses import column_anchors
from catalog.model.details import MetricDetails
from catalog.model.nodes import Node
from catalog.query.gaps import may_use_any_column
from catalog.render.explorer.nodes import Neighbours
from catalog.support.frozen import Frozen

Edge = tuple[int, str, str]
"""The other node's position in `Columns.nodes`, its column (empty for the node as a whole), and the kind."""
_Use = tuple[str, str, str, str]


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
    readers: list[str]
    """What reads the node as a whole: a table's dashboards, and all that is built on a metric."""
    untraced: list[str]
    """Children that may use any column, for all we know."""
    status: str
    reason: str
    definition: str


def column_records(neighbours: Neighbours) -> Iterator[tuple[str, Columns]]:
    return ((node.id, _columns(node, neighbours)) for node in neighbours.nodes.values())


def _uses(node: Node, neighbours: Neighbours) -> Iterator[_Use]:
    columns = neighbours.query.columns
    measured = columns.measured(node.id)
    for id_ in neighbours.best_first({*neighbours.query.children(node.id), *measured}):
        edges = columns.between(node.id, id_)
        yield from ((edge.from_column, id_, edge.to_column, edge.kind) for edge in edges if edge.kind != "mention")
        yield from ((name, id_, "", "metric") for name in measured.get(id_, ()))


def _columns(node: Node, neighbours: Neighbours) -> Columns:
    positions: dict[str, int] = {}
    up: dict[str, list[Edge]] = defaultdict(list)
    down: dict[str, list[Edge]] = defaultdict(list)
    lineage = node.lineage
    for edge in lineage.edges if lineage else ():
        if edge.kind != "mention" and edge.from_id in neighbours.nodes:
            up[edge.to_column].append((positions.setdefault(edge.from_id, len(positions)), edge.from_column, edge.kind))
    for column_name, to_id, to_column, kind in _uses(node, neighbours):
        down[column_name].append((positions.setdefault(to_id, len(positions)), to_column, kind))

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

    children = [neighbours.nodes[child] for child in neighbours.children(node.id)]
    return Columns(
        nodes=list(positions),
        columns=records,
        rows=up.get("", []),
        readers=[child.id for child in children if child.traits.is_dashboard or not node.is_table],
        untraced=[child.id for child in children if may_use_any_column(child)],
        status=lineage.status if lineage else "",
        reason=lineage.reason if lineage else "",
        definition=node.details.definition if isinstance(node.details, MetricDetails) else "",
    )
