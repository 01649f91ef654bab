"""Path and the explorer list what `catalog impact` does, each node for the same reason."""

import random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from catalog import pipeline
from catalog.commands.impact.report import report
from catalog.query import Query
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import exposure, metric, model, semantic_model, snapshot, source
from tests.fixtures.small_sites import build_small_site

# Waits inside the page, since a round trip for each step would take most of the test's time.
LISTED = """async ([hash, column]) => {
    const list = document.querySelector(".cat-path");
    location.hash = hash;
    const isDone = () => {
        const now = document.querySelector(".cat-path");
        return now && now !== list && !document.querySelector("[aria-busy=true]");
    };
    for (const start = Date.now(); !isDone(); await new Promise(resolve => setTimeout(resolve, 5))) {
        if (Date.now() - start > 20000) throw new Error(`No path for ${column}`);
    }
    const items = [...document.querySelectorAll(".cat-affected li")];
    return Object.fromEntries(items.map(item => [item.dataset.id, item.parentElement.dataset.reason]));
}"""


def query_of(folder):
    return Query(pipeline.load_lineage(Setup(Settings(inputs=(str(folder),)), Reporter())))


def impact_of(query, node, column):
    found = report(query, node, column)
    return {item.id: item.reason for item in (*found.models, *found.metrics, *found.exposures, *found.others)}


def columns_of(query):
    return [(node, column.name) for node in query.catalog.tables() for column in node.columns]


def sample_of(query, size):
    """Half are columns that something depends on, which in a real project few sources' are."""
    columns = columns_of(query)
    random.Random(1).shuffle(columns)
    used = (one for one in columns[size // 2 :] if impact_of(query, *one))
    return columns[: size // 2] + [next(used) for _ in range(size // 2)]


def assert_agrees(open_tab, site, query, columns):
    """Gives the reasons that were seen."""
    tab = open_tab(site / "browse/lineage.html")
    reasons = set()
    for node, column in columns:
        listed = tab.page.evaluate(LISTED, [urlencode({"node": node.id, "column": column}), column])
        assert listed == impact_of(query, node, column), f"{node.id}.{column}"
        reasons.update(listed.values())
    tab.assert_clean()
    return reasons


def every_kind_of_use():
    raw = source("orders", columns=["id", "amount", "state", "note", "at", "buyer", "buyer.city"])
    orders = model("orders", "select id, amount, state, note, at, buyer from {orders}", parents=[raw])
    paid = model("paid", "select id from {orders} where state = 'paid'", parents=[orders])
    counted = model("counted", "select count(*) as n from {paid}", parents=[paid])
    snake = model("snake", parents=[orders], language="python", columns=["id"])
    sql = 'select o.id, o.amount, t.amount as before from {orders} o join "db"."main"."running" t on true'
    running = model("running", sql, parents=[orders], materialized="incremental", columns=["id", "amount", "before"])
    history = snapshot("history", "select id, at from {orders}", parents=[orders], config={"updated_at": "at"})
    semantic = semantic_model("orders", orders, measures=[{"name": "amount", "agg": "sum"}])
    total = metric("amount", parents=[semantic])
    twice = model("twice", "select amount * 2 as twice from {orders}", parents=[orders], config={"sort": "twice"})
    return [
        raw, orders, paid, counted, snake, running, history, semantic, total, twice,
        model("sorted", "select id from {orders} order by note", parents=[orders]),
        model("pairs", "select id from (select distinct id, amount from {orders}) o", parents=[orders]),
        model("earlier", "select before from {running}", parents=[running]),
        model("kept", "select id from {history}", parents=[history]),
        model("after_snake", parents=[snake]),
        model("by_hand", "select * from prod.main.counted"),
        model("both", "select twice + 1 as a, twice - 1 as b from {twice}", parents=[twice]),
        model("again", "select a * b as product from {both}", parents=[model("both")]),
        exposure("finance", [counted]),
        exposure("targets", [total]),
    ]  # fmt: skip


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return build_small_site(tmp_path_factory.mktemp("agrees"), every_kind_of_use())


def test_for_every_kind_of_use(small, open_tab):
    query = query_of(small.parent / "target")
    uses = (use for node in query.catalog.tables() for found in query.uses.by_column(node.id).values() for use in found)
    assert {use.kind for use in uses} >= {"carried", "field", "shape", "key", "option", "metric", "mention", "filter"}
    reasons = assert_agrees(open_tab, small, query, columns_of(query))
    assert reasons == {"value", "rows", "mention", "reads", "untraced"}


def test_on_the_demo(demo, demo_site, open_tab):
    query = query_of(demo)
    columns = dict.fromkeys([("gateway.payments", "status")]) | {(n.id, name): None for n, name in sample_of(query, 40)}
    reasons = assert_agrees(open_tab, demo_site, query, [(query.find(node), name) for node, name in columns])
    assert reasons >= {"value", "rows", "reads"}


@pytest.mark.parametrize("project", ["fivetran-netsuite", "flipside-flow", "nba-monte-carlo"])
def test_on_real_projects(corpus, project, cli, tmp_path, open_tab):
    assert cli("build", corpus / project).code == 0
    query = query_of(corpus / project)
    assert "value" in assert_agrees(open_tab, tmp_path / "site", query, sample_of(query, 40))


def test_path_follows_rows_to_the_dashboard_and_says_what_only_names_a_column(small, open_tab):
    page = open_tab(small / "model/shop/orders.html").page
    page.locator("#column-state .cat-path-open").click()
    goes_to = page.get_by_role("list", name="Goes to")
    for step in ("paid used in a filter", "counted its rows depend on it", "finance dashboard", "by_hand may use it"):
        expect(goes_to).to_contain_text(step)
    expect(page.locator(".cat-affected")).to_contain_text("A change to it affects 5 tables and 1 dashboard")
    page.locator("#column-note .cat-path-open").click()
    expect(page.get_by_role("list", name="Only mentions it")).to_have_text("sorted")


def test_an_input_that_was_listed_before_is_named_again(small, open_tab):
    page = open_tab(small / "model/shop/again.html").page
    page.locator("#column-product .cat-path-open").click()
    comes_from = page.get_by_role("list", name="Comes from")
    expect(comes_from.get_by_role("link", name="twice.twice")).to_have_count(2)
    expect(comes_from.get_by_role("link", name="raw.orders.amount")).to_have_count(1)
    expect(comes_from.locator("li").last).to_have_text("twice.twice calculated, see above")


def test_a_long_list_says_that_it_is_cut_and_can_be_finished(tmp_path, open_tab):
    raw = source("orders", columns=["id"])
    site = build_small_site(tmp_path, [raw, *(model(f"copy_{n}", parents=[raw]) for n in range(160))])
    page = open_tab(f"{site.as_uri()}/browse/lineage.html#node=source.shop.raw.orders&column=id").page
    expect(page.locator(".cat-affected")).to_contain_text("affects at least 150 tables")
    page.get_by_role("button", name="Find the rest").click()
    expect(page.locator(".cat-affected")).to_contain_text("affects 160 tables")
