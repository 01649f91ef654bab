import json
import random
import re
from datetime import UTC, datetime, timedelta

import duckdb
import networkx as nx
import pytest

from catalog import pipeline
from catalog.commands.answers.common import name_of, resolve
from catalog.commands.answers.describe import describe
from catalog.commands.answers.finding import browse
from catalog.commands.answers.impact import impact
from catalog.commands.answers.joins import join
from catalog.commands.answers.lineage import lineage
from catalog.commands.answers.trust import what_is_wrong
from catalog.commands.mcp import live
from catalog.model.outside import OutsideNode, table_node
from catalog.model.table_names import TableName
from catalog.query.join_paths import shortest_paths
from catalog.query.relationships import Relationships
from catalog.render.site import Site
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.watching import Watched
from tests.fixtures import artifacts as dbt
from tests.fixtures.outside import save_collected
from tests.fixtures.profiles import profile, write_profiles


def site_of(folder, **settings):
    return Site.of(pipeline.load_edition(Setup(Settings(inputs=(str(folder),), **settings))))


def shop():
    people = dbt.model("people", "select 1 as id, 'a' as name", columns=["id", "name"], status="success")
    orders = dbt.model("orders", "select 1 as id, 1 as buyer, 1 as payer", columns=["id", "buyer", "payer"])
    lines = dbt.model("lines", "select 1 as id, 1 as sale", columns=["id", "sale"])
    return [
        people, orders, lines,
        dbt.model("names", "select id as person, upper(name) as name from {people}", parents=[people]),
        dbt.data_test("unique", people, "id", status="pass"),
        dbt.data_test("unique", orders, "id"),
        dbt.data_test("relationships", orders, "buyer", to=(people, "id")),
        dbt.data_test("relationships", orders, "payer", to=(people, "id")),
        dbt.data_test("relationships", lines, "sale", to=(orders, "id")),
    ]  # fmt: skip


def test_a_join_gives_each_shortest_path_with_sql_that_runs(tmp_path):
    site = site_of(dbt.write(tmp_path, *shop(), adapter="duckdb"))
    found = join(site, "lines", "people")
    assert [[step.on for step in path.steps] for path in found.paths.items] == [
        ["lines.sale = orders.id", f"orders.{key} = people.id"] for key in ("buyer", "payer")
    ]
    with duckdb.connect() as warehouse:
        warehouse.execute("""
            attach ':memory:' as db;
            create table db.main.people as from (values (1, 'buys'), (2, 'pays')) t(id, name);
            create table db.main.orders as select 5 as id, 1 as buyer, 2 as payer;
            create table db.main.lines as select 9 as id, 5 as sale""")
        rows = [warehouse.execute(path.sql).fetchall() for path in found.paths.items]
    assert rows == [[(9, 5, "buys")], [(9, 5, "pays")]]
    assert not found.paths.items[0].warning
    assert "twice" in join(site, "people", "lines").paths.items[0].warning
    assert join(site_of(tmp_path, sql=False), "lines", "people").paths.items[0].sql == ""


def test_a_join_that_nobody_declared_is_not_guessed(tmp_path):
    found = join(site_of(dbt.write(tmp_path, *shop())), "names", "people")
    assert found.paths.total == 0
    assert "not known" in found.unknown[0]
    assert found.columns_with_one_origin.items == ("names.person and people.id",)


@pytest.mark.parametrize("seed", range(5))
def test_paths_are_those_that_networkx_finds(seed):
    graph = nx.gnm_random_graph(10, 13, seed=random.Random(seed))
    tables = [dbt.model(f"t{number}", columns=["id"]) for number in graph]
    tests = [
        dbt.data_test("relationships", tables[a], "id", to=(tables[b], "id"), name=f"k{a}_{b}") for a, b in graph.edges
    ]
    relationships = Relationships(dbt.read(*tables, *tests))
    for end in range(1, 10):
        expected = sorted(nx.all_shortest_paths(graph, 0, end)) if nx.has_path(graph, 0, end) else []
        paths, count = shortest_paths(relationships, "model.shop.t0", f"model.shop.t{end}", 100)
        assert sorted([0, *(int(step.end[0][-1]) for step in path)] for path in paths) == expected
        assert count == len(expected)


