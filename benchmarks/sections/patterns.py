"""How well wrong rows and values are told from usual ones, on simulated nights."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from benchmarks.report import JUDGED, percent, table, verdict
from benchmarks.synthetic.nights import FAULTS, Night, Table, with_fault
from catalog.enrich.history.files import FORMAT, MeasureFile, ProfileFile
from catalog.enrich.history.rollup import Rollup
from catalog.enrich.patterns import pattern_of
from catalog.model.history import FEWEST_RUNS, Anomaly
from catalog.model.measures import Measures

_FIRST_SEED = 100_000
"""The rule was tuned on seeds below 10,000."""
_TRIALS = 600
_NIGHTS = 70
_ERRATIC = (0.15, 0.25)
_HISTORIES = {
    "After 5 to 10 nights": (range(5, 11), 1),
    "The same, by its third night": (range(5, 11), 3),
    "After 11 to 70 nights": (range(11, 71), 1),
}


def recorded(nights: Iterable[Night], rollup: Rollup) -> Rollup:
    files: list[ProfileFile | MeasureFile] = []
    for night in nights:
        one = night.sample
        distinct = {name: count for name, count in zip(one.nulls, one.distinct, strict=False) if count is not None}
        files += [ProfileFile(FORMAT, one.at, {"t": (one.rows, one.nulls)}, {"t": distinct})]
        files += [MeasureFile(FORMAT, one.at, {"t": night.measures})]
    rollup.add(files)
    return rollup


def anomalies(rollup: Rollup, kind: str = "") -> tuple[Anomaly, ...]:
    """Judges the last night by what the history keeps. With a kind, series that cannot show it are skipped."""
    counts, samples, measured = rollup.sizes.counted["t"], rollup.sizes.samples["t"], rollup.measured.series["t"]
    if kind == "rows":
        # The first measures tell whether the table holds one day.
        found = pattern_of([counts], (), measured[:FEWEST_RUNS])
    elif kind in ("nulls", "categories", "duplicates"):
        found = pattern_of([], samples)
    else:
        found = pattern_of([] if kind else [counts], () if kind else samples, measured)
    return found.anomalies if found else ()


def _copy(rollup: Rollup) -> Rollup:
    copy = Rollup.empty()
    copy.sizes.counted["t"], copy.sizes.samples["t"] = list(rollup.sizes.counted["t"]), list(rollup.sizes.samples["t"])
    copy.measured.series["t"] = list(rollup.measured.series["t"])
    return copy


def caught(seeds: range, lengths: Sequence[int], nights: int = 1) -> Counter[str]:
    """Counts the tables in which each fault is reported, as its own kind, once it has lasted this many nights."""
    found = Counter[str]()
    for seed in seeds:
        length = random.Random(-seed).choice(lengths)
        run = list(islice(Table(seed).nights(2 * length + nights), length + nights))
        good = recorded(run[:length], Rollup.empty())
        for fault, kind in FAULTS.items():
            history = recorded((with_fault(fault, one, run[length - 1]) for one in run[length:]), _copy(good))
            found[fault] += any(one.kind == kind for one in anomalies(history, kind))
    return found


def false_alarms(tables: Iterable[Table], nights: int, *, has_values: bool = True) -> tuple[int, int]:
    """Counts the nights on which a healthy table has any anomaly, and all the nights from each table's sixth."""
    alarms: list[bool] = []
    for one in tables:
        rollup = Rollup.empty()
        run = (night if has_values else Night(night.sample, Measures()) for night in one.nights(nights))
        alarms += [bool(anomalies(recorded([night], rollup))) for night in run][FEWEST_RUNS:]
    return sum(alarms), len(alarms)


def pattern_tables() -> Iterator[str]:
    seeds = range(_FIRST_SEED, _FIRST_SEED + _TRIALS)
    counts = [caught(seeds, *history) for history in _HISTORIES.values()]
    shares = {fault: [count[fault] / _TRIALS for count in counts] for fault in FAULTS}
    rows = [(fault, *map(percent, own), "≥ 95%", verdict(min(own) >= 0.95)) for fault, own in shares.items()]
    yield table("Faults caught, on their first night", ("Fault", *_HISTORIES, *JUDGED[1:]), rows)
    many = range(_FIRST_SEED, _FIRST_SEED + 2 * _TRIALS)
    healthy = {
        "9 columns": (map(Table, seeds[:20]), _NIGHTS, True),
        "9 columns, the first 10 nights": (map(Table, many), 10, True),
        "The same, without --values": (map(Table, many), 10, False),
        "200 columns": ((Table(seed, width=200) for seed in seeds[20:40]), _NIGHTS, True),
        "Erratic: rows deviate by 15% or 25%": ((Table(seed, noises=_ERRATIC) for seed in seeds[:30]), _NIGHTS, True),
    }
    rows = []
    for name, (tables, nights, has_values) in healthy.items():
        alarms, total = false_alarms(tables, nights, has_values=has_values)
        rows.append(
            (name, f"{total:,}", str(alarms), f"{1000 * alarms / total:.2f}", "< 1", verdict(1000 * alarms < total))
        )
    yield table("False alarms in 1,000 nights, all kinds together", ("Tables", "Nights", "Alarms", *JUDGED), rows)
