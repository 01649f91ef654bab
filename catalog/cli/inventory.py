"""`catalog inventory`."""

from pathlib import Path
from typing import Annotated

import typer


def inventory(
    out: Annotated[
        Path,
        typer.Option("--out", metavar="FILE", help="The file to write. Pass it to other commands with --inventory."),
    ],
    database: Annotated[
        list[str] | None,
        typer.Option(
            "--database", metavar="NAME", help="List this database instead of the one that you connect to. Repeatable."
        ),
    ] = None,
    schema: Annotated[
        list[str] | None, typer.Option("--schema", metavar="NAME", help="List only this schema. Repeatable.")
    ] = None,
) -> None:
    """List the tables in Postgres or Redshift, to compare them with the dbt project.

    It only reads. Set PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD, or put a connection string in CATALOG_DSN.
    """
    from catalog.commands.inventory import save_inventory, summary

    found = save_inventory(out, _names(database), _names(schema))
    typer.echo(f"Listed {summary(found)} in {out}")


def _names(given: list[str] | None) -> list[str]:
    return [name.strip() for item in given or () for name in item.split(",") if name.strip()]
