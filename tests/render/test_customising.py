import json
import subprocess
import sys
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
import pytest

from catalog.render import compiled_templates
from tests.fixtures.artifacts import model, write
from tests.fixtures.site import files_of

orders = model("orders", columns=["id"], description="First words")
CONFIG = "site_name: Shop & co\nplugins:\n- catalog: {templates: mine, audiences: {sales: {select: orders}}}\n"


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def mkdocs_build(folder, *flags):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", "by-mkdocs", *(flags or ["--strict"])]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return files_of(folder / "by-mkdocs")


@pytest.mark.slow
def test_guides_a_template_override_and_mkdocs_build_give_one_site(build, tmp_path):
    save(tmp_path / "docs/how/close.md", "# Closing\n\nSee [orders](#!/model/model.shop.orders#id).")
    override = '{% extends "default/node.html.jinja" %}{% block code %}Ask about {{ title }}{% endblock %}'
    save(tmp_path / "mine/node.html.jinja", override)
    site = build(orders, config=CONFIG)
    assert "Ask about orders" in site.text(orders) and "First words" in site.text(orders)
    assert 'href="../model/shop/orders.html#column-id"' in site.html("how/close.html")
    assert 'href="../../how/close.html"' in site.html(orders)
    assert "how/close.md" in (site.folder / "llms.txt").read_text(encoding="utf-8")
    assert mkdocs_build(tmp_path) == files_of(site.folder) == mkdocs_build(tmp_path, "--dirty")


def test_a_real_docs_folder_and_theme_publish_only_what_is_meant(build, tmp_path):
    save(tmp_path / "docs/blocks.md", "# Blocks\n{% docs pay %}Private{% enddocs %}")
    save(tmp_path / "docs/pay.csv", "Private")
    save(tmp_path / "docs/index.md", "# Start\nWrite `{% docs name %}`. [Home](catalog.html) ![](a%20b.png)")
    save(tmp_path / "docs/a b.png", "x")
    save(tmp_path / "docs/about.md", "# Us\nSee board_pay at postgres://app:Private@db")
    save(tmp_path / "overrides/main.html", '{% extends "base.html" %}')
    config = "theme: {name: material, custom_dir: overrides}\nx-anchors: 1\nplugins: [offline, catalog]"
    site = build(orders, model("board_pay"), config=config, flags=["--exclude", "board_pay"])
    files = files_of(site.folder)
    assert not [name for name, text in files.items() if b"Private" in text or b"board_pay" in text]
    assert b"Start" in files["introduction.html"] and b"Us" in files["about.html"]
    assert "catalog-assets/page" in site.html(orders) and "https://" not in site.html(orders)
    assert site.outcome.err.count("Warning") == site.outcome.err.count("about.md holds what looks like") == 1


def test_a_mistake_in_a_template_names_its_line(build, cli, tmp_path):
    (tmp_path / "mine").mkdir()
    build(orders, config=CONFIG)
    save(tmp_path / "mine/node.html.jinja", "\n{{ page.colums }}")
    outcome = cli("build")
    assert (outcome.code, "node.html.jinja, line 2" in outcome.err) == (2, True)


def test_a_copied_part_that_lacks_a_macro_stops_the_build_and_leaves_the_site(build, cli, tmp_path):
    (tmp_path / "mine").mkdir()
    site = build(orders, config=CONFIG)
    before = files_of(site.folder)
    save(tmp_path / "mine/parts/columns.html.jinja", "{% macro older() %}{% endmacro %}")
    outcome = cli("build", "--out", site.folder)
    assert (outcome.code, "copy that file again" in outcome.err) == (2, True), outcome.err
    assert files_of(site.folder) == before


def test_an_audience_gets_only_the_guides_that_name_it(build, tmp_path):
    (tmp_path / "mine").mkdir()
    save(tmp_path / "docs/pay.md", "# Pay\n![](pay.png)")
    save(tmp_path / "docs/welcome.md", "---\naudiences: [sales]\n---\n# Welcome\n![](team.png)")
    save(tmp_path / "docs/pay.png", "x")
    save(tmp_path / "docs/team.png", "x")
    build(orders, config=CONFIG, flags=["--all-audiences"])
    names = files_of(tmp_path / "site-sales").keys()
    assert {"welcome.html", "team.png"} <= names
    assert not {"pay.html", "pay.md", "pay.png"} & names


