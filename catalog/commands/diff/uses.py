"""What a change affects, and what still uses a thing that was taken away."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from catalog.commands.diff.changes import Affected
from catalog.commands.diff.tables import Tables
from catalog.commands.diff.tokens import sql_tokens, template_keys, words
from catalog.enrich.lineage.named_columns import with_named_columns
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder, ColumnRef
from catalog.model.details import ExposureDetails, MetricDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query import Query
from catalog.support.frozen import replace


class Uses:
    def __init__(self, new: Catalog, tables: Tables) -> None:
        self._lost = {id_: set(diff.shape.lost) for id_, diff in tables.diffs.items() if diff.shape.lost}
        self._catalog = with_named_columns(
            replace(new, nodes={id_: self._with_lost(node) for id_, node in tables.with_lost.items()})
        )
        self._query = Query(self._catalog)
        self._words: dict[str, set[str]] = {}

    def affected(self, id_: str, columns: Sequence[str] | None = None, mentions: bool = False) -> tuple[Affected, ...]:
        """Finds what a change to a table affects.

        By those columns, or by the table's rows. `mentions` adds the SQL that only names them.
        """
        impact = self._query.impacts.of(id_, columns and self._spelt(id_, columns), mentions=mentions)
        return tuple(
            self.describe(one.id, () if one.all_columns else tuple(one.columns), one.certain) for one in impact.nodes
        )

    def downstream(self, ids: Iterable[str]) -> tuple[Affected, ...]:
        return tuple(map(self.describe, sorted(self._query.downstream(ids))))

    def describe(self, id_: str, columns: tuple[str, ...] = (), certain: bool = True) -> Affected:
        node = self._catalog.nodes[id_]
        type_ = node.details.type or "exposure" if isinstance(node.details, ExposureDetails) else node.kind
        return Affected(
            id=id_,
            name=node.title,
            type=type_,
            owner=node.owner or node.owner_email,
            columns=columns,
            certain=certain,
            is_exposure=node.traits.is_dashboard,
        )

    def users_of_column(self, id_: str, column: str, is_lost: bool) -> tuple[str, ...]:
        """Names what still uses a column.

        A `select *` needs no column, but whatever reads it from there does. A dashboard may show any column.
        """
        users: set[str] = set()
        seen = {ColumnRef(id_, name) for name in self._spelt(id_, [column])}
        pending = list(seen)
        while pending:
            ref = pending.pop()
            for child, edge in self._query.columns.uses(ref):
                if is_lost and edge.kind == "copy" and edge.to_column in self._lost.get(child, ()):
                    if (handed_on := ColumnRef(child, edge.to_column)) not in seen:
                        seen.add(handed_on)
                        pending.append(handed_on)
                elif is_lost or edge.kind != "mention":
                    users.add(self._catalog.nodes[child].title)
            users.update(self._catalog.nodes[metric].title for metric in self._query.columns.metrics(ref))
            users.update(
                node.title for node in self._query.child_nodes(ref.node_id) if self._may_read(node, ref.column)
            )
            if is_lost:
                users.update(
                    _test_name(test)
                    for test in self._catalog.tests_by_parent.get(ref.node_id, ())
                    if _tests_column(test, ref)
                )
        return tuple(sorted(users))

    def readers_by_name(self, old: Node) -> list[Node]:
        """The models whose SQL spells out the table's name in the warehouse, where dbt cannot follow a rename."""
        return self._direct_readers.get(_last_two(old.relation.dotted), []) if old.relation else []

    def dashboards_on(self, id_: str) -> list[Node]:
        return self._query.dashboards_on(id_)

    @cached_property
    def _direct_readers(self) -> dict[str, list[Node]]:
        readers: dict[str, list[Node]] = {}
        for node in self._catalog.tables():
            for table in node.lineage.direct_tables if node.lineage else ():
                readers.setdefault(_last_two(table), []).append(node)
        return readers

    def _may_read(self, node: Node, column: str) -> bool:
        if not node.code or (node.lineage and not node.lineage.may_hide_uses):
            return node.traits.is_dashboard
        if node.id not in self._words:
            code = node.code
            keys = [*template_keys(code.source), *(token.key for token in sql_tokens(code.compiled))]
            self._words[node.id] = words(" ".join(keys) if code.language == "sql" else code.source)
        return words(column) <= self._words[node.id]

    def _spelt(self, id_: str, columns: Sequence[str]) -> list[str]:
        finder = ColumnFinder(column.name for column in self._catalog.nodes[id_].columns)
        return [finder.find(name) or name for name in columns]

    def _with_lost(self, node: Node) -> Node:
        if not isinstance(node.details, MetricDetails):
            return node
        named = (
            ColumnRef(table_id, column)
            for table_id, sql in node.details.expressions
            for column in sorted(self._lost.get(table_id, ()))
            if words(column) <= words(sql)
        )
        columns = tuple(dict.fromkeys((*node.details.columns, *named)))
        return replace(node, details=replace(node.details, columns=columns))


def _test_name(test: Test) -> str:
    """Names a test without its arguments.

    dbt's name for a generic test spells out its arguments, which may come from the environment.
    """
    return f"{test.generic_name} test" if test.generic_name else test.name


def _tests_column(test: Test, ref: ColumnRef) -> bool:
    if test.kind == "singular":
        return len(test.parents) == 1 and bool(test.code and words(ref.column) <= words(test.code.source))
    return any(map(ColumnFinder([ref.column]).find, test.columns_in(ref.node_id)))


def _last_two(dotted: str) -> str:
    return ".".join("".join(c for c in dotted.casefold() if c not in '"`[]').split(".")[-2:])
