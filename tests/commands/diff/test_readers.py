"""A change breaks only what still reads the thing that changed."""

import json

import pytest

from catalog.commands.diff.compare import review
from catalog.settings import Settings
from catalog.settings.setup import Setup
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    metric,
    model,
    read,
    semantic_model,
    singular_test,
    source,
    stub,
    unit_test,
    write,
)
from tests.fixtures.review import PLAIN, RAW, SHORT, child, gated, orders, reviewed


@pytest.mark.parametrize(
    ("sql", "breaks"),
    [
        ("select id, status, amount from {raw_orders}", True),
        ("select id, amount, status, at from {raw_orders}", True),
        ("select id, amount as cents, status from {raw_orders}", False),
    ],
)
@pytest.mark.parametrize("first", [PLAIN, "select id as a, amount as b, status as c from {raw_orders}"])
def test_a_union_takes_its_parents_columns_by_position(first, sql, breaks):
    def side(sql):
        parents = [orders(first, "shop"), orders(sql, "web")]
        return [*parents, model("both", "select * from {shop} union all select * from {web}", parents=parents)]

    assert gated(side(PLAIN), side(sql)) == ({"reader_broken/both": ("both",)} if breaks else {})


def test_a_new_column_can_make_a_readers_name_ambiguous():
    def side(sql):
        parents = [orders(sql), orders("select id, amount from {raw_orders}", "paid")]
        return [*parents, model("report", "select amount from {orders} join {paid} using (id)", parents=parents)]

    assert list(gated(side(SHORT), side(PLAIN))) == ["reader_broken/report"]


def test_a_reader_is_checked_against_its_parent_unless_the_warehouse_took_it():
    def side(**fields):
        return [orders(), model("report", "select total from {orders}", parents=[orders()], **fields)]

    (broken,) = (one for one in reviewed([orders()], side()).changes if one.gate)
    assert "`total`" in broken.explanation
    assert gated([orders()], side(status="success")) == {}


def test_a_list_of_aliases_needs_as_many_columns():
    report = model("report", "select c from {orders} as t (a, b, c)", parents=[orders()])
    assert list(gated([orders(), report], [orders(SHORT), report])) == ["reader_broken/report"]


@pytest.mark.parametrize(
    ("adapter", "alias", "breaks"),
    [
        ("postgres", "Amount", True),
        ("postgres", "amount", False),
        ("snowflake", "amount", True),
        ("duckdb", "Amount", False),
    ],
)
def test_quotes_rename_a_column_where_its_case_matters(adapter, alias, breaks):
    def side(item):
        table = orders(f"select amount * 2 as {item} from {{raw_orders}}")
        return read(RAW, table, model("report", "select amount from {orders}", parents=[table]), adapter=adapter)

    assert review(side("amount"), side(f'"{alias}"'), Setup(Settings())).fails("breaking") == breaks


@pytest.mark.parametrize(("named", "breaks"), [("order__size", True), ("buyer__size", False)])
def test_a_metrics_filter_needs_its_dimension_whatever_column_is_behind_it(named, breaks):
    def semantic(name, dimensions, **fields):
        return semantic_model(
            name, orders(), entities=[{"name": name, "type": "primary"}], dimensions=dimensions, **fields
        )

    def side(dimensions):
        own = semantic("order", dimensions, measures=[{"name": "revenue", "agg": "sum", "expr": "amount"}])
        condition = {"where_filters": [{"where_sql_template": f"{{{{ Dimension('{named}') }}}} > 1"}]}
        return [orders(), own, semantic("buyer", size), metric("revenue", parents=[own], filter=condition)]

    size = [{"name": "size", "expr": "amount"}]
    assert list(gated(side(size), side([])).values()) == [("revenue",)] * breaks


def paid():
    return orders("select id, amount from {raw_orders}", "paid")


@pytest.mark.parametrize(
    ("reader", "name"),
    [
        (lambda t: singular_test("t", "select o.amount from {orders} o, {paid} p", parents=[t, paid()]), "t"),
        (lambda t: singular_test("t", "select p.amount from {orders} o, {paid} p", parents=[t, paid()]), None),
        (lambda t: data_test("is_true", t, arguments={"expression": "amount > 0"}), "is_true test"),
        (lambda t: data_test("is_true", t, arguments={"expression": "status <> 'amount'"}), None),
        (lambda t: data_test("unique", t, "id", config={"where": "amount > 0"}), "unique test"),
        (lambda t: unit_test("u", t, expect={"rows": [{"amount": 1}]}), "u"),
        (
            lambda t: semantic_model("orders", t, dimensions=[{"name": "size", "expr": "amount > 9"}]),
            "orders (semantic model)",
        ),
    ],
)
def test_tests_and_dimensions_are_readers(reader, name):
    def side(sql):
        return [orders(sql), paid(), reader(orders(sql))]

    assert gated(side(PLAIN), side(SHORT)) == ({"column_removed/orders.amount": (name,)} if name else {})


