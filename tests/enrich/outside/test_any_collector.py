"""Files from anyone's collector, as people really write them."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from catalog import pipeline
from catalog.settings import Settings
from catalog.settings.setup import Setup
from scripts import collector_schema
from tests.fixtures.artifacts import exposure, model, source, write
from tests.fixtures.demo import ROOT
from tests.fixtures.site import broken_links

URL = "https://bi.example.com/superset/dashboard/7/"
RAW = source("orders", columns={"email": {"tags": ["pii"]}, "amount": {}, "note": {}})
TABLE = {"id": "dataset.bi.t", "kind": "dataset", "name": "t", "tables": [{"schema": "main", "name": "orders"}]}
VERSION_1 = ROOT / "tests/stored/own-collector/superset.json"
STORED = [
    ROOT / "tests/stored/collected/openlineage.json",
    ROOT / "tests/stored/collected/unity-catalog.json",
    ROOT / "tests/commands/collect/format-1/quicksight.json",
]


def orders(columns=("email", "amount", "note")):
    return model("orders", f'select {", ".join(columns)} from "db"."raw"."orders"', parents=[RAW], built=list(columns))


def chart(column="amount", **fields):
    edges = [{"from_id": TABLE["id"], "from_column": column, "to_column": column, "kind": "copy"}]
    return {"id": "visual.bi.1", "kind": "visual", "name": "Takings", "edges": edges, **fields}


def board(**fields):
    return {
        "id": "exposure.bi.7",
        "kind": "exposure",
        "name": "Board",
        "url": URL,
        "parents": ["visual.bi.1"],
        **fields,
    }


def document(*nodes, **envelope):
    head = {"format": "catalog-outside", "version": 1, "collected_at": "2026-03-01T00:00:00Z"}
    return json.dumps({**head, "content": {"nodes": nodes}, **envelope})


def save(text, name="superset.json", encoding="utf-8"):
    Path("collected").mkdir(exist_ok=True)
    Path("collected", name).write_text(text, encoding=encoding)


def load(*entries, place="collected"):
    setup = Setup(Settings(inputs=(str(write(Path("dbt"), RAW, orders(), *entries)),), collected=(place,)))
    return pipeline.load(setup), list(setup.reporter.warnings)


@pytest.fixture(autouse=True)
def run(cli):
    write(Path("dbt"), RAW, orders())
    return lambda *arguments: cli(*arguments, "dbt", "--collected", "collected")


def test_the_published_schema_is_the_models():
    published = json.loads(collector_schema.PATH.read_bytes())
    assert published == json.loads(json.dumps(collector_schema.schema())), "Run python -m scripts.collector_schema"
    for path in STORED:
        jsonschema.validate({**json.loads(path.read_bytes()), "format": "catalog-outside"}, published)
    jsonschema.validate(json.loads(document(TABLE, chart(url=None))), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(document(board(kind="dashboard"))), published)


@pytest.mark.slow
def test_the_example_script_the_guides_file_and_a_stored_one_reach_a_dashboard(cli):
    example = ROOT / "examples/collector"
    subprocess.run([sys.executable, example / "collect.py", example / "charts.csv", "script/bi.json"], check=True)
    save((ROOT / "docs/collectors.md").read_text(encoding="utf-8").split("```json\n")[1].split("```")[0])
    write(
        Path("shop"), model("monthly_revenue", schema="marts", built=["revenue_month", "net_revenue_eur", "refund_eur"])
    )
    for path in (Path("script/bi.json"), Path("collected/superset.json"), VERSION_1):
        jsonschema.validate(json.loads(path.read_bytes()), collector_schema.schema())
        found = cli("impact", "monthly_revenue.net_revenue_eur", "shop", "--collected", path.parent)
        assert "Revenue by month" in found.out and "Refunds" not in found.out and ".json:" not in found.err


def test_every_command_knows_the_dashboard(run):
    save(document(TABLE, chart("email", system="Superset"), board(system="Superset")))
    assert "Board" in run("impact", "orders.email").out
    assert "Board" not in run("impact", "orders.note").out
    assert "Takings" in run("search", "takings").out
    assert "Board" in run("check").out
    for kept, code in ((("amount", "note"), 1), (("email", "amount"), 0)):
        write(Path("old"), RAW, orders())
        write(Path("dbt"), RAW, orders(kept))
        found = run("diff", "--fail-on", "breaking", "old")
        assert (found.code, "Takings" in found.out) == (code, bool(code))


def test_a_chart_needs_no_sheet_and_can_be_on_two_dashboards(run):
    save(document(TABLE, chart(), board(), board(id="exposure.bi.8", name="Desk", url="")))
    assert "on Board, Desk, shows amount" in run("impact", "orders.amount").out
    assert run("build", "--out", "site").code == 0
    for page in ("model/shop/orders", "visual/bi/1"):
        text = Path(f"site/{page}.html").read_text(encoding="utf-8")
        assert "exposure/bi/7.html" in text and "exposure/bi/8.html" in text
    assert "Visuals" in Path("site/exposure/bi/8.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["profiles.json", "quicksight.json", "My BI.v2.JSON"])
def test_the_envelope_decides_and_not_the_name(name):
    save(document(TABLE, chart(), board()), name)
    catalog, warnings = load()
    assert "exposure.bi.7" in catalog.nodes and not warnings


def test_a_bucket_is_read_as_a_folder_is(bucket):
    bucket.put("collected/superset.json", document(TABLE, chart(), board()).encode())
    bucket.put("collected/notes.json", b"{}")
    bucket.put("collected/old/superset.json", b"{}")
    catalog, (warning,) = load(place=bucket.url("collected"))
    assert "exposure.bi.7" in catalog.nodes and "collected/notes.json is left out" in warning


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_nulls_numbers_and_short_ids_are_accepted(encoding):
    table = {**TABLE, "tables": [{"database": None, "schema": "MAIN", "name": "orders"}], "sql": None}
    job = {"id": "j", "kind": "job", "name": "j", "last_run": {"status": "error", "at": "2026-03-01T00:00:00"}}
    nodes = (table, chart(id=1, kind="Visual", url=None), board(id=7, parents=[1, None]), {**job, "parents": [7]})
    save(document(*nodes, **{"$schema": "x"}), encoding=encoding)
    save("", "._superset.json")
    catalog, warnings = load()
    assert not warnings
    assert catalog.graph.downstream(["model.shop.orders"]) >= {"visual.superset.1", "exposure.superset.7"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is damaged"),
        (document(TABLE)[:-9], "is damaged"),
        ("[]", "has no envelope"),
        ('{"nodes": []}', "missing required field `format`"),
        (document(format="catalog-outsid"), "unknown format 'catalog-outsid'"),
        (document(format="catalog-profiles"), "read only from profiles.json"),
        (document(version=2), "version 2, from a later release"),
        (document(collected_at="today"), "$.collected_at"),
        (document(collected_at="0001-01-01T00:00:00+01:00"), "no real date in `collected_at`"),
        (document(board(kind="dashboard")), "nodes[0].kind` is 'dashboard', not one of"),
        (document(board(name=None)), "missing required field `name`"),
        (document(board(), chart(id="exposure.bi.7")), "two kinds of node"),
        (document(board(), chart(parents=["exposure.bi.7"])), "Parents are upstream"),
        (document(chart(parents=["visual.bi.2"]), chart(id="visual.bi.2", parents=["visual.bi.1"])), "upstream"),
        (document({**TABLE, "tables": [{"schema": "main"}]}), "without a `name`"),
    ],
)
def test_a_file_that_is_not_understood_is_named_and_the_others_are_read(text, cause):
    save(document(TABLE, chart(), board()))
    save(text, "other.json")
    catalog, (warning,) = load()
    assert "other.json is left out" in warning and cause in warning
    assert "exposure.bi.7" in catalog.nodes


@pytest.mark.parametrize(
    ("text", "may_hold_dashboards"),
    [
        ("", True),
        (document(TABLE, chart(), board())[:-9], True),
        (document(version=2), True),
        (document(version="one"), True),
        (document(format="catalog-outsid"), True),
        (document(board(kind="dashboard")), True),
        ('{"notes": []}', False),
        (document(format="other-tool"), False),
    ],
)
def test_a_file_that_is_left_out_gives_no_all_clear(run, text, may_hold_dashboards):
    save(document(TABLE), "other.json")
    save(text)
    assert ("superset.json" in run("impact", "orders.amount").out) == may_hold_dashboards
    write(Path("old"), RAW, orders())
    write(Path("dbt"), RAW, orders(("email", "note")))
    found = run("diff", "--fail-on", "breaking", "old")
    assert (found.code, "superset.json" in found.out) == (int(may_hold_dashboards), may_hold_dashboards)


def test_a_site_shows_an_unread_file_and_gives_it_no_date(run):
    save(document(TABLE, chart(), board()), "other.json")
    save("{")
    assert run("build", "--out", "site").code == 0
    assert broken_links(Path("site")) == []
    assert "could not be read" in Path("site/exposure/superset/unread-file.html").read_text(encoding="utf-8")
    assert [one.kind for one in load()[0].collections] == ["other"]


def test_a_built_in_collectors_damaged_file_stops_the_command(run):
    save(document(TABLE))
    save("{", "quicksight.json")
    found = run("impact", "orders")
    assert found.code == 2 and "Run `catalog collect quicksight` again" in found.err


@pytest.mark.parametrize(
    ("nodes", "warning"),
    [
        ([TABLE, chart(), board(parent=["x"])], "Did you mean `parents`?"),
        ([TABLE, chart(), board(), board(name="Other")], "share the id"),
        ([board(parents=["model.shop.orders"])], "no collected node has the id 'model.shop.orders'"),
        ([TABLE, chart(), board(url="javascript:alert(1)")], "not an http or https address"),
        ([TABLE, board(parents=[TABLE["id"]])], ""),
        ([board(parents=[], tables=TABLE["tables"])], ""),
        ([TABLE, chart(edges=[], parents=[TABLE["id"]]), board()], ""),
        ([{**TABLE, "tables": [{"name": "other"}, *TABLE["tables"]]}, board(parents=[TABLE["id"]])], ""),
        (
            [{**TABLE, "tables": [], "sql": {"text": "select amount from main.orders"}}, board(parents=[TABLE["id"]])],
            "",
        ),
    ],
)
def test_a_dashboard_is_not_lost_to_a_slip_or_to_missing_detail(run, nodes, warning):
    save(document(*nodes))
    found = run("impact", "orders.amount")
    assert "Board" in found.out
    assert warning in found.err if warning else "superset.json" not in found.err


def test_hostile_names_stay_text_and_take_no_other_nodes_place(run):
    name = "<script>alert(1)</script>\x1b[2J\n"
    never = {"status": "error", "at": "0001-01-01T00:00:00+01:00"}
    rival = chart(id="model.shop.orders", name=name, system=name, type=name, description=name)
    save(
        document(
            TABLE, rival, board(id="../../x", name=name, last_run=never, url=f'{URL}">{name}', parents=[rival["id"]])
        )
    )
    assert "\x1b" not in run("impact", "orders").out
    assert run("build", "--out", "site").code == 0
    assert broken_links(Path("site")) == []
    assert not [page for page in Path("site").rglob("*.html") if "<script>alert" in page.read_text(encoding="utf-8")]
    assert load()[0].nodes["model.shop.orders"].kind == "model"


HOSTED = "https://eu-west-1.bi.example.com/sn/dashboards/7"


@pytest.mark.parametrize(
    ("collected", "declared", "is_same"),
    [
        (URL, "BI.example.com/superset/dashboard/7?native_filters=a#tab", True),
        (URL, "https://bi.example.com/dashboard/7", True),
        (URL, "https://bi.example.com/superset/dashboard/70/", False),
        (URL, "https://bi.staging.example.com/superset/dashboard/7/", False),
        (URL, "https://bi.example.com/superset/chart/7/", False),
        (URL, "http://[", False),
        ("https://t.example.com/#/site/a/views/Sales", "https://t.example.com/#/site/a/views/Sales/Map?:iid=1", True),
        ("https://t.example.com/#/site/a/views/Sales", "https://t.example.com/#/site/b/views/Sales", False),
        ("https://r.example.com/view?id=7", "https://r.example.com/view?x=1&id=7", True),
        ("https://r.example.com/view?id=7", "https://r.example.com/view?id=8", False),
        ("https://r.example.com/", "https://r.example.com/view", False),
        (HOSTED, "https://bi.example.com/sn/account/acme/dashboards/7/sheets/s", True),
        (HOSTED, "https://eu-west-1.bi.example.cn/embed/x/dashboards/7", True),
        (HOSTED, "https://us-east-1.bi.example.com/sn/dashboards/7", False),
        ("", "", False),
    ],
)
def test_an_exposure_and_its_dashboard_become_one_node(collected, declared, is_same):
    save(document(TABLE, chart(), board(url=collected)))
    catalog, _ = load(exposure("board", [orders()], url=declared))
    assert ("exposure.bi.7" not in catalog.nodes) == is_same
    assert ("visual.bi.1" in catalog.nodes["exposure.shop.board"].parents) == is_same
