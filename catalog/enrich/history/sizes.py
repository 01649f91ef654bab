"""Tables' sizes and nulls over time. They reach further back than results do, to show weeks and month-ends."""

from collections.abc import Callable, Container, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import TypeVar

from catalog.enrich.history.files import CatalogFile, ProfileFile, RunFile, stamp
from catalog.model.history import DAY, RECENT_RUNS, Point, Sample
from catalog.support.frozen import Frozen

T = TypeVar("T")
Counts = list[tuple[int, int]]

_DAYS_OF_ROWS = 70
_DAYS_OF_NULLS = 14
_RECENT_SAMPLES = 12


class Sizes(Frozen, frozen=True):
    """A part of the roll-up, by id. Its fields are updated in place."""

    written: dict[str, Counts] = {}
    """(time, rows) of each day's last build."""
    listed: dict[str, Counts] = {}
    """The same from catalog.json."""
    counted: dict[str, Counts] = {}
    """The same from profiles, with all of the recent ones."""
    samples: dict[str, list[Sample]] = {}
    partial_at: dict[str, int] = {}
    """When a model last wrote only some of its rows. What it wrote until then is not its size."""

    def add(self, file: RunFile | CatalogFile | ProfileFile) -> None:
        if isinstance(file, RunFile):
            partial = set(file.incremental)
            for id_ in partial:
                self.partial_at[id_] = max(file.at, self.partial_at.get(id_, 0))
            for id_, entry in file.results.items():
                if entry.status == "success" and entry.count is not None and id_ not in partial:
                    self.written.setdefault(id_, []).append((file.at, entry.count))
        elif isinstance(file, CatalogFile):
            for id_, rows in file.row_counts.items():
                self.listed.setdefault(id_, []).append((file.at, rows))
        else:
            for id_, (rows, nulls) in file.tables.items():
                self.counted.setdefault(id_, []).append((file.at, rows))
                self.samples.setdefault(id_, []).append(Sample(file.at, rows, nulls))

    def trim(self) -> None:
        for series, recent in ((self.written, 1), (self.listed, 1), (self.counted, RECENT_RUNS)):
            for id_, counts in series.items():
                series[id_] = _thinned(sorted(set(counts)), itemgetter(0), recent, _DAYS_OF_ROWS)
        in_time = attrgetter("at")
        for id_, samples in self.samples.items():
            self.samples[id_] = _thinned(sorted(samples, key=in_time), in_time, _RECENT_SAMPLES, _DAYS_OF_NULLS)

    def forget(self, stamps: Container[str]) -> None:
        """Drops what came from the runs and catalogs of these times."""
        for series in (self.written, self.listed):
            gone = {at for at in {at for counts in series.values() for at, _ in counts} if stamp(at) in stamps}
            for id_ in list(series) if gone else ():
                series[id_] = [count for count in series[id_] if count[0] not in gone]
                if not series[id_]:
                    del series[id_]

    def series(self, id_: str, builds: Sequence[Point], listings: Sequence[Point], is_whole: bool) -> Iterator[Counts]:
        """Gives each series of a table's size, with its recent points. Only a table built whole has one of builds."""
        yield self.counted.get(id_, [])
        yield _joined(self.listed.get(id_, []), listings)
        if is_whole:
            since = self.partial_at.get(id_, -1)
            yield [count for count in _joined(self.written.get(id_, []), builds) if count[0] > since]


def _joined(daily: Counts, points: Sequence[Point]) -> Counts:
    recent = ((point.run_at, point.count) for point in points if point.status == "success" and point.count is not None)
    return sorted({*daily, *recent})


def _thinned(items: list[T], time_of: Callable[[T], int], recent: int, days: int) -> list[T]:
    """Keeps the recent items, and the last one of each of the latest days that have any."""
    last_of_day = {time_of(item) // DAY: index for index, item in enumerate(items)}
    kept = {*list(last_of_day.values())[-days:], *range(len(items))[-recent:]}
    return [items[index] for index in sorted(kept)]
