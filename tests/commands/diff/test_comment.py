"""What the comment shows, and how a change is accepted."""

import json

import pytest

from catalog.commands.diff.changes import Affected, Change, Review
from catalog.commands.diff.comment import MAX_BYTES, as_markdown
from catalog.commands.diff.names import quoted
from catalog.support.markdown import to_html
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    metric,
    model,
    semantic_model,
    write,
)
from tests.fixtures.review import PLAIN, RAW, SHORT, gated, orders, project, reviewed


def test_before_and_after_are_shown_masked_or_left_out():
    def side(sql, agg):
        table = orders(sql)
        semantic = semantic_model("orders", table, measures=[{"name": "revenue", "agg": agg, "expr": "amount"}])
        return [table, semantic, metric("revenue", parents=[semantic])]

    sides = side(PLAIN, "sum"), side(f"{PLAIN} where amount >= 1000 and status = 'password=hunter2hunter2'", "max")
    comment = as_markdown(reviewed(*sides))
    assert "WHERE amount >= 1000" in comment
    assert "`sum(amount)` → `max(amount)`" in comment
    assert "semantic model `orders`" in comment
    assert "```mermaid" in comment
    assert "hunter2" not in comment
    assert not any(text in as_markdown(reviewed(*sides, sql=False)) for text in ("1000", "max("))


def test_the_runs_own_failures_and_row_counts_are_shown():
    def side(sql, rows, status):
        table = orders(sql, built=["id", "amount", "status"], stats={"row_count": rows})
        return [table, data_test("unique", table, "id", status=status, failures=3 * (status == "fail"))]

    comment = as_markdown(reviewed(side(PLAIN, 1200, "pass"), side(f"{PLAIN} where id > 1", 30, "fail")))
    assert "- `orders`: `unique` on `id` fails with 3 values." in comment
    assert "`orders` 1,200 → 30" in comment
    assert list(gated([orders()], [orders(f"{PLAIN} where id > 'a'", status="error")])) == ["build_failed/orders"]


def test_a_loss_that_a_star_hands_on_is_shown_and_accepted_once():
    def side(sql):
        star = model("star", "select * from {orders}", parents=[orders()])
        return [orders(sql), star, exposure("board", [star])]

    found = reviewed(side(PLAIN), side(SHORT))
    assert [one.key for one in found.changes] == ["column_removed/orders.amount"] * 2
    assert "1 change, **1 breaking**" in as_markdown(found)


def test_each_change_is_accepted_alone_and_with_a_reason(cli, tmp_path):
    def side(name, sql, *more):
        return write(tmp_path / name, RAW, orders(sql), exposure("board", [orders()]), *more)

    sides = side("old", PLAIN, data_test("unique", orders(), "id")), side("new", "select id from {raw_orders}")
    gate, first = ("--fail-on", "breaking"), ("--accept", "column_removed/orders.amount: @finance agreed")
    assert cli("diff", *sides, *gate, *first).code == 1
    assert cli("diff", *sides, "--accept", "column_removed/orders.amount").code == 2
    for line, code in [
        ("Accept column_removed/orders.status", 1),
        ("Accept column_removed/orders.status: REASON", 1),
        ("`Accept column_removed/orders.status: REASON`", 1),
        ("Accept column_removed/orders.status: \u200b", 1),
        ("<!--\nAccept column_removed/orders.status: hidden\n-->", 1),
        ("\ufeffAccept column_removed/orders.status: unused", 0),
        ("Tidy up.\r\n- accept `column_removed/orders.Status`: unused\r\n", 0),
    ]:
        (tmp_path / "description.md").write_bytes(line.encode())
        outcome = cli("diff", *sides, *gate, *first, "--accept-from", "description.md")
        assert outcome.code == code, line
    assert "Reason: `@finance agreed`" in outcome.out
    mistyped = cli("diff", *sides, "--accept", "column_remove/orders.amout: agreed").out
    assert (
        "had no effect, because no change here has that key. Did you mean `column_removed/orders.amount`?" in mistyped
    )
    assert "Not everything could be checked" not in mistyped
    assert "does not start with a change's key" in cli("diff", *sides, "--accept", "orders.amount: agreed").err
    marked_up = cli("diff", *sides, "--accept", "column_removed/orders.amount: ` <b>@all</b>\n# see `net`").out
    assert "Reason: `` ` <b>@all</b> # see `net` ``\n" in marked_up
    assert cli("diff", *sides, *gate, *first, "--accept-from", "description.md", "--fail-on", "weakened").code == 1


@pytest.mark.parametrize("name", ["@team", "`@team`", "a\n\n# @team", "<img src=x>|@team", "\\|@team", "[@team](x)"])
def test_names_stay_text(name):
    board = Affected("e", name, "dashboard", name, is_exposure=True)
    change = Change("column_removed", "m", name, f"{quoted(name)}.", used_by=(name,), affected=(board,))
    outside_code = [piece.partition("<code>")[0] for piece in to_html(as_markdown(Review((change,)))).split("</code>")]
    assert "@" not in "".join(outside_code)
    assert "<img" not in "".join(outside_code)


def test_markdown_fits_a_comment_and_keeps_what_breaks():
    many = tuple(Affected(f"e{n}", "é" * 500 + str(n), "dashboard", "é" * 500, is_exposure=True) for n in range(99))
    found = [Change("rows_changed", f"m{n}", f"m{n}", "Changed.", affected=many) for n in range(300)]
    text = as_markdown(Review((*found, Change("column_removed", "z", "z", "Gone.", used_by=("m1",)))))
    assert len(text.encode()) < MAX_BYTES + 200
    assert "### Breaking\n\n- `z`: Gone." in text
    assert "more changes did not fit" in text


def test_the_command_prints_no_secret_and_fails_only_when_asked(cli, tmp_path):
    def side(name, sql, secret):
        raw = sql.replace("'hunter2'", "'{{ env_var(\"S\") }}'")
        table = orders(sql, raw_code=raw, config={"post_hook": [{"sql": f"call load('{secret}')"}]})
        tests = [data_test("accepted_values", table, "id", name=f"values_{secret}", path="models/a.yml")] * (
            name == "old"
        )
        return write(tmp_path / name, RAW, *project(table), *tests)

    sides = side("old", PLAIN, "hunter1"), side("new", "select id, 'hunter2' as status from {raw_orders}", "hunter3")
    markdown, as_json = cli("diff", *sides), cli("diff", *sides, "--format", "json", "--fail-on", "breaking")
    assert (markdown.code, as_json.code) == (0, 1)
    assert len(json.loads(as_json.out)["changes"]) == 4
    assert "hunter" not in markdown.out + as_json.out
    assert cli("diff", sides[0], "missing").code == 2


def test_a_refactor_is_seen_and_said_to_compute_the_same():
    refactored = orders("with raw as (select * from {raw_orders}) select id, amount, status from raw")
    said = as_markdown(reviewed([orders()], [refactored]))
    assert "No changes. The code of `orders` was edited, but it computes the same." in said
    assert "edited" not in as_markdown(reviewed([orders()], [orders()]))
