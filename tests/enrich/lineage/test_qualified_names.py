"""In one model's formulas, a name stands for one thing."""

import pytest

from tests.fixtures.lineage import trace_sql

LONG = " + ".join(["id"] * 100)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select s.id + r.total as a from sales s, refunds r", ["id + total"]),
        ("select x = y as a from (select s.id as x, r.id as y from sales s, refunds r)", ["sales.id = refunds.id"]),
        ("select s.id + 1 as a, r.id + 1 as b from sales s, refunds r", ["sales.id + 1", "refunds.id + 1"]),
        (
            "with j as (select s.amount, now.total as x, was.total as y from sales s, refunds now, refunds was) "
            "select amount * x as a, amount * y as b from j",
            ["amount * now.total", "amount * was.total"],
        ),
        (
            "with p as (select id * 2 as n from sales where kind = 'p'), q as (select id * 2 as m from sales) "
            "select n - m as a from (select * from p, q)",
            ["(p.id * 2) - (q.id * 2)"],
        ),
        ("select id + 1 as a from (select id from sales union all select id from refunds)", ["id + 1"]),
        (
            "select u.shop_id - s.shop_id as a "
            "from (select shop_id from sales union select shop_id from refunds) u, shops s",
            ["(refunds | sales).shop_id - shops.shop_id"],
        ),
        (
            f"with c as (select {LONG} as total from sales) select c.total - r.total as a from c, refunds r",
            ["c.total - refunds.total"],
        ),
        ("select s.amount + t.amount as a from sales s, db.main.this t", ["sales.amount + this.amount"]),
    ],
)
def test_names_are_qualified_only_where_they_clash(sql, expected):
    result, _ = trace_sql(sql, built=["amount"] if "this" in sql else ())
    assert [text for _, origin, text in result.formulas if origin != "stale"] == expected


def test_a_field_of_a_chosen_row_shows_the_choice():
    result, _ = trace_sql("select if(a.amount > 0, a, b).kind from sales a, sales b", "bigquery")
    assert result.formulas[0][2] == "IF(amount > 0, a.kind, b.kind)"
