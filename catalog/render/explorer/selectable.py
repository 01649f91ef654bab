"""What a selection that is typed into the explorer is matched against. It loads only when one is."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.render.explorer.nodes import Neighbours
from catalog.support.frozen import Frozen


class Selectable(Frozen, frozen=True, rename="camel", omit_defaults=True):
    title: str
    name: str
    terms: dict[str, list[str]]
    """By selection method, the values that select the node."""
    fqn: tuple[str, ...] = ()
    is_versioned: bool = False
    source: str = ""
    tested_with: tuple[str, ...] = ()
    """The other parents of its tests, which `@` selects too."""


def selectable_records(neighbours: Neighbours) -> Iterator[tuple[str, Selectable]]:
    catalog = neighbours.query.catalog
    for node in neighbours.nodes.values():
        source = node.details.source_name if isinstance(node.details, SourceDetails) else ""
        tested = {parent for test in catalog.tests_by_parent.get(node.id, ()) for parent in test.parents}
        is_own = bool(node.project) and not catalog.is_installed(node)
        record = Selectable(
            title=node.title,
            name=node.name,
            terms=_terms(node, is_own),
            fqn=() if source else node.fqn,
            is_versioned=bool(node.version),
            source=source,
            tested_with=tuple(sorted(tested - {node.id})),
        )
        yield node.id, record


def _terms(node: Node, is_own: bool) -> dict[str, list[str]]:
    file = PurePosixPath(node.path)
    terms: dict[str, list[str]] = {
        "resource_type": [node.kind],
        "package": [node.package, "this" if is_own else ""],
        "tag": list(node.tags),
        "path": [node.path],
        "file": [file.name, file.stem],
        "group": [node.group],
        "access": [node.details.access if isinstance(node.details, ModelDetails) else ""],
        "config.materialized": [node.materialized],
        "layer": [node.layer],
    }
    if node.is_collected:
        _, group, name = node.id.split(".", 2)
        terms[node.kind] = list(dict.fromkeys((node.name, name, f"{group}.{name}")))
    return {method: found for method, values in terms.items() if (found := list(filter(None, values)))}
