"""Puts what tracing found on a node, and works out the columns that its children can read."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.enrich.lineage import status
from catalog.enrich.lineage.jobs import Job, Table, Trace
from catalog.enrich.lineage.planner import listed_table, table_of
from catalog.model.columns import Column, ColumnFinder
from catalog.model.lineage import ColumnEdge, Formula, Lineage
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_ADDED_TO = ("incremental", "snapshot")


class Outcome(NamedTuple):
    node: Node
    table: Table
    seen: Sequence[tuple[str, str]] = ()
    """As in `Trace`."""


def traced(node: Node, job: Job, trace: Trace, is_rendered: bool) -> Outcome:
    table = listed_table(node)
    if trace.failure:
        return Outcome(replace(node, lineage=(status.not_rendered if is_rendered else status.failed)(trace)), table)
    names = {name: name for name in job.this.columns}
    trace = replace(trace, columns=tuple(names.get(name, name) for name in trace.columns))
    formulas = {names.get(name, name): Formula(origin, expression) for name, origin, expression in trace.formulas}
    formulas |= {name: Formula("dbt") for name in job.dbt_columns if name not in trace.columns}
    made = tuple(dict.fromkeys((*trace.columns, *job.dbt_columns)))
    if made != table.columns or not table.is_exact:
        node = _with_columns(node, made)
        table = _inferred_table(node, made, trace, table)
    lineage = replace(status.traced(trace, trace.column_edges(job), formulas), joins=trace.joins)
    has_known_width = trace.is_exact or node.is_catalogued or node.has_contract
    if lineage.status == "traced" and not has_known_width and not all(parent.is_exact for parent in job.parents):
        lineage = status.may_be_wider(lineage)
    if is_rendered:
        lineage = replace(lineage, rendered_sql=job.sql)
    return Outcome(replace(node, lineage=lineage), table, trace.seen)


def copied(source: Node, parents: Sequence[Table]) -> Outcome:
    """Traces a source that is a table which dbt builds, and so has that table's columns."""
    table = listed_table(source)
    edges, seen = [], []
    for parent in parents:
        finder = ColumnFinder(column.name for column in source.columns)
        pairs = [(name, finder.find(name)) for name in parent.columns]
        if not parent.is_exact:
            found = {own for _, own in pairs}
            seen += [(parent.id, name) for name in table.columns if name not in found]
        if not table.is_exact:
            pairs = [(name, own or name) for name, own in pairs]
            made = tuple(own for _, own in pairs if own)
            source = _with_columns(source, made)
            columns = made if parent.is_exact else tuple(dict.fromkeys((*made, *table.columns)))
            # What its own YAML lists stays complete until the parent shows a column more.
            is_open = parent.is_open and (table.is_open or len(columns) > len(table.columns))
            table = table_of(source, columns, parent.is_exact, is_open)
        edges += [ColumnEdge(parent.id, name, own, "copy") for name, own in pairs if own]
    return Outcome(replace(source, lineage=Lineage("traced", edges=tuple(edges))), table, seen)


def _with_columns(node: Node, made: tuple[str, ...]) -> Node:
    """Adds the columns that only the SQL shows. A table that is not in catalog.json takes the SQL's order."""
    is_built = node.is_catalogued
    known = {column.name for column in node.columns}
    columns = [
        *node.columns,
        *(Column(name, in_warehouse=False if is_built else None) for name in made if name not in known),
    ]
    if not is_built:
        positions = {name: at for at, name in enumerate(made)}
        holders = {column.name: column.parent for column in columns}

        def position(column: Column) -> int:
            name = column.name
            while holders.get(name):
                name = holders[name]
            return positions.get(name, len(positions))

        columns.sort(key=position)
    return replace(node, columns=tuple(columns))


def _inferred_table(node: Node, made: tuple[str, ...], trace: Trace, listed: Table) -> Table:
    """Describes a traced table to its children.

    A column that the warehouse still has can be read by name, even if the SQL no longer makes it.
    """
    if listed.is_exact:
        columns = tuple(
            dict.fromkeys((*listed.columns, *made) if trace.is_open or not trace.is_exact else (*made, *listed.columns))
        )
        stale = columns[len(made) :] if trace.is_exact and not trace.is_open else ()
        is_kept = node.materialized in _ADDED_TO and node.config.get("on_schema_change") != "sync_all_columns"
        return replace(table_of(node, columns, True, False), stale=stale, keeps_stale=is_kept and bool(stale))
    is_exact = trace.is_exact and not trace.is_open
    return table_of(node, made if is_exact else tuple(dict.fromkeys((*made, *listed.columns))), is_exact, trace.is_open)
