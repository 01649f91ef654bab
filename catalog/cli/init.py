"""`catalog init`."""

from typing import Annotated

import typer


def init(
    place: Annotated[
        str, typer.Argument(metavar="INPUT", help="A dbt project, or a folder of its artifacts. Default: this folder.")
    ] = ".",
) -> None:
    """Write a mkdocs.yml for a project, and add the outputs to .gitignore.

    Both go in this folder. Nothing is overwritten.
    """
    from catalog.cli.console import ConsoleReporter
    from catalog.commands.authoring.init import init as write

    typer.echo("\n".join(write(place, ConsoleReporter())))
