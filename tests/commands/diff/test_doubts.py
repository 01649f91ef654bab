"""What can be judged from incomplete artifacts, and what is said where nothing can."""

import pytest

from catalog.commands.diff.comment import as_markdown
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    model,
    seed,
    source,
)
from tests.fixtures.review import PLAIN, SHORT, changes, gated, kinds, orders, project, reach, reviewed, uncompiled


@pytest.mark.parametrize(
    ("before", "after", "doubted"),
    [
        ("with a as ({}) select id from a", "with b as ({}) select id from a", True),
        ("with a as ({}) select id from a", "with b as ({}) select id from b", False),
        (
            "select id, max(amount) m from ({}) a group by 1",
            "select id, status, max(amount) m from ({}) a group by 1",
            True,
        ),
        (
            "select id, status, count(*) n from ({}) a group by 1, 2",
            "select id, count(*) n from ({}) a group by 1, 2",
            True,
        ),
        (
            "select id from ({}) a group by 1",
            "select id, a.status as s, max(amount) m from ({}) a group by 1, s",
            False,
        ),
    ],
)
def test_sql_that_the_warehouse_may_refuse_needs_a_build(before, after, doubted):
    old, sql = [orders(before.format(PLAIN))], after.format(PLAIN)
    assert list(gated(old, [orders(sql)])) == ["not_judged/orders"] * doubted
    assert gated(old, [orders(sql, status="success")]) == {}


def test_a_rename_is_seen_without_any_catalog():
    raw = source("raw_orders")

    def side(name):
        table = model("orders", f"select id, amount * 2 as {name} from {{raw_orders}}", parents=[raw])
        return [table, exposure("board", [table]), data_test("not_null", table, name)]

    (change,) = reviewed(side("total"), side("gross"), raw=[raw]).changes
    assert (change.kind, change.used_by) == ("column_renamed", ("board",))


def test_a_name_that_nothing_can_confirm_is_noted():
    raw = source("raw_orders")
    found = reviewed([model("orders", SHORT, parents=[raw])], [model("orders", PLAIN, parents=[raw])], raw=[raw])
    assert not found.fails("breaking")
    assert "`raw.raw_orders.amount`" in found.notes[0]


def test_what_cannot_be_judged_fails_the_gate_and_names_the_command():
    def side(sql, **fields):
        table = orders(raw_code=f"{sql} where id > {{{{ var('n') }}}}", **fields)
        return [table, exposure("board", [table])]

    found = reviewed(side("select id, amount from x"), side("select id from x", compiled_code=None))
    assert found.fails("breaking")
    assert "**1 that could not be judged**" in as_markdown(found)
    assert "Pass --generate." in as_markdown(found)

    def seeded(checksum, **fields):
        rates = seed("rates", checksum={"checksum": checksum}, **fields)
        return [rates, model("report", "select rate from {rates}", parents=[rates])]

    assert list(gated(seeded("a", built=["rate"]), seeded("b"))) == ["not_judged/rates"]
    assert gated(seeded("a", built=["rate"]), seeded("b", built=["rate"])) == {}
    found = gated(seeded("a", built=["rate"]), seeded("b", built=["fee"]))
    assert found == {"column_removed/rates.rate": ("report",), "column_added/rates.fee": ("rates (its next run)",)}


def test_plain_jinja_is_judged_from_a_parse_alone():
    def side(sql):
        return [orders(sql), model("report", "select amount from {orders}", parents=[orders()])]

    assert list(gated(side(PLAIN), map(uncompiled, side(SHORT)))) == ["column_removed/orders.amount"]


def test_a_side_without_a_catalog_resolves_names_as_the_other_does():
    def side(amount, built):
        script = model("script", "def model(d, s): return 1", language="python", built=built)
        sql = f"select id, {amount} as amount from {{script}} where id > (select max(id) from db.main.report)"
        return [script, model("report", sql, parents=[script], built=built)]

    assert kinds(side("amount", ["id", "amount"]), side("-amount", False)) == [("column_logic_changed", "amount")]


def test_code_that_cannot_be_traced_may_affect_all_that_reads_it():
    def side(code):
        return project(orders(code, language="python"))

    assert changes(side("def model(d, s): return 1"), side("def model(d, s):\n    # One.\n    return 1")) == []
    change, doubt = changes(side("def model(d, s): return 1"), side("def model(d, s): return 2"))
    assert (doubt.kind, "`dbt build --select orders+`" in doubt.explanation) == ("not_judged", True)
    assert (change.kind, reach(change)) == ("logic_changed", {"totals?", "ids?", "script?", "board?"})