@pytest.mark.parametrize(("days", "status"), [(0, "ok"), (20, "ok, 20 days old")])
def test_a_status_is_aged_when_it_is_asked_for(tmp_path, days, status):
    at = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    orders = dbt.model("orders", columns=["id"], status="success")
    site = site_of(dbt.write(tmp_path, orders, dbt.data_test("unique", orders, "id", status="pass"), at=at))
    assert describe(site, "orders").health.status == status
    assert ("no all-clear" in what_is_wrong(site).summary) == bool(browse(site, {}).unknown) == bool(days)


def test_a_column_has_its_profile_and_its_business_term(tmp_path):
    orders = dbt.model("orders", columns={"id": {"meta": {"terms": ["sale"]}}})
    dbt.write(tmp_path / "in", orders, dbt.doc("term__sale", "Synonyms: deal\n\nA paid order."))
    site = site_of(tmp_path / "in", collected=(str(write_profiles(tmp_path / "found", profile(orders, 200, id=50))),))
    column = describe(site, "orders.id")
    assert (column.profile.rows, column.profile.null_share) == (200, 0.25)
    assert "business term: Sale" in column.facts.items
    assert {"Also called: deal", "Columns: orders.id"} <= set(describe(site, "sale").facts.items)


def test_no_results_are_no_all_clear(tmp_path):
    assert "not known" in what_is_wrong(site_of(dbt.write(tmp_path, dbt.model("orders")))).summary


def test_gaps_in_lineage_are_said(tmp_path):
    raw = dbt.model("raw", columns=["id"])
    odd = dbt.model("odd", "select id from {raw} where where (", parents=[raw], columns=["id"])
    site = site_of(dbt.write(tmp_path, raw, odd, dbt.model("hidden", parents=[raw])), exclude="hidden")
    assert impact(site, "raw.id").tables.items[0].is_uncertain
    assert "not in this catalog" in impact(site, "raw.id").unknown[0]
    assert "odd" in lineage(site, "raw.id").unknown[-1]
    assert lineage(site, "odd.id").made_from.items[0].how == "Origin unknown"


def test_long_lists_are_capped_and_counted(tmp_path):
    hub = dbt.model("hub", columns=["id", *(f"c{number}" for number in range(399))])
    site = site_of(
        dbt.write(tmp_path, hub, *(dbt.model(f"m{at}", "select c0 from {hub}", parents=[hub]) for at in range(70)))
    )
    found = describe(site, "hub")
    for listed in (found.used_by, lineage(site, "hub").downstream, impact(site, "hub.c0").tables):
        assert listed.left_out > 0
        assert len(listed.items) + listed.left_out == listed.total == 70
    assert len(impact(site, "hub", 100).tables.items) == len(lineage(site, "hub", limit=100).downstream.items) == 70
    for slip in ("hubb", "xhub"):
        with pytest.raises(CatalogError, match="Did you mean `hub`"):
            describe(site, slip)
    assert len(found.columns.items) + len(found.other_columns.items) + found.other_columns.left_out == 400
    assert len({one.name for offset in (0, 40) for one in browse(site, {}, offset).found.items}) == 71
    with pytest.raises(CatalogError, match="In use: model"):
        browse(site, {"kind": "tabel"})


def test_every_name_in_an_answer_leads_back(demo):
    site = site_of(demo)
    for node in site.catalog.nodes.values():
        assert describe(site, name_of(site, node.id)).name == name_of(site, node.id)
        for column in ("", *(column.name for column in node.columns)):
            assert resolve(site, name_of(site, node.id, column)) == (node, column)


def test_show_prints_a_table_and_a_column(cli, tmp_path):
    dbt.write(tmp_path / "in", *shop())
    table = cli("show", "PEOPLE", "in").out
    for words in (
        "# people",
        "- At: 2026-",
        "`people.id = orders.buyer`",
        "id should be unique: pass",
        "`names` (model",
    ):
        assert words in table
    assert "Made from `people.name`." in cli("show", "names.name", "in").out
    assert (
        "upper" in json.loads(cli("show", "names.name", "in", "--format", "json").out)["origin"]["expression"].lower()
    )
    assert "upper" not in cli("show", "names.name", "in", "--no-sql").out.lower()


