"""The features together: with all of them on, with none, and with seeded subsets."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
import yaml

from catalog.model.addresses import node_page
from tests.fixtures.everything import AUDIENCE, FEATURES, make_project, seeded_subsets, write_run
from tests.fixtures.everything_collected import PROFILE_VALUES
from tests.fixtures.everything_dbt import HIDDEN_WORDS
from tests.fixtures.outputs import keyed, read_csv, read_html_page, read_json, read_workbook, separator_of
from tests.fixtures.site import broken_links, files_of

FORMATS = ("xlsx", "csv", "json", "markdown")
SUBSETS = [FEATURES, (), *seeded_subsets(int(os.environ.get("CATALOG_TEST_SUBSETS", "2")))]


def subsets(*required):
    """Runs a test with each subset that has the required features."""
    chosen = [subset for subset in SUBSETS if set(required) <= set(subset)]
    names = ["all" if subset == FEATURES else "+".join(subset) or "none" for subset in chosen]
    return pytest.mark.parametrize("features", chosen, ids=names)


def names_in(site):
    """Every node and column, as `show` and the tools take them."""
    for node in site.catalog.nodes.values():
        yield node.id
        yield from (f"{node.id}.{column.name}" for column in node.columns)


def answers_of(view):
    """What `show` and every tool say of everything, by the question."""
    answers = {}
    for name in names_in(view.site):
        answers[f"show {name}"] = view.show(name)
        answers[f"describe {name}"] = view.ask("describe", name=name, code=True)
        if view.site.catalog.nodes.get(name) is None or view.site.catalog.nodes[name].is_in_graph:
            answers |= {f"{tool} {name}": view.ask(tool, name=name) for tool in ("lineage", "impact")}
    answers |= {tool: view.ask(tool) for tool in ("problems", "browse")}
    answers |= {f"browse {mark}": view.ask("browse", mark=mark) for mark in ("sensitive", "undescribed")}
    answers |= {f"search {word}": view.ask("search", query=word, limit=50) for word in ("team", "wage", "salary")}
    answers["join"] = view.ask("join", from_table="model.shop.orders", to_table="model.shop.customers")
    return {question: json.dumps(answer, ensure_ascii=False) for question, answer in answers.items()}


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def texts_of(view):
    """All that a view's readers can get, as text: each file with its path, a workbook's parts, and each answer."""
    texts = answers_of(view)
    for folder in (view.folder, *map(view.export, FORMATS)):
        for path, content in files_of(folder).items():
            readable = unzipped(content) if path.endswith(".xlsx") else content
            texts[f"{folder.name}/{path}"] = f"{path}\n{readable.decode(errors='replace')}"
    return texts


def words_in(texts, words):
    """Where each word stands, in any letter case."""
    lowered = {place: text.lower() for place, text in texts.items()}
    found = {word: [place for place, text in lowered.items() if word.lower() in text] for word in words}
    return {word: places for word, places in found.items() if places}


def test_every_feature_shows_in_the_project_that_has_them_all(everything):
    view = everything.main
    nodes, page = view.site.catalog.nodes, read_html_page(view.folder, node_page("model.shop.orders"))
    assert page["runs"]["rowCounts"][1] == [1100, 1150, 1200]
    assert page["columns"]["status"]["profile"]["commonest"][0] == [PROFILE_VALUES[0], 640]
    assert page["lineage"]["Reaches these dashboards"] == "Sales board Weekly review"
    assert page["lineage"]["Feeds these metrics"] == "Net sales weekly_sales"
    assert "job.airflow.load_orders" in nodes["source.shop.raw.orders"].parents
    assert nodes["model.finance.revenue"].parents == ("model.shop.orders",)
    differences = (view.folder / "exports/reconciliation.csv").read_text(encoding="utf-8")
    assert all(name in differences for name in ("shadow_ledger", "loyalty_tier", "forecast", "coupon"))
    statuses = {test["status"] for test in read_csv(view.folder / "exports/tests.csv")}
    assert statuses == {"pass", "warn", "fail", "error", "skipped", "not run"}
    assert separator_of(view.folder / "exports/tables.csv") == ";"
    orders = keyed(read_workbook(view.folder / "exports/catalog.xlsx")["Tables"], "Id")["model.shop.orders"]
    assert (orders["Meta: sla.hours"], orders["Page"]) == (6, "https://data.example.com/model/shop/orders.html")


@pytest.mark.slow
@subsets()
def test_every_output_is_made_and_its_links_resolve(project_with, features):
    for view in project_with(features).views:
        assert broken_links(view.folder) == []
        assert broken_links(view.export("markdown")) == []
        exported = files_of(view.export("csv"))
        for name in (name for name in exported if name.endswith(".csv")):
            assert exported[name] == (view.folder / "exports" / name).read_bytes(), name
        nodes = read_json(view.export("json") / "data-catalog.json")["nodes"]
        assert nodes.keys() == view.site.catalog.nodes.keys()
        pages = [
            row.get("Page") for rows in read_workbook(view.export("xlsx") / "catalog.xlsx").values() for row in rows
        ]
        for address in filter(None, [*pages, *(node["page"] for node in nodes.values())]):
            path, _, anchor = address.removeprefix(view.site.url).partition("#")
            assert not anchor or f'id="{anchor}"' in (view.folder / path).read_text(encoding="utf-8"), address
            assert (view.folder / path).is_file(), address


@pytest.mark.slow
@subsets()
def test_every_command_succeeds(project_with, features, tmp_path):
    project = project_with(features)
    for view in project.views:
        assert answers_of(view)
        assert view.run("show", "orders.amount").out == view.show("orders.amount")
        assert json.loads(view.run("show", "orders", "--format", "json").out) == view.show_json("orders")
        assert "orders" in view.run("search", "paid order").out
    affected = project.run("impact", "raw.orders.amount_cents").out
    readers = {"dashboards": "Sales board", "two_projects": "revenue", "exposures": "Weekly", "metrics": "Net sales"}
    assert {feature for feature, name in readers.items() if name in affected} == readers.keys() & set(features)
    project.run("check", "--min-described", "50")
    project.run("diff", "shop", "shop", "--fail-on", "breaking")
    assert "stg_orders" in project.run("scaffold", "--dry-run").out
    if {"history", "results"} <= set(features):
        assert "forecast" in project.run("notify", "--dry-run").out


@subsets()
def test_untouched_exports_import_cleanly(project_with, features):
    project = project_with(features)
    for view in project.views:
        for name in ("catalog.xlsx", "tables.csv", "columns.csv"):
            outcome = project.run("import", view.folder / "exports" / name, "--dry-run")
            assert (outcome.out, outcome.err) == ("", "No file changed.\n"), name


def edit_workbook(path, edits):
    """`edits` maps (sheet, the end of a row's Page, heading) to what is typed there."""
    workbook = openpyxl.load_workbook(path)
    for (sheet, page, heading), text in edits.items():
        headings, *rows = workbook[sheet].rows
        rows = [{title.value: cell for title, cell in zip(headings, row, strict=True)} for row in rows]
        next(row for row in rows if row["Page"].value.endswith(page))[heading].value = text
    workbook.save(path)


def said_in(project, place):
    """What a place such as `shop/schema: models.orders.description` holds in a project's YAML."""
    folder, file, names = re.split("/|: ", place)
    found = yaml.safe_load((project.root / folder / "models" / f"{file}.yml").read_text(encoding="utf-8"))
    for name in names.split("."):
        found = keyed(found, "name")[name] if isinstance(found, list) else found[name]
    return found


@pytest.mark.slow
@subsets()
def test_an_edit_on_each_sheet_is_written(features, tmp_path):
    project = make_project(tmp_path, features)
    models = "shop/schema: models"
    places = {
        ("Tables", "shop/old_orders.html", "Description"): f"{models}.old_orders.description",
        ("Tables", "shop/orders.html", "Owner"): f"{models}.orders.meta.owner",
        ("Columns", "shop/orders.html#column-amount", "Description"): f"{models}.orders.columns.amount.description",
        ("Columns", "shop/orders.html#column-status", "Description"): f"{models}.orders.columns.status.description",
        ("Describe first", "shop/team_costs.html", "Description"): f"{models}.team_costs.columns.cost.description",
    }
    if "metrics" in features:
        places["Metrics", "net_sales.html", "Description"] = "shop/net_sales: metrics.net_sales.description"
    if "exposures" in features:
        places["Dashboards", "weekly_review.html", "Owner"] = "shop/weekly_review: exposures.weekly_review.owner.name"
    if "two_projects" in features:
        places["Tables", "finance/customers.html", "Description"] = "finance/schema: models.customers.description"
    typed = {cell: f"Größe {number}" for number, cell in enumerate(places)}
    path = project.views[-1].export("xlsx") / "catalog.xlsx"
    edit_workbook(path, typed)
    project.run("import", path)
    assert {cell: said_in(project, place) for cell, place in places.items()} == typed
    assert project.run("import", path).out == "No file changed.\n"


def test_an_edit_of_what_was_collected_is_reported_with_its_system(everything, tmp_path):
    path = shutil.copy(everything.main.export("xlsx") / "catalog.xlsx", tmp_path)
    edit_workbook(path, {("Dashboards", "quicksight/sales-board.html", "Owner"): "Sales team"})
    assert "it comes from QuickSight" in everything.run("import", path, "--dry-run", expect=1).err


def test_the_diff_of_two_projects_can_be_applied(tmp_path):
    project = make_project(tmp_path, ["two_projects"])
    path = project.main.export("xlsx") / "catalog.xlsx"
    edit_workbook(path, {("Tables", f"{name}/customers.html", "Description"): name for name in ("shop", "finance")})
    outcome = project.run("import", path, "--dry-run")
    subprocess.run(["git", "apply"], input=outcome.out.encode(), cwd=project.root, check=True)
    for name in ("shop", "finance"):
        assert f"{name}: customers, in models/schema.yml" in outcome.err
        assert said_in(project, f"{name}/schema: models.customers.description") == name


def test_inputs_built_from_one_project_share_its_yaml(tmp_path):
    project, inputs = make_project(tmp_path, ()), ["es=shop/target", "br=shop/target_br"]
    shutil.copytree(tmp_path / "shop/target", tmp_path / "shop/target_br")
    project.run("export", *inputs)
    workbook = openpyxl.load_workbook(tmp_path / "exports/catalog.xlsx")
    headings, *rows = workbook["Tables"].rows
    rows = [{title.value: cell for title, cell in zip(headings, row, strict=True)} for row in rows]
    typed = {"es:forecast": "One", "br:old_orders": "Two", "es:stg_orders": "Same", "br:stg_orders": "Same"}
    typed |= {"es:customers": "Clientes", "br:customers": "Fregueses"}
    for row in rows:
        if text := typed.get(row["Id"].value.replace("model.shop.", "")):
            row["Description"].value = text
    workbook.save(tmp_path / "edited.xlsx")
    report = project.run("import", "edited.xlsx", *inputs, expect=1).out
    assert report.count("edits it differently") == 1 and "still used by" not in report
    names = ("forecast", "old_orders", "stg_orders", "customers")
    said = [said_in(project, f"shop/schema: models.{name}.description") for name in names]
    assert said[:3] == ["One", "Two", "Same"] and said[3].startswith("One row for each customer")
    project.run("scaffold", *inputs)
    assert [one["name"] for one in said_in(project, "shop/schema: models.team_costs.columns")] == ["team", "cost"]


@subsets()
def test_an_edit_in_each_csv_file_is_found(project_with, features, tmp_path):
    project = project_with(features)
    edits = {"tables.csv": "Kept for last year's reports.", "columns.csv": "The key of an order."}
    edits |= {"metrics.csv": "Euros taken, less returns."} if "metrics" in features else {}
    edits |= {"dashboards.csv": "What the board reads on Mondays."} if "exposures" in features else {}
    for name, old in edits.items():
        content = (project.views[-1].export("csv") / name).read_bytes()
        (tmp_path / name).write_bytes(content.replace(old.encode(), "Größe; 1,5".encode(), 1))
        diff = project.run("import", tmp_path / name, "--dry-run").out
        assert re.search(r"^\+ +description: Größe; 1,5$", diff, re.MULTILINE), diff


@subsets("audience")
def test_nothing_hidden_reaches_the_audience(project_with, features):
    view = project_with(features).audience
    assert words_in(texts_of(view), [*HIDDEN_WORDS, *PROFILE_VALUES]) == {}
    for name in ("stg_payroll", "model.shop.stg_payroll", "stg_payroll.gross_salary"):
        assert view.call("describe", name=name).is_error


def test_the_main_site_has_all_that_the_audience_is_searched_for(everything):
    words = [*HIDDEN_WORDS, *PROFILE_VALUES]
    assert list(words_in(texts_of(everything.main), words)) == words


@pytest.mark.slow
@subsets()
def test_a_rebuild_equals_a_cold_build_as_the_inputs_change(features, tmp_path):
    """One site is built from an earlier run with the other features, and then again with these."""
    others = {*FEATURES} - {*features} | {*features} & {"audience"}
    warm, cold = make_project(tmp_path / "warm", others), make_project(tmp_path / "cold", features)
    flags = ["--all-audiences"] if "audience" in features else []
    write_run(warm, days_ago=1)
    warm.run("build", *flags)
    for path in warm.root.iterdir():
        if not path.name.startswith(("site", ".")):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    make_project(warm.root, features).run("build", *flags)
    for view in cold.views:
        view.run("build", "--no-cache")
        name = f"site-{AUDIENCE}" if view.audience else "site"
        rebuilt, built = files_of(warm.root / name), files_of(cold.root / name)
        assert [path for path in sorted({*rebuilt, *built}) if rebuilt.get(path) != built.get(path)] == []
    assert " 0 of " in warm.run("build").out


def test_two_projects_tables_of_one_name_are_told_apart_in_the_workbook(everything):
    exports = everything.main.folder / "exports"
    titles = {row["title"] for row in read_csv(exports / "columns.csv") if row["table"] == "customers"}
    sheets = read_workbook(exports / "catalog.xlsx")
    assert len(titles) > 1
    for sheet in ("Tables", "Columns"):
        assert titles <= {row["Table"] for row in sheets[sheet]}
    assert "customers" not in {row["Table"] for sheet in ("Tests", "Describe first") for row in sheets[sheet]}


def test_show_writes_a_profiles_rows_as_it_does_other_counts(everything):
    assert "- Rows: 1,190" in everything.run("show", "model.shop.orders").out
