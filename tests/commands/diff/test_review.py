"""What the gate must catch beyond one model's own edit, and what the comment shows."""

import json

import pytest

from catalog.commands.diff.comment import as_markdown
from catalog.commands.diff.compare import review
from catalog.commands.diff.tokens import config_arguments
from catalog.settings import Settings
from catalog.settings.setup import Setup
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    macro,
    metric,
    model,
    read,
    seed,
    semantic_model,
    singular_test,
    source,
    stub,
    unit_test,
    write,
)

RAW = source("raw_orders", columns=["id", "amount", "status", "at"])
PLAIN = "select id, amount, status from {raw_orders}"
SHORT = "select id, status from {raw_orders}"
LATER = "2026-03-02T06:00:00Z"


def orders(sql=PLAIN, name="orders", **fields):
    return model(name, sql, parents=[RAW], **fields)


def reviewed(old, new, sql=True, raw=(RAW,)):
    return review(read(*raw, *old), read(*raw, *new, at=LATER), Setup(Settings(sql=sql)))


def gated(old, new, gate="breaking", **options):
    return {one.key: one.used_by for one in reviewed(old, new, **options).changes if one.gate == gate}


def uncompiled(entry):
    return entry | {"compiled_code": None}


@pytest.mark.parametrize(
    ("sql", "breaks"),
    [
        ("select id, status, amount from {raw_orders}", True),
        ("select id, amount, status, at from {raw_orders}", True),
        ("select id, amount as cents, status from {raw_orders}", False),
    ],
)
@pytest.mark.parametrize("first", [PLAIN, "select id as a, amount as b, status as c from {raw_orders}"])
def test_a_union_takes_its_parents_columns_by_position(first, sql, breaks):
    def side(sql):
        parents = [orders(first, "shop"), orders(sql, "web")]
        return [*parents, model("both", "select * from {shop} union all select * from {web}", parents=parents)]

    assert gated(side(PLAIN), side(sql)) == ({"reader_broken/both": ("both",)} if breaks else {})


def test_a_new_column_can_make_a_readers_name_ambiguous():
    def side(sql):
        parents = [orders(sql), orders("select id, amount from {raw_orders}", "paid")]
        return [*parents, model("report", "select amount from {orders} join {paid} using (id)", parents=parents)]

    assert list(gated(side(SHORT), side(PLAIN))) == ["reader_broken/report"]


def test_a_reader_is_checked_against_its_parent_unless_the_warehouse_took_it():
    def side(**fields):
        return [orders(), model("report", "select total from {orders}", parents=[orders()], **fields)]

    (broken,) = (one for one in reviewed([orders()], side()).changes if one.gate)
    assert "`total`" in broken.explanation
    assert gated([orders()], side(status="success")) == {}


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


def test_a_list_of_aliases_needs_as_many_columns():
    report = model("report", "select c from {orders} as t (a, b, c)", parents=[orders()])
    assert list(gated([orders(), report], [orders(SHORT), report])) == ["reader_broken/report"]


@pytest.mark.parametrize(
    ("adapter", "alias", "breaks"),
    [
        ("postgres", "Amount", True),
        ("postgres", "amount", False),
        ("snowflake", "amount", True),
        ("duckdb", "Amount", False),
    ],
)
def test_quotes_rename_a_column_where_its_case_matters(adapter, alias, breaks):
    def side(item):
        table = orders(f"select amount * 2 as {item} from {{raw_orders}}")
        return read(RAW, table, model("report", "select amount from {orders}", parents=[table]), adapter=adapter)

    assert review(side("amount"), side(f'"{alias}"'), Setup(Settings())).fails("breaking") == breaks


@pytest.mark.parametrize(("named", "breaks"), [("order__size", True), ("buyer__size", False)])
def test_a_metrics_filter_needs_its_dimension_whatever_column_is_behind_it(named, breaks):
    def semantic(name, dimensions, **fields):
        return semantic_model(
            name, orders(), entities=[{"name": name, "type": "primary"}], dimensions=dimensions, **fields
        )

    def side(dimensions):
        own = semantic("order", dimensions, measures=[{"name": "revenue", "agg": "sum", "expr": "amount"}])
        condition = {"where_filters": [{"where_sql_template": f"{{{{ Dimension('{named}') }}}} > 1"}]}
        return [orders(), own, semantic("buyer", size), metric("revenue", parents=[own], filter=condition)]

    size = [{"name": "size", "expr": "amount"}]
    assert list(gated(side(size), side([])).values()) == [("revenue",)] * breaks


