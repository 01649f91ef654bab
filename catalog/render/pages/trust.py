"""Can I trust it? The line and the section on a node's page. Times and counts are left to catalog.render.run_data."""

from collections import Counter

from catalog.enrich.health.own import LATE, OUTDATED, freshness_limits, reading_of, was_left_out
from catalog.enrich.health.spread import HIDDEN_CAUSE
from catalog.enrich.health.wording import limit
from catalog.model.details import SourceDetails
from catalog.model.health import Health, OwnFault
from catalog.model.nodes import Code, Node
from catalog.model.results import FAILURES, is_skipped
from catalog.model.tests import Test
from catalog.query.checks import check_of
from catalog.query.problems import recoveries_of
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.run_data import key_of, listed_tests, short_key
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_PATH_STEPS = 4
_TESTS_IN_VIEW = 3
_COLUMNS_IN_VIEW = 8
_RUN_WORDS = {
    "success": ("ok", "built"), "pass": ("ok", "built"), "reused": ("ok", "reused"), "warn": ("warning", "warned"),
    "partial success": ("failing", "partly built"), "error": ("failing", "failed"), "fail": ("failing", "failed"),
    "skipped": ("unknown", "skipped"),
}  # fmt: skip
FRESHNESS_WORDS = {
    "pass": ("ok", "on time"), "warn": ("warning", "late"), "error": ("failing", "late"),
    "runtime error": ("failing", "check failed"),
}  # fmt: skip
NOT_CHECKED = ("unknown", "not checked")
_COUNT_WORDS = {
    "fail": "failed", "error": "could not run", "warn": "warned", "pass": "passed", "skipped": "skipped",
    "not run": "not run", OUTDATED: "not run since the build",
}  # fmt: skip


class TestRow(Frozen, frozen=True):
    key: str
    status: str
    label: str
    """What the test checks, worded to follow the names of its `columns`."""
    arguments: str = ""
    columns: tuple[Link, ...] = ()
    to: Link | None = None
    notes: tuple[str, ...] = ()
    description: str = ""
    code: Code | None = None


class Trust(Frozen, frozen=True):
    key: str
    """The node's entry in the run data."""
    old_hours: int
    status: str
    is_dated: bool
    subject: str
    """What is at fault, where that has no link."""
    cause: NodeLink | None
    words: str
    also: str
    """A fault of its own that the status does not come from."""
    has_recovered: bool
    path: tuple[NodeLink, ...]
    """The last steps from the cause to this node."""
    steps_left_out: int
    columns_at_risk: tuple[Link, ...]
    more_columns_at_risk: int
    run: tuple[str, str] | None
    """A status for its colour, and a word."""
    freshness: tuple[str, str] | None
    expectation: str
    has_size: bool
    has_history: bool
    test_counts: tuple[tuple[str, str], ...]
    tests: tuple[TestRow, ...]
    tests_in_view: int
    """How many of the first tests fail or warn, and show without a click."""
    more_tests: int

    @property
    def has_section(self) -> bool:
        return bool(self.run or self.freshness or self.tests or self.has_size or self.has_history)

    @property
    def run_says_skipped(self) -> bool:
        """The script that dates the run then need not repeat the word."""
        return self.run == _RUN_WORDS["skipped"]


