"""Writes the OpenLineage events of the demo's made-up Airflow, with dates relative to now, into the folder given."""

import sys
import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as lineage
from openlineage.client.facet_v2 import documentation_job, job_type_job, parent_run, schema_dataset
from openlineage.client.serde import Serde

MINUTE = timedelta(minutes=1)


class Load(NamedTuple):
    """A task that copies a file into a table."""

    task: str
    description: str
    bucket: str
    file: str
    table: str
    columns: dict[str, str]
    """The file's heading for each of the table's columns."""


RATES = Load(
    "treasury.load_exchange_rates",
    "Copies the bank's daily rates into the warehouse.",
    "s3://jewellery-inbox",
    "bank/rates.csv",
    "warehouse.raw_erp.exchange_rates",
    {"rate_date": "date", "currency": "currency", "rate": "eur_rate"},
)
PAYMENTS = Load(
    "gateway.load_payments",
    "Fetches the payment provider's settlement file, and appends its rows.",
    "sftp://files.gateway.example",
    "settlements.csv",
    "warehouse.raw_gateway.payments",
    {"id": "payment_id", "order_id": "reference", "paid_at": "settled_at"}
    | {name: name for name in ("method", "status", "amount_cents", "fee_cents", "currency")},
)
WMS_COPIES = tuple(
    Load(
        "wms.copy_table",
        "Copies each table of the warehouse management system from its nightly export.",
        "s3://jewellery-inbox",
        f"wms/{table}/dt={{day}}",
        f"warehouse.raw_wms.{table}",
        {name: name for name in columns},
    )
    for table, columns in {
        "stock_movements": ("id", "product_id", "location_id", "kind", "quantity", "moved_at"),
        "locations": ("id", "name", "country"),
    }.items()
)
"""The two instances of one mapped task."""


def dag_run(tries: Sequence[tuple[Load, RunState]], ended_at: datetime) -> Iterator[RunEvent]:
    """Gives the events of one run of a DAG with one task. A load that is listed twice is retried."""
    loads = list(dict.fromkeys(load.table for load, _ in tries))
    job = Job("airflow", tries[0][0].task.partition(".")[0], _job_type("DAG"))
    run = Run(_uuid(job.name, ended_at))
    parent = parent_run.ParentRunFacet(parent_run.Run(run.runId), parent_run.Job(job.namespace, job.name))
    at = ended_at - 2 * MINUTE * len(tries)
    yield RunEvent(eventType=RunState.START, eventTime=at.isoformat(), run=run, job=job)
    for number, (load, outcome) in enumerate(tries, 1):
        instance = {"try_number": sum(one.table == load.table for one, _ in tries[:number])}
        instance |= {"map_index": loads.index(load.table)} if len(loads) > 1 else {}
        facets: dict[str, Any] = {"parent": parent, "airflow": {"taskInstance": instance}}
        at += 2 * MINUTE
        yield from _task_run(load, Run(_uuid(load.task, at), facets), at, outcome)
    outcomes = {load.table: outcome for load, outcome in tries}.values()
    end = RunState.FAIL if RunState.FAIL in outcomes else RunState.COMPLETE
    yield RunEvent(eventType=end, eventTime=ended_at.isoformat(), run=run, job=job)


def _uuid(job: str, at: datetime) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{job}/{at}"))


def _job_type(type_: str) -> dict[str, Any]:
    return {"jobType": job_type_job.JobTypeJobFacet("BATCH", "AIRFLOW", type_)}


def _task_run(load: Load, run: Run, ended_at: datetime, outcome: RunState) -> Iterator[RunEvent]:
    """Gives an attempt's two events. As with many Airflow operators, only a completed one names its datasets."""
    documentation = documentation_job.DocumentationJobFacet(load.description)
    job = Job("airflow", load.task, {**_job_type("TASK"), "documentation": documentation})
    yield RunEvent(eventType=RunState.START, eventTime=(ended_at - MINUTE).isoformat(), run=run, job=job)
    end = RunEvent(eventType=outcome, eventTime=ended_at.isoformat(), run=run, job=job)
    if outcome == RunState.COMPLETE:
        file = load.file.format(day=ended_at.date())
        headings = [schema_dataset.SchemaDatasetFacetFields(name, "string") for name in load.columns.values()]
        copied = [lineage.Transformation("DIRECT", "IDENTITY")]
        fields = {
            column: lineage.Fields([lineage.InputField(load.bucket, file, heading, copied)])
            for column, heading in load.columns.items()
        }
        end.inputs = [InputDataset(load.bucket, file, facets={"schema": schema_dataset.SchemaDatasetFacet(headings)})]
        end.outputs = [
            OutputDataset("duckdb", load.table, facets={"columnLineage": lineage.ColumnLineageDatasetFacet(fields)})
        ]
    yield end


def write_events(folder: Path) -> None:
    now = datetime.now(UTC).replace(microsecond=0)
    done, failed = RunState.COMPLETE, RunState.FAIL
    movements, locations = WMS_COPIES
    events = (
        *dag_run([(RATES, failed), (RATES, done)], now - timedelta(hours=1)),
        *dag_run([(PAYMENTS, done)], now - timedelta(days=3)),
        *dag_run([(PAYMENTS, failed), (PAYMENTS, failed)], now - timedelta(hours=2)),
        *dag_run([(locations, done), (movements, done)], now - timedelta(hours=25)),
        *dag_run([(movements, failed), (locations, done), (movements, done)], now - timedelta(hours=1)),
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "events.jsonl").write_text("".join(f"{Serde.to_json(event)}\n" for event in events), encoding="utf-8")


if __name__ == "__main__":
    write_events(Path(sys.argv[1]))
