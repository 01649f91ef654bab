"""Folds, very large pictures, and loaders that report no columns."""

import uuid

import pytest
from playwright.sync_api import expect

from catalog.model.outside import LastRun, OutsideColumn, OutsideEdge, OutsideNode, TableName, table_node
from catalog.support.frozen import replace
from tests.fixtures.artifacts import model, source
from tests.fixtures.events import MIDNIGHT
from tests.fixtures.outside import save_collected
from tests.fixtures.small_sites import build_small_site

CHARTS = 16


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    land = OutsideNode("job.a.land", "job", "land", "Spark", "job", last_run=LastRun("error", MIDNIGHT))
    file = OutsideNode("dataset.s3.lake/in", "dataset", "in", "S3 lake", "file", parents=(land.id,))
    load = OutsideNode("job.a.load", "job", "load", "Airflow", "task", parents=(file.id,))
    table = replace(table_node(TableName("", "raw", "orders")), parents=(load.id,), gaps=("No columns.",))
    charts = [
        OutsideNode(
            f"visual.q.{uuid.uuid5(uuid.NAMESPACE_URL, str(n))}",
            "visual",
            f"Chart {n}",
            type="bar chart",
            columns=(OutsideColumn("id"),) if n else (),
            edges=(OutsideEdge(table.id, "id", "id", "copy") if n else OutsideEdge(table.id, "id", "", "filter"),),
        )
        for n in range(CHARTS)
    ]
    save_collected(folder / "c", land, file, load, table, *charts)
    wide = source("wide", columns=["id"])
    copies = [model(f"copy_{n}", parents=[wide]) for n in range(150)]
    # In the opposite order, so that the first cards of two ranks are not each other's neighbours.
    seconds = [model(f"second_{n}", parents=[copies[-1 - n]]) for n in range(40)]
    chain = [source("deep", columns=["id"])]
    for n in range(25):
        chain.append(model(f"step_{n}", parents=[chain[-1]]))
    entries = [*chain, source("orders", columns=["id"]), wide, *copies, *seconds, model("last", parents=seconds)]
    return build_small_site(folder, entries, "--collected", "c")


@pytest.fixture
def explore(site, open_tab):
    return lambda view: open_tab(f"{site.as_uri()}/browse/lineage.html#{view}").page


@pytest.mark.parametrize("view", ["node=source.shop.raw.orders", "node=source.shop.raw.orders&column=id"])
def test_a_fold_lists_visuals_by_their_titles(explore, view):
    page = explore(view)
    page.locator(".cat-x-fold [role=button]").click()
    expect(page.locator(".cat-picker-list button").first).to_contain_text("bar chart")
    assert all(text.startswith("Chart ") for text in page.locator(".cat-picker-list button").all_text_contents())


def test_more_from_here_adds_the_rest(explore):
    page = explore("node=source.shop.raw.orders&column=id")
    page.get_by_role("link", name="more from here").click()
    expect(page.get_by_role("list", name="Goes to").get_by_role("link", name="Chart")).to_have_count(CHARTS)
    expect(page.get_by_role("link", name="more from here")).to_have_count(0)
    expect(page.get_by_role("list", name="Shows it").get_by_role("link")).to_have_count(CHARTS - 1)
    expect(page.get_by_role("list", name="Does not show it")).to_have_text("Chart 0 bar chart")


def test_without_column_lineage_a_path_still_reaches_the_job_that_failed(explore):
    page = explore("node=source.shop.raw.orders&column=id")
    links = page.get_by_role("list", name="Comes from").get_by_role("link")
    expect(links).to_have_text(["raw.orders.id", "load", "in", "land"])
    expect(page.locator(".cat-path-failed")).to_contain_text("land")


@pytest.mark.parametrize(
    ("view", "listed"),
    [
        ("select=source:raw.wide%2B", 192),
        ("node=source.shop.raw.wide&all=down", 192),
        ("node=source.shop.raw.wide&to=model.shop.last", 82),
    ],
)
def test_a_very_large_set_is_listed_whole_and_drawn_in_part(explore, view, listed):
    page = explore(view)
    expect(page.locator(".cat-table a")).to_have_count(listed)
    expect(page.locator(".cat-explorer-hint")).to_contain_text("all listed below")
    page.get_by_role("button", name="Fit").click()
    if page.get_by_role("button", name="Fit all").count():
        page.get_by_role("button", name="Fit all").click()
    stage, picture = (page.locator(f".cat-explorer-stage > {part}").bounding_box() for part in ("svg", "svg > g"))
    assert picture["height"] <= stage["height"]
    assert page.locator(".cat-x-title").first.evaluate("text => text.getCTM().a * 14") >= 8.5
    cards = page.locator(".cat-x-card:not(.cat-x-fold) .cat-x-head").evaluate_all("all => all.map(a => a.dataset.key)")
    fed = page.locator(".cat-x-edge").evaluate_all("all => all.map(edge => edge.dataset.to)")
    assert set(cards) - set(fed) == {"source.shop.raw.wide"}
    assert "model.shop.last" in cards


@pytest.mark.parametrize("width", [1280, 375])
def test_a_deep_graph_is_small_only_when_all_of_it_is_asked_for(explore, width):
    page = explore("")
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("location.hash = 'node=model.shop.step_24&all=up'")
    expect(page.locator(".cat-x-card")).to_have_count(26)

    def title_size():
        return page.locator(".cat-x-title").first.evaluate("text => text.getCTM().a * 14")

    assert title_size() >= 12
    page.get_by_role("button", name="Fit", exact=True).click()
    assert 9 <= title_size() < 12
    expect(page.locator(".cat-x-focus")).to_be_in_viewport()
    page.get_by_role("button", name="Fit all").click()
    expect(page.locator(".cat-x-card", has_text="raw.deep")).to_be_in_viewport()
    expect(page.locator(".cat-x-focus")).to_be_in_viewport()

    page.locator(".cat-x-head[data-key='model.shop.step_10']").dispatch_event("click")
    expect(page.get_by_role("button", name="Fit", exact=True)).to_be_visible()
    assert title_size() >= 12
    expect(page.locator(".cat-x-card", has_text="step_10")).to_be_in_viewport()


def test_what_is_added_to_a_large_set_pushes_nothing_out(explore):
    page = explore("select=copy_*")
    cards = page.locator(".cat-x-card:not(.cat-x-fold)")
    expect(cards).to_have_count(12)
    page.get_by_role("button", name="138 more").click()
    page.get_by_role("button", name="Add the first 12").click()
    expect(cards).to_have_count(24)
