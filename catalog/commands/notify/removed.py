"""Ends the alerts about tests and tables that have left the project, as they will never pass again."""

from collections.abc import Iterator

from catalog.commands.notify.news import Check
from catalog.enrich.history import Recording
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog
from catalog.model.history import to_millis

_HEADING = "No longer in the project"


def removed_checks(catalog: Catalog, history: Recording) -> Iterator[Check]:
    """Gives a good outcome for all that has results but is gone. It needs the whole catalog: hidden is not gone.

    A fix often removes a test: dbt gives it a new id when its arguments change, as with one more accepted value.
    """
    project, parsed_at = history.project.name, history.project.made_at("manifest.json")
    present = {stored_id(id_, project) for id_ in (*catalog.nodes, *catalog.tests)}
    for id_, results in history.archive.rollup.results.items():
        # A manifest that is older than the result may simply be from before the test was added.
        if id_ not in present and parsed_at and to_millis(parsed_at) > results[-1].at:
            kind, _, name = [*id_.split(".", 2), "", ""][:3]
            if kind in ("test", "unit_test"):
                words = f"the test {name.partition('.')[0]} was removed, disabled or given other arguments"
            else:
                words = f"the {kind} {name} was removed, disabled or renamed"
            yield Check(id_, (), False, words, _HEADING)
            yield Check(f"{id_} warns", (), False, words, _HEADING, kind="warned")
