"""What each kind of query counts for, and whose it is."""

import re

import pytest

from catalog.commands.collect.usage.marks import consumer_of, grouping_patterns
from catalog.commands.collect.usage.shapes import shape_and_comments
from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.sql.reads import read
from catalog.read.usage import StoredConsumer
from catalog.support.dialects import syntax_of
from tests.fixtures import artifacts as dbt
from tests.fixtures.usage import COLUMNS, Shop, columns_read, row, usage_of

TABLES = tuple(Table(name, ("db", *name.split(".")), columns) for name, columns in COLUMNS.items())
UUID = "a3f9c2e1-1111-2222-3333-444455556666"
ALL = "id* customer_id* amount* placed_on*"


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "select count(*) from main.orders", ""),
        ("postgres", "select 1 from ORDERS order by Amount", "amount"),
        ("postgres", "table main.orders", ALL),
        ("postgres", "select * from (select id from orders) o", "id"),
        ("postgres", "with o as (select * from orders) select id from o", "id customer_id* amount* placed_on*"),
        ("postgres", "with orders as (select 1 as id) select id from orders", None),
        ("postgres", "select id from dbt_ana.orders", None),
        ("postgres", "select id from other_db.main.orders", None),
        ("postgres", "begin; set a = 1; select id from orders; select amount from orders; commit", "id amount"),
        ("postgres", 'declare "SQL_CUR1" cursor with hold for select id from orders', "id"),
        ("postgres", "declare c cursor for with o as (select id from orders) select 1 from o", "id"),
        ("postgres", "prepare p (int) as select id from orders", "id"),
        ("postgres", "copy (select id from orders) to stdout with csv", "id"),
        ("postgres", "copy main.orders (id, amount) to stdout", "id amount"),
        ("postgres", "copy main.orders from stdin", None),
        ("postgres", "create temp table t as (select id from orders) with data", "id"),
        ("postgres", "create index on orders (id)", None),
        ("postgres", "select id into t from orders", "id"),
        ("postgres", "with o as (select id from orders) insert into t select id from o", "id"),
        ("postgres", "insert into t select * from orders", ALL.replace("*", "")),
        ("postgres", "with o as (select * from orders) insert into t select * from o", ALL.replace("*", "")),
        ("postgres", "insert into t select id from (select * from orders) o", "id customer_id* amount* placed_on*"),
        ("postgres", "select * from orders union all select * from old_orders", ALL.replace("*", "")),
        ("duckdb", "select * from orders union all by name select * from old_orders", ALL),
        ("postgres", "create table t as select * from orders", ALL),
        ("postgres", "insert into orders (id) values (1)", None),
        ("postgres", "delete from orders where id = 1", None),
        ("postgres", "explain select id from orders", None),
        ("postgres", "grant select on orders to ana", None),
        ("postgres", "show search_path", None),
        ("redshift", "unload ('select id from orders where 1 = ''a''') to 's3://a' iam_role 'b'", "id"),
        ("snowflake", "select id from identifier('main.orders')", "id"),
        ("snowflake", "copy into @stage from main.orders", ALL),
        ("snowflake", "copy into main.orders from @stage", None),
        ("bigquery", "export data options (uri = 'gs://a') as select id from `db.main.orders`", "id"),
        ("databricks", "select `id` from db.main.orders", "id"),
    ],
)
def test_statements(dialect, sql, expected):
    reading = read(Job(sql, dialect, TABLES, Table("")))
    found = {id_: " ".join([*named, *(f"{name}*" for name in starred)]) for id_, named, starred in reading.tables}
    assert reading.is_whole and found == ({} if expected is None else {"main.orders": expected})


@pytest.mark.parametrize(
    ("sql", "doubtful"),
    [
        ("select id from events", ("main.events", "raw.events")),
        ("merge into t using orders o on o.id = t.id when matched then delete", ("main.orders",)),
        ("update t set a = o.amount from orders o", ("main.orders",)),
    ],
)
def test_what_cannot_be_settled_is_doubtful(sql, doubtful):
    reading = read(Job(sql, "postgres", TABLES, Table("")))
    assert (reading.is_whole, reading.doubtful) == (False, doubtful)


