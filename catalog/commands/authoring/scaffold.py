"""`catalog scaffold`: an entry in YAML for each table and column that has none."""

from collections.abc import Iterator, Sequence

from catalog import pipeline
from catalog.audience.selection import selected_ids
from catalog.commands.authoring.editor import NotWrittenError
from catalog.commands.authoring.entries import (
    Projects,
    Properties,
    YamlEntry,
    declared_columns,
    includes,
    may_erase_comment,
    version_of,
)
from catalog.commands.authoring.outcome import Outcome
from catalog.enrich.warehouse.inventory_file import read_inventory
from catalog.model.inventory import LiveRelation
from catalog.model.nodes import Node
from catalog.query import Query
from catalog.settings.setup import Setup
from catalog.support.wording import counted, listed


def plan_scaffold(setup: Setup, select: str, exclude: str) -> Outcome:
    """Works out the changes to the project's files, and writes nothing."""
    catalog, outcome = pipeline.add_inventory(pipeline.load_lineage(setup), setup), Outcome()
    projects, query = Projects(catalog), Query(catalog)
    chosen = selected_ids(catalog, select, exclude)
    findings = catalog.reconciliation.findings if catalog.reconciliation else ()
    unknown = {finding.relation for finding in findings if not finding.node_id}
    live = read_inventory(setup.settings.inventory).relations if unknown else ()
    unmanaged = [table for table in live if f"{table.database}.{table.schema}.{table.name}" in unknown]
    for properties in projects.local:
        added: list[str] = []
        tables = [node for node in properties.nodes if node.is_table and node.id in chosen]
        for node in tables:
            try:
                added += _add_table(properties, node, query.versions_of(node), chosen)
            except NotWrittenError as reason:
                outcome.leave(node.title, reason)
        added += _add_source_tables(properties, tables, unmanaged, outcome)
        outcome.done += [projects.reported(properties, line) for line in added]
        if commented := [
            f"{node.title}.{column.name}"
            for node in tables
            for column in node.columns
            if not column.declared and may_erase_comment(node, column)
        ]:
            outcome.notes.append(
                f"Left out {listed(commented, 5)}: with `persist_docs`, an entry without a description would erase "
                "any comment in the warehouse. Add each with its description."
            )
        if unsure := [node.title for node in tables if not node.has_known_columns and not node.has_contract]:
            outcome.notes.append(
                f"Some columns of {listed(unsure, 5)} are unknown. Run `dbt build`, then `catalog scaffold --generate`."
            )
    outcome.changes, outcome.leftovers = projects.changes(), projects.leftovers()
    return outcome


def _add_table(properties: Properties, node: Node, versions: Sequence[Node], chosen: set[str]) -> Iterator[str]:
    if node.yaml_package and not _undeclared(node):
        return
    is_new = properties.find(node) is None
    entry = properties.find_or_add(node)
    declared = declared_columns(entry, node)
    # A contract lists every column already. Any other is left over in the warehouse, and would break it.
    missing = [] if node.has_contract else [name for name in _undeclared(node) if name not in declared]
    version, parents = version_of(entry, node), {column.name: column.parent for column in node.columns}
    shared = [name for name in missing if not version or _suits_all(entry, versions, name, chosen)]
    for holder, names in ((entry, shared), (version, [name for name in missing if name not in shared])):
        if holder and names:
            holder.add("columns", [properties.new_column(name, parents[name]) for name in names])
    if is_new or missing:
        what = [*[node.traits.label.lower()] * is_new, *[counted(len(missing), "column")] * bool(missing)]
        yield f"{node.title}: {' and '.join(what)}, in {entry.file.label}."


def _undeclared(node: Node) -> list[str]:
    missing = (column for column in node.columns if not column.declared and column.in_warehouse is not False)
    return [column.name for column in missing if not may_erase_comment(node, column)]


def _suits_all(entry: YamlEntry, versions: Sequence[Node], column: str, chosen: set[str]) -> bool:
    """Tells whether a column may go in the list that a model's versions share."""
    entries = dict(entry.listed("versions", by="v"))
    return len(entries) == len(versions) and all(
        node.id in chosen
        and not node.has_contract
        and column in _undeclared(node)
        and node.version in entries
        and includes(entries[node.version], column)
        and column not in entry.columns_of(node) | entries[node.version].columns_of(node)
        for node in versions
    )


def _add_source_tables(
    properties: Properties, tables: Sequence[Node], unmanaged: Sequence[LiveRelation], outcome: Outcome
) -> Iterator[str]:
    """Adds each table that dbt does not know to the source whose schema it is in, unless dbt builds there too."""
    schemas: dict[tuple[str, str], list[Node]] = {}
    for node in properties.nodes:
        if node.relation and node.is_table:
            schemas.setdefault((node.relation.database.lower(), node.relation.schema.lower()), []).append(node)
    ids = {node.id for node in tables}
    for table in unmanaged:
        neighbours = schemas.get((table.database.lower(), table.schema.lower()), [])
        sibling = next((node for node in neighbours if node.id in ids), None)
        if not sibling or not all(node.is_loaded for node in neighbours):
            continue
        try:
            if entry := properties.find(sibling):
                source = YamlEntry(entry.file, entry.keys[:-2])
                spelt = properties.new_column(table.name)
                if source.named("tables", table.name) or source.named("tables", spelt["name"]):
                    continue
                quoting = {"quoting": {"identifier": True}} if spelt.pop("quote", False) else {}
                columns = (
                    {"columns": [properties.new_column(one.name) for one in table.columns]} if table.columns else {}
                )
                source.add("tables", [spelt | quoting | columns])
                yield f"{source.get('name')}.{table.name}: source table, in {entry.file.label}."
        except NotWrittenError as reason:
            outcome.leave(f"{table.schema}.{table.name}", reason)
