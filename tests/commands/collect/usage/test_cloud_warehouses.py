"""The cloud warehouses' queries, translated by sqlglot and run on DuckDB over tables laid out as their docs describe.

That checks the grouping and what we make of the answer. It cannot show that the real warehouse takes the query.
"""

from datetime import UTC, datetime, timedelta

import duckdb
import pytest
import sqlglot
from sqlglot import exp

from catalog.commands.collect import usage
from catalog.commands.collect.usage.asking import snapshot
from catalog.commands.collect.usage.keys import KEY_FILE, KEY_VARIABLE
from catalog.commands.collect.usage.warehouses import WAREHOUSES
from catalog.commands.warehouse_queries import Answer
from catalog.model.catalog import Catalog
from catalog.settings.collect import UsageOptions
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from tests.fixtures import artifacts as dbt
from tests.fixtures.usage import Shop, usage_of

YESTERDAY = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=1)
VIEWS = {
    "redshift": """id as query_id, uid as user_id, ran_at as start_time, if(ok, 'success', 'failed') as status,
        'db' as database_name, 'SELECT' as query_type, shape as generic_query_hash, 'default' as query_label,
        replace(sql, chr(10), '\\n') as query_text""",
    "bigquery": """ran_at as creation_time, who as user_email, 'db' as project_id, sql as query, 'QUERY' as job_type,
        {'query_hashes': {'normalized_literals': shape}} as query_info, [{'key': 'team', 'value': 'a'}] as labels,
        'DONE' as state, if(ok, null, 'error') as error_result, 'SELECT' as statement_type""",
    "snowflake": """ran_at::timestamptz as start_time, who as user_name, 'DB' as database_name, 'MAIN' as schema_name,
        shape as query_parameterized_hash, sql as query_text, '' as query_tag,
        if(ok, 'SUCCESS', 'FAIL') as execution_status, false as is_client_generated_statement""",
    "databricks": """ran_at::timestamptz as start_time, uid::text as executed_by_user_id, who as executed_by,
        sql as statement_text, 'Python' as client_application, {'job': 1} as query_source, map {'a': 'b'} as query_tags,
        if(ok, 'FINISHED', 'FAILED') as execution_status""",
}


class Warehouse:
    def __init__(self, adapter, folder, monkeypatch):
        self.adapter, self.shop, self.error = adapter, Shop(folder, adapter), None
        projects = {"shop": replace(self.shop.catalog.projects["shop"], folder=str(folder))}
        self.shop.catalog = replace(self.shop.catalog, projects=projects)
        self.reporter, self.connection = self.shop.setup.reporter, duckdb.connect()
        self.connection.execute(
            f"""set timezone = 'UTC'; create sequence ids;
            create table ran (sql text, who text, uid int, shape text, ok bool, ran_at timestamp,
              id int default nextval('ids'));
            create table views (schemaname text, viewname text, definition text, deleted date);
            create view listed as select *, schemaname as table_schema, viewname as table_name,
              definition as view_definition from views;
            create view history as select {VIEWS.get(adapter, "1")} from ran;
            create view pg_user as select n as usesysid, 'user' || n as usename, false as usesuper from range(200) r(n);
            create view sys_query_text as select id as query_id, n as sequence,
              replace(sql, chr(10), '\\n')[n * 7 + 1 : n * 7 + 7] as text from ran, range(40) r(n)"""
        )  # fmt: skip
        monkeypatch.setattr(usage, "dbt_for", lambda *_: None)
        monkeypatch.setattr(usage, "Runner", lambda *_: self)

    def add(self, sql, user=101, ok=True):
        shape = "amount" if "amount" in sql else "email"
        row = [sql, f"user{user}", user, shape, ok, YESTERDAY]
        self.connection.execute("insert into ran (sql, who, uid, shape, ok, ran_at) values (?, ?, ?, ?, ?, ?)", row)

    def run(self, queries, _):
        return [Answer(None, "PLANT") if self.error and self.error in sql else self._answer(sql) for sql in queries]

    def _answer(self, sql):
        tree = sqlglot.parse_one(sql.replace("current_user_id", "100").replace("octet_length", "length"), self.adapter)
        for table in list(tree.find_all(exp.Table)):
            if table.name.lower().endswith(("history", "jobs")):
                table.replace(exp.to_table("history").as_(table.alias or "h"))
            elif table.name.lower().endswith("views"):
                table.replace(exp.to_table("listed"))
        self.rows = self.connection.execute(tree.sql("duckdb")).fetchall()
        self.sent = max(getattr(self, "sent", 0), len(self.rows))
        return Answer([[None if cell is None else str(cell) for cell in row] for row in self.rows], target="prod")

    def collect(self):
        self.said = usage.collect_usage(self.shop.setup, UsageOptions(), str(self.shop.out), self.shop.catalog)
        return self.shop.found()


