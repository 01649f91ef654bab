"""Only what the pull request did is blamed on it, and nothing is called identical without proof."""

import json
from dataclasses import replace

import pytest

from catalog.commands.check.findings import Finding, Report
from catalog.commands.diff.changes import Review
from catalog.commands.review import formats
from catalog.commands.review.outcome import Outcome
from catalog.commands.review.wording import in_words
from catalog.commands.scan_sizes import Size
from tests.fixtures.artifacts import data_test, exposure

pytestmark = pytest.mark.slow

PLAIN = "select id, amount, status from {raw_orders}"
DOUBLED = "select id, amount * 2 as amount, status from {raw_orders}"
REFACTORED = "select id, amount + 0 as amount, status from {raw_orders}"
IN_CI = " {% if target.name == 'ci' %} limit 1 {% endif %}"
NEWER = " where id > (select max(id) from {})"
INCREMENTAL = " {% if is_incremental() %}" + NEWER.format("{{ this }}") + " {% endif %}"


def words(warehouse, old, new, **options):
    return {name: in_words(table) for name, table in warehouse.compare(old, new, **options).items()}


def one(warehouse, old, new, **options):
    return words(warehouse, {"orders": old}, {"orders": new}, **options)["orders"]


def keyed(tables):
    return [data_test("unique", tables["orders"], "id")]


def test_a_limit_in_ci_hides_nothing_even_right_after_the_edit(warehouse):
    edited = f"{PLAIN} where id < 900"
    found = one(warehouse, (PLAIN + IN_CI, PLAIN), (edited + IN_CI, f"{edited} limit 1"))
    assert found.startswith("1,000 → 900 rows: 100 removed.")


@pytest.mark.parametrize(
    ("template", "in_production", "in_ci"),
    [
        (" {{ 'limit 1' if target.name == 'ci' else '' }}", "", " limit 1"),
        ("{% set n = 5 if target.name == 'ci' else 9999 %} limit {{ n }}", " limit 9999", " limit 5"),
        ("{% set small = target.name == 'ci' %} {% if small %} limit 1 {% endif %}", "", " limit 1"),
    ],
)
def test_a_limit_in_ci_is_not_blamed_however_it_is_written(warehouse, template, in_production, in_ci):
    found = one(warehouse, (PLAIN + template, PLAIN + in_production), (DOUBLED + template, DOUBLED + in_ci))
    assert found == "Same rows. `amount` differs in 900 of 1,000, and its sum rises 100.0%."


def test_an_edit_to_what_only_production_would_choose_is_not_called_identical(warehouse):
    choice = " limit {{ 5 if target.name == 'ci' else 9999 }}"
    old, new = (PLAIN + choice, f"{PLAIN} limit 9999"), (PLAIN + choice.replace("9999", "10"), f"{PLAIN} limit 5")
    assert one(warehouse, old, new).startswith("Not compared")


@pytest.mark.parametrize(("least", "status"), [(5, "differs"), (1, "same")])
def test_a_filter_that_only_production_has_is_kept_on_both_sides(warehouse, least, status):
    only = " {% if target.name == 'prod' %} where id < 3 {% endif %}"
    old, new = (
        f"select {sql} as top from {{raw_orders}}" for sql in ("max(amount)", f"greatest(max(amount), {least})")
    )
    found = warehouse.compare({"orders": (old + only, f"{old} where id < 3")}, {"orders": (new + only, new)})
    assert found["orders"].status == status


def test_an_incremental_model_is_compared_as_a_full_refresh_would_build_it(warehouse):
    old = (PLAIN + INCREMENTAL, PLAIN + NEWER.format("{this}"))
    found = one(warehouse, old, (DOUBLED + INCREMENTAL, DOUBLED), orders={"materialized": "incremental"})
    assert found == (
        "Same rows. `amount` differs in 900 of 1,000, and its sum rises 100.0%. "
        "It is incremental, so its older rows in production stay as they are until a full refresh."
    )


def test_an_edit_to_the_incremental_branch_is_not_called_identical_here_or_downstream(warehouse):
    old = {"orders": (PLAIN + INCREMENTAL, PLAIN + NEWER.format("{this}")), "total": "select count(*) n from {orders}"}
    found = words(warehouse, old, old | {"orders": (PLAIN + INCREMENTAL.replace(">", ">="), PLAIN)})
    assert found["orders"].startswith("Not compared: it was edited in a branch that only some runs take")
    assert found["total"].startswith("Not compared: it depends on `orders`, which was edited in a branch")


