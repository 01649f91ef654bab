"""A table is followed by its name in the warehouse, though dbt knows of no link."""

import pytest

from catalog.audience.selection.choose import cut
from catalog.query import Query
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import exposure, model, seed, snapshot, source, write
from tests.fixtures.lineage import edges_of, traced

RAW = source("people", columns={"id": "", "mail": {"tags": ["pii"]}})
UP = model("up", "select id, mail from {people}", parents=[RAW])
AGAIN = source("again", identifier="UP", schema="main", built=False)
READER = model("reader", "select mail from db.main.up")


@pytest.mark.parametrize(
    "builder",
    [
        UP,
        snapshot("up", "select id, mail from {people}", parents=[RAW]),
        seed("up", columns={"mail": {"tags": ["pii"]}}),
    ],
)
def test_a_source_that_its_own_project_builds(builder):
    catalog = traced(RAW, builder, AGAIN, model("m", "select mail from {again}", parents=[AGAIN]))
    assert catalog.nodes[AGAIN["unique_id"]].undeclared_parents == (builder["unique_id"],)
    node = catalog.nodes["model.shop.m"]
    assert (node.lineage.status, edges_of(node)) == ("traced", {("again", "mail", "mail", "copy")})
    assert node.columns[0].sensitivity


@pytest.mark.parametrize(("listed", "has_gap"), [([], False), (["id", "more"], True)])
def test_a_sources_yaml_says_what_a_star_reads_unless_its_seed_has_more(listed, has_gap):
    again = source("again", identifier="up", schema="main", columns=["id", "mail"], built=False)
    catalog = traced(seed("up", columns=listed, built=False), again, model("m", parents=[again]))
    assert catalog.nodes["model.shop.m"].lineage.may_hide_uses == has_gap


@pytest.mark.parametrize("name", ["db.main.up", '"DB"."Main".UP', "main.up"])
def test_a_model_named_directly(name):
    node = traced(RAW, UP, AGAIN, model("m", f"select mail from {name}")).nodes["model.shop.m"]
    assert (node.lineage.status, node.parents, node.lineage.direct_tables) == ("traced", ("model.shop.up",), ())
    assert node.columns[0].sensitivity


@pytest.mark.parametrize(
    ("name", "parents"),
    [
        ("up", ("model.shop.up",)),
        ("raw.people", (RAW["unique_id"],)),
        ("people", ()),
        ("other.main.up", ()),
        ("old.up", ()),
    ],
)
def test_a_name_must_fit_one_place(name, parents):
    node = traced(RAW, UP, model("m", f"select mail from {name}")).nodes["model.shop.m"]
    assert (node.undeclared_parents, node.lineage.status) == (parents, "traced" if parents else "partial")


def test_a_bare_name_that_two_tables_have_is_neither():
    node = traced(RAW, UP, source("up"), model("m", "select mail from up")).nodes["model.shop.m"]
    assert (node.parents, node.lineage.direct_tables) == ((), ("up",))


def test_selections_are_still_dbts():
    catalog = traced(RAW, UP, AGAIN, READER)
    for selection, names in (("up+", {"up"}), ("+reader", {"reader"}), ("@up", {"up", "people"})):
        assert {node.name for node in cut(catalog, selection, "", "", Reporter(), None).catalog.tables()} == names


def test_impact_follows_it_but_dbt_skips_nothing_for_it():
    by_id = model("by_id", "select id from db.main.up")
    query = Query(traced(RAW, UP, READER, by_id))
    impact = query.impacts.of(RAW["unique_id"], ["mail"])
    assert [(one.id, one.reason) for one in impact.nodes] == [
        ("model.shop.reader", "value"),
        ("model.shop.up", "value"),
    ]
    assert query.impacts.held_up(impact) == []


def test_a_loop_through_yesterdays_table():
    before = source("before", identifier="a_last", schema="main", built=False)
    first = model("z_first", "select p.mail, b.* from {before} b, {people} p", parents=[before, RAW])
    last = model("a_last", parents=[first])
    catalog = traced(RAW, before, first, last, exposure("board", [last]), adapter="duckdb")
    assert list(Query(catalog).dashboards.of(RAW["unique_id"])) == ["exposure.shop.board"]
    assert any(column.sensitivity for column in catalog.nodes[before["unique_id"]].columns)


def test_pages_say_so_and_an_audience_learns_nothing_of_a_hidden_one(cli, tmp_path):
    secret = model("payroll", "select id, mail from {people}", parents=[RAW])
    folder = write(tmp_path / "target", RAW, secret, model("reader", "select lower(mail) as m from db.main.payroll"))
    assert cli("build", folder, "--out", "all").code == 0
    assert "Undeclared" in (tmp_path / "all/model/shop/reader.html").read_text()
    assert cli("build", folder, "--out", "some", "--exclude", "payroll").code == 0
    assert not [file for file in (tmp_path / "some").rglob("*") if file.is_file() and b"payroll" in file.read_bytes()]


def test_an_audience_sees_no_sql_that_was_rendered_over_a_hidden_one(cli, tmp_path):
    secret = model("payroll", "select id, mail from {people}", parents=[RAW])
    reader = model("reader", "select id * 7654321 as n from main.payroll", compiled_code=None)
    folder = write(tmp_path / "target", RAW, secret, reader)
    assert cli("build", folder, "--out", "some", "--exclude", "payroll").code == 0
    published = b"".join(file.read_bytes() for file in (tmp_path / "some").rglob("*") if file.is_file())
    assert b"payroll" not in published
    assert b"7654321" not in published
