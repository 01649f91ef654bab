"""Redshift's system views. Written from AWS's documentation of them, and not run on a cluster.

Each query reads one view and filters it by a plain value, since some of them cannot be joined or given functions.
"""

import re
from collections import defaultdict

from catalog.commands.inventory.connection import Query
from catalog.model.inventory import LiveColumn, LiveRelation
from catalog.support.errors import CatalogError

_SYSTEM_SCHEMAS = ("pg_", "information_schema", "catalog_history")
_TABLES = "select schema_name, table_name, table_type from svv_all_tables where database_name = %s"
_COLUMNS = """
    select schema_name, table_name, ordinal_position, column_name, data_type,
        character_maximum_length, numeric_precision, numeric_scale
    from svv_all_columns where database_name = %s
"""
_LOCATIONS = "select schemaname, tablename, location from svv_external_tables where redshift_database_name = %s"
_LOGIN_OR_SIGNATURE = re.compile(r"(?<=://)[^/]*@|\?.*", re.DOTALL)


def is_superuser(query: Query) -> bool:
    return query("select usesuper from pg_user where usename = current_user") == [(True,)]


def read_relations(query: Query, database: str) -> list[LiveRelation]:
    tables = query(_TABLES, database)
    if not tables:
        raise CatalogError(f"Redshift shows this role no table in {database}. Check the name and the role's grants.")
    columns: defaultdict[tuple[str, str], list[LiveColumn]] = defaultdict(list)
    for schema, table, _, name, *type_ in sorted(query(_COLUMNS, database), key=lambda row: row[2] or 0):
        columns[schema, table].append(LiveColumn(name, _full_type(*type_)))
    locations = {
        (schema, name): _LOGIN_OR_SIGNATURE.sub("", location or "")
        for schema, name, location in query(_LOCATIONS, database)
    }
    return [
        LiveRelation(
            database,
            schema,
            name,
            "external table" if (schema, name) in locations else _table_type(type_),
            tuple(columns[schema, name]),
            location=locations.get((schema, name), ""),
            internal=name.startswith("mv_tbl__"),
        )
        for schema, name, type_ in tables
        if not schema.startswith(_SYSTEM_SCHEMAS)
    ]


def _table_type(type_: str | None) -> str:
    return (type_ or "").strip().lower().removeprefix("base ")


def _full_type(name: str | None, length: int | None, precision: int | None, scale: int | None) -> str:
    if name in ("character varying", "character") and length and length > 0:
        return f"{name}({length})"
    return f"{name}({precision},{scale or 0})" if name == "numeric" and precision else name or ""
