"""The history of one project and target: its files, and the roll-up that is kept in step with them."""

from collections.abc import Iterable, Iterator, Set
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from catalog.enrich.history import rollup
from catalog.enrich.history.files import (
    CATALOGS,
    MEASURES,
    PROFILES,
    RUNS,
    SCHEMAS,
    CatalogFile,
    Columns,
    MeasureFile,
    NewerFormatError,
    ProfileFile,
    RunFile,
    SchemaFile,
    UnreadableError,
    decode,
    encode,
    is_record,
    stamp,
    stamp_in,
    time_of,
)
from catalog.enrich.history.measured import without
from catalog.enrich.history.rollup import Rollup
from catalog.model.history import to_millis
from catalog.model.results import latest_credible_time
from catalog.support.place import Place
from catalog.support.reporter import Reporter

Record = RunFile | CatalogFile | ProfileFile | MeasureFile | SchemaFile
_TYPES: dict[str, type[Record]] = {
    RUNS: RunFile,
    CATALOGS: CatalogFile,
    PROFILES: ProfileFile,
    MEASURES: MeasureFile,
    SCHEMAS: SchemaFile,
}
_READERS = 16


class Archive:
    def __init__(self, place: Place, reporter: Reporter) -> None:
        self.place = place
        self._reporter = reporter
        self._may_save = True
        self._is_changed = False
        # Read before listing, or a file that another job adds in between would look deleted.
        self.rollup = self._load_rollup()
        self._sizes = {name: size for folder in _TYPES for name, size in place.sizes(folder).items() if is_record(name)}
        self._unsaved: dict[str, bytes] = {}
        self._horizon = stamp(to_millis(latest_credible_time()))
        for name in [name for name in self._sizes if stamp_in(name) > self._horizon]:
            del self._sizes[name]
            reporter.warn(f"{place}/{name} is dated in the future, so it was skipped. Delete it.")

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Adds the records that are new, and returns them. Nothing is written until `save`."""
        new = []
        for record in records:
            if stamp_in(name := record.name) > self._horizon:
                self._reporter.warn(f"{name} was not recorded, as it is dated in the future. Correct dbt's clock.")
            elif name not in self._sizes:
                self._unsaved[name] = encode(record)
                self._sizes[name] = len(self._unsaved[name])
                new.append(record)
        return new

    def refresh(self, rebuild: bool = False) -> None:
        """Adds new files to the roll-up. It is rebuilt if a file that it depends on was deleted or changed."""
        lost = [name for name, size in self.rollup.files.items() if self._sizes.get(name) != size]
        if rebuild or (lost and self.rollup.rests_on(name for name in lost if not name.startswith(MEASURES))):
            self.rollup = Rollup.empty()
        if any(name.startswith(MEASURES) for name in lost):
            self._forget_measures()
        for name in lost:
            self.rollup.files.pop(name, None)
        if lost:
            self.rollup.sizes.forget({stamp_in(name) for name in lost if not name.startswith(MEASURES)})
        known = len(self.rollup.files)
        self.rollup.add(self._read_new(sorted(self._sizes.keys() - self.rollup.files.keys())))
        self.rollup.log_columns(self._read_schema)
        self._is_changed |= rebuild or bool(lost) or len(self.rollup.files) != known

    def erase(self, columns: Set[tuple[str, str]]) -> None:
        """Takes all that was measured of these (table, column) out of every file. Nothing is written until `save`."""
        for name, content in self._contents(sorted(name for name in self._sizes if name.startswith(MEASURES))):
            record = self._decode(name, content)
            if isinstance(record, MeasureFile) and (left := without(record, columns)) != record:
                self._unsaved[name] = encode(left)
                self._sizes[name] = len(self._unsaved[name])
        self._forget_measures()
        self.refresh()

    def _forget_measures(self) -> None:
        """Makes the next `refresh` count the files of measures again."""
        self.rollup.measured.clear()
        for name in [name for name in self.rollup.files if name.startswith(MEASURES)]:
            del self.rollup.files[name]
        self._is_changed = True

    def has_run_at(self, millis: int) -> bool:
        start = f"{RUNS}/{stamp(millis)}"
        return any(name.startswith(start) for name in self._sizes)

    def newest_unread_run(self) -> datetime | None:
        """Gives the time of the newest run whose file is damaged, or from a later release."""
        stamps = (stamp_in(name) for name in self._sizes.keys() - self.rollup.files.keys() if name.startswith(RUNS))
        return max(filter(None, map(time_of, stamps)), default=None)

    def save(self) -> None:
        """Writes what is new to the history.

        The records go first: a roll-up that is behind catches up, so one job may overwrite another's.
        """
        for name, content in self._unsaved.items():
            self.place.write(name, content)
        self._unsaved.clear()
        if self._is_changed and self._may_save:
            self.place.write(rollup.NAME, encode(self.rollup, level=1))
            self._is_changed = False

    def delete_older_than(self, age: timedelta) -> int:
        """Deletes what is older than the newest run by more than `age`.

        Files that a current status depends on are kept, and so are those that cannot be read.
        """
        newest = max((points[-1].run_at for points in self.rollup.results.values()), default=0)
        cutoff = max(0, newest - age // timedelta(milliseconds=1))
        deciding = set(map(stamp, self.rollup.deciding_runs()))
        old = [name for name in self.rollup.files if "" < stamp_in(name) < stamp(cutoff)]
        old = [name for name in old if not (name.startswith(RUNS) and stamp_in(name) in deciding)]
        needed = {schema for at, schema in self.rollup.sightings if at >= cutoff}
        old += sorted(({schema for _, schema in self.rollup.sightings} - needed) & self.rollup.files.keys())
        for name in old:
            self.place.delete(name)
            del self._sizes[name]
        self.refresh()
        return len(old)

    def _load_rollup(self) -> Rollup:
        try:
            content = self.place.read(rollup.NAME)
            if content is not None and (stored := decode(content, Rollup)).revision >= rollup.REVISION:
                return stored
        except NewerFormatError as error:
            self._may_save = False
            self._reporter.warn(f"{self.place}/{rollup.NAME} {error}. It was left as it is.")
        except UnreadableError:
            self._is_changed = True
            self._reporter.warn(f"{self.place}/{rollup.NAME} is damaged, so it was made again from the recorded runs.")
        return Rollup.empty()

    def _read_new(self, names: list[str]) -> Iterator[RunFile | CatalogFile | ProfileFile | MeasureFile]:
        for done, (name, content) in enumerate(self._contents(names)):
            self._reporter.progress("Reading the history", done, len(names))
            if record := self._decode(name, content):
                self.rollup.files[name] = self._sizes[name]
                if not isinstance(record, SchemaFile):
                    yield record

    def _contents(self, names: list[str]) -> Iterator[tuple[str, bytes | None]]:
        with ThreadPoolExecutor(_READERS) as pool:
            for start in range(0, len(names), 4 * _READERS):
                batch = names[start : start + 4 * _READERS]
                yield from zip(batch, pool.map(self._content, batch), strict=True)

    def _content(self, name: str) -> bytes | None:
        return self._unsaved.get(name) or self.place.read(name)

    def _decode(self, name: str, content: bytes | None) -> Record | None:
        try:
            return None if content is None else decode(content, _TYPES[name.partition("/")[0]])
        except UnreadableError as error:
            self._reporter.warn(f"{self.place}/{name} {error}. It was skipped.")
            return None

    def _read_schema(self, name: str) -> Columns:
        record = self._decode(name, self._content(name))
        return record.tables if isinstance(record, SchemaFile) else {}
