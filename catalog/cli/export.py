"""`catalog export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import AudienceName, InputOptions, Inputs, NoSql, SelectionOptions, reads_project
from catalog.support.errors import CatalogError
from catalog.support.wording import counted


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    JSON = "json"


@reads_project
def export(
    options: InputOptions,
    inputs: Inputs = None,
    format_: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="The format of the files.")
    ] = Format.XLSX,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write to.")] = Path("exports"),
    locale: Annotated[
        str | None,
        typer.Option(
            "--locale", metavar="LOCALE", help="Use this locale's separator and decimal mark in CSV, such as de_DE."
        ),
    ] = None,
    meta: Annotated[
        list[str] | None, typer.Option("--meta", metavar="KEY", help="A key of `meta` to add as a column. Repeatable.")
    ] = None,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
    no_sql: NoSql = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files even if someone edited them, or no export wrote them.")
    ] = False,
) -> None:
    """Write the catalog as CSV, Excel, Markdown or JSON, without building a site."""
    from catalog.commands.export import export_catalog
    from catalog.settings.exports import csv_marks
    from catalog.support.frozen import replace

    try:
        csv_marks(locale or "")
    except ValueError as error:
        raise CatalogError(f"--locale: {error}.") from None
    flags = replace(selection.flags(inputs, no_sql=no_sql), locale=locale or None, meta=meta)
    contents, files = export_catalog(options.start(flags), audience, format_.value, out, overwrite)
    typer.echo(f"Exported {contents} as {counted(files, 'file')} in {out}")
