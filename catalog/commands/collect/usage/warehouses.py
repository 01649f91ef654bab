"""What differs between warehouses: the query of the history, the grant that it needs, and where views are listed.

Except on Postgres, the history's query gives a row for each successful query since `{since}`, which `grouped` has
the warehouse count.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from catalog.commands.collect.usage.marks import grouping_patterns
from catalog.commands.warehouse_queries import TARGET_LOCATION
from catalog.model.usage import DAYS
from catalog.read.usage import StoredHistory


class Warehouse(NamedTuple):
    name: str
    view: str
    query: str
    grant: str
    views: str
    """Lists the schema, name and definition of each view."""
    has_user_ids: bool = True
    find: str = "regexp_substr({}, '{}')"
    """Gives the first match of a pattern in a text."""
    digest: str = "md5({})"
    days_kept: int = DAYS
    delay: timedelta = timedelta()
    """How long a query may take to appear."""
    parts: str = ""
    """Where a long query's text is kept in parts, the view of them."""
    hides_silently: bool = False
    """Without the grant it gives no error, so a row must show that other users' queries are visible."""


_PG_VIEWS = """
select schemaname::text as view_schema, viewname::text as view_name, definition from pg_views
where schemaname not in ('pg_catalog', 'information_schema')"""
_VIEWS = "select table_schema, table_name, view_definition from "

POSTGRES = Warehouse(
    "Postgres",
    "pg_stat_statements_info",
    """
select pg_has_role('pg_read_all_stats', 'usage')::text as sees_all, current_database()::text as database_name,
  extract(epoch from i.stats_reset)::text as reset_at, i.dealloc::text as evictions, s.userid::text as user_id,
  pg_get_userbyid(s.userid)::text as user_name, s.queryid::text as shape_hash, s.calls::text as executions,
  s.query as query_text
from pg_stat_statements_info i
left join pg_stat_statements s
  on s.toplevel and s.dbid = (select oid from pg_database where datname = current_database())""",
    "Grant pg_read_all_stats to dbt's role.",
    # The queries inside a function are not in the history either. Its name is given with brackets.
    f"""{_PG_VIEWS}
union all select schemaname::text, matviewname::text, definition from pg_matviews
union all select n.nspname::text, p.proname::text || '()', pg_get_functiondef(p.oid)
from pg_proc p join pg_namespace n on n.oid = p.pronamespace join pg_language l on l.oid = p.prolang
where p.prokind in ('f', 'p') and l.lanname not in ('c', 'internal')
  and n.nspname not in ('pg_catalog', 'information_schema')""",
)
_INSTALLED = "exists (select 1 from pg_extension where extname = 'pg_stat_statements')"
_HAS_INFO = "exists (select 1 from pg_views where viewname = 'pg_stat_statements_info')"
POSTGRES_SETUP = {
    "Upgrade to Postgres 14 or later.": "current_setting('server_version_num')::int < 140000",
    "Add pg_stat_statements to shared_preload_libraries, and restart the server.": (
        "not exists (select 1 from pg_settings where name = 'pg_stat_statements.max')"
    ),
    "Run `create extension pg_stat_statements` in dbt's database.": f"not {_INSTALLED}",
    "Run `alter extension pg_stat_statements update` in dbt's database.": f"{_INSTALLED} and not {_HAS_INFO}",
    "Let dbt's role use the schema of pg_stat_statements, and put that schema on the role's search_path.": (
        f"{_HAS_INFO} and to_regclass('pg_stat_statements_info') is null"
    ),
    "Grant dbt's role select on pg_stat_statements and pg_stat_statements_info.": (
        "not (has_table_privilege(to_regclass('pg_stat_statements')::oid, 'select')"
        " and has_table_privilege(to_regclass('pg_stat_statements_info')::oid, 'select'))"
    ),
    POSTGRES.grant: "not pg_has_role('pg_read_all_stats', 'usage')",
}
"""Each step of setting Postgres up, with the condition under which it is still to be done."""
WAREHOUSES = {
    "postgres": POSTGRES,
    "redshift": Warehouse(
        "Redshift",
        "sys_query_history",
        """
select to_char(q.start_time, 'YYYY-MM-DD') as query_day, cast(q.user_id as varchar) as user_id,
  cast(u.usename as varchar) as user_name, trim(q.database_name) as database_name, cast('' as varchar) as schema_name,
  case when q.query_type = 'SELECT' and trim(q.generic_query_hash) <> '' then trim(q.generic_query_hash)
    else md5(q.query_text) end as shape_hash,
  case when octet_length(q.query_text) > 3900 then cast(q.query_id as varchar) else '' end as apart,
  q.query_text, trim(q.query_label) as query_note, q.query_id as example,
  case when q.user_id <> me.usesysid or me.usesuper then 1 else 0 end as sees_others
from {view} q
left join pg_user u on u.usesysid = q.user_id
join pg_user me on me.usesysid = current_user_id
where q.start_time >= '{since}' and q.status = 'success' and q.user_id > 1
  and coalesce(trim(q.query_label), '') not in ('maintenance', 'metrics', 'health')""",
        "Grant dbt's user the role sys:monitor, or run `alter user … syslog access unrestricted`.",
        _PG_VIEWS,
        days_kept=7,
        parts="sys_query_text",
        hides_silently=True,
    ),
    "bigquery": Warehouse(
        "BigQuery",
        f"`{{project}}`.`region-{TARGET_LOCATION}`.INFORMATION_SCHEMA.JOBS",
        """
select cast(date(creation_time) as string) as query_day, '' as user_id, user_email as user_name,
  project_id as database_name, '' as schema_name,
  coalesce(query_info.query_hashes.normalized_literals, to_hex(md5(query))) as shape_hash, '' as apart,
  query as query_text,
  (select string_agg(concat('"', l.key, '":"', l.value, '"'), ',') from unnest(labels) as l) as query_note,
  query as example, 1 as sees_others
from {view}
where creation_time >= timestamp('{since}') and job_type = 'QUERY' and state = 'DONE' and error_result is null
  and coalesce(statement_type, '') <> 'SCRIPT'""",
        "Give dbt's account bigquery.jobs.listAll, as in the role BigQuery Resource Viewer, on each project.",
        f"{_VIEWS}`{{project}}`.`region-{TARGET_LOCATION}`.INFORMATION_SCHEMA.VIEWS",
        has_user_ids=False,
        digest="to_hex(md5({}))",
    ),
    "snowflake": Warehouse(
        "Snowflake",
        "snowflake.account_usage.query_history",
        # A text that was cut off is left open, so that it cannot pass for a whole query.
        """
select to_char(convert_timezone('UTC', start_time), 'YYYY-MM-DD') as query_day, '' as user_id, user_name,
  database_name, schema_name, coalesce(query_parameterized_hash, md5(query_text)) as shape_hash, '' as apart,
  query_text, query_tag as query_note,
  case when length(query_text) < 100000 then query_text else query_text || ' (' end as example,
  1 as sees_others
from {view}
where start_time >= cast('{since} 00:00:00+00:00' as timestamp_tz) and upper(execution_status) = 'SUCCESS'
  and not coalesce(is_client_generated_statement, false) and query_text <> ''""",
        "Grant the database role SNOWFLAKE.GOVERNANCE_VIEWER to dbt's role.",
        f"{_VIEWS}snowflake.account_usage.views where deleted is null",
        has_user_ids=False,
        delay=timedelta(minutes=45),
    ),
    "databricks": Warehouse(
        "Databricks",
        "system.query.history",
        # It has no hash of its own, so plain numbers and strings are taken out here.
        r"""
select cast(date_add(date '1970-01-01', cast(floor(unix_seconds(start_time) / 86400) as int)) as string) as query_day,
  executed_by_user_id as user_id, executed_by as user_name, '' as database_name, '' as schema_name,
  md5(regexp_replace(statement_text, '([=<>] ?)(\\x27[\\w :.@-]*\\x27|[0-9]+\\b)', '$1?')) as shape_hash,
  '' as apart, statement_text as query_text,
  concat_ws(' ', concat('"client":"', client_application, '"'), to_json(query_source),
    to_json(query_tags)) as query_note,
  statement_text as example, 1 as sees_others
from {view}
where start_time >= cast('{since} 00:00:00+00:00' as timestamp) and execution_status = 'FINISHED'""",
        "Grant dbt's user USE CATALOG, USE SCHEMA and SELECT on system.query.history, and add it to the group "
        "databricks_pii_access.",
        f"{_VIEWS}system.information_schema.views",
        find="regexp_extract({}, '{}', 0)",
        delay=timedelta(hours=1),
    ),
}
_GROUP = "query_day, user_id, user_name, database_name, schema_name, shape_hash"