def test_a_history(tmp_path):
    join = "select o.amount from orders o join customers c on c.id = o.customer_id where o.placed_on > date $1"
    found = Shop(tmp_path).collect(
        row(join, "ana", 0, "", "", 5),
        row("select amount, amount from orders union select amount from orders", "ANA"),
        row("select amount from orders", "looker_svc"),
        row("-- Metabase:: userID: 1\nselect amount from orders", "looker_svc"),
        row("select body from events", "bo", 1, "db", "raw"),
        row("select id from customers", "bo", 1, "db", "dbt_bo"),
        row("select email from customers", "loader"),
        row("selec ((( from main.events"),
        row('/* {"app": "dbt", "node_id": "model.shop.a"} */ select email from customers'),
        row("create or replace table review.orders as select email from main.customers"),
        row("select count(*) from (select email from customers) dbt_internal_test"),
        row("select 1"),
        row("/* ping */"),
        service_accounts={"LOOKER_SVC": "Looker"},
        ignore_users=("loader",),
    )
    assert columns_read(found) == {"customers": "id", "orders": "amount customer_id placed_on", "raw.events": "body"}
    reads = usage_of(found, "orders").column("amount")
    assert (reads.queries, reads.readers, reads.people) == (8, 2, 1)
    assert [one.consumer.tool for one in reads.consumers] == ["Looker", "Metabase"]
    assert [(one.join.to_columns, one.queries) for one in found.usage.joins] == [(("customer_id",), 5)]
    assert (found.usage.queries, found.usage.untraced, usage_of(found, "events")) == (10, 1, None)


def test_a_copy_under_the_models_own_name_is_a_read(tmp_path):
    found = Shop(tmp_path).collect(
        row("insert into outbox.orders select id from main.orders"),
        row("create temp table orders as select email from customers"),
    )
    assert columns_read(found) == {"orders": "id", "customers": "email"}


def test_a_table_behind_a_view_that_was_created_long_ago_is_not_called_unread(tmp_path):
    shop = Shop(tmp_path)
    shop.collect(
        row('create or replace view bi."Plant view" as select amount from main.orders', "ana", 200),
        row('create materialized view bi.totals as select * from bi."Plant view"', "bo", 200),
    )
    assert usage_of(shop.collect(row("select 1 from bi.other", "ana", 40), row("select 1", "bo", 1)), "orders")
    found = shop.collect(row("select * from bi.totals"), row("select 1", "bo"))
    assert (usage_of(found, "orders"), usage_of(found, "customers").reads.queries) == (None, 0)
    assert "plant" not in (shop.out / "usage.json").read_text().lower()


def test_values_do_not_make_a_shape_but_names_do():
    def shape(sql):
        return shape_and_comments(sql, syntax_of("snowflake"))[0]

    assert shape("select a from t where b in (1, 2) and c = 'x' -- a") == shape(
        "select a from t where b in (3) and c = ''"
    )
    for one, other in (("a1", "a2"), ('"1"', '"2"'), ("identifier('a')", "identifier('b')"), ("p-1.a", "p-2.a")):
        assert shape(f"select 1 from {one}") != shape(f"select 1 from {other}")


MARKED = [
    (f'/* QuickSight {UUID} {{"partner":"QuickSight","entityId":"sales","sheetId":"s"}} */', ("QuickSight", "sales")),
    (f"/* QuickSight {UUID} */", ("QuickSight",)),
    ("""-- Looker Query Context '{"user_id":6,"history_slug":"ab"}'""", ("Looker",)),
    ("-- Metabase", ("Metabase",)),
    ('-- /* partner: "metabase", {"dashboard_id":12,"chart_id":3} */ Metabase:: userID: 1', ("Metabase", "12")),
    ('-- /* partner: "metabase", {"dashboard_id":null} */ Metabase:: userID: 1', ("Metabase",)),
    (f'/* {{ "tableau-query-origins": {{ "workbook-luid": "{UUID}" }} }} */', ("Tableau", UUID)),
    ('{"PowerQuery":true,"Host":"PBI"}', ("Power BI",)),
    (
        '-- {"user":"@a","email":"a@b.c","url":"https://modeanalytics.com/acme/reports/5f3a9c/runs/1/queries/2"}',
        ("Mode", "5f3a9c", "https://app.mode.com/acme/reports/5f3a9c"),
    ),
    (
        f'-- Hex query metadata: {{"project_id": "{UUID}", "project_url": "https://app.hex.tech/acme/hex/{UUID}/draft"}}',
        ("Hex", UUID, f"https://app.hex.tech/acme/hex/{UUID}"),
    ),
    (f'-- Hex query metadata: {{"project_id": "{UUID}", "project_url": "javascript:alert(1)"}}', ("Hex", UUID)),
    (f'-- Hex query metadata: {{"project_id": "{UUID}", "a": "https://app.hex.tech.example/a/hex/"}}', ("Hex", UUID)),
    (
        f'-- Sigma Σ {{"sourceUrl":"https://app.sigmacomputing.com/acme/workbook/Pay-of-Ana-{"a" * 22}?:x=1"}}',
        ("Sigma", "a" * 22, f"https://app.sigmacomputing.com/acme/workbook/{'a' * 22}"),
    ),
    ("/* Username: a@b.c, query_id: 42, Queue: queries, Job ID: 1, Query Hash: ab */", ("Redash", "42")),
    (f'-- {{"project_uuid":"p","dashboard_uuid":"{UUID}"}}', ("Lightdash", UUID)),
    (f'"looker_studio_report_id":"{UUID}","requestor":"looker_studio"', ("Looker Studio", UUID)),
    (f'"client":"Databricks SQL Dashboard" {{"dashboard_id":"{"0" * 32}"}}', ("Databricks", "0" * 32)),
    ('/* {"partner":"QuickSight","entityId":"ana@example.com"} */', ("QuickSight",)),
    ("-- ask ana@example.com", ()),
]  # fmt: skip


