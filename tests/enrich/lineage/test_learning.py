"""A parent's columns are learnt from the SQL that reads it, where a name can be no one else's."""

from itertools import permutations

import pytest

from catalog.model.columns import ColumnRef
from tests.fixtures.artifacts import model, snapshot, source
from tests.fixtures.lineage import edges_of, traced

A, B = source("a"), source("b")
WHOLE = source("whole", columns=["id", "amount"])


def seen(catalog, name):
    node = next(node for node in catalog.tables() if node.name == name)
    return [column.name for column in node.columns if column.seen_in_sql]


def run(sql, adapter="postgres", **fields):
    catalog = traced(A, B, WHOLE, model("m", sql, parents=[A, B, WHOLE], **fields), adapter=adapter)
    return catalog, catalog.nodes["model.shop.m"]


@pytest.mark.parametrize(
    ("adapter", "sql", "in_a", "in_b"),
    [
        ("postgres", "with s as (select * from {a}) select id as order_id from s where ok", "id ok", ""),
        ("postgres", "select x, amount from {a} join {whole} using (id)", "id x", ""),
        ("postgres", "select a.x, b.y from {a} join {b} using (k)", "k x", "k y"),
        ("postgres", "select a.x, x + 1 as y from {a}, {b}", "x", ""),
        ("postgres", "select lower(s) as status from {a} where status = 'x'", "s status", ""),
        ("postgres", "select lower(s) as status from {a} group by status order by status", "s", ""),
        ("postgres", "select day, max(year) as y, level, user as u, current_date as d from {a}", "day level year", ""),
        ("postgres", "select (select max(x) from {a}) as top from {whole}", "x", ""),
        ("postgres", "select x from {a} where exists (select * from {b} where b.k = a.k)", "k x", "k"),
        ("postgres", "select x from {a} union all select y from {b}", "x", "y"),
        ("postgres", "select x from (select * from {a} union all select * from {a}) u", "x", ""),
        ("snowflake", "select x + 1 as y, y * 2 as z, user, metadata$filename as f from {a}", "USER X", ""),
        ("snowflake", "select dateadd(day, 1, month) as d, ids.nextval as n from {a}", "MONTH", ""),
        ("snowflake", "select f.value as v, p:k as k from {a}, lateral flatten(items) f", "ITEMS P", ""),
        ("snowflake", "with source as (select * from {a}) select source from source", "SOURCE", ""),
        ("snowflake", "select new from (select * exclude x rename y as new from {a})", "X Y", ""),
        (
            "bigquery",
            "select date_trunc(day, week(monday)) as w, device.os, _partitiontime as p from a",
            "day device",
            "",
        ),
        ("duckdb", "select y from (select * exclude (x) from {a}), (select * exclude (x) from {whole})", "x y", ""),
        ("duckdb", "select list_transform(xs, e -> e + 1) as l from {a}", "xs", ""),
    ],
)
def test_certain_names(adapter, sql, in_a, in_b):
    catalog, node = run(sql, adapter)
    assert (node.lineage.status, node.lineage.reason) == ("traced", "")
    assert (seen(catalog, "a"), seen(catalog, "b")) == (in_a.split(), in_b.split())
    assert {edge[1] for edge in edges_of(node) if edge[0] == "a"} == set(in_a.split())


@pytest.mark.parametrize(
    ("adapter", "sql"),
    [
        ("postgres", "select x from {a}, {b}"),
        ("postgres", "select day from {a}, {b}"),
        ("postgres", "select x from (select * from {a}, {b}) s"),
        ("postgres", "select (select max(amount) from {a}) as x from {whole}"),
        ("postgres", "select (select max(x) from {a}) as x from {b}"),
        ("postgres", "select x from {a}, legacy.other"),
        ("postgres", "select to_json(a) as j from {a}"),
        ("postgres", "select x from {a} as t (x)"),
        ("postgres", "select ghost from {whole}"),
        ("duckdb", "select x from (select * from {a} union all by name select * from {b})"),
        ("duckdb", "select x.lower() as y from {a}"),
        ("snowflake", "select $1 as x from {a}"),
    ],
)
def test_uncertain_names(adapter, sql):
    catalog, node = run(sql, adapter)
    assert (node.lineage.status, node.lineage.edges) == ("partial", ())
    assert seen(catalog, "a") + seen(catalog, "b") + seen(catalog, "whole") == []


@pytest.mark.parametrize(
    "sql",
    ["select sku from a, unnest(a.lines)", "select (select value.text from unnest(lines) where key = 1) v from a"],
)
def test_a_name_may_be_a_field_of_an_unnested_element(sql):
    catalog, node = run(sql, "bigquery")
    assert (node.lineage.status, seen(catalog, "a")) == ("partial", ["lines"])


