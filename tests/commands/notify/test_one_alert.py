"""One fault is one alert, whoever hears of it and whatever an earlier release told them."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from catalog.commands.answers.describe import describe
from catalog.commands.answers.trust import what_is_wrong
from catalog.commands.notify.state import known_channels, read_state, write_state
from catalog.query.overview import overview_of
from catalog.support.frozen import replace
from catalog.support.place import open_place
from catalog.support.reporter import Reporter
from tests.commands.answers.test_answers import site_of
from tests.commands.notify.test_changes_and_routes import configure
from tests.fixtures.artifacts import data_test, model, seed, source, write
from tests.fixtures.events import WAREHOUSE, dataset, emit, event
from tests.fixtures.nights import HOURLY, NIGHTLY, OPTIONS, night, rows_of, write_night

pytestmark = pytest.mark.usefixtures("no_channels")


@pytest.fixture
def run(cli, tmp_path):
    def run(number, rows=None, command="notify", statuses=NIGHTLY, flags=()):
        write_night(tmp_path, night(number), statuses, rows)
        done = cli(command, *OPTIONS, *flags)
        assert done.code == 0
        return done

    return run


@pytest.fixture
def steady(run):
    for number in range(-1, 6):
        run(number, rows_of(1000), "record")


def test_the_owner_of_a_table_downstream_hears_of_the_cause(run, steady, tmp_path):
    configure(tmp_path, notify={"routes": [{"owner": "Sales", "email_to": "sales@example.com"}]})
    out = run(6, rows_of(1000, "events", 0.5), flags=["--dry-run"]).out
    assert "To sales@example.com:\nshop: 1 changed\n\nChanged\n• raw.events\n    It has 500 rows" in out
    assert "As a result, orders has 500 rows" in out


def test_a_routes_own_table_is_the_first_that_its_alert_names(run, steady, tmp_path):
    configure(tmp_path, notify={"routes": [{"select": "daily", "email_to": "board@example.com"}]})
    out = run(6, rows_of(1000, "events", 0.5), flags=["--dry-run"]).out.partition("To board@example.com:")[2]
    assert out.index("As a result, daily") < out.index("As a result, orders")


def test_lost_rows_are_listed_before_a_test_that_warns_further_upstream(run, steady):
    run(6, rows_of(1000, "daily", 0.5), "record", NIGHTLY | {"filled": "warn"})
    found = what_is_wrong(site_of("shop", history="history", collected=("collected",)))
    assert [problem.name for problem in found.problems.items] == ["daily", "staged"]


@pytest.mark.parametrize("fault", [{"staged": "error", "filled": "skipped"}, {"filled": "fail"}])
def test_the_owner_of_a_table_that_dbt_skipped_hears_of_the_cause(run, slack, tmp_path, monkeypatch, fault):
    configure(tmp_path, notify={"routes": [{"owner": "Sales", "webhook_env": "HOOK"}]})
    monkeypatch.setenv("HOOK", os.environ["CATALOG_SLACK_WEBHOOK_URL"])
    monkeypatch.delenv("CATALOG_SLACK_WEBHOOK_URL")
    broken = NIGHTLY | dict.fromkeys(("orders", "daily", "unique"), "skipped") | fault
    for number, statuses in enumerate([NIGHTLY, broken, broken, NIGHTLY]):
        run(number, statuses=statuses)
    broke, recovered = slack.texts
    assert "shop: 1 broke" in broke and "As a result, orders was not built" in broke
    assert "shop: 1 recovered" in recovered


def test_the_assistant_dates_a_skip_as_the_page_does(run):
    run(0, command="record")
    run(1, command="record", statuses=NIGHTLY | {"staged": "error", "orders": "skipped", "unique": "skipped"})
    answer = describe(site_of("shop", history="history"), "orders")
    assert answer.health.last_run == "skipped 2026-03-03 02:00 UTC; last ran 2026-03-02 02:00 UTC"
    assert [(test.result, test.at) for test in answer.tests.items] == [("skipped", "2026-03-03 02:00 UTC")]


def test_a_recovery_says_that_the_table_still_has_a_warning(run, slack):
    run(0, statuses=NIGHTLY | {"unique": "fail"})
    run(1, statuses=NIGHTLY | {"unique": "warn"})
    assert "Still a warning: it has a warning from a test of id" in slack.texts[1]


def test_a_table_that_was_unusual_first_is_a_problem_of_its_own(run, steady):
    run(6, rows_of(1000, "daily", 0.5), "record")
    assert "shop: 2 changed" in run(7, rows_of(1000, "events", 0.5), flags=["--dry-run"]).out


@pytest.mark.slow
@pytest.mark.parametrize("told", [("source.shop.raw.events", "model.shop.orders"), ("model.shop.orders",)])
def test_what_an_earlier_release_told_table_by_table_is_not_told_again(run, steady, slack, tmp_path, monkeypatch, told):
    if len(told) == 1:
        configure(tmp_path, notify={"routes": [{"owner": "Sales", "webhook_env": "HOOK"}]})
        monkeypatch.setenv("HOOK", os.environ["CATALOG_SLACK_WEBHOOK_URL"])
        monkeypatch.delenv("CATALOG_SLACK_WEBHOOK_URL")
    run(6, rows_of(1000, "events", 0.5))
    place = open_place("history/shop/prod")
    (channel,) = known_channels(place)
    keys = tuple(f"{id_} rows" for id_ in told)
    write_state(place, channel, replace(read_state(place, channel, Reporter()), failing=keys))
    run(7, rows_of(1000, "events", 0.5))
    assert len(slack.texts) == 1
    run(8, rows_of(1000))
    assert f"shop: {len(told)} recovered" in slack.texts[1]


def test_a_weekly_model_is_not_overdue_until_it_misses_its_week(run):
    for number in (0, 7):
        run(number, command="record")
    assert "stopped" not in run(13, statuses=HOURLY, flags=["--dry-run"]).out
    assert "3 of 4 results are 11 days old" in run(18, statuses=HOURLY, flags=["--dry-run"]).out


@pytest.mark.slow
def test_a_lasting_fault_rewrites_no_page_downstream(run, steady, tmp_path):
    def pages():
        found = (path for kind in ("model", "exposure") for path in (tmp_path / "site" / kind).rglob("*.*"))
        return {path: path.read_bytes() for path in found}

    run(6, rows_of(1000, "events", 0.5), "build")
    before = pages()
    run(7, rows_of(1000, "events", 0.49), "build")
    assert before == pages() != {}


def test_an_audience_has_one_problem_though_its_cause_is_hidden(run, steady):
    run(6, rows_of(1000, "events", 0.5), "record")
    site = site_of("shop", history="history", collected=("collected",), select="orders+")
    (problem,) = what_is_wrong(site).problems.items
    assert (problem.name, "events" in repr(site.catalog.nodes)) == ("orders", False)
    assert problem.why.endswith("not in this catalog has a warning, and this table has 500 rows; usually about 1,000")


@pytest.mark.parametrize(("select", "name"), [("", "load"), ("source:raw+", "raw.people")])
def test_a_late_source_whose_loader_failed_is_one_problem(cli, tmp_path, select, name):
    people = source("people", status="error", loaded_at="2026-02-26T12:00:00Z")
    write(tmp_path / "shop", people, model("mart", parents=[people], status="success"))
    loaded = event("load", "COMPLETE", 1, [], [dataset(WAREHOUSE, "db.raw.people")])
    cli(
        "collect",
        "openlineage",
        "--from",
        emit(tmp_path / "in", loaded, event("load", "FAIL", 90, run=2)),
        "--out",
        "c",
    )
    site = site_of("shop", collected=("c",), select=select)
    assert [one.name for one in what_is_wrong(site).problems.items] == [name]
    health = site.catalog.nodes[people["unique_id"]].health
    assert (health.status, health.reason.endswith(" is two days late")) == ("failing", True)
    configure(tmp_path, history="history", collected=["c"], select=select)
    out = cli("notify", "shop", "--dry-run").out
    assert (f"shop: 1 broke\n\nBroke\n• {name}" in out, "is two days late" in out) == (True, True)


def test_a_seed_that_was_loaded_once_is_no_stopped_job(cli, tmp_path):
    for number, loaded in ((0, {"status": "success"}), (9, {})):
        write(tmp_path / "shop", seed("lands", **loaded), model("mart", status="success"), at=night(number).isoformat())
        cli("record", "shop", "--history", "history")
    overview = overview_of(site_of("shop", history="history").catalog)
    assert (overview.is_complete, overview.at, overview.old_results(night(9), 48)) == (True, night(9), "")
    assert overview.notes == ("1 seed was loaded in an earlier run.",)


def test_a_test_is_routed_to_its_own_owner_too(cli, tmp_path):
    bins = model("bins", columns=["kg"], meta={"owner": "Store"}, status="success")
    audited = data_test("not_null", bins, "kg", config={"meta": {"owner": "Audit"}}, status="fail")
    write(tmp_path / "shop", bins, audited, data_test("unique", bins, "kg", status="fail"))
    routes = [{"owner": name, "email_to": f"{name}@example.com"} for name in ("audit", "store")]
    configure(tmp_path, history="history", notify={"routes": routes})
    done = cli("notify", "shop", "--dry-run")
    audit, store = done.out.split("To store@example.com")
    assert ("Owner of the test: Audit" in audit, "unique" in audit, "matches nothing" in done.err) == (
        True,
        False,
        False,
    )
    assert ("not_null" in store, "unique" in store) == (True, True)


@pytest.mark.parametrize(
    ("generic", "config", "words"),
    [
        ("not_null", {}, "2 rows"),
        ("accepted_values", {}, "2 values"),
        ("not_null", {"fail_calc": "sum(kg)"}, "2 results"),
        ("custom", {}, "2 results"),
    ],
)
def test_failures_are_called_rows_only_if_they_are(cli, tmp_path, generic, config, words):
    sacks = model("sacks", columns=["kg"], status="success")
    write(tmp_path / "shop", sacks, data_test(generic, sacks, "kg", config=config, status="fail", failures=2))
    assert f"fails on {words}" in cli("notify", "shop", "--history", "history", "--dry-run").out
    assert f"fail, on {words}" in cli("show", "sacks", "shop").out


def test_a_packages_test_belongs_to_the_model_that_replaces_its_own(cli, tmp_path):
    farms, loads = (model(name, columns=["id"], status="success") for name in ("farms", "loads"))
    test = data_test("relationships", loads, "id", to=(farms, "id"), status="fail")
    write(tmp_path / "shop", farms, loads, test | {"attached_node": "model.kit.loads", "package_name": "kit"})
    health = {node.name: node.health for node in site_of("shop").catalog.nodes.values()}
    assert (health["farms"].status, health["loads"].status, health["loads"].columns_at_risk) == (
        "ok",
        "failing",
        ("id",),
    )


def test_the_assistant_gets_the_all_clear_and_hears_of_a_stopped_job(cli, tmp_path):
    now = datetime.now(UTC)

    def summary(target, *runs):
        for at, statuses in runs:
            write_night(tmp_path, at, statuses)
            cli("record", "shop", "--history", target)
        return what_is_wrong(site_of("shop", history=target)).summary

    assert summary("well", (now, NIGHTLY)).startswith("All 4 tables were built and 2 tests passed, ")
    stopped = summary("stopped", (now - timedelta(days=3), NIGHTLY), (now, HOURLY))
    assert stopped.startswith("3 of 4 results are three days old")
