"""What `--values` measured, over time. It comes from values, so it is erased when a column becomes sensitive."""

from collections.abc import Set
from operator import itemgetter

from catalog.enrich.history.files import MeasureFile
from catalog.enrich.history.sizes import DAYS_KEPT, RECENT_SAMPLES, thinned
from catalog.model.measures import Measures
from catalog.support.frozen import Frozen, replace


class Measured(Frozen, frozen=True):
    """A part of the roll-up, by id. Its fields are updated in place."""

    series: dict[str, list[tuple[int, Measures]]] = {}
    last_at: dict[str, dict[str, int]] = {}
    """When each column was last measured. It lists all that the files hold, however old."""

    def add(self, file: MeasureFile) -> None:
        for id_, measures in file.tables.items():
            self.series.setdefault(id_, []).append((file.at, measures))
            columns = self.last_at.setdefault(id_, {})
            columns |= {name: max(file.at, columns.get(name, 0)) for name in measures.columns()}

    def trim(self) -> None:
        in_time = itemgetter(0)
        for id_, series in self.series.items():
            *older, newest = thinned(sorted(series, key=in_time), in_time, RECENT_SAMPLES, DAYS_KEPT)
            self.series[id_] = [*((at, _without_earlier_days(one)) for at, one in older), newest]

    def clear(self) -> None:
        self.series.clear()
        self.last_at.clear()


def _without_earlier_days(measures: Measures) -> Measures:
    """Drops the rows of earlier days. Only the newest profile's are read, and they would be most of the roll-up."""
    if not any(own.earlier for own in measures.dates.values()):
        return measures
    return replace(measures, dates={name: replace(own, earlier=()) for name, own in measures.dates.items()})


def without(file: MeasureFile, columns: Set[tuple[str, str]]) -> MeasureFile:
    def kept(id_: str, measures: Measures) -> Measures | None:
        return measures.only(lambda name: (id_, name) not in columns)

    return replace(file, tables={id_: left for id_, own in file.tables.items() if (left := kept(id_, own))})
