"""By default, production's incremental table gets a new column only by a full refresh."""

import pytest

from tests.fixtures.artifacts import data_test
from tests.fixtures.review import PLAIN, SHORT, child, gated, orders, reviewed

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
        "test": [data_test("not_null", table, "amount")],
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
