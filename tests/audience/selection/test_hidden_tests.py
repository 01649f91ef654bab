import pytest

from tests.fixtures.artifacts import data_test, model


@pytest.mark.slow
def test_a_table_that_warns_from_a_hidden_test_does_not_say_that_all_its_tests_passed(build):
    staff = model("stg_staff", columns=["id"], status="success")
    orders = model("orders", columns=["id", "seller"], status="success")
    tests = (
        data_test("unique", orders, "id", status="pass"),
        data_test("relationships", orders, "seller", to=(staff, "id"), status="warn"),
    )
    page = build(staff, orders, *tests, flags=("--exclude", "stg_staff")).markdown(orders)
    assert "**Warning:**" in page and "- Tests: 1 passed, 1 not in this catalog" in page
    assert "stg_staff" not in page
