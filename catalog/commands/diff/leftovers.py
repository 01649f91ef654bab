"""Finds the tables in the new side's catalog.json that its own run did not build, and forgets what it says of them.

Pull requests often share one CI schema, and catalog.json lists whatever is there under a model's name.
"""

from collections.abc import Iterable, Iterator

from catalog.commands.diff.edits import Edit, Edits
from catalog.commands.diff.template import Template
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.nodes import Node, Relation
from catalog.support.frozen import replace

_KINDS_BUILT_BY = {
    "build": ("model", "seed", "snapshot"), "run": ("model",), "seed": ("seed",), "snapshot": ("snapshot",),
}  # fmt: skip


def leftovers(old: Catalog, new: Catalog, edits: Edits) -> set[str]:
    """Goes by the new side's results. Where it has none, a table can differ only if something upstream was edited."""
    earlier = {run.id for project in old.projects.values() for run in project.invocations}
    reported = {
        (project.name, kind)
        for project in new.projects.values()
        for run in project.invocations
        if run.id not in earlier
        for kind in _KINDS_BUILT_BY.get(run.command, ())
    }
    found, differing = set(), set()
    for node in _outside_production(old, new):
        was = old.nodes.get(node.id)
        if (node.project, node.kind) in reported:
            found |= set() if _was_built(node, was, new) else {node.id}
        elif was and was.is_catalogued and _listing(was) != _listing(node):
            differing.add(node.id)
    upstream = (new.nodes[id_] for id_ in new.graph.upstream(differing) | differing)
    edited = {
        node.id
        for node in upstream
        if node.is_table
        if node.id not in old.nodes
        or edits.of(old.nodes[node.id], node) != Edit()
        or Template(new, node).reads_variables
    }
    return found | (differing - edited - new.graph.downstream(edited))


def contradicted(old: Catalog, traced: Catalog) -> set[str]:
    """Finds the tables with no result that have a column which their SQL does not make."""
    return {
        node.id
        for node in _outside_production(old, traced)
        if node.lineage and not node.result
        for column in node.columns
        if column.in_warehouse and (formula := node.lineage.formulas.get(column.name)) and formula.origin == "stale"
    }


def unlisted(side: Catalog, ids: Iterable[str]) -> Catalog:
    """Gives a side as it would be read if catalog.json lacked these tables."""
    nodes = [side.nodes[id_] for id_ in ids]
    return side.with_nodes(map(_unlisted, nodes)) if nodes else side


def _outside_production(old: Catalog, new: Catalog) -> Iterator[Node]:
    for node in new.tables():
        if node.traits.is_built and node.relation and node.is_catalogued and not node.is_stub:
            place = was.relation if (was := old.nodes.get(node.id)) else None
            if not place or place.dotted.casefold() != node.relation.dotted.casefold():
                yield node


def _was_built(node: Node, old: Node | None, side: Catalog) -> bool:
    """Tells whether the run built a table, and did so before catalog.json was written."""
    result, listed_at = node.result, side.project_of(node).made_at("catalog.json")
    if not result or result.status in ("error", "skipped") or (old and old.result == result):
        return False
    return not (result.at and listed_at and listed_at < result.at)


def _listing(node: Node) -> list[tuple[str, str]]:
    return [(column.name, column.data_type) for column in node.columns if column.in_warehouse]


def _unlisted(node: Node) -> Node:
    assert node.relation
    place = node.relation
    declared = {column.name for column in node.columns if column.declared}
    columns = tuple(_as_declared(column, declared) for column in node.columns if column.declared)
    return replace(node, columns=columns, relation=Relation(place.database, place.schema, place.name, place.quoted))


def _as_declared(column: Column, declared: set[str]) -> Column:
    return replace(
        column,
        data_type=column.declared_type,
        description="" if column.description_kind == "comment" else column.description,
        description_kind="own",
        comment="",
        in_warehouse=None,
        parent=column.parent if column.parent in declared else "",
    )
