"""`catalog inventory`: reads a live Postgres or Redshift: read-only, and from its system catalogs alone."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from catalog.commands.inventory import postgres, redshift
from catalog.commands.inventory.connection import Query, connect
from catalog.enrich.warehouse.inventory_file import write_inventory
from catalog.model.inventory import Inventory, LiveRelation
from catalog.support.errors import CatalogError


def save_inventory(out: Path, databases: Sequence[str], schemas: Sequence[str]) -> Inventory:
    inventory = take_inventory(databases, schemas)
    write_inventory(inventory, out)
    return inventory


def summary(inventory: Inventory) -> str:
    return f"{len(inventory.relations):,} tables and views of {', '.join(inventory.databases)}"


def take_inventory(databases: Sequence[str] = (), schemas: Sequence[str] = ()) -> Inventory:
    """Lists the tables of the connection's own database unless others are named, in all schemas unless some are."""
    taken_at = datetime.now(UTC).replace(microsecond=0)
    with connect() as query:
        [(version, current)] = query("select version(), current_database()")
        is_redshift = "redshift" in version.lower()
        names = tuple(sorted(set(databases))) or (current,)
        relations = [table for name in names for table in _read_database(query, name, current, is_redshift)]
        sees_everything = not is_redshift or redshift.is_superuser(query)

    wanted = _existing_schemas(schemas, {table.schema for table in relations})
    return Inventory(
        engine="redshift" if is_redshift else "postgres",
        taken_at=taken_at,
        databases=names,
        relations=tuple(sorted((table for table in relations if not wanted or table.schema in wanted), key=_name)),
        schemas=wanted,
        sees_everything=sees_everything,
    )


def _read_database(query: Query, database: str, current: str, is_redshift: bool) -> list[LiveRelation]:
    if is_redshift:
        return redshift.read_relations(query, database)
    if database == current:
        return postgres.read_relations(query, database)
    with connect(database) as query_other:
        return postgres.read_relations(query_other, database)


def _existing_schemas(typed: Sequence[str], found: set[str]) -> tuple[str, ...]:
    """Checks that the schemas that were asked for exist.

    A mistyped schema would make an inventory that is empty and looks right.
    """
    wanted = {name if name in found else name.lower() for name in typed}
    if unknown := sorted(wanted - found):
        raise CatalogError(f"No table was found in the schema {', '.join(unknown)}. Check its name.")
    return tuple(sorted(wanted))


def _name(table: LiveRelation) -> tuple[str, str, str]:
    return table.database, table.schema, table.name
