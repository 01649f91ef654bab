"""What the query history changes in pages, rankings, the lineage, `impact` and `diff`."""

import json
from datetime import timedelta

import pytest
from playwright.sync_api import expect

import catalog
from catalog.model.addresses import SENSITIVE, UNUSED, node_page
from catalog.query import Query
from catalog.query.favourites import most_used
from catalog.query.problems import problems
from catalog.query.undescribed import first_to_describe
from catalog.query.usage import rounded_down, use_in_words
from catalog.read.usage import USAGE, StoredConsumer, StoredDay, StoredHistory, StoredJoin, StoredUsage
from catalog.support.place import open_place
from tests.fixtures import outputs
from tests.fixtures.artifacts import exposure, model, seed, source, write
from tests.fixtures.everything import Project
from tests.fixtures.everything_dbt import NOW
from tests.fixtures.everything_usage import METABASE, PEOPLE, reads

pytestmark = pytest.mark.slow

RAW = source("raw_orders", columns=["id", "amount", "state", "note"])
STAGED = model(
    "staged",
    "select id, amount, state, note from {raw_orders}",
    parents=[RAW],
    columns=["id", "amount", "state", "note"],
)
MODE_URL = "https://app.mode.com/acme/reports/5f3a9c1e77b2"
MODE = StoredConsumer("Mode", "5f3a9c1e77b2", MODE_URL)


def orders(columns="id, amount, note", name="orders", **fields):
    sql = f"select {columns} from {{staged}} where state = 'paid'"
    return model(name, sql, parents=[STAGED], columns=columns.split(", "), **fields)


@pytest.fixture
def shop(tmp_path):
    """`shop(entries, reads)` writes a project, and a history that has these reads on its last day."""

    def make(entries, found, *, days=40, untraced=None, joins=(), problem="", end=NOW, options=None):
        entries = [RAW, STAGED, *entries]
        write(tmp_path / "old" / "target", *entries)
        names = (one["relation_name"].replace('"', "") for one in entries if one.get("relation_name"))
        day = StoredDay(1, sum((untraced or {}).values()), list(found), list(joins), untraced or {})
        covered = [(end - timedelta(days), end)] if days else []
        history = StoredHistory("file", "", covered, problem, dict.fromkeys(names), {end.date(): day})
        USAGE.write(open_place(str(tmp_path / "collected")), StoredUsage([history]), end)
        settings = {"inputs": ["old"], "collected": ["collected"], **(options or {})}
        (tmp_path / "mkdocs.yml").write_text(json.dumps({"site_name": "Shop", "plugins": [{"catalog": settings}]}))
        return Project(tmp_path, frozenset({"audience"}))

    return make


def unused_in(project, audience=""):
    found = catalog.load(config=project.root / "mkdocs.yml", audience=audience).unused()
    columns = {id_.rpartition(".")[2]: names for id_, names in found.columns.items()}
    return sorted(table.name for table in found.tables), columns


def test_exports_tell_none_from_unknown(everything):
    folder = everything.main.folder / "exports"
    tables = outputs.keyed(outputs.read_csv(folder / "tables.csv"), "id")
    counts = {id_: (row["queries"], row["readers"]) for id_, row in tables.items()}
    assert counts["model.shop.orders"] == ("313", "5")
    assert counts["model.shop.old_orders"] == ("0", "0")
    assert counts["seed.shop.countries"] == ("", "")


def test_three_answers(shop):
    entries = [orders(), seed("rates", columns=["rate"])]
    found = [reads("main.orders", METABASE, 130, [1], "amount")]
    site = shop(entries, found, days=6, untraced={"db.main.rates": 2, "db.main.orders": 1}).main.site

    def said(name):
        node, column = site.query.find_column(name)
        return use_in_words(site.catalog, node, column or "")

    assert said("orders") == "Queried 130 times in the 7 days covered, up to 4 Mar 2026, by Metabase."
    assert said("staged").startswith("Nobody queried it directly in the 7 days covered")
    assert said("staged").endswith("3 queries in the warehouse could not be traced.")
    assert said("rates").startswith("It is not known")
    assert said("orders.note").startswith("It is not known who queries it. 1 query on its table could not be traced")


