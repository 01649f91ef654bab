"""Builds jobs and datasets from the rows of Unity Catalog's lineage tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from catalog.commands.collect.loaders.flows import Flows, Write
from catalog.commands.collect.loaders.lineage_rows import read_rows
from catalog.commands.collect.loaders.naming import dataset_node, path_dataset
from catalog.commands.collect.sources import Source
from catalog.model.outside import OutsideEdge, OutsideNode

_DASHBOARD = "dashboard"
_TYPES = {"dashboard_v3": _DASHBOARD, "dbsql_dashboard": _DASHBOARD, "dbsql_query": "query"}


@dataclass(slots=True)
class _Entity:
    """What one job, pipeline, notebook, query or dashboard did in all the rows."""

    name: str = ""
    inputs: set[str] = field(default_factory=set)
    reads: set[OutsideEdge] = field(default_factory=set)
    writes: dict[str, Write] = field(default_factory=dict)


def nodes_of_exports(exports: Iterable[Source]) -> tuple[OutsideNode, ...]:
    flows = Flows()
    entities: dict[tuple[str, str], _Entity] = {}

    @cache
    def id_of(table: str, path: str) -> str:
        if not (table or path):
            return ""
        return flows.add_dataset(dataset_node("unitycatalog", table) if table else path_dataset(path))

    for row in (row for export in exports for row in read_rows(export)):
        # An ad hoc query that writes nothing is not lineage.
        if row.keys().isdisjoint(("entity_id", "target_table_full_name", "target_path")):
            continue
        source = id_of(row.get("source_table_full_name", ""), row.get("source_path", ""))
        target = id_of(row.get("target_table_full_name", ""), row.get("target_path", ""))
        if source or target:
            key = row.get("entity_type", "job").lower(), row.get("entity_id", "")
            _add(entities.setdefault(key, _Entity()), row, source, target)
    for (type_, id_), entity in sorted(entities.items()):
        if id_:
            flows.add_job(_node(_TYPES.get(type_, type_), id_, entity), entity.inputs, entity.writes, entity.reads)
        else:
            for target, write in entity.writes.items():
                if write.sources:
                    flows.add_write(target, write)
    return flows.nodes()


def _add(entity: _Entity, row: dict[str, str], source: str, target: str) -> None:
    entity.name = max(entity.name, row.get("entity_name", ""))
    write = entity.writes.setdefault(target, Write()) if target else Write()
    if source:
        entity.inputs.add(source)
        write.sources.add(source)
        if from_column := row.get("source_column_name"):
            entity.reads.add(OutsideEdge(source, from_column, "", "mention"))
            if to_column := row.get("target_column_name"):
                # The rows do not say whether a value is changed on the way.
                write.edges.add(OutsideEdge(source, from_column, to_column, "derived"))


def _node(type_: str, id_: str, entity: _Entity) -> OutsideNode:
    name = entity.name or f"{type_} {id_}"
    if type_ == _DASHBOARD and not entity.writes:
        return OutsideNode(f"exposure.databricks.{id_}", "exposure", name, system="Databricks", type=type_)
    return OutsideNode(f"job.databricks.{type_}-{id_}", "job", name, system="Databricks", type=type_)
