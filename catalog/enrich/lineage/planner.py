"""Makes each model's job: its SQL, its dialect, and no more than its parents' columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

from catalog.enrich.lineage.dialects import chosen_dialect
from catalog.enrich.lineage.jobs import EPHEMERAL_PREFIX, Job, Table
from catalog.model.catalog import Catalog
from catalog.model.details import SnapshotDetails
from catalog.model.nodes import Node
from catalog.settings.lineage import LineageSettings
from catalog.support.dialects import dialect_of
from catalog.support.frozen import replace

_HAS_FIELDS = re.compile(r"(struct|row|tuple|map)\s*[<(]", re.IGNORECASE)
_IS_NO_NAME = re.compile(r"\s*('|[\w.]*\s*\()")
METRIC_TABLE = "__measured"


class Planner:
    def __init__(self, catalog: Catalog, settings: LineageSettings) -> None:
        self._catalog = catalog
        self.rendered: dict[str, str] = {}
        """The SQL of the models for which dbt left none."""
        self._chosen = chosen_dialect(settings.dialect)
        self._macro_texts: dict[tuple[str, ...], tuple[str, ...]] = {}
        self.tables: dict[str, Table] = {}
        """Each table as the models downstream of it see it. Tracing a table may replace its entry."""

    def dialect(self, project: str) -> str:
        known = self._catalog.projects.get(project)
        return self._chosen or dialect_of(known.adapter if known else "")

    def table(self, node_id: str) -> Table:
        if node_id not in self.tables:
            self.tables[node_id] = listed_table(self._catalog.nodes[node_id])
        return self.tables[node_id]

    def parents(self, node: Node) -> tuple[Table, ...]:
        return tuple(self.table(id_) for id_ in node.parents if self._catalog.nodes[id_].is_table)

    def job(self, node: Node) -> Job:
        assert node.code
        columns = tuple(column.name for column in node.columns if not column.parent)
        return Job(
            self.rendered.get(node.id, node.code.compiled),
            self.dialect(node.project),
            self.parents(node),
            Table(node.id, _path(node), columns, is_exact=node.is_catalogued),
            (self.rendered[node.id],) if node.id in self.rendered else (node.code.source, *self._macros(node.macros)),
            dbt_columns(node),
        )

    def expression_job(self, table_id: str, expression: str) -> Job:
        """Makes the job for an expression over one table's columns, such as a measure."""
        table = replace(self.table(table_id), path=("", "", METRIC_TABLE), cte_names=(), written_as="")
        node = self._catalog.nodes[table_id]
        alias = node.name if node.name.isidentifier() else METRIC_TABLE
        sql = f"select 1 as measured from {METRIC_TABLE} as {alias} where ({expression}\n) is null"
        if not re.search(rf"\b{re.escape(alias)}\.", expression):
            sql = sql.replace(f" as {alias} where", " where", 1)
        return Job(sql, self.dialect(node.project), (table,), Table(""), (sql,))

    def _macros(self, ids: tuple[str, ...]) -> tuple[str, ...]:
        if ids not in self._macro_texts:
            sources = self._catalog.macro_sources
            self._macro_texts[ids] = tuple(sources[id_].sql for id_ in self._catalog.macros_reached(ids))
        return self._macro_texts[ids]


def dbt_columns(node: Node) -> tuple[str, ...]:
    """Lists the columns that dbt adds to a snapshot, spelt as the node has them."""
    if not isinstance(node.details, SnapshotDetails):
        return ()
    spellings = {column.name.casefold(): column.name for column in node.columns}
    return tuple(spellings.get(name.casefold(), name) for name in node.details.added_columns)


def listed_table(node: Node) -> Table:
    """Describes a table before it is traced, with the columns in catalog.json, or else those in YAML.

    YAML is taken to list every column, until the SQL of a model downstream names one that it lacks.
    """
    columns = [column for column in node.columns if not column.parent]
    built = [column.name for column in columns if column.in_warehouse]
    is_open = not columns or any(column.seen_in_sql for column in columns)
    return table_of(node, built or [column.name for column in columns], is_exact=bool(built), is_open=is_open)


def table_of(node: Node, columns: Sequence[str], is_exact: bool, is_open: bool) -> Table:
    structs = {column.name: column.data_type for column in node.columns if _has_fields(column.data_type)}
    quoted = node.relation.quoted if node.relation else ""
    return Table(
        id=node.id,
        path=_path(node),
        columns=tuple(columns),
        struct_types=tuple((name, structs[name]) for name in columns if name in structs) if structs else (),
        is_exact=is_exact,
        is_open=is_open,
        cte_names=cte_names(node) if node.materialized == "ephemeral" else (),
        written_as=quoted if _IS_NO_NAME.match(quoted) else "",
        title=node.title,
    )


@lru_cache(maxsize=1024)
def _has_fields(data_type: str) -> bool:
    return _HAS_FIELDS.search(data_type) is not None


def _path(node: Node) -> tuple[str, str, str]:
    relation = node.relation
    return (relation.database, relation.schema, relation.name) if relation else ("", "", node.name)


def cte_names(node: Node) -> tuple[str, ...]:
    """Lists the names under which dbt may inline an ephemeral model.

    dbt names the CTE after the model's alias. Older releases used the model's name.
    """
    names = [node.alias, f"{node.name}_v{node.version.replace('.', '_')}" if node.version else "", node.name]
    return tuple(EPHEMERAL_PREFIX + name for name in names if name)