def test_without_sight_every_output_names_the_grant(shop):
    project = shop([orders()], [], days=0, problem="Ask for pg_read_all_stats.")
    folder = project.main.folder
    page = outputs.read_html_page(folder, node_page("model.shop.orders"))["usage"]
    for text in (
        str(page),
        (folder / UNUSED).read_text(),
        project.main.show("orders"),
        project.run("impact", "orders").out,
    ):
        assert "Ask for pg_read_all_stats." in text and "Nobody queried" not in text and "not read in" not in text


def test_a_project_without_usage_shows_none(project_with):
    view = project_with(()).main
    assert not [path for path in view.folder.rglob("*") if "usage" in path.name or "unused" in path.name]
    assert "data-usage" not in (view.folder / node_page("model.shop.orders")).read_text(encoding="utf-8")
    assert "Quer" not in view.show("orders")


def test_a_new_day_rewrites_no_page_and_no_search_file(shop):
    def built(queries, end):
        found = [
            reads("main.orders", PEOPLE, queries, [queries], "amount"),
            reads("main.staged", MODE, queries, [1], "id"),
        ]
        join = StoredJoin("db.main.orders", ("id",), "db.main.staged", ("id",), queries)
        folder = shop([orders()], found, joins=[join], end=end).main.folder
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before, after = built(130, NOW), built(171, NOW + timedelta(1))
    changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
    allowed = ("catalog-data/usage/", "browse/unused", "browse/downloads", "exports/", ".catalog-site.json")
    assert {path for path in changed if not path.startswith(allowed)} == {
        "model/shop/orders.csv",
        "model/shop/staged.csv",
    }
    assert any(path.startswith(allowed[0]) for path in changed)


@pytest.mark.parametrize("used", ["orders_a", "orders_b"])
def test_rankings_follow_use(shop, used):
    entries = [
        model(name, "select 1 as total", columns=["total"], status="error", description="Sales.")
        for name in ("orders_a", "orders_b")
    ]
    found = [reads(f"main.{one['name']}", PEOPLE, 300 if one["name"] == used else 4, [1], "total") for one in entries]
    published = shop(entries, found).main.site.catalog
    query = Query(published)
    assert most_used(query, 2)[0].name == used
    assert problems(published)[0].node.name == used
    assert first_to_describe(published)[0].node.name == used
    assert used in str(query.search("sales").hits[0])


def test_counts_are_rounded_down_to_steps():
    assert [rounded_down(count) for count in (0, 1, 4, 5, 19, 20, 99, 100, 4999)] == [0, 1, 2, 5, 10, 20, 50, 100, 2000]


def test_unused_follows_the_lineage(shop):
    idle = orders("id, note", "idle")
    entries = [orders(), idle, model("idler", parents=[idle], columns=["id", "note"])]
    project = shop(entries, [reads("main.orders", PEOPLE, 1, [1], "amount")])
    # `state` only filters, and `note` reaches no reader.
    columns = {name: ["id", "note"] for name in ("orders", "staged", "raw_orders")}
    assert unused_in(project) == (["idle", "idler"], columns)


@pytest.mark.parametrize("columns", [["id", "note", "amount", "state"], []], ids=["catalog.json", "manifest alone"])
def test_a_column_that_its_own_table_needs_is_not_unused(shop, columns):
    sql = 'select id, note, amount, state from {staged} where id > (select max(id) from "db"."main"."log")'
    config = {"cluster_by": ["state"]}
    log = model("log", sql, parents=[STAGED], columns=columns, materialized="incremental", config=config)
    project = shop([log], [reads("main.log", PEOPLE, 1, [1], "amount")])
    assert unused_in(project)[1]["log"] == ["note"]
    assert "log itself uses it to choose which rows" in project.run("impact", "log.id").out
    assert "The configuration of log names it." in project.run("impact", "log.state").out
    assert "Nothing in the lineage depends" in project.run("impact", "log.note").out


