"""`catalog collect`, with a command for each kind."""

from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import (
    Config,
    InputOptions,
    Inputs,
    SelectionOptions,
    Store,
    reads_project,
    start,
)

collect = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Out = Annotated[
    str | None,
    typer.Option(
        "--out", metavar="PLACE", help="The folder or s3:// address to write to. Default: collected/ in the store."
    ),
]


def _place(out: str | None, store: str | None, config: Path | None) -> str:
    """Gives where to write, for a collector that reads no project. With --out, it needs no configuration."""
    from catalog.settings.flags import Flags
    from catalog.settings.store import collecting_place

    return out if out is not None else collecting_place(start(config, Flags(store=store), no_cache=True).settings)


@collect.callback()
def _collect() -> None:
    """Collect profiles, usage, dashboards or loading jobs, for later builds to show."""


@reads_project
def profiles(
    options: InputOptions,
    inputs: Inputs = None,
    out: Out = None,
    *,
    selection: SelectionOptions,
    values: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SELECTION",
            help="For these tables, also collect histograms, and the values of columns that are allowed to show them.",
        ),
    ] = None,
    max_rows: Annotated[int, typer.Option(metavar="N", min=1, help="Skip tables with more than N rows.")] = 100_000_000,
    max_gb: Annotated[float, typer.Option(metavar="N", min=0.001, help="Skip tables larger than N gigabytes.")] = 10,
    any_size: Annotated[bool, typer.Option("--any-size", help="Profile every table, however large.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the SQL and each table's size, and run no query.")
    ] = False,
) -> None:
    """Count each table's rows, and each column's nulls and distinct values.

    It only reads, through your own dbt and profile. Put dbt's arguments after `--`.
    """
    from catalog.commands.collect.closing_note import say_how_it_is_read
    from catalog.commands.collect.profiles import Request, collect_profiles
    from catalog.commands.scan_sizes import Size
    from catalog.settings.store import collecting_place

    setup = options.start(selection.flags(inputs), runs_dbt=True)
    place = collecting_place(setup.settings, out)
    request = Request(place, " ".join(values or ()).strip(), Size(max_rows, max_gb), any_size, dry_run)
    typer.echo(collect_profiles(setup, request))
    if not dry_run:
        say_how_it_is_read(place, setup)


@reads_project
def usage(
    options: InputOptions,
    inputs: Inputs = None,
    export: Annotated[
        str,
        typer.Option(
            "--from",
            metavar="FILE",
            help="Read this CSV export of the query history instead of the warehouse. It may be an s3:// address.",
        ),
    ] = "",
    out: Out = None,
) -> None:
    """Count who reads each table and column, from the warehouse's query history.

    It only reads, through your own dbt and profile, and stores no SQL and no names. Put dbt's arguments after `--`.
    """
    from catalog.commands.collect.closing_note import say_how_it_is_read
    from catalog.commands.collect.usage import collect_usage
    from catalog.settings.collect import UsageOptions
    from catalog.settings.flags import Flags
    from catalog.settings.store import collecting_place

    setup = options.start(Flags(inputs=inputs), runs_dbt=True)
    place = collecting_place(setup.settings, out)
    typer.echo(collect_usage(setup, setup.settings.collect.usage or UsageOptions(), place, from_flag=export))
    say_how_it_is_read(place, setup)


@collect.command()
def quicksight(
    out: Out = None,
    account: Annotated[
        str, typer.Option("--account", metavar="ID", help="The AWS account. Default: the account of your credentials.")
    ] = "",
    store: Store = None,
    config: Config = None,
) -> None:
    """Read QuickSight's dashboards and datasets, down to each visual's columns.

    It only reads, with AWS's usual credentials, in the region that AWS_REGION names.
    """
    from catalog.cli.console import ConsoleReporter
    from catalog.commands.collect.quicksight import collect_quicksight, summary
    from catalog.commands.collect.quicksight.account import open_account
    from catalog.support.place import open_place

    place = open_place(_place(out, store, config))
    typer.echo(f"Collected {summary(collect_quicksight(open_account(account), place, ConsoleReporter()))} in {place}")


@collect.command()
def openlineage(
    events: Annotated[
        str, typer.Option("--from", metavar="PLACE", help="The folder or s3:// address that holds the event files.")
    ],
    out: Out = None,
    store: Store = None,
    config: Config = None,
) -> None:
    """Read the jobs and datasets in OpenLineage's events, as Airflow, Spark and Glue write them."""
    from catalog.cli.console import ConsoleReporter
    from catalog.commands.collect.loaders import collect_openlineage
    from catalog.commands.collect.sources import Source

    typer.echo(collect_openlineage(Source(events), _place(out, store, config), ConsoleReporter()))


def unity_catalog(
    exports: Annotated[
        list[str],
        typer.Option(
            "--from",
            metavar="FILE",
            help="A CSV export of table_lineage or column_lineage. It may be an s3:// address.",
        ),
    ],
    out: Out = None,
    store: Store = None,
    config: Config = None,
    more: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="More CSV exports.")] = None,
) -> None:
    """Read Databricks' pipelines, jobs and notebooks from exports of its lineage tables."""
    from catalog.commands.collect.loaders import collect_unity_catalog
    from catalog.commands.collect.sources import Source

    typer.echo(collect_unity_catalog([Source(one) for one in (*exports, *(more or ()))], _place(out, store, config)))
