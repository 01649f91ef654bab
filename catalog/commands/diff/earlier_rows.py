"""Finds the columns that an incremental model reads from its own table, through `{{ this }}`.

A first build skips that branch, so a pull request's CI passes and production fails on a later run.
"""

from collections.abc import Sequence

from catalog.commands.diff.branches import Branches
from catalog.commands.diff.columns import missing
from catalog.commands.diff.kept_tables import keeps_table
from catalog.commands.diff.shapes import listed_columns, sql_of
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import Template
from catalog.commands.diff.tokens import words
from catalog.enrich.lineage.comparison import LogicReader, as_table
from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.own_queries import JINJA, OwnQuery, in_compiled, in_source, text_of_sent_queries
from catalog.model.nodes import Node
from catalog.support.lexer import has_jinja


class EarlierRows:
    def __init__(self, tables: Tables, branches: Branches) -> None:
        self._tables, self._rendered = tables, branches.next_runs

    def failing_columns(self, diff: TableDiff) -> set[str]:
        """Gives the lost and the new columns over which an incremental run fails, or reads something else.

        dbt runs a model's SQL before it alters the table, so the next run does not yet find a new column there.
        """
        old, new, shape = diff.old, diff.new, diff.shape
        if not old or new.id not in self._rendered or not (shape.lost or shape.added):
            return set()
        failing = _among(shape.lost, self._read(old, new, shape.lost))
        before, after = self._tables.before.of(new.id), self._tables.after.of(new.id)
        if keeps_table(diff) and not before.is_open:
            flaws = self._flaws(new, before.columns) - self._flaws(new, after.columns)
            if any(flaw.kind == "uneven" for flaw in flaws):  # As in `union all select * from {{ this }}`.
                return {*shape.lost, *shape.added, *shape.renamed.values()}
            lacking = missing((flaw.name for flaw in flaws if flaw.kind == "missing"), listed_columns(old) or ())
            failing |= _among([*shape.added, *shape.renamed.values()], lacking)
        return failing

    def doubtful_columns(self, diff: TableDiff) -> list[str]:
        """Lists the other lost columns that a query may read, which its Jinja sends and only dbt can put together."""
        if diff.new.id not in self._rendered or not diff.shape.lost:
            return []
        named = words(text_of_sent_queries(self._tables.templates, diff.new))
        found = [name for name in diff.shape.lost if words(name) <= named]
        return missing(found, self.failing_columns(diff)) if found else []

    def newly_lacking(self, diff: TableDiff) -> list[str]:
        """Lists what an edit makes a model read from its own table, which has never had it."""
        tables, old, new = self._tables, diff.old, diff.new
        if new.id not in self._rendered or not diff.is_rewritten or (table := tables.after.of(new.id)).is_open:
            return []
        known = list(table.columns)
        if old:
            # What production reads there is in the table, whatever its SQL makes.
            columns = tables.before.of(new.id).columns
            reader, sql = tables.old_reader, sql_of(old)
            known += [*columns, *(one.name for one in reader.own_flaws(old, sql, tables.before.parents(old), columns))]
            known += (name for one in (*in_source(old), *in_compiled(old, sql)) for name in _names_in(reader, old, one))
        return missing(sorted(flaw.name for flaw in self._flaws(new, table.columns) if flaw.kind == "missing"), known)

    def newly_read(self, diff: TableDiff, columns: Sequence[str]) -> list[str]:
        """Narrows some of a model's columns to those that an edit of it reads from its own table."""
        if not (columns and diff.is_rewritten and diff.new.id in self._rendered):
            return []
        made = self._tables.after.of(diff.new.id).columns
        flaws = self._flaws(diff.new, missing(made, columns)) - self._flaws(diff.new, made)
        return sorted(_among(columns, [flaw.name for flaw in flaws]))

    def _versions(self, node: Node) -> set[str]:
        """Gives its SQL as dbt compiled it, and as it is on an incremental run if that can be rendered."""
        return {sql_of(node), self._rendered[node.id]} - {""}

    def _read(self, old: Node, new: Node, lost: Sequence[str]) -> list[str]:
        tables = self._tables
        own, parents = [*tables.after.of(new.id).columns, *lost], tables.after.parents(new)
        read = [
            name for sql in self._versions(new) for name in tables.new_reader.own_columns_read(new, sql, parents, own)
        ]
        if not read and not self._rendered[new.id]:
            # Only dbt can compile the branch. If that is unedited, production's SQL shows what it reads.
            was, now = Template(tables.old, old), Template(tables.new, new)
            if was.incremental_branches == now.incremental_branches:
                edited = {*was.macro_keys, *filter(has_jinja, was.keys)}.difference(now.keys)
                in_production = tables.old_reader.own_columns_read(old, sql_of(old), tables.before.parents(old), own)
                read = missing(in_production, words(" ".join(edited)))
        return [*read, *(name for query in in_source(new) for name in _names_in(tables.new_reader, new, query))]

    def _flaws(self, node: Node, columns: Sequence[str]) -> set[Flaw]:
        """Gives what is wrong with an incremental run if the table has these columns."""
        reader, parents = self._tables.new_reader, self._tables.after.parents(node)
        flaws = {flaw for sql in self._versions(node) for flaw in reader.own_flaws(node, sql, parents, columns)}
        queries = {*in_source(node), *(query for sql in self._versions(node) for query in in_compiled(node, sql))}
        for names in (_names_in(reader, node, query) for query in sorted(queries)):
            # SQL takes a name that the table lacks from the outer query, but nobody means that for a whole select list.
            if missing(names, columns) == names:
                flaws.update(Flaw("missing", name) for name in missing(names, (flaw.name for flaw in flaws)))
        return flaws


def _names_in(reader: LogicReader, node: Node, query: OwnQuery) -> list[str]:
    names = reader.missing_from_query(as_table(node, ()), node, query.selected, query.alias)
    return [name for name in names if JINJA not in name.casefold()]


def _among(columns: Sequence[str], names: Sequence[str]) -> set[str]:
    return set(columns).difference(missing(columns, names))
