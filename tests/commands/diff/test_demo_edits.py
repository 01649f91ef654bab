"""A pull request against the demo, built by real dbt as slim CI does: in other schemas, and only what changed."""

import json
import shutil

from tests.fixtures.demo import run_dbt

EDITS = {
    # No change: comments and formatting.
    "marts/finance/monthly_revenue.sql": ("select\n", "-- One row a month.\nSELECT  "),
    # One column of an incremental model, whose branch only production compiles.
    "certified/stock/stock_movements.sql": (
        "movements.quantity_change,",
        "-movements.quantity_change as quantity_change,",
    ),
    "certified/finance/payments.sql": ("= 'settled'", "<> 'failed'"),
    "certified/sales/products.sql": ("products.metal,\n", "products.metal as alloy,\n"),
    "marts/customers/marketing_audience.sql": ("inner join", "left join"),
    "marts/customers/customer_cohorts.sql": (
        "count(distinct orders.customer_id)",
        "cast(count(distinct orders.customer_id) as integer)",
    ),
    "marts/sales/daily_sales.sql": ("count(*) as order_count,", "count(*) as order_count, sum(item_count) as items,"),
    "landing/stock/lnd_purchase_orders.sql": ("quantity as quantity_ordered,", ""),
    "landing/stock/lnd_locations.sql": (",\n    country as country_code", ""),
    "landing/stock/_models.yml": (
        "      - name: location_id\n        data_tests: [unique]",
        "      - name: location_id",
    ),
}

# (table, kind, column): what still uses it, and what is affected, with the columns where it is not all of a table.
EXPECTED = {
    ("stock_movements", "column_logic_changed", "quantity_change"): (
        [],
        {"stock_levels": ["needs_reorder", "stock_value_eur", "units_on_hand"], "Stock and suppliers": []},
    ),
    ("payments", "rows_changed", ""): (
        [],
        {"payment_reconciliation": [], "monthly_revenue": [], "Cash collection": [], "Month-end close": []},
    ),
    ("products", "column_renamed", "metal"): ([], {"dim_products": ["metal"]}),
    ("dim_products", "column_renamed", "metal"): ([], {}),
    ("marketing_audience", "rows_changed", ""): ([], {"Newsletter sync": []}),
    ("customer_cohorts", "column_retyped", "active_customers"): (["Customer retention"], {"Customer retention": []}),
    ("customer_cohorts", "column_logic_changed", "active_customers"): ([], {"Customer retention": []}),
    ("daily_sales", "column_added", "items"): ([], {}),
    ("lnd_purchase_orders", "column_removed", "quantity_ordered"): (
        ["purchase_orders"],
        {"purchase_orders": ["quantity_ordered"]},
    ),
    ("lnd_locations", "column_removed", "country_code"): ([], {}),
    ("lnd_locations", "test_removed", "location_id"): ([], {}),
    ("lnd_marketing_consents", "table_renamed", ""): ([], {}),
    ("locations", "table_added", ""): ([], {}),
    ("dim_customers v1", "table_removed", ""): ([], {}),
}


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, path
    path.write_text(text.replace(old, new), encoding="utf-8")


def open_pull_request(models):
    for name, (old, new) in EDITS.items():
        edit(models / name, old, new)
    (models / "marts/stock/locations.sql").write_text("select location_name from {{ ref('lnd_locations') }}")
    edit(models / "marts/customers/dim_customers_v1.sql", "select\n", "{{ config(enabled=false) }} select\n")
    (models / "landing/customers/lnd_consents.sql").rename(models / "landing/customers/lnd_marketing_consents.sql")
    for name in ("landing/customers/_models.yml", "certified/customers/customers.sql"):
        edit(models / name, "lnd_consents", "lnd_marketing_consents")


def test_each_edit_gets_exactly_its_impact(cli, demo, demo_copy):
    open_pull_request(demo_copy / "models")
    (demo_copy / "macros/generate_schema_name.sql").unlink()
    shutil.rmtree(demo_copy / "target")
    # Deleting that macro modifies no model, and moves them all.
    # `purchase_orders` fails, for the column that it lost.
    run_dbt(demo_copy, "run", "--select", "state:modified+", "--defer", "--state", demo / "target", expect=1)
    run_dbt(demo_copy, "docs", "generate", "--no-compile", "--target-path", "generated")
    shutil.copy(demo_copy / "generated/catalog.json", demo_copy / "target")
    built = json.loads((demo_copy / "target/catalog.json").read_text(encoding="utf-8"))["nodes"]
    assert "model.jewellery.fct_orders" not in built
    assert built["model.jewellery.payments"]["metadata"]["schema"] == "main_certified"

    outcome = cli("diff", demo, demo_copy, "--format", "json", "--fail-on", "breaking")
    changes = json.loads(outcome.out)["changes"]
    (moved,) = (change for change in changes if change["kind"] == "tables_moved")
    assert "Month-end close" in moved["used_by"]
    found = {
        (change["name"], change["kind"], change["column"]): (
            change["used_by"],
            {one["name"] + "?" * (not one["certain"]): sorted(one["columns"]) for one in change["affected"]},
        )
        for change in changes
        if change is not moved
    }
    assert found == EXPECTED
    assert outcome.code == 1

    comment = cli("diff", demo, demo_copy).out
    assert comment.partition("<details>")[0].count("\n") < 45
    assert "14 changes, **3 breaking**, **1 safeguard weakened**" in comment
    assert "| `Month-end close` | `Finance Data` |" in comment
