"""Production's manifest, catalog and results in the store, for pull requests and for the nights when dbt fails."""

from dataclasses import dataclass

from catalog.model.addresses import segment
from catalog.model.origin import Origin, digested
from catalog.read.dbt.build_results import merged_results
from catalog.read.dbt.files import CATALOG, MANIFEST, RUN_RESULTS
from catalog.read.dbt.placement import placement_of
from catalog.read.inputs import inputs_of, located_unchecked
from catalog.read.inputs.folders import Artifacts
from catalog.read.store import ORIGIN, stored_baseline, stored_origin
from catalog.settings.setup import Setup
from catalog.settings.store import ARTIFACTS, in_store
from catalog.support.place import open_place


@dataclass(frozen=True)
class Baseline:
    address: str
    origin: Origin


def find_baseline(setup: Setup, project: str, package: str) -> Baseline | None:
    """Finds a project's baseline. `package` is its name in dbt, and both are empty if they are not known."""
    if not (address := stored_baseline(setup.settings, project)):
        return None
    if origin := stored_origin(address):
        return Baseline(address, origin)
    # A job that copies dbt's files by itself leaves no origin beside them.
    with located_unchecked(address, setup.for_stored([address])) as artifacts:
        placement = placement_of(artifacts.manifest, artifacts.label(artifacts.manifest))
    if package and placement.project != package:
        return None
    return Baseline(address, Origin(project or placement.project, None, digested(placement.schemas)))


def new_address(setup: Setup, project: str) -> str:
    """Gives the place for a project's first baseline: `artifacts/` itself, unless it must share that with others."""
    artifacts = in_store(setup.settings.store, ARTIFACTS)
    is_alone = len(inputs_of(setup.settings)) == 1 and MANIFEST not in open_place(artifacts).files()
    return artifacts if is_alone else f"{artifacts}/{segment(project)}"


def store_baseline(address: str, artifacts: Artifacts | None, origin: Origin) -> None:
    """Replaces each file in one step. The origin comes first, so that the guard never finds a manifest without one."""
    place = open_place(address)
    ORIGIN.write(place, origin)
    if artifacts and artifacts.catalog:
        place.write(CATALOG, artifacts.catalog.read_bytes())
    # Where catalog.json counts no rows, as on Postgres, only the results do.
    if artifacts and (results := merged_results(place.read(RUN_RESULTS), artifacts.results)):
        place.write(RUN_RESULTS, results)
    if artifacts:
        place.write(MANIFEST, artifacts.manifest.read_bytes())