@pytest.mark.parametrize(
    ("name", "words"),
    [("peple", "`people`"), ("people.nme", "`name`"), ("payer", "`orders.payer`"), (" ", "Give a name")],
)
def test_a_wrong_name_suggests_near_ones(cli, tmp_path, name, words):
    refused = cli("show", name, dbt.write(tmp_path / "in", *shop()))
    assert (refused.code, refused.out) == (2, "")
    assert words in refused.err


def test_what_show_prints_stays_text(cli, tmp_path):
    orders = dbt.model("orders", meta={"note": "\x1b[2J<img src=x> [a](b)"})
    assert r"note:  [2J\<img src=x> [a]\(b)" in cli("show", "orders", dbt.write(tmp_path / "in", orders)).out


def test_llms_txt_points_to_the_glossary_and_the_lineage_files(demo_site):
    links = re.findall(r"\]\(([^)]+)\)", (demo_site / "llms.txt").read_text(encoding="utf-8"))
    assert {"browse/glossary.md", "exports/lineage.csv", "exports/column_lineage.csv"} <= set(links)
    assert all((demo_site / link).is_file() for link in links)


def test_an_empty_list_is_no_all_clear(tmp_path):
    site = site_of(dbt.write(tmp_path, dbt.model("people", columns=["id"])))
    failing, sensitive = browse(site, {"health": "failing"}), browse(site, {"mark": "sensitive"})
    assert failing.found.total == sensitive.found.total == 0
    assert "Nothing is known of the health of 1 of 1" in failing.unknown[0]
    assert "Only marked columns" in sensitive.unknown[0]


def test_a_list_of_sensitive_tables_names_what_looks_personal(tmp_path):
    site = site_of(dbt.write(tmp_path, dbt.model("people", columns=["id", "email"])))
    assert "people.email (an email address)" in browse(site, {"mark": "sensitive"}).unknown[1]


def test_a_list_of_sensitive_tables_has_those_marked_as_a_whole(tmp_path):
    pay = dbt.model("pay", columns=["grade"], tags=["pii"])
    site = site_of(dbt.write(tmp_path, pay, dbt.model("grades", "select grade from {pay}", parents=[pay])))
    answer = browse(site, {"mark": "sensitive"})
    assert [(one.name, one.about) for one in answer.found.items] == [("pay", "The whole table is marked as sensitive")]
    assert "marked as a whole: grades." in answer.unknown[1]


@pytest.mark.slow
def test_the_server_downloads_remote_artifacts_again_once_they_are_old(tmp_path, bucket, monkeypatch):
    def upload(name):
        manifest = dbt.write(tmp_path / name, dbt.model(name)) / "manifest.json"
        bucket.client.upload_file(str(manifest), bucket.name, "prod/manifest.json")

    monkeypatch.setattr(live, "_WAIT_FOR_NEWER", 60)
    upload("before")
    setup = Setup(Settings(inputs=(f"s3://{bucket.name}/prod",)))
    server = live.LiveSite(lambda: setup, lambda _: Watched(), "", print)
    server.follow()
    assert "model.shop.before" in server.current()[0].catalog.nodes
    upload("after")
    assert "model.shop.before" in server.current()[0].catalog.nodes
    monkeypatch.setattr(live, "_SECONDS_TO_KEEP_REMOTE", 0)
    assert "model.shop.after" in server.current()[0].catalog.nodes


def test_a_column_whose_loader_reports_no_columns_names_the_loader(tmp_path):
    raw = dbt.source("orders", built=["amount"])
    dbt.write(tmp_path / "target", raw, dbt.model("sales", "select amount from {orders}", parents=[raw]))
    job = OutsideNode("job.airflow.load", "job", "load", "Airflow")
    table = replace(table_node(TableName("db", "raw", "orders")), parents=(job.id,), gaps=("No columns are reported.",))
    collected = save_collected(tmp_path / "collected", job, table, kind="openlineage")
    answer = lineage(site_of(tmp_path / "target", collected=(str(collected),)), "sales.amount")
    assert answer.made_from.items[-1].how == "Loaded by load, with no record of where this column comes from"
