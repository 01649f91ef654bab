"""Pages, CSV files, the workbook, JSON, `show` and MCP agree on every declared fact, with any features on."""

from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from catalog.model.addresses import node_page
from catalog.render.exports import csv_files, workbook
from catalog.render.facts import columns, nodes, other_kinds, tests
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import NodeSubject
from tests.fixtures import declared, outputs
from tests.fixtures.demo import ROOT
from tests.fixtures.everything import FEATURES, make_project, seeded_subsets


def disagreements(sightings):
    return [
        f"{one.output}: {one.fact.label} of {one.subject} is {one.found!r}, not {one.expected!r}"
        for one in sightings
        if one.found != one.expected
    ]


@pytest.fixture(scope="module")
def seen(everything):
    return list(declared.sightings(everything.main))


def test_with_everything_on(seen, everything):
    assert disagreements(seen) == []
    assert disagreements(declared.sightings(everything.audience)) == []


@pytest.mark.slow
@pytest.mark.parametrize("features", [(), *seeded_subsets(2)], ids="+".join)
def test_with_some_features(project_with, features):
    for view in project_with(features).views:
        assert disagreements(declared.sightings(view)) == []


def test_every_declared_fact_is_in_some_output(seen):
    shown = {one.fact.declared_as.removeprefix("table.") for one in seen}
    for module in (nodes, other_kinds, columns, tests):
        facts = [fact for fact in vars(module).values() if isinstance(fact, Fact)]
        assert len({fact.name for fact in facts}) == len(facts)
        # The reason that values are withheld is a tooltip, and a field of an answer's profile.
        assert {fact.name for fact in facts} - shown <= {"values_withheld"}


def test_no_two_columns_of_an_output_could_be_swapped_unseen(seen):
    """Otherwise the project needs a table or a column in which the two differ."""
    cells = {}
    for one in seen:
        if one.output.endswith((".csv", " sheet")):
            cells.setdefault(one.output, {}).setdefault(one.fact.name, []).append(one.found)
    alike = [
        (output, first, second)
        for output, by_fact in cells.items()
        for first, second in combinations(by_fact, 2)
        if by_fact[first] == by_fact[second]
    ]
    assert not alike, str(alike)


def test_values_under_the_wrong_headings_are_found(everything, tmp_path, monkeypatch):
    def swapped(readers, subjects, batches_of=workbook.batches_of):
        return ([*columns[:-2], columns[-1], columns[-2]] for columns in batches_of(readers, subjects))

    monkeypatch.setattr(workbook, "batches_of", swapped)
    monkeypatch.setattr(csv_files, "batches_of", swapped)
    site = everything.main.site
    for file in (workbook.standalone_workbook(site), *csv_files.csv_files(site)):
        (tmp_path / file.path).write_bytes(file.content)
    found = [*declared.in_workbook(site, tmp_path / "catalog.xlsx", site.url), *declared.in_csv_files(site, tmp_path)]
    assert {one.output for one in found if one.found != one.expected} == {one.output for one in found}


@pytest.fixture
def with_new_facts(tmp_path, monkeypatch):
    """A site with two more facts about tables and two about columns. One of each changes with every run."""
    letters = nodes.NodeFact("letters", "Letters", lambda it: 1000 * len(it.node.name), int)
    column_letters = columns.ColumnFact("letters", "Letters", lambda it: 1000 * len(it.column.name), int)
    for module, fact in ((nodes, letters), (columns, column_letters)):
        changing = replace(fact, name="tonight", label="Tonight", changes_every_run=True, declared_as="")
        monkeypatch.setattr(module, "IN_EVERY_OUTPUT", (*module.IN_EVERY_OUTPUT, fact, changing))
    return make_project(tmp_path, ["results"]).main


def test_a_fact_that_changes_with_every_run_is_added_by_the_page_s_script(with_new_facts, open_tab):
    tab = open_tab()
    tab.page.goto((with_new_facts.folder / node_page("model.shop.orders")).as_uri())
    expect(tab.page.locator(".cat-headline dl > div", has_text="Tonight").locator("dd")).to_have_text("6,000")
    expect(tab.page.locator("#column-order_id")).to_contain_text("Tonight: 8,000")
    assert tab.errors == []


def test_a_new_fact_reaches_every_output(with_new_facts):
    view = with_new_facts
    found = list(declared.sightings(view))
    assert disagreements(found) == []
    everywhere = {"tables.csv", "columns.csv", "Tables sheet", "Columns sheet", "JSON", "HTML page", "show", "MCP"}
    for name in ("letters", "tonight"):
        assert everywhere <= {one.output for one in found if one.fact.name == name and one.found}
    page = view.folder / node_page("model.shop.orders")
    assert "Letters" in page.read_text(encoding="utf-8")
    assert "Tonight" not in page.read_text(encoding="utf-8") + page.with_suffix(".md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_fact_is_left_out_by_its_privacy_class(tmp_path):
    project = make_project(tmp_path, set(FEATURES) - {"history", "two_projects"})
    configuration = project.root / "mkdocs.yml"
    with_sql = [one for one in declared.sightings(project.main) if one.fact.privacy == "sql" and one.found]
    assert {"sql", "definition", "filters"} <= {one.fact.name for one in with_sql}
    configuration.write_text(configuration.read_text(encoding="utf-8") + "    sql: false\n", encoding="utf-8")
    found = list(declared.sightings(project.audience))
    assert [one for one in found if one.fact.privacy in ("sql", "data") and one.found] == []

    site = project.audience.site
    made_up = nodes.NodeFact("query", "Query", lambda it: f"select * from {it.node.name}", privacy="sql")
    assert made_up.published(site).text(NodeSubject(site, next(iter(site.catalog.tables())))) == ""


def test_the_declarations_give_what_the_inputs_say(everything):
    """The other tests take their values from the declarations, so this one states some outright."""
    sheets = outputs.read_workbook(everything.main.folder / "exports" / "catalog.xlsx")
    table = outputs.keyed(sheets["Tables"], "Id")["model.shop.orders"]
    column = next(row for row in sheets["Columns"] if row["Page"].endswith("shop/orders.html#column-status"))
    assert table.items() >= {
        "Table": "orders", "Description": "Every paid order. See customers.", "Type": "model", "Layer": "marts",
        "Owner": "Sales team", "Name in the warehouse": '"db"."main"."orders"', "Stored as": "incremental",
        "Columns": 5, "Tests": 4, "Tags": "finance, daily", "Project": "shop", "Certified": "yes",
        "Open in the warehouse": "https://console.example.com/main/orders", "Meta: cost_centre": "CC-200",
    }.items()  # fmt: skip
    assert column.items() >= {
        "Table": "orders", "Column": "status", "Description": "How far the order has come.", "Data type": "varchar(20)",
        "Tests": "accepted_values", "Description from": "raw.orders.status", "Null share": 0.2, "Distinct values": 4,
        "Commonest values": "in-transit (640), gift-wrapped (215)", "Profiled": "2026-03-03", "Meta: sla.hours": 3,
    }.items()  # fmt: skip
    assert column["Import key"].startswith("k2-")
    node = outputs.read_json(everything.main.export("json") / "data-catalog.json")["nodes"]["model.shop.orders"]
    assert node["relation"].items() >= {"database": "db", "schema": "main"}.items()


def test_the_manual_lists_the_headers_of_each_csv_file(project_with):
    manual, site = (ROOT / "docs/reference/exports.md").read_text(encoding="utf-8"), project_with(()).main.site
    for grid in (*csv_files.node_grids(site), csv_files.column_grid(site)):
        assert f"`{', '.join(fact.name for fact in grid.facts)}`" in manual
