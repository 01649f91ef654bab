"""The arguments of each `catalog` command that the action runs."""

from pathlib import Path

from catalog.commands.action.event import Event
from catalog.commands.action.inputs import Inputs


def compare(inputs: Inputs, description: Path, findings: Path) -> list[str]:
    new, *readers = inputs.places or [""]
    gates = inputs.fail_on.replace(",", " ").split()
    if inputs.reviews:
        command = ["review", *_flag("--no-build", inputs.review == "no-build"), "--baseline", inputs.baseline, new]
        # The preview and the thresholds that follow are about the pull request's tables.
        command.append("--keep-artifacts")
        gates += _flag("checks", inputs.check)
    else:
        command = ["diff", inputs.baseline, new or "."]
    files = ["--accept-from", str(description), "--save-json", str(findings)]
    return [*command, *files, *_option("--fail-on", *gates), *_option("--reader", *readers)]


def update(inputs: Inputs, event: Event) -> list[str]:
    return [
        *("update", *_site(inputs), "--publish-to", inputs.publish, *_destination(inputs)),
        "--generate" if inputs.generate else "--no-generate",
        *_expect_run(inputs, event),
        *_flag("--no-expect-run", inputs.expect_run == "false"),
        *_flag("--no-notify", not inputs.notify),
        *_option("--history", inputs.history),
        *inputs.places,
    ]


def build(inputs: Inputs) -> list[str]:
    # A branch's results must not enter production's history, even if mkdocs.yml names it. The inventory that it
    # names is production's too, and only the nightly job makes that file.
    without_production = ("--history", "", "--inventory", "")
    return ["build", *_site(inputs), *without_production, *_flag("--generate", inputs.generate), *inputs.places]


def publish(inputs: Inputs) -> list[str]:
    return ["publish", *filter(None, [inputs.publish]), "--site", inputs.site, *_destination(inputs)]


def preview(inputs: Inputs, event: Event, remove: bool) -> list[str]:
    return [*publish(inputs), "--preview", f"pr-{event.pull_request}", *_flag("--remove", remove)]


def notify(inputs: Inputs, event: Event) -> list[str]:
    return ["notify", *_expect_run(inputs, event), *_option("--history", inputs.history), *inputs.places]


def check(inputs: Inputs) -> list[str]:
    return [
        *("check", "--format", "github", *inputs.places),
        *_option("--baseline", inputs.baseline),
        *_option("--min-described", inputs.min_described),
        *_option("--min-tested", inputs.min_tested),
    ]


def _site(inputs: Inputs) -> list[str]:
    return ["--out", inputs.site, "--audience", inputs.audience]


def _destination(inputs: Inputs) -> list[str]:
    return ["--cloudfront", inputs.cloudfront, *_flag("--take-over", inputs.take_over)]


def _expect_run(inputs: Inputs, event: Event) -> list[str]:
    return _flag("--expect-run", inputs.expect_run == "true" if inputs.expect_run else event.name == "schedule")


def _flag(name: str, is_on: bool) -> list[str]:
    return [name] if is_on else []


def _option(name: str, *values: str) -> list[str]:
    """Gives the option once for each value that is not empty."""
    return [word for value in values if value for word in (name, value)]
