"""Adds the other configured dbt projects to both sides, so that their models count as downstream."""

from collections.abc import Sequence

from catalog import pipeline
from catalog.commands.diff.names import quoted
from catalog.commands.diff.sides import relocated
from catalog.model.catalog import Catalog
from catalog.read.combine import combine
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace


def with_other_projects(
    old: Catalog, new: Catalog, inputs: Sequence[str], setup: Setup
) -> tuple[Catalog, Catalog, list[str]]:
    """Joins both sides with each input that is another project. Also gives a note for each that cannot be read."""
    own = {name for side in (old, new) for one in side.projects.values() for name in (one.name, one.root_package)}
    others: dict[tuple[str, ...], Catalog] = {}
    notes = []
    for spec in dict.fromkeys(filter(str.strip, inputs)):
        try:
            other = pipeline.read(setup.for_stored([spec]), shows_results=False)
        except CatalogError as error:
            setup.reporter.warn(f"{spec} is left out of the comparison. {error}")
            name = split_name(spec)[0] or spec.rstrip("/").rpartition("/")[2]
            notes.append(f"The input {quoted(name)} could not be read, so its readers were not checked.")
            continue
        if all(one.name not in own and one.root_package not in own for one in other.projects.values()):
            others[tuple(other.projects)] = other
    if not others:
        return old, new, notes
    old, new = (combine([side, *others.values()], setup.reporter, setup.settings.warehouse) for side in (old, new))
    # Another project's sources name production's tables, and not those that CI builds or that the change moves.
    sources = (
        replace(node, parents=tuple(id_ for id_ in old.nodes[node.id].parents if id_ in new.nodes))
        for node in new.tables()
        if node.is_loaded and node.project not in own and node.id in old.nodes
    )
    new = new.with_nodes(sources)
    # A `ref` from another project follows a table to its new place when that project next compiles.
    readers = (
        replace(node, code=replace(node.code, compiled=relocated(node.code.compiled, pairs, old, new)))
        for node in new.tables()
        if node.code and node.project not in own and (pairs := {id_: id_ for id_ in node.parents if id_ in old.nodes})
    )
    return old, new.with_nodes(readers), notes
