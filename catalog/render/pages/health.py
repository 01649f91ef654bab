"""The health page: what is wrong now, freshness, where the time goes, and coverage."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar

from catalog.enrich.health.own import last_loaded, oldest
from catalog.enrich.health.wording import duration
from catalog.model.addresses import HEALTH, index_page
from catalog.model.health import WORST_FIRST
from catalog.model.history import ColumnChange, from_millis
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query.coverage import Coverage, coverage, is_measured
from catalog.query.timing import critical_path, run_seconds, slowest
from catalog.render.output import Page
from catalog.render.pages.links import Capped, NodeLink, links_of
from catalog.render.pages.problems import Problems, When, problem_rows, result_time, when
from catalog.render.pages.trust import expectation, freshness_words
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_LONG_LIST = 200
_SHORT_LIST = 15
_PATH_STEPS = 40
T = TypeVar("T")
S = TypeVar("S")


class Listing(Frozen, Generic[T], frozen=True):
    rows: tuple[T, ...]
    more: int


class TestProblem(Frozen, frozen=True):
    name: str
    status: str
    tables: Capped


class FreshnessRow(Frozen, frozen=True):
    node: NodeLink
    state: tuple[str, str]
    loaded: When | None
    checked: When | None
    expectation: str


class TimeRow(Frozen, frozen=True):
    node: NodeLink
    duration: str
    percent: int
    """Of the longest in its list."""
    at: When | None


class CoverageRow(Frozen, frozen=True):
    title: str
    path: str
    coverage: Coverage


class ChangeRow(Frozen, frozen=True):
    node: NodeLink
    at: When | None
    change: ColumnChange


class HealthPage(Frozen, frozen=True):
    counts: tuple[tuple[str, int], ...]
    oldest: When | None
    newest: When | None
    oldest_ok: When | None
    has_results: bool
    problems: Problems
    loose_tests: Listing[TestProblem]
    """Tests that fail or warn and belong to no table."""
    flaky_tests: Listing[TestProblem]
    freshness: Listing[FreshnessRow]
    slowest: tuple[TimeRow, ...]
    critical_path: Listing[TimeRow]
    critical_time: str
    total_time: str
    overall: Coverage
    by_layer: Listing[CoverageRow]
    by_owner: Listing[CoverageRow]
    changes: Listing[ChangeRow]


def health_pages(site: Site) -> Iterator[Page]:
    catalog = site.catalog
    judged = [node for node in catalog.nodes.values() if node.traits.is_main]
    counts = Counter[str](node.health.status for node in judged)
    times = [node.health.at for node in judged if node.health.at]
    loose = [test for test in catalog.tests.values() if not test.table_ids and test.status in ("fail", "error", "warn")]
    flaky = [test for test in catalog.tests.values() if catalog.history and catalog.history.is_flaky(test.id)]
    timed, path = slowest(catalog), critical_path(catalog)
    longest_step = max(map(run_seconds, path), default=0)

    def test_row(test: Test) -> TestProblem:
        return TestProblem(test.name, test.status, links_of(site).capped(test.table_ids, 3))

    model = HealthPage(
        counts=tuple((status, counts[status]) for status in WORST_FIRST if counts[status]),
        oldest=when(min(times, default=None)),
        newest=result_time(site, max(times, default=None)),
        oldest_ok=result_time(site, oldest(node.health.at for node in judged if node.health.status == "ok")),
        has_results=any(node.health.has_results for node in judged),
        problems=problem_rows(site, _LONG_LIST),
        loose_tests=_listing(loose, _SHORT_LIST, test_row),
        flaky_tests=_listing(flaky, _LONG_LIST, test_row),
        freshness=_freshness(site),
        slowest=tuple(_time_row(site, node, run_seconds(timed[0])) for node in timed[:_SHORT_LIST]),
        critical_path=_listing(path, _PATH_STEPS, lambda node: _time_row(site, node, longest_step)),
        critical_time=duration(sum(map(run_seconds, path))),
        total_time=duration(sum(map(run_seconds, timed))),
        overall=coverage(catalog.nodes.values(), site.catalog.tests_by_table),
        by_layer=_coverage_by(site, "layer", catalog.layers),
        by_owner=_coverage_by(
            site, "owner", sorted({node.owner for node in judged} - {""}, key=lambda o: (o.casefold(), o))
        ),
        changes=_changes(site),
    )
    yield Page(HEALTH, "Health", "health", model)


def _listing(items: Sequence[S], limit: int, row: Callable[[S], T]) -> Listing[T]:
    return Listing(tuple(map(row, items[:limit])), max(0, len(items) - limit))


def _freshness(site: Site) -> Listing[FreshnessRow]:
    def row(source: tuple[Node, tuple[str, str]]) -> FreshnessRow:
        node, state = source
        loaded = when(last_loaded(node.freshness) if node.freshness else None)
        check = node.freshness
        checked = result_time(site, check.checked_at if check and check.status != "skipped" else None)
        return FreshnessRow(links_of(site).node(node.id), state, loaded, checked, expectation(node))

    sources = [(node, state) for node in site.catalog.tables() if (state := freshness_words(node))]
    return _listing(sorted(sources, key=lambda source: WORST_FIRST.index(source[1][0])), _LONG_LIST, row)


def _time_row(site: Site, node: Node, longest: float) -> TimeRow:
    seconds, at = run_seconds(node), result_time(site, node.result.at if node.result else None)
    return TimeRow(links_of(site).node(node.id), duration(seconds), round(100 * seconds / longest), at)


def _coverage_by(site: Site, facet: str, order: Sequence[str]) -> Listing[CoverageRow]:
    groups: dict[str, list[Node]] = {value: [] for value in (*order, "")}
    for node in filter(is_measured, site.catalog.nodes.values()):
        groups.setdefault(getattr(node, facet), []).append(node)

    def row(value: str) -> CoverageRow:
        # A value has an index only if a node that is listed has it.
        path = index_page(facet, value) if value and any(node.listed for node in groups[value]) else ""
        return CoverageRow(value or f"No {facet}", path, coverage(groups[value], site.catalog.tests_by_table))

    return _listing([value for value, nodes in groups.items() if nodes], _LONG_LIST, row)


def _changes(site: Site) -> Listing[ChangeRow]:
    logs = site.catalog.history.column_changes if site.catalog.history else {}
    changes = sorted(((id_, change) for id_, log in logs.items() for change in log), key=lambda pair: -pair[1].at)
    return _listing(
        changes,
        2 * _SHORT_LIST,
        lambda pair: ChangeRow(links_of(site).node(pair[0]), when(from_millis(pair[1].at)), pair[1]),
    )
