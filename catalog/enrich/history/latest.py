"""Partial runs add up: each node and test takes its latest real result, from whichever job."""

from collections.abc import Mapping, Sequence
from typing import cast

from catalog.enrich.history.summary import field_checksum
from catalog.model.catalog import Catalog, Project
from catalog.model.details import SourceDetails
from catalog.model.history import History, Point, from_millis
from catalog.model.nodes import Node
from catalog.model.results import FailedHook, Freshness, FreshnessStatus, Result, RunStatus, hook_phase, latest
from catalog.support.frozen import replace


def with_latest_results(catalog: Catalog, history: History) -> Catalog:
    results = history.results
    last_checks: dict[str, int] = {}
    for id_, node in catalog.nodes.items():
        if isinstance(node.details, SourceDetails) and id_ in results:
            last_checks[node.project] = max(last_checks.get(node.project, 0), results[id_][-1].run_at)

    def judged(node: Node, points: Sequence[Point]) -> Node:
        if isinstance(node.details, SourceDetails):
            return _source(node, node.details, points, last_checks[node.project])
        # A model that became ephemeral is never built again, so an old failure would stay for ever.
        return node if node.materialized == "ephemeral" else replace(node, result=_result(node.result, points))

    nodes = {id_: judged(node, results[id_]) if id_ in results else node for id_, node in catalog.nodes.items()}
    tests = {
        id_: replace(test, result=_result(test.result, results[id_], is_test=True)) if id_ in results else test
        for id_, test in catalog.tests.items()
    }
    return replace(catalog, nodes=nodes, tests=tests, history=history)


def with_latest_hooks(project: Project, results: Mapping[str, Sequence[Point]]) -> Project:
    """Gives a project the hooks that failed in its latest run. One that was since removed no longer counts."""
    last_points = {id_: points[-1] for id_, points in results.items() if not id_.startswith("source.")}
    last_run = max((point.run_at for point in last_points.values()), default=0)
    failed = {hook.phase: hook for hook in project.failed_hooks if hook.at is None}
    for id_, point in sorted(last_points.items()):
        if point.status == "error" and point.run_at == last_run and (phase := hook_phase(id_)):
            failed[phase] = FailedHook(phase, from_millis(point.at))
    return replace(project, failed_hooks=tuple(failed.values()))


def _result(own: Result | None, points: Sequence[Point], is_test: bool = False) -> Result:
    def result(point: Point) -> Result:
        failures, rows = (point.count, None) if is_test else (None, point.count)
        return Result(cast(RunStatus, point.status), from_millis(point.at), point.seconds, failures, rows)

    return latest([*map(result, _deciding(points)), *([own] if own else [])])


def _source(node: Node, details: SourceDetails, points: Sequence[Point], last_check: int) -> Node:
    limits = details.warn_after_seconds, details.error_after_seconds
    if node.freshness is None and limits == (None, None):
        return node

    def check(point: Point) -> Freshness:
        loaded_at = None if point.seconds is None else from_millis(point.at - round(point.seconds * 1000))
        return Freshness(cast(FreshnessStatus, point.status), from_millis(point.at), loaded_at, *limits)

    checks = [*map(check, _deciding(points)), *([node.freshness] if node.freshness else [])]
    # Its `loaded_at_field` was edited, and it has been absent from every check since.
    if points[-1].field not in (None, field_checksum(node)) and points[-1].run_at < last_check:
        checks.append(Freshness("skipped", from_millis(last_check)))
    return replace(node, freshness=latest(checks))


def _deciding(points: Sequence[Point]) -> list[Point]:
    """Gives the last point of each status back to the last one that did any work, oldest first."""
    found: dict[str, Point] = {}
    for point in reversed(points):
        found.setdefault(point.status, point)
        if point.status not in ("skipped", "reused"):
            break
    return list(reversed(found.values()))
