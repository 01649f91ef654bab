"""An incremental model is judged by its next run in production, which a pull request's CI never makes."""

import pytest

from tests.fixtures.artifacts import macro, model
from tests.fixtures.review import PLAIN, SHORT, child, gated, orders, reviewed


def incremental(parent, condition, **fields):
    raw = f"select id from {{{{ ref('orders') }}}} {{% if is_incremental() %}} where {condition} {{% endif %}}"
    return model("log", "select id from {orders}", parents=[parent], raw_code=raw, materialized="incremental", **fields)


def test_the_branch_that_only_production_compiles_is_checked_too():
    old = [orders(), incremental(orders(), "amount > 0")]
    assert gated(old, [orders(SHORT), incremental(orders(), "amount > 0")]) == {
        "column_removed/orders.amount": ("log",)
    }
    assert gated(old, [orders(), incremental(orders(), "amount > (select max(id) from {{ this }})")]) == {}
    assert list(gated(old, [orders(), incremental(orders(), "total > 0")])) == ["reader_broken/log"]


def log(columns, branch, *, compiled_as=None):
    """`compiled_as` is what dbt made of the branch. A first build, as in CI, leaves it out."""
    raw = f"select {columns} from {{{{ ref('orders') }}}} o {{% if is_incremental() %}} {branch} {{% endif %}}"
    sql = f"select {columns} from {{orders}} o {compiled_as or ''}".replace("{{ this }}", '"db"."main"."log"')
    config = {"on_schema_change": "sync_all_columns"}
    return [orders(), model("log", sql, parents=[orders()], raw_code=raw, materialized="incremental", config=config)]


NEWER = "where o.amount > (select max(amount) from {{ this }})"
JOINED = "left join {{ this }} t on t.amount = o.amount where t.id is null"
NEXT_RUN = {"column_removed/log.amount": ("log (its next incremental run)",)}


@pytest.mark.parametrize("is_compiled_in_ci", [False, True])
@pytest.mark.parametrize(
    ("branch", "sql"),
    [
        (NEWER, NEWER),
        (JOINED, JOINED),
        ("WHERE o.amount > (SELECT coalesce(max(t.amount), 0) FROM {{this}} AS t WHERE t.id > 0)", NEWER),
        ("{{ newer_than_last('amount') }}", NEWER),
    ],
)
def test_a_model_needs_the_columns_that_it_reads_from_its_own_table(branch, sql, is_compiled_in_ci):
    old, in_ci = log("o.id, o.amount, o.status", branch, compiled_as=sql), sql * is_compiled_in_ci
    assert gated(old, log("o.id, o.status", branch, compiled_as=in_ci)) == NEXT_RUN
    assert gated(old, log("o.id, o.amount", branch, compiled_as=in_ci)) == {}


def test_that_holds_where_neither_side_compiled_the_branch():
    assert gated(log("id, amount", NEWER), log("id", NEWER)) == NEXT_RUN
    assert gated(log("id, amount", NEWER), log("id", f"{NEWER} and id > 0")) == NEXT_RUN


@pytest.mark.parametrize("is_compiled_in_ci", [False, True])
def test_the_next_run_does_not_yet_find_a_new_column_in_its_own_table(is_compiled_in_ci):
    branch = NEWER.replace("max(amount)", "max(cents)")
    new = log("id, amount as cents", branch, compiled_as=branch * is_compiled_in_ci)
    assert list(gated(log("id, amount", NEWER, compiled_as=NEWER), new)) == ["column_renamed/log.amount"]
    assert gated(log("id", ""), new) == {"column_added/log.cents": ("log (its next incremental run)",)}
    assert gated([orders()], new) == {}
    assert gated([orders(), child("log", "select id from {}", orders(), materialized="view")], new) == {}


@pytest.mark.parametrize(
    "branch",
    [
        JOINED,
        "where not exists (select 1 from {{ this }} t where t.amount = o.amount)",
        "where o.amount > (select amount from {{ this }} order by amount desc limit 1)",
        "where o.amount > (select cast(max(amount) as {{ dbt.type_int() }}) from {{ this }})",
        "{% set name = 'amount' %} where o.amount > (select max({{ name }}) from {{ this }})",
        "{% set last = run_query('select max(amount) from ' ~ this) %}",
        "{% call statement('last', fetch_result=True) %} select max(amount) from {{ this }}; {% endcall %}",
        "where exists (select max(t.amount) < o.amount and o.status <> '' from {{ this }} t)",
        NEWER + " and o.status <> '(select status from {{ this }})'",
        NEWER + " {% if var('by_status', false) %} and o.status in (select status from {{ this }}) {% endif %}",
    ],
)
def test_a_branch_that_nobody_compiled_needs_just_what_it_reads(branch):
    old = log("o.id, o.amount, o.status", branch)
    assert gated(old, log("o.id, o.status", branch)) == NEXT_RUN
    assert list(gated([orders()], log("o.id, o.status", branch))) == ["reader_broken/log"]
    assert gated(old, log("o.id, o.amount", branch)) == gated([orders()], log("o.id, o.amount", branch)) == {}


