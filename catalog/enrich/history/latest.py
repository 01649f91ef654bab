"""Partial runs add up: each node and test takes its latest real result, from whichever job."""

from collections.abc import Sequence
from datetime import datetime
from typing import cast

from catalog.model.catalog import Catalog
from catalog.model.details import SourceDetails
from catalog.model.history import History, Point, from_millis, to_millis
from catalog.model.nodes import Node
from catalog.model.results import Freshness, FreshnessStatus, Result, RunStatus
from catalog.model.tests import Test
from catalog.support.frozen import replace


def with_latest_results(catalog: Catalog, history: History) -> Catalog:
    results = history.results
    nodes = {id_: _node(node, results[id_]) if results.get(id_) else node for id_, node in catalog.nodes.items()}
    tests = {id_: _test(test, results[id_]) if results.get(id_) else test for id_, test in catalog.tests.items()}
    return replace(catalog, nodes=nodes, tests=tests, history=history)


def _node(node: Node, points: Sequence[Point]) -> Node:
    point = _last_real(points)
    if isinstance(node.details, SourceDetails):
        return _source(node, node.details, point)
    # It is no longer built, so no later run could ever put an old failure right.
    if node.materialized == "ephemeral":
        return node
    if node.result and node.result.status != "skipped" and _is_as_new(node.result.at, point):
        return node
    result = Result(cast(RunStatus, point.status), from_millis(point.at), point.seconds, rows_affected=point.count)
    return replace(node, result=result)


def _source(node: Node, details: SourceDetails, point: Point) -> Node:
    limits = (details.warn_after_seconds, details.error_after_seconds)
    is_checked = node.freshness is not None or limits != (None, None)
    if not is_checked or (node.freshness and _is_as_new(node.freshness.checked_at, point)):
        return node
    loaded_at = None if point.seconds is None else from_millis(point.at - round(point.seconds * 1000))
    freshness = Freshness(cast(FreshnessStatus, point.status), from_millis(point.at), loaded_at, *limits)
    return replace(node, freshness=freshness)


def _test(test: Test, points: Sequence[Point]) -> Test:
    point = _last_real(points)
    if test.result and test.result.status != "skipped" and _is_as_new(test.result.at, point):
        return test
    return replace(
        test, result=Result(cast(RunStatus, point.status), from_millis(point.at), point.seconds, point.count)
    )


def _last_real(points: Sequence[Point]) -> Point:
    return next((point for point in reversed(points) if point.status != "skipped"), points[-1])


def _is_as_new(at: datetime | None, point: Point) -> bool:
    return at is not None and to_millis(at) >= point.at
