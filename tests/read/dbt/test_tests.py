import pytest

from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt

ORDERS = dbt.model("orders", built=["ID", "CUSTOMER_ID", "order id"])
CUSTOMERS = dbt.model("customers", built=["ID"])


def read(*entries, **options):
    (test,) = dbt.read(ORDERS, CUSTOMERS, *entries, **options).tests.values()
    return test


@pytest.mark.parametrize(
    ("written", "column"), [("id", "ID"), ('"ID"', "ID"), ("`order id`", "order id"), ("id || 'x'", "id || 'x'")]
)
def test_a_test_finds_its_column(written, column):
    assert read(dbt.data_test("unique", ORDERS, written)).columns == (column,)


@pytest.mark.parametrize("attached", [ORDERS["unique_id"], None])
@pytest.mark.parametrize("parents", [[ORDERS, CUSTOMERS], [CUSTOMERS, ORDERS], []])
def test_a_relationship_keeps_its_direction_whatever_it_depends_on(attached, parents):
    test = read(
        dbt.data_test(
            "relationships", ORDERS, "customer_id", to=(CUSTOMERS, "id"), parents=parents, attached_node=attached
        )
    )
    assert (test.table_id, test.columns) == ("model.shop.orders", ("CUSTOMER_ID",))
    assert (test.to_id, test.to_column) == ("model.shop.customers", "ID")


def test_a_table_may_point_at_itself():
    test = read(dbt.data_test("relationships", ORDERS, "customer_id", to=(ORDERS, "id")))
    assert test.parents == (test.table_id,) == (test.to_id,)


def test_ref_and_source_of_one_name_are_told_apart():
    raw = dbt.source("customers")
    test = read(raw, dbt.data_test("relationships", raw, "id", to=(CUSTOMERS, "id")))
    assert (test.table_id, test.to_id) == ("source.shop.raw.customers", "model.shop.customers")


def test_a_relationship_between_two_versions():
    old, new = dbt.model("abc", version=1, latest_version=2), dbt.model("abc", version=2)
    assert read(old, new, dbt.data_test("relationships", new, "id", to=(old, "id"))).to_id == "model.shop.abc.v1"


def test_a_test_of_nothing_is_kept_with_a_warning():
    reporter = Reporter()
    test = read(dbt.data_test("unique", dbt.model("gone"), "id", parents=[]), reporter=reporter)
    assert test.table_ids == ()
    assert "not shown on any page" in next(iter(reporter.warnings))


def test_arguments_and_config():
    values = {"values": ["a", 1, True, float("nan")]}
    config = {"severity": "WARN", "where": "salt = 'real'"}
    written = {"where": "salt = '{{ var(\"salt\") }}'"}
    test = read(
        dbt.data_test("accepted_values", ORDERS, "id", arguments=values, config=config, unrendered_config=written)
    )
    assert (test.accepted_values, test.severity, test.where) == (("a", "1", "true", "NaN"), "warn", written["where"])


def test_a_combination_has_all_its_columns():
    arguments = {"combination_of_columns": ["id", "customer_id"]}
    assert read(dbt.data_test("unique_combination", ORDERS, arguments=arguments)).columns == ("ID", "CUSTOMER_ID")


def test_singular_and_unit_tests():
    assert read(dbt.singular_test("one", parents=[ORDERS])).table_id == "model.shop.orders"
    both = read(dbt.singular_test("two", parents=[ORDERS, CUSTOMERS]))
    assert (both.kind, both.table_id, len(both.table_ids)) == ("singular", "", 2)
    unit = read(dbt.unit_test("u", ORDERS))
    assert (unit.kind, unit.table_id) == ("unit", "model.shop.orders")
