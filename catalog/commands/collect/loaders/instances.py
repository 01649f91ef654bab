"""Tells the instances of a mapped task from its retries, and groups the instances by what they write.

Airflow gives every instance and every retry the same job name. A batch is all the runs of a job under one parent run.
In a batch, a retry has the map index of the try before it or, where events give none, its datasets. From one batch to
the next an index can mean another table, so what an instance writes says which it is.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from catalog.commands.collect.loaders.run import Run, last_ended, runs_naming_datasets
from catalog.model.results import LONG_AGO

_Tries = list[Run]
"""One instance in one batch. The oldest try is first."""
_Batch = list[_Tries]
_Outputs = frozenset[str]
_MOST_COMPARED = 20


class JobPart(NamedTuple):
    """A job, or those of its instances that write the same datasets."""

    runs: list[Run]
    lineage_runs: list[Run]
    """The runs that say what it reads and writes now."""
    outcome_run: Run | None
    """The run that gives it its status."""
    outputs: _Outputs = frozenset()


def job_parts(runs: list[Run], all_runs: Mapping[str, Run]) -> list[JobPart]:
    """Splits one job's runs. `all_runs` has every job's, by id."""
    by_batch: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.order):
        by_batch.setdefault(run.batch_id, []).append(run)
    batches = sorted(map(_instances, by_batch.values()), key=_order)
    if all(len(batch) == 1 for batch in batches):
        return [JobPart(runs, runs_naming_datasets(runs), last_ended(runs))]
    groups = _by_outputs(batches)
    history: dict[_Outputs, list[_Batch]] = {}
    for group in groups:
        for outputs, batch in group.items():
            history.setdefault(outputs, []).append(batch)
    current = {outputs for group in groups[_last_complete_batch(batches, all_runs) :] for outputs in group}
    return [_part(outputs, sorted(history[outputs], key=_order), all_runs) for outputs in sorted(current, key=sorted)]


def _order(batch: _Batch) -> tuple[datetime, str]:
    return max(tries[-1].order for tries in batch)


def _instances(runs: list[Run]) -> _Batch:
    """Splits a batch's runs, which are in order."""
    indexed: dict[int | None, _Tries] = {}
    others: _Batch = []
    by_dataset: dict[str, _Batch] = {}
    for run in runs:
        if run.map_index is not None or run.is_plain_task:
            indexed.setdefault(run.map_index, []).append(run)
            continue
        named = run.inputs | run.outputs
        known = [by_dataset.get(id_, []) for id_ in sorted(named)]
        # Its rarest dataset leaves the fewest to compare with. A try that named nothing may be any run's first.
        candidates = [*min(filter(None, known), key=len, default=[])[-_MOST_COMPARED:], *others[-1:]]
        if (tries := next((one for one in candidates if _is_retry(run, one[-1])), None)) is None:
            others.append(tries := [])
        tries.append(run)
        for id_ in named:
            by_dataset.setdefault(id_, []).append(tries)
    return [*indexed.values(), *others]


def _is_retry(run: Run, earlier: Run) -> bool:
    """A try that failed may have named only some of its datasets, or none."""
    pairs = (run.inputs, earlier.inputs), (run.outputs, earlier.outputs)
    # Two runs that were going at once are not tries of one instance.
    overlaps = LONG_AGO < run.started_at < earlier.ended_at
    return not overlaps and all(now <= before or before <= now for now, before in pairs)


def _written(tries: _Tries) -> _Outputs:
    return frozenset().union(*(run.outputs for run in tries))


def _by_outputs(batches: list[_Batch]) -> list[dict[_Outputs, _Batch]]:
    """Groups each batch's instances. One that names no outputs, as a failure may not, has those that it had before."""
    groups: list[dict[_Outputs, _Batch]] = []
    by_index: dict[int | None, _Outputs] = {}
    before: set[_Outputs] = set()
    for batch in batches:
        named = set(filter(None, map(_written, batch)))
        unwritten = before - named
        group: dict[_Outputs, _Batch] = {}
        for tries in batch:
            index = tries[0].map_index
            if outputs := _written(tries):
                by_index[index] = outputs
                possible = {outputs}
            elif index is not None and index in by_index and (by_index[index] in unwritten or not unwritten):
                possible = {by_index[index]}
            else:
                possible = unwritten or (named if len(named) == 1 else {outputs})
            for one in possible:
                group.setdefault(one, []).append(tries)
        before = set(filter(None, group)) | (unwritten if len(group) < len(before) else set())
        groups.append(group)
    return groups


def _last_complete_batch(batches: list[_Batch], all_runs: Mapping[str, Run]) -> int:
    """Finds the newest batch in which no instance is still to come. One that is still going may lack some."""
    for at in range(len(batches) - 1, 0, -1):
        parent = all_runs.get(batches[at][0][0].batch_id)
        has_succeeded = parent and parent.has_ended and not parent.has_failed
        if has_succeeded or len(batches[at]) >= len(batches[at - 1]):
            return at
    return 0


def _part(outputs: _Outputs, batches: list[_Batch], all_runs: Mapping[str, Run]) -> JobPart:
    """It has failed if any of its instances has, at its last try."""
    start = _last_complete_batch(batches, all_runs)
    while start and not all(map(last_ended, batches[start])):
        start -= 1
    ended = [run for batch in batches[start:] for tries in batch if (run := last_ended(tries))]
    runs = [run for batch in batches for tries in batch for run in tries]
    recent = [run for batch in batches[start:] for tries in batch for run in runs_naming_datasets(tries)]
    described = {run.id: run for run in (*recent, *runs_naming_datasets(runs))}
    outcome_run = max(ended, key=lambda run: (run.has_failed, run.ended_at, run.id), default=None)
    return JobPart(runs, list(described.values()) or ended, outcome_run, outputs)
