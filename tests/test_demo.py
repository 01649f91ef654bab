"""The demo shows what it promises to."""

import json
from collections import Counter

from tests.fixtures.demo import run_dbt


def artifact(project, name):
    return json.loads((project / "target" / f"{name}.json").read_text(encoding="utf-8"))


def test_one_test_warns_and_nothing_else_goes_wrong(demo):
    results = artifact(demo, "run_results")
    assert results["args"]["which"] == "build"
    statuses = Counter(result["status"] for result in results["results"])
    assert statuses["warn"] == 1
    assert set(statuses) == {"success", "pass", "no-op", "warn"}


def test_one_source_is_late_and_reaches_only_the_finance_dashboards(demo):
    late = {row["unique_id"]: row["status"] for row in artifact(demo, "sources")["results"] if row["status"] != "pass"}
    assert late == {"source.jewellery.gateway.payments": "error"}

    children = artifact(demo, "manifest")["child_map"]
    reached = list(late)
    for node_id in reached:
        reached.extend(child for child in children[node_id] if child not in reached)
    assert {node_id for node_id in reached if node_id.startswith("exposure.")} == {
        "exposure.jewellery.month_end_close",
        "exposure.jewellery.cash_collection",
    }


def test_every_model_is_described_and_compiled(demo):
    models = [node for node in artifact(demo, "manifest")["nodes"].values() if node["resource_type"] == "model"]
    assert len(models) >= 30
    assert [model["name"] for model in models if not (model["description"] and model["compiled_code"])] == []
    assert {model["config"]["materialized"] for model in models} == {"view", "table", "incremental", "ephemeral"}


def test_it_has_a_business_term_and_a_certified_table(demo_site):
    assert "column-order_count" in (demo_site / "term/jewellery/repeat_buyer.html").read_text(encoding="utf-8")
    assert "✓ certified" in (demo_site / "browse/layer/certified.html").read_text(encoding="utf-8")


def test_variables_make_the_source_fresh_and_break_a_test(demo_copy):
    variables = {"late_source": False, "break_test": True}
    run_dbt(demo_copy, "source", "freshness", variables=variables)
    run_dbt(demo_copy, "build", "--select", "lnd_order_lines", "stock_movements", variables=variables, expect=1)
    results = artifact(demo_copy, "run_results")["results"]
    [failed] = [result["unique_id"] for result in results if result["status"] not in ("pass", "success")]
    assert "not_null_lnd_order_lines_unit_price" in failed
