"""dbt 2's results do not say that a run had `--sample`. The filters are as its source writes them."""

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
