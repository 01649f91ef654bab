"""What a comparison needs to know of a query, read against tables whose columns the caller chooses."""

from collections.abc import Mapping, Sequence
from typing import Literal

from catalog.enrich.lineage import status
from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.planner import Planner, table_of
from catalog.enrich.lineage.query_logic import Logic, Wording
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.settings.lineage import LineageSettings
from catalog.support.frozen import replace
from catalog.support.limits import MAX_SQL_CHARS

_TABLE = "__read"


class LogicReader:
    """Reads the SQL of one catalog. sqlglot is imported on first use, since most comparisons read little."""

    def __init__(self, catalog: Catalog, settings: LineageSettings) -> None:
        self._catalog = catalog
        self._planner = Planner(catalog, settings)

    def logic(
        self,
        item: Node | Test,
        sql: str,
        parents: Sequence[Table],
        same_as: Mapping[tuple[str, str], tuple[str, str]] = {},
        own_columns: Sequence[str] | None = None,
    ) -> Logic | None:
        """Reads a query, or gives None if it cannot be parsed.

        `same_as` maps (table id, column) to what it was called before, so that following a rename is no change.
        The empty column stands for all of a table. `own_columns` are those of `{{ this }}`.
        """
        from catalog.enrich.lineage.sql.fingerprints import logic

        # SQL that the tracer has been through is known not to hang or crash it, and so needs no process of its own.
        if (
            not sql.strip()
            or len(sql) > MAX_SQL_CHARS
            or (isinstance(item, Node) and status.is_unreadable(item.lineage))
        ):
            return None
        return logic(self._job(item, sql, parents, own_columns), same_as)

    def missing_from(self, table: Table, item: Node | Test, expression: str) -> list[str]:
        """Lists the names in an expression that the table does not have."""
        alias = table.path[2] if table.path[2].isidentifier() and f"{table.path[2]}." in expression else _TABLE
        return self.missing_from_query(table, item, "1", f"as {alias} where ({expression}\n) is null")

    def missing_from_query(self, table: Table, item: Node | Test, selected: str, rest: str) -> list[str]:
        """Lists the names in `select SELECTED from TABLE REST` that the table does not have."""
        parent = replace(table, path=("", "", _TABLE), cte_names=(), written_as="")
        found = self.logic(item, f"select {selected}\nfrom {_TABLE} {rest}", [parent])
        return sorted(flaw.name for flaw in found.flaws if flaw.kind == "missing") if found else []

    def own_columns_read(self, node: Node, sql: str, parents: Sequence[Table], columns: Sequence[str]) -> set[str]:
        """Gives the columns that a model's SQL names in its own table, if that has these."""
        from catalog.enrich.lineage.sql.values import SELF

        found = self.logic(node, sql, parents, own_columns=columns)
        return {name for table, name in found.names if table == SELF and name} if found else set()

    def own_flaws(self, node: Node, sql: str, parents: Sequence[Table], columns: Sequence[str]) -> frozenset[Flaw]:
        """Gives the mistakes that a model's SQL has only because its own table has just these columns."""
        known = self.logic(node, sql, parents, own_columns=columns)
        unknown = self.logic(node, sql, parents) if known and known.flaws else None
        return known.flaws - unknown.flaws if known and unknown else frozenset()

    def wording(self, node: Node, sql: str, parents: Sequence[Table]) -> Wording:
        """Writes out a query's expressions and clauses, without the values that may be secret."""
        from catalog.enrich.lineage.sql.fingerprints import wording

        macros = (self._catalog.macro_sources[id_].sql for id_ in self._catalog.macros_reached(node.macros))
        public = (node.code.source if node.code else "", *macros)
        return wording(replace(self._job(node, sql, parents), public_texts=public))

    def type_change(self, node: Node, before: str, after: str) -> Literal["same", "wider", "alike", "other"]:
        """Compares two types. `wider` holds every value of the old one, and `alike` is only of the same family."""
        from catalog.enrich.lineage.sql.types import type_change

        return type_change(before, after, self._planner.dialect(node.project))

    def minds_case(self, node: Node) -> bool:
        """Tells whether `"Amount"` and `amount` are different columns in the node's warehouse."""
        return self._planner.dialect(node.project).partition(",")[0] in ("postgres", "snowflake", "oracle")

    def _job(self, item: Node | Test, sql: str, parents: Sequence[Table], own: Sequence[str] | None = None) -> Job:
        this = as_table(item, own) if isinstance(item, Node) else Table("")
        return Job(sql, self._planner.dialect(item.project), tuple(parents), replace(this, cte_names=()))


def as_table(node: Node, columns: Sequence[str] | None, has_more: bool = False) -> Table:
    """Describes a table to its readers, with all of its columns in order. None if they are unknown."""
    is_open = has_more or columns is None
    return replace(table_of(node, columns or (), not is_open, is_open), title=node.id)
