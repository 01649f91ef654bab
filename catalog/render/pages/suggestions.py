"""The part of the Sensitive data page that lists what looks personal but is not marked."""

import yaml

from catalog.model.addresses import explorer_page
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.query.personal import Personal, Suggestion
from catalog.render.pages.links import Capped, ColumnLink, NodeLink, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_DASHBOARDS = 5
_FIRST_WITH_COLUMN_CONFIG = (1, 10)


class SuggestedColumn(Frozen, frozen=True):
    name: str
    link: ColumnLink
    holds: str
    renamed: ColumnLink | None
    """The downstream copy whose name looks personal, if this column's own name does not."""
    columns: int
    tables: int
    """How many columns and tables a mark on it would spread to."""
    dashboards: Capped
    has_gap: bool
    """It may go further, through a model that is not fully traced."""
    explorer: str


class SuggestedTable(Frozen, frozen=True):
    table: NodeLink
    columns: tuple[SuggestedColumn, ...]
    yaml: str
    """The YAML that marks all of these columns. Empty for a table that dbt does not know."""
    yaml_path: str
    package: str
    """The installed package that the table is in, if any."""


def suggested_tables(site: Site, personal: Personal) -> list[SuggestedTable]:
    """Lists first the tables whose columns reach the most."""
    by_table: dict[str, list[Suggestion]] = {}
    for one in personal.suggestions:
        by_table.setdefault(one.origin.node_id, []).append(one)
    tables = [_table(site, personal, site.catalog.nodes[id_], found) for id_, found in by_table.items()]
    return sorted(tables, key=lambda one: (-max(column.tables for column in one.columns), one.table.path))


def _table(site: Site, personal: Personal, node: Node, found: list[Suggestion]) -> SuggestedTable:
    columns = tuple(_column(site, personal, one) for one in found)
    is_installed = bool(node.project) and site.catalog.is_installed(node)
    return SuggestedTable(
        table=links_of(site).node(node.id),
        columns=columns,
        yaml=_yaml(site, node, [column.name for column in columns]) if node.project else "",
        yaml_path=node.yaml_path or (node.path if isinstance(node.details, SourceDetails) else ""),
        package=node.package if is_installed else node.yaml_package,
    )


def _column(site: Site, personal: Personal, one: Suggestion) -> SuggestedColumn:
    links, origin = links_of(site), one.origin
    reach = personal.reach(origin)
    holders = {origin.node_id, *(ref.node_id for ref in reach)}
    uses = site.query.uses
    return SuggestedColumn(
        name=origin.column,
        link=links.column(origin.node_id, origin.column),
        holds=one.holds,
        renamed=None if one.named == origin else links.column(one.named.node_id, one.named.column),
        columns=len(reach),
        tables=len({ref.node_id for ref in reach}),
        dashboards=links.capped(uses.dashboards(holders, [origin, *reach]), _MOST_DASHBOARDS),
        has_gap=any(use.kind == "untraced" for id_ in holders for use in uses.of_every_column(id_)),
        explorer=explorer_page(origin.node_id, origin.column),
    )


def _yaml(site: Site, node: Node, names: list[str]) -> str:
    release = site.catalog.project_of(node).release

    def column(name: str) -> dict[str, object]:
        mark: dict[str, object] = {"meta": {site.settings.lineage.sensitive[0]: True}}
        return {"name": name, **(mark if () < release < _FIRST_WITH_COLUMN_CONFIG else {"config": mark})}

    entry: dict[str, object] = {"name": node.name, "columns": list(map(column, names))}
    if isinstance(node.details, SourceDetails):
        entry = {"name": node.details.source_name, "tables": [entry]}
    return yaml.dump({f"{node.kind}s": [entry]}, Dumper=_IndentedLists, sort_keys=False, allow_unicode=True)


class _IndentedLists(yaml.SafeDumper):
    """Indents a list under its key, as dbt's own examples do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)
