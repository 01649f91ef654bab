"""Dashboards that only the query history names: their lineage, and what an audience sees of them."""

import json

import pytest

from catalog.model.addresses import SENSITIVE
from catalog.query.usage import use_in_words
from catalog.read.usage import StoredConsumer
from tests.fixtures import outputs
from tests.fixtures.artifacts import exposure, seed
from tests.fixtures.everything_usage import reads
from tests.fixtures.queried_shop import MODE, MODE_URL, orders

pytestmark = pytest.mark.slow


def test_an_audience_sees_no_dashboard_that_reads_a_hidden_table(shop):
    found = [reads("main.orders", MODE, 1, [1], "amount"), reads("main.staged", MODE, 1, [1], "id")]
    project = shop([orders(tags=["secret"])], found, options={"audiences": {"partners": {"exclude": ["tag:secret+"]}}})
    assert b"5f3a9c1e" not in b"".join(
        path.read_bytes() for path in project.audience.folder.rglob("*") if path.is_file()
    )
    assert "exposure.mode.5f3a9c1e77b2" in project.main.site.catalog.nodes


@pytest.mark.parametrize(
    ("consumer", "url", "is_merged"),
    [
        (MODE, f"{MODE_URL}/runs/1?embed=true", True),
        (MODE, "https://modeanalytics.com/acme/reports/5f3a9c1e77b2", True),
        (StoredConsumer("Metabase", "12"), "https://metabase.acme.com/dashboard/12-sales", True),
        (StoredConsumer("Metabase", "12"), "https://metabase.acme.com/dashboard/120", False),
        (
            StoredConsumer("Sigma", "4Hq7Lw9Zx2Kp8Rt3Vn6Bc1"),
            "https://bi.acme.com/workbook/Pay-4Hq7Lw9Zx2Kp8Rt3Vn6Bc1",
            True,
        ),
        (StoredConsumer("Redash", "12"), "https://redash.acme.com/queries/12/source", True),
        (StoredConsumer("Redash", "12"), "https://redash.acme.com/dashboards/12-sales", False),
        (StoredConsumer("Metabase", "12"), "https://superset.acme.com/dashboard/12", False),
    ],
)
def test_a_dashboard_is_merged_with_its_exposure(shop, consumer, url, is_merged):
    table = orders()
    found = [reads("main.orders", consumer, 2, [1], "amount"), reads("main.staged", consumer, 2, [1], "id")]
    nodes = shop([table, exposure("board", [table], url=url)], found).main.site.catalog.nodes
    board = nodes["exposure.shop.board"]
    assert sum(node.kind == "exposure" for node in nodes.values()) == 2 - is_merged
    assert (board.title, board.details.url) == ("board", url)
    assert board.undeclared_parents == (("model.shop.staged",) if is_merged else ())


def test_a_comment_cannot_widen_an_audience(shop):
    table, wages = orders(), seed("wages", columns=["salary"])
    entries = [table, wages, exposure("board", [table], url=MODE_URL)]
    options = {"audiences": {"partners": {"select": ["+exposure:board"]}}}
    folder = shop(entries, [reads("main.wages", MODE, 1, [1], "salary")], options=options).audience.folder
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"wages" not in everything and b"salary" not in everything


@pytest.mark.parametrize(
    ("select", "is_shown"), [("orders+", True), ("staged+2", True), ("staged+1", False), ("orders", False)]
)
def test_a_selection_reaches_a_dashboard_from_the_history(shop, select, is_shown):
    options = {"audiences": {"partners": {"select": [select]}}}
    project = shop([orders()], [reads("main.orders", MODE, 1, [1], "amount")], options=options)
    assert ("exposure.mode.5f3a9c1e77b2" in project.audience.site.catalog.nodes) == is_shown


@pytest.mark.parametrize("select", ["@orders", "orders+"])
def test_a_dashboard_from_the_history_leads_to_no_other_table(shop, select):
    found = [reads("main.orders", MODE, 1, [1], "amount"), reads("main.wages", MODE, 1, [1], "salary")]
    options = {"audiences": {"partners": {"select": [select]}}}
    nodes = shop([orders(), seed("wages", columns=["salary"])], found, options=options).audience.site.catalog.nodes
    assert not {"seed.shop.wages", "exposure.mode.5f3a9c1e77b2"} & nodes.keys()


def test_only_a_plain_id_and_link_are_taken_from_a_comment(shop):
    odd = [StoredConsumer("Hex", "<b>planted</b>", MODE_URL), StoredConsumer("Hex", "a1", "javascript:planted()")]
    site = shop([orders()], [reads("main.orders", one, 1, [1], "amount") for one in odd]).main.site
    assert "planted" not in repr(site.catalog)
    assert use_in_words(site.catalog, site.query.find("orders")).endswith("by Hex and Hex project a1.")


def test_a_dashboard_from_the_history_depends_on_the_columns_that_it_reads(shop):
    project = shop([orders()], [reads("main.orders", MODE, 130, [1], "amount")])
    found = json.loads(project.run("impact", "staged.amount", "--format", "json").out)
    assert [one["id"] for one in found["exposures"]] == ["exposure.mode.5f3a9c1e77b2"]
    assert [(one["name"], one["queries"]) for one in found["queried"]] == [("orders.amount", 130)]
    assert project.main.ask("impact", name="staged.amount")["queried_downstream"]["total"] == 1
    assert "Mode report" not in project.run("impact", "staged.note").out
    edges = outputs.read_csv(project.main.folder / "exports" / "column_lineage.csv")
    assert [(one["from_column"], one["kind"]) for one in edges if "mode.5f" in one["to_id"]] == [("amount", "query")]


@pytest.mark.parametrize("column", ["email", "id"])
def test_sensitive_data_that_a_dashboard_queries(shop, column):
    people = seed("people", columns={"id": "", "email": {"meta": {"pii": True}}})
    project = shop([people], [reads("main.people", MODE, 1, [1], column)])
    on_page = "Mode report" in (project.main.folder / SENSITIVE).read_text(encoding="utf-8")
    in_check = "reaches the dashboard Mode" in project.run("check").out
    assert on_page == in_check == (column == "email")


@pytest.mark.parametrize("is_declared", [False, True])
def test_a_comment_cannot_fail_the_check_or_excuse_a_declared_dashboard(shop, is_declared):
    people, table = seed("people", columns={"id": "", "email": {"meta": {"pii": True}}}), orders()
    board = exposure("board", [people if is_declared else table], url=MODE_URL)
    project = shop([people, table, board], [reads("main.people", MODE, 1, [1], "id" if is_declared else "email")])
    out = project.run("check", expect=int(is_declared)).out
    assert "people.email is sensitive" in out
    assert ("Only comments in the query history" in out) != is_declared