def test_one_new_exposure_stands_for_one_old_one_at_the_same_address():
    def side(*names, url="https://bi.example/1"):
        return [orders(), *(exposure(name, [orders()], url=url) for name in names)]

    assert gated(side("a"), side("c"), "weakened") == {}
    assert len(gated(side("a", "b"), side("c"), "weakened")) == 1
    assert len(gated(side("a"), side("c", url="https://bi.example/2"), "weakened")) == 1


def other(table):
    return orders("select id, amount from {raw_orders}", "paid")


@pytest.mark.parametrize(
    ("reader", "name"),
    [
        (lambda t: singular_test("t", "select o.amount from {orders} o, {paid} p", parents=[t, other(t)]), "t"),
        (lambda t: singular_test("t", "select p.amount from {orders} o, {paid} p", parents=[t, other(t)]), None),
        (lambda t: data_test("is_true", t, arguments={"expression": "amount > 0"}), "is_true test"),
        (lambda t: data_test("is_true", t, arguments={"expression": "status <> 'amount'"}), None),
        (lambda t: data_test("unique", t, "id", config={"where": "amount > 0"}), "unique test"),
        (lambda t: unit_test("u", t, expect={"rows": [{"amount": 1}]}), "u"),
        (
            lambda t: semantic_model("orders", t, dimensions=[{"name": "size", "expr": "amount > 9"}]),
            "orders (semantic model)",
        ),
    ],
)
def test_tests_and_dimensions_are_readers(reader, name):
    def side(sql):
        return [orders(sql), other(None), reader(orders(sql))]

    assert gated(side(PLAIN), side(SHORT)) == ({"column_removed/orders.amount": (name,)} if name else {})


@pytest.mark.parametrize(("option", "value"), [("cluster_by", "amount"), ("post-hook", "create index on x (amount)")])
def test_a_tables_own_configuration_is_a_reader(option, value):
    found = gated([orders(config={option: [value]})], [orders(SHORT, config={option: [value]})])
    assert found == {"column_removed/orders.amount": (f"orders ({option})",)}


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


@pytest.mark.parametrize(("policy", "breaks"), [("ignore", True), ("sync_all_columns", False)])
def test_an_incremental_model_cannot_drop_a_column_unless_it_syncs(policy, breaks):
    fields = {"materialized": "incremental", "config": {"on_schema_change": policy}}
    assert bool(gated([orders(**fields)], [orders(SHORT, **fields)])) == breaks


def test_a_variable_is_a_change_and_the_run_is_not():
    raw = "select id, '{{ target.name }}' as env from {{ source('raw', 'raw_orders') }} where id > {{ var('least') }}"

    def side(target, least):
        sql = f"select id, '{target}' as env from {{raw_orders}} where id > {least}"
        return [orders(sql, raw_code=raw, schema=target)]

    assert reviewed(side("prod", 71), side("ci", 71)).changes == ()
    (change,) = reviewed(side("prod", 71), side("ci", 82)).changes
    assert (change.kind, "`least`" in change.explanation) == ("rows_changed", True)
    assert "82" not in change.before + change.after
    unseen = as_markdown(reviewed(side("prod", 71), map(uncompiled, side("ci", 82))))
    assert "No changes." not in unseen
    assert "dbt compile" in unseen


def test_a_variable_in_the_project_file_counts_without_compiled_sql(cli, tmp_path):
    table = orders(PLAIN + " where id > 5", raw_code="select {{ target.name }} from x where id > {{ var('least') }}")
    old = write(tmp_path / "old", RAW, table)
    write(tmp_path / "new/target", RAW, uncompiled(table))
    for least, code in ((5, 0), (6, 1)):
        (tmp_path / "new/dbt_project.yml").write_text(f"vars: {{least: {least}}}")
        assert cli("diff", old, "new", "--fail-on", "breaking").code == code


@pytest.mark.parametrize(("alias", "breaks"), [("var('name')", True), ("target.name ~ '_orders'", False)])
def test_an_alias_moves_a_table_unless_the_target_gives_it(alias, breaks):
    def side(name):
        raw = f"{{{{ config(alias={alias}) }}}} select id from x"
        table = orders(raw_code=raw, alias=name, config={"alias": name})
        return [table, exposure("board", [table])]

    assert bool(gated(side("a"), side("b"))) == breaks


def test_config_arguments_are_read_in_either_form():
    assert config_arguments("{{ config(a=f(1, b=2), c='x,y') }}") == {"a": " f ( 1 , b = 2 )", "c": " 'x,y'"}
    assert config_arguments('{{ config({"post-hook": [1, 2], "b": 3}) }}') == {"post_hook": " [ 1 , 2 ]", "b": " 3"}


