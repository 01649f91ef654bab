"""From an INPUT, as the user typed it, to artifact files on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog.read.inputs.folders import Artifacts, find_artifacts, in_folder
from catalog.read.inputs.generate import catch_up, generate
from catalog.read.inputs.half_parsed import check_fully_parsed
from catalog.read.inputs.kept import with_kept
from catalog.read.inputs.user_dbt import dbt_for, folders_for, named_target
from catalog.settings import Settings
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.files import local_path


def inputs_of(settings: Settings) -> list[str]:
    return list(dict.fromkeys(filter(str.strip, settings.inputs))) or [settings.project_dir or "."]


@contextmanager
def located(place: str, setup: Setup) -> Iterator[Artifacts]:
    """The artifacts of one input. Use the files before the block ends."""
    with located_unchecked(place, setup) as artifacts:
        check_fully_parsed(artifacts, setup)
        yield artifacts


@contextmanager
def located_unchecked(place: str, setup: Setup) -> Iterator[Artifacts]:
    """The same, even if the manifest is half parsed, for a caller that has something to show in its place."""
    project = _configured_project(setup.settings)
    if "://" not in place and not setup.generate:
        found = find_artifacts(local_path(place))
        if not _is_regenerated(found, setup):
            found = with_kept(found, named_target(setup), setup.reporter)
        yield replace(found, project=found.project or project)
        return
    with TemporaryDirectory(prefix="catalog-") as scratch:
        if "://" in place:
            yield replace(_download(place, Path(scratch), setup), project=project)
        else:
            dbt, target, changed = dbt_for(local_path(place), setup), named_target(setup), setup.changed_files
            caught_up = None if changed is None else catch_up(dbt, target, changed, Path(scratch), setup.reporter)
            yield caught_up or generate(dbt, target, Path(scratch), setup.reporter)


def _is_regenerated(found: Artifacts, setup: Setup) -> bool:
    """Tells whether a baseline is the target folder of the new side, as in `catalog diff target . --generate`."""
    places = (split_name(spec)[1] for spec in setup.regenerated)
    targets = (folders_for(local_path(place), setup)[1] for place in places if "://" not in place)
    return found.manifest.parent.resolve() in map(Path.resolve, targets)


def _configured_project(settings: Settings) -> Path | None:
    """Gives the folder that `project_dir` names, if it applies. One folder cannot be the project of several inputs."""
    if not settings.project_dir or len(inputs_of(settings)) > 1:
        return None
    project = local_path(settings.project_dir).resolve()
    if not project.is_dir():
        raise CatalogError(f"project_dir is {project}, which is not a folder. Set it to the dbt project.")
    return project


def _download(place: str, into: Path, setup: Setup) -> Artifacts:
    scheme = place.partition("://")[0].lower()
    if scheme not in ("s3", "dbt-cloud"):
        raise CatalogError(
            f"{scheme}:// is not a kind of input. Use a folder, a manifest.json, s3://… or dbt-cloud://ACCOUNT/JOB."
        )
    if setup.generate:
        raise CatalogError(f"--generate needs a dbt project on this machine, and {place} is not one. Leave it out.")
    is_latest = True
    if scheme == "s3":
        from catalog.read.inputs import s3

        s3.download(place, into, setup.reporter)
    else:
        from catalog.read.inputs import dbt_cloud

        is_latest = dbt_cloud.download(place, into, setup.reporter)
    results = sorted([*into.glob("run_results*.json"), *into.glob("sources.json")])
    return replace(in_folder(into), results=tuple(results), origin=place, is_outdated=not is_latest)
