"""Each kind of change to a table, and what it reaches."""

import json

import pytest

from tests.fixtures.artifacts import (
    data_test,
    exposure,
    macro,
    metric,
    model,
    seed,
    semantic_model,
    write,
)
from tests.fixtures.review import PLAIN, RAW, changes, child, kinds, orders, project, reach


def test_one_columns_logic_reaches_only_what_reads_it():
    (change,) = changes(project(orders()), project(orders(PLAIN.replace("amount", "amount * 2 as amount"))))
    assert (change.kind, change.column, change.is_breaking) == ("column_logic_changed", "amount", False)
    assert reach(change) == {"totals", "board"}
    assert [one.owner for one in change.affected if one.is_exposure] == ["Finance"]


def test_a_filter_reaches_every_reader_and_an_untraced_model_may_be_affected():
    (change,) = changes(project(orders()), project(orders(PLAIN + " where status = 'paid'")))
    assert change.kind == "rows_changed"
    assert {name.rstrip("?") for name in reach(change)} == {"totals", "ids", "script", "board"}
    (change,) = changes(project(orders()), project(orders(PLAIN.replace("id,", "-id as id,"))))
    assert reach(change) == {"ids", "script?"}


@pytest.mark.parametrize(
    "sql",
    [
        "-- Orders.\r\nSELECT id,\r\n  amount, /* cents */ status\r\nFROM {raw_orders}\r\n",
        "with base as (select * from {raw_orders}) select b.id, b.amount, b.status from base as b",
    ],
)
def test_comments_formatting_and_refactoring_are_no_change(sql):
    assert changes(project(orders()), project(orders(sql))) == []


def test_a_removed_column_breaks_only_while_something_names_it():
    def run(new_sql, reader):
        old, new = orders(), orders(new_sql)
        before = [old, child("totals", "select sum(amount) as total from {}", old)]
        return next(one for one in changes(before, [new, child("totals", reader, new)]) if one.name == "orders")

    without, renamed = "select id, status from {raw_orders}", "select id, amount as cents, status from {raw_orders}"
    assert run(without, "select sum(amount) as total from {}").used_by == ("totals",)
    assert run(without, "with t as (select id, amount from {}) select count(id) as total from t").is_breaking
    assert not run(without, "select count(*) as total from {}").is_breaking
    assert run(renamed, "select sum(amount) as total from {}").is_breaking
    change = run(renamed, "with t as (select cents as amount from {}) select sum(amount) as total from t")
    assert (change.kind, change.after, change.is_breaking, change.affected) == ("column_renamed", "cents", False, ())


@pytest.mark.parametrize("built", [False, ["id", "amount", "status"]], ids=["no catalog", "stale catalog"])
def test_a_star_hands_a_removal_on(built):
    def side(sql, *readers):
        table = orders(sql, built=built)
        star = child("star", "select * from {}", table, built=built)
        return [table, star, *(make(star) for make in readers)]

    without = "select id, status from {raw_orders}"
    found = changes(side(PLAIN), side(without))
    assert [(one.name, one.kind, one.is_breaking) for one in found] == [
        ("orders", "column_removed", False),
        ("star", "column_removed", False),
    ]
    for reader, name in [
        (lambda star: child("reader", "select amount from {}", star), "reader"),
        (lambda star: exposure("board", [star]), "board"),
        (lambda star: data_test("not_null", star, "amount"), "not_null test"),
        (lambda star: child("script", "def model(d, s): return d['amount']", star, language="python"), "script"),
    ]:
        assert [one.used_by for one in changes(side(PLAIN, reader), side(without, reader))] == [(name,), (name,)]


def test_a_metric_is_a_user_and_can_change_itself():
    def side(sql=PLAIN, agg="sum"):
        table = orders(sql)
        semantic = semantic_model("sales", table, measures=[{"name": "revenue", "agg": agg, "expr": "amount"}])
        revenue = metric("revenue", parents=[semantic])
        return [table, semantic, revenue, exposure("board", [revenue])]

    (change,) = changes(side(), side("select id, status from {raw_orders}"))
    assert change.used_by == ("revenue",)
    assert {"revenue", "board"} <= reach(change)
    (change,) = changes(side(), side(agg="max"))
    assert (change.kind, reach(change)) == ("metric_changed", {"board"})


