"""The project's results as a whole: what was built and passed, what was not checked, and how old it all is."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from catalog.enrich.health.own import BUILT, NO_CHECKS, freshness_limits, oldest, reading_of
from catalog.enrich.health.wording import named, span
from catalog.model.catalog import Catalog
from catalog.model.history import to_millis
from catalog.model.nodes import Node
from catalog.model.results import is_skipped
from catalog.support.frozen import Frozen
from catalog.support.wording import counted


class Overview(Frozen, frozen=True):
    done: str
    """Such as "All 34 tables were built and 62 tests passed". Empty if nothing went well."""
    is_complete: bool
    """Every table that dbt builds was built, and every data test has passed since."""
    at: datetime | None
    """The time of the oldest result that `done` counts."""
    notes: tuple[str, ...]
    """Sentences on all that `done` does not cover. Backticks mark names."""
    times: tuple[datetime, ...]
    """The time of each table's and job's result, oldest first. A dashboard has no result of its own."""

    def old_results(self, now: datetime, old_hours: int) -> str:
        """Says how many results are old, as templates/js/runs/15-status.js does. Empty if none is."""
        ages = [(now - at).total_seconds() for at in self.times if now - at > timedelta(hours=old_hours)]
        if not ages:
            return ""
        age = span(ages[-1]) if span(ages[-1]) == span(ages[0]) else f"at least {span(ages[-1])}"
        return f"{_share(len(ages), len(self.times), 'result')} {'is' if len(ages) == 1 else 'are'} {age} old"


def overview_of(catalog: Catalog) -> Overview:
    nodes = [node for node in catalog.nodes.values() if node.traits.is_main]
    tables = list(filter(_is_built_here, nodes))
    built = [one for one in tables if one.result and one.result.status in BUILT and not is_skipped(one.result)]
    times = {node.id: at for node in nodes if not node.traits.is_consumer and (at := _result_time(catalog, node))}
    seeds = _seeds_loaded_earlier(catalog, times)
    infrequent = _built_less_often(catalog, times) - seeds
    not_due = seeds | infrequent
    tests = catalog.tests.values()
    passed = [test for test in tests if test.result and reading_of(test) == "pass"]
    recent_passes = [test.result for test in passed if infrequent.isdisjoint(test.table_ids)]
    not_run = sum(test.kind != "unit" and reading_of(test) not in ("pass", "warn", "fail", "error") for test in tests)
    on_time = [node.freshness for node in nodes if node.freshness and node.freshness.status == "pass"]
    parts = (
        built and f"{_share(len(built), len(tables), 'table')} {_were(len(built))} built",
        passed and f"{counted(len(passed), 'test')} passed",
    )
    done = " and ".join(part for part in parts if part)
    punctual = f"{counted(len(on_time), 'source')} {_were(len(on_time))} on time" if on_time else ""
    notes = [f"{punctual}."] if done and punctual else []
    if unbuilt := sum(table.result is None for table in tables):
        notes.append(f"There is no build result for {counted(unbuilt, 'table')}.")
    if not_run:
        notes.append(f"{counted(not_run, 'test')} {_have(not_run)} not run{' since the build' if built else ''}.")
    if seeds:
        notes.append(f"{counted(len(seeds), 'seed')} {_were(len(seeds))} loaded in an earlier run.")
    if count := len(infrequent):
        notes.append(f"{counted(count, 'result')} {'is' if count == 1 else 'are'} from a job that runs less often.")
    # A status also goes by tests that an audience cannot see, and by runs that cannot be read.
    are_all_ok = all(table.health.status == "ok" for table in tables)
    if not are_all_ok and any(project.unread_run_at for project in catalog.projects.values()):
        notes.append("A run in the history cannot be read.")
    results = (*(table.result for table in built if table.id not in not_due), *recent_passes)
    return Overview(
        done=done or punctual,
        is_complete=bool(done or punctual) and len(built) == len(tables) and not not_run and are_all_ok,
        at=oldest(result.at for result in results if result) if done else oldest(check.at for check in on_time),
        notes=(*notes, *_unchecked([node for node in nodes if not _is_built_here(node)])),
        times=tuple(sorted(at for id_, at in times.items() if id_ not in not_due)),
    )


def _is_built_here(node: Node) -> bool:
    return node.is_table and node.traits.is_built and node.materialized != "ephemeral" and not node.is_stub


def _result_time(catalog: Catalog, node: Node) -> datetime | None:
    """Tells when a node last had a result. A fault has the time of its cause, which another job may have found."""
    if not node.health.fault:
        return node.health.at
    tests = (test.result for test in catalog.tests_by_table.get(node.id, ()))
    own = [found for found in (node.result, node.freshness) if found] or [found for found in tests if found]
    return max(filter(None, (found.skipped_at or found.at for found in own)), default=None)


def _seeds_loaded_earlier(catalog: Catalog, times: Mapping[str, datetime]) -> set[str]:
    """Finds the seeds that no job loads with the rest. A file does not age, so they are no sign that a job stopped."""
    seeds = {id_ for id_ in times if catalog.nodes[id_].traits.is_file}
    first = min((at for id_, at in times.items() if id_ not in seeds), default=None)
    return {id_ for id_ in seeds if first and times[id_] < first - timedelta(days=1)}


def _built_less_often(catalog: Catalog, times: Mapping[str, datetime]) -> set[str]:
    """Finds what a weekly or a monthly job builds. Until it is overdue, its age is no sign that a job stopped."""
    if not catalog.history or not times:
        return set()
    newest = to_millis(max(times.values()))
    return {id_ for id_ in times if catalog.history.is_between_runs(id_, newest)}


def _unchecked(nodes: Sequence[Node]) -> Iterator[str]:
    """Explains each node that dbt does not build, and that has no status."""
    unknown = [node for node in nodes if node.health.status == "unknown" and not node.health.fault]
    groups = Counter(map(_why_unknown, unknown))
    if count := groups["no checks"]:
        yield f"{counted(count, 'source')} {_have(count)} no tests or freshness rule, so there is nothing to check."
    if count := groups["freshness"]:
        yield f"To check the freshness of {counted(count, 'source')} too, run `dbt source freshness`."
    if count := groups["ephemeral"]:
        yield f"{counted(count, 'ephemeral model')} {'runs' if count == 1 else 'run'} only as part of other models."
    if others := [node for node in unknown if _why_unknown(node) == "other"]:
        example = f"{'' if len(others) == 1 else 'such as '}{named(others[0].title)}"
        yield f"Results do not fully cover {counted(len(others), 'other item')}, {example}."


def _why_unknown(node: Node) -> str:
    if node.materialized == "ephemeral":
        return "ephemeral"
    if node.is_loaded and node.freshness is None and freshness_limits(node) != (None, None):
        return "freshness"
    return "no checks" if node.health.reason == NO_CHECKS else "other"


def _share(count: int, total: int, noun: str) -> str:
    if count < total:
        return f"{count:,} of {counted(total, noun)}"
    return f"The only {noun}" if total == 1 else f"All {counted(total, noun)}"


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def _have(count: int) -> str:
    return "has" if count == 1 else "have"