def warehouse_of(history: StoredHistory) -> Warehouse | None:
    """Gives None for a history from exports."""
    return WAREHOUSES.get(history.source.partition(" ")[0])


def grouped(warehouse: Warehouse, views: Sequence[str], since: date) -> str:
    """Counts by day, user, shape and marks. The warehouses' hashes ignore comments, and alone would merge dashboards.

    The text of each `variant`, which is a shape with its marks, is sent once.
    """
    queries = "\nunion all".join(warehouse.query.format(view=view, since=since) for view in views)
    marks = (f"coalesce({warehouse.find.format('noted', pattern)}, '')" for pattern in grouping_patterns())
    variant = warehouse.digest.format("\n  || '|' || ".join(["coalesce(shape_hash, '')", "apart", *marks]))
    text, part, join = "case when nth = 1 then example end", "0", ""
    if warehouse.parts:
        text, part = 'p."text"', 'coalesce(p."sequence", 0)'
        join = f"left join {warehouse.parts} p on p.query_id = example and nth = 1"
    return f"""
with queries as ({queries}
), with_notes as (
  select queries.*, coalesce(query_text, '') || ' ' || coalesce(query_note, '') as noted from queries
), with_variants as (
  select with_notes.*, {variant} as variant_id from with_notes
), counted as (
  select {_GROUP}, variant_id, max(example) as example, max(query_note) as query_note, count(*) as executions,
    max(sees_others) as sees_others
  from with_variants group by {_GROUP}, variant_id
), numbered as (
  select counted.*, row_number() over (partition by variant_id order by query_day desc) as nth from counted
)
select variant_id, nth, {part} as part_number, {text} as sample_text,
  case when nth = 1 then query_note end as sample_tag,
  {_GROUP.replace("user_id", "numbered.user_id")}, executions, sees_others
from numbered {join}"""
