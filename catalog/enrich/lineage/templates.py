"""Makes the job of rendering a model for which dbt left no compiled SQL."""

import re

from catalog.enrich.lineage.jobs import Call, Job, Table, Template
from catalog.enrich.lineage.planner import cte_names
from catalog.model.catalog import Catalog
from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Node

_DBT = "dbt"
CALLED = re.compile(r"\b(\w+)\s*\(")


class Templates:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._own = {(node.project, node.name): node for node in catalog.nodes.values() if node.kind == "macro"}

    def job(self, node: Node) -> Job | None:
        if not node.code or not node.code.source.strip():
            return None
        catalog = self._catalog
        macros = [(*id_.split(".", 2)[1:], text) for id_, text in sorted(self.macros(node).items())]
        template = Template(
            calls=tuple(_call(catalog.nodes[id_]) for id_ in node.parents if catalog.nodes[id_].is_table),
            this=_written(node),
            is_incremental=_is_incremental(node),
            macros=tuple((m[0], m[1], m[2]) for m in macros if len(m) == 3 and m[:2] != (_DBT, "is_incremental")),
            packages=(node.package, catalog.project_of(node).root_package, _DBT),
        )
        return Job(node.code.source, "", (), Table(""), template=template)

    def macros(self, node: Node) -> dict[str, str]:
        """Gives, by id, each macro that it may call. dbt lists only those that ran while it parsed the model."""
        catalog = self._catalog
        texts = {id_: catalog.macro_sources[id_].sql for id_ in catalog.macros_reached(node.macros)}
        pending = [node.code.source if node.code else "", *texts.values()]
        while pending:
            for name in set(CALLED.findall(pending.pop())):
                if (macro := self._own.get((node.project, name))) and macro.code and macro.id not in texts:
                    texts[macro.id] = macro.code.source
                    pending.append(macro.code.source)
        return texts


def _is_incremental(node: Node) -> bool:
    """Answers as dbt would on its next run. Without catalog.json, the table is taken to exist."""
    relation = node.relation
    is_table = relation is not None and relation.in_warehouse is not False and "view" not in relation.type
    return node.runs_incrementally and is_table


def _call(parent: Node) -> Call:
    details = parent.details
    if isinstance(details, SourceDetails):
        return Call("source", details.source_name, parent.name, "", True, _written(parent))
    is_latest = not isinstance(details, ModelDetails) or details.version == details.latest_version
    return Call("ref", parent.package, parent.name, parent.version, is_latest, _written(parent))


def _written(node: Node) -> str:
    """Gives what dbt writes for a table. An ephemeral model is known by its CTE's name, without the CTE."""
    return node.relation.quoted or node.relation.dotted if node.relation else cte_names(node)[0]
