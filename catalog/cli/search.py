"""`catalog search`."""

from typing import Annotated

import typer

from catalog.cli.common import (
    AudienceName,
    Exclude,
    InputOptions,
    Inputs,
    Select,
    Selector,
    reads_project,
    selection_flags,
)
from catalog.cli.console import say
from catalog.cli.impact import Format
from catalog.support.errors import CatalogError


@reads_project
def search(
    options: InputOptions,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A name, TABLE.COLUMN, or a few words in quotes.")],
    inputs: Inputs = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.TEXT,
    limit: Annotated[int, typer.Option("--limit", min=1, metavar="N", help="How many hits to print.")] = 20,
    select: Select = None,
    exclude: Exclude = None,
    selector: Selector = None,
    audience: AudienceName = "",
) -> None:
    """Find tables, columns, metrics and dashboards, as the site's search does."""
    from catalog.commands.search import as_json, as_text, notes_on, search_catalog

    if not query.strip():
        raise CatalogError('The query is empty. Give a name or a few words, as in: catalog search "net revenue".')
    flags = selection_flags(inputs, select, exclude, selector)
    found = search_catalog(options.start(flags), audience, query, limit)
    for note in notes_on(found):
        say(note)
    typer.echo(as_json(found) if format_ is Format.JSON else as_text(found))
