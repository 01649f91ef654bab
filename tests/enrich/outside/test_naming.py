"""Any collector's dashboards, datasets and jobs are called what they are, on pages, in commands and in search."""

import csv
import json
from pathlib import Path

import pytest

from tests.fixtures.artifacts import exposure, model, semantic_model, source, write

HOST = "https://bi.example.com"
RAW = source(
    "people", columns={"email": {"tags": ["pii"]}, "spend": {"description": "What one person spent."}, "age": {}}
)
PEOPLE = model("people", "select email, spend, age from db.raw.people", parents=[RAW], built=["email", "spend", "age"])


def node(id_, name, **fields):
    return {"id": id_, "kind": id_.partition(".")[0], "name": name, "system": "Lantern", **fields}


def edge(column, kind="copy", to="", from_id="dataset.bi.d1"):
    return {"from_id": from_id, "from_column": column, "to_column": to, "kind": kind}


TABLE = "dataset.table.people"
NODES = [
    {"id": TABLE, "kind": "dataset", "name": "people", "tables": [{"schema": "main", "name": "people"}]},
    node("dataset.bi.d1", "Audience", edges=[edge(name, from_id=TABLE) for name in ("email", "spend", "age")]),
    node(
        "visual.bi.v1", "Big spenders", type="bar chart", url=f"{HOST}/boards/7/tabs/1",
        columns=[{"name": "Typical basket", "expression": "avg(spend)"}],
        edges=[edge("spend", "rename", "Typical basket"), edge("age", "sort"), edge("email", "filter")],
    ),
    node("visual.bi.v2", "Who to write to", type="list", edges=[edge("email")]),
    node("sheet.bi.s1", "Sheet 1", url=f"{HOST}/boards/7/tabs/1", parents=["visual.bi.v1", "visual.bi.v2"]),
    node("exposure.bi.7", "Campaigns", type="dashboard", url=f"{HOST}/boards/7", parents=["sheet.bi.s1"]),
    node("exposure.bi.70", "Boards", type="dashboard", url=f"{HOST}/boards/70", parents=["dataset.bi.d1"]),
    node("job.flow.j1", "send_list", system="Airflow", type="task", edges=[edge("email", "mention", from_id=TABLE)]),
    node("job.flow.j2", "count_ages", system="Airflow", type="task", edges=[edge("age", "mention", from_id=TABLE)]),
    node("job.flow.j3", "dump_all", system="Airflow", type="task", parents=[TABLE]),
    node("dataset.s3.f1", "list.csv", system="S3", type="file", parents=["job.flow.j1"]),
]  # fmt: skip
OPTIONS = ("dbt", "--collected", "c")


@pytest.fixture(autouse=True)
def project(cli):
    declared = exposure("board_pack", [PEOPLE], url="https://acme.beacon.example/view?id=3")
    write("dbt", RAW, PEOPLE, semantic_model("persons", PEOPLE), declared)
    file = {"format": "catalog-outside", "version": 1, "collected_at": "2026-03-01T06:00:00Z"}
    Path("c").mkdir()
    Path("c/bi.json").write_text(json.dumps(file | {"content": {"nodes": NODES}}), encoding="utf-8")


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_impact_has_a_heading_for_each_kind(cli):
    lines = cli("impact", "model.shop.people", *OPTIONS).out.splitlines()
    assert [line for line in lines if line.endswith(")") and line[0] != " "] == [
        "Datasets (1)", "Files (1)", "Dashboards (2)", "Exposures (1)", "Jobs (3)", "Visuals (2)",
        "Semantic models (1)",
    ]  # fmt: skip


def test_show_gives_a_visuals_aggregation_and_a_dashboards_datasets(cli):
    assert "calculated as avg(spend)" in cli("show", "Big spenders", *OPTIONS).out
    assert "`Audience` (dataset" in cli("show", "Campaigns", *OPTIONS).out


def test_exports_hold_the_aggregation_and_all_that_is_behind_a_dashboard(cli):
    assert "2 tables, 1 dataset and 1 file as" in cli("export", *OPTIONS, "--format", "csv", "--out", "csv").out
    edges = [row for row in rows_of("csv/column_lineage.csv") if row["to_id"] == "visual.bi.v1"]
    assert {(row["from_column"], row["kind"], row["expression"]) for row in edges} == {
        ("spend", "derived", "avg(spend)"), ("age", "sort", ""), ("email", "filter", ""),
    }  # fmt: skip
    row = next(row for row in rows_of("csv/dashboards.csv") if row["title"] == "Campaigns")
    assert (row["reads"], row["warehouse_tables"], row["sources"]) == ("Audience", "people", "raw.people")


