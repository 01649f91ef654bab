"""Finds out which warehouse a project's artifacts describe, so that they get no other one's profiles or history."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from catalog.model.catalog import Project
from catalog.model.history import to_millis
from catalog.model.origin import Connection, Difference, Origin, differing_settings, digested, main_schema
from catalog.read.dbt.files import MANIFEST, RUN_RESULTS
from catalog.read.dbt.outline import metadata_value, written_at
from catalog.read.inputs.connection import ask_connection
from catalog.read.inputs.dbt_log import logged_target
from catalog.read.inputs.folders import in_folder
from catalog.read.inputs.user_dbt import Dbt, dbt_for
from catalog.read.store import stored_baseline, stored_origin
from catalog.settings.setup import Setup
from catalog.support.cache import fingerprint
from catalog.support.errors import CatalogError

_last_answers: dict[Dbt, Connection] = {}
"""A preview reuses these, since starting dbt again would slow every rebuild."""


def connection_of(setup: Setup, project: Project) -> Connection:
    """Gives nothing if it cannot be told."""
    if known := setup.connections.get(project.name):
        return known
    if setup.generate and project.folder:
        return _ask(dbt_for(Path(project.folder), setup), setup)
    origin = _production(setup, project)
    if origin and any(run.at and to_millis(run.at) == origin.ran_at for run in project.invocations):
        return origin.connection
    with suppress(CatalogError):
        return _of_local_run(setup, project) if project.folder else {}
    return {}


def unlike_production(
    setup: Setup, project: Project, schemas: Counter[str], is_history_of: Callable[[Origin], bool]
) -> Difference | None:
    """Says how the artifacts differ from production's, if a history is production's and they are not."""
    # `update` has its own guard, and with --take-over a new warehouse is meant to continue production's history.
    if project.name in setup.connections:
        return None
    with suppress(CatalogError):
        if not ((origin := _production(setup, project)) and is_history_of(origin)):
            return None
        if not origin.shares_schemas_with(Origin(project.name, None, digested(schemas))):
            main = main_schema(schemas)
            return Difference(f"Most models are in other schemas than production's, such as {main}", main)
        if origin.connection and differing_settings(connection := connection_of(setup, project), origin.connection):
            return Difference("dbt connects to another warehouse than production's", sorted(connection.items()))
    return None


def _production(setup: Setup, project: Project) -> Origin | None:
    baseline = stored_baseline(setup.settings, project.name)
    return stored_origin(baseline) if baseline else None


def _of_local_run(setup: Setup, project: Project) -> Connection:
    """Asks dbt once for each run, and only if its log shows that the run was made here and not downloaded."""
    dbt = dbt_for(folder := Path(project.folder), setup)
    left = replace(in_folder(dbt.target_folder), project=dbt.project)
    run_id = metadata_value(dbt.target_folder / RUN_RESULTS, "invocation_id")
    is_shown = any(run.id == run_id for run in project.invocations) or (
        not project.invocations and written_at(left.manifest) == project.made_at(MANIFEST)
    )
    if not (target := logged_target(left) if is_shown else ""):
        return {}
    name = f"connection-{fingerprint(project.name).hex()}"
    if known := (setup.cache.load(name, dict[str, Connection]) or {}).get(run_id):
        return known
    if not setup.may_run_dbt:
        return {}
    if connection := _ask(dbt_for(folder, replace(setup, dbt_target=target)), setup):
        setup.cache.save(name, {run_id: connection})
    return connection


def _ask(dbt: Dbt, setup: Setup) -> Connection:
    changed = setup.changed_files
    if changed is None or dbt not in _last_answers or any(path.name == "profiles.yml" for path in changed):
        _last_answers[dbt] = ask_connection(dbt)
    return _last_answers[dbt]