@pytest.mark.parametrize("adapter", VIEWS)
def test_the_warehouse_groups_and_a_late_row_is_added_once(adapter, tmp_path, monkeypatch):
    warehouse = Warehouse(adapter, tmp_path, monkeypatch)
    for number in range(12):
        mark = f'-- /* partner: "metabase", {{"dashboard_id":{number % 2}}} */\n'
        warehouse.add(f"{mark}select amount from main.orders where id = {number} group by amount")
    warehouse.add("select email from main.customers", ok=False)
    warehouse.add('select email from main.customers /* {"app": "dbt"} */', 100)
    warehouse.collect()
    warehouse.add("select amount from main.orders", 102)
    found = warehouse.collect()
    reads = usage_of(found, "orders").column("amount")
    assert (reads.queries, reads.readers, usage_of(found, "customers").reads.queries) == (13, 2, 0)
    assert [(one.consumer.dashboard, one.queries) for one in reads.consumers] == [("0", 6), ("1", 6)]
    assert warehouse.sent == (4 * 40 if adapter == "redshift" else 4)
    assert found.usage.is_complete == (adapter != "redshift")


@pytest.mark.parametrize("adapter", VIEWS)
def test_without_the_grant_usage_is_unknown(adapter, tmp_path, monkeypatch):
    warehouse = Warehouse(adapter, tmp_path, monkeypatch)
    warehouse.add("<REDACTED>" if adapter == "databricks" else "select amount from main.orders", 100)
    warehouse.error = {"bigquery": "JOBS", "snowflake": "account_usage"}.get(adapter)
    found = warehouse.collect()
    assert WAREHOUSES[adapter].grant in found.usage.problem and not any(node.usage for node in found.tables())


@pytest.mark.parametrize("adapter", VIEWS)
def test_a_table_behind_a_listed_view_is_not_called_unread(adapter, tmp_path, monkeypatch):
    warehouse = Warehouse(adapter, tmp_path, monkeypatch)
    warehouse.connection.execute(
        """insert into views (schemaname, viewname, definition) values ('BI', 'ORDERS', 'select * from bi.inner_view'),
        ('bi', 'inner_view', 'create view bi.inner_view as select id from main.orders'),
        ('bi', 'idle', 'select id from main.customers'), ('dbt_ana', 'events', 'select id from raw.events')"""
    )
    warehouse.add("select amount from bi.orders")
    warehouse.add("select id from dbt_ana.events")
    assert [node.name for node in warehouse.collect().tables() if node.usage is None] == ["orders"]


def test_a_new_machine_reads_the_30_days_again(tmp_path, monkeypatch):
    warehouse = Warehouse("snowflake", tmp_path, monkeypatch)
    for user in (101, 102, 103):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / str(user)))
        warehouse.add("select amount from main.orders", user)
        reads = usage_of(warehouse.collect(), "orders").reads
    assert (reads.queries, reads.exact_readers) == (3, 3) and not warehouse.reporter.warnings
    assert [file.name for file in warehouse.shop.out.iterdir()] == ["usage.json"]


def test_the_error_of_the_history_is_not_shown(tmp_path, monkeypatch):
    warehouse = Warehouse("snowflake", tmp_path, monkeypatch)
    warehouse.error = "query_text"
    with pytest.raises(CatalogError, match="not shown") as error:
        warehouse.collect()
    assert "PLANT" not in str(error.value)


