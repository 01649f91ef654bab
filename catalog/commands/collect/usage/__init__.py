"""`catalog collect usage`: who reads what, counted from the warehouse's query history or an export of it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from datetime import UTC, datetime, timedelta
from pathlib import Path

from catalog import pipeline
from catalog.commands.collect.sources import Source
from catalog.commands.collect.usage.asking import Snapshot, ask, grouped_rows, snapshot, start_of_reading
from catalog.commands.collect.usage.counting import Counting
from catalog.commands.collect.usage.export_file import ExportFile
from catalog.commands.collect.usage.histories import (
    Period,
    Tables,
    cover,
    days_without_ledger,
    drop_repeated_days,
    forget_hashes,
    has_read_built_tables,
    has_unmatched_readers,
    history_of,
    is_of_same_target,
    last_covered,
    lost_periods,
    periods_of_tables,
    prune,
    recent_reads,
)
from catalog.commands.collect.usage.keys import KEY_FILE, KEY_VARIABLE, Keys
from catalog.commands.collect.usage.ledger import Counters, Ledger
from catalog.commands.collect.usage.report import Report, with_lost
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
from catalog.read.inputs.user_dbt import dbt_for, named_target
from catalog.read.usage import USAGE, StoredHistory, StoredUsage
from catalog.settings.collect import UsageOptions
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.place import open_place
from catalog.support.wording import listed

_ONE_COLLECTION = timedelta(days=1)
"""Postgres's queries are dated by a nightly collection, so its days never quite match an export's."""


def collect_usage(
    setup: Setup, options: UsageOptions, out: str, catalog: Catalog | None = None, *, from_flag: str = ""
) -> str:
    """Adds the queries that are new to the file in `out`, and says what it did."""
    place = open_place(out)
    export = Source(from_flag) if from_flag else Source.configured("usage", options.source) if options.source else None
    # `update` has already checked that its catalog is production's.
    may_be_other_target = catalog is None
    if catalog is None:
        catalog = _read_for_export(setup) if export else read_for_queries(setup)
    if not any(node.relation for node in catalog.tables()):
        raise CatalogError("Usage is counted for dbt's tables, and the artifacts have none. Check the input.")
    if not all(node.is_catalogued for node in catalog.tables() if node.is_derived and node.relation):
        catalog = pipeline.add_column_lineage(catalog, setup)
    file = USAGE.read(place)
    stored = file.content if file else StoredUsage()
    keys = Keys(place, stored)
    collection = _Collection(setup, options, catalog, stored, keys)
    if export:
        collection.read_file(export, may_be_other_target)
    else:
        for project in catalog.projects.values():
            collection.read_warehouse(project)
    prune(stored)
    problems = collection.finish()
    keys.save()
    USAGE.write(place, stored)
    return collection.report.in_words(
        str(place), problems, setup.reporter, instead_of_warehouse=bool(export and not from_flag)
    )


def _read_for_export(setup: Setup) -> Catalog:
    """An export needs no dbt, unless a target is named and the artifacts may have another's tables."""
    catalog, target = pipeline.read(setup, shows_results=False), named_target(setup)
    is_in_doubt = target and any(one.folder and one.target != target for one in catalog.projects.values())
    return read_for_queries(setup) if is_in_doubt else catalog


