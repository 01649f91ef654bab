"""The roll-up: all that a build needs from a history's files, in one file that can always be made again.

Adding files gives the same roll-up in any order, so late and concurrent records need no lock.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from typing import Self

from msgspec import field

from catalog.enrich.history.files import (
    FORMAT,
    CatalogFile,
    Columns,
    MeasureFile,
    ProfileFile,
    RunFile,
    Versioned,
    stamp,
    stamp_in,
)
from catalog.enrich.history.measured import Measured
from catalog.enrich.history.sizes import Sizes
from catalog.model.columns import without_enum_labels
from catalog.model.history import RECENT_RUNS, ColumnChange, History, Point
from catalog.model.results import FAILURES

NAME = f"rollup-{FORMAT}.json.gz"
REVISION = 3
"""Goes up when the roll-up gains a part. An earlier one lacks it for the files already counted, so it is made again."""
_LONGEST_STREAK = 500
_RUNS_BETWEEN_TRIMS = 100
_in_time = attrgetter("at", "run_at", "status")


class Rollup(Versioned, frozen=True):
    """Sums up a history, so that a build need not read every run. Its fields are updated in place."""

    revision: int = 0
    files: dict[str, int] = {}
    """The size of every file that is counted in it."""
    results: dict[str, list[Point]] = {}
    row_counts: dict[str, list[Point]] = {}
    sightings: list[tuple[int, str]] = []
    """When each catalog.json was made, and the name of its schema file."""
    replayed: list[tuple[int, str]] = []
    """The sightings that `columns` and `column_changes` follow from."""
    columns: Columns = {}
    column_changes: dict[str, list[ColumnChange]] = {}
    sizes: Sizes = field(default_factory=Sizes)
    measured: Measured = field(default_factory=Measured)

    @classmethod
    def empty(cls) -> Self:
        return cls(FORMAT, REVISION)

    def add(self, files: Iterable[RunFile | CatalogFile | ProfileFile | MeasureFile]) -> None:
        touched: dict[str, set[str]] = {"results": set(), "row_counts": set()}
        number = 0
        for number, file in enumerate(files, 1):
            if isinstance(file, MeasureFile):
                self.measured.add(file)
            else:
                self.sizes.add(file)
            if isinstance(file, RunFile):
                for id_, entry in file.results.items():
                    point = Point(entry.at, file.at, entry.status, entry.seconds, entry.count, entry.field)
                    self.results.setdefault(id_, []).append(point)
                touched["results"].update(file.results)
            elif isinstance(file, CatalogFile):
                for id_, rows in file.row_counts.items():
                    self.row_counts.setdefault(id_, []).append(Point(file.at, file.at, "success", None, rows))
                touched["row_counts"].update(file.row_counts)
                self.sightings.append((file.at, file.schema))
            if number % _RUNS_BETWEEN_TRIMS == 0:
                self._trim(touched)
        if number:
            self._trim(touched)
        self.sightings.sort()

    def _trim(self, touched: dict[str, set[str]]) -> None:
        for series, ids in ((self.results, touched["results"]), (self.row_counts, touched["row_counts"])):
            for id_ in ids:
                series[id_] = worth_keeping(series[id_])
            ids.clear()
        self.sizes.trim()
        self.measured.trim()

    def log_columns(self, read_schema: Callable[[str], Columns]) -> None:
        """Bring the column log up to date. A late sighting means starting it again."""
        usable = (sighting for sighting in self.sightings if sighting[1] in self.files)
        changes = [next(same) for _, same in groupby(usable, key=lambda sighting: sighting[1])]
        if changes[: len(self.replayed)] != self.replayed:
            for state in (self.replayed, self.columns, self.column_changes):
                state.clear()
        for at, schema in changes[len(self.replayed) :]:
            # A table that is absent keeps its columns: a catalog.json may cover only part of a project.
            for id_, columns in read_schema(schema).items():
                if (before := self.columns.get(id_, columns)) != columns:
                    self.column_changes.setdefault(id_, []).extend(_differences(at, before, columns))
                self.columns[id_] = columns
            self.replayed.append((at, schema))

    def deciding_runs(self) -> set[int]:
        """Gives the runs that today's statuses rest on: each latest result, and where each present failure began."""
        history, runs = History(self.results), set()
        for id_, points in self.results.items():
            newest_first = points[::-1]
            deciding = [
                points[-1],
                next((point for point in newest_first if point.status not in ("skipped", "reused")), None),
                next(filter(_is_good, newest_first), None),
                history.first_failure(id_),
            ]
            runs |= {point.run_at for point in deciding if point}
        return runs

    def rests_on(self, names: Iterable[str]) -> bool:
        """Whether losing these files would change anything that it holds."""
        points = chain.from_iterable(chain(self.results.values(), self.row_counts.values()))
        times = {point.run_at for point in points} | {at for at, _ in self.replayed}
        times |= {at for counts in self.sizes.counted.values() for at, _ in counts}
        stamps, schemas = set(map(stamp, times)), {schema for _, schema in self.replayed}
        return any(name in schemas or stamp_in(name) in stamps for name in names)


def worth_keeping(points: list[Point]) -> list[Point]:
    """The recent runs, the last good result and the failures since, so that "failing since" survives late records."""
    points.sort(key=_in_time)
    older, recent = points[:-RECENT_RUNS], points[-RECENT_RUNS:]
    if not older or any(map(_is_good, recent)):
        return recent
    start = next((index for index in reversed(range(len(older))) if _is_good(older[index])), 0)
    streak = [point for point in older[start:] if point.status != "skipped"]
    del streak[2:-_LONGEST_STREAK]
    return streak + recent


def _is_good(point: Point) -> bool:
    return point.status != "skipped" and point.status not in FAILURES


def _differences(at: int, before: dict[str, str], after: dict[str, str]) -> Iterator[ColumnChange]:
    # Some stored files have an enum's labels in its type.
    before, after = ({name: without_enum_labels(type_) for name, type_ in one.items()} for one in (before, after))
    for name, type_ in after.items():
        if name not in before:
            yield ColumnChange(at, name, "added", new_type=type_)
        elif type_ and before[name] and type_.casefold() != before[name].casefold():
            yield ColumnChange(at, name, "retyped", before[name], type_)
    yield from (
        ColumnChange(at, name, "removed", old_type=type_) for name, type_ in before.items() if name not in after
    )
