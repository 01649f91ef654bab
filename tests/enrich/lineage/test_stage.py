"""What `add_lineage` makes of projects as they really come."""

import pytest

from catalog.model.columns import ColumnRef
from catalog.model.lineage import Formula
from catalog.support.errors import CatalogError
from catalog.support.limits import MAX_SQL_CHARS
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import metric, model, semantic_model, snapshot, source, stub
from tests.fixtures.lineage import edges_of, traced

RAW = source("raw_orders", columns=["id", "amount", "status"])


class Listener(Reporter):
    def __init__(self):
        super().__init__()
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def one(sql, *parents, **options):
    fields = {key: options.pop(key) for key in ("columns", "built", "compiled_code") if key in options}
    parents = parents or (RAW,)
    return traced(*parents, model("m", sql, parents=parents, **fields), **options).nodes["model.shop.m"]


def names(node):
    return [column.name for column in node.columns]


def test_kinds():
    node = one("select id::text as ID, amount as total, lower(status) as status from {raw_orders} where id > 1")
    assert edges_of(node) == {
        ("raw_orders", "id", "id", "copy"),
        ("raw_orders", "amount", "total", "rename"),
        ("raw_orders", "status", "status", "derived"),
        ("raw_orders", "id", "", "filter"),
    }
    assert node.lineage.formulas == {
        "id": Formula("columns", "CAST(id AS TEXT)"),
        "status": Formula("columns", "LOWER(status)"),
    }


def test_a_constant_a_count_and_a_failure_look_different():
    node = one("select 'x' as a, count(*) as b, ghost as c from {raw_orders}")
    assert [formula.origin for formula in node.lineage.formulas.values()] == ["constant", "rows", "unknown"]
    assert (node.lineage.status, node.lineage.edges) == ("partial", ())
    assert "`ghost`" in node.lineage.reason
    assert "--generate" in node.lineage.advice


def test_columns_are_spelt_as_the_warehouse_does():
    raw = source("raw_orders", columns={"id": "Key"}, built=["ID", "order id", "Bag", "BAG"])
    sql = 'select id, "order id", "Bag" as a, bag as b from {raw_orders}'
    node = one(sql, raw, built=["ID", "order id", "A", "B"], adapter="snowflake")
    assert {edge[1:3] for edge in edges_of(node)} == {("ID", "ID"), ("order id",) * 2, ("Bag", "A"), ("BAG", "B")}


def test_tables_are_found_by_database_schema_and_alias():
    left = source("users", schema="prod", database="one", columns=["a"])
    right = model("people", alias="users", schema="prod", database="two", columns=["a"])
    node = one("select x.a, y.a as b from {users} x, {people} y", left, right)
    assert edges_of(node) == {("users", "a", "a", "copy"), ("people", "a", "b", "rename")}


def test_a_deferred_parent_is_found_in_another_schema():
    node = one("", compiled_code='select id from "db"."prod"."raw_orders"')
    assert edges_of(node) == {("raw_orders", "id", "id", "copy")}


def test_a_table_named_without_ref_is_shown_as_such():
    node = one("select a.id, b.id as other from {raw_orders} a, legacy.raw_orders b")
    assert (node.lineage.status, node.lineage.direct_tables) == ("partial", ("legacy.raw_orders",))
    assert node.lineage.formulas["other"].origin == "outside"
    assert edges_of(node) == {("raw_orders", "id", "id", "copy")}
    assert not node.lineage.may_hide_uses


def test_a_source_that_is_a_file():
    raw = source("raw_orders", columns=["id"], relation_name="read_csv('in/orders.csv')")
    assert edges_of(one("select * from {raw_orders}", raw, adapter="duckdb")) == {("raw_orders", "id", "id", "copy")}


def test_stars_work_without_catalog_json():
    raw = source("raw_orders", columns=["id", "amount"], built=False)
    staged = model("staged", "select *, id + 1 as next from {raw_orders}", parents=[raw], columns=["next"], built=False)
    catalog = traced(raw, staged, model("m", "select * from {staged}", parents=[staged]))
    for name in ("staged", "m"):
        node = catalog.nodes[f"model.shop.{name}"]
        assert (node.lineage.status, names(node)) == ("partial", ["id", "amount", "next"])


