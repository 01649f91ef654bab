import struct
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.fixtures.artifacts import exposure, model, source
from tests.fixtures.small_sites import build_small_site

SPOKES = 60
STRICTEST = "default-src 'self'"


def entries():
    raw = source("events", columns={"id": "", "cents": "", "state": "", "email": {"tags": ["pii"]}})
    sql = "select id, cents / 100 as euros, lower(email) as contact, 1 as one from {events} where state <> 'test'"
    hub = model("hub", sql, parents=[raw], folder="staging", columns=["id", "euros", "contact", "one"])
    spokes = [
        model(f"spoke_{n:02}", parents=[hub], folder="marts", columns=list(hub["columns"])) for n in range(SPOKES)
    ]
    chain = [model("link_0", "select 1 as id", folder="staging", columns=["id"])]
    for n in range(1, 10):
        chain.append(model(f"link_{n}", parents=[chain[-1]], folder="staging", columns=["id"]))
    recent = model("recent", "select id from {spoke_01} where id > 9", parents=[spokes[1]], folder="marts")
    wide = source("wide <b>&", columns=[f"field_{n}" for n in range(300)])
    return [
        raw,
        hub,
        *spokes,
        *chain,
        recent,
        wide,
        model("secret", parents=[chain[-1]]),
        exposure("board", [spokes[0]]),
    ]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_small_site(tmp_path_factory.mktemp("explorer"), entries(), "--exclude", "secret")


@pytest.fixture
def explore(site, open_tab):
    tabs = []

    def open_(view, root=None, **options):
        tabs.append(open_tab(f"{root or f'{site.as_uri()}/'}browse/lineage.html#{view}", **options))
        cards(tabs[-1].page)
        return tabs[-1]

    yield open_
    for tab in tabs:
        tab.assert_clean()


def cards(page):
    page.wait_for_selector(".cat-explorer-stage[aria-busy=false]")
    return page.locator(".cat-x-head").evaluate_all(
        "heads => heads.map(head => [...head.querySelectorAll('.cat-x-title')].map(line => line.textContent).join(''))"
    )


def press(page, name):
    page.get_by_role("button", name=name).first.press("Enter")


def transform(page):
    return page.locator(".cat-explorer-stage svg > g").get_attribute("transform")


def test_a_hub_folds_and_any_child_can_be_picked(explore):
    page = explore("node=model.shop.hub").page
    assert cards(page) == ["raw.events", "hub", *(f"spoke_{n:02}" for n in range(6)), f"{SPOKES - 6} more"]
    boxes = [body.bounding_box() for body in page.locator(".cat-x-body").all()]
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    for a, b in combinations(boxes, 2):
        assert a["x"] + a["width"] < b["x"] or a["y"] + a["height"] < b["y"]
    page.get_by_role("button", name=f"{SPOKES - 6} more").click()
    page.keyboard.type("41\n")
    assert {"spoke_41", f"{SPOKES - 7} more"} <= set(cards(page))
    expect(page.get_by_role("row", name="spoke_41 marts")).to_be_visible()


def test_steps_are_in_the_address_and_back_undoes_them(explore):
    page = explore("node=model.shop.link_9").page
    assert cards(page) == [*(f"link_{n}" for n in range(3, 10)), "1 hidden"]
    press(page, "Show what link_3 reads")
    assert cards(page)[0] == "link_2"
    expect(page.get_by_role("button", name="Hide what link_3 reads")).to_be_focused()
    assert cards(explore(page.url.partition("#")[2]).page) == cards(page)
    press(page, "Hide what link_6 reads")
    assert cards(page)[0] == "link_6"
    page.go_back()
    expect(page.locator(".cat-x-title").first).to_have_text("link_2")


def test_pan_zoom_and_fit_are_shared_too(explore):
    page = explore("node=model.shop.hub").page
    seen = [transform(page)]
    page.get_by_role("button", name="Zoom in").click()
    seen.append(transform(page))
    page.get_by_role("button", name="hub, staging").hover()
    page.mouse.down()
    page.mouse.move(300, 500, steps=3)
    page.mouse.up()
    seen.append(transform(page))
    page.get_by_role("group", name="Lineage graph").press("ArrowLeft")
    seen.append(transform(page))
    assert all(before != after for before, after in pairwise(seen))
    assert "open=" not in page.url, "a drag is no click"

    page.evaluate("navigator.clipboard.writeText = async (link) => { window.copied = link; }; 0")
    page.get_by_role("button", name="Copy link").click()
    reopened = explore(page.evaluate("window.copied").partition("#")[2]).page
    here, there = (one.locator(".cat-x-focus").bounding_box() for one in (page, reopened))
    assert there == pytest.approx(here, abs=2)
    page.get_by_role("button", name="Fit").click()
    assert transform(page) == seen[0]


def test_a_column_lights_its_path_and_filters_can_be_switched_on(explore):
    page = explore("node=model.shop.spoke_00").page
    page.get_by_role("button", name="Column euros").click()
    assert cards(page) == ["raw.events", "hub", "spoke_00", "board"]
    assert page.locator(".cat-x-name").all_text_contents() == ["cents", "euros", "euros"]
    expect(page.locator(".cat-x-code")).to_contain_text(["/ 100"])
    expect(page.locator(".cat-x-edge.cat-x-lit")).to_have_count(2)
    page.get_by_label("Joins and filters").check()
    expect(page.locator(".cat-x-row", has_text="state")).to_contain_text("in a filter")
    expect(page.locator(".cat-x-edge.cat-x-use")).to_have_count(1)
    assert "uses=1" in page.url


