"""What broke or recovered since a channel's last alert."""

from collections.abc import Iterable, Iterator, Set
from datetime import UTC
from typing import Literal

from catalog.enrich.health.inventory import MISSING, inventory_verdicts
from catalog.enrich.health.own import JOB_FAULTS, LEFT_OUT, RUN_FAULTS, UNCHECKED, lateness, was_left_out
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.outside import UNKNOWN_OUTPUT, task_of
from catalog.model.results import HOOK_PHASES, is_skipped
from catalog.model.tests import Test
from catalog.query.checks import check_of
from catalog.query.problems import is_first_with_fault
from catalog.support.frozen import Frozen, replace
from catalog.support.markdown import to_plain

THE_RUN = "dbt's run"
Kind = Literal["broke", "changed", "warned"]


class Check(Frozen, frozen=True):
    """The latest outcome of one build, freshness check or test."""

    key: str
    node_ids: tuple[str, ...]
    is_failing: bool
    words: str
    about: str = "Tests of no single table"
    """Its heading, if it is about no node."""
    kind: Kind = "broke"
    topic: str = ""
    """The kind of anomaly. A message that must be cut keeps some tables of each topic."""
    symptoms: tuple["Check", ...] = ()
    """The faults downstream that it causes. They have no alerts of their own."""
    owner: tuple[str, str] = ("", "")
    """The name and address of a test's own owner."""


class Subscription(Frozen, frozen=True):
    """Which alerts a channel gets. A channel may have several."""

    kinds: frozenset[Kind] = frozenset({"broke", "changed"})
    node_ids: Set[str] | None = None
    """None for all alerts, including those that are about no node."""

    test_owners: Set[str] = frozenset()
    """It also wants the tests of these owners, in lower case, on the tables in `tested_ids`."""
    tested_ids: Set[str] | None = None
    includes_the_run: bool = False
    """It gets the alerts about dbt's run as a whole, whatever `node_ids` is."""

    def covers(self, check: Check) -> bool:
        is_own_test = not self.test_owners.isdisjoint(owner_names(*check.owner)) and _is_about_any(
            self.tested_ids, check
        )
        is_the_run = self.includes_the_run and check.about == THE_RUN
        return check.kind in self.kinds and (is_own_test or is_the_run or _is_about_any(self.node_ids, check))


def _is_about_any(ids: Set[str] | None, check: Check) -> bool:
    return ids is None or not ids.isdisjoint(check.node_ids)


def owner_names(owner: str, email: str) -> set[str]:
    """Gives the names and addresses that a route may use. A node with several owners matches each."""
    texts = (owner.casefold(), email.casefold())
    return {*texts, *(one.strip() for text in texts for one in text.split(","))} - {""}


class News(Frozen, frozen=True):
    broke: tuple[Check, ...]
    recovered: tuple[Check, ...]
    failing: frozenset[str]
    """The keys of the checks to remember as failing, once this is sent."""


def news_of(checks: Iterable[Check], told: Set[str]) -> News:
    """Finds what broke and what recovered since a channel was told.

    Only a real good result is a recovery: a failure that was skipped, hidden or not run again stays known.
    """
    found = list(checks)
    broke = tuple(check for check in found if check.is_failing and check.key not in told)
    recovered = tuple(check for check in found if not check.is_failing and check.key in told)
    failing = {*told, *(check.key for check in broke)} - {check.key for check in recovered}
    return News(broke, recovered, frozenset(failing))


def checks_of(catalog: Catalog, project: str) -> Iterator[Check]:
    yield from _hook_checks(catalog, project)
    yield from _inventory_checks(catalog, project)
    yield from _hidden_cause_checks(catalog, project)
    skipped = _skipped_by_cause(catalog, project)

    def with_skips(check: Check) -> Check:
        if not check.is_failing or check.kind != "broke":
            return check
        return replace(check, symptoms=tuple(one for id_ in check.node_ids for one in skipped.get(id_, ())))

    late: dict[str, list[Check]] = {}
    for node in catalog.nodes.values():
        if node.project == project and (outcome := _node_outcome(node)):
            check, also = Check(stored_id(node.id, project), (node.id,), *outcome), node.health.also
            if check.is_failing and also and also.status == "failing" and also.cause_id:
                late.setdefault(also.cause_id, []).append(check)
            else:
                yield check if node.freshness else with_skips(check)
    yield from (replace(job, symptoms=tuple(late.get(job.key, ()))) for job in _job_checks(catalog, project))
    for test in catalog.tests.values():
        if test.project == project:
            yield from map(with_skips, _test_checks(catalog, test))


