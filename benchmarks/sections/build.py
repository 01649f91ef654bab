"""Time, memory and disk of a build, beside colibri's."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from benchmarks.report import JUDGED, Row, at_most, ratio, seconds, size, table, verdict
from benchmarks.tools import disk_bytes
from benchmarks.trial import Trial

GROWTH = 1.2
"""How much faster than the project its cost may grow."""


def build_tables(trials: Sequence[Trial]) -> Iterator[str]:
    ours = ("Cold", "Rebuild", "Peak PSS", "Peak RSS", "Site")
    yield table("Build", ("Project", "Runs", *ours, "colibri", "Its RSS", "Its site"), map(_figures, trials))
    rows = [_sameness(trial) for trial in trials]
    rows += [row for small, large in pairwise(trials) for row in _growth(small, large)]
    yield table("Build targets", ("Measure", "Project", *JUDGED), rows)


def _figures(trial: Trial) -> Row:
    memory, race = trial.memory, trial.race
    return (
        *(trial.name, str(trial.runs), seconds(race.cold), seconds(race.rebuild)),
        *(size(memory.pss) if memory.pss else "", size(memory.rss), size(disk_bytes(trial.site))),
        *(seconds(race.colibri), size(race.colibri_rss), size(disk_bytes(trial.colibri_site))),
    )


def _sameness(trial: Trial) -> Row:
    return (
        "Rebuilt files unlike a cold build's",
        trial.name,
        f"{trial.stale_files:,}",
        "0",
        verdict(not trial.stale_files),
    )


def _growth(small: Trial, large: Trial) -> Iterator[Row]:
    name, limit = f"{large.models:,} ÷ {small.name}", GROWTH * large.models / max(1, small.models)
    yield "Growth of time", name, *at_most(large.race.cold / small.race.cold, limit, ratio)
    yield "Growth of disk", name, *at_most(disk_bytes(large.site) / disk_bytes(small.site), limit, ratio)
