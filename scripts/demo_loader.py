"""Writes the OpenLineage events of the demo's made-up Airflow, with dates relative to now, into the folder given."""

import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as lineage
from openlineage.client.facet_v2 import documentation_job, job_type_job, schema_dataset
from openlineage.client.serde import Serde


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


def run_of(load: Load, ended_at: datetime, outcome: RunState = RunState.COMPLETE) -> Iterator[RunEvent]:
    """Gives a run's two events. As in Airflow, only the one that says it completed names the datasets."""
    run = Run(str(uuid.uuid5(uuid.NAMESPACE_URL, f"{load.task}/{ended_at}")))
    job = Job(
        "airflow",
        load.task,
        {
            "jobType": job_type_job.JobTypeJobFacet("BATCH", "AIRFLOW", "TASK"),
            "documentation": documentation_job.DocumentationJobFacet(load.description),
        },
    )
    yield RunEvent(eventType=RunState.START, eventTime=(ended_at - timedelta(minutes=1)).isoformat(), run=run, job=job)
    end = RunEvent(eventType=outcome, eventTime=ended_at.isoformat(), run=run, job=job)
    if outcome == RunState.COMPLETE:
        headings = [schema_dataset.SchemaDatasetFacetFields(name, "string") for name in load.columns.values()]
        copied = [lineage.Transformation("DIRECT", "IDENTITY")]
        fields = {
            column: lineage.Fields([lineage.InputField(load.bucket, load.file, heading, copied)])
            for column, heading in load.columns.items()
        }
        end.inputs = [
            InputDataset(load.bucket, load.file, facets={"schema": schema_dataset.SchemaDatasetFacet(headings)})
        ]
        end.outputs = [
            OutputDataset("duckdb", load.table, facets={"columnLineage": lineage.ColumnLineageDatasetFacet(fields)})
        ]
    yield end


def write_events(folder: Path) -> None:
    now = datetime.now(UTC).replace(microsecond=0)
    events = (
        *run_of(RATES, now - timedelta(hours=1)),
        *run_of(PAYMENTS, now - timedelta(days=3)),
        *run_of(PAYMENTS, now - timedelta(hours=2), RunState.FAIL),
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "events.jsonl").write_text("".join(f"{Serde.to_json(event)}\n" for event in events), encoding="utf-8")


if __name__ == "__main__":
    write_events(Path(sys.argv[1]))
