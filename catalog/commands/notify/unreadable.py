"""The alert for a job that left no artifacts to read, and so names no project or target whose history to use."""

from contextlib import suppress

from catalog.commands.notify.alerts import Alerts
from catalog.commands.notify.news import THE_RUN, Check
from catalog.enrich.history.files import digest
from catalog.model.catalog import Catalog
from catalog.read.inputs import inputs_of
from catalog.read.inputs.folders import project_around
from catalog.read.inputs.project_file import ProjectFile
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.files import local_path
from catalog.support.place import open_place


def reading_alerts(setup: Setup, *, has_failed: bool) -> Alerts:
    """Says that the artifacts cannot be read, or can be again. Its state is kept at the top of the history."""
    inputs = inputs_of(setup.settings)
    title = ", ".join(map(_project_name, inputs))
    # The error itself may quote paths or dbt's own words, so it stays in the log.
    words = "no new run was seen: dbt's artifacts are missing or cannot be read. See the job's log"
    key = f"artifacts-{digest((title, setup.settings.health.target))}"
    check = Check(key, (), has_failed, words if has_failed else "its artifacts can be read again", THE_RUN)
    return Alerts(Catalog({}, {}), title, open_place(setup.settings.history), "", setup.reporter, others=(check,))


def _project_name(spec: str) -> str:
    name, place = split_name(spec)
    if name or "://" in place:
        return name or place
    with suppress(OSError):
        if folder := project_around(local_path(place)):
            return str(ProjectFile(folder).options.get("name", "dbt"))
    return "dbt"
