"""`catalog diff`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import Config, NoCache, start


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


class FailOn(StrEnum):
    BREAKING = "breaking"


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The artifacts before the change: any kind of INPUT.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The artifacts after it.")],
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.MARKDOWN,
    fail_on: Annotated[
        FailOn | None,
        typer.Option(case_sensitive=False, help="Exit 1 if something still in use is removed, renamed or retyped."),
    ] = None,
    config: Config = None,
    no_cache: NoCache = False,
) -> None:
    """Show what changed between two sets of artifacts, and what that affects."""
    from catalog.commands.diff.compare import compare
    from catalog.commands.diff.formats import as_json, as_markdown
    from catalog.commands.diff.sides import comparable, read_side

    run = start(None, config, no_cache)
    sides = comparable(read_side(run, (old,)), read_side(run, (new,)), run)
    changes = compare(*sides, run.settings.lineage)
    typer.echo(as_json(changes) if format_ is Format.JSON else as_markdown(changes))
    if fail_on and any(change.is_breaking for change in changes):
        raise typer.Exit(1)
