import re

import duckdb
import pytest

from catalog.model.joins import Join
from catalog.query.join_counts import count_rows
from catalog.query.relationships import Relationships
from tests.fixtures.artifacts import data_test, macro, model, read

customers = model("customers", columns=["id", "email"])
orders = model("orders", columns=["id", "customer_id", "parent_id"])
TO_CUSTOMERS = data_test("relationships", orders, "customer_id", to=(customers, "id"))


def relationships(*entries):
    catalog = read(customers, orders, *entries)
    return Relationships(catalog)


def test_a_primary_key_is_unique_and_never_null_in_all_rows():
    found = relationships(
        data_test("unique", customers, "email"), data_test("unique", customers, "id"),
        data_test("not_null", customers, "id"),
        data_test("unique", orders, "id", config={"where": "is_current"}), data_test("not_null", orders, "id"),
    )  # fmt: skip
    assert found.keys["model.shop.customers"].primary == ("id",)
    assert found.keys["model.shop.customers"].is_unique(("email",))
    assert found.keys["model.shop.orders"].primary == ()


def test_a_test_and_a_constraint_that_agree_are_one_join():
    constraint = {"type": "foreign_key", "columns": ["customer_id"], "to": "ref('customers')", "to_columns": ["id"]}
    found = relationships(orders | {"constraints": [constraint]}, TO_CUSTOMERS)
    assert found.joins == [Join("model.shop.orders", ("customer_id",), "model.shop.customers", ("id",))]


def test_both_tables_list_the_join_with_sql(build):
    site = build(customers, orders, TO_CUSTOMERS, data_test("unique", customers, "id"))
    assert 'left join "db"."main"."customers" b on a.customer_id = b.id' in site.text(orders)
    words = "At most one row there for each row here (declared, not tested): the key here may be empty"
    assert words in site.text(orders)
    assert "several rows there" in site.text(customers)
    assert "many to one or none" in site.text("browse/folder-relationships/models.html")
    assert ">UK<" in site.html("browse/folder-relationships/models.html")
    assert "left join" not in build(customers, orders, TO_CUSTOMERS, flags=["--no-sql"]).text(orders)


def test_no_line_of_a_diagram_passes_behind_a_table_even_in_a_cycle(build):
    tables = {name: model(name, columns=["id", "a", "b", "c", "d"]) for name in "abcd"}
    pairs = ("ab", "ac", "ad", "bc", "cd", "db")
    joins = [data_test("relationships", tables[one], other, to=(tables[other], "id")) for one, other in pairs]
    diagram = build(*tables.values(), *joins).html("browse/folder-relationships/models.html")
    cards = re.findall(r'<rect x="(\d+)" y="(\d+)" width="(\d+)" height="(\d+)"', diagram)
    lines = re.findall(r'class="cat-line" d="([^"m]+)', diagram)
    assert (len(cards), len(lines)) == (4, 6)
    for line in lines:
        points = [tuple(map(int, part.split()[-2:])) for part in line[1:].split("C")]
        for x, y, width, height in (map(int, card) for card in cards):
            if min(points)[0] < x and x + width < max(points)[0]:
                assert not y <= dict(points)[x] <= y + height


def test_a_table_that_points_at_itself_is_one_card_with_a_loop(build):
    site = build(orders, data_test("relationships", orders, "parent_id", to=(orders, "id")))
    diagram = site.html("browse/folder-relationships/models.html")
    assert (diagram.count("<rect"), diagram.count('class="cat-line"')) == (1, 1)


@pytest.mark.parametrize(
    ("outcomes", "bounds", "doubt"),
    [
        (("pass", "pass", "pass"), (True, True), ""),
        (("pass", "pass", "warn"), (False, True), "the test for a match warned"),
        (("pass", "fail", "pass"), (False, True), "the key here may be empty"),
        (("fail", "pass", "pass"), (True, False), "the test that the key there is unique failed"),
    ],
)
def test_a_join_promises_only_what_its_tests_bear_out(outcomes, bounds, doubt):
    unique, filled, matched = outcomes
    catalog = read(
        customers,
        orders,
        data_test("unique", customers, "id", status=unique),
        data_test("not_null", orders, "customer_id", status=filled),
        data_test("relationships", orders, "customer_id", to=(customers, "id"), status=matched),
    )
    found = Relationships(catalog)
    count = count_rows(catalog, found, found.joins[0], forward=True)
    assert ((count.is_at_least_one, count.is_at_most_one), "".join(count.doubts)) == (bounds, doubt)


def test_the_sql_of_a_join_runs_and_the_diagram_has_every_join_of_the_table(build):
    groups = model("groups", columns=["group", "name", "select"], folder="a")
    people = model("people", columns=["id", "group", "name"], folder="b")
    notes = model("notes", columns=["person"], folder="c")
    joins = [
        data_test("relationships", people, "group", to=(groups, "group")),
        data_test("relationships", notes, "person", to=(people, "id")),
    ]
    site = build(groups, people, notes, *joins)
    database = duckdb.connect()
    database.execute("""attach ':memory:' as db; create table db.groups ("group" int, name text, "select" int)""")
    database.execute('create table db.people (id int, "group" int, name text)')
    sql = re.search(r"```sql\n([^`]*left join[^`]*)```", site.markdown(people))[1]
    assert database.sql(sql).columns == ["id", "group", "name", "groups_name", "select"]
    diagram = site.text(re.search(r'href="[./]*([^"]*)">See the diagram', site.html(people))[1])
    assert "groups" in diagram and "notes" in diagram


@pytest.mark.parametrize(
    ("rest", "is_key"),
    [
        ("group by {{ column_names | join(', ') }}\r\n  HAVING count(*) > 1", True),
        ("where is_current group by {{ column_names | join(', ') }} having count(*) > 1", False),
        ("group by {{ column_names | join(', ') }}, day having count(*) > 1", False),
        ("group by {{ column_names | join(', ') }} having count(*) > 10", False),
        ("group by {{ other }} having count(*) > 1", False),
    ],
)
def test_a_projects_own_test_is_a_key_if_its_sql_says_so(rest, is_key):
    sql = f"{{% test once(model, column_names) %}}\nselect 1 from {{{{ model }}}}\n{rest}\n{{% endtest %}}"
    once = macro("test_once", macro_sql=sql)
    test = data_test("once", orders, arguments={"column_names": ["id", "parent_id"], "other": "id"}, macros=[once])
    assert relationships(once, test).keys["model.shop.orders"].is_unique(("id", "parent_id")) == is_key
