"""`catalog impact`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import Config, Generate, Inputs, NoCache, dbt_arguments, start


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def impact(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="NAME[.COLUMN]", help="A model, SOURCE.TABLE or unique id, and one of its columns.")
    ],
    inputs: Inputs = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.TEXT,
    generate: Generate = False,
    config: Config = None,
    no_cache: NoCache = False,
) -> None:
    """List the columns, models, tests, metrics and exposures that depend on a table or a column."""
    from catalog.commands.impact.report import as_json, as_text, report
    from catalog.enrich.lineage import add_lineage
    from catalog.query.names import find_target
    from catalog.read import read_catalog

    run = start(inputs, config, no_cache, generate=dbt_arguments(context, generate))
    catalog = add_lineage(read_catalog(run, shows_results=False), run.settings.lineage, run.cache, run.reporter)
    found = report(catalog, *find_target(catalog, name))
    typer.echo(as_json(found) if format_ is Format.JSON else as_text(found))
