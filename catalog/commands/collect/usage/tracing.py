"""Traces each distinct query against the catalog's tables. Nothing is cached, since a cache is a file."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import msgspec

from catalog.commands.collect.usage.views import View, ViewInputs
from catalog.enrich.lineage.jobs import Job, Reading, Table
from catalog.enrich.lineage.planner import listed_table
from catalog.enrich.lineage.pool import Lost, Pool
from catalog.model.nodes import Node
from catalog.model.table_names import TableName
from catalog.settings.setup import Setup
from catalog.support.frozen import replace
from catalog.support.limits import MAX_SQL_CHARS

_WORD = re.compile(r"\w+")
_CALLED = re.compile(r"""\b(\w+)"?\s*\(""")
_MADE_BY_DBT = re.compile(
    r"__dbt_(?:tmp|backup|sbq)|__dbt__cte__|\bdbt_internal_|\bas max_loaded_at\b|^(?:padb_fetch_sample|small table val)"
)
"""Tells dbt's queries where their comment is switched off or cut off. The last two are Redshift's own."""
_WRITTEN = re.compile(
    r"(?:create\s(?!temp)[a-z\s]{0,40}?(?:table|view)(?:\s+if\s+not\s+exists)?|insert\s+(?:into|overwrite)(?:\s+table)?"
    r"|merge\s+into)\s+([^\s(]+)"
)
_VIEW_CREATED = re.compile(
    r"\b(?:create|alter)\s[a-z\s]{0,40}?\bview(?:\s+if\s+not\s+exists)?\s+((?:\"[^\"]*\"|[^\s(])+)"
)


class Sample(NamedTuple):
    """One query that stands for all of its shape."""

    sql: str
    database: str
    schema: str
    is_whole: bool = True
    """False for a part of a query, which tells only which tables it may read."""


class QueryTracer:
    def __init__(
        self, tables: Mapping[str, Sequence[Node]], dialect: str, setup: Setup, views: Sequence[View] = ()
    ) -> None:
        """`views` are all that the warehouse lists, dbt's own too."""
        self._tables, self.dialect, self._setup = tables, dialect, setup
        own = {".".join(name.split(".")[-2:]) for name in tables}
        self._views = [view for view in views if f"{view.schema}.{view.name}" not in own]
        self._functions = {view.name for view in views if view.is_function}
        self._by_word: dict[str, list[tuple[set[str], Table]]] = {}
        self._built: dict[str, set[str]] = {}
        self.namesakes: set[str] = set()
        """The names of dbt's own tables that the traced queries read in some other schema."""
        for name, nodes in tables.items():
            table = _table(name, nodes)
            words = _WORD.findall(table.path[2])
            self._by_word.setdefault(max(words, key=len, default=""), []).append((set(words), table))
            if any(node.traits.is_built for node in nodes):
                self._built.setdefault(table.path[2], set()).add(name)

    def trace(self, samples: Sequence[Sample], views: ViewInputs) -> list[Reading]:
        readings = self._read(samples)
        for sample, reading in zip(samples, readings, strict=True):
            if reading.tables or reading.doubtful or reading.other_relations:
                for name in _VIEW_CREATED.findall(sample.sql.casefold()):
                    views.add_created(_bare_name(name), reading)
        self.namesakes |= self._built.keys() & {name for reading in readings for name in reading.other_relations}
        self._add_listed_views(views, readings)
        return [views.with_tables_behind(reading, self._tables) for reading in readings]

    def _add_listed_views(self, views: ViewInputs, readings: Sequence[Reading]) -> None:
        """Traces only the views that the queries reach, as a warehouse may have many thousands."""
        seen: set[str] = set()
        named_like_models: list[tuple[str, Reading]] = []
        while names := {name for reading in readings for name in reading.other_relations} - seen:
            seen |= names
            reached = [view for view in self._views if view.name in names]
            readings = self._read_definitions(reached)
            for view, definition in zip(reached, readings, strict=True):
                if view.name in self._built:
                    named_like_models.append((view.name, definition))
                else:
                    views.add_listed(view.name, definition)
        for name, definition in named_like_models:
            if not self._is_build_of_model(name, views.with_tables_behind(definition, self._tables)):
                views.add_listed(name, definition)

    def _read_definitions(self, views: Sequence[View]) -> list[Reading]:
        """A function's body may be in any language, so it is taken to read whatever it names."""
        readings = self._read([Sample(view.sql, "", "", is_whole=not view.is_function) for view in views])
        known = {view.name for view in self._views}
        for at, view in enumerate(views):
            if view.is_function:
                named = known.intersection(_WORD.findall(view.sql.casefold()))
                readings[at] = replace(readings[at], other_relations=(*readings[at].other_relations, *sorted(named)))
        return readings

    def _read(self, samples: Sequence[Sample]) -> list[Reading]:
        from catalog.enrich.lineage.sql.reads import read

        readings = [Reading()] * len(samples)
        jobs: dict[int, Job] = {}
        for number, (sql, database, schema, is_whole) in enumerate(samples):
            if not _MADE_BY_DBT.search(folded := sql.casefold().strip()):
                job = Job(sql, self.dialect, self._named_in(folded), Table("", (database, schema, "")))
                if is_whole and 0 < len(folded) <= MAX_SQL_CHARS:
                    jobs[number] = job
                else:
                    readings[number] = Reading.failed(job)
        numbers, decode = list(jobs), msgspec.msgpack.Decoder(Reading).decode
        with closing(Pool(read, self._setup.settings.lineage.timeout)) as pool:
            for done, (at, answer) in enumerate(pool.run(list(jobs.values())), 1):
                number = numbers[at]
                readings[number] = Reading.failed(jobs[number]) if isinstance(answer, Lost) else decode(answer)
                if done % 50 == 0:
                    self._setup.reporter.progress("Tracing queries", done, len(jobs))
        for number, job in jobs.items():
            written = _WRITTEN.match(job.sql.casefold().lstrip())
            if written and self._is_build_of_model(_bare_name(written[1]), readings[number]):
                readings[number] = Reading()
        for number, sample in enumerate(samples) if self._functions else ():
            if called := self._functions.intersection(f"{name}()" for name in _CALLED.findall(sample.sql.casefold())):
                others = (*readings[number].other_relations, *sorted(called))
                readings[number] = replace(readings[number], other_relations=others)
        return readings

    def _named_in(self, sql: str) -> tuple[Table, ...]:
        """Gives every table that the query may read, so that a worker need not be sent the whole catalog."""
        words = {"", *_WORD.findall(sql)}
        found = (table for word in words for own, table in self._by_word.get(word, ()) if own <= words)
        return tuple(sorted(found, key=lambda table: table.id))

    def _is_build_of_model(self, name: str, reading: Reading) -> bool:
        """Tells whether dbt made the table or view of this name, for production, a developer or a review.

        It did if a model has that name, unless the query reads the model itself and so is somebody's copy of it.
        """
        models = self._built.get(name)
        return bool(models and models.isdisjoint([*reading.doubtful, *(id_ for id_, _, _ in reading.tables)]))


def _bare_name(written: str) -> str:
    return written.split(".")[-1].strip('"`[]')


def _table(name: str, nodes: Sequence[Node]) -> Table:
    fullest = max(map(listed_table, nodes), key=lambda table: (table.is_exact, len(table.columns)))
    assert nodes[0].relation
    own = nodes[0].relation.name.casefold()
    # The table's own name may hold a dot.
    place = TableName.parse(f"{name.removesuffix(own)}_")
    return replace(fullest, id=name, path=(place.database, place.schema, own), written_as="")