class _Collection:
    def __init__(self, setup: Setup, options: UsageOptions, catalog: Catalog, stored: StoredUsage, keys: Keys) -> None:
        self._setup, self._options, self._catalog, self._stored, self._keys = setup, options, catalog, stored, keys
        self._tables = tables_by_name(catalog, setup.settings.warehouse)
        self._dialect_of = Planner(catalog, setup.settings.lineage).dialect
        self._now = datetime.now(UTC)
        self.report = Report(stored)
        self._with_new_key: list[StoredHistory] = []
        self._earlier = [copy(history) for history in stored.histories]
        """As they were before this collection, in which one project's turn must not count against the next's."""
        self._lost_before = {period for history in stored.histories for period in self._lost(history)}
        # What an earlier source could not see must not be reported for ever, once another has taken its place.
        for history in stored.histories:
            history.problem = ""

    def read_file(self, source: Source, may_be_other_target: bool) -> None:
        self.report.sources.append(str(source))
        dialect = self._dialect_of(min(self._catalog.projects))
        export = ExportFile(source, self._now, has_escapes=dialect == "redshift")
        with self._history("file", self._tables) as history:
            self._use_current_key(history)
            self.report.replaced += drop_repeated_days(history, export.rows())
            self._count(history, export.rows(), tracer := QueryTracer(self._tables, dialect, self._setup))
            if may_be_other_target and tracer.namesakes and not has_read_built_tables(history, self._tables):
                raise CatalogError(
                    f"The queries in {source} read {listed(sorted(tracer.namesakes), 3)} in other schemas than these "
                    "artifacts name, and none of the artifacts' models, so nothing was changed. Pass production's "
                    "target, as in `--target prod`."
                )
            if not export.period:
                raise CatalogError(f"{source} holds no query, so it says nothing about usage. Export it again.")
            if len(export.users) == 1 and not any(day.queries for day in history.days.values()):
                # That is what dbt's user exports where it may see only its own queries.
                self.report.saw_all_users = False
                raise MissingGrantError(
                    "The export holds only one user's queries, and none of them counts. "
                    "Export it as a user who may see everyone's."
                )
            cover(history, export.period, self._tables)
            self._leave_out_unseen_projects(history, source)
            if len(export.users) == 1:
                self._setup.reporter.warn(
                    f"All queries in {source} are one user's. Check that whoever exported it may see everyone's."
                )

    def _leave_out_unseen_projects(self, history: StoredHistory, source: Source) -> None:
        """An export does not name its warehouse. Of several projects, it covers those whose tables it has seen read."""
        if len(self._catalog.projects) == 1:
            return
        seen = {node.project for reads in recent_reads(history) for node in self._tables.get(reads.table, ())}
        unseen = {name for name, nodes in self._tables.items() if seen.isdisjoint(node.project for node in nodes)}
        history.tables = {name: since for name, since in history.tables.items() if name not in unseen}
        if projects := sorted({node.project for name in unseen for node in self._tables[name]}):
            self._setup.reporter.warn(
                f"No query in {source} reads a table of {', '.join(projects)}. It may be another warehouse's history, "
                "so it is not taken to show that those tables are unread."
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
        self.report.sources.append(warehouse.name)
        source = f"{project.adapter} {project.name} "
        key = self._keys.for_ids if warehouse.has_user_ids else self._keys.for_names
        own = [one for one in self._stored.histories if one.source.startswith(source) and one.key_id == key.id]
        # One query may join the tables of several projects.
        adapters = {name: self._catalog.project_of(nodes[0]).adapter for name, nodes in self._tables.items()}
        tables = {name: nodes for name, nodes in self._tables.items() if adapters[name] == project.adapter}
        ends = (last_covered(one) for one in own if is_of_same_target(one, tables))
        since = start_of_reading(warehouse, min(filter(None, ends), default=None), self._now)
        runner = Runner(dbt_for(Path(project.folder), self._setup), self._setup.reporter)
        answer, views = ask(warehouse, self._projects(project, tables), since.date(), runner)
        dialect = self._dialect_of(project.name)
        with self._history(source + answer.target, tables) as history:
            if answer.rows is None:
                raise MissingGrantError(answer.error)
            if warehouse is POSTGRES:
                self._read_counters(history, snapshot(answer.rows, self._now.date()), tables, dialect, views)
            else:
                rows = grouped_rows(warehouse, answer.rows)
                self._use_current_key(history)
                # The warehouse gave these days in full.
                for day in filter(since.date().__le__, days_without_ledger(history)):
                    self.report.replaced += history.days.pop(day).queries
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
        self._use_current_key(history)
        since = max(found.reset_at, history.counted_at or found.reset_at)
        counters = Counters(history.counters)
        if problem := self._why_not_counted(history, since, tables):
            Counting(StoredHistory(""), self._keys.for_ids, dialect, self._options).take(found.rows, counters)
            history.problem = problem
        else:
            self._count(history, found.rows, QueryTracer(tables, dialect, self._setup, views), counters)
            cover(history, (min(since, self._now), self._now), tables)
            if found.evictions > (history.evictions if since > found.reset_at else 0):
                history.problem = "Postgres dropped its rarest queries. Raise pg_stat_statements.max."
                # What is left is still counted, but any table may have had a reader among those that went.
                history.tables = dict.fromkeys(tables, self._now)
        history.counters, history.counted_at, history.evictions = counters.stored(), self._now, found.evictions

    def _why_not_counted(self, history: StoredHistory, since: datetime, tables: Tables) -> str:
        """Says why the increase of Postgres's counters since that time cannot be added. Empty if it can."""
        if self._now - since > timedelta(DAYS):
            return "Postgres does not say when its queries ran, so counting starts with the next collection."
        if since == history.counted_at and history.counters is None:
            if not self._keys.is_given:
                # A job that only lacks the secret must not cost the job that has it a night's queries.
                raise CatalogError(
                    f"Postgres's queries were counted with a key that is not here, so nothing was changed. Set "
                    f"{KEY_VARIABLE} as it was, or restore {KEY_FILE}. If the key is lost, set {KEY_VARIABLE} to new "
                    f"random text, which gives up the queries since {since:%Y-%m-%d %H:%M} UTC."
                )
            return "The key has changed, so Postgres's counters could not be compared with the last ones."
        # Once it is under way, another server's counters say nothing of this one's, though table names may match.
        others = (one for one in self._earlier if not (history.counted_at and one.counted_at))
        periods = periods_of_tables(others, tables)
        overlap = sum((last - max(first, since) for first, last in periods if last > since), timedelta())
        if overlap > (_ONE_COLLECTION if history.counted_at else timedelta()):
            return (
                "Postgres does not say when its queries ran, and some were already counted from another history, "
                "so its own counts start with the next collection."
            )
        return ""

    def _count(
        self, history: StoredHistory, rows: Iterable[Row], tracer: QueryTracer, counters: Ledger | None = None
    ) -> None:
        counting = Counting(history, self._keys.of(history), tracer.dialect, self._options)
        self._setup.reporter.progress("Reading queries")
        counting.take(rows, counters)
        counting.finish(tracer)
        if users := counting.counted_as_people():
            self._setup.reporter.note(
                f"`service_accounts` and `ignore_users` apply from now on. Earlier queries by {listed(users, 3)} count "
                f"as a person's until they are {DAYS} days old. To count again from nothing, delete usage.json."
            )
        self.report.totals += counting.totals
        self.report.saw_all_users = True

    @contextmanager
    def _history(self, source: str, tables: Tables) -> Iterator[StoredHistory]:
        """Gives the history to add to. If some users' queries cannot be seen, it records that in place of counts."""
        history = history_of(self._stored, source, tables)
        try:
            yield history
        except MissingGrantError as error:
            history.problem = str(error)

    def _use_current_key(self, history: StoredHistory) -> None:
        """Call it only once there are rows to count, so that a user without the grant or the key erases nothing."""
        if history.key_id != (key_id := self._keys.of(history).id):
            forget_hashes(history)
            history.key_id = key_id
            self._with_new_key.append(history)

    def _lost(self, history: StoredHistory) -> list[Period]:
        # A history that has counted nothing yet lists no tables.
        return lost_periods(self._stored, history, history.tables or self._tables)

    def finish(self) -> list[str]:
        """Records the lost periods for the pages, and gives the problems that this collection met."""
        if any(map(has_unmatched_readers, self._with_new_key)):
            advice = "Keep it the same from now on" if self._keys.is_given else "Set it wherever you collect"
            self._setup.reporter.warn(
                "Earlier queries were counted with another key, so their readers cannot be matched with new ones, and "
                f"pages say `at least` for the number of readers for up to {DAYS} days. {KEY_VARIABLE} gives every "
                f"machine the same key. {advice}."
            )
        problems = []
        for history in self._stored.histories:
            lost = self._lost(history)
            problems.append(with_lost(history.problem, [one for one in lost if one not in self._lost_before]))
            history.problem = with_lost(history.problem, lost)
        return list(dict.fromkeys(filter(None, problems)))