def test_a_schema_is_a_move_only_if_the_macro_that_names_it_changed():
    def side(body, schema):
        table = orders(schema=schema)
        return [macro("generate_schema_name", body), table, exposure("board", [table])]

    assert gated(side("a", "prod"), side("a {# Note #}", "ci")) == {}
    assert gated(side("a", "prod"), side("b", "prod")) == {}
    assert gated(side("a", "prod"), side("b", "dw")) == {"tables_moved/generate_schema_name": ("board",)}


@pytest.mark.parametrize(("old", "new"), [("raw", "archive"), ("{{ env_var('RAW') }}", "{{ env_var('RAW') }}")])
def test_a_source_is_repointed_by_its_author_and_not_by_the_environment(old, new):
    def side(schema, written):
        raw = source("raw_orders", columns=["id", "amount", "status"], schema=schema, unrendered_schema=written)
        return [raw, model("orders", PLAIN, parents=[raw])]

    found = gated(side("raw", old), side("archive", new), raw=())
    assert found == ({"rows_changed/raw.raw_orders": ("orders",)} if old != new else {})


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ("date", "timestamp", True),
        ("decimal(12,2)", "decimal(14,2)", False),
        ("decimal(12,2)", "decimal(12,4)", True),
        ("integer", "bigint", False),
        ("bigint", "integer", True),
        ("varchar(10)", "text", False),
        ("int", "integer", False),
    ],
)
@pytest.mark.parametrize("stated", ["contract", "warehouse", "cast"])
def test_a_new_type_breaks_unless_it_is_wider(stated, before, after, breaks):
    def side(type_):
        sql = (
            f"select cast(at as {type_}) as at from {{raw_orders}}"
            if stated == "cast"
            else "select at from {raw_orders}"
        )
        contract = {"config": {"contract": {"enforced": True}}, "columns": {"at": {"data_type": type_}}}
        fields = {"contract": contract | {"built": {"at": before}}, "warehouse": {"built": {"at": type_}}, "cast": {}}
        table = orders(sql, **fields[stated])
        return [table, exposure("board", [table])]

    assert bool(gated(side(before), side(after))) == breaks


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
    assert "Run `dbt compile`." in as_markdown(found)

    def seeded(checksum, **fields):
        rates = seed("rates", checksum={"checksum": checksum}, **fields)
        return [rates, model("report", "select rate from {rates}", parents=[rates])]

    assert list(gated(seeded("a", built=["rate"]), seeded("b"))) == ["not_judged/rates"]
    assert gated(seeded("a", built=["rate"]), seeded("b", built=["rate"])) == {}
    assert list(gated(seeded("a", built=["rate"]), seeded("b", built=["fee"]))) == ["column_removed/rates.rate"]


def test_plain_jinja_is_judged_from_a_parse_alone():
    def side(sql):
        return [orders(sql), model("report", "select amount from {orders}", parents=[orders()])]

    assert list(gated(side(PLAIN), map(uncompiled, side(SHORT)))) == ["column_removed/orders.amount"]


@pytest.mark.parametrize("link", ["source", "ref"])
def test_another_configured_project_is_a_reader(cli, tmp_path, link):
    parent = source("orders", "main", package="books") if link == "source" else stub("orders", "shop")
    ledger = model("ledger", "select amount from {orders}", parents=[parent], package="books")
    write(tmp_path / "books", parent, ledger, project="books")
    write(tmp_path / "old", RAW, orders())
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    inputs: [old, books, gone]\n")

    flags = []

    def broken(*entries):
        write(tmp_path / "new", RAW, *entries)
        found = json.loads(cli("diff", "old", "new", "--format", "json", *flags).out)
        assert "`gone` could not be read" in found["notes"][0]
        return {(one["name"], user) for one in found["changes"] for user in one["used_by"]}

    assert broken(orders(schema="ci")) == set()
    assert broken(orders(PLAIN.replace("amount", "amount as cents"), schema="ci")) == {("orders", "ledger")}
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    inputs: [old, gone]\n")
    assert cli("diff", "old", "new", "--fail-on", "breaking").code == 0
    flags.extend(["--reader", "books"])
    assert {name for name, _ in broken()} == {"orders"}
    assert bool(broken(orders(alias="o", config={"alias": "o"}))) == (link == "source")


@pytest.mark.parametrize("link", ["name", "source"])
def test_a_table_that_is_read_by_its_place_in_production_keeps_its_readers_in_ci(link):
    def side(*entries):
        twin = source("orders", "main")
        by_source = [twin, model("report", "select amount from {orders}", parents=[twin])]
        return [*entries, *(by_source if link == "source" else [model("report", "select amount from main.orders")])]

    assert reviewed(side(orders()), side(orders(schema="ci"))).changes == ()
    for edited in ([orders(SHORT, schema="ci")], [orders(alias="o", config={"alias": "o"})], [orders(name="o")], []):
        assert set(gated(side(orders()), side(*edited)).values()) == {("report",)}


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
    assert "- `orders`: `unique` on `id` fails with 3 rows." in comment
    assert "`orders` 1,200 → 30" in comment
    assert list(gated([orders()], [orders(f"{PLAIN} where id > 'a'", status="error")])) == ["build_failed/orders"]


