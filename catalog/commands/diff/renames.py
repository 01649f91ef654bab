"""Tables that only changed their name, which dbt shows as one removed and one added."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from catalog.commands.diff.tokens import template_keys
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_Key = TypeVar("_Key", bound=Hashable)


def pairs(gone: Iterable[tuple[str, _Key]], come: Iterable[tuple[str, _Key]]) -> dict[str, str]:
    """Maps an old name to a new one, where exactly one of each has the same key. Anything less would be a guess."""
    names: dict[_Key, tuple[list[str], list[str]]] = {}
    for side, items in enumerate((gone, come)):
        for name, key in items:
            names.setdefault(key, ([], []))[side].append(name)
    return {old[0]: new[0] for key, (old, new) in names.items() if key and len(old) == len(new) == 1}


def renamed_tables(old: Catalog, new: Catalog) -> dict[str, str]:
    """Maps the old id of each renamed table to its new one.

    They are paired by their code, else by their place in the warehouse, else by their parents and columns.
    """
    renames: dict[str, str] = {}
    for likeness in (_code, _relation, _shape):
        taken = set(renames.values())
        renames |= pairs(
            (
                (one.id, likeness(one, renames))
                for one in old.tables()
                if one.id not in new.nodes and one.id not in renames
            ),
            ((one.id, likeness(one, {})) for one in new.tables() if one.id not in old.nodes and one.id not in taken),
        )
    return renames


def with_new_ids(old: Catalog, renames: Mapping[str, str]) -> Catalog:
    """Gives renamed tables their new ids, so that each is compared with itself and its readers have not changed."""
    if not renames:
        return old

    def now(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(renames.get(id_, id_) for id_ in ids)

    def renamed(node: Node) -> Node:
        if node.lineage and not renames.keys().isdisjoint(node.parents):
            edges = tuple(replace(edge, from_id=renames.get(edge.from_id, edge.from_id)) for edge in node.lineage.edges)
            node = replace(node, lineage=replace(node.lineage, edges=edges))
        return replace(node, id=renames.get(node.id, node.id), parents=now(node.parents))

    nodes = map(renamed, old.nodes.values())
    tests = {
        id_: replace(
            test,
            table_id=renames.get(test.table_id, test.table_id),
            to_id=renames.get(test.to_id, test.to_id),
            parents=now(test.parents),
        )
        for id_, test in old.tests.items()
    }
    return replace(old, nodes={node.id: node for node in nodes}, tests=tests)


def _code(node: Node, renames: Mapping[str, str]) -> Hashable:
    if node.traits.is_file:
        return node.checksum and (node.kind, node.checksum)
    return node.code and node.code.source and (node.kind, *template_keys(node.code.source))


def _relation(node: Node, renames: Mapping[str, str]) -> Hashable:
    return node.relation and (node.kind, node.relation.dotted.casefold())


def _shape(node: Node, renames: Mapping[str, str]) -> Hashable:
    parents = frozenset(renames.get(id_, id_) for id_ in node.parents)
    columns = frozenset(column.name.casefold() for column in node.columns)
    return (node.kind, parents, columns) if parents and len(columns) > 1 else None