def test_a_stale_catalog_json():
    staged = model("staged", "select id, amount as new from {raw_orders}", parents=[RAW], built=["id", "old"])
    catalog = traced(RAW, staged, model("m", "select * from {staged}", parents=[staged], built=["id", "old"]))
    parent = catalog.nodes["model.shop.staged"]
    assert [(c.name, c.in_warehouse) for c in parent.columns] == [("id", True), ("old", True), ("new", False)]
    assert parent.lineage.formulas["old"].origin == "stale"
    assert ("staged", "new", "new", "copy") in edges_of(catalog.nodes["model.shop.m"])


def test_a_union_is_not_lined_up_by_the_order_of_yaml():
    part = source("part", columns=["status", "id", "other"], built=False)
    node = one("select * from {raw_orders} union all select * from {part}", RAW, part)
    assert {edge[1:3] for edge in edges_of(node) if edge[0] == "part"} == {("id", "id"), ("status", "status")}
    assert node.lineage.status == "partial"


def test_ephemeral_models_are_steps_of_their_own():
    body = 'select id, amount * 2 as twice from "db"."raw"."raw_orders"'
    inner = model("inner", parents=[RAW], materialized="ephemeral", compiled_code=body)
    inlined = f"with __dbt__cte__inner as ({body})"
    outer_body = "select * from __dbt__cte__inner"
    outer = model("outer", parents=[inner], materialized="ephemeral", compiled_code=f"{inlined} {outer_body}")
    sql = f"{inlined}, __dbt__cte__outer as ({outer_body}) select twice from __dbt__cte__outer"
    catalog = traced(RAW, inner, outer, model("m", parents=[outer], compiled_code=sql))
    assert names(catalog.nodes["model.shop.outer"]) == ["id", "twice"]
    assert edges_of(catalog.nodes["model.shop.m"]) == {("outer", "twice", "twice", "copy")}


@pytest.mark.parametrize("built", [["id"], False])
def test_an_incremental_model_reads_itself(built):
    sql = 'select * from "db"."main"."m" union all select id from {raw_orders} where id > (select max(id) from m)'
    node = one(sql, built=built)
    assert (node.lineage.status, node.lineage.direct_tables) == ("traced", ())
    assert edges_of(node) == {("raw_orders", "id", "id", "copy"), ("raw_orders", "id", "", "filter")}


def test_a_snapshot_has_dbts_columns():
    snap = snapshot("snap", "select * from {raw_orders}", parents=[RAW])
    catalog = traced(RAW, snap, model("m", "select dbt_valid_from as since from {snap}", parents=[snap]))
    assert catalog.nodes["snapshot.shop.snap"].lineage.formulas["dbt_valid_from"] == Formula("dbt")
    assert edges_of(catalog.nodes["model.shop.m"]) == {("snap", "dbt_valid_from", "since", "rename")}


@pytest.mark.parametrize(
    ("adapter", "sql", "origin"),
    [
        ("duckdb", "select range as n from range(10)", "generated"),
        ("duckdb", "select n + 1 as n from range(10) t(n)", "generated"),
        ("duckdb", "select unnest(range(10)) as n", "generated"),
        ("duckdb", "select uuid() as n", "generated"),
        ("postgres", "select n from generate_series(1, 5) n", "generated"),
        ("postgres", "select nextval('ids') as n", "generated"),
        ("postgres", "select now() as n", "generated"),
        ("athena", "select n from unnest(sequence(1, 5)) t(n)", "generated"),
        ("databricks", "select explode(sequence(1, 5)) as n", "generated"),
        ("databricks", "select id as n from range(5)", "generated"),
        ("snowflake", 'select seq4() as "n" from table(generator(rowcount => 5))', "generated"),
        ("bigquery", "select n from unnest(generate_array(1, 5)) n", "generated"),
        ("bigquery", "select generate_uuid() as n", "generated"),
        ("duckdb", "select upper('a') || 'b' as n from range(10)", "constant"),
        ("postgres", "select cast(null as date) as n", "constant"),
    ],
)
def test_a_series_or_a_uuid_is_no_constant(adapter, sql, origin):
    assert one(sql, adapter=adapter).lineage.formulas["n"].origin == origin


@pytest.mark.parametrize(
    "value", ["minutes", "sum(month)", "year + 1", "coalesce(day, 0)", "level", "d.gone", "date_trunc('day', d.gone)"]
)
def test_a_missing_column_that_is_named_like_a_keyword_is_no_constant(value):
    rides = source("rides", built=["id"])
    catalog = traced(rides, model("trips", f"select {value} as n from {{rides}} d", parents=[rides]))
    lineage = catalog.nodes["model.shop.trips"].lineage
    assert (lineage.status, lineage.formulas["n"].origin) == ("partial", "unknown")


