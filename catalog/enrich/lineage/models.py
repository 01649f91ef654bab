"""Traces every table, in sweeps downstream and upstream, until no table's columns change.

A model's SQL shows which columns it has, which its children need to know. It also shows which its parents must have.
"""

from collections.abc import Iterable

from catalog.enrich.lineage import status
from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.outcomes import Outcome, copied, traced
from catalog.enrich.lineage.planner import Planner, listed_table
from catalog.enrich.lineage.templates import Templates
from catalog.enrich.lineage.tracer import Tracer
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.lineage import Lineage
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_MOST_SWEEPS = 12
"""Two or three are enough, unless a loop of tables makes a new column on every turn."""


def trace_tables(catalog: Catalog, planner: Planner, tracer: Tracer) -> list[Node]:
    """Gives the tables that have lineage or that others read, parents first."""
    generations = _generations(catalog)
    run = _Run(catalog, [id_ for ids in generations for id_ in ids], planner, tracer)
    run.start_early()
    for _ in range(_MOST_SWEEPS):
        for ids in generations:
            run.trace(ids)
        for ids in reversed(generations):
            run.trace(run.learn(ids))
        if not run.outdated:
            break
    return [run.done[id_] for ids in generations for id_ in ids]


def _generations(catalog: Catalog) -> list[list[str]]:
    linked = {id_ for node in catalog.tables() if node.parents or node.is_derived for id_ in (node.id, *node.parents)}
    depths: dict[str, int] = {}
    generations: list[list[str]] = []
    for id_ in catalog.graph.order:
        node = catalog.nodes[id_]
        if node.is_table and id_ in linked:
            depths[id_] = 1 + max((depths.get(parent, -1) for parent in node.parents), default=-1)
            if depths[id_] == len(generations):
                generations.append([])
            generations[depths[id_]].append(id_)
    return generations


class _Run:
    def __init__(self, catalog: Catalog, ids: list[str], planner: Planner, tracer: Tracer) -> None:
        self._graph, self._planner, self._tracer = catalog.graph, planner, tracer
        self._nodes = {id_: catalog.nodes[id_] for id_ in ids}
        """The tables before tracing, plus the columns that their children's SQL names."""
        self._obstacles = {node.id: found for node in self._nodes.values() if (found := _obstacle(node))}
        self._planned: dict[str, tuple[Job, bytes]] = {}
        self._seen: dict[str, set[str]] = {}
        self.outdated = set(ids)
        self.done: dict[str, Node] = {}
        self._render(Templates(catalog))

    def start_early(self) -> None:
        """Traces at once each model whose parents are all in catalog.json, as tracing those seldom changes them."""
        self._plan(id_ for id_, node in self._nodes.items() if all(p.is_exact for p in self._planner.parents(node)))

    def trace(self, ids: list[str]) -> None:
        """Traces those of the tables that are outdated."""
        ids = [id_ for id_ in ids if id_ in self.outdated]
        self.outdated.difference_update(ids)
        self._plan(ids)
        for id_ in ids:
            outcome = self._outcome(self._nodes[id_])
            self.done[id_] = outcome.node
            self._tell_children(outcome.table)
            for parent_id, name in outcome.seen:
                self._seen.setdefault(parent_id, set()).add(name)

    def learn(self, ids: list[str]) -> list[str]:
        """Adds to each table the columns that its children's SQL names. Gives the tables that gained any."""
        changed = []
        for node in (self._nodes[id_] for id_ in ids if id_ in self._seen):
            # Sorted, so that neither their order nor their spelling depends on which child came first.
            names = {name.casefold(): name for name in sorted(self._seen.pop(node.id), reverse=True)}
            for column in node.columns:
                names.pop(column.name.casefold(), None)
            if names:
                seen = [
                    *(c for c in node.columns if c.seen_in_sql),
                    *(Column(n, seen_in_sql=True) for n in names.values()),
                ]
                listed = [column for column in node.columns if not column.seen_in_sql]
                columns = (*listed, *sorted(seen, key=lambda column: column.name.casefold()))
                self._nodes[node.id] = replace(node, columns=columns)
                changed.append(node.id)
        self.outdated.update(changed)
        return changed

    def _render(self, templates: Templates) -> None:
        bare = [self._nodes[id_] for id_, obstacle in self._obstacles.items() if status.lacks_sql(obstacle)]
        jobs = {node.id: job for node in bare if (job := templates.job(node))}
        for id_, key in zip(jobs, self._tracer.run(list(jobs.values())), strict=True):
            result = self._tracer.result(key)
            if result.failure:
                self._obstacles[id_] = status.not_rendered(result)
            else:
                self._planner.rendered[id_] = result.rendered
                del self._obstacles[id_]

    def _plan(self, ids: Iterable[str]) -> None:
        nodes = [self._nodes[id_] for id_ in ids if self._nodes[id_].is_derived and id_ not in self._obstacles]
        planned = self._planned
        jobs = [
            self._planner.job(node)
            for node in nodes
            if node.id not in planned or planned[node.id][0].parents != self._planner.parents(node)
        ]
        planned.update((job.this.id, (job, key)) for job, key in zip(jobs, self._tracer.run(jobs), strict=True))

    def _outcome(self, node: Node) -> Outcome:
        if node.id in self._planned:
            job, key = self._planned.pop(node.id)
            return traced(node, job, self._tracer.result(key), is_rendered=node.id in self._planner.rendered)
        if node.id in self._obstacles:
            return Outcome(replace(node, lineage=self._obstacles[node.id]), listed_table(node))
        if node.is_loaded and node.parents:
            return copied(node, self._planner.parents(node))
        return Outcome(node, listed_table(node))

    def _tell_children(self, table: Table) -> None:
        if table != self._planner.table(table.id):
            self._planner.tables[table.id] = table
            self.outdated.update(id_ for id_ in self._graph.children(table.id) if id_ in self._nodes)


def _obstacle(node: Node) -> Lineage | None:
    return status.obstacle(node) if node.is_derived else None
