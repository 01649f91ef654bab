"""Finds the project to review and production's artifacts, and reads the project after dbt has run."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog.commands.review.build import Build, Builder, for_reading
from catalog.commands.review.outcome import Request
from catalog.model.catalog import Catalog
from catalog.read import read_catalog
from catalog.read.dbt.files import RUN_RESULTS
from catalog.read.inputs import inputs_of, kept
from catalog.read.inputs.folders import Artifacts, find_artifacts, in_folder
from catalog.read.inputs.generate import generate
from catalog.read.inputs.half_parsed import check_fully_parsed
from catalog.read.inputs.project_file import ProjectFile
from catalog.read.inputs.user_dbt import Dbt, named_target
from catalog.read.store import stored_baseline
from catalog.settings import Settings
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.files import local_path

NOT_GENERATED = "dbt could not generate its docs, so some SQL and types are not known. logs/dbt.log says why."
NO_RESULTS = (
    "No run_results.json says what dbt built, so the tables in this target's schema were not used: another pull "
    "request may have left them. Run the review straight after `dbt build`, and before `dbt docs generate`."
)


@dataclass(frozen=True)
class PullRequest:
    catalog: Catalog
    built: frozenset[str]
    notes: tuple[str, ...]


def project_input(named: str, settings: Settings) -> tuple[str, Path]:
    """Gives the project's folder, with the name that the input or the configuration has for it."""
    configured = [split_name(spec) for spec in inputs_of(settings)]
    local = [(name, local_path(place)) for name, place in configured if "://" not in place]
    if not named and len(configured) == len(local) == 1:
        return local[0]
    name, place = split_name(named or settings.project_dir or ".")
    if "://" in place:
        raise CatalogError(
            f"A review runs dbt, so it needs a dbt project on this machine. For {place}, use `catalog diff`."
        )
    path = local_path(place)
    same = (one for one, folder in local if path.resolve() in (folder.resolve(), folder.resolve().parent))
    return name or next(same, ""), path


def baseline_address(name: str, dbt: Dbt, settings: Settings) -> str:
    project = name or str(ProjectFile(dbt.project).checked("Fix it first.").options.get("name", ""))
    if address := stored_baseline(settings, project):
        return address
    if settings.store:
        raise CatalogError(
            f"The store {settings.store} has no artifacts of `{project}` to compare with. Check its name, or run "
            "`catalog update` after production's next dbt run."
        )
    raise CatalogError(
        "A review compares with production's artifacts. Pass --store with the place that `catalog update` fills, or "
        "--baseline with a folder or s3:// address that has production's manifest.json."
    )


def read_pull_request(
    spec: str, dbt: Dbt, builder: Builder, build: Build | None, request: Request, setup: Setup
) -> PullRequest:
    """Has dbt compile every model and list the tables, and reads that. `build` is None if the user ran dbt."""
    guarded, target = for_reading(builder.dbt), named_target(setup)
    deferring = replace(guarded, arguments=(*guarded.arguments, "--defer", "--state", str(builder.state)))
    notes: tuple[str, ...] = ()
    with TemporaryDirectory(prefix="catalog-") as scratch:
        try:
            artifacts = generate(deferring, target, Path(scratch), setup.reporter)
        except CatalogError:
            # A broken model is when the comment matters most, so the review goes on with what dbt did write.
            artifacts, notes = _ungenerated(dbt, builder, build, Path(scratch)), (NOT_GENERATED,)
        else:
            builder.project.remove_from(artifacts.manifest)
            if not build:
                artifacts = kept.with_own_results(artifacts, target, in_folder(dbt.target_folder), setup.reporter)
            if request.keeps_artifacts:
                kept.keep(artifacts.manifest.parent, dbt.target_folder, target, setup.reporter)
        results = tuple(path for path in artifacts.results if path.name == RUN_RESULTS)
        if build:
            results = (build.results,) if build.results else ()
        artifacts = replace(artifacts, results=results, project=dbt.project)
        catalog = read_catalog(setup, False, {spec: artifacts}, trial_errors=True)
        if not build and not any(one.invocations for one in catalog.projects.values()):
            notes += (NO_RESULTS,)
        built = frozenset(node.id for node in catalog.tables() if node.result and node.result.status == "success")
        # Any other table in the schema was left there by another pull request.
        others = frozenset(node.id for node in catalog.tables() if node.traits.is_built) - built
        if any(catalog.nodes[id_].is_catalogued for id_ in others):
            artifacts = replace(artifacts, changed_since_catalog=others)
            catalog = read_catalog(setup, False, {spec: artifacts}, trial_errors=True)
    return PullRequest(catalog, built, notes)


def _ungenerated(dbt: Dbt, builder: Builder, build: Build | None, scratch: Path) -> Artifacts:
    """Gives the manifest of the build, or of `dbt ls` if there was nothing to build."""
    if build:
        return Artifacts(builder.copy_manifest(build, scratch))
    artifacts = replace(find_artifacts(dbt.target_folder), catalog=None, project=dbt.project)
    check_fully_parsed(artifacts)
    return artifacts
