"""What the query history adds to `diff`."""

import json

import pytest

from tests.fixtures.artifacts import model, write
from tests.fixtures.everything_usage import METABASE, PEOPLE, reads
from tests.fixtures.queried_shop import MODE, RAW, STAGED, orders

pytestmark = pytest.mark.slow


def compared(project, *entries):
    write(project.root / "new" / "target", RAW, STAGED, *entries)
    [change] = json.loads(project.run("diff", "old", "new", "--format", "json").out)["changes"]
    assert change["use"] in project.run("diff", "old", "new").out
    return change


@pytest.mark.parametrize(
    ("found", "is_breaking", "words"),
    [
        (
            reads("main.orders", PEOPLE, 130, [1, 2, 3], "note"),
            True,
            "130 times in the 30 days to 4 Mar 2026, by 3 people.",
        ),
        (reads("main.orders", PEOPLE, 1, [1], "id", starred="note"), False, "by 1 person (only through `select *`)."),
        (reads("main.orders", METABASE, 2, [1], starred="note"), True, "by `Metabase` (only through `select *`)."),
        (reads("main.orders", MODE, 9, [1], "amount"), False, "Nobody queried it"),
    ],
)
def test_removing_a_column(shop, found, is_breaking, words):
    change = compared(shop([orders()], [found]), orders("id, amount"))
    assert (change["kind"], change["breaking"]) == ("column_removed", is_breaking)
    assert words in change["use"]


@pytest.mark.parametrize("new", [[], [orders(name="sales")]], ids=["removed", "renamed"])
@pytest.mark.parametrize("queries", [0, 3])
def test_taking_a_table_away(shop, new, queries):
    project = shop([orders()], [reads("main.orders", PEOPLE, queries, [1])] if queries else [])
    change = compared(project, *new)
    assert (change["breaking"], change["queries"]) == (bool(queries), queries)


def test_removing_a_column_that_is_queried_past_a_star(shop):
    def entries(table):
        return [table, model("copy", parents=[table], built=dict.fromkeys(table["columns"], "text"))]

    project = shop(entries(orders()), [reads("main.copy", PEOPLE, 5, [1], "note")])
    write(project.root / "new" / "target", RAW, STAGED, *entries(orders("id, amount")))
    assert "queries of copy.note" in project.run("diff", "old", "new", "--fail-on", "breaking", expect=1).out


def test_a_table_whose_change_breaks_only_queries_is_red_in_the_picture(shop):
    def entries(table):
        return [table, model("total", "select sum(amount) as total from {orders}", parents=[table], built=["total"])]

    project = shop(entries(orders()), [reads("main.orders", PEOPLE, 5, [1], "note")])
    write(
        project.root / "new" / "target",
        RAW,
        STAGED,
        *entries(model("orders", "select id, amount * 2 as amount from {staged}", parents=[STAGED])),
    )
    assert '["orders"]:::breaking' in project.run("diff", "old", "new").out
