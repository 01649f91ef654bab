"""A catalog that holds the chosen nodes and nothing of the others."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from typing import NamedTuple

from catalog.audience.renaming import new_test_ids
from catalog.audience.selection.concealer import Concealer
from catalog.audience.selection.hidden_names import HiddenNames
from catalog.enrich.health import hide_causes
from catalog.model.catalog import Catalog, Project
from catalog.model.details import CallableDetails, SemanticModelDetails, SourceDetails, TermDetails
from catalog.model.ids import with_only_ids
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_IMAGE = re.compile(r"!\[|<img", re.IGNORECASE)


class Cut(NamedTuple):
    catalog: Catalog
    hidden_names: HiddenNames | None = None
    """For masking text that is not in the catalog. None if nothing is hidden."""


def restricted(catalog: Catalog, ids: Set[str], excluded: Set[str]) -> Cut:
    """Gives the catalog with only these nodes and tests.

    A test stays only if all that it reads does, since its name and SQL reveal those tables.
    """
    concealer = Concealer(catalog, ids, excluded)
    tests = {
        id_: concealer.test(test)
        for id_, test in catalog.tests.items()
        if id_ in ids and all(other in ids for other in (*test.parents, test.table_id, test.to_id) if other)
    }
    hidden_tests = Counter(id_ for test in catalog.tests.values() if test.id not in tests for id_ in test.table_ids)
    nodes = [
        replace(concealer.node(node), hidden_tests=node.hidden_tests + hidden_tests[node.id])
        for node in catalog.nodes.values()
        if node.id in ids
    ]
    called = (id_ for items in (nodes, tests.values()) for item in items for id_ in item.macros)
    macro_ids = set(concealer.without_hidden_names(catalog.macros_reached(called)))
    nodes += [concealer.macro(node) for node in catalog.nodes.values() if node.kind == "macro" and node.id in macro_ids]
    originals = [catalog.nodes[node.id] for node in nodes]
    blocks = _used_doc_blocks(catalog, originals, [catalog.tests[id_].description for id_ in tests])
    # A block is often named after the first model that used it, and kept in that model's folder.
    nodes += [replace(block, path="") for block in blocks if not concealer.names.are_in_name(block.name)]

    nodes += (term for term in _terms_found_in(catalog, ids) if not concealer.names.are_in_name(term.name))

    layers = {node.layer for node in nodes}
    packages = {node.package for node in nodes}
    projects = {item.project for items in (nodes, tests.values()) for item in items}
    kept = {node.id: concealer.masked_texts(node) for node in nodes}
    concealed = replace(
        catalog,
        projects={
            name: _project(project, packages, concealer.names)
            for name, project in catalog.projects.items()
            if name in projects
        },
        nodes={id_: kept[id_] for id_ in catalog.nodes if id_ in kept},
        tests=tests,
        layers=tuple(layer for layer in catalog.layers if layer in layers),
        reconciliation=catalog.reconciliation and catalog.reconciliation.without_unmanaged(),
        # The total counts the queries on hidden tables too.
        usage=catalog.usage and replace(catalog.usage, queries=0),
    )
    # A call may be of a macro that has no entry of its own, such as one of dbt's.
    calls = concealer.without_hidden_names(
        {id_ for items in (nodes, tests.values()) for item in items for id_ in item.macros}
    )
    kept_ids = {id_: id_ for id_ in (*kept, *macro_ids, *calls)} | new_test_ids(catalog, tests)
    return Cut(with_only_ids(hide_causes(concealed), kept_ids), concealer.names)


def _project(project: Project, packages: Set[str], names: HiddenNames) -> Project:
    def is_safe(overview: str) -> bool:
        # An overview is written for the whole project, and its pictures tend to show all of it.
        return not _IMAGE.search(overview) and not names.are_in_text(overview)

    return replace(
        project,
        overview=project.overview if is_safe(project.overview) else "",
        package_overviews={
            package: text
            for package, text in project.package_overviews.items()
            if package in packages and is_safe(text)
        },
        invocations=(),
        selectors={},
    )


def _terms_found_in(catalog: Catalog, ids: Set[str]) -> Iterator[Node]:
    """Gives the terms that are tied to something visible."""
    for node in catalog.nodes.values():
        if isinstance(node.details, TermDetails) and any(place.node_id in ids for place in node.details.places):
            yield replace(node, path="")


def _used_doc_blocks(catalog: Catalog, nodes: list[Node], test_descriptions: list[str]) -> list[Node]:
    """Finds the doc blocks that the visible nodes use.

    Most manifests do not say who calls `doc()`, so a block counts as used if its lines stand in a description.

    Of blocks with the same text, there is no telling which was used.
    """
    descriptions = {*test_descriptions, *(text for node in nodes for text in _own_descriptions(node))}
    lines = {line for text in descriptions for line in _lines(text)}
    blocks = [node for node in catalog.nodes.values() if node.kind == "doc" and node.description.strip()]
    copies = Counter(block.description for block in blocks)
    return [block for block in blocks if copies[block.description] == 1 and lines.issuperset(_lines(block.description))]


def _own_descriptions(node: Node) -> Iterator[str]:
    yield node.description
    yield from (column.description for column in node.columns if column.description_kind == "own")
    match node.details:
        case SourceDetails(source_description=description):
            yield description
        case SemanticModelDetails(fields=parts) | CallableDetails(arguments=parts):
            yield from (part.description for part in parts)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
