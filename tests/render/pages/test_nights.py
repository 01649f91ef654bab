"""What a reader sees in a browser after a sequence of nights."""

import re

import pytest

from tests.fixtures.nights import HOURLY, NIGHTLY, OPTIONS, night, rows_of, write_night
from tests.render.pages.test_all_clear import GREEN_THINGS

HOME, HEALTH, SALES = "index.html", "browse/health.html", "exposure/shop/sales.html"
ORDERS, EVENTS = "model/shop/orders.html", "source/shop/raw.events.html"


@pytest.fixture
def replay(cli, tmp_path):
    """Records a night for each share of its rows that `origin` has."""

    def replay(shares, origin="orders", statuses=NIGHTLY, first=0):
        for number, share in enumerate(shares, first):
            write_night(tmp_path, night(number), statuses, rows_of(1000, origin, share))
            assert cli("record", *OPTIONS).code == 0

    return replay


@pytest.fixture
def read(cli, open_tab, tmp_path):
    """Builds the site, and gives a function that waits for a page to say something, and gives what is green on it."""

    def read(now):
        assert cli("build", *OPTIONS).code == 0
        tab = open_tab(timezone_id="UTC")
        tab.page.clock.set_fixed_time(now)

        def says(path, *patterns, within=".cat-trust:visible", count=None):
            tab.page.goto((tmp_path / "site" / path).as_uri())
            for pattern in patterns:
                tab.page.locator(within, has_text=re.compile(pattern.replace(" ", r"\s+"))).first.wait_for()
            assert count in (None, tab.page.locator(within).count())
            assert tab.errors == []
            return " ".join(tab.page.evaluate(GREEN_THINGS))

        return says

    return read


@pytest.mark.parametrize(("share", "rows"), [(0.5, 500), (0, 0)])
def test_lost_rows_warn_for_as_long_as_they_last_and_reach_the_dashboard(replay, read, share, rows):
    replay([1] * 7 + [share] * 5)
    says, fault = read(night(11, 7)), f"has {rows} rows; usually about 1,000"
    says(ORDERS, rf"Warning: it {fault}\. Since 9 Mar 2026, 02:00 \(4 days ago\) · checked 7 hours ago")
    assert says(SALES, rf"Warning: orders {fault}\. Since 9 Mar", "Path: orders → daily → here") == ""


def test_six_steady_nights_are_enough_and_a_halved_source_is_one_problem(replay, read):
    replay([1] * 6 + [0.5], "events")
    says = read(night(6, 7))
    for path in (HOME, HEALTH):
        facts = "warning raw.events has 500 rows", "4 items downstream, including sales", "result: daily, orders"
        says(path, *facts, "Since 8 Mar 2026", within=".cat-problems > li", count=1)
    says(ORDERS, "Warning: raw.events has 500 rows", "Path: raw.events → staged → here", "this table has 500 rows")


def test_a_repair_is_a_recovery(replay, read):
    replay([1] * 28 + [0.5] * 9 + [1])
    says = read(night(37, 7))
    assert "OK" in says(ORDERS, "OK: it was built", r"Recovered\. Since 8 Apr 2026.*usual number of rows again")
    says(HOME, "All 4 tables were built")


def test_a_failure_upstream_does_not_hide_a_tables_own_warning(replay, read):
    replay([1] * 7 + [0.5])
    replay([0.5], statuses=NIGHTLY | {"filled": "fail"}, first=8)
    says = read(night(8, 7))
    says(ORDERS, r"At risk: staged fails a test of id\. Since 10 Mar", r"this table has 500 rows; usu.*Since 9 Mar")
    says(HOME, "failing staged fails a test", "warning orders has 500 rows", within=".cat-problems > li", count=2)


def test_an_hourly_job_does_not_hide_that_the_nightly_one_died(replay, read, tmp_path):
    replay([1] * 2)
    write_night(tmp_path, night(4), HOURLY)
    today, later = read(night(4, 0.01)), read(night(5))
    for path in (HOME, HEALTH):
        assert "built" not in today(path, "3 of 4 results are three days old", count=1)
    later(HOME, "3 of 4 results are four days old", count=1)
    assert "3 of 4 results are three days old" in (tmp_path / "site/browse/health.md").read_text(encoding="utf-8")


def test_a_weekly_model_is_old_only_when_it_is_overdue(replay, read):
    nightly = {name: status for name, status in NIGHTLY.items() if name != "prices"}

    def run(*nights):
        for number in nights:
            replay([1], statuses=NIGHTLY if number in (0, 7) else nightly, first=number)

    run(0, 7, 11, 12)
    says = read(night(12, 7))
    assert "All 4 tables" in says(HOME, "All 4 tables were built.*7 hours ago", within=".cat-overview:visible")
    says(HOME, "1 result is from a job that runs less often", within="body")
    run(17)
    read(night(17, 7))(HOME, "1 of 4 results is 10 days old", within="[data-results]:visible")


def test_dbt_build_alone_gives_a_green_all_clear_until_it_is_old(read, tmp_path):
    write_night(tmp_path, night(0))
    says, clear = read(night(0, 7)), "All 4 tables were built and 2 tests passed, 7 hours ago."
    for path in (HOME, HEALTH):
        assert clear in says(path, clear, count=1)
        says(path, "2 sources have no tests or freshness rule", "1 ephemeral model runs only", within="p.cat-muted")
    says(EVENTS, "it has no tests or freshness rule, so there is nothing to check")
    assert read(night(3))(HOME, "All 4 results are three days old", count=1) == ""


@pytest.mark.parametrize("good_nights", [0, 1])
def test_a_model_that_was_fixed_with_dbt_run_awaits_its_tests(replay, read, tmp_path, good_nights):
    replay([1] * good_nights)
    replay([1], statuses=NIGHTLY | {"orders": "error", "unique": "skipped", "daily": "skipped"}, first=1)
    write_night(tmp_path, night(1, 6), {"orders": "success"})
    says = read(night(1, 7))
    says(ORDERS, r"its build succeeded, but its tests have not run since it was built\. As of 3 Mar 2026, 08:00")
    says(HOME, "daily was skipped", within=".cat-problems > li", count=1)
