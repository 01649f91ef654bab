"""Write docs/cli.md from the commands' own help: `python -m scripts.cli_reference`."""

import inspect
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import typer

from catalog.cli import app
from catalog.cli.common import InputOptions

PAGE = Path(__file__).parents[1] / "docs" / "cli.md"
INTRODUCTION = """\
# Commands

<!-- Written by `python -m scripts.cli_reference`. Edit the commands' help instead. -->

| Exit code | Meaning |
|---|---|
| 0 | The command succeeded |
| 1 | The command ran, and found a failure: a check, a dbt test in `update`, or any warning under `--strict` |
| 2 | The command could not do its job. Its message says why, and what to do |

Results go to stdout; progress and warnings go to stderr. `catalog --version` prints the version.

## Input options

Every command that reads a project takes these, so one script can pass the same flags to all. A command ignores those
that it does not need. For example, `impact` ignores `--results`.
"""
_INPUT_OPTIONS = {field.name for field in fields(InputOptions)}


def reference() -> str:
    group: Any = typer.main.get_command(app)
    build = group.commands["build"]
    shared = _table(build, [parameter for parameter in build.params if parameter.name in _INPUT_OPTIONS])
    sections = (line for name, command in group.commands.items() for line in _section(name, command))
    return "\n".join([INTRODUCTION, *shared, *sections])


def _section(name: str, command: Any) -> Iterator[str]:
    yield from (f"## catalog {name}", "", inspect.cleandoc(command.help), "")
    if commands := getattr(command, "commands", None):
        yield from (line for kind, one in commands.items() for line in _section(f"{name} {kind}", one))
        return
    own = command.params
    if any(parameter.name == "generate" for parameter in own):
        own = [parameter for parameter in own if parameter.name not in _INPUT_OPTIONS]
        yield from ("It also takes the [input options](#input-options).", "")
    yield from _table(command, own)


def _table(command: Any, parameters: list[Any]) -> Iterator[str]:
    yield from ("| Argument | Meaning |", "|---|---|")
    for parameter in parameters:
        usage, meaning = (text.replace("|", "\\|") for text in parameter.get_help_record(typer.Context(command)))
        if parameter.name == "inputs":
            meaning = "[Where dbt's artifacts are](reference/inputs.md#naming-an-input). Default: the project here."
        yield f"| `{usage}` | {' '.join(meaning.split())} |"
    yield ""


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
