"""A year of hourly runs, for measuring what a long history adds to a build."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from catalog.enrich.history import recordings
from catalog.enrich.history.archive import Archive, Record
from catalog.enrich.history.files import CatalogFile, RunFile, StoredResult
from catalog.model.history import RECENT_RUNS
from catalog.read import read_catalog
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

_HOUR = 3_600_000
_RESULTS_IN_OLD_RUNS = 40


def write_year(artifacts: Path, place: Path, runs: int = 8_760) -> None:
    """Record `runs` hourly runs, and a daily catalog.json, that lead up to the artifacts' own. Theirs is left out.

    Only the latest runs cover the whole project, which makes this quick. A build costs the same as if all did: it lists
    every file but reads only the roll-up, which keeps the latest runs of each node and test.
    """
    catalog = read_catalog(Setup(Settings(inputs=(str(artifacts),))))
    for recording in recordings(catalog, str(place), Reporter()):
        archive = Archive(recording.archive.place, Reporter())
        for record in recording.new:
            archive.add(_earlier(record, runs))
        archive.refresh()
        archive.save()


def _earlier(record: Record, runs: int) -> Iterator[Record]:
    chance = random.Random(1)
    if isinstance(record, RunFile):
        for hours in range(runs, 0, -1):
            at = record.at - hours * _HOUR
            entries = islice(record.results.items(), None if hours <= RECENT_RUNS else _RESULTS_IN_OLD_RUNS)
            results = {id_: _varied(entry, at, chance) for id_, entry in entries}
            yield replace(record, invocation_id=f"hour-{hours}", at=at, results=results)
    elif isinstance(record, CatalogFile):
        yield from (replace(record, at=record.at - hours * _HOUR) for hours in range(24, runs + 1, 24))
    else:
        yield record


def _varied(entry: StoredResult, at: int, chance: random.Random) -> StoredResult:
    seconds = round(chance.uniform(0.1, 60), 3)
    if entry.status == "success":
        return StoredResult("success", at, seconds, chance.randrange(1_000_000))
    return StoredResult("fail", at, seconds, 3) if chance.random() < 0.01 else StoredResult("pass", at, seconds, 0)
