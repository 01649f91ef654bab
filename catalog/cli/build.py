"""`catalog build`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import AudienceName, InputOptions, Inputs, NoSql, SelectionOptions, reads_project
from catalog.cli.console import say
from catalog.support.errors import CatalogError


@reads_project
def build(
    options: InputOptions,
    inputs: Inputs = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to build into. Default: site, or site-NAME for an audience."),
    ] = None,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
    all_audiences: Annotated[
        bool, typer.Option("--all-audiences", help="Also build each audience's site, in site-NAME.")
    ] = False,
    no_sql: NoSql = False,
    compiled_sql: Annotated[
        bool,
        typer.Option("--compiled-sql", help="Also show compiled SQL, which can hold the values of env_var and var."),
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is any warning.")] = False,
) -> None:
    """Build the site from dbt's artifacts."""
    started = time.monotonic()
    from catalog import pipeline
    from catalog.render.site import Site
    from catalog.render.writing.build import build_site
    from catalog.render.writing.staging import check_output_folder
    from catalog.render.writing.summary import summary_of
    from catalog.support.frozen import replace

    if audience and all_audiences:
        raise CatalogError("--audience builds one site, and --all-audiences every one. Give only one of them.")
    flags = replace(selection.flags(inputs, no_sql=no_sql), compiled_sql=compiled_sql or None)
    setup = options.start(flags)
    pipeline.check_audience(setup, audience)
    out = out or Path(f"site-{audience}" if audience else "site")
    folders = {audience: out}
    if all_audiences:
        folders |= {name: out.parent / f"{out.resolve().name}-{name}" for name in setup.settings.audiences}
    for folder in folders.values():
        check_output_folder(folder)

    catalog = pipeline.load(setup, record=True)
    sites = [Site.of(pipeline.prepare(catalog, setup, name)) for name in folders]
    del catalog  # The private copy is a third of a large build's memory.
    for site, folder in zip(sites, folders.values(), strict=True):
        written = build_site(site, folder, setup)
        say("")
        print(summary_of(site, written, len(setup.reporter.warnings), time.monotonic() - started))
        print(f"Open {folder / site.home}")
    if strict and setup.reporter.warnings:
        say("Failed: there were warnings, and --strict allows none.")
        raise typer.Exit(1)