def test_only_the_first_branch_of_a_union_gives_its_names():
    catalog, node = run("select x from (select * from {a} union all select * from {b}) u")
    assert (node.lineage.status, edges_of(node), seen(catalog, "b")) == ("partial", {("a", "x", "x", "copy")}, [])


def test_a_name_seen_in_both_branches_does_not_line_them_up():
    _, node = run("with c as (select x from {b}) select x from (select * from {a} union all select * from {b}) u")
    assert (node.lineage.status, {edge[0] for edge in edges_of(node) if edge[2]}) == ("partial", {"a"})


def test_the_warehouse_gives_a_star_its_width():
    catalog, node = run("select *, 1 as one from {a}", built=["x", "y", "one"])
    assert (node.lineage.status, seen(catalog, "a")) == ("traced", ["x", "y"])


@pytest.mark.parametrize(
    ("sql", "fields", "status"),
    [
        ("select * from {part}", {}, "partial"),
        ("with s as (select * from {part}) select id from s", {}, "traced"),
        ("select * from {part}", {"built": ["id"]}, "traced"),
        ("select * from {part}", {"columns": ["id"], "built": False, "contract": {"enforced": True}}, "traced"),
    ],
)
def test_a_star_over_what_only_yaml_lists_may_be_wider_but_hides_no_use(sql, fields, status):
    part = source("part", columns=["id"], built=False)
    node = traced(part, model("m", sql, parents=[part], **fields)).nodes["model.shop.m"]
    assert (node.lineage.status, edges_of(node)) == (status, {("part", "id", "id", "copy")})
    assert not node.lineage.may_hide_uses


def test_yaml_that_proves_incomplete_no_longer_gives_a_star_its_width():
    part = source("part", columns=["id"], built=False)
    catalog = traced(part, model("every", parents=[part]), model("m", "select ID, x from {part}", parents=[part]))
    assert [(c.name, c.seen_in_sql) for c in catalog.nodes["source.shop.raw.part"].columns] == [("id", 0), ("x", 1)]
    assert [catalog.nodes[f"model.shop.{name}"].lineage.status for name in ("every", "m")] == ["partial", "traced"]


def test_a_name_goes_up_through_stars_and_down_again():
    first = snapshot("first", parents=[A], built=False)
    second = model("second", parents=[first])
    reader = model("reader", "select x, dbt_valid_to from {second}", parents=[second])
    catalog = traced(A, first, second, reader, model("sibling", parents=[A]))
    assert seen(catalog, "a") == ["x"]
    reached = catalog.column_graph.downstream([ColumnRef(A["unique_id"], "x")])
    assert {ref.node_id.rpartition(".")[2] for ref in reached} == {"a", "first", "second", "reader", "sibling"}
    assert catalog.nodes["model.shop.reader"].lineage.status == "traced"
    assert catalog.nodes["model.shop.second"].lineage.status == "partial"


def test_a_model_whose_sql_names_all_its_columns_gains_none():
    parent = model("parent", "select x from {a}", parents=[A])
    catalog = traced(A, parent, model("m", "select ghost from {parent}", parents=[parent]))
    assert "`ghost`" in catalog.nodes["model.shop.m"].lineage.reason
    assert (seen(catalog, "parent"), seen(catalog, "a")) == ([], ["x"])


def test_the_order_of_models_changes_nothing():
    queries = ["select x, Y from {a}, {b}", "select X from {a}", "select x, z from {a}", "select y from {b}"]
    results = set()
    for names in list(permutations("pqrs"))[::5]:
        models = [model(name, sql, parents=[A, B]) for name, sql in zip(names, queries, strict=True)]
        catalog = traced(A, B, *models, adapter="duckdb")
        lineages = [catalog.nodes[one["unique_id"]].lineage for one in models]
        assert {lineage.status for lineage in lineages} == {"traced"}
        results.add(repr((seen(catalog, "a"), seen(catalog, "b"), lineages)))
    assert len(results) == 1


def test_the_value_of_a_variable_is_never_listed_as_a_column():
    raw = "select id, {{ env_var('KEY') }} as k from {{ source('raw', 'a') }}"
    catalog, node = run("select id, hunter2 as k from {a}", raw_code=raw)
    assert (node.lineage.status, node.lineage.formulas["k"].origin, seen(catalog, "a")) == (
        "partial",
        "unknown",
        ["id"],
    )
    assert "hunter2" not in repr(node.lineage)


@pytest.mark.parametrize(
    ("adapter", "name", "is_column"),
    [
        ("postgres", "tableoid", False),
        ("oracle", "uid", False),
        ("postgres", "uid", True),
        ("clickhouse", "_part", False),
    ],
)
def test_a_warehouses_own_pseudo_column_is_not_learnt(adapter, name, is_column):
    raw = source("t", built=False)
    catalog = traced(raw, model("m", f"select {name} as x from {{t}}", parents=[raw]), adapter=adapter)
    assert bool(catalog.nodes[raw["unique_id"]].columns) == is_column