def test_a_branch_that_only_dbt_can_compile_may_be_pointed_at_another_column():
    def side(columns, name, compiled_as=None):
        parent, entry = log(columns, "{{ newer_than_last(name) }}", compiled_as=compiled_as)
        return [parent, entry | {"raw_code": f"{{% set name = '{name}' %}} {entry['raw_code']}"}]

    assert gated(side("id, amount", "amount", NEWER), side("id", "id")) == {}


def test_a_column_that_productions_table_has_kept_may_come_back():
    parent, _ = log("id", "")
    old = model(
        "log", "select id from {orders}", parents=[parent], materialized="incremental", columns=["id", "amount"]
    )
    assert gated([parent, old], log("id, amount", NEWER)) == {}


def test_a_union_with_all_of_its_own_table_needs_the_same_columns():
    branch = "union all select * from {{ this }}"
    assert gated(log("id, amount", branch), log("id", branch)) == NEXT_RUN
    assert list(gated(log("id", branch), log("id, amount", branch))) == ["column_added/log.amount"]


def test_a_model_that_is_always_built_in_full_never_reads_its_own_table():
    parent, entry = log("id", NEWER)
    entry["config"]["full_refresh"] = True
    assert gated([orders()], [parent, entry]) == {}


def test_a_name_that_only_a_variable_wrote_is_not_shown():
    branch = "where o.id > (select max({{ env_var('CURSOR') }}) from {{ this }})"
    new = log("id", branch, compiled_as="where o.id > (select max(hunter2) from {{ this }})")
    [broken] = [one for one in reviewed([orders()], new).changes if one.gate == "breaking"]
    assert "own earlier rows" in broken.explanation and "hunter2" not in broken.explanation


def test_a_new_branch_cannot_read_a_column_that_only_a_parent_has():
    assert list(gated([orders()], log("id", NEWER))) == ["reader_broken/log"]
    assert list(gated(log("id", ""), log("id", NEWER))) == ["reader_broken/log"]
    assert gated([orders()], log("id, amount", NEWER)) == {}
    assert gated([orders()], log("id", "where not exists (select 1 from {{ this }} t where t.id = amount)")) == {}


@pytest.mark.parametrize(
    ("branch", "breaks"),
    [
        ("{% if is_incremental() %} /* new rows */ {# only #} where total > 0 {% endif %}", True),
        ("{# {% if is_incremental() %} where total > 0 {% endif %} #}", False),
    ],
)
def test_comments_in_or_around_an_incremental_branch(branch, breaks):
    old = incremental(orders(), "amount > 0")
    new = old | {"raw_code": f"select id from {{{{ ref('orders') }}}} {branch}"}
    assert bool(gated([orders(), old], [orders(), new])) == breaks


RECENT = macro(
    "recent",
    macro_sql="{% macro recent(name) %}{% if is_incremental() %} where {{ name }} > 0 {% endif %}{% endmacro %}",
)
FILTERS = [
    "{{ recent('amount') }}",
    "{% set name = 'amount' %}{% if is_incremental() %} where {{ name }} > 0 {% endif %}",
    "{% if not is_incremental() %} {% else %} where amount > 0 {% endif %}",
    "{% if is_incremental() %} join {{ ref('orders') }} p on p.amount = o.id {% endif %}",
]
NEEDS_DBT = "{% do adapter.get_relation('a', 'b', 'c') %}"


def filtered(parent_sql, jinja, compiled_as=""):
    parent = orders(parent_sql)
    fields = {
        "raw_code": f"select o.id from {{{{ ref('orders') }}}} o {jinja}",
        "macros": [RECENT] * ("recent" in jinja),
    }
    entry = model(
        "log", f"select o.id from {{orders}} o {compiled_as}", parents=[parent], materialized="incremental", **fields
    )
    return [parent, entry, RECENT]


@pytest.mark.parametrize("jinja", FILTERS)
def test_a_branch_needs_its_parents_column_however_jinja_writes_it(jinja):
    assert gated(filtered(PLAIN, jinja), filtered(SHORT, jinja)) == {"column_removed/orders.amount": ("log",)}
    assert gated(filtered(PLAIN, jinja), filtered("select id, amount from {raw_orders}", jinja)) == {}
    assert gated(filtered(PLAIN, jinja), filtered(SHORT, jinja.replace("amount", "id"))) == {}


