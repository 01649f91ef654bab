import pytest

from catalog.query.checks import check_of
from tests.fixtures import artifacts as dbt

ORDERS, CUSTOMERS = dbt.model("orders", columns=["id", "total"]), dbt.model("customers", columns=["id"])


def generic(name, column=None, **arguments):
    return dbt.data_test(name, ORDERS, column, arguments=arguments, status="fail")


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (generic("not_null", "id"), "id should never be empty"),
        (generic("accepted_values", "id", values=[1, 2], quote=False), "id should be one of 1, 2"),
        (dbt.data_test("relationships", ORDERS, "id", to=(CUSTOMERS, "id")), "id should have a match in customers.id"),
        (
            generic("expression_is_true", expression="total >\n  {{ var('floor') }}"),
            "Every row should meet a condition: total > {{ var('floor') }}",
        ),
        (generic("accepted_range", "total", min_value=0, inclusive=False), "total should be more than 0"),
        (
            generic("recency", field="at", datepart="day", interval=2),
            "The table should have rows from the last 2 days: field: at",
        ),
        (
            generic("expect_column_values_to_be_between", "total", min_value=0, max_value=9, row_condition="id > 1"),
            "total should be at least 0 and at most 9: row_condition: id > 1",
        ),
        (
            generic("expect_column_median_to_be_between", "total", min_value=7),
            "total should have its median at least 7",
        ),
        (generic("expect_column_to_exist", "id"), "id should exist"),
        (generic("below_threshold", "total", arguments={"limits": [1, 2]}), "total below threshold"),
        (generic("not_accepted_values", "id", values=["ann@example.com"]), "id should have none of some values"),
        (
            dbt.data_test("unique", ORDERS, "id", config={"where": "total > 0"}),
            "id should be unique (only where total > 0)",
        ),
    ],
)
def test_a_test_says_what_it_checks(test, words):
    catalog = dbt.read(ORDERS, CUSTOMERS, test)
    assert check_of(catalog.tests[dbt.id_of(test)], catalog.nodes).text == words


def test_arguments_are_published_under_the_rules_for_source_sql(build):
    secret = dbt.model("salaries", tags=["secret"])
    tests = [
        generic("expression_is_true", expression="total <> 4242"),
        generic("in_remote", "id", query="select dblink('postgres://app:MARKER@db/shop')"),
        generic("is_known", "id", account="MARKER", value_set=["MARKER"]),
        generic("in_other", "total", query="select 1 from main.salaries"),
    ]
    text = build(ORDERS, secret, *tests, flags=["--exclude", "tag:secret"]).text(ORDERS)
    assert "total <> 4242" in text
    assert "MARKER" not in text and "salaries" not in text
    text = build(ORDERS, secret, *tests, flags=["--no-sql"]).text(ORDERS)
    assert "should meet a condition" in text and "4242" not in text
