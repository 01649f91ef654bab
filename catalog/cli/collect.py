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
