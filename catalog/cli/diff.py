"""`catalog diff`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, NoSql, reads_project


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


class FailOn(StrEnum):
    BREAKING = "breaking"
    WEAKENED = "weakened"


Accept = Annotated[
    list[str] | None,
    typer.Option(
        metavar="'KEY: REASON'",
        help="Accept one change, so that it fails nothing. The output gives each change's key. Repeatable.",
    ),
]
AcceptFrom = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="Read `Accept KEY: REASON` lines from this file, such as the pull request's description.",
    ),
]
SaveJson = Annotated[
    Path | None,
    typer.Option(metavar="FILE", dir_okay=False, help="Also write what --format json prints to this file."),
]
Reader = Annotated[
    list[str] | None,
    typer.Option(
        metavar="INPUT", help="A downstream project to check too, in addition to those under `inputs`. Repeatable."
    ),
]


@reads_project
def diff(
    options: InputOptions,
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="The artifacts before the change, such as production's. Any kind of input will do."
        ),
    ],
    new: Annotated[
        str, typer.Argument(metavar="NEW", help="The artifacts after the change. --generate applies to these.")
    ],
    format_: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="The output format.")
    ] = Format.MARKDOWN,
    fail_on: Annotated[
        list[FailOn] | None,
        typer.Option(
            metavar=f"<{'|'.join(FailOn)}>",
            case_sensitive=False,
            help="Exit 1 on a change that breaks or cannot be judged, or on a weakened safeguard. Repeatable.",
        ),
    ] = None,
    accept: Accept = None,
    accept_from: AcceptFrom = None,
    save_json: SaveJson = None,
    reader: Reader = None,
    old_collected: Annotated[
        list[str] | None,
        typer.Option(metavar="PLACE", help="Where OLD's profiles are. Default: the same place as NEW's."),
    ] = None,
    no_sql: NoSql = False,
) -> None:
    """Show what changed between two sets of artifacts, and what that affects."""
    from catalog import pipeline
    from catalog.commands.diff.accept import accepted, reasons_in
    from catalog.commands.diff.comment import as_markdown
    from catalog.commands.diff.compare import review_inputs
    from catalog.commands.diff.formats import as_json
    from catalog.settings.flags import Flags, with_flags

    reasons = reasons_in(accept or (), accept_from.read_text("utf-8", "replace") if accept_from else "")
    # The configured results belong to the configured inputs, which NEW need not be.
    configured = options.start(Flags(results=[], sql=False if no_sql else None), project=new)
    pipeline.check_store(configured)
    setup = replace(configured, settings=with_flags(configured.settings, Flags(inputs=[new])))
    # One configured input alone is the project itself.
    inputs = configured.settings.inputs if len(configured.settings.inputs) > 1 else ()
    review = accepted(review_inputs(old, setup, [*inputs, *(reader or ())], old_collected or ()), reasons)
    typer.echo(as_json(review) if format_ is Format.JSON else as_markdown(review))
    if save_json:
        save_json.write_text(f"{as_json(review)}\n", encoding="utf-8")
    if any(review.fails(gate.value) for gate in fail_on or ()):
        raise typer.Exit(1)
