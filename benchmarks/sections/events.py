"""`collect openlineage` on 100,000 events, in one file and in a file each."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from benchmarks.measure import Caps, MeasurementError, measure
from benchmarks.report import JUDGED, at_most, seconds, size, table
from benchmarks.tools import CATALOG, emptied
from catalog.read.collected import OUTSIDE_FILES
from catalog.support.place import open_place

_EVENTS, _JOBS, _COLUMNS = 100_000, 2_000, 30
_MOST_SECONDS, _MOST_BYTES = 60, 500e6
_CAPS = Caps(seconds=300, bytes=4e9)
_START = datetime(2026, 1, 1, tzinfo=UTC)


def event_tables(folder: Path) -> Iterator[str]:
    rows = []
    for layout, per_file in (("one file", _EVENTS), ("a file each", 1)):
        written = _write(emptied(folder) / "events", per_file)
        usage = measure([CATALOG, "collect", "openlineage", "--from", "events", "--out", "out"], folder, _CAPS)
        collected = OUTSIDE_FILES["openlineage"].read(open_place(str(folder / "out")))
        if not collected or len(collected.content.nodes) != 3 * _JOBS:
            raise MeasurementError("each job should have been collected with its latest file and its table")
        rows.append((f"Time, {size(written)} in {layout}", *at_most(usage.seconds, _MOST_SECONDS, seconds)))
        rows.append((f"Peak RSS, {layout}", *at_most(usage.rss, _MOST_BYTES, size)))
    emptied(folder)
    yield table(f"{_EVENTS:,} OpenLineage events", ("Figure", *JUDGED), rows)


def _write(folder: Path, per_file: int) -> int:
    folder.mkdir(parents=True)
    written = 0
    for first in range(0, _EVENTS, per_file):
        with (folder / f"{first}.json").open("wb") as file:
            written += sum(file.write(msgspec.json.encode(_event(at)) + b"\n") for at in range(first, first + per_file))
    return written


def _event(number: int) -> dict[str, object]:
    """Makes half of a run, which reads a file of its own, so that no two runs say the same."""
    run, is_end = divmod(number, 2)
    job, columns = run % _JOBS, [f"column_{at}" for at in range(_COLUMNS)]
    file = {"namespace": "s3://inbox", "name": f"feed_{job}/{run}.csv"}
    schema = {"fields": [{"name": name, "type": "string"} for name in columns]}
    copied = [{"type": "DIRECT", "subtype": "IDENTITY", "description": "", "masking": False}]
    fields = {name: {"inputFields": [{**file, "field": name, "transformations": copied}]} for name in columns}
    return {
        "eventType": "COMPLETE" if is_end else "START",
        "eventTime": _START + timedelta(seconds=number),
        "producer": "https://example.com/benchmark",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": f"00000000-0000-4000-8000-{run:012}"},
        "job": {"namespace": "airflow", "name": f"load_{job}", "facets": {"sql": {"query": "select 1 " * 200}}},
        "inputs": [{**file, "facets": {"schema": schema}}],
        "outputs": [
            {
                "namespace": "postgres://warehouse:5432",
                "name": f"db.raw.table_{job}",
                "facets": {"schema": schema, "columnLineage": {"fields": fields}},
            }
        ],
    }
