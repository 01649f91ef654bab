"""Real dbt reads a real pg_stat_statements, after a known workload by several roles."""

import os
import shutil
from collections import Counter
from contextlib import nullcontext

import psycopg
import pytest
import yaml

from catalog.commands import warehouse_queries
from catalog.commands.collect.usage.keys import KEY_FILE, KEY_VARIABLE
from catalog.commands.collect.usage.warehouses import POSTGRES, POSTGRES_SETUP
from tests.fixtures import artifacts as dbt
from tests.fixtures.postgres import running_postgres
from tests.fixtures.usage import COLUMNS, Shop, entries, usage_of

PLANTS = ("LITERAL-PLANT", "plant@example.com", "analyst_one", "analyst_two")
WORKLOAD = [
    ("analyst_one", 3, "select amount from main.orders where placed_on::date > date '2026-01-01' - interval '1 day'"),
    ("analyst_one", 2, "select * from main.customers /* plant@example.com */ where email = 'LITERAL-PLANT'"),
    ("analyst_two", 4, "select country from main.orders o join main.customers c on c.id = o.customer_id group by 1"),
    ("analyst_two", 1, "with o as (select * from main.orders) select extract(year from placed_on::date) from o"),
    ("analyst_two", 2, "select 1 from main.orders a where exists (select 1 from main.orders b where b.id > a.amount)"),
    ("looker_svc", 5, "select rank() over (partition by customer_id order by amount) from main.orders order by id"),
    ("looker_svc", 1, "select id from main.events"),
]  # fmt: skip
DEPENDENCIES = """
select distinct n.nspname || '.' || c.relname, a.attname from pg_depend d
join pg_rewrite r on r.oid = d.objid and r.ev_class = 'oracle'::regclass and d.refobjid <> r.ev_class
join pg_class c on c.oid = d.refobjid join pg_namespace n on n.oid = c.relnamespace
left join pg_attribute a on a.attrelid = c.oid and a.attnum = d.refobjsubid"""


@pytest.fixture
def postgres():
    """A server of its own, as the roles and the query counters belong to the whole server."""
    with running_postgres() as server:
        yield server


@pytest.fixture
def run_as(postgres):
    postgres.execute("create database db")
    for role in ("analyst_one", "analyst_two", "looker_svc", "sighted", "blind"):
        postgres.execute(f"create role {role} login password 'the-password' in role pg_read_all_data")
    postgres.execute("grant pg_read_all_stats to sighted")

    def run(role, *statements):
        password = postgres.password if role == "postgres" else "the-password"
        place = {"host": "127.0.0.1", "port": postgres.port, "dbname": "db"}
        with psycopg.connect(**place, user=role, password=password, autocommit=True) as connection:
            cursor = [connection.execute(sql) for sql in statements][-1]
            return cursor.fetchall() if cursor.description else None

    run("postgres", "create schema main", "create schema raw", "create extension pg_stat_statements")
    for name, columns in COLUMNS.items():
        if name != "main.events":
            run("postgres", f"create table {name} ({' text, '.join(columns)} text)")
    body = "begin return (select max(id) from main.customers); end"
    run("postgres", f"create function main.last_id() returns text language plpgsql as '{body}'")
    run("postgres", "create view raw.bodies as select body from raw.events")
    run("postgres", "create view main.events as select id from raw.events", "select pg_stat_statements_reset()")
    return run


