"""Which table a name means, and which columns that table has."""

import pytest

from tests.fixtures.artifacts import catalog_json, model, read_inputs, save, source, write
from tests.fixtures.lineage import edges_of, trace_sql, traced

RAW = source("raw", columns=["id", "gate"])


def last(*entries, **options):
    return traced(*entries, **options).nodes[entries[-1]["unique_id"]]


@pytest.mark.parametrize(
    "sql",
    [
        "select east.raw.picks.kg as e, west.raw.picks.kg as w from east.raw.picks, west.raw.picks",
        "select e, w from (select WEST.raw.picks.* from east.raw.picks, west.raw.picks) b (w), east.raw.picks a (e)",
        "select a.kg as e, b.kg as w from east.raw.picks a, raw.picks b",
    ],
)
def test_twins_in_two_databases(sql):
    twins = [source(name, identifier="picks", database=name, columns=["kg"]) for name in ("east", "west")]
    node = last(*twins, model("m", sql, parents=twins, database="west"), adapter="snowflake")
    assert (node.lineage.status, edges_of(node)) == (
        "traced",
        {("east", "kg", "E", "rename"), ("west", "kg", "W", "rename")},
    )


def test_a_name_that_fits_both_twins_is_neither():
    twins = [source(name, identifier="picks", database=name, columns=["kg"]) for name in ("east", "west")]
    node = last(*twins, model("m", "select kg from raw.picks", parents=twins))
    assert (node.lineage.status, node.lineage.edges) == ("partial", ())


@pytest.mark.parametrize(("written", "alias"), [("'in/Orders.csv.gz'", "orders"), ("read_csv('in/o.csv')", "read_csv")])
def test_a_file_is_qualified_by_its_base_name(written, alias):
    file = source("file", columns=["id"], relation_name=written)
    node = last(file, model("m", f"select {alias}.id from {{file}}", parents=[file]), adapter="duckdb")
    assert (node.lineage.status, edges_of(node)) == ("traced", {("file", "id", "id", "copy")})


def test_an_undeclared_file_is_qualified_by_its_base_name():
    result, _ = trace_sql("select orders.id from 'in/orders.parquet', sales")
    assert (result.gaps, result.formulas[0][1]) == ((), "outside")


def test_an_ephemeral_model_is_inlined_under_its_alias():
    one = model("one", "select id from {raw}", parents=[RAW], materialized="ephemeral", alias="two")
    two = model("two", "select gate as id from {raw}", parents=[RAW], materialized="ephemeral", alias="short")
    sql = "with __dbt__cte__two as (select 1), __dbt__cte__short as (select 1) "
    sql += "select a.id, b.id as other from __dbt__cte__two a, __dbt__cte__short b"
    node = last(RAW, one, two, model("m", parents=[one, two], compiled_code=sql))
    assert edges_of(node) == {("one", "id", "id", "copy"), ("two", "id", "other", "rename")}


@pytest.mark.parametrize(
    ("materialized", "sql", "built", "read"),
    [
        ("table", "select * from {up} union all select id from {raw}", ["gate"], {"gate"}),
        ("table", "select * from {up}", ["gate", "old"], {"gate"}),
        ("table", "with s as (select * from {up}) select old as x from s", ["x"], {"old"}),
        ("table", "select id as old, up.* from {up}, (select id from {raw}) r", False, {"gate"}),
        ("incremental", "select * from {up}", ["gate"], {"gate"}),
        ("incremental", "select * from {up}", ["old", "gate"], {"gate", "old"}),
    ],
)
def test_a_dropped_column_that_catalog_json_still_lists(materialized, sql, built, read):
    up = model("up", "select gate from {raw}", parents=[RAW], built=["old", "gate"], materialized=materialized)
    node = last(RAW, up, model("m", sql, parents=[RAW, up], built=built))
    assert (node.lineage.status, {edge[1] for edge in edges_of(node) if edge[0] == "up"}) == ("traced", read)


@pytest.mark.parametrize(
    "columns", [{"null": {"name": None, "type": None}}, {"# Partitioning": {"name": "# Partitioning"}}]
)
def test_a_row_of_catalog_json_that_is_no_column(tmp_path, columns):
    built = catalog_json(RAW)
    built["sources"][RAW["unique_id"]]["columns"] = columns
    save(write(tmp_path, RAW) / "catalog.json", built)
    node = read_inputs(tmp_path).nodes[RAW["unique_id"]]
    assert [(column.name, column.in_warehouse) for column in node.columns] == [("id", None), ("gate", None)]


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("databricks", "select identifier(:name) as a from sales"),
        ("snowflake", "select identifier($name) as a from sales"),
        ("bigquery", "from sales |> call lib.shuffle()"),
        ("databricks", "from sales |> aggregate count(*) as n group by 2"),
    ],
)
def test_what_cannot_be_recovered_is_not_traced(dialect, sql):
    result, edges = trace_sql(sql, dialect)
    assert result.failure or result.gaps
    assert not edges