def test_the_clock_and_random_numbers_are_not_blamed(warehouse):
    old, new = (sql.replace(" from", ", now() as seen, random() as draw from") for sql in (PLAIN, REFACTORED))
    assert one(warehouse, old, new) == "Identical. Left out, as they differ on every run: `draw`."


def test_an_edit_to_a_random_column_is_not_compared(warehouse):
    found = one(
        warehouse, "select id, random() as draw from {raw_orders}", "select id, 2 * random() as draw from {raw_orders}"
    )
    assert found.startswith("Not compared: `draw` can differ from run to run")


def test_a_tie_that_a_refactor_turns_is_not_blamed(warehouse):
    latest = "select status, id from {} qualify row_number() over (partition by status order by amount) = 1"
    turned = latest.format("(select * from {raw_orders} order by id desc)")
    assert one(warehouse, latest.format("{raw_orders}"), turned).startswith("Not compared")


def test_a_real_change_beside_a_window_without_ties_is_reported(warehouse):
    ranked = "select id, row_number() over (order by id{}) as place from {{raw_orders}}"
    assert "`place` differs in 1,000 of 1,000" in one(warehouse, ranked.format(""), ranked.format(" desc"))


@pytest.mark.parametrize(("formula", "status"), [("amount / 3 / 7", "same"), ("amount / 21.00001", "differs")])
def test_floats_have_a_tolerance(warehouse, formula, status):
    old, new = ({"shares": f"select status, {sql} as share from {{raw_orders}}"} for sql in ("amount / 21", formula))
    assert warehouse.compare(old, new)["shares"].status == status


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("amount * 1e-12", "amount * 2e-12", "Same rows. `share` differs in 900 of 1,000"),
        ("amount * 1e-30 / 21", "amount * 1e-30 / 3 / 7", "Identical."),
        ("amount + 1e-7", "amount + 0.1::double + 1e-7 - 0.1::double", "Identical."),
        ("amount * 1e0", "amount + 0.1::double + 0.2::double - 0.3::double", "Not compared: `share` differs only in"),
        ("amount + 1e-20", "amount + 2e-20", "Not compared: `share` differs only in values so near zero"),
        ("amount * 1e0", "nullif(amount, 0) * 1e0", "Same rows. `share` differs in 100 of 1,000"),
        ("amount * 1e0", "if(amount = 0, 'nan'::double, amount)", "Same rows. `share` differs in 100 of 1,000"),
    ],
)
def test_the_tolerance_follows_the_size_of_the_values(warehouse, old, new, start):
    assert one(warehouse, *(f"select id, {sql} as share from {{raw_orders}}" for sql in (old, new))).startswith(start)


def test_reading_a_source_in_place_of_last_nights_table_is_not_blamed_for_the_new_rows(warehouse):
    old = {"orders": PLAIN, "total": "select sum(amount) as total from {orders}"}
    run = warehouse.run

    def after_new_rows(queries, activity):
        warehouse.connection.execute("insert into db.main.raw_orders values (5000, 7, 'paid')")
        return run(queries, activity)

    warehouse.run = after_new_rows
    assert words(warehouse, old, old | {"total": "select sum(amount) as total from {raw_orders}"}) == {
        "total": "Identical."
    }


def test_a_reader_may_qualify_columns_by_the_tables_own_name(warehouse):
    old = {
        "orders": PLAIN,
        "total": "with other as (select 1) select sum(orders.amount) as total from {orders}; -- end",
    }
    found = words(warehouse, old, old | {"orders": DOUBLED})
    assert found["total"] == "Same rows. `total` differs in 1 of 1, and its sum rises 100.0%."


def test_a_large_table_is_sampled_by_key(warehouse):
    table = warehouse.compare({"orders": PLAIN}, {"orders": DOUBLED}, more=keyed, limit=Size(250, 10))["orders"]
    assert in_words(table).startswith("Sampled by key, 1 in 2, as the table is over the size limit. Same rows.")
    assert 400 < table.rows_before < 600


