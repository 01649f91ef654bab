"""Alerts about a job that has stopped, which another job's `notify` can see."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from catalog.commands.notify.news import THE_RUN, Check
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog
from catalog.model.history import Point, from_millis
from catalog.query.overview import overview_of
from catalog.support.wording import listed

_HOUR = 3_600_000
_NAMED = 5


def overdue_checks(catalog: Catalog, project: str, old_hours: int) -> Iterator[Check]:
    """Gives a check for each table, so that a retired table, which stays overdue, does not hide a job that stops."""
    history = catalog.history
    tables = (node for node in catalog.tables() if node.project == project and node.materialized != "ephemeral")
    runs = {node.id: points for node in tables if history and (points := history.recent(node.id))}
    newest = max((points[-1].at for points in runs.values()), default=0)
    overdue = {id_ for id_, points in runs.items() if _is_overdue(points, newest, old_hours)}
    words = ""
    if overdue:
        names = listed(sorted(catalog.nodes[id_].title for id_ in overdue), _NAMED)
        old = overview_of(catalog).old_results(from_millis(newest), old_hours)
        words = f"{old and old + '. '}A job may have stopped, as these usually run more often: {names}"
    for id_ in runs:
        said = words if id_ in overdue else "tables that had stopped running have new results"
        yield Check(f"{stored_id(id_, project)} overdue", (), id_ in overdue, said, THE_RUN)


def _is_overdue(points: Sequence[Point], now: int, old_hours: int) -> bool:
    """Goes by how often the table usually runs, so a weekly model or a seed that was loaded once is not overdue."""
    age = now - points[-1].at
    if age <= old_hours * _HOUR:
        return False
    # Runs within hours of each other are retries, and say nothing of a schedule.
    is_scheduled = points[-1].at - points[0].at > 12 * _HOUR
    gaps = sorted(after.at - before.at for before, after in pairwise(points))
    # Nearly the longest gap: that allows for weekends, and not for one earlier outage.
    return is_scheduled and age > 1.5 * gaps[len(gaps) * 9 // 10]
