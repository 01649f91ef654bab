"""`catalog inventory`."""

from pathlib import Path
from typing import Annotated

import typer


def inventory(
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write, for `build --inventory`.")],
    database: Annotated[
        list[str] | None,
        typer.Option("--database", metavar="NAME", help="Read this database, not the connection's own. Repeatable."),
    ] = None,
    schema: Annotated[
        list[str] | None, typer.Option("--schema", metavar="NAME", help="Keep only this schema. Repeatable.")
    ] = None,
) -> None:
    """List the tables and columns of a live Postgres or Redshift, read-only.

    It connects as PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD say, or by the connection string in CATALOG_DSN.
    """
    from catalog.commands.inventory import save_inventory

    found = save_inventory(out, _names(database), _names(schema))
    typer.echo(f"Listed {len(found.relations):,} tables and views of {', '.join(found.databases)} in {out}")


def _names(given: list[str] | None) -> list[str]:
    return [name.strip() for item in given or () for name in item.split(",") if name.strip()]