def test_pages_name_datasets_visuals_and_jobs(cli):
    assert cli("export", *OPTIONS, "--format", "markdown", "--out", "md").code == 0

    def line(page, start):
        return next(one for one in Path("md", page).read_text(encoding="utf-8").splitlines() if start in one)

    assert "Audience" in line("exposure/bi/7.md", "Comes from") and "Sheet" not in line(
        "exposure/bi/7.md", "Comes from"
    )
    assert "[people]" in line("exposure/bi/7.md", "Warehouse tables")
    assert "[raw.people]" in line("exposure/bi/7.md", "Sources")
    assert "Audience.age" in line("visual/bi/v1.md", "Sorted by")
    assert "spent" not in line("visual/bi/v1.md", "avg(spend)")
    assert "Used to sort [Big spenders]" in line("model/shop/people.md", "Used to sort")
    sensitive = Path("md/browse/sensitive.md").read_text(encoding="utf-8")
    assert "in 2 tables and 1 dataset" in sensitive
    assert "Campaigns" in line("browse/sensitive.md", "Who to write to")
    assert "list.csv" in line("browse/sensitive.md", "[send")
    assert "Perhaps any column of" in line("browse/sensitive.md", "[dump")
    assert "Big spenders" not in sensitive and "ages" not in sensitive


FIRST_HITS = {
    "airflow": "job",
    "lantern": "exposure",
    "beacon": "exposure.shop.board_pack",
    "Typical basket": "visual.bi.v1",
    f"{HOST}/boards/7": "exposure.bi.7",
    f"{HOST}/boards/70/": "exposure.bi.70",
    "eu.bi.example.com/team/acme/boards/7/tabs/1?x=1#p.Region=EU": "exposure.bi.7",
    "https://acme.beacon.example/view?id=3&page=2": "exposure.shop.board_pack",
    f"{HOST}/boards/8": None,
    "https://bi.elsewhere.example/boards/7": None,
}


def test_search_finds_them_by_tool_field_and_url(cli):
    for text, expected in FIRST_HITS.items():
        hits = json.loads(cli("search", text, *OPTIONS, "--format", "json").out)
        assert expected in (hits[0]["id"], hits[0]["kind"]) if expected else not hits, text
    first_line = cli("search", "Typical basket", *OPTIONS).out.splitlines()[0]
    assert first_line == "Big spenders  (Lantern bar chart on Campaigns; matched in columns)"


def test_the_site_finds_the_same_and_lists_visuals_under_dashboards(cli, open_tab):
    assert "2 dashboards, 1 exposure, 1 dataset, 1 file, 3 jobs" in cli("build", *OPTIONS).out
    page = open_tab(Path("site/index.html").resolve()).page
    script = """async ([text, kind]) => {
        const [search, about] = await Promise.all([Catalog.load("search/engine"), Catalog.load("search/about")]);
        const hits = await (await search(about, text, kind)).hits(0, 10);
        return hits.map(({element}) => [element.getAttribute("href").slice(Catalog.root.length), element.textContent]);
    }"""
    for text in FIRST_HITS:
        hits = json.loads(cli("search", text, *OPTIONS, "--format", "json", "--limit", "10").out)
        assert [address for address, _ in page.evaluate(script, [text, ""])] == [hit["page"] for hit in hits], text
    ((_, said),) = page.evaluate(script, ["Typical basket", "dashboard"])
    assert "bar chart on Campaigns" in said and "Shows the field Typical basket" in said
    ((_, said),) = page.evaluate(script, ["basket", "dashboard"])
    assert "In the field Typical basket" in said
    for text in ("Audience", "Audience.spend"):
        assert page.evaluate(script, [text, ""])[0][0].startswith("dataset/bi/d1.html")
    assert [len(page.evaluate(script, ["Audience", kind])) for kind in ("table", "dataset")] == [0, 1]


def test_files_custom_sql_and_visuals_with_one_title_are_told_apart(cli):
    twins = [
        node(f"visual.bi.t{at}", "Total", type=type_, edges=[edge("spend")])
        for at, type_ in enumerate(["KPI", "KPI", "gauge", "gauge"])
    ]
    nodes = [
        *twins,
        *(node(f"dataset.bi.q{at}", f"Query {at}", type="custom SQL", parents=[TABLE]) for at in (1, 2)),
        node("sheet.bi.eu", "EU", parents=[one["id"] for one in twins[:3]]),
        node("sheet.bi.us", "US", parents=[twins[3]["id"]]),
        node("exposure.bi.9", "Sales", parents=["sheet.bi.eu", "sheet.bi.us"]),
    ]
    file = json.loads(Path("c/bi.json").read_bytes())
    Path("c/bi.json").write_text(json.dumps(file | {"content": {"nodes": NODES + nodes}}), encoding="utf-8")
    assert cli("export", *OPTIONS, "--format", "markdown", "--out", "md").code == 0
    text = "".join(path.read_text(encoding="utf-8") for path in Path("md").rglob("*.md")).replace("\\", "")
    places = ("EU, KPI, 1 of 2", "EU, KPI, 2 of 2", "EU, gauge", "US")
    counts = ("[2 custom SQL queries]", "[1 dataset]", "[1 file]", "# Custom SQL queries, datasets and files")
    expected = (
        *(f"[Total (Sales, {place})]" for place in places),
        *counts,
        "[Total (EU, gauge)]",
        "[files]",
        "[custom SQL queries]",
    )
    assert [one for one in expected if one not in text] == []
