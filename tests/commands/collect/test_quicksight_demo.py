"""The demo's dashboards, which are also the stored file of format 1."""

from pathlib import Path

import catalog
from catalog.model.columns import ColumnRef
from catalog.read.collected import OUTSIDE_FILES
from catalog.support.place import open_place
from scripts import demo_quicksight
from tests.fixtures.quicksight import ACCOUNT

FORMAT_1 = Path(__file__).parent / "format-1"


def test_boto3_collects_the_same_from_them(cli, quicksight, tmp_path):
    quicksight.add_demo()
    assert cli("collect", "quicksight", "--out", "real", "--account", ACCOUNT).code == 0
    demo_quicksight.collect_demo("demo")
    real, demo = (OUTSIDE_FILES["quicksight"].read(open_place(name)).content.nodes for name in ("real", "demo"))
    assert [(node.id, node.edges) for node in real] == [(node.id, node.edges) for node in demo]


def test_format_1_opens_from_a_bucket_and_traces_every_field(demo, bucket):
    bucket.put("collected/quicksight.json", (FORMAT_1 / "quicksight.json").read_bytes())
    loaded = catalog.load(demo, collected=bucket.url("collected"))
    collected = [node for node in loaded.nodes.values() if node.provenance]
    assert (len(collected), {node.lineage.status for node in collected}) == (14, {"traced"})
    shown = ColumnRef("visual.quicksight.sales-overview.revenue-by-month", "Net revenue")
    assert ColumnRef("source.jewellery.erp.exchange_rates", "rate") in loaded._query.columns.upstream([shown])
    assert loaded.nodes["exposure.jewellery.sales_overview"].provenance.system == "QuickSight"
