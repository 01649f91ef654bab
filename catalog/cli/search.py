"""`catalog search`."""

from dataclasses import replace
from typing import Annotated

import typer

from catalog.cli.common import AudienceName, InputOptions, Inputs, SelectionOptions, reads_project
from catalog.cli.console import ConsoleReporter, say
from catalog.cli.impact import Format
from catalog.support.errors import CatalogError


@reads_project
def search(
    options: InputOptions,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A name, TABLE.COLUMN, or a few words in quotes.")],
    inputs: Inputs = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="The output format.")] = Format.TEXT,
    limit: Annotated[int, typer.Option("--limit", min=1, metavar="N", help="The most results to print.")] = 20,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
) -> None:
    """Find tables, columns, metrics and dashboards, as the site's search does."""
    from catalog.commands.search import as_text, notes_on, search_catalog
    from catalog.support.json_text import as_json

    if not query.strip():
        raise CatalogError('The query is empty. Give a name or a few words, as in: catalog search "net revenue".')
    flags = selection.flags(inputs)
    setup = replace(options.start(flags), reporter=ConsoleReporter(is_brief=True))
    found = search_catalog(setup, audience, query, limit)
    for note in notes_on(found):
        say(note)
    typer.echo(as_json(found.hits) if format_ is Format.JSON else as_text(found))
