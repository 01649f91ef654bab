"""Which tables and columns the query history lets the catalog call unused."""

import pytest

import catalog
from tests.fixtures.artifacts import model, seed, source
from tests.fixtures.everything_usage import PEOPLE, reads
from tests.fixtures.queried_shop import STAGED, orders

pytestmark = pytest.mark.slow


def unused_in(project, audience=""):
    found = catalog.load(config=project.root / "mkdocs.yml", audience=audience).unused()
    columns = {id_.rpartition(".")[2]: names for id_, names in found.columns.items()}
    return sorted(table.name for table in found.tables), columns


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