@pytest.mark.parametrize(
    "branch",
    ["where id > (select max(id) from {{ this }})", "{% set last = run_query('select max(id) from ' ~ this) %}"],
)
def test_that_holds_where_the_compiled_sql_lacks_the_query(shop, branch):
    raw = "select id, note, amount from {{ ref('staged') }} {% if is_incremental() %} " + branch + " {% endif %}"
    fields = {"columns": ["id", "note", "amount"], "materialized": "incremental", "raw_code": raw}
    log = model("log", "select id, note, amount from {staged}", parents=[STAGED], **fields)
    assert unused_in(shop([log], [reads("main.log", PEOPLE, 1, [1], "amount")]))[1]["log"] == ["note"]


def test_the_column_that_dates_a_source_is_not_unused(shop):
    events = source("events", columns=["id", "note", "synced_at"], loaded_at_field="synced_at::timestamp")
    name = events["relation_name"].replace('"', "").partition(".")[2]
    assert unused_in(shop([events], [reads(name, PEOPLE, 1, [1], "id")]))[1] == {"events": ["note"]}


def test_a_developers_artifacts_are_told_why_they_have_no_usage(shop):
    project = shop([orders()], [reads("main.orders", PEOPLE, 3, [1], "amount")])
    assert "other schemas" not in project.run("build").err
    for file in (project.root / "old/target").glob("*.json"):
        file.write_text(file.read_text(encoding="utf-8").replace("main", "dbt_dev"), encoding="utf-8")
    assert "Use production's artifacts" in project.run("build").err
    assert "not known who queries it. Usage was collected for models in other" in project.run("impact", "orders").out
    for command in (["impact", "orders"], ["check"], ["diff", "old", "old"]):
        assert "other schemas" not in project.run(*command, expect=None).err


def test_a_time_spine_is_never_unused(shop):
    days = model("days", "select 1 as day", columns=["day"], time_spine={"standard_granularity_column": "day"})
    by_name = model("metricflow_time_spine", "select 1 as date_day", columns=["date_day"])
    assert unused_in(shop([days, by_name], []))[0] == ["raw_orders", "staged"]


def test_doubt_keeps_a_table_and_its_columns_off_the_list(shop):
    blind = model("blind", "select from from {staged}", parents=[STAGED], columns=["x"])
    entries = [orders(), blind]
    project = shop(entries, [reads("main.blind", PEOPLE, 1, [1], "x")], untraced={"db.main.orders": 1})
    assert unused_in(project) == ([], {})


def test_an_audience_cannot_tell_whether_a_hidden_table_is_used(shop):
    def seen(found):
        entries = [orders(tags=["secret"]), seed("rates", columns=["rate"])]
        project = shop(entries, found, options={"audiences": {"partners": {"exclude": ["tag:secret+"]}}})
        folder = project.audience.folder
        files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        return unused_in(project, "partners"), files

    quiet = seen([])
    assert quiet[0] == (["rates"], {})
    assert seen([reads("main.orders", PEOPLE, 77, [1], "amount")]) == quiet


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


def test_an_alert_says_who_queries_the_table(shop):
    entries = [orders(status="error")]
    project = shop(entries, [reads("main.orders", METABASE, 130, [1], "amount")], options={"history": "history"})
    assert "Queried 130 times in the 30 days to 4 Mar 2026, by Metabase" in project.run("notify", "--dry-run").out


def test_a_join_that_only_queries_make(shop):
    join = StoredJoin("db.main.orders", ("note",), "db.main.rates", ("rate",), 57)
    view = shop([orders(), seed("rates", columns=["rate"])], [reads("main.orders", PEOPLE, 57, [1])], joins=[join]).main
    [step] = view.ask("join", from_table="orders", to_table="rates")["paths"]["items"][0]["steps"]
    assert step["observed"] == "Observed in the query history: 57 queries in 30 days"
    assert step["rows"].startswith("There may be several")


