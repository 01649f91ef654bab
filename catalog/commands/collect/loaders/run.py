"""One run of a job, merged from its events."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from catalog.commands.collect.loaders.events import Event, Parent
from catalog.model.results import LONG_AGO

Key = tuple[str, str]
"""A namespace and a name."""


class Spooled(NamedTuple):
    """Where an event waits in the temporary file."""

    at: datetime
    offset: int
    size: int


@dataclass(slots=True)
class Run:
    id: str
    events: list[Spooled] = field(default_factory=list)
    inputs: frozenset[str] = frozenset()
    outputs: frozenset[str] = frozenset()
    """Both hold the ids of datasets."""
    parent: Parent | None = None
    map_index: int | None = None
    """Airflow's number for an instance of a mapped task. Some versions give any other task -1."""
    is_plain_task: bool = False
    """Airflow describes it and gives no map index, so the other runs in its batch are its retries."""
    started_at: datetime = LONG_AGO
    completed_at: datetime = LONG_AGO
    failed_at: datetime = LONG_AGO

    def add(self, event: Event, spooled: Spooled) -> None:
        self.events.append(spooled)
        if not event.run:
            return
        if facets := event.run.facets:
            self.parent = self.parent or facets.parent
            self.map_index = facets.map_index if self.map_index is None else self.map_index
            if self.map_index is None and facets.airflow and facets.airflow.task_instance:
                self.is_plain_task = True
        match (event.event_type or "").upper():
            case "START":
                self.started_at = max(self.started_at, spooled.at)
            case "COMPLETE":
                self.completed_at = max(self.completed_at, spooled.at)
            case "FAIL" | "ABORT":
                self.failed_at = max(self.failed_at, spooled.at)

    @property
    def has_failed(self) -> bool:
        # Spark can follow a FAIL with a COMPLETE, so only a later START and COMPLETE clear a failure.
        return self.failed_at > LONG_AGO and not self.failed_at < self.started_at <= self.completed_at

    @property
    def ended_at(self) -> datetime:
        return self.failed_at if self.has_failed else self.completed_at

    @property
    def has_ended(self) -> bool:
        return self.ended_at > LONG_AGO

    @property
    def order(self) -> tuple[datetime, str]:
        return max(self.events).at, self.id

    @property
    def batch_id(self) -> str:
        """The run that started this one and its siblings, such as a DAG's. Its own id if there is none."""
        # Spark jobs that a mapped task starts each have their own parent, and share only the root.
        parent = self.parent and (
            (self.map_index is None and not self.is_plain_task and self.parent.root) or self.parent
        )
        return parent.run.run_id if parent and parent.run else self.id


def last_ended(runs: list[Run]) -> Run | None:
    return max((run for run in runs if run.has_ended), key=lambda run: (run.ended_at, run.has_failed), default=None)


def runs_naming_datasets(runs: list[Run]) -> list[Run]:
    """Gives the latest run that names datasets, and the latest that completed, as a failed run may omit some."""
    named = sorted((run for run in runs if run.inputs or run.outputs), key=lambda run: run.order)
    completed = [run for run in named if run.has_ended and not run.has_failed]
    return list({run.id: run for run in (*completed[-1:], *named[-1:])}.values())
