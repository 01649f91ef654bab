"""`catalog inventory`, on a real Postgres that holds the demo."""

import csv
import json
import socket

import psycopg
import pytest

from catalog.commands.inventory import take_inventory
from catalog.commands.inventory.connection import connect
from catalog.enrich.warehouse.inventory_file import read_inventory
from catalog.support.errors import CatalogError
from tests.fixtures.artifacts import model, write

READER_PASSWORD = "p@ss/w0rd-of-the-reader"
DRIFT = f"""
    create role reader login password '{READER_PASSWORD}';
    create table marts."Old Export" as select generate_series(1, 500) as id;
    analyze marts."Old Export";
    create materialized view marts.cached as select 1 as id;
    create table marts.events (day date) partition by range (day);
    create table marts.events_2026 partition of marts.events for values from ('2026-01-01') to ('2027-01-01');
    drop table marts.supplier_performance;
    drop table raw_wms.locations cascade;
    alter table marts.daily_sales drop column order_count, add column note text;
    alter table marts.stock_levels alter column units_on_hand type integer;
    create extension file_fdw;
    create server files foreign data wrapper file_fdw;
    create foreign table marts.prices (id integer) server files options (program 'fetch --token planted-secret');
    create foreign table marts.rates (id integer) server files options (filename '/data/year=2026/rates (1).csv');
    create database archive;
"""


@pytest.fixture(scope="module")
def drifted(postgres, postgres_demo):
    """The demo's warehouse, after people have changed it behind dbt's back."""
    for statement in DRIFT.split(";")[:-1]:
        postgres.execute(statement)
    postgres.execute("create table orders_2019 (id integer)", "archive")
    return postgres


@pytest.fixture
def as_reader(drifted, monkeypatch):
    """A role with no grants."""
    for name, value in (drifted.env() | {"PGUSER": "reader", "PGPASSWORD": READER_PASSWORD}).items():
        monkeypatch.setenv(name, value)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_demo_builds_from_postgres_and_is_reconciled(cli, as_reader, drifted, postgres_demo, tmp_path):
    assert cli("inventory", "--out", "inventory.json").code == 0
    built = cli("build", postgres_demo, "--inventory", "inventory.json", "--strict")
    assert built.code == 0, built.err

    site = tmp_path / "site"
    found = {
        (row["finding"], row["relation"].removeprefix("warehouse."), row["column"]): row
        for row in rows_of(site / "exports" / "reconciliation.csv")
    }
    assert set(found) == {
        ("not built", "marts.supplier_performance", ""),
        ("not built", "landing.lnd_locations", ""),
        ("source missing", "raw_wms.locations", ""),
        ("column dropped", "marts.daily_sales", "order_count"),
        ("column added", "marts.daily_sales", "note"),
        ("type changed", "marts.stock_levels", "units_on_hand"),
        ("external", "raw_erp.suppliers", ""),
        ("unmanaged", "erp_remote.suppliers", ""),
        ("unmanaged", "marts.Old Export", ""),
        ("unmanaged", "marts.cached", ""),
        ("unmanaged", "marts.events", ""),
        ("unmanaged", "marts.prices", ""),
        ("unmanaged", "marts.rates", ""),
    }
    remote = f"warehouse.erp_remote.suppliers on server erp (postgres_fdw, 127.0.0.1:{drifted.port})"
    assert found["external", "raw_erp.suppliers", ""]["location"] == remote
    assert remote in (site / "source/jewellery/erp.suppliers.html").read_text(encoding="utf-8")
    assert found["unmanaged", "marts.rates", ""]["location"].startswith("/data/year=2026/rates (1).csv on server")
    assert found["unmanaged", "marts.Old Export", ""]["rows"] == "500"
    assert found["unmanaged", "marts.events", ""]["rows"] == ""
    assert "2 columns differ" in (site / "model/jewellery/daily_sales.html").read_text(encoding="utf-8")
    assert {row["lineage_status"] for row in rows_of(site / "exports" / "tables.csv")} == {"traced", ""}

    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (READER_PASSWORD, drifted.password, "planted-secret"):
        assert secret.encode() not in written


