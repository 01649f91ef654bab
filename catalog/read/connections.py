"""Finds out which warehouse a project's artifacts describe, to choose among profiles that were taken from several."""

from pathlib import Path

from catalog.model.catalog import Project
from catalog.model.history import to_millis
from catalog.model.origin import Connection
from catalog.read.inputs.connection import ask_connection
from catalog.read.inputs.user_dbt import Dbt, dbt_for
from catalog.read.store import stored_baseline, stored_origin
from catalog.settings.setup import Setup

_last_answers: dict[Dbt, Connection] = {}
"""A preview reuses these, since starting dbt again would slow every rebuild."""


def connection_of(setup: Setup, project: Project) -> Connection:
    """Gives nothing if it cannot be told. Only a command that runs dbt anyway asks dbt."""
    if known := setup.connections.get(project.name):
        return known
    if setup.generate and project.folder:
        dbt, changed = dbt_for(Path(project.folder), setup), setup.changed_files
        if changed is None or dbt not in _last_answers or any(path.name == "profiles.yml" for path in changed):
            _last_answers[dbt] = ask_connection(dbt)
        return _last_answers[dbt]
    baseline = stored_baseline(setup.settings, project.name)
    origin = stored_origin(baseline) if baseline else None
    is_same_run = origin and any(run.at and to_millis(run.at) == origin.ran_at for run in project.invocations)
    return origin.connection if origin and is_same_run else {}
