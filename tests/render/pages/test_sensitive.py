import html
import json
import re

import pytest
import yaml
from playwright.sync_api import expect

from catalog.model.addresses import SENSITIVE
from catalog.query.personal import Personal
from tests.fixtures.artifacts import exposure, model, source
from tests.fixtures.demo import run_dbt
from tests.fixtures.lineage import traced

YES, NO = {"meta": {"pii": True}}, {"meta": {"pii": False}}


def shop(columns=None, staged_columns=(), **table):
    raw = source("accounts", columns={"id": "", "email": "", "tel1": "", "a": "", "b": ""} | (columns or {}), **table)
    sql = "select id, lower(email) as email, tel1 as phone, a || b as last_name, md5(email) as digest from {accounts}"
    built = ["id", "email", "phone", "last_name", "digest"]
    staged = model("staged", sql, parents=[raw], columns=staged_columns, built=built)
    mart = model("mart", parents=[staged])
    return [raw, staged, mart, exposure("board", [mart])]


def suggested(entries, labels=("pii",)):
    catalog = traced(*entries)
    found = Personal(catalog, labels).suggestions
    return [f"{catalog.nodes[one.origin.node_id].name}.{one.origin.column}" for one in found]


def test_each_is_suggested_once_where_it_starts_and_marks_nothing():
    assert suggested(shop()) == ["accounts.email", "accounts.tel1", "staged.last_name"]
    assert not any(column.sensitivity for node in traced(*shop()).tables() for column in node.columns)


@pytest.mark.parametrize("answer", [YES, NO])
def test_an_answer_at_the_origin_settles_all_that_is_made_from_it(answer):
    assert suggested(shop({"email": answer, "tel1": answer})) == ["staged.last_name"]


def test_dismissing_one_input_leaves_what_has_others():
    assert "staged.last_name" in suggested(shop({"a": NO}))
    assert "staged.last_name" not in suggested(shop({"a": NO, "b": NO}))


def test_a_whole_table_can_be_dismissed_and_without_labels_nothing_is_suggested():
    assert suggested(shop(**NO)) == suggested(shop(), labels=()) == []


def test_the_page_gives_the_reach_the_yaml_and_where_a_mark_stops(build):
    site = build(*shop({"email": YES, "on: <b>phone": ""}, {"digest": NO}))
    text = site.text(SENSITIVE)
    assert "3 columns look personal but are not marked" in text
    assert "tel1 looks like a phone number, as staged.phone 2 columns in 2 tables. Read by board" in text
    assert "staged.digestraw.accounts.email" in text.partition("Where the mark is switched off")[2]
    (entry,) = yaml.safe_load(snippets(site.html(SENSITIVE))[0])["sources"]
    assert entry["tables"][0]["columns"] == [{"name": name, "config": YES} for name in ("on: <b>phone", "tel1")]
    markdown = (site.folder / SENSITIVE).with_suffix(".md").read_text(encoding="utf-8")
    assert all(part in markdown for part in ("Looks personal, not marked", "pii: true", "switched off"))


def snippets(page):
    return [html.unescape(text) for text in re.findall(r"<pre[^>]*><code>(.*?)</code>", page, re.DOTALL)]


@pytest.mark.slow
def test_dbt_takes_the_yaml_and_it_marks_the_column(cli, tmp_path):
    (tmp_path / "seeds").mkdir()
    (tmp_path / "seeds/people.csv").write_text("id,email\n1,a@example.com\n")
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    profile = {"shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "shop.duckdb"}}}}
    (tmp_path / "profiles.yml").write_text(json.dumps(profile))
    (tmp_path / "seeds/people.yml").write_text("seeds: [{name: people, columns: [{name: email}]}]")

    def page():
        run_dbt(tmp_path, "parse")
        assert cli("build").code == 0
        return (tmp_path / "site" / SENSITIVE).read_text(encoding="utf-8")

    (tmp_path / "seeds/people.yml").write_text(snippets(page())[0])
    after = page()
    assert "1 marked as sensitive" in after
    assert "Looks personal" not in after


def test_it_fits_a_phone_and_leads_to_the_explorer(build, open_tab):
    long = "a_very_long_name_" * 6
    entries = [*shop({"email": YES, f"{long}phone": ""}, {"digest": NO})]
    site = build(*entries, model(long, parents=[entries[1]], language="python"))
    tab = open_tab(site.folder / SENSITIVE, viewport={"width": 390, "height": 800})
    tab.page.get_by_text("YAML to add").first.click()
    cells = tab.page.locator(".cat-page :is(td, th, a)")
    assert cells.evaluate_all("cells => Math.max(...cells.map(cell => cell.getBoundingClientRect().right))") <= 390
    assert tab.accessibility_violations() == []
    tab.page.get_by_role("link", name="Explore raw.accounts.tel1").click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("raw.accounts.tel1")
    tab.assert_clean()


def test_a_suggestion_names_the_dashboards_that_list_its_column(build):
    people = source("people", built=["id", "email"])
    copy = model("copy", f"select id, email from {people['relation_name']}", parents=[people], built=["id", "email"])
    listing = [exposure(f"shows_{name}", [copy], meta={"columns": [name]}) for name in ("id", "email")]
    text = build(people, copy, exposure("whole", [copy]), *listing).text(SENSITIVE)
    assert "shows_email" in text and "whole" in text and "shows_id" not in text


def test_a_mark_on_a_whole_table_is_followed_to_the_dashboards_that_check_names(build, cli):
    staff, sites = source("staff", built=["id", "pay"], **YES), source("sites", built=["id", "city"])
    sql = "select pay * 12 as yearly, city from {staff} join {sites} using (id)"
    costs = model("costs", sql, parents=[staff, sites], built=["yearly", "city"])
    cities = model("cities", "select city from {costs}", parents=[costs], built=["city"])
    site = build(staff, sites, costs, cities, exposure("budget", [costs]), exposure("atlas", [cities]))
    text, faults = site.text(SENSITIVE), cli("check", "--fail-on", "sensitive").out
    assert "2 tables may hold data" in text and "yearly" in text and "city" not in text
    assert [("budget" in one, "atlas" in one) for one in (text, faults)] == [(True, False)] * 2


def test_a_star_hands_on_the_columns_of_a_marked_table_that_nothing_lists(build, cli):
    staff = source("staff", columns={"id": NO}, built=False, **YES)
    copy = model("copy", "select * from {staff}", parents=[staff])
    assert "budget" in build(staff, copy, exposure("budget", [copy])).text(SENSITIVE)
    assert cli("check", "--fail-on", "sensitive").code == 1


def test_a_mark_on_a_whole_table_is_followed_into_code_that_only_names_it(build):
    staff = source("staff", built=["id", "pay"], **YES)
    scores = model("scores", raw_code="session.table('raw.staff')", compiled_code=None, language="python")
    assert "budget" in build(staff, scores, exposure("budget", [scores])).text(SENSITIVE)
