"""Health on the pages: what is in the HTML, what scripts fill in, and what a new run leaves alone."""

import re
from datetime import timedelta

import pytest

from catalog.cli import main
from catalog.enrich.health import add_health
from catalog.enrich.history import add_history
from catalog.render.pages.health import health_pages
from catalog.render.pages.trust import trust_of
from catalog.render.site import Site
from catalog.render.templating import render_html, render_markdown
from catalog.settings import Settings
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import data_test, model, read, read_inputs, singular_test, source
from tests.fixtures.runs import hour, write_run

ORDERS_PAGE = "model/shop/orders.html"


def site_of(*entries):
    return Site(add_health(read(*entries)), Settings(), "Shop")


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Hour 39 of a project whose test was flaky and now fails, and whose source is late."""
    folder = tmp_path_factory.mktemp("trust")
    for number in range(40):
        artifacts = write_run(
            folder,
            number,
            payments="error" if number > 37 else "pass",
            orders="success",
            report="success",
            unique="fail" if number in (20, 25) or number > 35 else "pass",
            columns=["id", "<b>total"] if number > 30 else ["id"],
            rows=1000 + number,
        )
        add_history(read_inputs(artifacts), str(folder / "history"), Reporter())
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["build", str(artifacts), "--history", "history"]) == 0
    return folder / "site"


def open_at(open_tab, address, now, **options):
    tab = open_tab(timezone_id="UTC", **options)
    tab.page.clock.set_fixed_time(now)
    tab.page.goto(address)
    tab.page.locator(".cat-when").first.wait_for()
    return tab


def test_scripts_fill_in_times_and_history(site, open_tab, serve):
    tab = open_at(open_tab, serve(site) + ORDERS_PAGE, hour(41))
    page = tab.page
    line = page.locator(".cat-trust").inner_text()
    assert "Failing: it fails a test of id. Since 2 Mar 2026, 12:00 (5 hours ago) · checked 2 hours ago" in line
    for summary in page.locator(".cat-checks summary").all():
        summary.click()
    checks = page.locator(".cat-checks").inner_text()
    for expected in ("3 values", "failing since 2 Mar 2026, 12:00", "1 flaky", "1,039 rows", "<b>total added"):
        assert expected in checks
    assert page.locator(".cat-tests .cat-strip").get_attribute("aria-label") == "Recent runs: 24 passed, 6 failed"
    assert page.locator(".cat-chart-bars i").count() == 2 * 30
    assert page.locator(".cat-old").count() == 0
    assert tab.accessibility_violations() == []
    tab.assert_clean()


def test_old_results_look_old(site, open_tab):
    page = open_at(open_tab, (site / "source/shop/raw.payments.html").as_uri(), hour(39) + timedelta(days=9)).page
    line = page.locator(".cat-trust-old").inner_text()
    assert "it is two days late" in line
    assert "checked 9 days ago: this may be out of date" in line


def test_the_health_page_is_accessible_and_fits_a_phone(site, open_tab):
    tab = open_at(open_tab, (site / "browse/health.html").as_uri(), hour(40), viewport={"width": 390, "height": 800})
    assert tab.page.locator(".cat-page h2").all_inner_texts()[:5] == [
        "What is wrong now", "Freshness", "Slowest models", "Critical path", "Coverage",
    ]  # fmt: skip
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.accessibility_violations() == []


def test_without_scripts_a_page_has_its_status_and_leads_to_the_dates(site):
    html = (site / "exposure/shop/sales.html").read_text(encoding="utf-8")
    assert "At risk: orders fails a test of id . When? Path: orders → report → here" in words(html)
    assert "Failing since 2 Mar 2026, 12:00 UTC" in words((site / "browse/health.html").read_text(encoding="utf-8"))


def test_a_new_run_with_the_same_outcomes_changes_no_page_of_a_node(cli, tmp_path):
    def build(number):
        folder = write_run(
            tmp_path, number, payments="error", orders="success", unique="fail", columns=["id"], rows=number
        )
        assert cli("build", folder, "--history", "history").code == 0
        return {path: path.read_bytes() for path in (tmp_path / "site").glob("*/shop/*")}

    first = build(1)
    assert len(first) > 8
    assert build(100) == first


def test_a_long_path_and_a_long_list_of_tests_are_capped():
    chain = [model("m0", status="error")]
    for number in range(1, 50):
        chain.append(model(f"m{number}", parents=[chain[-1]]))
    tests = [data_test("not_null", chain[-1], f"c{n}", status="warn" if n == 249 else "pass") for n in range(250)]
    site = site_of(*chain, *tests)
    trust = trust_of(site, site.catalog.nodes["model.shop.m49"])
    assert [step.title for step in trust.path] == ["m45", "m46", "m47", "m48"]
    assert (trust.cause.title, trust.steps_left_out) == ("m0", 44)
    assert (trust.tests[0].status, trust.tests_in_view, trust.more_tests) == ("warn", 1, 50)


def test_the_health_page_orders_by_reach_and_keeps_names_as_text():
    narrow, wide = model("a_narrow", status="error"), source("wide", status="error", meta={"owner": "<i>Ops|x"})
    children = [model(f"child{number}", parents=[wide]) for number in range(2)]
    (page,) = health_pages(site_of(narrow, wide, *children, singular_test("of_no_table", status="fail")))
    html, markdown = render_html(page), render_markdown(page)
    for text in (html, markdown):
        assert text.index("raw.wide") < text.index("narrow") < text.index("of_no_table")
    assert "Owner: &lt;i&gt;Ops|x" in html
    assert "<i>" not in markdown.replace("\\<", "")


def test_no_results_is_not_all_well():
    (page,) = health_pages(site_of(model("orders")))
    assert "This is not known" in render_html(page)


def test_markdown_stays_the_same_over_a_days_runs(tmp_path):
    def markdown(number):
        folder = write_run(tmp_path, number, payments="pass", orders="success", unique="fail")
        (page,) = health_pages(Site(add_health(read_inputs(folder)), Settings(), "Shop"))
        return render_markdown(page)

    assert markdown(2) == markdown(9) != markdown(30)
