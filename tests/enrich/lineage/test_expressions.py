"""The text that is shown for a column, and the fingerprints of its logic."""

import pytest

from catalog.enrich.lineage.comparison import LogicReader, as_table
from catalog.enrich.lineage.sql.text import LONGEST
from catalog.settings.lineage import LineageSettings
from tests.fixtures.artifacts import macro, model, source
from tests.fixtures.lineage import TABLES, trace_sql, traced


def texts(sql, dialect="duckdb", **options):
    result, _ = trace_sql(sql, dialect, **options)
    assert not result.failure
    return {name.lower(): text for name, _, text in result.formulas}


@pytest.mark.parametrize(
    ("dialect", "sql", "text"),
    [
        ("duckdb", "with c as (select id + 1 as n from sales) select n * 2 as x /* why */ from c", "(id + 1) * 2"),
        ("duckdb", "select a.id - b.id as x from sales a, sales b", "a.id - b.id"),
        ("duckdb", "select (select max(total) from db.raw.refunds) as x", "(SELECT MAX(total) …)"),
        ("postgres", "select j ->> 'b' as x from (select body -> 'a' as j from docs) d", "(body -> 'a') ->> 'b'"),
        ("snowflake", "select body:a.b[0]::int as x from docs", "CAST(BODY:a.b[0] AS INT)"),
        ("postgres", "select sum(id) over w as x from sales window w as (order by day)", "SUM(id) OVER (ORDER BY day)"),
    ],
)
def test_expressions_are_followed_through_ctes(dialect, sql, text):
    assert texts(sql, dialect) == {"x": text}


def test_text_does_not_double_with_each_cte():
    steps = ", ".join(f"c{n + 1} as (select x + x as x from c{n})" for n in range(1500))
    assert 0 < len(texts(f"with c0 as (select id as x from sales), {steps} select x from c1500")["x"]) <= LONGEST


@pytest.mark.parametrize("operator", [" union all select id from sales", " || id"])
def test_long_generated_sql(operator):
    sql = (
        f"select id{operator * 3000} as x from sales" if "||" in operator else f"select id from sales{operator * 3000}"
    )
    result, edges = trace_sql(sql)
    assert (result.failure, len(edges)) == ("", 1)


@pytest.mark.parametrize(
    ("dialect", "template"),
    [
        ("postgres", "md5(kind || 'salt-{}')"),
        ("postgres", "kind || $$ {} $$"),
        ("postgres", "kind || E'{}\\n'"),
        ("postgres", "kind ->> '{}'"),
        ("postgres", "date_trunc('{}', day)"),
        ("postgres", "to_char(day, '{}')"),
        ("duckdb", "json_extract_string(kind, '$.{}')"),
        ("snowflake", "get_path(kind, '{}')"),
        ("snowflake", "object_construct('{}', kind)"),
        ("bigquery", 'concat(kind, "{0}", r"{0}", b"{0}")'),
        ("databricks", "get_json_object(kind, '$.{}')"),
        ("tsql", "kind + N'{}'"),
    ],
)
def test_a_string_from_outside_the_source_is_hidden(dialect, template):
    sql = f"with c as (select {template} as x from sales) select coalesce(x, 'none') as y from c"
    text = texts(sql.format("hunter2"), dialect, source=sql.format("{{ env_var('KEY') }}"))["y"]
    assert "hunter2" not in text.lower()
    assert "•••" in text
    assert "'none'" in text


@pytest.mark.parametrize(
    ("dialect", "template"),
    [
        ("sqlite", 'kind || "{}"'),
        ("postgres", "{}.decrypt(kind)"),
        ("snowflake", "kind:{}::int"),
        ("snowflake", "identifier('{}')"),
        ("duckdb", "struct_pack({} := kind)"),
        ("duckdb", "(select max(a) from 'md:db?token={}')"),
    ],
)
def test_a_name_from_a_variable_is_in_no_expression_or_reason(dialect, template):
    sql = f"select {template} as x from sales"
    result, _ = trace_sql(sql.format("hunter2"), dialect, source=sql.format("{{ env_var('KEY') }}"))
    assert result.columns
    assert "hunter2" not in repr(result).lower()


def test_a_column_that_a_variable_chooses_is_shown():
    assert texts("select md5(kind) as x from sales", source="select {{ hash(var('key')) }} as x") == {"x": "MD5(kind)"}


def test_a_number_from_a_variable_is_hidden_and_one_from_a_loop_is_not():
    sql = "select id * {} + 10 as x from sales group by {}"
    assert texts(sql.format(7351, 1), source=sql.format("{{ var('k') }}", "{{ n }}")) == {"x": "id * ••• + 10"}
    assert texts(sql.format(7351, 1), source=sql.format("{{ loop.index }}", 1)) == {"x": "id * 7351 + 10"}


def test_hiding_a_literal_changes_no_edge():
    sql = "select * from (select id, kind, amount from sales) pivot (sum(amount) for kind in ('a', 'b'))"
    assert trace_sql(sql, source="{{ var('k') }}")[1] == trace_sql(sql)[1]


def test_a_string_in_a_macro_that_a_macro_calls_is_shown():
    inner = macro("inner", "'shown'")
    outer = macro("outer", "{{ inner() }}", macros=[inner])
    entry = model("m", "select {{ outer() }}", macros=[outer], compiled_code="select 'shown' as a, 'unrelated' as b")
    formulas = traced(inner, outer, macro("other", "'unrelated'"), entry).nodes["model.shop.m"].lineage.formulas
    assert [formula.expression for formula in formulas.values()] == ["'shown'", "'•••'"]


BASE = "select s.id, s.amount * 2 as x from {sales} s join {refunds} r on r.id = s.id where kind = 'a'"
EDITS = {
    "SELECT  q.ID, -- note\n q.amount*2 AS x FROM {sales} q INNER JOIN {refunds} z ON z.id = q.id WHERE kind='a'": [],
    f"with final as ({BASE.replace('{sales}', '(select * from {sales})')}) select * from final": [],
    BASE.replace("s.id,", "s.id, day,"): [],
    BASE.replace("* 2", "* 3"): ["x"],
    BASE.replace("s.id,", "r.id,"): ["id"],
    BASE.replace("s.id,", "s.id::text as id,"): ["id"],
    BASE.replace("'a'", "'A'"): ["rows"],
    BASE.replace("join", "left join"): ["rows"],
    BASE.replace("select", "select distinct"): ["rows"],
    f"{BASE} limit 5": ["rows"],
}


def test_fingerprints_change_with_logic_alone():
    catalog = traced(*(source(name, columns=TABLES[name]) for name in ("sales", "refunds")), model("reader"))
    reader, node = LogicReader(catalog, LineageSettings()), catalog.nodes["model.shop.reader"]
    parents = [as_table(table, TABLES[table.name]) for table in catalog.tables() if table.is_loaded]

    def logic_of(sql):
        return reader.logic(node, sql.format(sales="raw.sales", refunds="raw.refunds"), parents)

    base = logic_of(BASE)
    for sql, expected in EDITS.items():
        logic = logic_of(sql)
        changed = [name for name, digest in base.columns.items() if logic.columns[name] != digest]
        assert changed + ["rows"] * (logic.rows != base.rows) == expected, sql
    assert logic_of("select * from nowhere").rest
    assert logic_of("(") is None
