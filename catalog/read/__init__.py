"""Reads every input's artifacts, and joins them into one catalog."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path

from catalog.model.catalog import Catalog
from catalog.read.code_owners import with_code_owners
from catalog.read.combine import combine
from catalog.read.dbt.files import CATALOG, MANIFEST, RUN_RESULTS, SOURCES, open_artifact
from catalog.read.dbt.manifest import ManifestReader
from catalog.read.dbt.newest import with_results
from catalog.read.dbt.partial_runs import can_be_sampled
from catalog.read.dbt.results import ResultsFile, read_results
from catalog.read.failed_freshness import results_of_failed_freshness
from catalog.read.inputs import inputs_of, located
from catalog.read.inputs.folders import Artifacts
from catalog.read.inputs.kept import PARSE
from catalog.read.layers import with_layers
from catalog.read.older_metrics import warn_of_older_metrics
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.files import local_path
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def read_catalog(
    setup: Setup,
    shows_results: bool = True,
    found: Mapping[str, Artifacts] | None = None,
    *,
    trial_errors: bool = False,
) -> Catalog:
    """Every input with its results, joined into one catalog, with layers assigned.

    A command that shows no results has no reason to warn that they were overwritten. `found` gives the inputs to
    read, with artifacts that the caller has already located. `trial_errors` counts the errors of a run with `--empty`
    or `--sample` as results: they say that a pull request is broken, and nothing about production.
    """
    projects: dict[str, Catalog] = {}
    results: dict[str, list[ResultsFile]] = {}
    specs: dict[str, str] = {}
    for spec in found or inputs_of(setup.settings):
        name, place = split_name(spec)
        with nullcontext(found[spec]) if found else located(place, setup) as artifacts:
            setup.reporter.progress(f"Reading {artifacts.label(artifacts.manifest)}")
            catalog = _read_project(artifacts, name, setup)
            (name,) = catalog.projects
            if name in projects:
                raise CatalogError(
                    f"{specs[name]} and {spec} are both named `{name}`. "
                    f"Give each a name of its own, as in `first={split_name(specs[name])[1]} second={place}`."
                )
            projects[name], specs[name] = catalog, spec
            results[name] = [
                _read_results(path, artifacts.label(path), setup.reporter, [catalog]) for path in artifacts.results
            ]
            results[name] += results_of_failed_freshness(artifacts, catalog)
    for spec in filter(str.strip, setup.settings.results):
        name, place = split_name(spec)
        file = _read_results(local_path(place), place, setup.reporter, projects.values())
        if owner := _project_of(file, name, projects, setup.reporter):
            results[owner].append(file)
    listener = setup.reporter if shows_results else Reporter()
    catalogs = [with_results(catalog, results[name], listener, trial_errors) for name, catalog in projects.items()]
    return with_layers(
        combine(catalogs, setup.reporter, setup.settings.warehouse), setup.settings.layers, setup.reporter
    )


def _read_project(artifacts: Artifacts, name: str, setup: Setup) -> Catalog:
    manifest = open_artifact(artifacts.manifest, artifacts.label(artifacts.manifest), (MANIFEST,), setup.reporter)
    warehouse = None
    if artifacts.catalog:
        warehouse = open_artifact(artifacts.catalog, artifacts.label(artifacts.catalog), (CATALOG,), setup.reporter)
        if warehouse.content.errors:
            warehouse.entries.warn("dbt could not list all of the warehouse, so some tables may seem to be missing.")
    elif (artifacts.manifest.parent / CATALOG).exists():
        setup.reporter.note(
            f"{artifacts.manifest} is read alone, as the artifacts beside it may be from another run. "
            "To use them too, call it manifest.json."
        )
    else:
        setup.reporter.note(
            f"There is no catalog.json beside {artifacts.label(artifacts.manifest)}, so only the columns and types "
            "in YAML and SQL are known. Run one command with --generate to get the rest from the warehouse."
        )
    reader = ManifestReader(manifest, warehouse, name, setup.settings.owner_key, artifacts.changed_since_catalog)
    catalog = reader.read()
    (project,) = catalog.projects.values()
    folder = str(artifacts.project or "")
    project = replace(project, folder=folder, target=artifacts.target, is_generated=artifacts.is_generated)
    if (parse_file := artifacts.manifest.with_name(PARSE)).is_file():
        project = replace(project, parse_file=str(parse_file))
    warn_of_older_metrics(catalog, project, setup.reporter)
    return with_code_owners(replace(catalog, projects={project.name: project}), project)


def _read_results(path: Path, label: str, reporter: Reporter, about: Iterable[Catalog]) -> ResultsFile:
    return read_results(open_artifact(path, label, (RUN_RESULTS, SOURCES), reporter), can_be_sampled(about))


def _project_of(file: ResultsFile, name: str, projects: dict[str, Catalog], reporter: Reporter) -> str:
    """The input that a `--results` file is about: the one it is named for, or the one that it matches best."""
    if name and name not in projects:
        raise CatalogError(f"--results {name}={file.label} names no input. The inputs are: {', '.join(projects)}.")
    matches = {one: _matches(file, catalog) for one, catalog in projects.items() if name in ("", one)}
    most = max(matches.values())
    best = [one for one, found in matches.items() if found == most]
    if not any(most):
        reporter.warn(f"{file.label} is not used, because none of its results is about this catalog's nodes.")
        return ""
    if len(best) > 1:
        raise CatalogError(
            f"{file.label} fits {' and '.join(best)} alike. Say which, as in --results {best[0]}={file.label}"
        )
    if file.invocation is None:
        reporter.warn(
            f"{file.label} is not used, because it was {file.artifact.note}. Pass the results of `dbt build`."
        )
        return ""
    return best[0]


def _matches(file: ResultsFile, catalog: Catalog) -> tuple[int, int]:
    """How many of its ids are the project's own, and how many are in the project at all."""
    (project,) = catalog.projects.values()
    packages = [found.package for id_ in file.ids if (found := catalog.nodes.get(id_) or catalog.tests.get(id_))]
    return packages.count(project.root_package), len(packages)
