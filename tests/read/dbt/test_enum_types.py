"""An enum's labels are the column's values, so no type holds them."""

import duckdb
import pytest

from catalog.model.columns import without_enum_labels
from tests.fixtures import artifacts as dbt


@pytest.mark.parametrize(
    ("value", "expected"),
    [("x", "ENUM"), ("[x]", "ENUM[]"), ("{'a': x, 'b': 1.5}", "STRUCT(a ENUM, b DECIMAL(2,1))")],
)
def test_the_types_that_duckdb_reports(value, expected):
    sql = f"describe select {value} from (select 'hiv'::enum('hiv', 'it''s (a), b'')', 'c\\') as x)"
    reported = duckdb.connect().execute(sql).fetchone()[1]
    (node,) = dbt.read(dbt.model("visits", built={"diagnosis": reported})).tables()
    assert "hiv" in reported and node.columns[0].data_type == expected


def test_other_warehouses_types():
    assert without_enum_labels(r"Enum8('it\'s' = 1, 'b' = 2)") == "Enum8"
    assert without_enum_labels("DateTime('UTC')") == "DateTime('UTC')"