@pytest.mark.slow
def test_in_an_existing_site_the_navigation_and_search_are_left_alone(tmp_path):
    write(tmp_path / "target", orders)
    save(tmp_path / "docs/index.md", "# Handbook")
    save(tmp_path / "docs/rules.md", "# Rules")
    config = "site_name: Team\ntheme: material\nnav: [index.md, Our rules: rules.md]\nplugins:\n- search\n"
    save(tmp_path / "mkdocs.yml", config)
    alone = mkdocs_build(tmp_path)
    save(tmp_path / "mkdocs.yml", config + "- catalog: {inputs: target}\n")
    joined = mkdocs_build(tmp_path)
    assert all(joined[name] == alone[name] for name in ("index.html", "rules/index.html", "search/search_index.json"))
    assert len(json.loads(joined["search/search_index.json"])["docs"]) == 2
    assert b"Our rules" in joined["model/shop/orders.html"] and b"First words" in joined["model/shop/orders.html"]
    assert {"catalog.html", "exports/tables.csv"} <= joined.keys()
    save(tmp_path / "mkdocs.yml", config.replace("rules.md]", "rules.md, Data: catalog.html]") + "- catalog\n")
    linked = mkdocs_build(tmp_path)
    assert b'href="../catalog.html"' in linked["rules/index.html"] and b"cat-page" in linked["catalog.html"]


def test_an_export_kept_among_the_guides_is_not_published(build, cli):
    salaries = model("salaries", description="What everyone earns")
    build(orders, salaries, config="plugins: [catalog]")
    for format_ in ("markdown", "csv"):
        assert cli("export", "--format", format_, "--out", "docs/dictionary").code == 0
    site = build(orders, salaries, flags=["--select", "orders"])
    assert not any(b"everyone earns" in content for content in files_of(site.folder).values())


def test_a_mermaid_block_shows_as_code_and_calls_no_host(build, tmp_path, open_tab):
    save(tmp_path / "docs/flow.md", "# Flow\n\n```mermaid\ngraph LR; a --> b\n```\n")
    fence = "{name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format ''}"
    config = f"markdown_extensions:\n- pymdownx.superfences: {{custom_fences: [{fence}]}}\nplugins: [catalog]"
    tab = open_tab(build(orders, config=config).folder / "flow.html")
    assert tab.page.locator("pre.mermaid").inner_text() == "graph LR; a --> b"
    tab.assert_clean()


def test_a_guide_may_link_into_a_project_that_the_command_leaves_out(build, tmp_path):
    save(tmp_path / "docs/a.md", "[One](#!/model/model.stock.levels) and [two](#!/model/model.shop.odrers).")
    as_configured = build(orders, config=CONFIG.replace("templates: mine, ", "")).outcome.err
    assert "model.stock.levels" in as_configured and "odrers" in as_configured
    with_other_inputs = build(orders, flags=["target"]).outcome.err
    assert "model.stock.levels" not in with_other_inputs and "odrers" in with_other_inputs


def test_a_rebuild_sees_a_template_that_was_moved_or_is_in_a_linked_folder(build, tmp_path):
    block = '{% block code %}{% include "parts/note.html" ignore missing %}{% endblock %}'
    save(tmp_path / "mine/node.html.jinja", '{% extends "default/node.html.jinja" %}' + block)
    save(tmp_path / "mine/note.html", "Moved")
    assert "Moved" not in build(orders, config=CONFIG).html(orders)
    (tmp_path / "mine/parts").mkdir()
    (tmp_path / "mine/note.html").rename(tmp_path / "mine/parts/note.html")
    assert "Moved" in build(orders, config=CONFIG).html(orders)
    (tmp_path / "mine/parts").rename(tmp_path / "shared")
    (tmp_path / "mine/parts").symlink_to(tmp_path / "shared")
    (tmp_path / "shared/loop").symlink_to(tmp_path / "mine")
    build(orders, config=CONFIG)
    save(tmp_path / "shared/note.html", "Edited")
    assert "Edited" in build(orders, config=CONFIG).html(orders)


def test_a_template_that_was_compiled_for_markdown_still_escapes_in_html(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", str(tmp_path))
    Path(cache_from_source(compiled_templates.__file__)).parent.mkdir(parents=True)
    save(tmp_path / "installed/part.jinja", "{{ name }}")
    for autoescape, expected in ((False, "<b>"), (True, "&lt;b&gt;")):
        environment = jinja2.Environment(loader=jinja2.FileSystemLoader(tmp_path / "installed"), autoescape=autoescape)
        compiled_templates.keep_compiled(environment, tmp_path / "installed")
        assert environment.get_template("part.jinja").render(name="<b>") == expected
        assert list(tmp_path.rglob("template-*"))


def test_a_users_template_is_plain_jinja_in_which_a_dot_also_reads_a_key(build, tmp_path):
    block = '{% block code %}{% set team = {"name": "Finance"} %}Ask {{ team.name }} {{ self.details() }}{% endblock %}'
    save(tmp_path / "mine/node.html.jinja", '{% extends "default/node.html.jinja" %}' + block)
    assert "Ask Finance Details" in build(orders, config=CONFIG).text(orders)
