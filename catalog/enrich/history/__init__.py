"""Runs kept over time, in a folder or a bucket: one history for each project and target."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from catalog.enrich.history.archive import Archive, Record
from catalog.enrich.history.latest import with_latest_hooks, with_latest_results
from catalog.enrich.history.measure_retention import Withheld, add_measures
from catalog.enrich.history.rollup import Rollup
from catalog.enrich.history.summary import catalog_files, is_built_whole, profile_files, run_file, stored_id
from catalog.enrich.history.targets import DEFAULT, as_stored, separate_folder, target_folder
from catalog.enrich.patterns import pattern_of
from catalog.model.addresses import segment
from catalog.model.catalog import Catalog, Project
from catalog.model.history import History, Pattern
from catalog.model.origin import Difference, Origin, is_named_for_production
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.place import open_place
from catalog.support.reporter import Reporter

T = TypeVar("T")
UnlikeProduction = Callable[[Project, Counter[str], Callable[[Origin], bool]], Difference | None]
"""Takes a project, its schemas and a way to tell whose a history is. Says why the run must not join that."""


@dataclass(frozen=True)
class Recording:
    """One project's history with this run in it, not yet saved."""

    project: Project
    archive: Archive
    current: list[Record]
    """What the artifacts hold."""
    new: list[Record]
    """Those of them that the history lacked."""


def add_history(
    catalog: Catalog,
    place: str,
    reporter: Reporter,
    target: str = "",
    record: bool = True,
    withheld: Withheld | None = None,
    unlike_production: UnlikeProduction | None = None,
) -> Catalog:
    """Adds this run to the history, and gives each node and test its latest real result. Only `record` writes."""
    found = list(recordings(catalog, place, reporter, target, withheld=withheld, unlike_production=unlike_production))
    for recording in found if record else ():
        try:
            recording.archive.save()
        except CatalogError as error:
            reporter.warn(f"This run was not recorded in the history. {error}")
    return with_history(catalog, found)


def recordings(
    catalog: Catalog,
    place: str,
    reporter: Reporter,
    target: str = "",
    rebuild: bool = False,
    withheld: Withheld | None = None,
    unlike_production: UnlikeProduction | None = None,
) -> Iterator[Recording]:
    """Opens each project's history. Without `withheld`, nothing that was measured from values is added."""
    root = open_place(place)
    for project in catalog.projects.values():
        targets = root.inside(segment(project.name))
        schemas = catalog.model_schemas(project.name)
        chosen = segment(target) if target else target_folder(project, schemas, targets, reporter)
        records: list[Record] = []
        for invocation in project.invocations:
            if invocation.is_misdated:
                continue
            if target or not invocation.target or segment(invocation.target) == chosen:
                records.append(run_file(invocation, catalog, project, map(as_stored, schemas)))
            else:
                reporter.warn(
                    f"A run of {project.name} on the target '{invocation.target}' was not recorded with those on "
                    f"'{chosen}'. Record it by itself, or set health.target to keep both in one history."
                )
        archive = Archive(targets.inside(chosen), reporter)
        is_history_of = partial(_is_history_of, chosen, archive)
        if unlike_production and (difference := unlike_production(project, schemas, is_history_of)):
            folder = separate_folder(difference.identity)
            reporter.warn(
                f"{difference.words}, so the history '{folder}' of {project.name} is used in place of '{chosen}'. "
                "To see production, pass --generate and its --target. If it has moved, run `catalog update "
                "--take-over` once."
            )
            archive = Archive(targets.inside(folder), reporter)
        records += catalog_files(catalog, project)
        records += profile_files(catalog, project)
        new = archive.add(records)
        archive.refresh(rebuild)
        new += add_measures(archive, catalog, project, withheld) if withheld else []
        yield Recording(project, archive, records, new)


def _is_history_of(folder: str, archive: Archive, origin: Origin) -> bool:
    """Looks for the baseline's run. An update on a fresh checkout has none, and then the name has to tell."""
    if origin.ran_at:
        return archive.has_run_at(origin.ran_at)
    return folder == segment(origin.target or DEFAULT) or is_named_for_production(folder)


def with_history(catalog: Catalog, found: Sequence[Recording]) -> Catalog:
    owners = {id_: item.project for items in (catalog.nodes, catalog.tests) for id_, item in items.items()}
    rollups = {recording.project.name: recording.archive.rollup for recording in found}

    def by_id(stored: Mapping[str, Mapping[str, T]]) -> dict[str, T]:
        pairs = ((id_, stored.get(project, {}).get(stored_id(id_, project))) for id_, project in owners.items())
        return {id_: value for id_, value in pairs if value}

    history = History(
        results=by_id({name: rollup.results for name, rollup in rollups.items()}),
        row_counts=by_id({name: rollup.row_counts for name, rollup in rollups.items()}),
        column_changes=by_id({name: rollup.column_changes for name, rollup in rollups.items()}),
        patterns=dict(_patterns(catalog, rollups)),
    )
    projects = {recording.project.name: _project(recording) for recording in found}
    return with_latest_results(replace(catalog, projects={**catalog.projects, **projects}), history)


def _patterns(catalog: Catalog, rollups: Mapping[str, Rollup]) -> Iterator[tuple[str, Pattern]]:
    for node in catalog.tables():
        if rollup := rollups.get(node.project):
            id_, sizes = stored_id(node.id, node.project), rollup.sizes
            series = sizes.series(
                id_, rollup.results.get(id_, ()), rollup.row_counts.get(id_, ()), is_built_whole(node)
            )
            if pattern := pattern_of(series, sizes.samples.get(id_, ()), rollup.measured.series.get(id_, ())):
                yield node.id, pattern


def _project(recording: Recording) -> Project:
    project = with_latest_hooks(recording.project, recording.archive.rollup.results)
    return replace(project, unread_run_at=recording.archive.newest_unread_run())