@pytest.mark.parametrize(("notes", "expected"), MARKED)
def test_marks(notes, expected):
    assert consumer_of(notes) == StoredConsumer(*expected)


def test_every_warehouse_can_take_the_patterns():
    assert all(re.compile(one).groups <= 1 and not re.search(r"['\\]|\(\?", one) for one in grouping_patterns())


def test_all_of_tableaus_queries_are_traced(real_outside, tmp_path):
    def text(path):
        return path.read_text(encoding="utf-8", errors="replace")

    definitions = map(text, real_outside.glob("tableau/*/tables/*"))
    tables = [re.findall(r'^(?:CREATE TABLE)?\s*"([^"]+)"', one, re.M) for one in definitions]
    catalog = dbt.read(*(dbt.source(name, built=dict.fromkeys(columns, "text")) for name, *columns in tables))
    queries = [text(path) for path in real_outside.glob("tableau/*/queries/*")]
    found = Shop(tmp_path, catalog=catalog).collect(*map(row, queries))
    assert (len(queries), found.usage.queries, found.usage.untraced) == (71, 71, 0)
    # Tableau writes every column as "table"."column".
    for node in found.tables():
        for column in node.columns:
            expected = sum(f'"{node.name}"."{column.name}"' in sql for sql in queries)
            assert node.usage.column(column.name).queries == expected, (node.name, column.name)


@pytest.mark.parametrize("sql", ["-- Metabase:: userID: 1 select amount from orders", "select id -- key from orders"])
def test_a_query_that_lost_its_line_breaks_leaves_its_tables_unknown(tmp_path, sql):
    found = Shop(tmp_path).collect(row(sql), row("select email from customers -- copied from orders", "bo"))
    assert usage_of(found, "orders") is None
    assert (columns_read(found), found.usage.untraced) == ({"customers": "email"}, 1)


def test_escaped_line_breaks_end_a_comment_on_any_warehouse(tmp_path):
    found = Shop(tmp_path, "trino").collect(row(r"-- Metabase:: userID: 1\nselect amount\nfrom orders"))
    assert columns_read(found) == {"orders": "amount"}


def test_an_export_of_dbt_s_own_user_alone_says_nothing_about_readers(tmp_path):
    shop, own = Shop(tmp_path), row('/* {"app": "dbt"} */ select id from orders', "dbt")
    assert usage_of(shop.collect(own), "orders") is None
    assert "usage is unknown" in shop.said and shop.said.count("may see everyone's") == 1
    found = shop.collect(own, row("select id from customers"))
    assert (usage_of(found, "orders").reads.queries, found.usage.problem) == (0, "")


def test_an_export_with_no_query_s_text_says_nothing_about_readers(tmp_path):
    found = Shop(tmp_path).collect(row(""), row("NULL", "bo"))
    assert usage_of(found, "orders") is None
    assert "no text in query_text" in found.usage.problem


def test_padding_is_no_part_of_a_table_s_name(tmp_path):
    assert columns_read(Shop(tmp_path).collect(row("select id from orders\0\0"))) == {"orders": "id"}