def accepted_values(values=("a", "b"), **fields):
    name = f"values_{'_'.join(values)}"
    return data_test("accepted_values", orders(), "status", arguments={"values": list(values)}, name=name, **fields)


def fresh(hours):
    rule = {"error_after": {"count": hours, "period": "hour"}} if hours else None
    return [source("events", freshness=rule)]


def marked(**meta):
    return [orders(columns={"id": {}, "amount": {"meta": meta}, "status": {}})]


CONTRACT = {"config": {"contract": {"enforced": True}}, "columns": ["id", "amount", "status"]}


@pytest.mark.parametrize(
    ("strong", "weak", "key"),
    [
        ([accepted_values()], [], "test_removed/orders.status"),
        ([accepted_values()], [accepted_values(config={"severity": "warn"})], "test_weakened/orders.status"),
        ([accepted_values()], [accepted_values(config={"where": "id > 5"})], "test_weakened/orders.status"),
        ([accepted_values()], [accepted_values(config={"error_if": ">100"})], "test_weakened/orders.status"),
        ([accepted_values()], [accepted_values(("a", "b", "c"))], "test_weakened/orders.status"),
        (marked(pii=True), marked(), "safeguard_removed/orders.amount"),
        ([orders(tags=["pii"])], [orders()], "safeguard_removed/orders"),
        ([orders(**CONTRACT)], [orders()], "safeguard_removed/orders"),
        (fresh(12), fresh(None), "safeguard_removed/raw.events"),
        (fresh(12), fresh(48), "safeguard_removed/raw.events"),
        ([exposure("board", [orders()])], [], "safeguard_removed/board"),
        ([orders(access="protected")], [orders(access="public")], "access_widened/orders"),
        ([orders()], [orders(config={"grants": {"select": ["everyone"]}})], "access_widened/orders"),
    ],
)
def test_a_safeguard_is_weakened_in_one_direction_only(strong, weak, key):
    strong, weak = ([orders(), *side] for side in (strong, weak))
    assert list(gated(strong, weak, "weakened")) == [key]
    assert gated(weak, strong, "weakened") == gated(strong, weak) == {}


def test_a_test_that_follows_its_column_is_not_weakened():
    def side(sql, column):
        return [orders(sql), data_test("is_true", orders(), arguments={"expression": f"{column} > 0"}, name=column)]

    assert gated(side(PLAIN, "amount"), side(PLAIN.replace("amount", "amount as cents"), "cents"), "weakened") == {}
    assert gated([orders(), data_test("unique", orders(), "amount")], [orders(SHORT)], "weakened") == {}


def test_a_loss_that_a_star_hands_on_is_shown_and_accepted_once():
    def side(sql):
        star = model("star", "select * from {orders}", parents=[orders()])
        return [orders(sql), star, exposure("board", [star])]

    found = reviewed(side(PLAIN), side(SHORT))
    assert [one.key for one in found.changes] == ["column_removed/orders.amount"] * 2
    assert "1 change, **1 breaking**" in as_markdown(found)


def test_a_tables_name_in_a_string_is_the_runs_own():
    def side(schema, more=""):
        sql = f"select id{more}, '{{orders}}' as origin from {{orders}}"
        return [orders(schema=schema), model("report", sql, parents=[orders(schema=schema)])]

    assert [one.kind for one in reviewed(side("prod"), side("ci", ", status")).changes] == ["column_added"]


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
    marked_up = cli("diff", *sides, "--accept", "column_removed/orders.amount: ` <b>@all</b>\n# see `net`").out
    assert "Reason: `` ` <b>@all</b> # see `net` ``\n" in marked_up
    assert cli("diff", *sides, *gate, *first, "--accept-from", "description.md", "--fail-on", "weakened").code == 1


@pytest.mark.parametrize("removed", ["entities", "dimensions"])
def test_a_filter_on_one_input_of_a_metric_is_a_reader(removed):
    fields = {"entities": [{"name": "order_id", "expr": "id"}], "dimensions": [{"name": "state", "expr": "status"}]}
    paid = {"name": "total", "filter": {"where_sql_template": "{{ Dimension('order_id__state') }} = 'paid'"}}
    share = metric("share", type="ratio", type_params={"numerator": paid, "denominator": {"name": "total"}})
    old, new = (
        [orders(), semantic_model("sales", orders(), **given), share] for given in (fields, fields | {removed: []})
    )
    assert list(gated(old, new).values()) == [("share",)]
