"""Nights of a real table, from the collector's queries through the history to a status and an alert."""

import gzip
import json
import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import duckdb
import pytest

import catalog
from catalog.commands.collect.profiles.counts import count, scans_of
from catalog.commands.collect.profiles.measures import dates_of, measure
from catalog.commands.collect.profiles.sql import Queries
from catalog.commands.collect.profiles.values import ValueColumns
from catalog.commands.warehouse_queries import Answer
from catalog.enrich.patterns import pattern_of
from catalog.model.history import DAY
from catalog.model.measures import Dates, Day, Measures
from catalog.query.problems import recovery_words
from catalog.support.frozen import replace
from tests.fixtures.artifacts import model, read, source, write
from tests.fixtures.profiles import write_profiles

pytestmark = pytest.mark.usefixtures("no_channels")

TYPES = {"id": "integer", "status": "text", "amount": "numeric(12,2)", "ordered_at": "timestamp"}
FIRST_NIGHT = datetime(2026, 3, 10, 5, tzinfo=UTC)
NEWEST = "ordered_at >= (select cast(max(ordered_at) as date) from raw.orders)"
FAULTS = {
    "delete from raw.orders where id % 2 = 0": "has 7,000 rows; usually about 14,000",
    f"delete from raw.orders where id % 2 = 0 and {NEWEST}": (
        "has about 50% of its usual number of rows on the newest day of `ordered_at`"
    ),
    "update raw.orders set amount = amount * 100": "has about 100 times its usual average `amount`",
    f"update raw.orders set amount = amount * 100 where {NEWEST}": (
        "has about 100 times its usual average `amount` on its newest day"
    ),
    "update raw.orders set amount = amount / 100": "has about 1% of its usual average `amount`",
    f"update raw.orders set amount = 0 where {NEWEST}": "has only zeros in `amount` on its newest day",
    "update raw.orders set status = 's0' where status = 's2'": "has 2 distinct values in `status`; usually 3",
    f"delete from raw.orders where {NEWEST}": "has a newest date in `ordered_at` that is one day older than usual",
    "update raw.orders set id = id - 1 where id % 20 = 0": "has a duplicate `id` in 5% of rows; usually none",
    "update raw.orders set amount = amount * 1.2": None,
}


class Shop:
    """Answers the collector's queries as dbt would, without its start-up."""

    def __init__(self, adapter, query, folder):
        self.adapter, self.query, self.folder = adapter, query, folder
        query("create schema raw")
        options = {"history": "history", "collected": ["collected"]}
        (folder / "mkdocs.yml").write_text(json.dumps({"site_name": "x", "plugins": [{"catalog": options}]}))
        self.declare()

    def declare(self, *others, **columns):
        orders = source("orders", database="nights", schema="raw", built=TYPES, columns=columns)
        write(self.folder / "shop", orders, *(make(orders) for make in others), adapter=self.adapter)
        (self.node,) = read(orders, adapter=self.adapter).tables()

    def run(self, queries, _):
        answers = map(self.query, queries)
        return [Answer([[None if cell is None else str(cell) for cell in row] for row in rows]) for rows in answers]

    def profile(self, night, fault="select 1", *, values=True):
        """Loads 500 orders for each day before this night, and profiles them."""
        self.query("drop table if exists raw.orders")
        self.query(
            "create table raw.orders as select n as id, 's' || cast(n % 3 as text) as status, "
            "cast(731 + n % 97 as numeric(12,2)) as amount, "
            "timestamp '2026-02-17 12:00' + cast(floor((n - 1) / 500.0) as integer) * interval '1 day' as ordered_at "
            f"from generate_series(1, {500 * (21 + night)}) as numbers(n)"
        )
        self.query(fault)
        queries = Queries(self.adapter, self.node.relation)
        tables = count(list(scans_of(self.node, queries)), self, is_default_target=True)
        measures = measure([ValueColumns(self.node, queries, self.node.columns, {})] * values, tables, self)
        at = FIRST_NIGHT + timedelta(days=night)
        table = replace(tables[self.node.id], at=at, has_values=values, measures=measures.get(self.node.id))
        write_profiles(self.folder / "collected", table)

    def history(self):
        return b"".join(gzip.decompress(path.read_bytes()) for path in (self.folder / "history").rglob("*.gz"))


@pytest.fixture
def shop(request, tmp_path):
    if getattr(request, "param", "duckdb") == "duckdb":
        with duckdb.connect(tmp_path / "nights.duckdb") as connection:
            yield Shop("duckdb", lambda sql: connection.execute(sql).fetchall(), tmp_path)
    else:
        server = request.getfixturevalue("postgres")
        server.execute("drop database if exists nights")
        server.execute("create database nights")
        yield Shop("postgres", lambda sql: server.execute(sql, "nights"), tmp_path)


def health_of_orders():
    return catalog.load("shop").find("raw.orders").health


def record(cli, shop, nights, **options):
    for night in nights:
        shop.profile(night, **options)
        assert cli("record", "shop").code == 0


@pytest.mark.slow
@pytest.mark.parametrize("shop", ["duckdb", "postgres"], indirect=True)
def test_each_fault_is_one_warning_with_no_test(cli, shop):
    record(cli, shop, range(7))
    for fault, words in FAULTS.items():
        shop.profile(7, fault)
        health = health_of_orders()
        assert (health.reason if health.status == "warning" else None) == (words and f"it {words}"), fault


