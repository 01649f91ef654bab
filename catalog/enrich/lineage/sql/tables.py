"""Finds the parent that a table's name in SQL stands for."""

import re
from functools import cached_property, lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.sql.fields import declared_fields
from catalog.enrich.lineage.sql.rules import Rules, rules_for
from catalog.enrich.lineage.sql.values import (
    OUTSIDE,
    SELF,
    UNKNOWN_TABLE,
    Named,
    Owner,
    Relation,
    Value,
    derive,
    marker,
)
from catalog.support.frozen import replace

FILE_PREFIX = "__file_read_"


class Tables:
    def __init__(self, job: Job, tree: exp.Expr, named_stale: frozenset[str] = frozenset()) -> None:
        self._named_stale = named_stale
        self._job = job
        self._tree = tree
        self._by_name: dict[str, list[Table]] = {}
        self._by_cte_name = {name.casefold(): table for table in job.parents for name in table.cte_names[1:]}
        self._by_cte_name |= {table.cte_names[0].casefold(): table for table in job.parents if table.cte_names}
        for number, table in enumerate((*job.parents, job.this)):
            if table.written_as:
                self._by_cte_name[f"{FILE_PREFIX}{number}"] = table
            elif not table.cte_names:
                self._by_name.setdefault(table.path[2].casefold(), []).append(table)
        self.direct: set[str] = set()
        self.reads_itself = False

    def inlined(self, name: str) -> Relation | None:
        table = self._by_cte_name.get(name.casefold())
        return self._relation(table) if table else None

    def default_alias(self, name: str) -> str:
        """Gives the name by which columns are qualified, for a table in FROM without an alias."""
        table = self._by_cte_name.get(name)
        return file_alias(table.written_as) if table and table.written_as else name

    def find(self, node: exp.Table) -> Relation | None:
        table = self._match(node)
        if table is None and node.db:
            # With --defer, the SQL reads a parent from another schema than the one that the manifest gives it.
            moved = [t for t in self._by_name.get(path_of(node)[2].casefold(), ()) if t.id in self._unmatched]
            table = moved[0] if len(moved) == 1 else None
        return self._relation(table) if table else None

    def outside(self, name: str) -> Relation:
        self.direct.add(name)
        value = marker(OUTSIDE, name)
        return Relation((), Value(form=(name.casefold(), "", "")), value)

    def _match(self, node: exp.Table) -> Table | None:
        path = path_of(node)
        fits = [
            table
            for table in self._by_name.get(path[2].casefold(), ())
            if all(not a or not b or a.casefold() == b.casefold() for a, b in zip(path, table.path, strict=True))
        ]
        if len(fits) < 2:
            return fits[0] if fits else None
        # A database or schema that the SQL leaves out is taken to be the model's own.
        wanted = [part or own for part, own in zip(path, self._job.this.path, strict=True)]
        if len({tuple(map(str.casefold, table.path)) for table in fits}) > 1:
            fits = [t for t in fits if all(a.casefold() == b.casefold() for a, b in zip(wanted, t.path, strict=True))]
        return max(fits, key=lambda t: sum(a == b for a, b in zip(path, t.path, strict=True)), default=None)

    @cached_property
    def _unmatched(self) -> set[str]:
        matched = (self._match(node) for node in self._tree.find_all(exp.Table) if node.db)
        return {table.id for table in self._job.parents} - {table.id for table in matched if table}

    def _without_stale(self, table: Table) -> Table:
        """Drops the columns that a parent no longer makes, unless this model shows that they are still there."""
        this = self._job.this
        kept = set(self._named_stale)
        if table.keeps_stale:
            kept.update(map(str.casefold, this.columns if this.is_exact else table.stale))
        gone = {name for name in table.stale if name.casefold() not in kept}
        return replace(
            table,
            columns=tuple(name for name in table.columns if name not in gone),
            struct_types=tuple(pair for pair in table.struct_types if pair[0] not in gone),
        )

    def _relation(self, table: Table) -> Relation:
        if table is not self._job.this:
            return _parent_relation(self._without_stale(table) if table.stale else table, self._job.dialect)
        self.reads_itself = True
        columns = [(name, marker(SELF, name, name)) for name in table.columns] if table.is_exact else []
        return Relation(columns, Value(form=(SELF, "", "")), None if columns else marker(SELF))


def file_alias(written: str) -> str:
    """DuckDB calls `'in/orders.csv.gz'` `orders`, and `read_csv(…)` `read_csv`."""
    if call := re.match(r"\s*([\w.]+)\s*\(", written):
        return call[1].casefold()
    return re.split(r"[/\\]", written.strip("' ").partition("?")[0])[-1].partition(".")[0].casefold()


def path_of(node: exp.Table) -> tuple[str, str, str]:
    if node.catalog and not node.db:  # T-SQL's `database..table`.
        return node.catalog, "", node.name
    parts = [part.name for part in node.parts]
    return ".".join(parts[:-2]), parts[-2] if len(parts) > 1 else "", parts[-1] if parts else ""


@lru_cache(maxsize=64)
def _parent_relation(table: Table, dialect: str) -> Relation:
    columns = [(name, Value(frozenset({(table.id, name)}), form=(name, "", ""))) for name in table.columns]
    rest = marker(UNKNOWN_TABLE, table.title) if table.is_open else None
    owner = None if table.is_exact else Owner(table.id)
    relation = Relation(columns, Value(form=(table.id, "", "")), rest, table.is_exact, owner)
    for name, type_ in table.struct_types:
        value = relation.by_name[name]
        parsed = _parse_type(type_, rules_for(dialect))
        value.fields, value.is_map = _fields(value, parsed), parsed is not None and parsed.is_type("map")
    return relation


def _parse_type(text: str, rules: Rules) -> exp.DataType | None:
    try:
        return exp.DataType.build(text, dialect=rules.dialect)
    except SqlglotError:
        return None


def _fields(value: Value, type_: exp.Expr | None) -> list[Named] | None:
    fields = []
    for definition in declared_fields(type_):
        field = derive([value], after=f".{definition.name}")
        field.fields = _fields(field, definition.kind)
        fields.append((definition.name, field))
    return fields or None
