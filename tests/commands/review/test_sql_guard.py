"""Which SQL the guard's macros keep dbt from sending. test_command.py runs them inside dbt."""

import re
from functools import cache
from types import SimpleNamespace

import pytest
from jinja2 import Environment

from catalog.commands.review.guarded_project import macros_for

PRODUCTION = [("db", "prod", "*"), ("db", "prod", "orders"), ("db", "raw", "events"), ("lake", "prod", "*")]
PRODUCTION += [("db", "db", "*")]  # A schema that has its database's name.


class ReturnError(Exception):
    """dbt's `return` leaves a macro by an exception too."""


@cache
def template():
    environment = Environment(extensions=["jinja2.ext.do"])
    # As in dbt, one macro calls another through the context, which is where a `return` ends.
    text = re.sub(r"\{% macro (\w+)", r"{% macro body_of_\1", macros_for(PRODUCTION))
    return environment.from_string(text)


def first_write(sql, adapter):
    def leave(value):
        raise ReturnError(value)

    def macro(name):
        def call(*arguments):
            with pytest.raises(ReturnError) as returned:
                getattr(module, f"body_of_{name}")(*arguments)
            return returned.value.args[0]

        return call

    names = ("catalog_first_write", "catalog_tokens", "catalog_name_in_production", "catalog_production")
    context = {name: macro(name) for name in names} | {"return": leave, "modules": SimpleNamespace(re=re)}
    module = template().make_module(context | {"target": {"type": adapter, "database": "DB"}})
    return context["catalog_first_write"](sql)


WRITES = {
    "postgres": [
        'UPDATE "Prod" . "Orders" set id = 1',
        "delete from only orders where id < 0",
        "insert into raw.events select 1",
        "with gone as (delete from db.prod.orders returning *) select 1",
        "select * into prod.copy from ci.orders",
        "create or replace view prod.added as select 1",
        "create unique index if not exists by_id on prod.orders (id)",
        "drop table if exists ci.orders, prod.orders cascade",
        "truncate ci.a, orders",
        "alter table ci.orders set schema prod",
        "drop schema if exists raw cascade",
        "set search_path = prod",
        "grant select, update (id) on all tables in schema prod to reader",
        "revoke select on prod.orders from reader",
        "comment on column prod.orders.id is 'x'",
        "select 'a\\'; -- it's\n delete /* all */ from prod.orders",
        "do $body$begin if true then truncate prod.orders; end if; end$body$",
        "do $$ begin execute format('truncate %I.orders', 'prod'); end $$",
        "call refresh_all()",
        "drop table db.db.orders",
        "delete from db.orders",
        "comment on column db.orders.id is 'x'",
    ],
    "snowflake": [
        "alter table ci.orders swap with prod.orders",
        "delete from identifier('prod.orders')",
        "use database lake",
        "drop database db",
        "// it's\nmerge into lake.prod.other using ci.orders on true",
        "execute immediate 'delete from ' || 'prod.orders'",
    ],
    "bigquery": [
        "# it's\ndelete `db`.`prod`.`orders` where true",
        "merge `db.prod.orders` t using ci.orders s on true",
    ],
    "spark": ["insert overwrite table prod.orders select 1"],
}
HARMLESS = {
    "postgres": [
        "delete from ci.orders using prod.orders where id in (select id from prod.orders)",
        "insert into audit.runs values ('delete from prod.orders') -- update prod.orders",
        "create table ci.a as (select prod.copy, comment, prod.name, case when a then call else 1 end from p prod)",
        "create table ci.a (like prod.orders)",
        "update ci.a set name = prod.name from prod.orders prod",
        'alter table "db"."ci"."orders__dbt_tmp" rename to "orders"',
        "create temporary table orders as select 1",
        "grant select on ci.orders to prod; grant usage on database db to prod; grant execute on function f to prod",
        "create schema if not exists raw; create table raw.other (id int); create table other.prod.orders (id int)",
        "comment on table ci.a is $text$ We don't update prod.orders here. $text$",
        "set search_path to ci, prod",
        "create table db.ci.orders as select 1; comment on column db.ci.orders.id is 'x'",
    ],
    "snowflake": [
        "create table ci.orders clone prod.orders",
        "select 'it\\'s; delete from prod.orders'",
        "delete from orders",
        "use database db; use schema ci; use warehouse prod",
        "execute immediate $$ begin delete from ci.orders; end $$",
        "merge into ci.a using prod.b on true when matched then update set id = 1 when not matched then insert (id)",
    ],
    "duckdb": ["call load_aws_credentials()"],
    "bigquery": ["call BQ.REFRESH_MATERIALIZED_VIEW('db.ci.orders')"],
}


@pytest.mark.parametrize("adapter", WRITES)
def test_a_write_to_production_is_found_however_it_is_spelt(adapter):
    assert [sql for sql in WRITES[adapter] if not first_write(sql, adapter)] == []


@pytest.mark.parametrize("adapter", HARMLESS)
def test_reading_production_and_writing_elsewhere_are_allowed(adapter):
    assert [sql for sql in HARMLESS[adapter] if first_write(sql, adapter)] == []
