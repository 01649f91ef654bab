"""Joins one project's source to the table that another project builds there."""

from collections.abc import Callable

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node, Relation
from catalog.settings.warehouse import NameRules, WarehouseSettings
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def relation_key(settings: WarehouseSettings) -> Callable[[str, str, str], tuple[str, ...]]:
    """Gives the function that makes a relation's key from its database, schema and name.

    Keys use production's names, since one project's CI builds in a schema that the others' sources never name.
    """
    databases, schemas = NameRules(settings.databases), NameRules(settings.schemas)

    def key(database: str, schema: str, name: str) -> tuple[str, ...]:
        return tuple(map(str.casefold, (databases.rename(database), schemas.rename(schema), name)))

    return key


def joined_by_relation(catalog: Catalog, reporter: Reporter, settings: WarehouseSettings) -> Catalog:
    """Joins each source to the table that another project builds there.

    The source keeps its page, its tests and its freshness, and gets the other project's table as its parent.
    """
    key_of = relation_key(settings)

    def key(relation: Relation) -> tuple[str, ...]:
        return key_of(relation.database, relation.schema, relation.name)

    builders: dict[tuple[str, ...], list[tuple[Node, Relation]]] = {}
    for node in catalog.tables():
        if node.traits.is_built and node.relation:
            builders.setdefault(key(node.relation), []).append((node, node.relation))
    joined = []
    for source in catalog.tables():
        if source.is_loaded and source.relation:
            found = _builders_of(source, source.relation, builders.get(key(source.relation), []))
            if len(found) == 1:
                joined.append(replace(source, parents=tuple(dict.fromkeys([*source.parents, found[0].id]))))
            elif found:
                reporter.warn(
                    f"{source.id} is joined to no model, because {' and '.join(node.id for node in found)} "
                    f"each build {source.relation.dotted}. Give each of them a table of its own."
                )
    return catalog.with_nodes(joined)


def _builders_of(source: Node, wanted: Relation, candidates: list[tuple[Node, Relation]]) -> list[Node]:
    """Those that fit best: a real model before a stub, and the exact spelling before any other."""
    fits = {
        node.id: (not node.is_stub, relation.dotted == wanted.dotted)
        for node, relation in candidates
        if node.project != source.project
    }
    best = max(fits.values(), default=None)
    return [node for node, _ in candidates if node.id in fits and fits[node.id] == best]