def test_a_role_with_no_grants_sees_what_a_superuser_does(as_reader, drifted, monkeypatch):
    with pytest.raises(CatalogError, match="permission denied"), connect() as query:
        query("select * from marts.fct_orders")
    seen = take_inventory().relations

    monkeypatch.setenv("CATALOG_DSN", f"user=postgres password={drifted.password}")
    drifted_since = {"row_count", "size_bytes"}  # Autovacuum may update these at any moment.
    fields = [name for name in seen[0].__struct_fields__ if name not in drifted_since]
    assert [[getattr(table, name) for name in fields] for table in take_inventory().relations] == [
        [getattr(table, name) for name in fields] for table in seen
    ]
    assert [table.partitioned_by for table in seen if table.name == "events"] == ["day (range)"]


def test_even_a_superusers_connection_cannot_write(as_reader, drifted, monkeypatch):
    monkeypatch.setenv("CATALOG_DSN", f"user=postgres password={drifted.password}")
    with pytest.raises(CatalogError, match="read-only"), connect() as query:
        query("create table marts.written (id integer)")


def test_a_table_that_dbt_is_rebuilding_does_not_hold_it_up(as_reader, drifted, monkeypatch):
    monkeypatch.setenv("PGOPTIONS", "-c lock_timeout=2000")
    with psycopg.connect(user="postgres", password=drifted.password) as other:
        other.execute("lock table marts.fct_orders, marts.events")
        assert "fct_orders" in {table.name for table in take_inventory().relations}


def test_a_url_chooses_the_server_and_flags_the_databases_and_schemas(cli, drifted, monkeypatch, tmp_path):
    url = f"postgresql://reader:p%40ss%2Fw0rd-of-the-reader@127.0.0.1:{drifted.port}/warehouse"
    monkeypatch.setenv("CATALOG_DSN", f"{url}\n")
    done = cli("inventory", "--out", "i.json", "--database", "warehouse,archive", "--schema", "PUBLIC, raw_crm,")
    assert done.code == 0, done.err
    assert [(table.database, table.name) for table in read_inventory(tmp_path / "i.json").relations] == [
        ("archive", "orders_2019"),
        ("warehouse", "consents"),
        ("warehouse", "customers"),
    ]

    mistyped = cli("inventory", "--out", "i.json", "--schema", "mart")
    assert (mistyped.code, "schema mart" in mistyped.err) == (2, True)
    assert len(read_inventory(tmp_path / "i.json").relations) == 3


@pytest.mark.parametrize(
    ("dsn", "cause"),
    [
        ("postgresql://reader:hunter2@127.0.0.1:{port}/warehouse", "password authentication failed"),
        ("postgresql://reader:hunter2@127.0.0.1:{closed}/warehouse", "Could not read the warehouse"),
        ("postgresql://reader:x@hunter2@127.0.0.1:{port}/warehouse", "percent-encoded"),
        ("postgresql://reader:hunter2/x@127.0.0.1:{port}/warehouse", "percent-encoded"),
        ("postgresql://reader:hunter2%zz@127.0.0.1:{port}/warehouse", "percent-encoded"),
        ("host=127.0.0.1 port={port} password=x hunter2", "not a valid connection string"),
        ("", "No warehouse is named"),
    ],
)
def test_a_failed_connection_is_explained_without_the_password(cli, drifted, monkeypatch, tmp_path, dsn, cause):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CATALOG_DSN", dsn.format(port=drifted.port, closed=not_listening.getsockname()[1]))
        done = cli("inventory", "--out", "inventory.json")
    assert done.code == 2
    assert cause in done.err
    assert "hunter2" not in done.err + done.out
    assert not (tmp_path / "inventory.json").exists()


