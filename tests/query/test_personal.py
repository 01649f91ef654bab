from catalog.query.personal import Personal
from tests.fixtures.artifacts import model, source
from tests.fixtures.lineage import traced


def test_a_column_that_is_only_left_over_in_yaml_is_not_suggested_but_one_that_new_sql_makes_is():
    raw = source("customers", columns=["id", "phone"], built=["id", "a", "b"])
    sql = "select id, a || b as last_name from {customers}"
    staged = model("stg_customers", sql, parents=[raw], columns=["id", "zip"], built=["id"])
    found = Personal(traced(raw, staged), ["pii"]).suggestions
    assert [one.origin.column for one in found] == ["last_name"]
