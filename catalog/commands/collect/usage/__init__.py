"""`catalog collect usage`: who reads what, counted from the warehouse's query history or an export of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from catalog import pipeline
from catalog.commands.collect.usage.asking import Snapshot, ask, grouped_rows, snapshot, start_of_reading
from catalog.commands.collect.usage.counting import Counting
from catalog.commands.collect.usage.export_file import ExportFile
from catalog.commands.collect.usage.histories import (
    Tables,
    cover,
    days_without_ledger,
    drop_repeated_days,
    history_of,
    is_of_same_target,
    last_covered,
    prune,
)
from catalog.commands.collect.usage.keys import KEY_FILE, KEY_VARIABLE, Key, Keys, hashes_names
from catalog.commands.collect.usage.ledger import Counters, Ledger
from catalog.commands.collect.usage.rows import MissingGrantError, Row
from catalog.commands.collect.usage.tracing import QueryTracer
from catalog.commands.collect.usage.views import View
from catalog.commands.collect.usage.warehouses import POSTGRES, WAREHOUSES
from catalog.commands.current_artifacts import read_for_queries
from catalog.commands.warehouse_queries import Runner
from catalog.enrich.lineage.planner import Planner
from catalog.enrich.usage import tables_by_name
from catalog.model.catalog import Catalog, Project
from catalog.model.table_names import TableName
from catalog.model.usage import DAYS
from catalog.read.inputs.user_dbt import dbt_for
from catalog.read.usage import USAGE, StoredHistory, StoredUsage
from catalog.settings.collect import UsageOptions
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.place import open_place
from catalog.support.wording import counted


def collect_usage(setup: Setup, options: UsageOptions, out: str, catalog: Catalog | None = None) -> str:
    """Adds the queries that are new to the file in `out`, and says what it did."""
    place = open_place(out)
    if catalog is None:
        catalog = pipeline.read(setup, shows_results=False) if options.source else read_for_queries(setup)
    if not any(node.relation for node in catalog.tables()):
        raise CatalogError("Usage is counted for dbt's tables, and the artifacts have none. Check the input.")
    if not all(node.is_catalogued for node in catalog.tables() if node.is_derived and node.relation):
        catalog = pipeline.add_column_lineage(catalog, setup)
    file = USAGE.read(place)
    stored = file.content if file else StoredUsage()
    keys = Keys(place, stored)
    collection = _Collection(setup, options, catalog, stored, keys)
    if options.source:
        collection.read_file(Path(options.source))
    else:
        for project in catalog.projects.values():
            collection.read_warehouse(project)
    prune(stored)
    keys.save()
    USAGE.write(place, stored)
    return collection.report(str(place))


class _Collection:
    def __init__(self, setup: Setup, options: UsageOptions, catalog: Catalog, stored: StoredUsage, keys: Keys) -> None:
        self._setup, self._options, self._catalog, self._stored, self._keys = setup, options, catalog, stored, keys
        self._tables = tables_by_name(catalog, setup.settings.warehouse)
        self._dialect_of = Planner(catalog, setup.settings.lineage).dialect
        self._now = datetime.now(UTC)
        self._totals: Counter[str] = Counter()
        self._saw_all_users = False
        # What an earlier source could not see must not be reported for ever, once another has taken its place.
        for history in stored.histories:
            history.problem = ""

    def read_file(self, path: Path) -> None:
        dialect = self._dialect_of(min(self._catalog.projects))
        export = ExportFile(path, self._now, has_escapes=dialect == "redshift")
        with self._history("file", self._keys.for_names, self._tables) as history:
            drop_repeated_days(history, export.rows())
            self._count(history, export.rows(), QueryTracer(self._tables, dialect, self._setup))
            if not export.period:
                raise CatalogError(f"{path} holds no query, so it says nothing about usage. Export it again.")
            if len(export.users) == 1 and not any(day.queries for day in history.days.values()):
                # That is what dbt's user exports where it may see only its own queries.
                self._saw_all_users = False
                raise MissingGrantError(
                    "The export holds only one user's queries, and none of them counts. "
                    "Export it as a user who may see everyone's."
                )
            cover(history, export.period, self._tables)
            if any(day > export.period[1].date() - timedelta(DAYS) for day in days_without_ledger(history)):
                self._setup.reporter.warn(
                    "Earlier exports were counted with a key that this machine does not have, so their readers cannot "
                    f"be matched with this export's, and pages say `at least` for the number of readers. Set "
                    f"{KEY_VARIABLE} to the same random text wherever you collect, or export {DAYS} days each time."
                )
            if len(export.users) == 1:
                self._setup.reporter.warn(
                    f"All queries in {path} are one user's. Check that whoever exported it may see everyone's."
                )

    def read_warehouse(self, project: Project) -> None:
        if not (warehouse := WAREHOUSES.get(project.adapter)):
            raise CatalogError(
                f"The query history of {project.adapter or 'this warehouse'} cannot be read through dbt. Export it as "
                "CSV with the columns query_text, user_name and start_time. Then set `collect: {usage: {from: FILE}}` "
                "in mkdocs.yml, or run `catalog collect usage --from FILE`."
            )
        if not project.folder:
            raise CatalogError(f"Collecting usage runs dbt, so give {project.name}'s project folder as the input.")
        source = f"{project.adapter} {project.name} "
        key = self._keys.for_ids if warehouse.has_user_ids else self._keys.for_names
        earlier = [one for one in self._stored.histories if one.source.startswith(source)]
        own = [one for one in earlier if one.key_id == key.id]
        if earlier and not own and warehouse.has_user_ids:
            self._setup.reporter.warn(
                "usage.json was made with another key, so new readers cannot be matched with earlier ones for "
                f"{DAYS} days. Keep {KEY_FILE} or {KEY_VARIABLE} the same between collections."
            )
        # One query may join the tables of several projects.
        adapters = {name: self._catalog.project_of(nodes[0]).adapter for name, nodes in self._tables.items()}
        tables = {name: nodes for name, nodes in self._tables.items() if adapters[name] == project.adapter}
        ends = (last_covered(one) for one in own if is_of_same_target(one, tables))
        since = start_of_reading(warehouse, min(filter(None, ends), default=None), self._now)
        runner = Runner(dbt_for(Path(project.folder), self._setup), self._setup.reporter)
        answer, views = ask(warehouse, self._projects(project, tables), since.date(), runner)
        dialect = self._dialect_of(project.name)
        with self._history(source + answer.target, key, tables) as history:
            if warehouse is POSTGRES:
                self._read_counters(history, snapshot(answer.rows, self._now.date()), tables, dialect, views)
            else:
                rows = grouped_rows(warehouse, answer.rows)
                # The warehouse gave these days in full.
                for day in filter(since.date().__le__, days_without_ledger(history)):
                    del history.days[day]
                self._count(history, rows, QueryTracer(tables, dialect, self._setup, views))
                cover(history, (since, self._now - warehouse.delay), tables)

    def _projects(self, project: Project, tables: Tables) -> list[str]:
        """Names the Google Cloud projects whose jobs are read."""
        if project.adapter != "bigquery":
            return []
        built = (name for name, nodes in tables.items() if any(node.traits.is_built for node in nodes))
        names = self._options.projects or sorted({TableName.parse(name).database for name in built})
        if not names or not all(re.fullmatch(r"[\w.:-]+", name) for name in names):
            raise CatalogError("Set `collect.usage.projects` to the ids of the Google Cloud projects that run queries.")
        return list(names)

    def _read_counters(
        self, history: StoredHistory, found: Snapshot, tables: Tables, dialect: str, views: list[View]
    ) -> None:
        """Postgres keeps no times, so the increase of its counters is dated today, unless it took over 30 days."""
        here = found.database.casefold()
        tables = {name: nodes for name, nodes in tables.items() if TableName.parse(name).database in ("", here)}
        if not tables:
            raise CatalogError(f"None of the tables is in the database {found.database}. Check dbt's --target.")
        since = max(found.reset_at, history.counted_at or found.reset_at)
        others = (one for one in self._stored.histories if one is not history and one.tables.keys() & tables.keys())
        is_counted_elsewhere = not history.counted_at and any((last_covered(one) or since) > since for one in others)
        counters = Counters(history.counters)
        if is_counted_elsewhere or self._now - since > timedelta(DAYS):
            Counting(StoredHistory(""), self._keys.for_ids, dialect, self._options).take(found.rows, counters)
            history.problem = "Postgres does not say when its queries ran, so counting starts with the next collection."
        else:
            self._count(history, found.rows, QueryTracer(tables, dialect, self._setup, views), counters)
            cover(history, (min(since, self._now), self._now), tables)
            if found.evictions > (history.evictions if since > found.reset_at else 0):
                history.problem = "Postgres dropped its rarest queries. Raise pg_stat_statements.max."
                # What is left is still counted, but any table may have had a reader among those that went.
                history.tables = dict.fromkeys(tables, self._now)
        history.counters, history.counted_at, history.evictions = counters.stored(), self._now, found.evictions

    def _count(
        self, history: StoredHistory, rows: Iterable[Row], tracer: QueryTracer, counters: Ledger | None = None
    ) -> None:
        key = self._keys.for_names if hashes_names(history) else self._keys.for_ids
        counting = Counting(history, key, tracer.dialect, self._options)
        self._setup.reporter.progress("Reading queries")
        counting.take(rows, counters)
        counting.finish(tracer)
        self._totals += counting.totals
        self._saw_all_users = True

    @contextmanager
    def _history(self, source: str, key: Key, tables: Tables) -> Iterator[StoredHistory]:
        """Gives the history to add to. If some users' queries cannot be seen, it records that in place of counts."""
        history = history_of(self._stored, source, key.id, tables, any_key=key is self._keys.for_names)
        try:
            yield history
        except MissingGrantError as error:
            history.problem = str(error)

    def report(self, place: str) -> str:
        """Says what was counted. Each problem is said once: in this text if nothing was, and otherwise in a warning."""
        problems = dict.fromkeys(history.problem for history in self._stored.histories if history.problem)
        if not self._saw_all_users:
            return f"Counted no query in {place}, so usage is unknown. {' '.join(problems)}"
        for problem in problems:
            self._setup.reporter.warn(problem)
        totals = self._totals
        return (
            f"Added {counted(totals['added'], 'query')} to the usage in {place}, of which "
            f"{totals['untraced']:,} could not be traced. {totals['known']:,} had been seen before, and "
            f"{totals['left out']:,} were dbt's own or read none of its tables."
        )
