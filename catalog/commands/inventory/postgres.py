"""Postgres's own catalogs, which unlike information_schema show everything to a role with no grants."""

import re
from collections import defaultdict

from catalog.commands.inventory.connection import Query
from catalog.model.inventory import LiveColumn, LiveRelation

_TYPES = {"r": "table", "v": "view", "m": "materialized view", "p": "partitioned table", "f": "foreign table"}
_USERS_RELATIONS = """
    c.relkind in ('r', 'v', 'm', 'p', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
"""
# The functions that measure a table or print its partition key wait for locks on it, so these queries avoid them.
_RELATIONS = f"""
    select c.oid, n.nspname, c.relname, c.relkind::text,
        case when c.reltuples > 0 then c.reltuples::bigint end,
        case when c.relpages > 0
            then (c.relpages::bigint + coalesce(toast.relpages, 0)) * current_setting('block_size')::bigint end,
        c.relispartition or exists (
            select from pg_catalog.pg_depend d
            where d.classid = 'pg_catalog.pg_class'::regclass and d.objid = c.oid and d.deptype = 'e'
        )
    from pg_catalog.pg_class c
    join pg_catalog.pg_namespace n on n.oid = c.relnamespace
    left join pg_catalog.pg_class toast on toast.oid = c.reltoastrelid
    where {_USERS_RELATIONS}
"""
_COLUMNS = f"""
    select c.oid, a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod)
    from pg_catalog.pg_attribute a
    join pg_catalog.pg_class c on c.oid = a.attrelid
    join pg_catalog.pg_namespace n on n.oid = c.relnamespace
    where a.attnum > 0 and not a.attisdropped and {_USERS_RELATIONS}
    order by c.oid, a.attnum
"""
_PARTITION_KEYS = """
    select p.partrelid, p.partstrat::text, string_agg(coalesce(a.attname, 'an expression'), ', ' order by part.position)
    from pg_catalog.pg_partitioned_table p
    cross join unnest(p.partattrs::smallint[]) with ordinality as part (attnum, position)
    left join pg_catalog.pg_attribute a on a.attrelid = p.partrelid and a.attnum = part.attnum
    group by p.partrelid, p.partstrat
"""
_STRATEGIES = {"r": "range", "l": "list", "h": "hash"}
_FOREIGN_TABLES = """
    select t.ftrelid, n.nspname, c.relname, w.fdwname, s.srvname, s.srvoptions || t.ftoptions
    from pg_catalog.pg_foreign_table t
    join pg_catalog.pg_class c on c.oid = t.ftrelid
    join pg_catalog.pg_namespace n on n.oid = c.relnamespace
    join pg_catalog.pg_foreign_server s on s.oid = t.ftserver
    join pg_catalog.pg_foreign_data_wrapper w on w.oid = s.srvfdw
"""
# No `=`, `@`, `?`, `;` or brackets, so no connection string, signed URL or query.
_PLAIN_VALUE = re.compile(r"[\w .:/,$-]+")
# Postgres's own wrappers take these as a name or a path and as nothing else, so any character may be in them.
_PLAIN_OPTIONS = {"postgres_fdw": ("schema_name", "table_name"), "file_fdw": ("filename",)}


def read_relations(query: Query, database: str) -> list[LiveRelation]:
    columns: defaultdict[int, list[LiveColumn]] = defaultdict(list)
    for oid, name, type_ in query(_COLUMNS):
        columns[oid].append(LiveColumn(name, type_))
    locations = {oid: _location(*rest) for oid, *rest in query(_FOREIGN_TABLES)}
    keys = {oid: f"{names} ({_STRATEGIES[strategy]})" for oid, strategy, names in query(_PARTITION_KEYS)}
    return [
        LiveRelation(
            database,
            schema,
            name,
            _TYPES[kind],
            tuple(columns[oid]),
            row_count=rows,
            size_bytes=size,
            partitioned_by=keys.get(oid, ""),
            location=locations.get(oid, ""),
            internal=internal,
        )
        for oid, schema, name, kind, rows, size, internal in query(_RELATIONS)
    ]


def _location(schema: str, name: str, wrapper: str, server: str, options: list[str] | None) -> str:
    """Says where a foreign table's rows live, from a few known options. Others may hold a password or a command."""
    given = {key: value for key, _, value in (option.partition("=") for option in options or ())}
    if wrapper == "postgres_fdw":
        given = {"schema_name": schema, "table_name": name} | given

    safe = {
        key: value
        for key, value in given.items()
        if key in _PLAIN_OPTIONS.get(wrapper, ()) or _PLAIN_VALUE.fullmatch(value)
    }

    def option(*keys: str) -> str:
        return next((safe[key] for key in keys if key in safe), "")

    parts = (option("dbname", "database"), option("schema_name", "schema"), option("table_name", "table"))
    remote = option("filename") or ".".join(filter(None, parts))
    host = ":".join(filter(None, (option("host", "hostaddr", "servername", "dbserver"), option("port"))))
    where = f"server {server} ({', '.join(filter(None, (wrapper, host)))})"
    return f"{remote} on {where}" if remote else where
