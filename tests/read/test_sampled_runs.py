"""dbt 2's results do not say that a run had `--sample`. The filters are as its source writes them."""

import json
import subprocess

import pytest

from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import id_of, model, read_inputs, run_results_json, save, source, write

START, END = "'2026-02-26T06:00:00.123456+00:00'", "'2026-03-01T06:00:00+00:00'"
PLAIN = f"at >= {START} and at < {END}"
MICROBATCH = {"materialized": "incremental", "incremental_strategy": "microbatch"}


@pytest.mark.parametrize(
    ("condition", "event_time", "config", "is_real"),
    [
        (PLAIN, "at", {}, False),
        (f"at >= to_timestamp_tz({START}) and at < to_timestamp_tz({END})", "at", {}, False),
        ("cast(at as timestamp) >= '2026-02-26T06:00:00.000000Z'", "at", {}, False),
        (PLAIN, "at", MICROBATCH, True),
        (PLAIN, None, {}, True),
        ("at >= '2026-02-26'", "at", {}, True),
    ],
)
def test_a_sample_is_told_by_its_sql(tmp_path, condition, event_time, config, is_real):
    reporter = Reporter()
    events = source("events", config={"event_time": event_time})
    visits = model("visits", parents=[events], config=config)
    sql = f'select * from (select * from "db"."raw"."events" where {condition})'
    results = run_results_json({id_of(visits): {"status": "success", "compiled_code": sql}})
    save(write(tmp_path, events, visits) / "run_results.json", results | {"args": {"command": "build"}})
    assert (read_inputs(tmp_path, reporter=reporter).nodes[id_of(visits)].result is not None) == is_real
    assert any("--sample" in warning for warning in reporter.warnings) != is_real


@pytest.mark.slow
def test_real_dbt_2_on_seeds_or_microbatch_models_alone(tmp_path, use_dbt):
    program, warehouse = use_dbt("2.0"), {"type": "duckdb", "path": "shop.duckdb"}
    batches = MICROBATCH | {"event_time": "ts", "begin": "2020-01-01", "batch_size": "year"}
    files = {
        "dbt_project.yml": "{name: shop, profile: shop, seeds: {+event_time: ts}}",
        "profiles.yml": json.dumps({"shop": {"target": "prod", "outputs": {"prod": warehouse}}}),
        "seeds/events.csv": "id,ts\n1,2020-01-01 00:00:00\n",
        "seeds/header_only.csv": "id,ts\n",
        "models/visits.sql": f"{{{{ config({batches}) }}}} select * from {{{{ source('raw', 'events') }}}}",
        "models/raw.yml": "sources: [{name: raw, schema: main, tables: [{name: events, config: {event_time: ts}}]}]",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def result_after(name, *flags):
        subprocess.run([program, "build", "--select", name, *flags], cwd=tmp_path, capture_output=True, check=True)
        return next(node.result for node in read_inputs(tmp_path).tables() if node.id.endswith(f".shop.{name}"))

    assert result_after("events", "--empty") is None
    assert result_after("header_only").rows_affected == 0
    # dbt 2 loads a seed whole even with --sample, so that run is a real one.
    assert result_after("events", "--sample", "3 days").rows_affected == 1
    assert result_after("visits").status == "success"
    assert result_after("visits", "--sample", "3 days") is None
    assert result_after("visits", "--empty") is None
