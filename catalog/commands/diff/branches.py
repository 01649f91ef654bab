"""Checks the Jinja branches that a pull request's CI does not compile against the tables that they read.

CI builds an incremental model in full, so a column that only its incremental branch needs is first missed in
production. The branch is rendered where that needs no dbt. Otherwise its text and production's SQL are the evidence.
"""

import re
from collections.abc import Sequence
from functools import cache

from catalog.commands.diff.columns import missing
from catalog.commands.diff.project_files import own_folder, variables
from catalog.commands.diff.shapes import sql_of
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import Template
from catalog.commands.diff.tokens import words
from catalog.commands.diff.variables import for_run
from catalog.enrich.lineage.comparison import as_table
from catalog.enrich.lineage.own_queries import THIS
from catalog.enrich.lineage.query_logic import Logic
from catalog.enrich.lineage.templates import Templates
from catalog.enrich.lineage.tracer import Tracer
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.settings.setup import Setup
from catalog.support.lexer import has_jinja, jinja_pieces, template_pieces, without_comments

_INCREMENTAL_BRANCH = re.compile(r"\{%-?\s*if\s+is_incremental\(\)\s*-?%\}(.*?)(?=\{%)", re.DOTALL | re.IGNORECASE)
_CONDITION = re.compile(r"\s*(?:where|and)\b(.*)", re.DOTALL | re.IGNORECASE)


class Branches:
    def __init__(self, tables: Tables, setup: Setup) -> None:
        self._tables = tables
        self.unknown_names = cache(self._unknown_names)
        self.next_run = cache(self._read_next_run)
        self._before: dict[str, str] = {}
        self.next_runs: dict[str, str] = {}
        """By id, the SQL of each incremental model that the change reaches. Empty where only dbt can render it."""
        if reached := [one for one in tables.diffs.values() if self._is_reached(one)]:
            with Tracer(setup.cache, setup.settings.lineage.timeout, setup.reporter, "next-runs.msgpack") as tracer:
                self._before = _rendered(tracer, tables.old, [one.old for one in reached if one.old], tables.new)
                self.next_runs = _rendered(tracer, tables.new, [one.new for one in reached], tables.new)

    def newly_lacking(self, diff: TableDiff) -> list[str]:
        """Lists what an edit makes the incremental branch read from its parents, which have never had it."""
        tables, old, new = self._tables, diff.old, diff.new
        if new.id not in self.next_runs or not diff.reading.now or tables.has_open_parent(new):
            return []
        # A name in the compiled SQL is checked with that, and a lost column is reported on its own table.
        known = [*words(diff.reading.sql[1])]
        known += (name for id_ in new.parents if id_ in tables.diffs for name in tables.diffs[id_].shape.lost)
        if next_run := self.next_run(new.id):
            before = tables.old_reader.logic(old, self._before[new.id], tables.before.parents(old)) if old else None
            return missing(_lacking(next_run), [*known, *_lacking(before)])
        conditions = [sql for sql in _conditions(new) if sql not in _conditions(old) and "{{" not in sql]
        names = [name for sql in conditions for name in tables.new_reader.missing_from(as_table(new, ()), new, sql)]
        return missing(names, [*known, *self._parents_columns(new)])

    def _unknown_names(self, id_: str) -> set[str]:
        """Gives the names in a model's branches that no parent has, in lower case. Not all of them are columns."""
        tables, diff = self._tables, self._tables.diffs[id_]
        template = Template(tables.new, diff.new)
        found = {key.strip('"`') for key in template.branches if not has_jinja(key)}
        # A name may reach a branch as a macro's argument. Production's SQL shows which of those became columns.
        if diff.old and template.branches:
            production = tables.old_reader.logic(diff.old, sql_of(diff.old), tables.before.parents(diff.old))
            found |= (_named(production) - _named(diff.reading.was)) & template.branch_vocabulary()
        known = (*self._parents_columns(diff.new), *(diff.reading.now.columns if diff.reading.now else ()))
        return {name.casefold() for name in (*missing(found, known), *_lacking(self.next_run(id_)))}

    def _is_reached(self, diff: TableDiff) -> bool:
        is_changed = diff.is_rewritten or bool(diff.shape.lost or diff.shape.added)
        return diff.new.runs_incrementally and (is_changed or self._tables.has_new_inputs(diff.old, diff.new))

    def _read_next_run(self, id_: str) -> Logic | None:
        """Reads a model's SQL as an incremental run has it. None if there is none, or it cannot be rendered."""
        node = self._tables.new.nodes[id_]
        return self._tables.new_reader.logic(node, self.next_runs.get(id_, ""), self._tables.after.parents(node))

    def _parents_columns(self, node: Node) -> list[str]:
        return [name for parent in self._tables.after.parents(node) for name in parent.columns]


def _rendered(tracer: Tracer, side: Catalog, nodes: Sequence[Node], new: Catalog) -> dict[str, str]:
    """Renders each model with `is_incremental` true."""
    templates, read, jobs = Templates(side), cache(variables), {}
    for node in nodes:
        if node.code and node.code.language == "sql" and (job := templates.job(node)):
            folder = side.project_of(node).folder if side is new else own_folder(side, node, new)
            jobs[node.id] = for_run(job, read(folder, node.package), is_incremental=True)
    keys = dict(zip(jobs, tracer.run(list(jobs.values())), strict=True))
    return {node.id: tracer.result(keys[node.id]).rendered if node.id in keys else "" for node in nodes}


def _lacking(logic: Logic | None) -> list[str]:
    return sorted(flaw.name for flaw in logic.flaws if flaw.kind == "missing") if logic else []


def _named(logic: Logic | None) -> set[str]:
    return {name.casefold() for _, name in logic.names} if logic else set()


def _conditions(node: Node | None) -> list[str]:
    """Gives the SQL of each incremental branch that is a plain `where` or `and`."""
    source = without_comments(jinja_pieces(node.code.source)) if node and node.code else ""
    branches = (without_comments(template_pieces(branch), " ") for branch in _INCREMENTAL_BRANCH.findall(source))
    return [THIS.sub("(select 1)", found[1]) for found in map(_CONDITION.match, branches) if found]
