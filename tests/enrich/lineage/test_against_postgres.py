"""Holds lineage to pg_depend, where Postgres records every column that a view uses."""

import re

import pytest

from catalog.enrich.lineage import add_lineage
from catalog.settings.lineage import LineageSettings
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import read_inputs
from tests.fixtures.lineage import TABLES, load_cases, trace_sql

USED_COLUMNS = """
select distinct n.nspname, t.relname, a.attname
from pg_depend d
join pg_rewrite r on r.oid = d.objid and d.classid = 'pg_rewrite'::regclass
join pg_class t on t.oid = d.refobjid
join pg_namespace n on n.oid = t.relnamespace
join pg_attribute a on a.attrelid = t.oid and a.attnum = d.refobjsubid
where r.ev_class = '{view}'::regclass and t.oid <> r.ev_class
"""
# Postgres records all that a star stands for, even the columns that nothing goes on to read.
STAR = re.compile(r"select\s+(distinct\s+)?\*|\.\*|,\s*\*", re.IGNORECASE)


def test_the_demos_views_use_the_columns_that_postgres_records(postgres, postgres_demo):
    catalog = add_lineage(read_inputs(postgres_demo), LineageSettings(), Cache(), Reporter())
    exact = 0
    views = [node for node in catalog.tables() if node.materialized == "view"]
    for view in views:
        recorded = set(postgres.execute(USED_COLUMNS.format(view=f"{view.relation.schema}.{view.relation.name}")))
        ours = set(_used_columns(catalog, view))
        assert view.lineage.status == "traced"
        assert ours <= recorded, view.id
        if STAR.search(view.code.compiled):
            words = set(re.findall(r"\w+", re.sub(r"--.*|'[^']*'", "", view.code.compiled)))
            assert not {column for _, _, column in recorded - ours} & words - {c for _, _, c in ours}, view.id
        else:
            assert ours == recorded, view.id
        exact += ours == recorded
    assert exact >= 5


def _used_columns(catalog, node):
    for edge in node.lineage.edges:
        parent = catalog.nodes[edge.from_id]
        if parent.relation:
            yield parent.relation.schema, parent.relation.name, edge.from_column
    for parent in map(catalog.nodes.get, node.parents):
        if not parent.relation:
            yield from _used_columns(catalog, parent)


@pytest.fixture(scope="module")
def shop(postgres):
    postgres.execute("create database db", "postgres")
    postgres.execute("create schema raw; alter database db set search_path = raw", "db")
    types = {"day": "date", "body": "jsonb", "tags": "text[]"} | dict.fromkeys(
        ["kind", "name", "city", "reason"], "text"
    )
    for table, columns in TABLES.items():
        postgres.execute(f"create table {table} ({', '.join(c + ' ' + types.get(c, 'int') for c in columns)})", "db")
    return postgres


@pytest.mark.parametrize(("dialect", "case"), load_cases("postgres"))
def test_the_cases_use_the_columns_that_postgres_records(shop, dialect, case):
    shop.execute(f"drop view if exists made; create view made as {case['sql']}", "db")
    recorded = {row[1:] for row in shop.execute(USED_COLUMNS.format(view="made"), "db")}
    ours = {(edge.from_id, edge.from_column) for edge in trace_sql(case["sql"], dialect)[1]}
    if "to_jsonb(h)" in case["sql"]:  # Postgres records no columns for a whole row.
        assert ours >= recorded
    elif STAR.search(case["sql"]):
        assert ours <= recorded
    else:
        assert ours == recorded
