"""Turns collected nodes into the catalog's own, and adds to dbt's tables what was collected about them."""

from collections.abc import Iterable, Iterator, Mapping

from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder, without_enum_labels
from catalog.model.details import ExposureDetails
from catalog.model.lineage import VALUE_KINDS, ColumnEdge, Formula, Lineage
from catalog.model.nodes import Code, Node, Provenance
from catalog.model.outside import OutsideColumn, OutsideNode
from catalog.model.results import Result
from catalog.support.frozen import replace
from catalog.support.wording import listed


def merged_by_id(collected: Iterable[OutsideNode]) -> dict[str, OutsideNode]:
    """Gives one node for each id. Its parents then hold the source of every edge, and only nodes that exist."""
    nodes: dict[str, OutsideNode] = {}
    for node in collected:
        nodes[node.id] = _merged(nodes[node.id], node) if node.id in nodes else node
    for node in nodes.values():
        edges = tuple(edge for edge in node.edges if edge.from_id in nodes and edge.from_id != node.id)
        parents = dict.fromkeys((*node.parents, *(edge.from_id for edge in edges)))
        nodes[node.id] = replace(node, edges=edges, parents=tuple(p for p in parents if p in nodes and p != node.id))
    return nodes


def _merged(one: OutsideNode, other: OutsideNode) -> OutsideNode:
    names = {column.name for column in one.columns}
    return replace(
        one,
        description=one.description or other.description,
        tables=tuple(dict.fromkeys((*one.tables, *other.tables))),
        columns=(*one.columns, *(column for column in other.columns if column.name not in names)),
        parents=(*one.parents, *other.parents),
        edges=tuple(dict.fromkeys((*one.edges, *other.edges))),
        gaps=tuple(dict.fromkeys((*one.gaps, *other.gaps))),
        has_unknown_inputs=one.has_unknown_inputs or other.has_unknown_inputs,
    )


def catalog_nodes(
    catalog: Catalog, outside: Mapping[str, OutsideNode], own_ids: Mapping[str, str], kept: set[str]
) -> Iterable[Node]:
    """Gives the new nodes, and those of the catalog that change. `own_ids` says which collected nodes it has."""
    join = _Join(catalog, own_ids)
    join.nodes.update((id_, _new_node(outside[id_])) for id_ in sorted(kept))
    for id_ in sorted({*kept, *own_ids}):
        join.connect(outside[id_])
    for id_ in own_ids:
        if outside[id_].kind == "exposure":
            join.merge_with_exposure(outside[id_])
    return join.nodes.values()


def _new_node(found: OutsideNode) -> Node:
    return Node(
        id=found.id,
        kind=found.kind,
        name=found.name,
        description=found.description,
        columns=tuple(
            {
                one.name: Column(one.name, without_enum_labels(one.data_type), one.description) for one in found.columns
            }.values()
        ),
        code=Code(found.sql.text) if found.sql else None,
        details=ExposureDetails(found.type, found.url) if found.kind == "exposure" else None,
        result=Result(status=found.last_run.status, at=found.last_run.at) if found.last_run else None,
        provenance=_provenance(found),
    )


def _provenance(found: OutsideNode) -> Provenance:
    return Provenance(found.system, found.type, found.url, found.has_unknown_inputs)


class _Join:
    def __init__(self, catalog: Catalog, own_ids: Mapping[str, str]) -> None:
        self._catalog, self._own_ids = catalog, own_ids
        self.nodes: dict[str, Node] = {}
        self._finders: dict[str, ColumnFinder] = {}

    def connect(self, found: OutsideNode) -> None:
        """Gives a node its parents and its lineage. dbt alone says what feeds the tables that it builds."""
        id_ = self._id(found.id)
        if self._node(id_).traits.is_built or not (found.parents or found.gaps or found.sql):
            return
        edges, missing = [], []
        for edge in found.edges:
            parent = self._id(edge.from_id)
            source = self._column(parent, edge.from_column)
            target = edge.to_column and self._column(id_, edge.to_column)
            if source is None:
                missing.append((parent, edge.from_column))
            elif target is not None and parent != id_:
                edges.append(ColumnEdge(parent, source, target, edge.kind))
        node = self._node(id_)
        before = node.lineage or Lineage("traced")
        gaps = " ".join(filter(None, (before.reason, *found.gaps)))
        edges = list(dict.fromkeys((*before.edges, *edges)))
        absent = [f"`{self._node(parent).title}.{name}`" for parent, name in dict.fromkeys(missing)]
        reason = f"{gaps} It reads columns that do not exist: {listed(absent, 10)}.".strip() if absent else gaps
        lineage = replace(
            before,
            status="traced" if not reason else "partial" if edges else "untraced",
            reason=reason,
            knows_all_uses=bool(absent) and not gaps,
            edges=tuple(edges),
            formulas={**before.formulas, **dict(_formulas(found.columns, edges))} if node.provenance else {},
            missing=tuple(dict.fromkeys((*before.missing, *missing))),
        )
        parents = dict.fromkeys((*node.parents, *map(self._id, found.parents)))
        self.nodes[id_] = replace(node, parents=tuple(parent for parent in parents if parent != id_), lineage=lineage)

    def merge_with_exposure(self, found: OutsideNode) -> None:
        """Makes one node of a collected dashboard and its exposure, under the name that its readers see."""
        node = self._node(self._id(found.id))
        self.nodes[node.id] = replace(node, label=found.name, provenance=_provenance(found))

    def _id(self, collected_id: str) -> str:
        return self._own_ids.get(collected_id, collected_id)

    def _node(self, id_: str) -> Node:
        return self.nodes.get(id_) or self._catalog.nodes[id_]

    def _column(self, id_: str, spelling: str) -> str | None:
        """Finds a column, and lists it on a table whose columns are not all known. None if it cannot be there."""
        node = self._node(id_)
        if id_ not in self._finders:
            self._finders[id_] = ColumnFinder(column.name for column in node.columns)
        if (name := self._finders[id_].find(spelling)) is not None:
            return name
        if node.has_known_columns:
            return None
        self.nodes[id_] = replace(node, columns=(*node.columns, Column(spelling, seen_in_sql=not node.provenance)))
        del self._finders[id_]
        return spelling


def _formulas(columns: Iterable[OutsideColumn], edges: Iterable[ColumnEdge]) -> Iterator[tuple[str, Formula]]:
    made = {edge.to_column for edge in edges if edge.kind in VALUE_KINDS}
    for column in columns:
        origin = "unknown" if column.origin == "columns" and column.name not in made else column.origin
        if column.expression or origin != "columns":
            yield column.name, Formula(origin, column.expression)
