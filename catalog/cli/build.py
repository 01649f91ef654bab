"""`catalog build`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from catalog.cli import common
from catalog.cli.console import say
from catalog.support.errors import CatalogError


def build(
    context: typer.Context,
    inputs: common.Inputs = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The site's folder. Default: site, or site-NAME for an audience.")
    ] = None,
    select: common.Select = None,
    exclude: common.Exclude = None,
    selector: common.Selector = None,
    audience: common.AudienceName = "",
    all_audiences: Annotated[
        bool, typer.Option("--all-audiences", help="Also build each audience, beside the site as site-NAME.")
    ] = False,
    results: common.Results = None,
    history: common.History = None,
    inventory: Annotated[
        str | None, typer.Option(metavar="FILE", help="Compare dbt with this file from `catalog inventory`.")
    ] = None,
    no_sql: common.NoSql = False,
    compiled_sql: Annotated[
        bool, typer.Option("--compiled-sql", help="Also publish compiled SQL, with the values of env_var and var.")
    ] = False,
    no_cache: common.NoCache = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is any warning.")] = False,
    generate: common.Generate = False,
    config: common.Config = None,
) -> None:
    """Build the site, with its Markdown and exports."""
    started = time.monotonic()
    from catalog import pipeline
    from catalog.render.writing.build import build_site
    from catalog.render.writing.staging import check_output_folder
    from catalog.render.writing.summary import summary_of

    if audience and all_audiences:
        raise CatalogError("--audience builds one site, and --all-audiences every one. Give only one of them.")
    run = common.start(
        inputs, config, no_cache, no_sql=no_sql, select=select, exclude=exclude, results=results,
        selector=selector, history=history, inventory=inventory, compiled_sql=compiled_sql or None,
        generate=common.dbt_arguments(context, generate),
    )  # fmt: skip
    pipeline.check_audience(run, audience)
    out = out or Path(f"site-{audience}" if audience else "site")
    folders = {audience: out}
    if all_audiences:
        folders |= {name: out.with_name(f"{out.resolve().name}-{name}") for name in run.settings.audiences}
    for folder in folders.values():
        check_output_folder(folder)

    catalog = pipeline.load(run, record=True)
    sites = [pipeline.prepare(catalog, run, name) for name in folders]
    del catalog  # The private copy is a third of a large build's memory.
    for site, folder in zip(sites, folders.values(), strict=True):
        written = build_site(site, folder, run)
        say("")
        print(summary_of(site, written, len(run.reporter.warnings), time.monotonic() - started))
        print(f"Open {folder / site.home}")
    if strict and run.reporter.warnings:
        say("Failed: --strict allows no warning.")
        raise typer.Exit(1)