def test_a_sample_is_never_called_identical(warehouse):
    found = one(warehouse, PLAIN, REFACTORED, more=keyed, limit=Size(250, 10))
    assert found.startswith("No difference in a sample")


def test_many_tables_below_an_identical_one_need_no_query(warehouse):
    old = {"orders": PLAIN} | {f"copy_{n}": "select id from {orders}" for n in range(21)}
    found = words(warehouse, old, old | {"orders": REFACTORED}, limit=None)
    assert (set(found.values()), len(found), len(warehouse.answers)) == ({"Identical."}, 22, 1)


def test_no_value_total_or_error_leaves_the_warehouse(warehouse):
    old = {"orders": "select id, amount + 77000 as amount, length(status) as salary from {raw_orders}"}
    new = {"orders": "select id, amount + 88000 as amount, length(status) + 1 as salary from {raw_orders}"}
    table = warehouse.compare(old, new, more=keyed)["orders"]
    assert [(one.name, one.changed_rows, one.sum_change) for one in table.columns] == [
        ("amount", 1000, pytest.approx(1 / 7, rel=0.001)),
        ("salary", 1000, None),
    ]
    assert max(float(cell) for answer in warehouse.answers for cell in answer.rows[0]) == 1000


def test_a_failed_query_does_not_show_its_error(warehouse):
    run = warehouse.run

    def on_a_bad_row(queries, activity):
        warehouse.connection.execute("insert into db.main.raw_orders values (-1, 1, 'planted')")
        return run(queries, activity)

    warehouse.run = on_a_bad_row
    found = one(warehouse, PLAIN, f"{PLAIN} where case when id < 0 then status::int > 0 else true end")
    assert "planted" in warehouse.answers[-1].error
    assert found == "Not compared: the query failed. Its error is not shown, as it may quote a value."


def test_a_repair_of_a_broken_model_says_why_there_is_nothing_to_compare_with(warehouse):
    run = warehouse.run

    def after_a_rename(queries, activity):
        warehouse.connection.execute("create or replace table db.main.raw_orders as select 1 as id, 2 as amount")
        return run(queries, activity)

    warehouse.run = after_a_rename
    old = {"orders": PLAIN, "total": "select count(*) n from {orders}"}
    new = old | {"orders": "select id, amount, 'paid' as status from {raw_orders}"}
    found = words(warehouse, old, new, old_options={"orders": {"status": "error"}})
    assert set(found.values()) == {"Not compared: the query failed, and so did `orders` in production's last run."}


def test_the_checks_are_said_to_fail_only_if_they_fail_the_review():
    outcome = Outcome(Review(()), (), Report((), (Finding("untested-model", "model.a", "a has no test."),)))
    comment = formats.as_markdown(outcome)
    assert not outcome.failures and "a has no test." in comment
    assert "The checks found 1 problem, which would fail the review with `--fail-on checks`." in comment
    assert not any(word in comment for word in ("checks fail", "that fail", "Failed", "error"))
    required = replace(outcome, gates=("checks",))
    assert required.failures == ["checks"] and "**The checks fail.**" in formats.as_markdown(required)


def test_the_gate_is_about_what_a_dashboard_reads(warehouse):
    old = {"orders": PLAIN, "total": "select sum(amount) total from {orders}", "ids": "select id from {orders}"}
    found = warehouse.compare(
        old,
        old | {"orders": DOUBLED},
        more=lambda tables: [exposure(f"{n}_board", [tables[n]]) for n in ("total", "ids")],
    )
    assert {name: table.read_by for name, table in found.items()} == {
        "orders": (),
        "total": ("total_board",),
        "ids": (),
    }
    outcome = Outcome(warehouse.review, tuple(found.values()), Report((), ()))
    assert [replace(outcome, gates=(gate,)).failures for gate in ("data", "breaking")] == [["data"], []]
    comment = formats.as_markdown(outcome)
    assert "Read by `total_board`. <sub>`data_changed/total`</sub>\n" in comment
    assert "- `ids`: Identical." in comment and "`Accept data_changed/total: REASON`" in comment
    assert json.loads(formats.as_json(outcome))["data"][0]["columns"] == [
        {"name": "amount", "changed_rows": 900, "sum_change": 1.0}
    ]
