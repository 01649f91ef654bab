"""Compare the catalog with an inventory of the live warehouse."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from catalog.enrich.warehouse.drift import column_drift, described_but_absent
from catalog.enrich.warehouse.inventory_file import MissingInventoryError, read_inventory
from catalog.enrich.warehouse.names import stored_parts
from catalog.model.catalog import Catalog
from catalog.model.inventory import Finding, FindingKind, Inventory, LiveRelation, Reconciliation
from catalog.model.nodes import Node, Relation
from catalog.model.table_names import NameIndex, TableName
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

_STORED_FAILURES = "dbt_test__audit"


def add_reconciliation(
    catalog: Catalog, inventory_path: str, reporter: Reporter, *, is_stored: bool = False
) -> Catalog:
    """Compares dbt's tables with the warehouse.

    With no inventory, it still finds the columns that YAML describes and catalog.json lacks. An inventory that
    `is_stored` is the store's, which has none until `update` has taken one.
    """
    if not inventory_path:
        findings = tuple(_absent_columns(catalog.tables()))
        return replace(catalog, reconciliation=Reconciliation(findings) if findings else None)

    try:
        inventory = read_inventory(inventory_path)
    except MissingInventoryError:
        if not is_stored:
            raise
        reporter.warn(
            f"There is no {inventory_path} yet, so the project is not compared with the warehouse. "
            "Check the store's name, or run `catalog update` to take an inventory."
        )
        return add_reconciliation(catalog, "", reporter)
    catalog = reconcile(catalog, inventory)
    if catalog.reconciliation and not catalog.reconciliation.compared_ids:
        covered = ", ".join((*inventory.databases, *inventory.schemas))
        reporter.warn(
            f"{inventory_path} covers {covered}, where dbt has no table. Take the inventory from dbt's database, "
            "or map the names with `warehouse.databases` and `warehouse.schemas`."
        )
    return catalog


def reconcile(catalog: Catalog, inventory: Inventory) -> Catalog:
    # An inventory has names as they are stored, so case counts. But Redshift folds even quoted names by default.
    fold: Callable[[str], str] = str.lower if inventory.engine == "redshift" else str
    databases, schemas = set(map(fold, inventory.databases)), set(map(fold, inventory.schemas))
    unmanaged = {TableName(*map(fold, (one.database, one.schema, one.name))): one for one in inventory.relations}
    live = NameIndex(unmanaged.items(), fold)
    findings: list[Finding] = []
    compared: list[Node] = []
    built: list[LiveRelation] = []
    own_schemas = set()
    shown_schemas, unseen = {(name.database, name.schema) for name in unmanaged}, []
    for node in catalog.tables():
        if node.relation is None:
            continue
        wanted = TableName(*map(fold, stored_parts(node.relation, catalog.project_of(node).adapter)))
        if wanted.database not in databases or (schemas and wanted.schema not in schemas):
            findings += _absent_columns([node])
            continue
        unmanaged.pop(wanted, None)
        own_schemas.add((wanted.database, wanted.schema))
        table = next(iter(live.find(wanted, optional=())), None)
        if not inventory.sees_everything and (wanted.database, wanted.schema) not in shown_schemas:
            unseen.append(node.id)
        if table and node.traits.is_built:
            built.append(table)
        findings += _differences(node, node.relation, table, inventory.engine)
        compared.append(replace(node, relation=_with_live_facts(node.relation, table)) if table else node)

    unknown = [
        table
        for _, table in sorted(unmanaged.items())
        if not (table.internal or table.schema.endswith(_STORED_FAILURES))
    ]
    elsewhere = [table for table in unknown if (fold(table.database), fold(table.schema)) not in own_schemas]
    copies = _schemas_of_other_targets(elsewhere, built)
    findings += (
        _unknown(one, "other target" if (one.database, one.schema) in copies else "unmanaged") for one in unknown
    )
    ids = tuple(node.id for node in compared)
    result = Reconciliation(
        tuple(findings),
        inventory.taken_at,
        inventory.sees_everything,
        ids,
        lists_unmanaged=True,
        unseen_ids=tuple(unseen),
    )
    return replace(catalog.with_nodes(compared), reconciliation=result)


def _absent_columns(nodes: Iterable[Node]) -> Iterator[Finding]:
    for node in nodes:
        if node.relation:
            for column in described_but_absent(node):
                yield Finding("column not in warehouse", node.relation.dotted, node.id, column.name, column.data_type)


def _differences(node: Node, relation: Relation, table: LiveRelation | None, engine: str) -> Iterator[Finding]:
    if table is None:
        is_source = node.is_loaded
        yield Finding("source missing" if is_source else "not built", relation.dotted, node.id, "", node.materialized)
        return
    if table.type in ("foreign table", "external table"):
        yield Finding("external", relation.dotted, node.id, in_warehouse=table.type, location=table.location)
    # Redshift can list a table without its columns, such as a late-binding view over a dropped table.
    if table.columns or engine == "postgres":
        yield from column_drift(node, relation.dotted, table, engine)


def _schemas_of_other_targets(tables: Sequence[LiveRelation], built: Iterable[LiveRelation]) -> set[tuple[str, str]]:
    """Finds the schemas in which at least half of the tables are like one that dbt builds.

    No artifact names CI's schema. It is judged as a whole, since a pull request also builds models that are new.
    """
    columns_of: dict[str, list[set[str]]] = {}
    for table in built:
        columns_of.setdefault(table.name, []).append({column.name for column in table.columns})

    def is_copy(table: LiveRelation) -> bool:
        own = {column.name for column in table.columns}
        return any(2 * len(own & other) > len(own | other) for other in columns_of.get(table.name, ()))

    sizes = Counter((table.database, table.schema) for table in tables)
    copies = Counter((table.database, table.schema) for table in tables if is_copy(table))
    return {schema for schema, count in copies.items() if 2 * count >= sizes[schema]}


def _unknown(table: LiveRelation, kind: FindingKind) -> Finding:
    return Finding(
        kind,
        f"{table.database}.{table.schema}.{table.name}",
        in_warehouse=table.type,
        location=table.location,
        row_count=table.row_count,
        size_bytes=table.size_bytes,
    )


def _with_live_facts(relation: Relation, table: LiveRelation) -> Relation:
    """Adds the inventory's sizes and types to a table.

    On Postgres, catalog.json has no sizes, and calls foreign and partitioned tables plain ones.
    """
    facts = {"Partitioned by": table.partitioned_by, "Lives in": table.location}
    return replace(
        relation,
        type=table.type if relation.type in ("", "table") else relation.type,
        row_count=table.row_count if relation.row_count is None else relation.row_count,
        size_bytes=table.size_bytes if relation.size_bytes is None else relation.size_bytes,
        layout=tuple((dict(relation.layout) | {label: fact for label, fact in facts.items() if fact}).items()),
    )
