import shutil

import pytest

from catalog.read.dbt.semantic_filters import without_jinja
from tests.fixtures import artifacts as dbt
from tests.fixtures.demo import run_dbt

SPEC = """
semantic_models:
  - name: probe
    model: ref('fct_orders')
    defaults: {agg_time_dimension: probed_at}
    entities: [{name: probe_id, type: primary, expr: order_id}, {name: buyer, type: foreign, expr: customer_id}]
    dimensions:
      - {name: probed_at, type: time, expr: ordered_at, type_params: {time_granularity: day}}
      - {name: state, type: categorical, expr: order_status}
    measures:
      - {name: cash, agg: sum, expr: amount}
      - {name: visits, agg: count, expr: order_id}
      - {name: buyers, agg: count_distinct, expr: customer_id}
      - name: high
        agg: percentile
        expr: amount
        agg_params: {percentile: 0.95, use_discrete_percentile: true}
      - name: balance
        agg: sum
        expr: amount
        non_additive_dimension: {name: probed_at, window_choice: max, window_groupings: [buyer]}
metrics:
  - {name: total, label: Total, type: simple, type_params: {measure: cash}}
  - {name: high, label: High, type: simple, type_params: {measure: high}, time_granularity: month}
  - {name: balance, label: Balance, type: simple, type_params: {measure: balance}}
  - name: filled
    label: Filled
    type: simple
    type_params: {measure: {name: buyers, fill_nulls_with: 0, join_to_timespine: true}}
  - name: paid_share
    label: Paid share
    type: ratio
    type_params:
      numerator: {name: total, alias: paid, filter: "{{ Dimension('probe_id__state') }} = 'paid'"}
      denominator: total
  - {name: ever, label: Ever, type: cumulative, type_params: {measure: cash}}
  - name: weekly
    label: Weekly
    type: cumulative
    type_params: {measure: cash, cumulative_type_params: {window: 7 days, period_agg: last}}
  - name: mtd
    label: MTD
    type: cumulative
    type_params: {measure: cash, cumulative_type_params: {grain_to_date: month}}
  - name: growth
    label: Growth
    type: derived
    type_params:
      expr: total - before - opening
      metrics:
        - total
        - {name: total, alias: before, offset_window: 1 month}
        - {name: total, alias: opening, offset_to_grain: year}
  - name: bought
    label: Bought
    type: conversion
    type_params:
      conversion_type_params:
        entity: buyer
        base_measure: {name: visits, filter: "{{ Dimension('probe_id__state') }} = 'new'"}
        conversion_measure: buyers
        window: 2 weeks
        constant_properties: [{base_property: state, conversion_property: state}]
"""


def said(details):
    return "\n".join([details.definition, *details.filters, *(note.line for note in details.notes)])


def test_every_part_of_a_metric_that_dbt_parsed_is_said(demo_copy):
    (demo_copy / "models/probe.yml").write_text(SPEC)
    shutil.rmtree(demo_copy / "target")
    run_dbt(demo_copy, "parse")
    nodes = dbt.read_inputs(demo_copy / "target").nodes.values()
    metrics = {node.name: node.details for node in nodes if node.kind == "metric"}
    expected = {
        "total": ["sum(amount)", "Dated by: probed_at"],
        "high": ["discrete 95th percentile of (amount)", "Shown by: month"],
        "balance": ["sum(amount) at the latest probed_at of each buyer", "not added up over time"],
        "filled": ["count(distinct customer_id)", "without data are listed", "counts as 0"],
        "paid_share": ["(total where fct_orders.order_status = 'paid') / total", "Numerator: The metric Total"],
        "ever": ["sum(amount) over all time to date", "its first value"],
        "weekly": ["sum(amount) over the last 7 days", "its last value"],
        "mtd": ["sum(amount) over the month to date"],
        "growth": ["total - before - opening", "before: The metric Total, 1 month earlier", "the start of the year"],
        "bought": ["(buyers that follow visits within 2 weeks) / visits", "same buyer and state", "= 'new'"],
    }
    for name, (formula, *phrases) in expected.items():
        assert metrics[name].definition == formula
        assert [phrase for phrase in phrases if phrase not in said(metrics[name])] == []
    assert metrics["paid_share"].filters == metrics["bought"].filters == ()
    assert not any("{{" in said(details) for details in metrics.values())


@pytest.mark.parametrize(
    ("fields", "phrases"),
    [
        (
            {"type": "cumulative", "type_params": {"measure": {"name": "m"}, "grain_to_date": "year"}},
            ["m over the year to date"],
        ),
        (
            {
                "type": "cumulative",
                "type_params": {
                    "cumulative_type_params": {"metric": {"name": "m"}, "window": {"count": 1, "granularity": "week"}}
                },
            },
            ["m over the last 1 week"],
        ),
        (
            {
                "type_params": {
                    "expr": "x",
                    "fill_nulls_with": 0,
                    "metric_aggregation_params": {"agg": "percentile", "agg_params": {"percentile": 0.01}},
                }
            },
            ["1st percentile of (x)", "counts as 0"],
        ),
        (
            {
                "type_params": None,
                "calculation_method": "sum",
                "expression": "x",
                "window": {"count": 14, "period": "day"},
                "timestamp": "day",
                "dimensions": ["plan"],
            },
            ["sum(x) over the last 14 days", "Dated by: day", "Can be split by: plan"],
        ),
    ],
    ids=["dbt 1.6", "1.12 cumulative", "1.12 simple", "dbt 1.3"],
)
def test_other_versions_spell_the_same_parts_differently(fields, phrases):
    text = said(dbt.read(dbt.metric("one", **fields)).nodes["metric.shop.one"].details)
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize(
    ("template", "plain"),
    [
        ("{{ Dimension('order_id__status') }} = 1", "status of order = 1"),
        ('{{Dimension("customer__country", entity_path=["order"])}}', "country of customer of order"),
        ("{{ TimeDimension('metric_time', 'WEEK') }} > x", "week of the metric's date > x"),
        ("{{ Dimension('order__placed').grain('month') }}", "month of placed of order"),
        ("{{ TimeDimension('order__placed__year') }}", "year of placed of order"),
        ("{{ Dimension('order__month') }}", "month of order"),
        ("{{ TimeDimension('metric_time', date_part_name='dow') }}", "day of the week of the metric's date"),
        ("{{ Metric('spend', group_by=['customer_id']) }} > 5", "(spend per customer) > 5"),
        ("Entity('customer')", "customer"),
        ("{{ var('x') }}", "{{ var('x') }}"),
    ],
)
def test_a_filter_is_written_without_jinja(template, plain):
    assert without_jinja(template) == plain


def test_a_saved_query_shows_its_order_and_its_limit(build):
    order = ["Metric('spend').descending(True)", "TimeDimension('metric_time', 'day').descending(False)"]
    query = dbt.entry("saved_query", "top", query_params={"order_by": order, "limit": 1000})
    text = build(dbt.model("orders"), query).text(query)
    assert "spend (descending), day of the metric's date" in text and "Most rows 1,000" in text
