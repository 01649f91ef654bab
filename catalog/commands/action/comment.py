"""Keeps one comment on the pull request up to date, through GitHub's `gh` command."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog.commands.action.event import Event
from catalog.commands.action.inputs import Inputs
from catalog.commands.action.job import Job


def keep_comment(text: str, inputs: Inputs, event: Event, job: Job, *, only_if_present: bool = False) -> None:
    """Writes the comment, or replaces its text. A failure is only a warning, as the job summary has the same text."""
    environment = job.environment | {
        "GH_HOST": job.environment["GITHUB_SERVER_URL"].partition("://")[2],
        "GH_TOKEN": inputs.github_token,
        # On GitHub Enterprise Server, gh reads only this one.
        "GH_ENTERPRISE_TOKEN": inputs.github_token,
    }

    def api(*arguments: str) -> str:
        return subprocess.check_output(["gh", "api", *arguments], env=environment, encoding="utf-8")

    issues = f"repos/{environment['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{event.pull_request}/comments"
    try:
        marker = _marker(inputs)
        # Anyone can start a comment with the marker, and could then edit the review that we wrote into it. The job's
        # token and an app's start with ghs_, and write as a bot. A personal token writes as its user.
        author = 'select(.user.type == "Bot") | ' if inputs.github_token.startswith("ghs_") else ""
        ids = api("--paginate", comments, "--jq", f'.[] | {author}select(.body | startswith("{marker}")) | .id').split()
        if only_if_present and not ids:
            return
        request = ("-X", "PATCH", f"{issues}/comments/{ids[0]}") if ids else (comments,)
        with TemporaryDirectory(prefix="catalog-") as scratch:
            (body := Path(scratch, "comment.md")).write_text(f"{marker}\n{text}", encoding="utf-8")
            api("--silent", *request, "-F", f"body=@{body}")
    except (OSError, subprocess.CalledProcessError):
        print("::warning::Could not comment, as on a fork or without 'pull-requests: write'. See the job summary.")


def _marker(inputs: Inputs) -> str:
    """Gives the hidden first line that tells this project's comment from another project's.

    Comments on open pull requests already hold the sum that `cksum` gives, and Python has no function for that sum.
    """
    project = f"{inputs.working_directory} {inputs.baseline or next(iter(inputs.places), '')}\n"
    return f"<!-- catalog-diff {subprocess.check_output(['cksum'], input=project, encoding='utf-8').split()[0]} -->"
