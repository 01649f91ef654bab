"""An unusual column warns what depends on it, and nothing else."""

import pytest

from catalog.enrich.health import add_health
from catalog.enrich.health.patterns import traced_anomalies
from catalog.model.history import DAY, Anomaly, History, Pattern
from catalog.query.problems import nearest_reached, problems
from catalog.support.frozen import replace
from tests.fixtures.artifacts import exposure, metric, model, semantic_model, source
from tests.fixtures.lineage import traced


@pytest.fixture(scope="module")
def shop():
    raw = source("orders", columns=["id", "coupon", "amount"])
    staged = model("staged", parents=[raw])
    totals = model("totals", "select id, amount from {staged}", parents=[staged])
    coupons = model("coupons", "select id, upper(coupon) as code from {staged}", parents=[staged])
    filtered = model("filtered", "select id from {staged} where coupon is null", parents=[staged])
    measures = [{"name": "uses", "agg": "count", "expr": "coupon"}, {"name": "sum", "agg": "sum", "expr": "amount"}]
    sales = semantic_model("sales", staged, measures=measures)
    return traced(
        *(raw, staged, totals, coupons, filtered, sales),
        model("coupon_ids", "select id from {coupons}", parents=[coupons]),
        model("below_filtered", "select id from {filtered}", parents=[filtered]),
        model("untraced", "select from from", parents=[staged]),
        metric("coupon_uses", "uses", parents=[sales]),
        metric("revenue", "sum", parents=[sales]),
        exposure("totals_board", [totals]),
        exposure("coupons_board", [coupons]),
    )


def judged(catalog, **anomalies):
    ids = {node.name: node.id for node in catalog.nodes.values()}
    patterns = {
        ids[name]: Pattern((Anomaly(kind, column, f"has odd {kind}", 20_000 * DAY, 20_000 * DAY),))
        for name, (kind, column) in anomalies.items()
    }
    return add_health(replace(catalog, history=History(patterns=patterns)))


def warned(catalog):
    return {node.name for node in catalog.nodes.values() if node.health.status == "warning"}


def test_nulls_warn_copies_filters_and_what_cannot_be_traced(shop):
    catalog = judged(shop, orders=("nulls", "coupon"))
    reached = {"staged", "coupons", "coupons_board", "filtered", "below_filtered", "untraced", "sales", "coupon_uses"}
    assert warned(catalog) == {"orders", *reached}
    [problem] = problems(catalog)
    assert (problem.reach.nodes, problem.reach.dashboard_ids) == (len(reached), ("exposure.shop.coupons_board",))
    assert {catalog.nodes[id_].name for id_ in nearest_reached(catalog, problem)} == reached


@pytest.mark.parametrize("anomaly", [("rows", ""), ("duplicates", "coupon"), ("newest date", "coupon")])
def test_unusual_rows_warn_everything_downstream(shop, anomaly):
    assert warned(judged(shop, orders=anomaly)) == {node.name for node in shop.nodes.values()}


def test_nulls_upstream_explain_only_the_columns_that_are_made_from_them(shop):
    catalog = judged(shop, orders=("nulls", "coupon"), coupons=("nulls", "code"), totals=("nulls", "amount"))
    assert {one.node.name for one in problems(catalog)} == {"orders", "totals"}
    origins = {id_: bool(one.origin) for id_, [one] in traced_anomalies(catalog).items()}
    assert origins == {"source.shop.raw.orders": False, "model.shop.coupons": True, "model.shop.totals": False}
    assert catalog.nodes["exposure.shop.totals_board"].health.cause_id == "model.shop.totals"


def test_a_warning_passes_through_a_table_that_has_an_unusual_column_of_its_own(shop):
    catalog = judged(shop, orders=("average", "amount"), staged=("nulls", "coupon"))
    causes = {name: catalog.nodes[f"model.shop.{name}"].health.cause_id for name in ("totals", "coupons", "coupon_ids")}
    assert causes == {"totals": "source.shop.raw.orders", "coupons": "model.shop.staged", "coupon_ids": ""}