# Redshift's views with the columns that AWS documents. This shows that the queries parse and that their rows are read
# rightly; it cannot show how a cluster answers them.
REDSHIFT = """
    create function public.version() returns text return 'PostgreSQL 8.0.2 on i686-pc-linux-gnu, Redshift 1.0.99999';
    create view svv_all_tables (database_name, schema_name, table_name, table_type) as values
        ('cluster', 'marts', 'orders', 'TABLE'), ('cluster', 'spectrum', 'clicks', 'EXTERNAL TABLE'),
        ('cluster', 'marts', 'mv_tbl__totals__0', 'TABLE'), ('cluster', 'pg_catalog', 'pg_class', 'TABLE'),
        ('shared', 'marts', 'budgets', 'SHARED TABLE');
    create view svv_all_columns (
        database_name, schema_name, table_name, column_name, ordinal_position, data_type,
        character_maximum_length, numeric_precision, numeric_scale
    ) as values
        ('cluster', 'marts', 'orders', 'total', 3, 'numeric', null, 12, 2),
        ('cluster', 'marts', 'orders', 'id', 1, 'integer', null, 32, 0),
        ('cluster', 'marts', 'orders', 'status', 2, 'character varying', 20, null, null);
    create view svv_external_tables (redshift_database_name, schemaname, tablename, location) as values
        ('cluster', 'spectrum', 'clicks', 's3://key:secret@lake/clicks/day=1/?signature=x')
"""


def test_redshifts_views_are_read_from_stand_ins(as_reader, drifted, monkeypatch):
    drifted.execute("create database cluster")
    drifted.execute(f"{REDSHIFT}; grant select on all tables in schema public to reader", "cluster")
    monkeypatch.setenv("CATALOG_DSN", "dbname=cluster options='-c search_path=public,pg_catalog'")

    inventory = take_inventory()
    assert (inventory.engine, inventory.sees_everything) == ("redshift", False)
    backing, orders, clicks = inventory.relations
    assert backing.internal
    assert [(column.name, column.type) for column in orders.columns] == [
        ("id", "integer"),
        ("status", "character varying(20)"),
        ("total", "numeric(12,2)"),
    ]
    assert (clicks.type, clicks.location) == ("external table", "s3://lake/clicks/day=1/")
    assert [table.name for table in take_inventory(["shared"]).relations] == ["budgets"]
    with pytest.raises(CatalogError, match="no table in mistyped"):
        take_inventory(["mistyped"])


@pytest.mark.parametrize("is_in_s3", [False, True])
def test_update_takes_the_inventory_and_every_build_reads_it(cli, as_reader, request, tmp_path, monkeypatch, is_in_s3):
    store = f"s3://{request.getfixturevalue('bucket').name}/store" if is_in_s3 else "store"
    entries = (model(name, database="warehouse", schema="marts", status="success") for name in ("cached", "gone"))
    write(tmp_path / "target", *entries)
    options = {"inputs": ["target"], "store": store, "collect": {"inventory": {"schema": ["marts"]}}}
    (tmp_path / "mkdocs.yml").write_text(json.dumps({"site_name": "Shop", "plugins": [{"catalog": options}]}))

    def not_built():
        rows = rows_of(tmp_path / "site/exports/reconciliation.csv")
        return [row["relation"] for row in rows if row["finding"] == "not built"]

    before = cli("build")
    assert before.code == 0 and "inventory.json yet" in before.err
    first = cli("update")
    assert first.code == 0 and "tables and views of warehouse" in first.out, first
    assert not_built() == ["warehouse.marts.gone"]

    monkeypatch.setenv("PGPASSWORD", "wrong")
    failed = cli("update")
    assert failed.code != 0 and "Could not read the warehouse" in failed.out
    assert cli("build", "--strict").code == 0
    assert not_built() == ["warehouse.marts.gone"]
