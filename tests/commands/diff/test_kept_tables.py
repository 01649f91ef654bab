"""Production keeps the table of an incremental model, a snapshot or a seed, with its columns and types."""

import pytest

from catalog.commands.diff.compare import review
from catalog.settings.setup import Setup
from tests.fixtures.artifacts import data_test, read, seed, snapshot, unit_test
from tests.fixtures.review import LATER, PLAIN, RAW, SHORT, child, gated, orders, reviewed

IN_BRANCH = "select id from {{ ref('orders') }} {% if is_incremental() %} where amount > 0 {% endif %}"


def with_reader(sql, reader, **config):
    table = orders(sql, materialized="incremental", config=config)
    star = child("star", "select * from {}", table)
    readers = {
        "": [],
        "model": [child("totals", "select sum(amount) as total from {}", table)],
        "filter": [child("totals", "select id from {} where amount > 0", table)],
        "past a star": [child("totals", "select amount from {}", star)],
        "python": [child("totals", "def model(dbt, session): return df['amount']", table, language="python")],
        "branch": [child("log", "select id from {}", table, raw_code=IN_BRANCH, materialized="incremental")],
        "test": [data_test("unique", table, "amount")],
        "namesake": [
            own := child("own", "select 1 as amount from {}", table),
            child("totals", "select amount from {}", own),
        ],
    }
    return [table, star, *readers[reader]]


@pytest.mark.parametrize("reader", ["model", "filter", "past a star", "python", "branch", "test"])
def test_by_default_productions_table_does_not_get_a_new_column_that_something_needs(reader):
    old = with_reader(SHORT, "")
    assert "column_added/orders.amount" in gated(old, with_reader(PLAIN, reader))
    for option in ({"on_schema_change": "append_new_columns"}, {"full_refresh": True}):
        assert "column_added/orders.amount" not in gated(old, with_reader(PLAIN, reader, **option))


@pytest.mark.parametrize("reader", ["", "namesake"])
def test_a_new_column_that_nothing_needs_only_waits_for_a_full_refresh(reader):
    found = reviewed(with_reader(SHORT, ""), with_reader(PLAIN, reader))
    assert not found.fails("breaking")
    assert ["--full-refresh" in one.explanation for one in found.changes if one.name == "orders"] == [True]


def test_a_table_that_becomes_incremental_is_kept_but_a_view_is_not():
    new = with_reader(PLAIN, "model")
    assert list(gated([orders(SHORT, materialized="table")], new)) == ["column_added/orders.amount"]
    assert gated([orders(SHORT, materialized="view")], new) == {}


def test_a_table_that_moves_is_built_anew():
    assert gated(with_reader(SHORT, ""), with_reader(PLAIN, "model", schema="archive")) == {}


def test_cis_own_names_are_no_move():
    def side(sql, target):
        written = {"unrendered_config": {"schema": "{{ target.name }}"}, "config": {"schema": target}}
        return orders(sql, materialized="incremental", schema=target, alias=f"{target}_orders", **written)

    new = side(PLAIN, "ci")
    found = gated([side(SHORT, "prod")], [new, child("totals", "select amount from {}", new)])
    assert "column_added/orders.amount" in found


@pytest.mark.parametrize(
    ("built", "keys"), [(["id", "status"], ["reader_broken/totals"]), (["id", "amount", "status"], [])]
)
def test_a_later_change_cannot_read_it_until_production_has_been_refreshed(built, keys):
    table = orders(materialized="incremental", built=built)
    assert list(gated([table], [table, child("totals", "select sum(amount) as total from {}", table)])) == keys


def incremental(sql=PLAIN, policy="ignore", **fields):
    return orders(
        sql, materialized="incremental", config={"on_schema_change": policy, **fields.pop("config", {})}, **fields
    )


def test_a_union_goes_uneven_where_its_star_does_not_get_the_column():
    def side(sql, columns):
        table = incremental(sql)
        return [table, child("both", f"select * from {{}} union all select {columns}", table)]

    assert gated(side(SHORT, "1, 'a'"), side(PLAIN, "1, 2, 'a'")) == {"column_added/orders.amount": ("both",)}