@pytest.fixture
def counters(tmp_path, monkeypatch):
    """Collects one of Postgres's counters, in states that a real server takes weeks to reach."""
    warehouse = Warehouse("postgres", tmp_path, monkeypatch)

    def collect(calls, reset_at, evictions=0):
        row = ["true", "db", reset_at.timestamp(), evictions, 7, "ana", 1, calls, "select id from orders"]
        monkeypatch.setattr(usage, "snapshot", lambda _, today: snapshot([list(map(str, row))], today))
        monkeypatch.setattr(usage, "ask", lambda *_: (Answer([]), []))
        return warehouse.collect()

    return collect


def test_counters_that_are_older_than_30_days_are_only_a_start(counters):
    reset_at = YESTERDAY - timedelta(days=400)
    assert "next collection" in counters(900, reset_at).usage.problem
    assert usage_of(counters(903, reset_at), "orders").reads.queries == 3


def test_a_reset_leaves_a_gap_however_short(counters):
    assert counters(5, datetime.now(UTC) - timedelta(days=29, hours=12)).usage.is_complete
    assert not counters(1, datetime.now(UTC)).usage.is_complete


def test_after_an_eviction_no_table_or_column_is_called_unread(counters):
    assert usage_of(counters(5, YESTERDAY), "customers").reads.queries == 0
    found = counters(2, YESTERDAY, evictions=1)
    assert usage_of(found, "orders").reads.queries == 7 and "pg_stat_statements.max" in found.usage.problem
    assert usage_of(found, "customers") is usage_of(found, "orders").column("amount") is None


@pytest.mark.parametrize("adapter", VIEWS)
def test_no_change_of_key_loses_or_repeats_a_query(adapter, tmp_path, monkeypatch):
    warehouse = Warehouse(adapter, tmp_path, monkeypatch)
    for night, key in enumerate(("", "a" * 16, "", "b" * 16, "c" * 16, ""), 1):
        monkeypatch.setenv(KEY_VARIABLE, key)
        if night == 4:
            (warehouse.shop.out / KEY_FILE).unlink(missing_ok=True)
        warehouse.add("select amount from main.orders", 101 + night % 2)
        reads = usage_of(warehouse.collect(), "orders").reads
        assert (reads.queries, reads.exact_readers) == (night, min(night, 2))
    assert not warehouse.reporter.warnings


class Nights:
    """Collects from a Postgres with one counter, or from an export, on any day of March 2026."""

    def __init__(self, folder, monkeypatch):
        self.warehouse, self.monkeypatch = Warehouse("postgres", folder, monkeypatch), monkeypatch
        self.shop = self.warehouse.shop

    def go_to(self, day):
        clock = type("Clock", (), {"now": lambda zone: datetime(2026, 3, day, 2, tzinfo=zone)})
        self.monkeypatch.setattr(usage, "datetime", clock)

    def postgres(self, day, calls, reset_on=1, sees_all="true"):
        self.go_to(day)
        reset_at = datetime(2026, 3, reset_on, tzinfo=UTC).timestamp()
        row = [sees_all, "db", reset_at, 0, 7, "ana", 1, calls, "select id from orders"]
        self.monkeypatch.setattr(usage, "ask", lambda *_: (Answer([list(map(str, row))]), []))
        return self.warehouse.collect()

    def export(self, *days):
        self.go_to(days[-1] + 1)
        return self.shop.collect(*(("select id from orders", f"u{day}", f"2026-03-{day:02} 12:00") for day in days))


@pytest.fixture
def nights(tmp_path, monkeypatch):
    return Nights(tmp_path, monkeypatch)


