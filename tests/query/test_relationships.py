import re

from catalog.query.relationships import Join, Relationships
from tests.fixtures.artifacts import data_test, model, read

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
    assert "One row there" in site.text(orders)
    assert "several rows there" in site.text(customers)
    assert "many to one" in site.text("browse/folder-relationships/models.html")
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