@pytest.mark.parametrize(("option", "value"), [("cluster_by", "amount"), ("post-hook", "create index on x (amount)")])
def test_a_tables_own_configuration_is_a_reader(option, value):
    found = gated([orders(config={option: [value]})], [orders(SHORT, config={option: [value]})])
    assert found == {"column_removed/orders.amount": (f"orders ({option})",)}


@pytest.mark.parametrize(("policy", "breaks"), [("ignore", True), ("sync_all_columns", False)])
def test_an_incremental_model_cannot_drop_a_column_unless_it_syncs(policy, breaks):
    fields = {"materialized": "incremental", "config": {"on_schema_change": policy}}
    assert bool(gated([orders(**fields)], [orders(SHORT, **fields)])) == breaks


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ("date", "timestamp", True),
        ("decimal(12,2)", "decimal(14,2)", False),
        ("decimal(12,2)", "decimal(12,4)", True),
        ("integer", "bigint", False),
        ("bigint", "integer", True),
        ("varchar(10)", "text", False),
        ("int", "integer", False),
    ],
)
@pytest.mark.parametrize("stated", ["contract", "warehouse", "cast"])
def test_a_new_type_breaks_unless_it_is_wider(stated, before, after, breaks):
    def side(type_):
        sql = (
            f"select cast(at as {type_}) as at from {{raw_orders}}"
            if stated == "cast"
            else "select at from {raw_orders}"
        )
        contract = {"config": {"contract": {"enforced": True}}, "columns": {"at": {"data_type": type_}}}
        fields = {"contract": contract | {"built": {"at": before}}, "warehouse": {"built": {"at": type_}}, "cast": {}}
        table = orders(sql, **fields[stated])
        return [table, exposure("board", [table])]

    assert bool(gated(side(before), side(after))) == breaks


@pytest.mark.parametrize("link", ["source", "ref"])
def test_another_configured_project_is_a_reader(cli, tmp_path, link):
    parent = source("orders", "main", package="books") if link == "source" else stub("orders", "shop")
    ledger = model("ledger", "select amount from {orders}", parents=[parent], package="books")
    write(tmp_path / "books", parent, ledger, project="books")
    write(tmp_path / "old", RAW, orders())
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    inputs: [old, books, gone]\n")

    flags = []

    def broken(*entries):
        write(tmp_path / "new", RAW, *entries)
        found = json.loads(cli("diff", "old", "new", "--format", "json", *flags).out)
        assert "`gone` could not be read" in found["notes"][0]
        return {(one["name"], user) for one in found["changes"] for user in one["used_by"]}

    assert broken(orders(schema="ci")) == set()
    assert broken(orders(PLAIN.replace("amount", "amount as cents"), schema="ci")) == {("orders", "ledger")}
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    inputs: [old, gone]\n")
    assert cli("diff", "old", "new", "--fail-on", "breaking").code == 0
    flags.extend(["--reader", "books"])
    assert {name for name, _ in broken()} == {"orders"}
    assert bool(broken(orders(alias="o", config={"alias": "o"}))) == (link == "source")


@pytest.mark.parametrize("link", ["name", "source"])
def test_a_table_that_is_read_by_its_place_in_production_keeps_its_readers_in_ci(link):
    def side(*entries):
        twin = source("orders", "main")
        by_source = [twin, model("report", "select amount from {orders}", parents=[twin])]
        return [*entries, *(by_source if link == "source" else [model("report", "select amount from main.orders")])]

    assert reviewed(side(orders()), side(orders(schema="ci"))).changes == ()
    for edited in ([orders(SHORT, schema="ci")], [orders(alias="o", config={"alias": "o"})], [orders(name="o")], []):
        assert set(gated(side(orders()), side(*edited)).values()) == {("report",)}


@pytest.mark.parametrize("removed", ["entities", "dimensions"])
def test_a_filter_on_one_input_of_a_metric_is_a_reader(removed):
    fields = {"entities": [{"name": "order_id", "expr": "id"}], "dimensions": [{"name": "state", "expr": "status"}]}
    paid = {"name": "total", "filter": {"where_sql_template": "{{ Dimension('order_id__state') }} = 'paid'"}}
    share = metric("share", type="ratio", type_params={"numerator": paid, "denominator": {"name": "total"}})
    old, new = (
        [orders(), semantic_model("sales", orders(), **given), share] for given in (fields, fields | {removed: []})
    )
    assert list(gated(old, new).values()) == [("share",)]


@pytest.mark.parametrize(
    ("jinja", "breaks"),
    [("{% if flags.WHICH == 'build' %}{% set more = run_query('…') %}{% endif %}", False), ("", True)],
)
def test_a_new_model_may_find_its_columns_only_while_it_is_built(jinja, breaks):
    raw = f"{jinja} select id from {{{{ ref('orders') }}}}"
    pivot = child("pivot", "select id from {}", orders(), raw_code=raw, columns=["id", "paid"])
    found = reviewed([orders()], [orders(), pivot, child("totals", "select paid from {}", pivot)])
    assert any(change.is_breaking for change in found.changes) == breaks
    assert any("`pivot.paid`" in note for note in found.notes) != breaks