def test_a_column_that_also_filters_keeps_its_own_path(explore):
    page = explore("node=model.shop.recent&column=id&uses=1").page
    assert cards(page) == ["raw.events", "hub", "spoke_01", "recent"]


def test_a_wide_table_offers_the_rest_of_its_columns(explore):
    page = explore("node=source.shop.raw.wide%20%3Cb%3E%26").page
    assert cards(page) == ["raw.wide <b>&"]
    press(page, "288 more columns")
    page.keyboard.type("field_299\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("raw.wide <b>&.field_299")


def test_the_project_drills_down_by_touch(explore):
    page = explore("", has_touch=True).page
    assert cards(page) == ["sources", "staging", "marts", "Dashboards"]
    page.get_by_role("button", name="Folder marts").tap()
    assert f"{SPOKES - 11} more in this folder".replace(" ", "") in [title.replace(" ", "") for title in cards(page)]
    press(page, "spoke_00")
    assert cards(page) == ["raw.events", "hub", "spoke_00", "board"]


def test_print_holds_the_whole_picture(explore):
    page = explore("").page
    page.get_by_role("button", name="Zoom in").click(click_count=4)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    paper, picture = (page.locator(f".cat-explorer-stage > {part}").bounding_box() for part in ("svg", "svg > g"))
    assert paper["x"] <= picture["x"] and picture["x"] + picture["width"] <= paper["x"] + paper["width"]


def test_a_stale_link_says_so(explore):
    page = explore("node=model.shop.gone&at=x_y").page
    expect(page.locator(".cat-explorer-hint")).to_have_text("“model.shop.gone” is not in this catalog.")
    page.evaluate("location.hash = 'node=model.shop.hub&column=gone'")
    expect(page.locator(".cat-explorer-hint")).to_have_text("hub has no column “gone”.")


def test_it_saves_as_svg_and_png_under_the_strictest_policy(site, open_tab, serve):
    page = open_tab(f"{serve(site, policy=STRICTEST)}browse/lineage.html#node=model.shop.hub&column=euros").page
    cards(page)
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Save {kind}").click()
        assert download.value.suggested_filename == f"lineage-hub.euros.{kind.lower()}"
        saved[kind] = download.value.path().read_bytes()
    svg = ElementTree.fromstring(saved["SVG"])
    assert {"raw.events", "cents", "spoke_05"} <= set(svg.itertext())
    assert b"var(" not in saved["SVG"]
    assert struct.unpack(">II", saved["PNG"][16:24]) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))
    assert len(set(saved["PNG"])) == 256, "a blank picture would compress to a few different bytes"


@pytest.mark.parametrize(
    ("view", "scheme", "width"),
    [("node=model.shop.hub", "light", 390), ("node=model.shop.hub&column=contact", "dark", 390), ("", "dark", 1280)],
)
def test_it_is_accessible_readable_and_fits(explore, site, serve, view, scheme, width):
    tab = explore(view, serve(site), color_scheme=scheme, viewport={"width": width, "height": 800})
    assert tab.accessibility_violations() == []
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.page.locator(".cat-x-title").first.evaluate("text => text.getCTM().a * 14") >= 12


def test_without_scripts_it_leads_to_the_indexes(site, open_tab):
    page = open_tab(site / "browse/lineage.html", java_script_enabled=False).page
    page.locator(".cat-explorer").get_by_role("link", name="marts").click()
    expect(page.get_by_role("link", name="spoke_00").first).to_be_visible()


def test_a_column_row_opens_to_its_whole_path(site, open_tab):
    tab = open_tab(site / "model/shop/spoke_00.html", viewport={"width": 390, "height": 800})
    page = tab.page
    page.locator("#column-contact .cat-path-open").click()
    path = page.locator("#column-contact + .cat-path-row")
    expect(path.get_by_role("list", name="Comes from").get_by_role("link")).to_have_text(
        ["spoke_00.contact", "hub.contact", "raw.events.email"]
    )
    expect(path.locator("code")).to_contain_text("lower(", ignore_case=True)
    expect(path.get_by_role("list", name="Goes to")).to_contain_text("board dashboard")
    expect(path).to_contain_text("Sensitive (pii): marked on raw.events.email → hub.contact → spoke_00.contact")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.accessibility_violations() == []
    page.locator("#column-contact .cat-path-open").click()
    expect(path).to_have_count(0)

    page.goto((site / "model/shop/hub.html").as_uri())
    page.locator("#column-one .cat-path-open").click()
    expect(page.locator(".cat-path-row")).to_contain_text("a constant")
    page.get_by_role("link", name=f"{SPOKES - 15} more from here").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("hub.one")
    tab.assert_clean()


def test_layers_that_nothing_joins_lie_beside_the_rest(corpus, cli, tmp_path, explore):
    assert cli("build", str(corpus / "bouncer-1.12"), "--out", str(tmp_path / "site")).code == 0
    page = explore("", f"{(tmp_path / 'site').as_uri()}/").page
    boxes = sorted(
        page.locator(".cat-x-body").evaluate_all("all => all.map(one => one.getBBox()).map(b => [b.y, b.height])")
    )
    for count, (top, _) in enumerate(boxes[1:], 1):
        assert top - max(y + height for y, height in boxes[:count]) < 40
