"""run_results.json and sources.json: what really ran, and when."""

import hashlib
import math
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import cast, get_args

from catalog.model.catalog import Artifact
from catalog.model.results import (
    FRESHNESS_COMMAND,
    LONG_AGO,
    Freshness,
    FreshnessStatus,
    Invocation,
    Result,
    RunStatus,
    latest_credible_time,
)
from catalog.read.dbt import shapes
from catalog.read.dbt.files import RUN_RESULTS, SOURCES, OpenArtifact
from catalog.read.dbt.partial_runs import (
    loads_no_rows,
    microbatch_sql,
    reads_a_sample,
    reads_no_rows,
    reads_recent_sample,
)
from catalog.read.dbt.values import count, moment, seconds, word
from catalog.support.frozen import replace

_EXECUTING = ("build", "run", "test", "seed", "snapshot", "retry")
_TEST_STATUSES = ("pass", "warn", "fail", "error", "skipped")
_NODE_STATUSES = ("success", "partial success", "reused", "warn", "error", "skipped")
_NO_WORK = ("no-op", "no op", "reused", "success")
_FAILURES = re.compile(r"(?:Got )?(\d{1,18})(?: results?\b|$)")


@dataclass(frozen=True)
class ResultsFile:
    label: str
    artifact: Artifact
    ids: frozenset[str]
    """All that the file mentions, whether or not it ran."""
    invocation: Invocation | None
    """None if the command did no real work."""
    target: str = ""
    trial_errors: tuple[tuple[str, Result], ...] = ()
    """By id, the errors of a run with `--empty` or `--sample` and what it skipped. Its successes prove nothing."""


def read_results(file: OpenArtifact, sampleable: Container[str]) -> ResultsFile:
    """Reads one file. `sampleable` has the models whose SQL shows whether the run read a sample."""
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
        invocation = _dated(Invocation(id_, FRESHNESS_COMMAND, at, freshness=freshness), file)
        return ResultsFile(file.entries.label, Artifact(SOURCES, invocation.at), ids, invocation)
    arguments = file.entries.decode("`args`", file.content.args, shapes.RunArguments) or shapes.RunArguments()
    command = word(arguments.which or arguments.command or arguments.rpc_method).lower()
    if note := _why_not_real(command, arguments, outcomes, sampleable, file):
        errors = _errors_and_skips(outcomes, file) if command in _EXECUTING else ()
        artifact = Artifact(RUN_RESULTS, at, note)
        return ResultsFile(file.entries.label, artifact, ids, None, word(arguments.target), errors)
    results = {one.unique_id: result for one in outcomes if (result := _result(one, file))}
    invocation = _dated(Invocation(id_, command, at, word(arguments.target), results), file)
    return ResultsFile(file.entries.label, Artifact(RUN_RESULTS, invocation.at), ids, invocation, invocation.target)


def _errors_and_skips(outcomes: list[shapes.Outcome], file: OpenArtifact) -> tuple[tuple[str, Result], ...]:
    """Gives nothing without an error, as a test that fails for want of rows also makes dbt skip."""
    kept = ("error", "skipped") if any(_status(one) == "error" for one in outcomes) else ()
    return tuple((one.unique_id, found) for one in outcomes if _status(one) in kept and (found := _result(one, file)))


def _why_not_real(
    command: str,
    arguments: shapes.RunArguments,
    outcomes: list[shapes.Outcome],
    sampleable: Container[str],
    file: OpenArtifact,
) -> str:
    is_empty, is_sample = bool(arguments.empty), bool(arguments.sample)
    if command in _EXECUTING and arguments.empty is None:
        # dbt 2 records neither flag.
        compiled = {one.unique_id: one.compiled_code or "" for one in outcomes}
        microbatches = microbatch_sql(file, outcomes)
        is_empty = reads_no_rows(compiled | microbatches) or loads_no_rows(file, outcomes)
        is_sample = is_sample or reads_a_sample(compiled, sampleable) or reads_recent_sample(microbatches.values())
    if command in _EXECUTING and is_empty:
        return f"written by `dbt {command} --empty`, which reads no rows"
    if command in _EXECUTING and is_sample:
        return f"written by `dbt {command} --sample`, which reads only some rows"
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
    # dbt 2 says only "Error" when a unit test ran and got other rows. For one that could not run, it gives the cause.
    if outcome.unique_id.startswith("unit_test.") and (status, outcome.message) == ("error", "Error"):
        status = "fail"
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
    # `snapshotted_at` is by the warehouse's clock, which may be ahead. No check is later than the file that holds it.
    checked_at = moment(outcome.snapshotted_at) or file.generated_at
    if checked_at and checked_at > latest_credible_time():
        checked_at = file.generated_at
    return Freshness(
        status=cast(FreshnessStatus, status),
        checked_at=checked_at,
        loaded_at=moment(outcome.max_loaded_at),
        warn_after_seconds=seconds(rule.warn_after),
        error_after_seconds=seconds(rule.error_after),
    )


def _dated(run: Invocation, file: OpenArtifact) -> Invocation:
    """Drops the times of a run that is dated in the future, which would outrank every real run until then."""
    times = [run.at, *(one.at for one in run.results.values())]
    if (at := max(filter(None, times), default=LONG_AGO)) <= latest_credible_time():
        return run
    file.entries.warn(
        f"it is dated {at:%Y-%m-%d %H:%M}, which is in the future. Its failures count, but it is not recorded, "
        "and replaces no other result. Correct the clock of the machine that runs dbt."
    )
    return replace(
        run,
        at=None,
        results={id_: replace(one, at=None) for id_, one in run.results.items()},
        freshness={id_: replace(one, checked_at=None) for id_, one in run.freshness.items()},
        is_misdated=True,
    )