def write_project(project, postgres):
    dbt.write(project / "target", *entries())
    output = {"type": "postgres", "host": "127.0.0.1", "port": postgres.port, "dbname": "db", "schema": "main"}
    output |= {"user": "{{ env_var('ROLE') }}", "password": "the-password"}
    (project / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (project / "profiles.yml").write_text(yaml.safe_dump({"shop": {"target": "prod", "outputs": {"prod": output}}}))
    return project


def test_the_counts_are_those_of_the_workload(postgres, run_as, tmp_path, cli, monkeypatch):
    project, shop = write_project(tmp_path / "shop", postgres), Shop(tmp_path)
    options = {"collect": {"usage": {"service_accounts": {"looker_svc": "Looker"}}}}
    (tmp_path / "mkdocs.yml").write_text(yaml.safe_dump({"site_name": "Shop", "plugins": [{"catalog": options}]}))

    def kept_folder(prefix):
        """dbt's scratch project stays, so that its files are searched too."""
        shutil.rmtree(tmp_path / prefix, ignore_errors=True)
        (tmp_path / prefix).mkdir()
        return nullcontext(tmp_path / prefix)

    monkeypatch.setattr(warehouse_queries, "TemporaryDirectory", kept_folder)

    def collect(role):
        monkeypatch.setitem(os.environ, "ROLE", role)
        done = cli("collect", "usage", project, "--out", shop.out, "--", "--debug")
        assert done.code == 0, done
        written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert not any(plant in done.out + done.err or plant.encode() in written for plant in PLANTS)
        return shop.found()

    def work():
        for role, times, sql in WORKLOAD:
            run_as(role, *[sql] * times)

    def counts(catalog):
        found = Counter()
        for node in (node for node in catalog.tables() if node.usage):
            name = f"{node.relation.schema}.{node.name}"
            found[name, None] = node.usage.reads.queries
            found.update({(name, column): reads.queries for column, reads in node.usage.columns.items()})
        return +found

    expected = Counter()
    for _, times, sql in WORKLOAD:
        used = run_as("postgres", f"create temp view oracle as select 1 from ({sql}) q", DEPENDENCIES)
        expected.update(dict.fromkeys({*used, *((table, None) for table, _ in used)}, times))
    run_as("postgres", "select pg_stat_statements_reset()")
    work()
    run_as("postgres", '/* {"app": "dbt", "node_id": "model.shop.events"} */ select body from raw.events')
    with pytest.raises(psycopg.errors.UndefinedColumn):
        run_as("analyst_one", "select body, nothing from raw.events")

    blind = collect("blind")
    assert blind.usage.problem == f"dbt's user cannot see other users' queries. {POSTGRES.grant}"
    assert not any(node.usage for node in blind.tables())

    found = collect("sighted")
    orders = usage_of(found, "orders").reads
    assert counts(found) == expected and (found.usage.untraced, found.usage.problem) == (0, "")
    assert (orders.readers, orders.people, orders.by_star, orders.consumers[0].consumer.tool) == (3, 2, 1, "Looker")

    # Postgres keeps the literals of a cursor.
    run_as("analyst_two", "declare c cursor with hold for select id from main.events where id = 'LITERAL-PLANT'")
    expected_later = expected + Counter([("main.events", None), ("main.events", "id")])
    assert counts(collect("sighted")) == expected_later

    run_as("postgres", "select pg_stat_statements_reset()")
    work()
    work()
    run_as("analyst_one", "select body from raw.bodies", "select main.last_id()")
    found = collect("sighted")
    # That table was read only through a view that is older than the history.
    assert found.nodes["source.shop.raw.events"].usage is None
    assert counts(found) == expected_later + expected + expected and usage_of(found, "orders").reads.readers == 3
    assert usage_of(found, "customers").untraced == 1


def test_nights_on_fresh_runners_while_the_key_changes(postgres, run_as, tmp_path, cli, monkeypatch):
    project, shop = write_project(tmp_path / "shop", postgres), Shop(tmp_path)
    monkeypatch.setenv("ROLE", "sighted")
    runners = iter(range(9))

    def night(key):
        run_as("analyst_one", "select amount from main.orders")
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"runner{next(runners)}"))
        monkeypatch.setenv(KEY_VARIABLE, key)
        return cli("collect", "usage", project, "--out", shop.out), usage_of(shop.found(), "orders").reads

    night("")
    done, reads = night("the first long and random key")
    assert "Added 1 query from Postgres" in done.out and "Warning" not in done.err
    assert (reads.queries, reads.exact_readers) == (2, 1)

    (shop.out / KEY_FILE).unlink()
    done, reads = night("the first long and random key")
    assert "keeps its counts" in done.out and "were not counted" in done.out and "unknown" not in done.out
    assert reads.queries == 2

    done, reads = night("the first long and random key")
    assert (reads.queries, reads.exact_readers) == (3, None) and "not counted" not in done.out + done.err
    assert "were not counted" in shop.found().usage.problem


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preload", "statements", "steps"),
    [
        ("", [], ["shared_preload_libraries", "create extension", "pg_read_all_stats"]),
        ("", ["create extension pg_stat_statements", "grant pg_read_all_stats to dbt"], ["shared_preload_libraries"]),
        ("pg_stat_statements", ["grant pg_read_all_stats to dbt"], ["create extension"]),
        ("pg_stat_statements", ["create extension pg_stat_statements version '1.8'"], ["alter", "pg_read_all_stats"]),
        (
            "pg_stat_statements",
            ["create schema x", "create extension pg_stat_statements schema x", "grant pg_read_all_stats to dbt"],
            ["search_path"],
        ),
    ],
)
def test_only_the_steps_that_are_missing_are_asked_for(preload, statements, steps, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("ROLE", "dbt")
    with running_postgres(preload) as server:
        server.execute("create database db")
        for sql in ("create role dbt login password 'the-password'", *statements):
            server.execute(sql, "db")
        done = cli("collect", "usage", write_project(tmp_path / "shop", server), "--out", "collected")
    expected = [step for step in POSTGRES_SETUP if any(words in step for words in steps)]
    assert [step for step in POSTGRES_SETUP if step in done.out] == expected and "usage is unknown" in done.out
