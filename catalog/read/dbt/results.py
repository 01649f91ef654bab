"""run_results.json and sources.json: what really ran, and which result is the newest."""

import hashlib
import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar, cast, get_args

from catalog.model.catalog import Artifact, Catalog
from catalog.model.nodes import Node
from catalog.model.results import Freshness, FreshnessStatus, Invocation, Result, RunStatus
from catalog.read.dbt import shapes
from catalog.read.dbt.files import RUN_RESULTS, SOURCES, OpenArtifact
from catalog.read.dbt.values import count, moment, seconds, word
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

T = TypeVar("T")
_EXECUTING = ("build", "run", "test", "seed", "snapshot", "retry")
_TEST_STATUSES = ("pass", "warn", "fail", "error", "skipped")
_NODE_STATUSES = ("success", "partial success", "reused", "warn", "error", "skipped")
_NO_WORK = ("no-op", "no op", "reused", "success")
_FAILURES = re.compile(r"(?:Got )?(\d{1,18})(?: results?\b|$)")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class ResultsFile:
    label: str
    artifact: Artifact
    ids: frozenset[str]
    """All that the file mentions, whether or not it ran."""
    invocation: Invocation | None
    """None if the command did no real work."""
    target: str = ""


def read_results(file: OpenArtifact) -> ResultsFile:
    decoded = (
        file.entries.decode(f"result {number}", raw, shapes.Outcome)
        for number, raw in enumerate(file.content.results or (), 1)
    )
    outcomes = [outcome for outcome in decoded if outcome and outcome.unique_id]
    ids = frozenset(outcome.unique_id for outcome in outcomes)
    at = file.generated_at
    id_ = file.metadata.invocation_id or hashlib.sha256(b"".join(file.content.results or ())).hexdigest()[:32]
    if file.kind == SOURCES:
        freshness = {one.unique_id: found for one in outcomes if (found := _freshness(one, file))}
        invocation = Invocation(id_, "source freshness", at, freshness=freshness)
        return ResultsFile(file.entries.label, Artifact(SOURCES, at), ids, invocation)
    arguments = file.entries.decode("`args`", file.content.args, shapes.RunArguments) or shapes.RunArguments()
    command = word(arguments.which or arguments.command or arguments.rpc_method).lower()
    if note := _why_not_real(command, arguments, outcomes):
        return ResultsFile(file.entries.label, Artifact(RUN_RESULTS, at, note), ids, None, word(arguments.target))
    results = {one.unique_id: result for one in outcomes if (result := _result(one, file))}
    invocation = Invocation(id_, command, at, word(arguments.target), results)
    return ResultsFile(file.entries.label, Artifact(RUN_RESULTS, at), ids, invocation, invocation.target)


def _why_not_real(command: str, arguments: shapes.RunArguments, outcomes: list[shapes.Outcome]) -> str:
    if command in _EXECUTING and arguments.empty:
        return f"written by `dbt {command} --empty`, which reads no rows"
    if command and command not in _EXECUTING:
        name = "docs generate" if "generate" in command else re.sub(r"[^a-z-]+", " ", command[:30])
        return f"written by `dbt {name}`, which runs no model or test"
    # Only a command that merely compiles reports a test as `success`.
    if command in ("", "retry") and any(_is_test(one) and _status(one) == "success" for one in outcomes):
        return "written by a dbt command that runs no model or test"
    return ""


def _is_test(outcome: shapes.Outcome) -> bool:
    return outcome.unique_id.startswith(("test.", "unit_test."))


def _status(outcome: shapes.Outcome) -> str:
    return word(outcome.status.lower().replace("_", " "))