def compared(project, *entries):
    write(project.root / "new" / "target", RAW, STAGED, *entries)
    [change] = json.loads(project.run("diff", "old", "new", "--format", "json").out)["changes"]
    assert change["use"] in project.run("diff", "old", "new").out
    return change


@pytest.mark.parametrize(
    ("found", "is_breaking", "words"),
    [
        (
            reads("main.orders", PEOPLE, 130, [1, 2, 3], "note"),
            True,
            "130 times in the 30 days to 4 Mar 2026, by 3 people.",
        ),
        (reads("main.orders", PEOPLE, 1, [1], "id", starred="note"), False, "by 1 person (only through `select *`)."),
        (reads("main.orders", METABASE, 2, [1], starred="note"), True, "by `Metabase` (only through `select *`)."),
        (reads("main.orders", MODE, 9, [1], "amount"), False, "Nobody queried it"),
    ],
)
def test_removing_a_column(shop, found, is_breaking, words):
    change = compared(shop([orders()], [found]), orders("id, amount"))
    assert (change["kind"], change["breaking"]) == ("column_removed", is_breaking)
    assert words in change["use"]


@pytest.mark.parametrize("new", [[], [orders(name="sales")]], ids=["removed", "renamed"])
@pytest.mark.parametrize("queries", [0, 3])
def test_taking_a_table_away(shop, new, queries):
    project = shop([orders()], [reads("main.orders", PEOPLE, queries, [1])] if queries else [])
    change = compared(project, *new)
    assert (change["breaking"], change["queries"]) == (bool(queries), queries)


def test_removing_a_column_that_is_queried_past_a_star(shop):
    def entries(table):
        return [table, model("copy", parents=[table], built=dict.fromkeys(table["columns"], "text"))]

    project = shop(entries(orders()), [reads("main.copy", PEOPLE, 5, [1], "note")])
    write(project.root / "new" / "target", RAW, STAGED, *entries(orders("id, amount")))
    assert "queries of copy.note" in project.run("diff", "old", "new", "--fail-on", "breaking", expect=1).out


def test_a_table_whose_change_breaks_only_queries_is_red_in_the_picture(shop):
    def entries(table):
        return [table, model("total", "select sum(amount) as total from {orders}", parents=[table], built=["total"])]

    project = shop(entries(orders()), [reads("main.orders", PEOPLE, 5, [1], "note")])
    write(
        project.root / "new" / "target",
        RAW,
        STAGED,
        *entries(model("orders", "select id, amount * 2 as amount from {staged}", parents=[STAGED])),
    )
    assert '["orders"]:::breaking' in project.run("diff", "old", "new").out


def test_a_table_s_page(everything, open_tab):
    tab = open_tab(viewport={"width": 375, "height": 700})
    page = tab.page
    page.clock.set_fixed_time(NOW + timedelta(1))
    page.goto((everything.main.folder / node_page("model.shop.orders")).as_uri())
    expect(page.locator(".cat-headline")).to_contain_text("313 queries by 5 readers in 30 days; last read yesterday")
    expect(page.locator("#column-order_id")).to_contain_text("73 queries by 3 people")
    expect(page.locator("#column-status")).to_contain_text("Not queried")
    expect(page.locator(".cat-columns thead")).to_contain_text("Description and use")
    expect(page.locator(".cat-usage .cat-chart-bars i")).to_have_count(30)
    expect(page.locator(".cat-joins")).to_contain_text("in the query history: 5 queries in 30 days")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.clock.set_fixed_time(NOW + timedelta(90))
    page.reload()
    expect(page.locator(".cat-headline")).to_contain_text("in 30 days, up to 4 Mar 2026; last read on 4 Mar 2026")
    page.locator(".cat-readers").get_by_role("link", name="Sales board").click()
    expect(page.locator("h1")).to_have_text("Sales board")
    assert tab.errors == []
