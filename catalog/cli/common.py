"""The options that commands share, and how they become a run."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.support.errors import CatalogError

if TYPE_CHECKING:
    from catalog.settings.setup import Run

Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT",
        help="A dbt project, a folder of artifacts, a manifest.json, s3://… or dbt-cloud://ACCOUNT/JOB, "
        "each optionally as NAME=INPUT. Default: the project in this folder.",
        show_default=False,
    ),
]
Config = Annotated[
    Path | None, typer.Option("--config", "-f", metavar="FILE", help="The configuration. Default: ./mkdocs.yml.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write .catalog-cache/.")]
NoSql = Annotated[bool, typer.Option("--no-sql", help="Leave out all SQL, column expressions included.")]
Select = Annotated[
    list[str] | None, typer.Option("--select", "-s", metavar="S", help="Keep only these nodes, in dbt's syntax.")
]
Exclude = Annotated[list[str] | None, typer.Option("--exclude", metavar="S", help="Leave out these nodes.")]
Selector = Annotated[str | None, typer.Option("--selector", metavar="NAME", help="A selector in selectors.yml.")]
AudienceName = Annotated[str, typer.Option("--audience", metavar="NAME", help="An audience in mkdocs.yml.")]
Results = Annotated[
    list[str] | None, typer.Option("--results", metavar="FILE", help="A run_results.json or sources.json. Repeatable.")
]
History = Annotated[
    str | None, typer.Option("--history", metavar="PLACE", help="The folder or s3:// address that keeps past runs.")
]
Target = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The dbt target whose history this is. Default: the one that dbt's run names."),
]
Generate = Annotated[
    bool, typer.Option("--generate", help="Run `dbt docs generate` first. Arguments for dbt follow `--`.")
]
DBT_ARGUMENTS = "catalog.dbt_arguments"
"""The key under which the context holds what followed `--`."""


def dbt_arguments(context: typer.Context, generate: bool) -> tuple[str, ...] | None:
    """None unless dbt is to run."""
    arguments = tuple(context.meta.get(DBT_ARGUMENTS, ()))
    if arguments and not generate:
        raise CatalogError("What follows `--` is passed to dbt, which only runs with --generate. Add --generate.")
    return arguments if generate else None


def start(
    inputs: list[str] | None = None,
    config: Path | None = None,
    no_cache: bool = False,
    *,
    no_sql: bool = False,
    select: list[str] | None = None,
    exclude: list[str] | None = None,
    results: list[str] | None = None,
    generate: tuple[str, ...] | None = None,
    **flags: object,
) -> "Run":
    """Read the configuration and lay the flags over it. Other `flags` are named as in Settings; None is not given."""
    from catalog.cli.console import ConsoleReporter
    from catalog.settings.configure import configure
    from catalog.support.cache import FOLDER, Cache

    flags |= {
        "inputs": tuple(inputs) if inputs else None,
        "results": tuple(results) if results else None,
        "select": " ".join(select) if select else None,
        "exclude": " ".join(exclude) if exclude else None,
        "sql": False if no_sql else None,
    }
    run = configure(config, flags, ConsoleReporter(), Cache(None if no_cache else FOLDER))
    return replace(run, generate=generate)


def history_place(run: "Run") -> str:
    if not run.settings.history:
        raise CatalogError("No history is named. Pass --history with a folder or s3://BUCKET/PREFIX.")
    return run.settings.history
