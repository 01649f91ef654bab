"""`catalog export`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.cli.common import (
    AudienceName,
    Config,
    Exclude,
    Generate,
    History,
    Inputs,
    NoCache,
    NoSql,
    Results,
    Select,
    Selector,
    dbt_arguments,
    start,
)
from catalog.support.errors import CatalogError
from catalog.support.wording import counted

if TYPE_CHECKING:
    from collections.abc import Iterable

    from catalog.render.output import File, Site


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    JSON = "json"


def export(
    context: typer.Context,
    inputs: Inputs = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to write.")] = Format.XLSX,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write to.")] = Path("exports"),
    locale: Annotated[
        str | None, typer.Option("--locale", metavar="LOCALE", help="Where the CSV will be opened, such as de_DE.")
    ] = None,
    meta: Annotated[
        list[str] | None, typer.Option("--meta", metavar="KEY", help="A key of `meta` to add as a column. Repeatable.")
    ] = None,
    select: Select = None,
    exclude: Exclude = None,
    selector: Selector = None,
    audience: AudienceName = "",
    results: Results = None,
    history: History = None,
    no_sql: NoSql = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that were edited, or that no export wrote.")
    ] = False,
    generate: Generate = False,
    config: Config = None,
    no_cache: NoCache = False,
) -> None:
    """Write the catalog as CSV, Excel, Markdown or JSON, without building a site."""
    from dataclasses import replace

    from catalog import pipeline
    from catalog.commands.export.markdown_folder import README
    from catalog.model.addresses import HOME
    from catalog.render.exports.cells import unused_meta_keys
    from catalog.render.exports.folder import write_export
    from catalog.settings.exports import csv_marks
    from catalog.support import frozen

    try:
        csv_marks(locale or "")
    except ValueError as error:
        raise CatalogError(f"--locale: {error}.") from None
    run = start(
        inputs, config, no_cache, no_sql=no_sql, select=select, exclude=exclude, results=results,
        selector=selector, history=history, generate=dbt_arguments(context, generate),
    )  # fmt: skip
    pipeline.check_audience(run, audience)
    site = pipeline.prepare(pipeline.load(run), run, audience, README if format_ is Format.MARKDOWN else HOME)
    # Laid over the site's settings, so that the flags win over an audience's too.
    options = site.settings.exports
    options = frozen.replace(options, locale=locale or options.locale, meta=tuple(meta or options.meta))
    site = replace(site, settings=frozen.replace(site.settings, exports=options))
    for key in unused_meta_keys(site):
        run.reporter.warn(f"Nothing in this export has `{key}` in its meta. Check the key's spelling and letter case.")

    count = write_export(out, format_.value, _files(site, format_), run.reporter, overwrite)
    tables = sum(1 for _ in site.catalog.tables())
    typer.echo(f"Exported {counted(tables, 'table')} as {counted(count, 'file')} in {out}")


def _files(site: "Site", format_: Format) -> "Iterable[File]":
    from catalog.commands.export.markdown_folder import markdown_files
    from catalog.render.exports.csv_files import csv_files
    from catalog.render.exports.json_document import json_files
    from catalog.render.exports.workbook import standalone_workbook

    match format_:
        case Format.CSV:
            return csv_files(site, folder="")
        case Format.XLSX:
            return [standalone_workbook(site)]
        case Format.MARKDOWN:
            return markdown_files(site)
        case Format.JSON:
            return json_files(site)