def trust_of(site: Site, node: Node) -> Trust | None:
    health, history, relation, links = node.health, site.catalog.history, node.relation, links_of(site)
    if not node.is_in_graph or (node.traits.is_select and not node.is_table and not health.has_results):
        return None
    tests = site.query.tests_of(node.id)
    rows = tuple(_test_row(site, node, test) for test in listed_tests(tests))
    counts = Counter[str](map(reading_of, tests))
    path = _path(site, node)
    return Trust(
        key=key_of(node.id),
        old_hours=site.settings.health.old_after_hours,
        status=health.status,
        is_dated=health.at is not None,
        subject="" if health.cause_id or not health.fault else HIDDEN_CAUSE if health.steps else "it",
        cause=links.node(health.cause_id) if health.cause_id else None,
        words=_own_words(health) if health.fault else health.reason or "there are no results for it",
        also=_own_words(health.also) if health.also else "",
        has_recovered=bool(recoveries_of(site.catalog, node)),
        path=path,
        steps_left_out=max(0, health.steps - 1 - len(path)),
        columns_at_risk=tuple(_column(site, node, name) for name in health.columns_at_risk[:_COLUMNS_IN_VIEW]),
        more_columns_at_risk=max(0, len(health.columns_at_risk) - _COLUMNS_IN_VIEW),
        run=_run_words(node),
        freshness=freshness_words(node),
        expectation=expectation(node),
        has_size=relation is not None and (relation.row_count, relation.size_bytes) != (None, None),
        has_history=bool(
            history
            and node.is_table
            and (node.id in history.results or node.id in history.row_counts or node.id in history.column_changes)
        ),
        test_counts=(
            *((status, f"{counts[status]:,} {word}") for status, word in _COUNT_WORDS.items() if counts[status]),
            *[("unknown", f"{node.hidden_tests:,} not in this catalog")] * bool(node.hidden_tests),
        ),
        tests=rows,
        tests_in_view=min(_TESTS_IN_VIEW, counts["fail"] + counts["error"] + counts["warn"]),
        more_tests=len(tests) - len(rows),
    )


def _own_words(found: Health | OwnFault) -> str:
    """Words a fault for the page's HTML, with figures only where the table's own data is unusual.

    Other figures, such as how late a source is, would rewrite every page downstream with each run. Scripts add those.
    """
    is_inherited = found.steps if isinstance(found, Health) else found.is_symptom
    return found.fault if is_inherited or found.fault.startswith(LATE) else found.figures or found.fault


def _run_words(node: Node) -> tuple[str, str] | None:
    if node.result is None or not (node.is_table or node.traits.is_built):
        return None
    is_hidden_by_skip = is_skipped(node.result) and node.result.status not in FAILURES
    return _RUN_WORDS["skipped" if is_hidden_by_skip else node.result.status]


def freshness_words(node: Node) -> tuple[str, str] | None:
    if node.freshness and was_left_out(node) and node.freshness.status not in FAILURES:
        return "unknown", "left out of the latest check"
    if node.freshness and node.freshness.status != "skipped":
        return FRESHNESS_WORDS[node.freshness.status]
    return NOT_CHECKED if isinstance(node.details, SourceDetails) and expectation(node) else None


def expectation(node: Node) -> str:
    limits = zip(("warns", "fails"), freshness_limits(node), strict=True)
    return ", ".join(f"{verb} after {limit(seconds)}" for verb, seconds in limits if seconds is not None)


def _path(site: Site, node: Node) -> tuple[NodeLink, ...]:
    steps: list[NodeLink] = []
    step = node.health.via_id
    while step and step != node.health.cause_id and len(steps) < _PATH_STEPS:
        steps.append(links_of(site).node(step))
        health = site.catalog.nodes[step].health
        # A table on the way may name another cause, such as an unusual column that this node does not read.
        step = health.via_id if health.cause_id == node.health.cause_id else ""
    return tuple(reversed(steps))


def _column(site: Site, node: Node, name: str) -> Link:
    return Link(name, links_of(site).column(node.id, name).path)


def _test_row(site: Site, node: Node, test: Test) -> TestRow:
    check = check_of(test, site.catalog.nodes)
    notes = (
        {"unit": "Unit test", "singular": "SQL test"}.get(test.kind, ""),
        test.where and f"Only where {test.where}",
        "Only warns" if test.severity == "warn" else "",
        test.owner and f"Owner: {test.owner}",
        test.name if test.generic_name else "",
    )
    return TestRow(
        key=short_key(test.id),
        status=reading_of(test),
        label=check.claim if test.columns else f"{check.subject} {check.claim}".strip(),
        arguments=check.code,
        columns=tuple(_column(site, node, name) for name in test.columns),
        to=_target(site, test),
        notes=tuple(filter(None, notes)),
        description=test.description,
        code=test.code if test.kind == "singular" else None,
    )


def _target(site: Site, test: Test) -> Link | None:
    if test.to_id not in site.catalog.nodes:
        return None
    links = links_of(site)
    link = links.column(test.to_id, test.to_column) if test.to_column else links.node(test.to_id)
    return Link(link.title, link.path)
