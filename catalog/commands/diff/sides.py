"""Two sets of artifacts, made comparable.

CI often builds `state:modified+` alone, so its catalog and compiled SQL cover only those models. Whatever one side
lacks about a table that nobody edited is taken from the other.
"""

from collections.abc import Sequence

from catalog import pipeline
from catalog.commands.diff.edits import Edits
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Node
from catalog.settings.setup import Setup
from catalog.support.frozen import replace


def load_sides(old_inputs: Sequence[str], setup: Setup) -> tuple[Catalog, Catalog]:
    """Reads the old artifacts and the setup's own, and makes them comparable."""
    old = pipeline.read(setup.for_stored(old_inputs), shows_results=False)
    return comparable(old, pipeline.read(setup, shows_results=False), setup)


def comparable(old: Catalog, new: Catalog, setup: Setup) -> tuple[Catalog, Catalog]:
    """Makes two catalogs comparable. Both completed from each other, with column lineage."""
    edits = Edits(old, new)
    same = {
        node.id for node in new.tables() if node.id in old.nodes and not edits.of(old.nodes[node.id], node).touches_code
    }
    # An edit upstream can change the columns of a `select *`, so those are read from the SQL instead.
    settled = same - new.graph.downstream(node.id for node in new.tables() if node.id not in same)

    def traced(side: Catalog, other: Catalog) -> Catalog:
        side = side.with_nodes(_completed(side.nodes[id_], other.nodes[id_], id_ in settled) for id_ in same)
        return pipeline.trace(side, setup)

    return traced(old, new), traced(new, old)


def _completed(node: Node, other: Node, is_settled: bool) -> Node:
    if node.code and other.code and not node.code.compiled:
        node = replace(node, code=replace(node.code, compiled=other.code.compiled))
    return with_warehouse_columns(node, other) if is_settled else node


def with_warehouse_columns(node: Node, other: Node | None) -> Node:
    """Lends a table the columns from the other side's catalog.json.

    Where only the other side saw the table in the warehouse: those columns, under the node's own YAML.
    """
    if not other or node.is_catalogued or not other.is_catalogued:
        return node
    declared = {column.name: column for column in node.columns}
    finder = ColumnFinder(declared)
    columns = []
    for built in filter(lambda column: column.in_warehouse, other.columns):
        column = declared.pop(finder.find(built.name) or "", None) or Column(built.name, parent=built.parent)
        if built.comment and not column.description:
            column = replace(column, description=built.comment, description_kind="comment")
        columns.append(replace(column, data_type=built.data_type, comment=built.comment, in_warehouse=True))
    return replace(node, columns=(*columns, *(replace(column, in_warehouse=False) for column in declared.values())))