def test_a_unit_of_time_in_an_unknown_function_is_no_missing_column():
    rides = source("rides", built=["id"])
    catalog = traced(rides, model("trips", "select my_bucket(id, month) as n from {rides}", parents=[rides]))
    assert catalog.nodes["model.shop.trips"].lineage.status == "traced"


def test_a_recursive_cte_is_no_table():
    sql = "with recursive nums as (select 1 as n union all select n + 1 from nums where n < 5) select n from nums"
    lineage = one(sql).lineage
    assert (lineage.status, lineage.direct_tables, lineage.formulas["n"].origin) == ("traced", (), "generated")


def test_what_a_recursive_cte_only_hands_on_stays_constant():
    sql = "with recursive t(n, k) as (select 1, 'a' union all select n + 1, k from t where n < 5) select * from t"
    assert one(sql).lineage.formulas["k"].origin == "constant"


def test_a_number_of_a_series_is_not_written_as_the_whole_series():
    formulas = one("select i + 1 as n from range(300) t(i)", adapter="duckdb").lineage.formulas
    assert formulas["n"].expression == "UNNEST(RANGE(0, 300)) + 1"


def test_each_obstacle_has_its_reason_and_each_kind_one_message():
    reporter = Listener()
    catalog = traced(
        model("snake", language="python"),
        stub("theirs", "other"),
        *(model(f"bare{n}", "select {{ var('x') }}", compiled_code=None) for n in range(5)),
        model("broken", "select 1,\nfrom from 'hunter2' ("),
        model("open_quote", "select 'hunter2"),
        model("long", "select 1" + " " * MAX_SQL_CHARS + "as a"),
        reporter=reporter,
    )
    lineages = {node.name: node.lineage for node in catalog.tables()}
    expected = {
        "snake": "Python", "theirs": "another project", "bare0": "no compiled SQL", "broken": "line 2",
        "open_quote": "left open", "long": "2,000,000",
    }  # fmt: skip
    for name, words in expected.items():
        assert (lineages[name].status, words in lineages[name].reason) == ("untraced", True)
        assert lineages[name].advice
        assert "hunter2" not in lineages[name].reason
    assert (len(reporter.notes), len(reporter.warnings)) == (1, 1)
    assert "and 2 more" in reporter.notes[0]


@pytest.mark.parametrize("adapter", ["athena", "databricks", "fabric", "Synapse", "glue", "never_heard_of"])
def test_adapters(adapter):
    reporter = Listener()
    node = one("", compiled_code="select * from db.raw.raw_orders", adapter=adapter, reporter=reporter)
    assert (node.lineage.status, len(node.lineage.edges)) == ("traced", 3)
    assert len(reporter.notes) == (adapter == "never_heard_of")


def test_the_dialect_can_be_chosen():
    sql = "select top 1 total = [amount] from {raw_orders}"
    assert names(one(sql, lineage={"dialect": "SQLServer"})) == ["total"]
    with pytest.raises(CatalogError, match=r"lineage\.dialect.*snowflake"):
        one(sql, lineage={"dialect": "snowflak"})


def test_a_metric_knows_its_columns():
    orders = model("orders", "select * from {raw_orders}", parents=[RAW])
    measures = [{"name": "paid", "agg": "sum", "expr": "case when STATUS = 'id' then orders.amount end -- id"}]
    semantic = semantic_model("orders", orders, measures=measures)
    catalog = traced(RAW, orders, semantic, metric("paid", parents=[semantic]))
    columns = catalog.nodes["metric.shop.paid"].details.columns
    assert set(columns) == {ColumnRef("model.shop.orders", name) for name in ("amount", "status")}


def test_a_deep_chain_without_catalog_json():
    chain = [source("t0", columns=["id"], built=False)]
    for number in range(1, 1200):
        chain.append(model(f"t{number}", parents=[chain[-1]]))
    assert edges_of(traced(*chain).nodes["model.shop.t1199"]) == {("t1198", "id", "id", "copy")}


def test_most_real_models_are_traced(corpus):
    from benchmarks.lineage_share import share

    found = share(manifest.parent for manifest in sorted(corpus.glob("*/manifest.json")))
    assert all(figure.is_met for figure in found.figures()), str(found)
