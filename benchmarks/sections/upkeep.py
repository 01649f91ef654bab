"""What a catalog costs to keep up: the files that a small change rewrites, and the time that a long history adds."""

from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.edits import change_description, run_again
from benchmarks.history import write_year
from benchmarks.report import JUDGED, Row, at_most, percent, seconds, table
from benchmarks.tools import SITE, build, differing, digests, emptied
from benchmarks.trial import Trial, nearest

_MODELS = 1_000
"""The size that these targets are set for. The project nearest to it is measured."""


def change_tables(trials: Sequence[Trial]) -> Iterator[str]:
    trial = nearest(trials, _MODELS)
    before, folder = digests(trial.site), trial.folder / "changed"
    edits = {"One description": change_description, "A new run with the same outcomes": run_again}
    rows: list[Row] = []
    for name, edit in edits.items():
        build(edit(trial.artifacts, emptied(folder) / "artifacts"), folder)
        after = digests(folder / SITE)
        changed = len(differing(before, after))
        judged = at_most(changed / len(after), 0.05 if trial.models == _MODELS else None, percent)
        rows.append((name, trial.name, f"{changed:,} of {len(after):,}", *judged))
    yield table("Files that change", ("Change", "Project", "Files", *JUDGED), rows)


def history_tables(trials: Sequence[Trial]) -> Iterator[str]:
    trial = nearest(trials, _MODELS)
    rounds = [_without_and_with_history(trial) for _ in range(trial.runs)]
    plain, long = map(median, zip(*rounds, strict=True))
    judged = at_most(long / plain - 1, 0.3 if trial.models == _MODELS else None, percent)
    headers = ("Project", "Without", "With", "Added", *JUDGED[1:])
    yield table("A year of hourly runs", headers, [(trial.name, seconds(plain), seconds(long), *judged)])


def _without_and_with_history(trial: Trial) -> tuple[float, float]:
    """The year is written afresh, so that every timed build has a new run to record."""
    folder, place = trial.folder / "with-history", emptied(trial.folder / "history")
    write_year(trial.artifacts, place)
    plain = build(trial.artifacts, emptied(folder))
    return plain.seconds, build(trial.artifacts, emptied(folder), "--history", place).seconds