def test_what_already_named_the_word_and_its_own_unit_test_do_not_need_the_column():
    hook = {"post-hook": [{"sql": "insert into audit.runs (amount) values (1)"}]}
    new = incremental(config=hook)
    test = unit_test("adds_up", new, expect={"rows": [{"amount": 1}]})
    assert gated([incremental(SHORT, config=hook)], [new, test]) == {}


def test_a_column_that_production_never_got_can_be_dropped_but_not_required():
    old = [incremental(built=["id", "status"])]
    assert gated(old, [incremental(SHORT)]) == {}
    assert list(gated(old, [incremental(policy="fail")])) == ["reader_broken/orders"]
    assert gated(old, [incremental(policy="append_new_columns")]) == {}
    new = incremental()
    new["raw_code"] += "{% if is_incremental() %} where amount > (select max(amount) from {{ this }}) {% endif %}"
    assert list(gated(old, [new])) == ["reader_broken/orders"]


@pytest.mark.parametrize("policy", ["append_new_columns", "sync_all_columns"])
def test_an_appended_column_is_null_in_the_old_rows_and_absent_in_a_pre_hook(policy):
    old, new = [incremental(SHORT, policy)], incremental(PLAIN, policy)
    assert gated(old, [new, data_test("not_null", new, "amount")]) == {"column_added/orders.amount": ("not_null test",)}
    assert gated(old, [new, data_test("unique", new, "amount"), data_test("not_null", new, "id")]) == {}
    hook = {"pre-hook": [{"sql": "delete from {{ this }} where amount < 0"}]}
    assert list(gated(old, [incremental(PLAIN, policy, config=hook)])) == ["column_added/orders.amount"]


@pytest.mark.parametrize(
    ("policy", "before", "after", "breaks"),
    [
        ("ignore", "integer", "text", True),
        ("ignore", "text", "integer", False),
        ("ignore", "integer", "bigint", False),
        ("fail", "integer", "bigint", True),
        ("fail", "varchar(10)", "varchar(20)", False),
        ("sync_all_columns", "integer", "text", False),
        ("sync_all_columns", "text", "integer", True),
    ],
)
def test_a_new_type_must_fit_the_table_that_is_there(policy, before, after, breaks):
    old, new = (incremental(f"select cast(id as {one}) as id from {{raw_orders}}", policy) for one in (before, after))
    assert bool(gated([old], [new])) == breaks


@pytest.mark.parametrize(
    ("adapter", "config", "columns", "breaks"),
    [
        ("postgres", {}, {"id": "integer", "rate": "integer", "note": "text"}, True),
        ("postgres", {}, {"id": "integer", "rate": "text"}, True),
        ("postgres", {}, {"id": "integer"}, False),
        ("duckdb", {}, {"id": "integer"}, True),
        ("bigquery", {}, {"id": "integer", "rate": "integer", "note": "text"}, False),
        ("postgres", {"full_refresh": True}, {"id": "integer", "rate": "text", "note": "text"}, False),
    ],
)
def test_a_seed_is_loaded_into_its_old_columns(adapter, config, columns, breaks):
    old = read(seed("rates", built={"id": "integer", "rate": "integer"}, config=config), adapter=adapter)
    new = read(seed("rates", built=columns, config=config), adapter=adapter, at=LATER)
    found = review(old, new, Setup())
    assert found.changes and found.fails("breaking") == breaks


def test_a_snapshot_gains_a_models_column_but_not_one_of_dbts_own():
    def side(sql, **config):
        return [snapshot("kept", sql, parents=[RAW], config={"unique_key": "id", "updated_at": "status", **config})]

    assert gated(side(SHORT), side(PLAIN)) == {}
    assert list(gated(side(SHORT), side(SHORT, hard_deletes="new_record"))) == ["column_added/kept.dbt_is_deleted"]
