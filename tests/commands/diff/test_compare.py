import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.commands.diff.changes import Affected, Change, Review
from catalog.commands.diff.comment import MAX_BYTES, as_markdown
from catalog.commands.diff.compare import review
from catalog.commands.diff.names import quoted
from catalog.commands.diff.tokens import same_template
from catalog.settings.setup import Setup
from catalog.support.markdown import to_html
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    macro,
    metric,
    model,
    read,
    seed,
    semantic_model,
    source,
    write,
)

RAW = source("raw_orders", columns=["id", "amount", "status", "at"])
PLAIN = "select id, amount, status from {raw_orders}"


def orders(sql=PLAIN, name="orders", **fields):
    return model(name, sql, parents=[RAW], **fields)


def child(name, sql, parent, **fields):
    return model(name, sql.replace("{}", f"{{{parent['name']}}}"), parents=[parent], **fields)


def changes(old, new):
    return list(review(read(RAW, *old), read(RAW, *new), Setup()).changes)


def kinds(old, new):
    return [(change.kind, change.column) for change in changes(old, new)]


def reach(change):
    return {one.name + "?" * (not one.certain) for one in change.affected}


def project(table):
    totals = child("totals", "select sum(amount) as total from {}", table)
    ids = child("ids", "select id from {}", table)
    script = child("script", "def model(dbt, session): return 1", ids, language="python")
    return [table, totals, ids, script, exposure("board", [totals])]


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


def test_a_test_is_removed_only_if_none_takes_its_place():
    table = orders()
    old = [table, data_test("unique", table, "id"), data_test("accepted_values", table, "status", name="values_a")]
    new = [table, data_test("accepted_values", table, "status", name="values_a_b")]
    assert kinds(old, new) == [("test_removed", "id")]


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


def incremental(amount, run, newer=">"):
    """As production compiles it, or CI: in another schema, at another time, and with no table to add to."""
    raw = (
        f"select id, {amount} as amount, '{{{{ run_started_at }}}}' as loaded"
        " from {{ source('raw', 'raw_orders') }}"
        f"\n{{% if is_incremental() %}} where at {newer} (select max(loaded) from {{{{ this }}}}) {{% endif %}}"
    )
    stamp = "2026-03-01 06:00:00" if run == "prod" else "2026-03-02 09:30:12"
    compiled = f"select id, {amount} as amount, '{stamp}' as loaded from db.raw.raw_orders"
    if run == "prod":
        compiled += f"\n where at {newer} (select max(loaded) from db.prod.orders)"
    return orders(raw_code=raw, compiled_code=compiled, schema=run, materialized="incremental")


def test_what_only_the_run_changed_is_no_change_even_in_an_edited_model():
    old = [incremental("amount", "prod")]
    assert kinds(old, [incremental("amount", "ci")]) == []
    assert kinds(old, [incremental("amount + 1", "ci")]) == [("column_logic_changed", "amount")]
    assert kinds(old, [incremental("(select max(1))", "ci")]) == [("column_logic_changed", "amount")]
    assert kinds([incremental("amount", "ci")], [incremental("amount", "ci", ">=")]) == [("rows_changed", "")]


def test_a_column_added_beside_a_value_of_the_run_leaves_that_one_unchanged():
    def side(columns, target):
        sql = f"select {columns}, '%s' as env from db.raw.raw_orders"
        return [orders(raw_code=sql % "{{ target.name }}", compiled_code=sql % target)]

    assert kinds(side("id", "prod"), side("id, status", "ci")) == [("column_added", "status")]


def test_a_side_without_a_catalog_resolves_names_as_the_other_does():
    def side(amount, built):
        script = model("script", "def model(d, s): return 1", language="python", built=built)
        sql = f"select id, {amount} as amount from {{script}} where id > (select max(id) from db.main.report)"
        return [script, model("report", sql, parents=[script], built=built)]

    assert kinds(side("amount", ["id", "amount"]), side("-amount", False)) == [("column_logic_changed", "amount")]


def test_an_edited_macro_changes_the_column_that_uses_it():
    def side(body, comment=""):
        inner = macro("rate", body + comment)
        outer = macro("convert", "amount * {{ rate() }}", macros=[inner])
        sql = f"select id, amount * {body} as amount from {{raw_orders}}"
        return [inner, outer, orders(sql, raw_code="select id, {{ convert() }} as amount from x", macros=[outer])]

    assert changes(side("2"), side("2", "{# Twice. #}")) == []
    (change,) = changes(side("2"), side("3"))
    assert (change.column, "`rate`" in change.explanation) == ("amount", True)


def test_code_that_cannot_be_traced_may_affect_all_that_reads_it():
    def side(code):
        return project(orders(code, language="python"))

    assert changes(side("def model(d, s): return 1"), side("def model(d, s):\n    # One.\n    return 1")) == []
    change, doubt = changes(side("def model(d, s): return 1"), side("def model(d, s): return 2"))
    assert (doubt.kind, "`dbt build --select orders+`" in doubt.explanation) == ("not_judged", True)
    assert (change.kind, reach(change)) == ("logic_changed", {"totals?", "ids?", "script?", "board?"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("select 'a  b'", "select 'a b'"),
        ("select '--', 1", "select '--', 2"),
        (r"select 'it\'s -- a'", r"select 'it\'s -- b'"),
        (r"select '\', '-- a'", r"select '\', '-- b'"),
        ('select "Id"', 'select "id"'),
        ("select body:Id", "select body:id"),
        ("select {{ f('A') }}", "select {{ f('a') }}"),
        ("-- {% set n = 1 %}\nselect {{ n }}", "-- {% set n = 2 %}\nselect {{ n }}"),
        ("select 1 -- a\n+ 2", "select 1 -- a + 2"),
    ],
)
def test_edits_that_only_look_like_formatting(old, new):
    assert not same_template(old, new)


@given(st.lists(st.sampled_from([" ", "\r\n", "\t", " -- it's\n", " /* '{{ x }}' */ ", " {# { #} "]), min_size=7))
def test_no_spacing_or_comment_is_an_edit(gaps):
    pieces = ["select", "a", ",", "'b -- c'", "from", "{{ ref('t') }}"]
    respelt = ["SELECT", "A", ",", "'b -- c'", "From", '{{-ref( "t" )}}']
    assert same_template(" ".join(pieces), "".join(map(str.__add__, gaps, respelt)))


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


def test_a_corpus_set_compared_with_itself_has_no_changes(cli, corpus_set):
    outcome = cli("diff", corpus_set, corpus_set, "--format", "json")
    assert json.loads(outcome.out)["changes"] == []