def _skipped_by_cause(catalog: Catalog, project: str) -> dict[str, list[Check]]:
    """Lists the tables that dbt skipped, under each table upstream whose failed build or test made it skip them."""
    causes: dict[str, set[str]] = {}
    skipped: dict[str, list[Check]] = {}
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        was_skipped = is_skipped(node.result) and node.traits.is_built and node.project == project
        if was_skipped or node.materialized == "ephemeral":
            causes[node.id] = {id_ for parent in node.parents for id_ in causes.get(parent, ())}
            check = Check(f"{stored_id(node.id, project)} skipped", (node.id,), True, "it was not built")
            for id_ in causes[node.id] if was_skipped else ():
                skipped.setdefault(id_, []).append(check)
        elif node.health.status == "failing":
            causes[node.id] = {node.id}
    return skipped


def _hook_checks(catalog: Catalog, project: str) -> Iterator[Check]:
    if project in catalog.projects:
        failed = {hook.phase for hook in catalog.projects[project].failed_hooks}
        for phase in HOOK_PHASES:
            words = f"an {phase} hook failed" if phase in failed else f"no {phase} hook fails now"
            yield Check(phase, (), phase in failed, words, THE_RUN)


def _inventory_checks(catalog: Catalog, project: str) -> Iterator[Check]:
    verdicts = dict(inventory_verdicts(catalog))
    for id_ in catalog.reconciliation.compared_ids if catalog.reconciliation else ():
        is_missing = id_ in verdicts and verdicts[id_].fault == MISSING
        if catalog.nodes[id_].project == project:
            words = f"it {MISSING}" if is_missing else "the inventory no longer reports it as missing"
            yield Check(f"{stored_id(id_, project)} in the warehouse", (id_,), is_missing, words)


def _job_checks(catalog: Catalog, project: str) -> Iterator[Check]:
    """A job belongs to no project, so it is in the alerts of each project that it feeds or reads."""
    if jobs := [(node.id, node.result) for node in catalog.nodes.values() if node.traits.is_job and node.result]:
        own = [node.id for node in catalog.nodes.values() if node.project == project]
        connected = catalog.graph.upstream(catalog.graph.downstream(own))
        unknown_outputs = {f"{task_of(id_)}[{UNKNOWN_OUTPUT}]": id_ for id_, _ in jobs if id_ in connected}
        # A mapped task's instance that names no table is a node only while it fails. Its recovery is recorded here,
        # so that its next failure raises an alert again.
        for key in sorted(unknown_outputs.keys() - catalog.nodes.keys()):
            yield Check(
                key, (unknown_outputs[key],), False, "the instance of its task that named no table no longer fails"
            )
        for id_, result in jobs:
            if id_ in connected or id_ in unknown_outputs:
                when = f", at {result.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if result.at else ""
                fault = JOB_FAULTS.get(result.status)
                yield Check(id_, (id_,), bool(fault), f"it {fault or 'succeeded again'}{when}")


def _hidden_cause_checks(catalog: Catalog, project: str) -> Iterator[Check]:
    """A failure outside the selection has no alert of its own, so the first node that it puts at risk gets one."""
    for node in catalog.nodes.values():
        key, is_at_risk = f"{stored_id(node.id, project)} at risk", node.health.status == "at risk"
        if node.project != project:
            continue
        if is_at_risk and is_first_with_fault(catalog, node):
            yield Check(key, (node.id,), True, f"it is at risk: {node.health.reason}")
        elif not is_at_risk and node.health.status != "failing":
            yield Check(key, (node.id,), False, "it is no longer at risk")


def _node_outcome(node: Node) -> tuple[bool, str] | None:
    if was_left_out(node):
        return True, f"it {LEFT_OUT}, as happens when dbt's query fails"
    if node.freshness:
        return {
            "pass": (False, "its data is on time again"),
            "warn": (False, f"it {lateness(node)}, which is only a warning"),
            "error": (True, f"it {lateness(node)}"),
            "runtime error": (True, f"it {UNCHECKED}"),
        }.get(node.freshness.status)
    if not node.result or node.result.status == "skipped":
        return None
    fault = RUN_FAULTS.get(node.result.status)
    return (True, f"it {fault}") if fault else (False, "it builds again")


def _test_checks(catalog: Catalog, test: Test) -> Iterator[Check]:
    key, name = stored_id(test.id, test.project), f"the test {test.name}"
    if test.status == "pass":
        yield Check(key, test.table_ids, False, f"{name} passes again")
        yield Check(f"{key} warns", test.table_ids, False, f"{name} passes again", kind="warned")
        return
    rows = test.failures_in_words and f" on {test.failures_in_words}"
    owner = test.owner, test.owner_email
    claim = check_of(test, catalog.nodes).text if test.generic_name else to_plain(test.description)
    claim = claim and f": {claim}"
    if test.status == "warn":
        yield Check(key, test.table_ids, False, f"{name} now only warns")
        yield Check(f"{key} warns", test.table_ids, True, f"{name} warns{rows}{claim}", kind="warned", owner=owner)
    elif test.status in ("fail", "error"):
        outcome = f"fails{rows}" if test.status == "fail" else "could not run"
        yield Check(key, test.table_ids, True, f"{name} {outcome}{claim}", owner=owner)
