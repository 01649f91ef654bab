"""Two sets of artifacts, made comparable.

CI often builds `state:modified+` alone, so its catalog and compiled SQL cover only those models. Whatever one side
lacks about a table that nobody edited is taken from the other.
"""

import re
from collections.abc import Mapping, Sequence

from catalog import pipeline
from catalog.commands.diff.edits import Edits
from catalog.commands.diff.leftovers import contradicted, leftovers, unlisted
from catalog.commands.diff.tokens import same_template, words
from catalog.enrich.lineage.planner import cte_names
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Code, Node
from catalog.model.tests import Test
from catalog.settings.setup import Setup
from catalog.support.frozen import replace


def load_sides(old_inputs: Sequence[str], setup: Setup) -> tuple[Catalog, Catalog]:
    """Reads the old artifacts and the setup's own, and makes them comparable."""
    old = pipeline.read(setup.for_stored(old_inputs), shows_results=False)
    return comparable(old, pipeline.read(setup, shows_results=False), setup)


def comparable(old: Catalog, new: Catalog, setup: Setup) -> tuple[Catalog, Catalog]:
    """Completes two catalogs from each other, and gives both their column lineage."""
    edits = Edits(old, new)
    new = unlisted(new, leftovers(old, new, edits))
    same = {
        node.id for node in new.tables() if node.id in old.nodes and not edits.of(old.nodes[node.id], node).touches_code
    }
    # An edit upstream can change the columns of a `select *`, so those are read from the SQL instead.
    settled = same - new.graph.downstream(node.id for node in new.tables() if node.id not in same)

    def completed(side: Catalog, other: Catalog, node: Node) -> Node:
        if node.id not in same:
            return node
        if code := borrowed_code(side, node, other, other.nodes[node.id]):
            node = replace(node, code=code)
        return with_warehouse_columns(node, other.nodes[node.id]) if node.id in settled else node

    def traced(side: Catalog, other: Catalog, production: Catalog | None = None) -> Catalog:
        tests = [
            replace(test, code=code)
            for test in side.tests.values()
            if test.code and (twin := other.tests.get(test.id)) and twin.code
            if same_template(test.code.source, twin.code.source) and (code := borrowed_code(side, test, other, twin))
        ]
        nodes = [completed(side, other, node) for node in side.tables()]
        nodes = [_with_undeclared(node, side, production) for node in nodes] if production else nodes
        side = pipeline.trace(side.with_nodes(nodes).with_tests(tests), setup)
        return side.with_nodes(
            replace(node, code=replace(node.code, compiled=node.lineage.rendered_sql))
            for node in side.tables()
            if node.code and node.lineage and node.lineage.rendered_sql
        )

    before = traced(old, new)
    after = traced(new, old, before)
    if stale := contradicted(old, after):
        after = traced(unlisted(new, stale), old, before)
    return before, after


def _with_undeclared(node: Node, side: Catalog, production: Catalog) -> Node:
    """Keeps the parents that a table names by their place in production, where CI builds them in another schema."""
    old = production.nodes.get(node.id)
    if not old or not old.undeclared_parents:
        return node
    is_same_source = node.is_loaded and _written(node) == _written(old)
    named = words(node.code.compiled or node.code.source) if node.code else set()
    ids = [
        id_
        for id_ in old.undeclared_parents
        if id_ in side.nodes and id_ not in node.parents and (place := production.nodes[id_].relation)
        if words(place.name) <= named or is_same_source
    ]
    return replace(node, parents=(*node.parents, *ids), undeclared_parents=(*node.undeclared_parents, *ids))


def counterparts(old: Catalog, was: Node | Test, new: Catalog, now: Node | Test) -> dict[str, str]:
    """Pairs each parent that a reader has with the one that it had: itself, or another version of the same model."""
    dropped = {(old.nodes[id_].package, old.nodes[id_].name): id_ for id_ in was.parents if id_ not in now.parents}
    pairs = {
        id_: id_ if id_ in was.parents else dropped.get((new.nodes[id_].package, new.nodes[id_].name), "")
        for id_ in now.parents
    }
    return {id_: earlier for id_, earlier in pairs.items() if earlier}


def relocated(sql: str, pairs: Mapping[str, str], from_: Catalog, to: Catalog) -> str:
    """Rewrites the tables in one side's SQL as the other side names them. `pairs` maps ids of `to` to `from_`'s."""
    names = {_written(from_.nodes[was]): _written(to.nodes[now]) for now, was in pairs.items()}
    names = {was: now for was, now in names.items() if was and now}
    if all(was == now for was, now in names.items()):
        return sql
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)(?! as \()", lambda found: names[found[0]], sql)


def _written(node: Node) -> str:
    if node.materialized == "ephemeral":
        return cte_names(node)[0]
    return node.relation.quoted if node.relation else ""


def borrowed_code(side: Catalog, item: Node | Test, other: Catalog, twin: Node | Test) -> Code | None:
    """Gives an uncompiled model or test the other side's compiled SQL, with this side's table names."""
    if not item.code or item.code.compiled or not twin.code or not twin.code.compiled:
        return None
    pairs = counterparts(other, twin, side, item)
    if not len(pairs) == len(item.parents) == len(twin.parents):
        return None
    own = {item.id: twin.id} if isinstance(item, Node) else {}
    return replace(item.code, compiled=relocated(twin.code.compiled, pairs | own, other, side))


def with_warehouse_columns(node: Node, other: Node | None) -> Node:
    """Gives a table the columns that only the other side's catalog.json lists. Its own YAML still describes them."""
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
