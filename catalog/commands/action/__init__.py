"""The GitHub Action, which action.yml starts. It chooses the `catalog` commands for an event, and runs them."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog.commands.action import arguments
from catalog.commands.action.comment import keep_comment
from catalog.commands.action.event import Event, Mode, mode_of
from catalog.commands.action.inputs import Inputs
from catalog.commands.action.job import Job

_NOT_REVIEWED = "The latest commit could not be reviewed. The job's log says why."


class _StageError(Exception):
    """Ends the action. Its argument names the stage, as the job's log shows the whole action as one step."""


def run_action(inputs: Inputs, event: Event, job: Job) -> int:
    """Gives the exit code. A review that fails does so last, once the comment and the preview are there."""
    mode, reason = mode_of(event, inputs)
    if reason:
        print(reason)
    try:
        compares = mode is Mode.PULL_REQUEST and (inputs.reviews or inputs.baseline)
        has_passed = _compare(inputs, event, job) if compares else True
        if not (_update(inputs, event, job) if mode is Mode.PRODUCTION else _preview(mode, inputs, event, job)):
            raise _StageError("catalog")
        if _needs_check(mode, inputs) and job.run(arguments.check(inputs)):
            raise _StageError("check")
        if not has_passed:
            print("::error::The review of this pull request failed. The job summary says why.")
            raise _StageError("verdict")
    except _StageError as stage:
        print(f"The action failed at its stage `{stage}`.", file=sys.stderr)
        return 1
    return 0


def _compare(inputs: Inputs, event: Event, job: Job) -> bool:
    """Writes the summary, the outputs and the comment. Tells whether the pull request passed."""
    with TemporaryDirectory(prefix="catalog-") as scratch:
        description, findings = Path(scratch, "description"), Path(scratch, "findings.json")
        description.write_text(event.description, encoding="utf-8")
        code, comment = job.read(arguments.compare(inputs, description, findings))
        if code not in (0, 1) or not comment:
            print(f"::error::{_NOT_REVIEWED}")
            if inputs.comment:
                # The comment on an earlier commit may say that all is well.
                keep_comment(f"{_NOT_REVIEWED}\n", inputs, event, job, only_if_present=True)
            raise _StageError("diff")
        job.add_to_summary(comment)
        if findings.exists():
            found = json.loads(findings.read_bytes())
            for name in ("breaking", "weakened"):
                job.set_output(name, json.dumps(found[name]))
    if inputs.comment:
        keep_comment(comment, inputs, event, job)
    return code == 0


def _update(inputs: Inputs, event: Event, job: Job) -> bool:
    if inputs.build:
        # Exit code 1 says that a model or a test failed, and dbt's own step decides whether that fails the job.
        code, steps = job.summarise(arguments.update(inputs, event))
        # Python also exits with 1 when it cannot start, but then no step is printed.
        return code == 0 or (code == 1 and bool(steps))
    # The alerts go out even if the site could not be published.
    publish_code = job.summarise(arguments.publish(inputs))[0] if inputs.publish else 0
    notify_code = job.run(arguments.notify(inputs, event)) if inputs.notify else 0
    return publish_code == notify_code == 0


def _preview(mode: Mode, inputs: Inputs, event: Event, job: Job) -> bool:
    """Builds the site, and publishes or removes a pull request's copy. It writes nothing of production's."""
    if inputs.build and mode is not Mode.CLOSED and job.run(arguments.build(inputs)):
        return False
    if not inputs.preview or mode is Mode.OTHER:
        return True
    return job.summarise(arguments.preview(inputs, event, remove=mode is Mode.CLOSED))[0] == 0


def _needs_check(mode: Mode, inputs: Inputs) -> bool:
    is_in_review = mode is Mode.PULL_REQUEST and inputs.reviews
    return mode is not Mode.CLOSED and bool(
        (inputs.check and not is_in_review) or inputs.min_described or inputs.min_tested
    )
