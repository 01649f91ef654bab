"""Merges each run's events, and finds what each job did last. Events may come in any order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import msgspec

from catalog.commands.collect.loaders.events import Event, Parent
from catalog.model.outside import LastRun
from catalog.model.results import LONG_AGO

Key = tuple[str, str]
"""A namespace and a name."""

_DECODER = msgspec.msgpack.Decoder(Event)


class _Spooled(NamedTuple):
    at: datetime
    offset: int
    size: int


@dataclass(slots=True)
class _Run:
    id: str
    events: list[_Spooled] = field(default_factory=list)
    names_datasets: bool = False
    parent: Parent | None = None
    started_at: datetime = LONG_AGO
    completed_at: datetime = LONG_AGO
    failed_at: datetime = LONG_AGO

    @property
    def has_failed(self) -> bool:
        # Spark can follow a FAIL with a COMPLETE, so only a new start puts a failure right.
        return self.failed_at > LONG_AGO and not self.failed_at < self.started_at <= self.completed_at

    @property
    def ended_at(self) -> datetime:
        return self.failed_at if self.has_failed else self.completed_at


class Latest(NamedTuple):
    events: list[Event]
    """Those that say what a job reads and writes now, or what a dataset is. The oldest is first."""
    last_run: LastRun | None = None


@contextmanager
def latest_runs(events: Iterable[Event]) -> Iterator[Callable[[], Iterator[Latest]]]:
    """Gives a way to go through the latest about each job and dataset. Events wait in a temporary file."""
    with TemporaryFile() as spool:
        jobs: dict[Key, dict[str, _Run]] = {}
        datasets: dict[Key, list[_Spooled]] = {}
        for event in events:
            spooled = _Spooled(event.at, spool.tell(), spool.write(msgspec.msgpack.encode(event)))
            if event.job:
                runs = jobs.setdefault(event.job.key, {})
                id_ = event.run.run_id if event.run else event.event_time
                _add(runs.setdefault(id_, _Run(id_)), event, spooled)
            elif event.dataset:
                datasets.setdefault(event.dataset.key, []).append(spooled)
        ended = {key: run for key, runs in jobs.items() if (run := _last_ended(runs.values()))}
        wanted: list[tuple[list[_Spooled], LastRun | None]] = [(found, None) for found in datasets.values()]
        for key, runs in jobs.items():
            if found := [one for run in _describing(runs.values()) for one in run.events]:
                wanted.append((found, _outcome(key, runs.values(), ended)))
        wanted.sort(key=lambda one: max(one[0]))
        yield lambda: (Latest(_read(spool, found), last_run) for found, last_run in wanted)


def _add(run: _Run, event: Event, spooled: _Spooled) -> None:
    run.events.append(spooled)
    run.names_datasets |= bool(event.inputs or event.outputs)
    if event.run:
        run.parent = run.parent or (event.run.facets.parent if event.run.facets else None)
        match (event.event_type or "").upper():
            case "START":
                run.started_at = max(run.started_at, spooled.at)
            case "COMPLETE":
                run.completed_at = max(run.completed_at, spooled.at)
            case "FAIL" | "ABORT":
                run.failed_at = max(run.failed_at, spooled.at)


def _read(spool: IO[bytes], wanted: list[_Spooled]) -> list[Event]:
    events = []
    for one in sorted(wanted):
        spool.seek(one.offset)
        events.append(_DECODER.decode(spool.read(one.size)))
    return events


def _last_ended(runs: Iterable[_Run]) -> _Run | None:
    ended = (run for run in runs if run.ended_at > LONG_AGO)
    return max(ended, key=lambda run: (run.ended_at, run.has_failed), default=None)


def _describing(runs: Iterable[_Run]) -> list[_Run]:
    """Gives the latest run that names datasets. As one that fails may not name all, also the last to complete."""
    named = sorted((run for run in runs if run.names_datasets), key=lambda run: (max(run.events).at, run.id))
    completed = [run for run in named if run.ended_at > LONG_AGO and not run.has_failed]
    return list({run.id: run for run in (*completed[-1:], *named[-1:])}.values())


def _outcome(key: Key, runs: Iterable[_Run], ended: dict[Key, _Run]) -> LastRun | None:
    """Gives a job's last outcome. If what starts it has failed since, it was skipped, or else cut short."""
    if not (own := ended.get(key)):
        return None
    run, seen = own, {key}
    while not own.has_failed and (link := run.parent) and link.job and link.run and link.job.key not in seen:
        seen.add(link.job.key)
        if not (parent := ended.get(link.job.key)):
            break
        if parent.has_failed and parent.id != link.run.run_id and parent.ended_at > own.ended_at:
            has_begun = any(one.started_at > own.ended_at for one in runs)
            return LastRun("error" if has_begun else "skipped", parent.ended_at.astimezone(UTC))
        run = parent
    return LastRun("error" if own.has_failed else "success", own.ended_at.astimezone(UTC))