def test_a_new_type_breaks_only_a_column_in_use():
    types = {"id": "integer", "amount": "integer", "status": "text"}
    old, new = orders(built=types), orders(built={"id": "INTEGER", "amount": "text", "status": "integer"})
    assert [(one.column, one.used_by) for one in changes(project(old), project(new))] == [
        ("amount", ("totals",)),
        ("status", ()),
    ]


def test_tables_added_removed_and_renamed():
    old, new = orders(), orders(name="sales")
    before = [
        old,
        child("ids", "select id from {}", old),
        data_test("unique", old, "id"),
        model("gone", "select 2 as n"),
    ]
    after = [new, child("ids", "select id from {}", new), data_test("unique", new, "id"), model("fresh")]
    assert [(one.name, one.kind, one.is_breaking) for one in changes(before, after)] == [
        ("fresh", "table_added", False),
        ("gone", "table_removed", False),
        ("sales", "table_renamed", False),
    ]
    (change,) = changes([old, exposure("board", [old])], [new, exposure("board", [new])])
    assert change.used_by == ("board",)


def test_a_removed_table_breaks_sql_that_still_names_it():
    by_name = model("by_name", "select id from db.main.orders")
    by_ref = child("by_ref", "select id from {}", orders())
    found = changes([orders(), by_name, by_ref], [by_name, by_ref])
    assert [(one.kind, one.used_by) for one in found] == [("table_removed", ("by_name", "by_ref"))]


def test_a_removed_table_breaks_its_dashboard_unless_that_is_moved_or_removed_too():
    kept, fresh = model("kept", "select 1 as n"), model("fresh", "select 2 as n")
    old = [orders(), kept, fresh, exposure("board", [orders(), kept])]
    for dashboards, users in [([[kept]], ("board",)), ([[kept, fresh]], ()), ([], ())]:
        *_, change = changes(old, [kept, fresh, *(exposure("board", parents) for parents in dashboards)])
        assert (change.kind, change.used_by) == ("table_removed", users)


def test_a_removed_metric_breaks_its_dashboard():
    revenue = metric("revenue")
    (change,) = changes([revenue, exposure("board", [revenue])], [exposure("board", [])])
    assert (change.kind, change.used_by, reach(change)) == ("metric_removed", ("board",), {"board"})


def test_a_new_latest_version_changes_the_models_that_follow_it():
    versions = [orders(version=number, unique_id=f"model.shop.orders.v{number}") for number in (1, 2)]

    def side(latest):
        ids = model("ids", "select id from {orders}", parents=[latest], raw_code="select id from {{ ref('orders') }}")
        return [*versions, ids, exposure("board", [ids])]

    (change,) = changes(*map(side, versions))
    assert (change.name, change.kind, reach(change)) == ("ids", "rows_changed", {"board"})


def test_diff_and_check_leave_a_configured_history_alone(cli, tmp_path):
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    history: unusable://place\n")
    side = write(tmp_path / "side", RAW, orders(status="success"))
    assert cli("diff", side, side).code == cli("check", side).code == 0
    assert cli("record", side).code == 2


def test_configuration_counts_as_written_and_seeds_by_their_data():
    (change,) = changes(project(orders()), project(orders(materialized="view", config={"tags": ["x"]})))
    assert (change.kind, change.affected) == ("config_changed", ())
    (change,) = changes(project(orders()), project(orders(config={"unique_key": "id"})))
    assert "board" in reach(change)
    written = {"unrendered_config": {"materialized": "{{ 'table' if target.name == 'prod' else 'view' }}"}}
    assert changes([orders(**written)], [orders(materialized="view", schema="ci_12", **written)]) == []
    assert kinds([seed("rates", checksum={"checksum": "a"})], [seed("rates", checksum={"checksum": "b"})]) == [
        ("rows_changed", "")
    ]


def test_an_edited_macro_changes_the_column_that_uses_it():
    def side(body, comment=""):
        inner = macro("rate", body + comment)
        outer = macro("convert", "amount * {{ rate() }}", macros=[inner])
        sql = f"select id, amount * {body} as amount from {{raw_orders}}"
        return [inner, outer, orders(sql, raw_code="select id, {{ convert() }} as amount from x", macros=[outer])]

    assert changes(side("2"), side("2", "{# Twice. #}")) == []
    (change,) = changes(side("2"), side("3"))
    assert (change.column, "`rate`" in change.explanation) == ("amount", True)


def test_a_corpus_set_compared_with_itself_has_no_changes(cli, corpus_set):
    outcome = cli("diff", corpus_set, corpus_set, "--format", "json")
    assert json.loads(outcome.out)["changes"] == []
