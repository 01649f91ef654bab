"""Ends the alerts about tests and tables that have left the project, as they will never pass again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from catalog.commands.notify.news import Check
from catalog.enrich.history import Recording
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog
from catalog.model.history import DAY, Point, to_millis

_HEADING = "No longer in the project"
_LONGEST_WAIT = 40 * DAY


def removed_checks(catalog: Catalog, history: Recording) -> Iterator[Check]:
    """Gives a good outcome for all that has results but is gone. It needs the whole catalog: hidden is not gone.

    A fix often removes a test: dbt gives it a new id when its arguments change, as with one more accepted value.
    """
    project, parsed_at = history.project.name, history.project.made_at("manifest.json")
    present = {stored_id(id_, project) for id_ in (*catalog.nodes, *catalog.tests)}
    recorded = history.archive.rollup.results
    builds = sorted({one.run_at for id_, points in recorded.items() if not id_.startswith("source.") for one in points})
    for id_, results in recorded.items():
        # A manifest that is older than the result may simply be from before the test was added.
        if id_ not in present and parsed_at and to_millis(parsed_at) > results[-1].at + _wait(results, builds):
            kind, _, name = [*id_.split(".", 2), "", ""][:3]
            if kind in ("test", "unit_test"):
                words = f"the test {name.partition('.')[0]} was removed, disabled or given other arguments"
            else:
                words = f"the {kind} {name} was removed, disabled or renamed"
            yield Check(id_, (), False, words, _HEADING)
            yield Check(f"{id_} warns", (), False, words, _HEADING, kind="warned")


def _wait(results: Sequence[Point], builds: Sequence[int]) -> float:
    """Gives how long after its last result a test or table counts as gone.

    Jobs that share a history may enable different tests. If other builds have come between two of its results, one
    manifest without it proves nothing, so it must first miss the run that was due.
    """
    pairs = pairwise(sorted(one.run_at for one in results))
    gaps = (end - start for start, end in pairs if bisect_right(builds, start) < bisect_left(builds, end))
    return min(1.5 * max(gaps, default=0), _LONGEST_WAIT)
