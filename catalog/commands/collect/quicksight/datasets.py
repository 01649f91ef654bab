"""An account's datasets as nodes, with the tables, files and custom SQL that they read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from catalog.commands.collect.quicksight.account import SYSTEM, Account, Json, Refusal, id_in, one_of
from catalog.commands.collect.quicksight.fields import Field, FieldUses, Table, column_of
from catalog.commands.collect.quicksight.preparation import Preparation
from catalog.enrich.lineage.sql.literals import without_literals
from catalog.model.outside import UPLOAD, OutsideColumn, OutsideNode, OutsideSql, TableName, table_node
from catalog.support import frozen
from catalog.support.dialects import dialect_of
from catalog.support.walking import walk

_ADAPTERS = {"AURORA": "mysql", "AURORA_POSTGRESQL": "postgres"}
"""Where a data source's type, in lower case, is not the name of dbt's adapter."""
_ATHENAS_CATALOG = "awsdatacatalog"


@dataclass
class Dataset:
    node: OutsideNode
    table: Table = field(default_factory=Table)
    usage: FieldUses = field(default_factory=FieldUses)
    is_open: bool = True
    """Its fields are not all known, so whatever a visual names is taken to be one."""

    def find(self, name: str) -> Field:
        """Gives one of its fields, as a reader of the dataset sees it."""
        if name not in self.usage.fields and self.is_open:
            self.usage.fields[name] = self.table.find(name)
        own = self.usage.fields.get(name)
        return column_of(self.node.id, name, own.data_type) if own else self.as_input().find(name)

    def as_input(self) -> Table:
        fields = {name: column_of(self.node.id, name, one.data_type) for name, one in self.usage.fields.items()}
        return Table(fields, (self.node.id,) if self.is_open else ())


class Datasets:
    def __init__(self, account: Account) -> None:
        self._account = account
        self.listed = {summary["Arn"]: summary for summary in account.datasets()}
        self._data_source = cache(account.data_source)
        self._read: dict[str, Dataset] = {}
        self._inputs: dict[str, OutsideNode] = {}
        self._rules = {arn for summary in self.listed.values() for arn in _rules_named_in(summary)}

    def get(self, arn: str) -> Dataset:
        if arn not in self._read:
            id_, name = id_in(arn), self.listed.get(arn, {}).get("Name")
            url = self._account.link(f"data-sets/{id_}/view")
            node = OutsideNode(f"dataset.quicksight.{id_}", "dataset", name or id_, SYSTEM, "dataset", url=url)
            dataset = self._read[arn] = Dataset(node)
            found = self._account.dataset(id_)
            if isinstance(found, Refusal):
                gap = f"QuickSight would not describe it: {found.cause}."
                # An upload is always imported.
                if found.says_upload and self.listed.get(arn, {}).get("ImportMode") != "DIRECT_QUERY":
                    node = frozen.replace(node, type=UPLOAD)
                dataset.node = frozen.replace(node, gaps=(gap,), has_unknown_inputs=not found.is_gone)
            else:
                self._prepare(arn, dataset, found)
        return self._read[arn]

    def nodes(self) -> Iterator[OutsideNode]:
        """Gives the nodes. Dashboards must be read first, as they tell of fields that nothing else lists."""
        for dataset in self._read.values():
            node, usage = dataset.node, dataset.usage
            gaps = tuple(dict.fromkeys((*node.gaps, *(usage.gaps() if node.parents else ()))))
            yield frozen.replace(node, columns=usage.columns(), edges=usage.edges(), gaps=gaps)
        behind_rules = self._feeding_row_level_rules()
        for node in self._inputs.values():
            if node.sql and node.id in behind_rules:
                # Its literals say who may see which rows.
                text = without_literals(node.sql.plain, dialect_of(node.sql.adapter))
                yield frozen.replace(node, sql=frozen.replace(node.sql, text=text))
            else:
                yield node

    def _feeding_row_level_rules(self) -> set[str]:
        """Gives the ids of the datasets of row-level rules, and of all that they are built on."""
        parents = {one.node.id: one.node.parents for one in self._read.values()}
        rules = (self._read[arn].node.id for arn in self._rules if arn in self._read)
        return set(walk(rules, lambda id_: parents.get(id_, ())))

    def _prepare(self, arn: str, dataset: Dataset, found: Json) -> None:
        about = found.get("SemanticModelConfiguration", {}).get("SemanticMetadata", ())
        description = next((one["Description"]["Text"] for one in about if "Description" in one), "")
        node = frozen.replace(dataset.node, name=found.get("Name") or dataset.node.name, description=description)
        self._rules.update(_rules_named_in({**found, "Arn": arn}))
        parents: dict[str, None] = {}

        def physical(key: str) -> Table:
            source, columns = self._physical(node, key, found["PhysicalTableMap"][key])
            parents[source.id] = None
            fields = {one["Name"]: column_of(source.id, one["Name"], one["Type"]) for one in columns}
            return Table(fields, () if fields else (source.id,))

        def parent(parent_arn: str) -> Table:
            parents[self.get(parent_arn).node.id] = None
            return self.get(parent_arn).as_input()

        preparation = Preparation(found, physical, parent)
        table = preparation.result()
        dataset.table, dataset.usage = table, preparation.usage
        dataset.usage.fields = _output_fields(table, found)
        dataset.is_open = bool(table.open_ids) and not found.get("OutputColumns")
        gaps = list(preparation.gaps)
        if dataset.is_open:
            gaps.append("QuickSight does not list the columns of one of its inputs.")
        is_unknown = bool(preparation.gaps) and not parents
        for key in found.get("PhysicalTableMap", ()) if preparation.gaps else ():
            physical(key)
        dataset.node = frozen.replace(node, parents=tuple(parents), gaps=tuple(gaps), has_unknown_inputs=is_unknown)

    def _physical(self, dataset: OutsideNode, key: str, entry: Json) -> tuple[OutsideNode, list[Json]]:
        kind, table = one_of(entry)
        described = self._data_source(id_in(table["DataSourceArn"])) if "DataSourceArn" in table else {}
        source = {} if isinstance(described, Refusal) else described
        adapter = _ADAPTERS.get(source.get("Type", ""), source.get("Type", "").lower())
        columns = table.get("InputColumns") or table.get("Columns") or []
        node = OutsideNode(f"{dataset.id}.{key}", "dataset", source.get("Name") or dataset.name, SYSTEM, "file")
        if kind == "RelationalTable":
            names = _table_names(table, _database_of(source), adapter)
            node = frozen.replace(table_node(names[0]), tables=names)
        elif kind == "CustomSql":
            sql = OutsideSql(table["SqlQuery"], adapter, _database_of(source))
            name = f"{table['Name']} (SQL of {dataset.name})"
            node = frozen.replace(node, name=name, type="custom SQL", url=dataset.url, sql=sql)
        elif kind == "SaaSTable":
            path = ".".join(filter(None, (part.get("Name") for part in table["TablePath"])))
            node = frozen.replace(node, name=path or node.name, type="table")
        elif "DataSourceArn" not in table:
            gap = "QuickSight describes it in a format that this version of catalog cannot read."
            node = frozen.replace(node, type="table", gaps=(gap,), has_unknown_inputs=True)
        node = self._inputs.get(node.id, node)
        known = {column.name for column in node.columns}
        new = (OutsideColumn(one["Name"], one["Type"].lower()) for one in columns if one["Name"] not in known)
        self._inputs[node.id] = frozen.replace(node, columns=(*node.columns, *new))
        return node, columns


def _output_fields(table: Table, dataset: Json) -> dict[str, Field]:
    fields = dict(table.fields)
    for column in dataset.get("OutputColumns", ()):
        if name := column.get("Name"):
            one = table.find(name)
            data_type = column.get("Type", one.data_type).lower()
            fields[name] = replace(one, data_type=data_type, description=column.get("Description") or one.description)
    return fields


def _database_of(source: Json) -> str:
    """The parameters also name hosts, roles and secrets, none of which is kept."""
    parameters: Json = next(iter(source.get("DataSourceParameters", {}).values()), {})
    # With a federated catalog, Redshift's `Database` is only where it connects.
    keys = ("FederatedCatalog", "Database", "Catalog", "ProjectId")
    return next((parameters[key] for key in keys if parameters.get(key)), "")


def _table_names(table: Json, database: str, adapter: str) -> tuple[TableName, ...]:
    catalog, schema = table.get("Catalog", ""), table.get("Schema", "")
    if adapter in ("mysql", "mariadb"):
        return (TableName("", schema or database, table["Name"]),)
    # A dataset that was made for Athena keeps Athena's catalog when it is given another data source.
    databases = [database, catalog] if catalog.lower() == _ATHENAS_CATALOG else [catalog or database]
    if "@" in database:
        databases = [database]
    return tuple(TableName(one, schema, table["Name"]) for one in databases if one or len(databases) == 1)


def _rules_named_in(dataset: Json) -> Iterator[str]:
    """Gives the ARNs of the datasets of row-level rules that a dataset or its summary tells of."""
    tables = dataset.get("SemanticModelConfiguration", {}).get("TableMap", {}).values()
    holders = (dataset, *(table.get("RowLevelPermissionConfiguration", {}) for table in tables))
    rules = [one.get("RowLevelPermissionDataSet") for one in holders]
    yield from (one["Arn"] for one in (*rules, *dataset.get("RowLevelPermissionDataSetMap", {}).values()) if one)
    if dataset.get("UseAs") == "RLS_RULES":
        yield dataset["Arn"]
