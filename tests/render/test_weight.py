"""What a page loads as it opens, and that leaving the rest out changes nothing."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from catalog.render.templating import TEMPLATES
from catalog.render.theme.assets import bundles, script_of
from tests.fixtures.artifacts import model

ACORN = Path(__file__).parents[2] / "node_modules/acorn/dist/acorn.js"
TREE = """text => JSON.stringify(
    acorn.parse(text, {ecmaVersion: "latest"}), (key, value) => (key === "start" || key === "end" ? undefined : value)
)"""
RULES = """text => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return [...sheet.cssRules].map(rule => rule.cssText.replace(/\\s+/g, " "));
}"""
LOOKS = """() => [...document.querySelectorAll(".cat-header, .cat-header *, main, main *")].map(element => {
    const {color, background, fontFamily, fontSize, fontWeight} = getComputedStyle(element);
    const {x, y, width, height} = element.getBoundingClientRect();
    return [element.tagName, x, y, width, height, color, background, fontFamily, fontSize, fontWeight];
})"""
MATERIAL = "stylesheets/main."
orders = model("orders", columns=["id"], sql="select 1 as id")


def source(folder, pattern):
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern)))


def test_without_comments_and_indents_the_scripts_and_styles_parse_the_same(open_tab):
    page = open_tab().page
    page.add_script_tag(path=ACORN)
    for folder in (TEMPLATES / "js").iterdir():
        written = f'(() => {{"use strict";\n{source(folder, "*.js")}}})();'
        assert page.evaluate(TREE, script_of(folder.name)) == page.evaluate(TREE, written), folder.name
    for name, folder in {"style": "css", "base": "css/base"}.items():
        published, written = bundles()[name].content.decode(), source(TEMPLATES / folder, "*.css")
        assert page.evaluate(RULES, published) == page.evaluate(RULES, written)


@pytest.mark.parametrize("palette", ["", "{primary: teal}", "[{scheme: slate}]"])
def test_a_page_looks_the_same_without_materials_style_sheet(build, open_tab, tmp_path, palette):
    text = "| A |\n|-|\n| b |\n\n---\nH<sub>2</sub>O <kbd>Esc</kbd> <small>small</small>\n\n- `code`"
    described, looks = model("orders", "select 1 as id", columns=["id"], description=text), []
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/mine.css").touch()
    for own in ("", "mine.css"):
        config = f"plugins: [catalog]\nextra_css: [{own}]\n" + (palette and f"theme: {{palette: {palette}}}")
        site = build(described, config=config)
        assert (MATERIAL in site.html(described)) == bool(own)
        page = open_tab(site.folder / "model/shop/orders.html").page
        page.locator(".cat-side [aria-current]").wait_for()
        wide = page.evaluate(LOOKS)
        page.set_viewport_size({"width": 390, "height": 800})
        narrow = page.evaluate(LOOKS)
        page.emulate_media(media="print")
        looks.append([*wide, *narrow, *page.evaluate(LOOKS)])
    assert looks[0] == looks[1]


def test_hand_written_pages_and_a_users_own_templates_have_all_of_material(build, tmp_path):
    (tmp_path / "docs/how").mkdir(parents=True)
    (tmp_path / "docs/how/close.md").write_text("# Closing")
    site = build(orders, config="plugins: [catalog]")
    assert (MATERIAL in site.html("how/close.html"), MATERIAL in site.html(orders)) == (True, False)
    (tmp_path / "mine").mkdir()
    assert MATERIAL in build(orders, config="plugins: [catalog: {templates: mine}]").html(orders)


def test_the_path_script_loads_on_first_use_and_again_after_a_failure(build, open_tab, serve):
    report = model("report", "select id from orders", parents=[orders], columns=["id"])
    tab = open_tab(serve(build(orders, report).folder) + "model/shop/orders.html")
    link, row = tab.page.locator("#column-id .cat-path-open"), tab.page.locator(".cat-path-row")
    assert not [url for url in tab.requests if "/lineage/" in url or "/search/" in url]
    tab.page.route("**/paths.js", lambda route: route.abort(), times=1)
    link.click()
    expect(row).to_contain_text("could not be loaded")
    link.click()
    link.click()
    expect(row).to_contain_text("report.id")


def test_keys_typed_while_search_loads_are_kept(build, open_tab, serve):
    page, held = open_tab(serve(build(orders).folder) + "index.html").page, []
    page.route("**/engine.js", lambda route: held.append(route))  # noqa: PLW0108 - Playwright takes no built-in.
    with page.expect_request("**/engine.js"):
        page.keyboard.type("/orders\n")
    expect(page.get_by_role("combobox")).to_have_value("orders")
    held[0].continue_()
    page.wait_for_url("**/model/shop/orders.html")


@pytest.mark.parametrize("path", ["index.html", "browse/kind/model.html"])
def test_a_page_dates_the_statuses_that_it_lists_from_one_file(build, open_tab, serve, path):
    failed = model("orders", "select 1", folder="marts", description="Orders", status="error")
    readers = [model(f"report_{number}", "select 1", parents=[failed], status="success") for number in range(3)]
    tab = open_tab(serve(build(failed, *readers).folder) + path)
    expect(tab.page.locator("[data-status-of='model/shop/orders.html']").first).to_contain_text("ago")
    assert [url.partition("/runs/")[2] for url in tab.requests if "/runs/" in url] == [f"pages/{path}.js"]
