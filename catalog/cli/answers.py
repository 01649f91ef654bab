"""`catalog show` and `catalog mcp`."""

from dataclasses import replace
from enum import StrEnum
from importlib.util import find_spec
from typing import Annotated

import typer

from catalog.cli.common import AudienceName, InputOptions, Inputs, NoSql, SelectionOptions, reads_project
from catalog.cli.console import ConsoleReporter, say
from catalog.cli.serve import watched_files
from catalog.support.errors import CatalogError, how_to_add


class Format(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"


@reads_project
def show(
    options: InputOptions,
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME[.COLUMN]", help="A model, SOURCE.TABLE, metric or unique id. Add .COLUMN for one column."
        ),
    ],
    inputs: Inputs = None,
    format_: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="The output format.")
    ] = Format.MARKDOWN,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
    no_sql: NoSql = False,
) -> None:
    """Describe one table or column, with its health, joins, lineage and profile."""
    from catalog.commands.show import as_markdown, show_one
    from catalog.support.json_text import as_json

    flags = selection.flags(inputs, no_sql=no_sql)
    found = show_one(replace(options.start(flags), reporter=ConsoleReporter(is_brief=True)), audience, name)
    typer.echo(as_json(found) if format_ is Format.JSON else as_markdown(found))


@reads_project
def mcp(
    options: InputOptions,
    inputs: Inputs = None,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
    no_sql: NoSql = False,
) -> None:
    """Run an MCP server on stdin and stdout, so that an AI assistant can query the catalog."""
    if options.generate:
        raise CatalogError(
            "`catalog mcp` never runs dbt. Leave out --generate: the server reloads whenever you run dbt."
        )
    if not find_spec("mcp_types"):
        raise CatalogError(f"`catalog mcp` needs version 2 of the MCP SDK. {how_to_add('mcp')}")
    from catalog.commands.mcp.live import LiveSite
    from catalog.commands.mcp.server import serve

    flags = selection.flags(inputs, no_sql=no_sql)
    serve(lambda: LiveSite(lambda: replace(options.start(flags), may_run_dbt=False), watched_files, audience, say))
