"""The health page: what is wrong now, freshness, where the time goes, and coverage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from catalog.enrich.health.own import last_loaded, oldest
from catalog.enrich.health.wording import duration
from catalog.model.addresses import HEALTH, index_page
from catalog.model.health import WORST_FIRST
from catalog.model.history import ColumnChange, from_millis
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query.coverage import Coverage, coverage, is_measured
from catalog.query.problems import problems
from catalog.query.timing import critical_path, run_seconds, slowest
from catalog.render.output import Page
from catalog.render.pages.links import Capped, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.pages.problems import Problems, When, problem_row, result_time, when, with_notices
from catalog.render.pages.trust import expectation, freshness_words
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_LONG_LIST = 30
_SHORT_LIST = 15
_ROWS_PER_PAGE = 100
# A problem also holds the list of what lies downstream.
_PROBLEMS = 10
_PROBLEMS_PER_PAGE = 20
T = TypeVar("T")


class CappedRows(Frozen, Generic[T], frozen=True):
    rows: tuple[T, ...]
    more: int
    path: str = ""
    """The page that lists them all, where there are more."""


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
    all_problems: str
    loose_tests: CappedRows[TestProblem]
    """Tests that fail or warn and belong to no table."""
    flaky_tests: CappedRows[TestProblem]
    freshness: CappedRows[FreshnessRow]
    slowest: tuple[TimeRow, ...]
    critical_path: CappedRows[TimeRow]
    critical_time: str
    total_time: str
    overall: Coverage
    by_layer: CappedRows[CoverageRow]
    by_owner: CappedRows[CoverageRow]
    changes: CappedRows[ChangeRow]


class HealthList(Frozen, frozen=True):
    """A page of one list that the health page has no room for."""

    name: str
    total: int
    rows: tuple[object, ...]
    paging: Paging


class _Lists:
    """Cuts each list to its first rows, and gives one that is longer pages of its own."""

    def __init__(self) -> None:
        self.pages: list[Page] = []

    def cut(
        self, name: str, title: str, rows: Sequence[T], limit: int, per_page: int = _ROWS_PER_PAGE
    ) -> CappedRows[T]:
        if len(rows) <= limit:
            return CappedRows(tuple(rows), 0)
        first = f"{HEALTH.removesuffix('.html')}-{name}.html"
        for path, shown, paging in paged(first, rows, per_page):
            model = HealthList(name, len(rows), shown, paging)
            # Run times stay out of Markdown, which must not change with every run.
            self.pages.append(Page(path, title, "health_list", model, has_markdown=not isinstance(rows[0], TimeRow)))
        return CappedRows(tuple(rows[:limit]), len(rows) - limit, first)


def health_pages(site: Site) -> Iterator[Page]:
    catalog, lists = site.catalog, _Lists()
    judged = [node for node in catalog.nodes.values() if node.traits.is_main]
    counts = Counter[str](node.health.status for node in judged)
    times = [node.health.at for node in judged if node.health.at]
    loose = [test for test in catalog.tests.values() if not test.table_ids and test.status in ("fail", "error", "warn")]
    flaky = [test for test in catalog.tests.values() if catalog.history and catalog.history.is_flaky(test.id)]
    timed, path = slowest(catalog), critical_path(catalog)
    longest_step = max(map(run_seconds, path), default=0)
    steps = [_time_row(site, node, longest_step) for node in path]
    owners = sorted({node.owner for node in judged} - {""}, key=lambda owner: (owner.casefold(), owner))
    rows = [problem_row(site, problem) for problem in problems(catalog)]
    wrong = lists.cut("problems", "What is wrong now", rows, _PROBLEMS, _PROBLEMS_PER_PAGE)

    model = HealthPage(
        counts=tuple((status, counts[status]) for status in WORST_FIRST if counts[status]),
        oldest=when(min(times, default=None)),
        newest=result_time(site, max(times, default=None)),
        oldest_ok=result_time(site, oldest(node.health.at for node in judged if node.health.status == "ok")),
        has_results=any(node.health.has_results for node in judged),
        problems=with_notices(site, wrong.rows, wrong.more),
        all_problems=wrong.path,
        loose_tests=lists.cut("other-tests", "Tests that belong to no table", _tests(site, loose), _SHORT_LIST),
        flaky_tests=lists.cut("flaky", "Flaky tests", _tests(site, flaky), _SHORT_LIST),
        freshness=lists.cut("freshness", "Freshness", _freshness(site), _LONG_LIST),
        slowest=tuple(_time_row(site, node, run_seconds(timed[0])) for node in timed[:_SHORT_LIST]),
        critical_path=lists.cut("critical-path", "Critical path", steps, _LONG_LIST),
        critical_time=duration(sum(map(run_seconds, path))),
        total_time=duration(sum(map(run_seconds, timed))),
        overall=coverage(catalog.nodes.values(), site.catalog.tests_by_table),
        by_layer=lists.cut("layers", "Coverage by layer", _coverage_by(site, "layer", catalog.layers), _SHORT_LIST),
        by_owner=lists.cut("owners", "Coverage by owner", _coverage_by(site, "owner", owners), _SHORT_LIST),
        changes=lists.cut("changes", "Column changes", _changes(site), _LONG_LIST),
    )
    yield Page(HEALTH, "Health", "health", model)
    yield from lists.pages


def _tests(site: Site, tests: Sequence[Test]) -> list[TestProblem]:
    return [TestProblem(test.name, test.status, links_of(site).capped(test.table_ids, 3)) for test in tests]


def _freshness(site: Site) -> list[FreshnessRow]:
    def row(source: tuple[Node, tuple[str, str]]) -> FreshnessRow:
        node, state = source
        loaded = when(last_loaded(node.freshness) if node.freshness else None)
        check = node.freshness
        checked = result_time(site, check.checked_at if check and check.status != "skipped" else None)
        return FreshnessRow(links_of(site).node(node.id), state, loaded, checked, expectation(node))

    sources = [(node, state) for node in site.catalog.tables() if (state := freshness_words(node))]
    return list(map(row, sorted(sources, key=lambda source: WORST_FIRST.index(source[1][0]))))


def _time_row(site: Site, node: Node, longest: float) -> TimeRow:
    seconds, at = run_seconds(node), result_time(site, node.result.at if node.result else None)
    return TimeRow(links_of(site).node(node.id), duration(seconds), round(100 * seconds / longest), at)


def _coverage_by(site: Site, facet: str, order: Sequence[str]) -> list[CoverageRow]:
    groups: dict[str, list[Node]] = {value: [] for value in (*order, "")}
    for node in filter(is_measured, site.catalog.nodes.values()):
        groups.setdefault(getattr(node, facet), []).append(node)

    def row(value: str) -> CoverageRow:
        # A value has an index only if a node that is listed has it.
        path = index_page(facet, value) if value and any(node.listed for node in groups[value]) else ""
        return CoverageRow(value or f"No {facet}", path, coverage(groups[value], site.catalog.tests_by_table))

    return [row(value) for value, nodes in groups.items() if nodes]


def _changes(site: Site) -> list[ChangeRow]:
    logs = site.catalog.history.column_changes if site.catalog.history else {}
    changes = sorted(((id_, change) for id_, log in logs.items() for change in log), key=lambda pair: -pair[1].at)
    return [ChangeRow(links_of(site).node(id_), when(from_millis(one.at)), one) for id_, one in changes]
