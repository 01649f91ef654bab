"""What a change affects, and what still uses a thing that was taken away."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from catalog.commands.diff.branches import Branches
from catalog.commands.diff.changes import Affected, as_affected, label
from catalog.commands.diff.columns import missing
from catalog.commands.diff.edits import same_source
from catalog.commands.diff.mentions import Mentions, words_of
from catalog.commands.diff.outside import with_outside_readers
from catalog.commands.diff.tables import Reading, TableDiff, Tables
from catalog.commands.diff.tokens import words
from catalog.commands.diff.usage import queries_naming, queries_needing
from catalog.enrich.lineage.query_logic import Logic
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder, ColumnRef
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query import Query
from catalog.support.frozen import replace


class Reach:
    def __init__(self, tables: Tables, branches: Branches, joined_old: Catalog) -> None:
        """`joined_old` is the old side with what was collected outside dbt."""
        self._tables, self._new, self.old, self.branches = tables, tables.new, joined_old, branches
        # Without tests, which every question about one column's impact would otherwise go through.
        self._old_query, self.query = (Query(replace(side, tests={})) for side in (joined_old, tables.new))
        wide = with_outside_readers(self.query.catalog, joined_old)
        self.wide = self.query if wide is self.query.catalog else Query(wide)
        """The new side with its readers outside dbt, which `query` lacks."""
        self._nodes = wide.nodes
        self._old_mentions, self._mentions = Mentions(tables.old), Mentions(tables.new)
        self._finder = cache(self._new_finder)
        self._namers = cache(self._namers_by_word)
        self._lost = cache(self._lost_names)
        self._lacking = cache(self._lacking_names)
        self.reading_of = cache(self._read_test)

    def affected(self, id_: str, columns: Sequence[str] | None = None) -> tuple[Affected, ...]:
        """Finds what is made from those columns of a table, or from its rows."""
        return self._impact(self.wide, id_, columns, mentions=False)

    def downstream(self, nodes: Iterable[Node]) -> tuple[Affected, ...]:
        starts = {node.id for node in nodes}
        ids, certain = (self.wide.downstream(one) for one in (starts, starts.difference(self.wide.shown.unplaced)))
        return tuple(as_affected(self._nodes[id_], certain=id_ in certain) for id_ in sorted(ids))

    def of_lost_column(self, id_: str, column: str) -> tuple[tuple[Affected, ...], list[str]]:
        """Gives what the loss of a column affects, and the names of what still uses it.

        A `select *` needs no column, but whatever reads it from there does.
        """
        holders, users, names = [id_], dict[str, Node](), list[str]()
        names += queries_needing(self.old, id_, column)
        for holder in holders:
            users |= {user.id: user for user in self._outside_users(holder, column, mentions=True)}
            names += map(label, self.wide.shown.suspects(self._nodes[holder], column))
            for child in self.query.child_nodes(holder):
                if self._reads(child, holder, column):
                    users[child.id] = child
                elif child.id not in holders and self._passes_through(child, column):
                    holders.append(child.id)
            wanted = words(column.rpartition(".")[2])
            for namer, name, all_words in self._namers(holder).get(min(wanted, default=""), ()):
                if wanted <= all_words and (not isinstance(namer, Test) or self._test_reads(namer, holder, column)):
                    names.append(name)
                    users |= {namer.id: namer} if isinstance(namer, Node) else {}
        readers = [*users, *self.wide.shown.unplaced]
        within = self.wide.downstream(readers).union(holders) if readers or holders[1:] else set()
        found = self._impact(self._old_query, id_, [column], mentions=True) if within else ()
        affected = {one.id: one for one in found if one.id in within}
        affected |= {
            user.id: as_affected(user) for user in users.values() if user.id not in affected and user.id != id_
        }
        return tuple(affected.values()), [*names, *(label(user) for user in users.values() if user.id != id_)]

    def users_of_new_column(self, id_: str, column: str) -> list[str]:
        """Names what fails if the table does not get a column that its SQL now makes."""
        holders, names, wanted = [id_], list[str](), words(column)
        for holder in holders:
            for child in filter(lambda one: one.is_derived, self.query.child_nodes(holder)):
                diff = self._tables.diffs[child.id]
                now, without = diff.reading.now, self._read_without(diff, holders, column)
                if not (now and without and now.is_whole):
                    names += [label(child)] * (diff.is_rewritten and _has_words(child, wanted))
                    continue
                named = now.names | (self.branches.next_run(child.id) or now).names
                if without.flaws - now.flaws or any(table == holder and words(one) == wanted for table, one in named):
                    names.append(label(child))
                elif child.id not in holders and len(without.columns) < len(now.columns):
                    holders.append(child.id)
            names += self._new_namers(holder, wanted)
        return names

    def _read_without(self, diff: TableDiff, ids: Sequence[str], column: str) -> Logic | None:
        """Reads a model's SQL as if those of its parents lacked a column."""
        parents = [
            replace(one, columns=tuple(missing(one.columns, [column]))) if one.id in ids else one
            for one in self._tables.after.parents(diff.new)
        ]
        return self._tables.new_reader.logic(diff.new, diff.reading.sql[1], parents)

    def _new_namers(self, id_: str, wanted: set[str]) -> Iterator[str]:
        """Names the tests and options that have these words only now. The others already run without the column."""
        old = self._tables.old.nodes.get(id_)
        earlier = {name for _, name, text in (self._old_mentions.of(old) if old else ()) if wanted <= words(text)}
        for namer, name, all_words in self._namers(id_).get(min(wanted, default=""), ()):
            # A unit test runs the model's SQL, and never reads its table.
            is_own_unit_test = isinstance(namer, Test) and namer.kind == "unit" and namer.table_id == id_
            if wanted <= all_words and name not in earlier and not is_own_unit_test:
                yield name

    def users_of_values(self, id_: str, column: str) -> list[str]:
        """Names the models, metrics, dashboards and queries that use a column's values."""
        ref = ColumnRef(id_, self._finder(self.query, id_).find(column) or column)
        users = [self._new.nodes[child] for child, edge in self.query.columns.uses(ref) if edge.kind != "mention"]
        users += (self._new.nodes[metric] for metric in self.query.columns.metrics(ref))
        users += (child for child in self.query.child_nodes(id_) if self._may_read(child, column))
        users += self.wide.shown.suspects(self._nodes[id_], column)
        users += self._outside_users(id_, column, mentions=False)
        return [*map(label, users), *queries_needing(self.old, id_, column)]

    def _outside_users(self, id_: str, column: str, mentions: bool) -> list[Node]:
        """Finds the dashboards, datasets and jobs that use a column or may, and the visuals that show it."""
        wide, users = self.wide, []
        for child in wide.child_nodes(id_):
            if child.traits.is_dashboard or child.is_collected:
                edges = (edge for edge in wide.columns.between(id_, child.id) if mentions or edge.kind != "mention")
                names = {edge.from_column for edge in edges if edge.from_column.casefold() == column.casefold()}
                is_blind = child.lineage is not None and child.lineage.may_hide_uses
                may_use = self._may_read(child, column) if child.code else is_blind
                users += [child] if names or may_use or wide.shown.reads_whole(child, id_) else []
                showings = (one for name in names for one in wide.shown.showings(ColumnRef(id_, name)))
                users += (self._nodes[one.node_id] for one in showings)
        return users

    def readers_of_place(self, old: Node) -> list[Node]:
        """Finds what reads a table by its name in the warehouse, where dbt cannot follow a move."""
        ids = dict.fromkeys([*self.query.children(old.id), *self._old_query.children(old.id)])
        children = [self._new.nodes[id_] for id_ in ids if id_ in self._new.nodes]
        found = self.query.dashboards_on(old.id)
        found += (self._nodes[one.id] for one in self._old_query.child_nodes(old.id) if one.is_collected)
        found += (self._nodes[one.id] for one in self._old_query.shown.suspects(old))
        for child in children:
            was = self._tables.old.nodes.get(child.id)
            if child.is_loaded and not (was and self._tables.diffs[child.id].edit.is_repointed):
                found += self.query.child_nodes(child.id) or [child]
            elif was and old.id in was.undeclared_parents and same_source(was, child):
                found.append(child)
        naming = self._new.column_graph.naming(old.relation) if old.relation else []
        return found + [self._new.nodes[id_] for id_ in naming] + queries_naming(self.old, self._new, old.id)

    def _impact(self, query: Query, id_: str, columns: Sequence[str] | None, mentions: bool) -> tuple[Affected, ...]:
        spelt = columns and [self._finder(query, id_).find(name) or name for name in columns]
        return tuple(
            as_affected(self._nodes[one.id], () if one.all_columns else tuple(one.columns), one.certain)
            for one in query.impacts.of(id_, spelt, mentions=mentions).nodes
            if one.id in self._nodes
        )

    def _new_finder(self, query: Query, id_: str) -> ColumnFinder:
        return ColumnFinder(column.name for column in query.catalog.nodes[id_].columns)

    def _lost_names(self, id_: str) -> set[str]:
        """Gives the columns that a table lost only because its parents did."""
        diff = self._tables.diffs[id_]
        lost = {name.casefold() for name in diff.shape.lost}
        restored = diff.reading.restored
        return lost if diff.new.is_loaded or not restored else lost & {name.casefold() for name in restored.columns}

    def _passes_through(self, child: Node, column: str) -> bool:
        return child.is_table and column.casefold() in self._lost(child.id)

    def _lacking_names(self, id_: str) -> set[tuple[str, str]]:
        """Gives the (table id, column) that a model or test names, and does not find elsewhere."""
        item = self._new.nodes.get(id_) or self._new.tests[id_]
        reading = self._tables.diffs[id_].reading if isinstance(item, Node) else self.reading_of(id_)
        if not reading.now or not reading.restored:
            return set()
        named = {(table, name.casefold()) for table, name in reading.restored.names}
        if self._tables.has_open_parent(item) and not self._tables.evidence.ran(item):
            return named
        lacking = {flaw.name.casefold() for flaw in reading.now.flaws if flaw.kind in ("missing", "unmatched")}
        return {pair for pair in named if pair[1] in lacking}

    def _reads(self, child: Node, table_id: str, column: str) -> bool:
        if not child.is_derived:
            return child.traits.is_select and self._may_read(child, column)
        reading = self._tables.diffs[child.id].reading
        if "." in column or not reading.now or not reading.now.is_whole:
            return self._may_read(child, column.rpartition(".")[2], is_blind=True)
        name = column.casefold()
        return (table_id, name) in self._lacking(child.id) or name in self.branches.unknown_names(child.id)

    def _may_read(self, node: Node, column: str, is_blind: bool = False) -> bool:
        """Tells whether code that cannot be traced has the column's name in it, and has not just run without it."""
        if not node.code or not (is_blind or not node.lineage or node.lineage.may_hide_uses):
            return False
        return _has_words(node, words(column)) and not (is_blind and self._tables.evidence.ran(node))

    def _read_test(self, id_: str) -> Reading:
        return self._tables.read(self._tables.old.tests.get(id_), self._new.tests[id_])

    def _test_reads(self, test: Test, table_id: str, column: str) -> bool:
        if test.kind == "singular" and self.reading_of(test.id).now and "." not in column:
            return (table_id, column.casefold()) in self._lacking(test.id)
        return not self._tables.evidence.ran(test)

    def _namers_by_word(self, id_: str) -> dict[str, list[tuple[Node | Test, str, set[str]]]]:
        found: dict[str, list[tuple[Node | Test, str, set[str]]]] = {}
        for namer, name, text in self._mentions.of(self._new.nodes[id_]):
            for word in (all_words := words(text)):
                found.setdefault(word, []).append((namer, name, all_words))
        return found


def _has_words(node: Node, wanted: set[str]) -> bool:
    return node.code is not None and wanted <= words_of(node.code.source, node.code.compiled, node.code.language)
