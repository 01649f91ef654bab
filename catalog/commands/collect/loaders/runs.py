"""Merges each run's events, and finds what each job did last. Events may come in any order."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC
from functools import cache
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import msgspec

from catalog.commands.collect.loaders.events import Dataset, Event
from catalog.commands.collect.loaders.instances import JobPart, job_parts
from catalog.commands.collect.loaders.naming import dataset_node
from catalog.commands.collect.loaders.run import Key, Run, Spooled, last_ended
from catalog.model.outside import UNKNOWN_OUTPUT, LastRun

_DECODER = msgspec.msgpack.Decoder(Event)


class Latest(NamedTuple):
    events: list[Event]
    """Those that say what a job reads and writes now, or what a dataset is. The oldest is first."""
    last_run: LastRun | None = None
    instance: str = ""
    """What tells it from the other instances of a mapped task."""


@contextmanager
def latest_runs(events: Iterable[Event | None]) -> Iterator[Callable[[], Iterator[Latest]]]:
    """Gives a function that iterates over the newest events of each job and dataset. None is a damaged event."""
    with TemporaryFile() as spool:
        jobs = _Jobs()
        datasets: dict[Key, list[Spooled]] = {}
        for event in events:
            if event is None:
                jobs.has_lost_events = True
                continue
            spooled = Spooled(event.at, spool.tell(), spool.write(msgspec.msgpack.encode(event)))
            if event.job:
                jobs.add(event.job.key, event, spooled)
            elif event.dataset:
                datasets.setdefault(event.dataset.key, []).append(spooled)
        wanted = [*((found, None, "") for found in datasets.values()), *jobs.latest()]
        wanted.sort(key=lambda one: (max(one[0]), one[2]))
        yield lambda: (Latest(_read(spool, found), last_run, instance) for found, last_run, instance in wanted)


def _read(spool: IO[bytes], wanted: list[Spooled]) -> list[Event]:
    events = []
    for one in sorted(wanted):
        spool.seek(one.offset)
        events.append(_DECODER.decode(spool.read(one.size)))
    return events


class _Jobs:
    def __init__(self) -> None:
        self.has_lost_events = False
        self._runs: dict[Key, dict[str, Run]] = {}
        self._by_id: dict[str, Run] = {}
        self._node = cache(dataset_node)
        self._names: dict[str, str] = {}
        # Most runs name the same datasets as the one before, so they share one set.
        self._shared = cache(lambda ids: ids)
        self._last_ended = cache(self._find_last_ended)

    def add(self, key: Key, event: Event, spooled: Spooled) -> None:
        id_ = event.run.run_id if event.run else event.event_time
        run = self._by_id[id_] = self._runs.setdefault(key, {}).setdefault(id_, Run(id_))
        run.add(event, spooled)
        run.inputs, run.outputs = self._with(run.inputs, event.inputs), self._with(run.outputs, event.outputs)

    def _with(self, ids: frozenset[str], datasets: tuple[Dataset, ...] | None) -> frozenset[str]:
        names = {
            (node := self._node(*one.key)).id: node.tables[0].name if node.tables else node.name
            for one in datasets or ()
        }
        self._names.update(names)
        shared: frozenset[str] = self._shared(ids.union(names))
        return shared

    def latest(self) -> Iterator[tuple[list[Spooled], LastRun | None, str]]:
        for key, runs in self._runs.items():
            parts = job_parts(list(runs.values()), self._by_id)
            for part, label in zip(parts, self._labels(parts), strict=True):
                is_known = len(parts) > 1 or any(run.inputs or run.outputs for run in part.lineage_runs)
                if is_known and (found := [one for run in part.lineage_runs for one in run.events]):
                    yield found, self._outcome(key, part), label

    def _labels(self, parts: list[JobPart]) -> list[str]:
        """Names each part of a job after the first dataset that it alone writes, as briefly as tells them apart."""
        if len(parts) == 1:
            return [""]
        writers = Counter(id_ for part in parts for id_ in part.outputs)
        firsts = [min(part.outputs, key=lambda id_: (writers[id_], id_), default="") for part in parts]
        short = [self._names.get(id_, UNKNOWN_OUTPUT) for id_ in firsts]
        counts = Counter(short)
        return [
            name if counts[name] == 1 else ", ".join(sorted(id_.split(".", 2)[2] for id_ in part.outputs)) or name
            for name, part in zip(short, parts, strict=True)
        ]

    def _find_last_ended(self, key: Key, map_index: int | None) -> Run | None:
        return last_ended([run for run in self._runs.get(key, {}).values() if map_index in (None, run.map_index)])

    def _outcome(self, key: Key, part: JobPart) -> LastRun | None:
        """Gives the last outcome. If its DAG or other parent has failed since, the job was skipped or interrupted."""
        if not (own := part.outcome_run):
            return None
        if own.has_failed:
            return LastRun("error", own.ended_at.astimezone(UTC))
        unfinished = [run for run in part.runs if not run.has_ended and run.started_at > own.ended_at]
        run, seen = own, {key}
        while (link := run.parent) and link.job and link.run and link.job.key not in seen:
            seen.add(link.job.key)
            started_by = self._by_id.get(link.run.run_id)
            if not (parent := self._last_ended(link.job.key, started_by.map_index if started_by else None)):
                break
            if parent.has_failed and parent.ended_at > own.ended_at:
                if parent.id != link.run.run_id:
                    has_begun = any(one.started_at > own.ended_at for one in part.runs)
                    return LastRun("error" if has_begun else "skipped", parent.ended_at.astimezone(UTC))
                if _has_unfinished_instance(part, own):
                    return LastRun("error", parent.ended_at.astimezone(UTC))
            run = parent
        # The event that was lost may be the one that says how the newer run ended.
        return None if unfinished and self.has_lost_events else LastRun("success", own.ended_at.astimezone(UTC))


def _has_unfinished_instance(part: JobPart, own: Run) -> bool:
    """Tells whether an instance started beside `own`, and none of its tries ended."""
    batch = [run for run in part.runs if run.batch_id == own.batch_id and run.map_index is not None]
    return bool({run.map_index for run in batch} - {run.map_index for run in batch if run.has_ended})
