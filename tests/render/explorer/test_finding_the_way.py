"""Seeing many nodes at once, typed selections, what is in view on opening, and the keyboard's place."""

from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from catalog.audience.selection.evaluate import Evaluator
from catalog.audience.selection.syntax import parse
from catalog.model.addresses import node_page
from tests.fixtures.artifacts import exposure, model, read_inputs, source
from tests.fixtures.small_sites import build_small_site

LAYERS = [f"stage_{n}_of_the_warehouse" for n in range(7)]
FORMULA = " + ".join(f"amount * {n}" for n in range(2, 30))
# In pixels, by how much any card or handle sticks out of the stage.
OVERHANG = """() => {
    const stage = document.querySelector(".cat-explorer-stage").getBoundingClientRect();
    const boxes = [...document.querySelectorAll(".cat-x-body, .cat-x-knob")].map(one => one.getBoundingClientRect());
    return Math.max(...boxes.flatMap(box =>
        [stage.left - box.left, box.right - stage.right, stage.top - box.top, box.bottom - stage.bottom]));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    raws = [source(f"feed_{n:02}", columns=["amount"]) for n in range(20)]
    chain = [model("hub", f"select {FORMULA} as total from {{feed_00}}", parents=raws, folder=LAYERS[0])]
    for layer in LAYERS[1:]:
        chain.append(model(f"table_in_{layer}", parents=[chain[-1]], folder=layer))
    aside = model("aside", parents=[chain[0]], folder=LAYERS[1])
    shortcut = model("shortcut", parents=[chain[1]], folder=LAYERS[2])
    entries = [*raws, *chain, aside, shortcut, exposure("board", [chain[-1], shortcut])]
    return build_small_site(tmp_path_factory.mktemp("way"), entries)


@pytest.fixture
def explore(site, open_tab):
    tabs = []

    def open_(folder=site, width=1440, **view):
        address = f"{folder.as_uri()}/browse/lineage.html#{urlencode(view)}"
        tabs.append(open_tab(address, viewport={"width": width, "height": 900}))
        drawn(tabs[-1].page)
        return tabs[-1].page

    yield open_
    for tab in tabs:
        tab.assert_clean()


def drawn(page):
    page.wait_for_selector(".cat-explorer-stage[aria-busy=false]")
    heads = page.locator(".cat-x-card:not(.cat-x-fold) .cat-x-head")
    return set(heads.evaluate_all("heads => heads.map(head => head.dataset.key)"))


def select(page, text):
    page.get_by_label("Selection").fill(text)
    page.keyboard.press("Enter")
    return drawn(page)


def test_all_upstream_and_downstream_take_one_click_each(explore):
    page = explore(node=f"model.shop.table_in_{LAYERS[3]}")
    page.get_by_role("button", name="All upstream").press("Enter")
    assert {f"source.shop.raw.feed_{n:02}" for n in range(12)} <= drawn(page)
    expect(page.get_by_role("link", name="raw.feed_")).to_have_count(20)
    expect(page.locator(".cat-explorer-hint")).to_contain_text("23 items upstream: 15 drawn")
    expect(page.get_by_role("button", name="All upstream", pressed=True)).to_be_focused()
    page.get_by_role("button", name="All downstream").click()
    assert len(drawn(page)) == 20
    page.reload()
    assert len(drawn(page)) == 20


def test_a_fold_adds_all_that_its_filter_leaves(explore):
    page = explore(node="model.shop.hub")
    page.get_by_role("button", name="14 more").click()
    page.keyboard.type("feed_1")
    page.get_by_role("button", name="Add all 10").click()
    assert sum(id_.startswith("source") for id_ in drawn(page)) == 16


def test_the_path_between_two_nodes_has_every_way_and_nothing_else(explore):
    page = explore(node="exposure.shop.board")
    page.get_by_role("button", name="Path to").click()
    page.get_by_label("Filter", exact=True).fill("hub")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("From hub to board")
    chain = {f"model.shop.table_in_{layer}" for layer in LAYERS[1:]}
    assert drawn(page) == {"model.shop.hub", *chain, "model.shop.shortcut", "exposure.shop.board"}
    apart = explore(node="model.shop.aside", to="exposure.shop.board")
    expect(apart.get_by_role("alert")).to_contain_text("Neither feeds the other")


def test_a_typed_selection_lists_what_the_command_line_selects(explore, demo, demo_site):
    catalog, page = read_inputs(demo), explore(demo_site)
    tag = min(tag for node in catalog.tables() for tag in node.tags)
    for text in (
        "+fct_orders", "2+fct_orders+1", "@lnd_payments", f"tag:{tag}", "source:gateway+", "source:shop.order*",
        "lnd_payments+,+monthly_revenue", "customers payments", "lnd_*", "dim_customers", "dim_customers.v1",
        "jewellery.marts", "marts.*", "models/marts", "path:models/*/finance", "fct_orders.sql", "+exposure:sales*",
        "metric:*", "config.materialized:incremental", "resource_type:seed", "package:this,access:public",
    ):  # fmt: skip
        wanted = Evaluator(catalog).ids(parse(text)) & catalog.nodes.keys()
        assert wanted, text
        assert select(page, text) <= wanted, text
        listed = page.locator(".cat-table a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
        assert sorted(listed) == sorted(f"../{node_page(id_)}" for id_ in wanted), text


def test_an_undeclared_parent_is_drawn_as_such_and_not_selected(explore, tmp_path):
    up = model("up", columns=["id"])
    site = build_small_site(tmp_path, [up, model("by_ref", parents=[up]), model("by_name", "select * from db.main.up")])
    page = explore(site, node="model.shop.up")
    expect(page.locator(".cat-x-undeclared")).to_have_attribute("data-to", "model.shop.by_name")
    expect(page.locator(".cat-explorer-hint")).to_contain_text("undeclared")
    expect(page.get_by_role("cell", name="by_name (undeclared), by_ref")).to_be_visible()
    for text, names in (("up+", ["up", "by_ref"]), ("+by_name", ["by_name"]), ("@by_name", ["by_name"])):
        assert select(page, text) == {f"model.shop.{name}" for name in names}, text


def test_a_selection_forgives_a_pasted_command_and_explains_a_fault(explore):
    page = explore()
    assert select(page, 'dbt build -s "1+aside" --exclude aside') == {"model.shop.hub"}
    assert select(page, "RAW.Feed_03") == {"source.shop.raw.feed_03"}
    for text, message in {
        "short": "Nothing matches “short”. Try shortcut.",
        "hub tag:<b>": "Nothing matches “tag:<b>”",
        "hub, aside": "with no space",
        "state:modified": "“state:” cannot be used here",
        "+": "names nothing",
        "hub,aside": "Nothing is left",
        "[z-a]": "runs backwards",
    }.items():
        select(page, text)
        expect(page.get_by_role("alert")).to_contain_text(message)


@pytest.mark.parametrize("width", [390, 1024, 1440])
def test_the_whole_project_is_in_view_and_readable(explore, width):
    page = explore(width=width)
    assert len(drawn(page)) > 2
    lefts = page.locator(".cat-x-body").evaluate_all("cards => cards.map(card => card.getBBox().x)")
    assert (len(set(lefts)) == 1) == (width == 390), "only a phone has one card under another"
    assert page.evaluate(OVERHANG) <= 0
    assert page.locator(".cat-x-title").first.evaluate("text => text.getCTM().a * 14") >= 12
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_node_opens_with_as_many_steps_as_fit_and_its_link_keeps_them(explore, open_tab):
    narrow, wide = (explore(width=width, node=f"model.shop.table_in_{LAYERS[4]}") for width in (900, 1440))
    assert narrow.evaluate(OVERHANG) <= 0
    assert wide.evaluate(OVERHANG) <= 0
    assert drawn(narrow) < drawn(wide)
    narrow.evaluate("navigator.clipboard.writeText = async () => {}; 0")
    narrow.get_by_role("button", name="Copy link").click()
    assert drawn(open_tab(narrow.url).page) == drawn(narrow)


def test_a_saved_picture_has_a_title_a_key_and_whole_formulas(explore):
    page = explore(node="model.shop.hub", column="total")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save SVG").click()
    texts = [one.text for one in ElementTree.parse(download.value.path()).iter("{http://www.w3.org/2000/svg}text")]
    assert texts[0] == "hub.total"
    assert {"Carries the value", "sources"} <= set(texts)
    assert FORMULA.replace(" ", "") in "".join(texts).replace(" ", "")


def test_a_card_on_a_path_has_the_health_that_it_has_elsewhere(explore, demo_site):
    def pill(**view):
        page = explore(demo_site, node="source.jewellery.gateway.payments", **view)
        return page.locator(".cat-x-focus .cat-x-pill").evaluate("one => getComputedStyle(one).fill")

    assert pill(column="status") == pill()


def test_skipping_to_the_content_adds_no_step_and_a_breadcrumb_keeps_the_focus(explore):
    page = explore(node="model.shop.hub", column="total")
    before = page.evaluate("[history.length, location.hash]")
    page.get_by_role("link", name="Skip to the content").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    assert page.evaluate("[history.length, location.hash]") == before
    page.get_by_role("link", name="Whole project").press("Enter")
    expect(page.get_by_role("heading", name="Whole project")).to_be_focused()