@pytest.mark.parametrize("jinja", FILTERS)
def test_a_new_branch_must_fit_its_parents(jinja):
    assert gated(filtered(PLAIN, ""), filtered(PLAIN, jinja)) == {}
    mistyped = filtered(PLAIN, jinja.replace("amount", "total"))
    assert list(gated(filtered(PLAIN, jinja), mistyped)) == ["reader_broken/log"]
    assert list(gated([orders()], mistyped)) == ["reader_broken/log"]


@pytest.mark.parametrize("jinja", FILTERS[:2])
def test_productions_sql_shows_what_a_branch_that_needs_dbt_reads(jinja):
    # The word `status` is in its Jinja too, but never became a column.
    jinja += NEEDS_DBT + "{{ config(tags=['status']) }}"
    old = filtered(PLAIN, jinja, compiled_as="where amount > 0")
    assert gated(old, filtered(SHORT, jinja)) == {"column_removed/orders.amount": ("log",)}
    assert gated(old, filtered("select id, amount from {raw_orders}", jinja)) == {}
    assert gated(old, filtered(SHORT, jinja.replace("amount", "id"))) == {}


def test_a_plain_condition_is_checked_where_the_rest_needs_dbt():
    def side(name):
        return filtered(PLAIN, f"{NEEDS_DBT} {{% if is_incremental() %}} where {name} > 0 {{% endif %}}")

    assert list(gated(side("id"), side("total"))) == ["reader_broken/log"]
    assert gated(side("id"), side("amount")) == {}


def test_a_name_that_production_reads_without_trouble_is_not_new():
    branch = "{% if is_incremental() %} where _partitiontime_of_ours > 0 {% endif %}"
    assert gated(filtered(PLAIN, branch), filtered(PLAIN, branch.replace("0", "1"))) == {}


def test_a_branch_may_read_a_table_that_dbt_does_not_know():
    branch = "{% if is_incremental() %} where o.id > (select max(cursor_id) from ops.state) {% endif %}"
    assert gated(filtered(PLAIN, ""), filtered(PLAIN, branch)) == {}


WATERMARK = macro(
    "last",
    macro_sql="{% macro last(name) %}{{ return(run_query('select max(' ~ name ~ ') from ' ~ this)) }}{% endmacro %}",
)


@pytest.mark.parametrize(
    "branch",
    [
        "where o.id > {{ last('amount') }}",
        "{% set last = run_query('select max(id) from ' ~ this ~ ' where amount > 0') %}",
        "{% set q %} select max(id) from {{ this }} where amount > 0 {% endset %}{% set last = run_query(q) %}",
    ],
)
def test_a_query_that_only_dbt_can_put_together_gets_no_all_clear(branch):
    old = [*log("o.id, o.amount, o.status", branch), WATERMARK]
    assert list(gated(old, [*log("o.id, o.status", branch), WATERMARK])) == ["not_judged/log"]
    assert gated(old, [*log("o.id, o.amount", branch), WATERMARK]) == {}


def test_a_query_on_another_table_raises_no_doubt():
    branch = "{% set all = run_query('select status from ' ~ ref('orders')) %}" + NEWER
    assert gated(log("amount, status", branch), log("amount", branch)) == {}


def test_an_argument_of_a_macro_that_sends_nothing_raises_no_doubt():
    branch = "{% set last = run_query('select max(id) from ' ~ this) %} where {{ cents('amount') }} > 0"
    assert gated(log("id, amount", branch), log("id", branch)) == {}


@pytest.mark.parametrize("rest", ["' join ' ~ ref('orders') ~ ' using (id)'", "', ' ~ ref('orders')", "joins"])
def test_a_query_may_go_on_after_the_models_own_table(rest):
    branch = f"{{% set last = run_query('select max(status) from ' ~ this ~ {rest}) %}}"
    assert gated(log("id", ""), log("id", branch)) == {}


@pytest.mark.parametrize(
    ("table", "breaks"), [("{{ this }}", True), ("audit.runs", False), ("{{ this }} using {{ ref('refunds') }}", False)]
)
def test_a_pre_hook_needs_the_columns_that_it_names_in_its_own_table(table, breaks):
    config = {"pre-hook": [{"sql": f"delete from {table} where amount < 0", "transaction": True}]}
    assert bool(gated([orders(config=config)], [orders(SHORT, config=config)])) == breaks
