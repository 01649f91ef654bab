"""`catalog collect`, with a command for each kind."""

from typing import Annotated

import typer

collect = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Out = Annotated[
    str, typer.Option("--out", metavar="PLACE", help="The folder or s3:// address to write to, for --collected.")
]


@collect.callback()
def _collect() -> None:
    """Collect what dbt does not know into files, for --collected."""


@collect.command()
def quicksight(
    out: Out,
    account: Annotated[
        str, typer.Option("--account", metavar="ID", help="The AWS account. Default: that of the credentials.")
    ] = "",
) -> None:
    """Read QuickSight's dashboards and datasets, down to each visual's columns.

    It only reads, with AWS's usual credentials, in the region that AWS_REGION names.
    """
    from catalog.cli.console import ConsoleReporter
    from catalog.commands.collect.quicksight import collect_quicksight, summary
    from catalog.commands.collect.quicksight.account import open_account
    from catalog.support.place import open_place

    place = open_place(out)
    typer.echo(f"Collected {summary(collect_quicksight(open_account(account), place, ConsoleReporter()))} in {place}")