def test_a_job_without_the_key_costs_the_job_that_has_it_nothing(nights, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a" * 16)
    nights.postgres(2, 5)
    monkeypatch.delenv(KEY_VARIABLE)
    with pytest.raises(CatalogError, match=r"nothing was changed.*since 2026-03-02 02:00 UTC"):
        nights.postgres(3, 7)
    nights.postgres(3, 7, sees_all="false")
    assert "keeps its counts" in nights.warehouse.said and not (nights.shop.out / KEY_FILE).exists()
    monkeypatch.setenv(KEY_VARIABLE, "a" * 16)
    found = nights.postgres(4, 9)
    reads = usage_of(found, "orders").reads
    assert (reads.queries, reads.exact_readers, found.usage.problem) == (9, 1, "")


def test_the_period_that_a_new_key_or_a_reset_loses_is_named(nights, monkeypatch):
    lost = "The queries that ran from 2026-03-02 02:00 to 2026-03-03 02:00 UTC were not counted."
    monkeypatch.setenv(KEY_VARIABLE, "a" * 16)
    nights.postgres(2, 5)
    monkeypatch.setenv(KEY_VARIABLE, "b" * 16)
    assert nights.postgres(3, 7).usage.problem.endswith(lost) and nights.warehouse.said.endswith(lost)
    found = nights.postgres(4, 8)
    assert (usage_of(found, "orders").reads.queries, found.usage.problem) == (6, lost)
    assert "from 2026-03-04 02:00 to 2026-03-05 00:00 UTC, from 2026-03-02" in nights.postgres(5, 1, 5).usage.problem
    assert nights.export(1, 6).usage.problem == ""


def test_the_days_on_which_a_file_took_the_place_of_postgres_are_not_counted_again(nights):
    nights.postgres(2, 5)
    nights.export(2, 3, 4, 5)
    assert (
        f"from {nights.shop.export} to" in nights.shop.said and "nothing is collected from Postgres" in nights.shop.said
    )
    found = nights.postgres(6, 9)
    assert usage_of(found, "orders").daily[-5:] == (0, 5, 1, 1, 1) and "unknown" not in nights.warehouse.said
    assert "from 2026-03-05 12:00 to 2026-03-06 02:00 UTC" in found.usage.problem
    assert usage_of(nights.postgres(7, 11), "orders").daily[-2:] == (0, 2)


def test_an_export_of_past_days_does_not_interrupt_postgres(nights):
    nights.postgres(9, 5, reset_on=8)
    nights.export(2, 9)
    assert usage_of(nights.postgres(10, 8, reset_on=8), "orders").daily[-1] == 3


def test_an_export_does_not_stand_in_for_another_projects_warehouse(nights):
    nights.postgres(2, 5)
    ledger = dbt.read(dbt.model("ledger", schema="books", package="finance", built={"id": "text"}), project="finance")
    shop = nights.shop
    projects = {**shop.catalog.projects, **ledger.projects}
    shop.catalog = Catalog(projects=projects, nodes={**shop.catalog.nodes, **ledger.nodes})
    found = shop.collect(*(("select id from books.ledger", f"u{day}", f"2026-03-0{day}") for day in (1, 2)))
    assert usage_of(found, "customers").reads.queries == 0
    nights.go_to(10)
    found = shop.collect(*(("select id from books.ledger", f"u{day}", f"2026-03-0{day}") for day in (2, 9)))
    assert usage_of(found, "customers") is None and usage_of(found, "orders").has_gap
    assert not found.nodes["model.finance.ledger"].usage.has_gap and "table of shop" in str(
        shop.setup.reporter.warnings
    )


def test_one_projects_server_does_not_stand_in_for_anothers(nights, monkeypatch):
    ledger = dbt.read(dbt.model("ledger", schema="books", package="finance", built={"id": "text"}), project="finance")
    shop = nights.shop
    finance = replace(ledger.projects["finance"], folder=shop.catalog.projects["shop"].folder)
    shop.catalog = Catalog({**shop.catalog.projects, "finance": finance}, {**shop.catalog.nodes, **ledger.nodes})
    reset_at = datetime(2026, 3, 1, tzinfo=UTC).timestamp()
    for day, calls in ((2, 7), (4, 14), (9, 21)):
        nights.go_to(day)
        rows = (
            ["true", "db", reset_at, 0, 7, "ana", 1, calls, f"select id from {one}"] for one in ("orders", "ledger")
        )
        answers = iter([(Answer([list(map(str, row))]), []) for row in rows])
        monkeypatch.setattr(usage, "ask", lambda *_, answers=answers: next(answers))
        found = nights.warehouse.collect()
        assert [found.nodes[id_].usage.reads.queries for id_ in ("model.shop.orders", *ledger.nodes)] == [calls] * 2
