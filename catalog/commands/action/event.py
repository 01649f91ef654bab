"""The event that started the job, and what it may do."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from catalog.commands.action.inputs import Inputs


class Mode(Enum):
    PRODUCTION = auto()
    """The only one that publishes the site, records the run and alerts."""
    PULL_REQUEST = auto()
    CLOSED = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Event:
    name: str
    cause: str
    """For a `workflow_run`, the event that started the earlier workflow. Otherwise the same as `name`."""
    ref: str
    """The ref of the cause."""
    default_branch: str
    pull_request: int | None
    is_closed: bool
    description: str


def read_event(environment: Mapping[str, str]) -> Event:
    payload = json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes())
    repository, request, upstream = (payload.get(key) or {} for key in ("repository", "pull_request", "workflow_run"))
    name = environment["GITHUB_EVENT_NAME"]
    cause, ref = name, environment.get("GITHUB_REF", "")
    if name == "workflow_run":
        cause, ref = upstream.get("event") or "", f"refs/heads/{upstream.get('head_branch') or ''}"
    # A schedule always runs on the default branch, and not every release of GitHub names the repository in its payload.
    scheduled_on = ref.removeprefix("refs/heads/") if name == "schedule" else ""
    return Event(
        name=name,
        cause=cause,
        ref=ref,
        default_branch=repository.get("default_branch") or scheduled_on,
        pull_request=request.get("number"),
        is_closed=request.get("state") == "closed",
        description=request.get("body") or "",
    )


def mode_of(event: Event, inputs: Inputs) -> tuple[Mode, str]:
    """Gives the mode, and a line for the log if the user might have expected the job to publish."""
    if event.is_closed:
        return Mode.CLOSED, ""
    if event.pull_request is not None:
        return Mode.PULL_REQUEST, ""
    branch = inputs.publish_branch or event.default_branch
    if not branch or event.ref != f"refs/heads/{branch}":
        return Mode.OTHER, "This is not the branch that publishes, so nothing is published or recorded."
    # Many events carry the default branch's ref even for a pull request, so the ref alone proves nothing.
    if event.cause not in re.findall("[a-z_]+", inputs.publish_on):
        return (
            Mode.OTHER,
            f"::warning::Nothing is published or recorded on '{event.cause}', which is not in publish-on.",
        )
    return Mode.PRODUCTION, ""
