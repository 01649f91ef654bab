"""How pages, exports, rankings and alerts show who queries a table."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from catalog.model.addresses import UNUSED, node_page
from catalog.query import Query
from catalog.query.favourites import most_used
from catalog.query.problems import problems
from catalog.query.undescribed import first_to_describe
from catalog.query.usage import rounded_down, use_in_words
from catalog.read.usage import StoredJoin
from tests.fixtures import outputs
from tests.fixtures.artifacts import model, seed
from tests.fixtures.everything_dbt import NOW
from tests.fixtures.everything_usage import METABASE, PEOPLE, reads
from tests.fixtures.queried_shop import MODE, orders

pytestmark = pytest.mark.slow


def test_exports_tell_none_from_unknown(everything):
    folder = everything.main.folder / "exports"
    tables = outputs.keyed(outputs.read_csv(folder / "tables.csv"), "id")
    counts = {id_: (row["queries"], row["readers"]) for id_, row in tables.items()}
    assert counts["model.shop.orders"] == ("313", "5")
    assert counts["model.shop.old_orders"] == ("0", "0")
    assert counts["seed.shop.countries"] == ("", "")


def test_three_answers(shop):
    entries = [orders(), seed("rates", columns=["rate"])]
    found = [reads("main.orders", METABASE, 130, [1], "amount")]
    site = shop(entries, found, days=6, untraced={"db.main.rates": 2, "db.main.orders": 1}).main.site

    def said(name):
        node, column = site.query.find_column(name)
        return use_in_words(site.catalog, node, column or "")

    assert said("orders") == "Queried 130 times in the 7 days covered, up to 4 Mar 2026, by Metabase."
    assert said("staged").startswith("Nobody queried it directly in the 7 days covered")
    assert said("staged").endswith("3 queries in the warehouse could not be traced.")
    assert said("rates").startswith("It is not known")
    assert said("orders.note").startswith("It is not known who queries it. 1 query on its table could not be traced")


def test_without_sight_every_output_names_the_grant(shop):
    project = shop([orders()], [], days=0, problem="Ask for pg_read_all_stats.")
    folder = project.main.folder
    page = outputs.read_html_page(folder, node_page("model.shop.orders"))["usage"]
    for text in (
        str(page),
        (folder / UNUSED).read_text(),
        project.main.show("orders"),
        project.run("impact", "orders").out,
    ):
        assert "Ask for pg_read_all_stats." in text and "Nobody queried" not in text and "not read in" not in text


def test_a_project_without_usage_shows_none(project_with):
    view = project_with(()).main
    assert not [path for path in view.folder.rglob("*") if "usage" in path.name or "unused" in path.name]
    assert "data-usage" not in (view.folder / node_page("model.shop.orders")).read_text(encoding="utf-8")
    assert "Quer" not in view.show("orders")


def test_a_new_day_rewrites_no_page_and_no_search_file(shop):
    def built(queries, end):
        found = [
            reads("main.orders", PEOPLE, queries, [queries], "amount"),
            reads("main.staged", MODE, queries, [1], "id"),
        ]
        join = StoredJoin("db.main.orders", ("id",), "db.main.staged", ("id",), queries)
        folder = shop([orders()], found, joins=[join], end=end).main.folder
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before, after = built(130, NOW), built(171, NOW + timedelta(1))
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    allowed = ("catalog-data/usage/", "browse/unused", "browse/downloads", "exports/", ".catalog-site.json")
    assert {path for path in changed if not path.startswith(allowed)} == {
        "model/shop/orders.csv",
        "model/shop/staged.csv",
    }
    assert any(path.startswith(allowed[0]) for path in changed)


@pytest.mark.parametrize("used", ["orders_a", "orders_b"])
def test_rankings_follow_use(shop, used):
    entries = [
        model(name, "select 1 as total", columns=["total"], status="error", description="Sales.")
        for name in ("orders_a", "orders_b")
    ]
    found = [reads(f"main.{one['name']}", PEOPLE, 300 if one["name"] == used else 4, [1], "total") for one in entries]
    published = shop(entries, found).main.site.catalog
    query = Query(published)
    assert most_used(query, 2)[0].name == used
    assert problems(published)[0].node.name == used
    assert first_to_describe(published)[0].node.name == used
    assert used in str(query.search("sales").hits[0])


def test_counts_are_rounded_down_to_steps():
    assert [rounded_down(count) for count in (0, 1, 4, 5, 19, 20, 99, 100, 4999)] == [0, 1, 2, 5, 10, 20, 50, 100, 2000]


def test_a_developers_artifacts_are_told_why_they_have_no_usage(shop):
    project = shop([orders()], [reads("main.orders", PEOPLE, 3, [1], "amount")])
    assert "other schemas" not in project.run("build").err
    for file in (project.root / "old/target").glob("*.json"):
        file.write_text(file.read_text(encoding="utf-8").replace("main", "dbt_dev"), encoding="utf-8")
    assert "Use production's artifacts" in project.run("build").err
    assert "not known who queries it. Usage was collected for models in other" in project.run("impact", "orders").out
    for command in (["impact", "orders"], ["check"], ["diff", "old", "old"]):
        assert "other schemas" not in project.run(*command, expect=None).err


def test_an_alert_says_who_queries_the_table(shop):
    entries = [orders(status="error")]
    project = shop(entries, [reads("main.orders", METABASE, 130, [1], "amount")], options={"history": "history"})
    assert "Queried 130 times in the 30 days to 4 Mar 2026, by Metabase" in project.run("notify", "--dry-run").out


def test_a_join_that_only_queries_make(shop):
    join = StoredJoin("db.main.orders", ("note",), "db.main.rates", ("rate",), 57)
    view = shop([orders(), seed("rates", columns=["rate"])], [reads("main.orders", PEOPLE, 57, [1])], joins=[join]).main
    [step] = view.ask("join", from_table="orders", to_table="rates")["paths"]["items"][0]["steps"]
    assert step["observed"] == "Observed in the query history: 57 queries in 30 days"
    assert step["rows"].startswith("There may be several")


def test_a_table_s_page(everything, open_tab):
    tab = open_tab(viewport={"width": 375, "height": 700})
    page = tab.page
    page.clock.set_fixed_time(NOW + timedelta(1))
    page.goto((everything.main.folder / node_page("model.shop.orders")).as_uri())
    expect(page.locator(".cat-headline")).to_contain_text("313 queries by 5 readers in 30 days; last read yesterday")
    expect(page.locator("#column-order_id")).to_contain_text("73 queries by 3 people")
    expect(page.locator("#column-status")).to_contain_text("Not queried")
    expect(page.locator(".cat-columns thead")).to_contain_text("Description and use")
    expect(page.locator(".cat-usage .cat-chart-bars i")).to_have_count(30)
    expect(page.locator(".cat-joins")).to_contain_text("in the query history: 5 queries in 30 days")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.clock.set_fixed_time(NOW + timedelta(90))
    page.reload()
    expect(page.locator(".cat-headline")).to_contain_text("in 30 days, up to 4 Mar 2026; last read on 4 Mar 2026")
    page.locator(".cat-readers").get_by_role("link", name="Sales board").click()
    expect(page.locator("h1")).to_have_text("Sales board")
    assert tab.errors == []
