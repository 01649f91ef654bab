"""`catalog impact`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, Inputs, reads_project


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


@reads_project
def impact(
    options: InputOptions,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME[.COLUMN]", help="A model, SOURCE.TABLE or unique id. Add .COLUMN for one column."),
    ],
    inputs: Inputs = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="The output format.")] = Format.TEXT,
) -> None:
    """List everything downstream of a table or a column."""
    from catalog import pipeline
    from catalog.commands.impact.report import as_text, report
    from catalog.query import Query
    from catalog.settings.flags import Flags
    from catalog.support.json_text import as_json

    setup = options.start(Flags(inputs=inputs or None))
    pipeline.check_store(setup)
    query = Query(pipeline.load_lineage(setup))
    found = report(query, *query.find_column(name))
    typer.echo(as_json(found) if format_ is Format.JSON else as_text(found))
