"""`catalog diff`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, reads_project


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


class FailOn(StrEnum):
    BREAKING = "breaking"


@reads_project
def diff(
    options: InputOptions,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The artifacts before the change: any kind of INPUT.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The artifacts after it. --generate makes these.")],
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.MARKDOWN,
    fail_on: Annotated[
        FailOn | None,
        typer.Option(case_sensitive=False, help="Exit 1 if something still in use is removed, renamed or retyped."),
    ] = None,
) -> None:
    """Show what changed between two sets of artifacts, and what that affects."""
    from catalog.commands.diff.compare import compare
    from catalog.commands.diff.formats import as_json, as_markdown
    from catalog.commands.diff.sides import load_sides
    from catalog.settings.flags import Flags

    # The configured results belong to the configured inputs, which NEW need not be.
    setup = options.start(Flags(inputs=[new], results=[]))
    changes = compare(*load_sides([old], setup), setup.settings.lineage)
    typer.echo(as_json(changes) if format_ is Format.JSON else as_markdown(changes))
    if fail_on and any(change.is_breaking for change in changes):
        raise typer.Exit(1)