@pytest.mark.slow
def test_a_wrong_amount_is_told_once_as_a_ratio_and_so_is_its_repair(cli, shop, slack, tmp_path):
    def reader_of(column):
        return lambda orders: model(f"of_{column}", f"select {column} from {{orders}}", parents=[orders])

    shop.declare(reader_of("amount"), reader_of("ordered_at"))
    record(cli, shop, range(6))
    for night, factor in enumerate((100, 100, 100, 1), 6):
        shop.profile(night, f"update raw.orders set amount = amount * {factor}")
        assert cli("notify", "shop").code == 0
        if night == 8:
            assert cli("build", "shop", "--out", "site").code == 0
    broke, repaired = slack.texts
    assert "about 100 times its usual average amount" in broke
    assert "May affect: 1 downstream" in broke
    assert "1 recovered" in repaired
    published = b"".join(path.read_bytes() for path in (tmp_path / "site").rglob("*") if path.is_file())
    assert b"about 100 times" in published
    assert b"77900" in shop.history()
    assert not [text for text in (b"77900", b"77,900") if text in published + broke.encode()]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["record", "build"])
def test_a_later_mark_erases_a_column_from_every_file(cli, shop, command):
    record(cli, shop, range(2))
    assert b"779.0" in shop.history()

    def marked_copy(orders):
        sql = "select amount as pay from nights.raw.orders"
        return model("pay", sql, parents=[orders], built=["pay"], columns={"pay": {"meta": {"pii": True}}})

    shop.declare(marked_copy)
    # The collector has not run since, so the profile still holds the figures.
    for _ in range(2):
        assert cli(command, "shop").code == 0
        assert b"779.0" not in shop.history()
        assert b'"dates":{"ordered_at"' in shop.history()


def test_a_table_that_is_no_longer_under_values_loses_its_figures(cli, shop):
    record(cli, shop, [0])
    record(cli, shop, [1], values=False)
    assert b"779.0" in shop.history()
    record(cli, shop, [15], values=False)
    assert not [text for text in (b"779.0", b'"dates"') if text in shop.history()]


def test_stored_measures_are_judged(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = Path(__file__).parents[2] / "stored"
    shutil.copytree(stored / "measured-history", tmp_path / "history")
    (tmp_path / "collected").mkdir()
    shutil.copy(stored / "collected/measured-profiles.json", tmp_path / "collected/profiles.json")
    health = health_of_orders()
    assert health.reason == "it has about 100 times its usual average `amount`"


def stuck(newest, *, runs_a_day=1, pause=1):
    """Marks the runs on which the newest date is late, given that date on each of them."""
    measured = [
        (20_521 * DAY + run * DAY // runs_a_day, Measures(dates={"day": Dates((Day(20_520 + day),), pause)}))
        for run, day in enumerate(newest)
    ]
    found = (pattern_of([], (), measured[: end + 1]) for end in range(len(measured)))
    return "".join("!" if one and one.anomalies else "." for one in found)


def test_a_date_is_late_only_if_it_used_to_move_and_for_longer_than_it_pauses():
    assert stuck([*range(7), *[6] * 20, 27]) == "." * 7 + "!" * 20 + "."
    assert "!" not in stuck([0] * 20)
    weekdays = [day - max(0, day % 7 - 4) for day in range(16)]
    assert stuck([*weekdays, *[15] * 4], pause=3) == "." * 18 + "!!"
    hourly = [hour // 24 for hour in range(24 * 4 + 8)]
    assert stuck([*hourly, *[4] * 48], runs_a_day=24).index("!") in range(24 * 5, 24 * 6)


def test_a_date_that_stopped_before_the_history_begins_is_not_said_to_be_back():
    measured = [((20_521 + night) * DAY, Measures(dates={"day": Dates((Day(20_520),))})) for night in range(70)]
    stopped = next(one for one in pattern_of([], (), measured).usual if one.kind == "newest date")
    assert recovery_words(stopped) == "it has had no new date in `day` for so long that this now counts as usual"
    measured.append((20_591 * DAY, Measures(dates={"day": Dates((Day(20_590),))})))
    repaired = next(one for one in pattern_of([], (), measured).usual if one.kind == "newest date")
    assert recovery_words(repaired) == "it has its usual newest date in `day` again"


def test_a_day_that_is_still_filling_is_not_judged():
    def run(hour, factor=1):
        day = 20_521 + hour // 24
        days = (Day(day, 40 * (hour % 24 + 1)), Day(day - 1, round(960 * factor)))
        return 20_521 * DAY + hour * DAY // 24, Measures(dates={"day": Dates(days)})

    runs = [run(hour) for hour in range(5, 24 * 6, 6)]
    assert not any(one and one.anomalies for one in (pattern_of([], (), runs[:end]) for end in range(1, len(runs))))
    (anomaly,) = pattern_of([], (), [*runs, run(24 * 6 + 5, 0.5)]).anomalies
    assert anomaly.words == "has about 50% of its usual number of rows on the newest whole day of `day`"


def test_the_usual_pause_follows_weekends_and_sparse_days_but_not_one_outage():
    def pause(rows_on):
        days = ((date(2026, 3, 1) - timedelta(days=back), rows_on(back)) for back in range(40))
        return dates_of([[str(day), str(rows)] for day, rows in days if rows], []).pause

    assert pause(lambda back: 0 if back in (9, 10, 11) else 500) == 1
    assert pause(lambda back: 500 * (back % 7 > 1)) == 3
    assert pause(lambda back: 3) == 1
    assert pause(lambda back: 1 + back % 4) == 4
