"""No page says that all is well, or shows green, without recent evidence."""

import csv
import re
import shutil
from datetime import timedelta

import pytest

from catalog.cli import main
from tests.fixtures.artifacts import exposure, model, run_results_json, save, singular_test, write
from tests.fixtures.runs import ORDERS, UNIQUE, hour, write_run

ALL_CLEAR = "cat-overview"
GREEN_THINGS = """() => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = "var(--cat-ok)";
  const green = getComputedStyle(probe).color;
  return [...document.querySelectorAll(".cat-badge, .cat-trust strong, .cat-x-status")]
    .filter((one) => [getComputedStyle(one).color, getComputedStyle(one).fill].includes(green))
    .map((one) => one.textContent);
}"""
PAGES = {
    "model/shop/orders.html": 5,
    "source/shop/raw.payments.html": 2,
    "browse/kind/model.html": 2,
    "browse/health.html": 2,
    f"browse/lineage.html#node={ORDERS}": 3,
}
WELL = {"payments": "pass", "orders": "success", "report": "success", "unique": "pass"}


def text_of(path):
    return " ".join(re.sub(r"<[^>]+>", " ", path.read_text(encoding="utf-8")).split())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("well")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["build", str(write_run(folder, 0, columns=["id"], **WELL))]) == 0
    return folder / "site"


@pytest.fixture
def look(open_tab, serve):
    def look(site, now):
        """Gives a function from a page to what is green on it, and its text."""
        address, page = serve(site), open_tab().page
        page.clock.set_fixed_time(now)

        def at(path, least=0, says=""):
            page.goto(address + path, wait_until="networkidle")
            # On a busy machine the network falls idle before the scripts have dated the statuses.
            page.wait_for_function(f"() => ({GREEN_THINGS})().length >= {least}", polling=100)
            page.locator(".cat-page", has_text=says).wait_for()
            return page.evaluate(GREEN_THINGS), page.locator(".cat-page").text_content()

        return at

    return look


def test_green_lasts_only_while_results_are_recent(site, look):
    today, later = look(site, hour(1)), look(site, hour(0) + timedelta(days=3))
    for path, least in PAGES.items():
        assert len(today(path, least)[0]) >= least, path
        green, text = later(path, says="3 days ago")
        assert (green, "3 days ago" in text) == ([], True), path


def test_nothing_is_green_if_the_run_data_does_not_load(site, look, tmp_path):
    shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("runs"))
    at = look(tmp_path / "site", hour(1))
    assert [at(path)[0] for path in PAGES if "health" not in path] == [[]] * 4


def test_a_skip_and_an_untested_build_are_not_green(cli, look, tmp_path):
    cli("record", write_run(tmp_path, 0, **WELL), "--history", "history")
    cli("build", write_run(tmp_path, 20, orders="success", report="skipped"), "--history", "history")
    at = look(tmp_path / "site", hour(21))
    green, text = at("model/shop/orders.html", least=1)
    assert (green, "its tests have not run since it was built" in text) == (["built"], True)
    green, text = at("model/shop/report.html", says="21 hours ago")
    assert green == []
    assert re.search(r"it was skipped in the latest run\.\s+Its data is from .{10,25}\(21 hours ago\)", text)
    assert "skipped 1 hour ago · last ran 21 hours ago" in text and "skipped skipped" not in text
    green, text = at("browse/kind/model.html", says="unknown, skipped")
    assert (green, "unknown, tests not run" in text, "unknown, skipped" in text) == ([], True, True)


def test_an_audience_is_told_what_is_at_risk_but_not_why(cli, tmp_path):
    secret = model("secret", status="error")
    mart = model("mart", parents=[secret], status="success")
    folder = write(tmp_path / "in", secret, mart, exposure("cash", [mart]))
    cli("build", folder, "--select", "mart+")
    for page in ("index.html", "browse/health.html"):
        text = text_of(tmp_path / "site" / page)
        assert "at risk mart because something upstream that is not in this catalog is failing" in text
        assert "Reaches 1 item downstream , including cash" in text
        assert ("secret" in text, text.count("because")) == (False, 1)
        assert ALL_CLEAR not in (tmp_path / "site" / page).read_text(encoding="utf-8")


def test_a_failed_hook_and_a_test_of_no_table_are_no_all_clear(cli, tmp_path):
    folder = write(tmp_path / "in", model("orders"), singular_test("alone"))
    results = {ORDERS: "success", "test.shop.alone": "fail", "operation.shop.shop-on-run-end-0": "error"}
    save(folder / "run_results.json", run_results_json(results))
    cli("build", folder)
    for page in ("index.html", "index.md", "browse/health.html", "browse/health.md"):
        text = text_of(tmp_path / "site" / page).replace("\\", "")
        assert "failed in an on-run-end hook" in text
        assert "1 test that belongs to no table failed" in text
        assert "was built" not in text


def test_an_all_clear_says_what_it_leaves_out(cli, tmp_path):
    cli("build", write_run(tmp_path, 0, orders="success"))
    text = text_of(tmp_path / "site/index.html")
    assert "1 of 2 tables was built" in text
    assert "There is no build result for 1 table. 1 test has not run since the build." in text
    assert "cat-trust-ok" not in (tmp_path / "site/index.html").read_text(encoding="utf-8")


def test_the_count_downstream_leads_to_what_it_counts(cli, open_tab, serve, tmp_path):
    cli("build", write_run(tmp_path, 0, payments="error"))
    page = open_tab().page
    page.goto(serve(tmp_path / "site") + "index.html")
    page.get_by_role("link", name="3 items downstream").click()
    page.locator(".cat-downstream").wait_for()
    assert page.locator(".cat-downstream .cat-chip").all_inner_texts() == ["orders", "report", "sales"]


def test_exports_say_what_a_status_does_not_cover(cli, tmp_path):
    cli("record", write_run(tmp_path, 0, **WELL), "--history", "history")
    cli("build", write_run(tmp_path, 1, orders="success"), "--history", "history")

    def row(name, id_):
        with (tmp_path / "site/exports" / name).open(encoding="utf-8-sig", newline="") as file:
            return next(row for row in csv.DictReader(file) if row["id"] == id_)

    assert [row("tables.csv", ORDERS)[key] for key in ("health", "health_caveat")] == ["unknown", "tests not run"]
    assert row("tests.csv", UNIQUE)["caveat"] == "not run since the build"
