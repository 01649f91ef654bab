"""Traces every table, parents first, so that what one model's SQL shows of its columns helps its children."""

from catalog.enrich.lineage import status
from catalog.enrich.lineage.jobs import Job, Table, Trace
from catalog.enrich.lineage.planner import Planner, table_of
from catalog.enrich.lineage.tracer import Tracer
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder
from catalog.model.lineage import ColumnEdge, Formula, Lineage
from catalog.model.nodes import Node
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def trace_tables(catalog: Catalog, planner: Planner, tracer: Tracer, reporter: Reporter) -> list[Node]:
    """The tables that have lineage or that others read, parents first."""
    generations = _generations(catalog)
    obstacles = {node.id: status.obstacle(node) for nodes in generations for node in nodes if node.is_derived}
    traceable = {id_ for id_, obstacle in obstacles.items() if not obstacle}

    # catalog.json is right about most parents, so most models need not wait for theirs.
    early = [node for nodes in generations for node in nodes if node.id in traceable and _can_start(node, planner)]
    planned = _run(early, planner, tracer)
    done: list[Node] = []
    for nodes in generations:
        late = [
            node
            for node in nodes
            if node.id in traceable and (node.id not in planned or planned[node.id][0].parents != planner.parents(node))
        ]
        planned |= _run(late, planner, tracer)
        for node in nodes:
            if node.id in traceable:
                job, key = planned.pop(node.id)
                done.append(_traced(node, job, tracer.result(key), planner))
            elif node.id in obstacles:
                done.append(replace(node, lineage=obstacles[node.id]))
            else:
                done.append(_copied(node, planner) if node.is_loaded and node.parents else node)
    status.report(catalog, done, planner, reporter)
    return done


def _generations(catalog: Catalog) -> list[list[Node]]:
    linked = {id_ for node in catalog.tables() if node.parents or node.is_derived for id_ in (node.id, *node.parents)}
    depths: dict[str, int] = {}
    generations: list[list[Node]] = []
    for id_ in catalog.graph.order:
        node = catalog.nodes[id_]
        if node.is_table and id_ in linked:
            depths[id_] = 1 + max((depths.get(parent, -1) for parent in node.parents), default=-1)
            if depths[id_] == len(generations):
                generations.append([])
            generations[depths[id_]].append(node)
    return generations


def _can_start(node: Node, planner: Planner) -> bool:
    return all(parent.is_exact for parent in planner.parents(node))


def _run(nodes: list[Node], planner: Planner, tracer: Tracer) -> dict[str, tuple[Job, bytes]]:
    jobs = [planner.job(node) for node in nodes]
    return {job.this.id: (job, key) for job, key in zip(jobs, tracer.run(jobs), strict=True)}


def _traced(node: Node, job: Job, trace: Trace, planner: Planner) -> Node:
    if trace.failure:
        return replace(node, lineage=status.failed(trace))
    names = {name: name for name in job.this.columns}
    trace = replace(trace, columns=tuple(names.get(name, name) for name in trace.columns))
    formulas = {names.get(name, name): Formula(origin, expression) for name, origin, expression in trace.formulas}
    formulas |= {name: Formula("dbt") for name in job.dbt_columns if name not in trace.columns}
    made = tuple(dict.fromkeys((*trace.columns, *job.dbt_columns)))
    listed = planner.table(node.id)
    if made != listed.columns or not listed.is_exact:
        node = _with_columns(node, made)
        planner.tables[node.id] = _inferred_table(node, made, trace, listed)
    return replace(node, lineage=status.traced(trace, trace.column_edges(job), formulas))


def _with_columns(node: Node, made: tuple[str, ...]) -> Node:
    """Adds the columns that only the SQL shows. Without the warehouse's order, the SQL's is the best."""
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

    A column that the warehouse still has can be read even if the SQL no longer makes it.
    """
    if listed.is_exact:
        columns = tuple(
            dict.fromkeys((*listed.columns, *made) if trace.is_open or not trace.is_exact else (*made, *listed.columns))
        )
        return listed if columns == listed.columns else table_of(node, columns, is_exact=True, is_open=False)
    is_exact = trace.is_exact and not trace.is_open
    return table_of(node, made if is_exact else tuple(dict.fromkeys((*made, *listed.columns))), is_exact, trace.is_open)


def _copied(source: Node, planner: Planner) -> Node:
    """Traces a source that another project builds.

    A source that is another project's table has that table's columns.
    """
    edges = []
    for parent in planner.parents(source):
        listed = planner.table(source.id)
        finder = ColumnFinder(column.name for column in source.columns)
        pairs = [(name, finder.find(name)) for name in parent.columns]
        if not listed.is_exact:
            pairs = [(name, own or name) for name, own in pairs]
            made = tuple(own for _, own in pairs if own)
            source = _with_columns(source, made)
            columns = tuple(dict.fromkeys((*made, *listed.columns)))
            planner.tables[source.id] = table_of(source, columns, parent.is_exact and columns == made, parent.is_open)
        edges += [ColumnEdge(parent.id, name, own, "copy") for name, own in pairs if own]
    return replace(source, lineage=Lineage("traced", edges=tuple(edges)))