def _result(outcome: shapes.Outcome, file: OpenArtifact) -> Result | None:
    status, is_test = _status(outcome), _is_test(outcome)
    if status not in (_TEST_STATUSES if is_test else _NODE_STATUSES):
        if status not in _NO_WORK:
            file.entries.warn(f"results with the unknown status `{status[:40]}` count as not run.")
        return None
    failures = count(outcome.failures) if is_test else None
    if failures is None and status in ("warn", "fail") and (match := _FAILURES.match(str(outcome.message))):
        failures = int(match[1])
    ends = [end for timing in outcome.timing if (end := moment(timing.completed_at))]
    duration = outcome.execution_time
    return Result(
        status=cast(RunStatus, status),
        at=max(ends, default=file.generated_at),
        seconds=duration if duration is not None and math.isfinite(duration) and 0 <= duration < 1e9 else None,
        failures=failures,
        rows_affected=None if is_test else count((outcome.adapter_response or {}).get("rows_affected")),
    )


def _freshness(outcome: shapes.Outcome, file: OpenArtifact) -> Freshness | None:
    status = _status(outcome).replace("runtimeerror", "runtime error")
    if status not in get_args(FreshnessStatus):
        file.entries.warn(f"results with the unknown status `{status[:40]}` count as not run.")
        return None
    rule = outcome.criteria or shapes.FreshnessRule()
    return Freshness(
        status=cast(FreshnessStatus, status),
        checked_at=moment(outcome.snapshotted_at) or file.generated_at,
        loaded_at=moment(outcome.max_loaded_at),
        warn_after_seconds=seconds(rule.warn_after),
        error_after_seconds=seconds(rule.error_after),
    )


def with_results(catalog: Catalog, files: list[ResultsFile], reporter: Reporter) -> Catalog:
    """One project's catalog, with the newest real result of each node and test."""
    (project,) = catalog.projects.values()
    files = sorted(files, key=lambda file: file.artifact.generated_at or _LONG_AGO)
    target = project.target or next((file.target for file in reversed(files) if file.target), "")
    if any(file.invocation and file.invocation.results for file in files):
        files = [file for file in files if file.invocation]
    for file in files:
        if file.invocation is None:
            reporter.warn(
                f"{file.label} was {file.artifact.note}, so its tests count as not run. Run `dbt build` and then "
                "`catalog build --generate`, or pass a copy of the build's run_results.json with --results."
            )
    runnable = {id_ for id_, node in catalog.nodes.items() if _is_built(node)} | catalog.tests.keys()
    distinct = {(one.id, one.command, one.at): one for file in files if (one := file.invocation)}
    invocations = tuple(
        replace(one, results=_only(one.results, runnable), freshness=_only(one.freshness, catalog.nodes.keys()))
        for one in distinct.values()
    )
    # In order of time, so that the newest is the one that stays.
    results = dict(sorted((pair for one in invocations for pair in one.results.items()), key=_result_time))
    freshness = dict(sorted((pair for one in invocations for pair in one.freshness.items()), key=_check_time))
    newest_of_each_kind = {file.artifact.name: file.artifact for file in files}
    artifacts = (*project.artifacts, *(artifact for _, artifact in sorted(newest_of_each_kind.items())))
    return replace(
        catalog,
        projects={project.name: replace(project, artifacts=artifacts, invocations=invocations, target=target)},
        nodes={
            id_: replace(node, result=results.get(id_), freshness=freshness.get(id_))
            for id_, node in catalog.nodes.items()
        },
        tests={id_: replace(test, result=results.get(id_)) for id_, test in catalog.tests.items()},
    )


def _is_built(node: Node) -> bool:
    """Tells whether dbt really builds a node.

    Fusion reports what there is nothing to run for, such as an ephemeral model, as skipped.
    """
    return node.relation is not None and node.traits.is_built


def _only(by_id: Mapping[str, T], ids: Set[str]) -> dict[str, T]:
    return {id_: value for id_, value in by_id.items() if id_ in ids}


def _result_time(pair: tuple[str, Result]) -> datetime:
    return pair[1].at or _LONG_AGO


def _check_time(pair: tuple[str, Freshness]) -> datetime:
    return pair[1].checked_at or _LONG_AGO
