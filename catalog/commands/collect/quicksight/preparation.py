"""Follows a dataset's fields through its preparation, in the older style and the newer."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from catalog.commands.collect.quicksight.account import Json, one_of
from catalog.commands.collect.quicksight.aggregations import aggregated, aggregation_of
from catalog.commands.collect.quicksight.expressions import names_in
from catalog.commands.collect.quicksight.fields import Field, FieldUses, Table, calculated, combined
from catalog.model.lineage import EdgeKind

_FILTER_CONDITIONS = ("StringFilterCondition", "NumericFilterCondition", "DateFilterCondition")
_CHANGES_NO_FIELD = ("UntagColumnOperation", "OverrideDatasetParameterOperation", "ImportTableStep")
_LISTS_OF_OPERATIONS = {
    "FiltersStep": "FilterOperation",
    "CastColumnTypesStep": "CastColumnTypeOperation",
    "RenameColumnsStep": "RenameColumnOperation",
}


class Preparation:
    def __init__(self, dataset: Json, physical: Callable[[str], Table], parent: Callable[[str], Table]) -> None:
        """`physical` gives a table by its key in the dataset, and `parent` another dataset by its ARN."""
        self._dataset, self._physical, self._parent = dataset, physical, parent
        self._done: dict[str, Table] = {}
        self.usage = FieldUses()
        self.gaps: list[str] = []

    def result(self) -> Table:
        if prepared := self._dataset.get("DataPrepConfiguration"):
            ends = [self._step(one["Source"]) for one in prepared["DestinationTableMap"].values()]
        elif logical := self._dataset.get("LogicalTableMap"):
            joins = (table["Source"].get("JoinInstruction", {}) for table in logical.values())
            operands = {join.get(side) for join in joins for side in ("LeftOperand", "RightOperand")}
            ends = [self._logical(key) for key in logical if key not in operands]
        else:
            ends = [self._loaded(self._physical(key)) for key in self._dataset.get("PhysicalTableMap", ())]
        table = _unioned(ends) if ends else self._unknown("its tables")
        return self._with_calculated(table, self._dataset.get("UnmaterializedCalculatedColumns", ()))

    def _logical(self, key: str) -> Table:
        if key not in self._done:
            self._done[key] = Table()  # Ends a loop.
            entry = self._dataset["LogicalTableMap"].get(key, {})
            source = entry.get("Source", {})
            if join := source.get("JoinInstruction"):
                table = self._join(join, self._logical(join["LeftOperand"]), self._logical(join["RightOperand"]))
            else:
                table = self._input(source.get("PhysicalTableId"), source.get("DataSetArn"))
            for transform in entry.get("DataTransforms", ()):
                table = self._apply(table, *one_of(transform))
            self._done[key] = table
        return self._done[key]

    def _step(self, pointer: Json) -> Table:
        """Steps name their fields, so the ids that they also give them need no following."""
        key = pointer.get("TransformOperationId", "")
        if key not in self._done:
            self._done[key] = Table()
            prepared = self._dataset["DataPrepConfiguration"]
            kind, step = one_of(prepared["TransformStepMap"].get(key, {}))
            if kind == "ImportTableStep":
                source = prepared["SourceTableMap"].get(step["Source"]["SourceTableId"], {})
                parent = source.get("DataSet", {})
                names = [column["Name"] for column in parent.get("InputColumns", ())]
                table = self._input(source.get("PhysicalTableId"), parent.get("DataSetArn"), names)
            elif kind == "JoinStep":
                table = self._join(step, self._step(step["LeftOperand"]), self._step(step["RightOperand"]))
            elif kind == "AppendStep":
                both = _unioned([self._step(step[side]) for side in ("FirstSource", "SecondSource") if side in step])
                table = both.only(column["ColumnName"] for column in step["AppendedColumns"])
            elif "Source" in step:
                table = self._apply(self._step(step["Source"]), kind, step)
            else:
                table = self._unknown("one of its steps")
            self._done[key] = table
        return self._done[key]

    def _input(self, physical_key: str | None, arn: str | None, names: Iterable[str] = ()) -> Table:
        if arn:
            return self._loaded(self._parent(arn).only(names) if names else self._parent(arn))
        if physical_key in self._dataset.get("PhysicalTableMap", {}):
            return self._loaded(self._physical(str(physical_key)))
        return self._unknown("one of its tables")

    def _loaded(self, table: Table) -> Table:
        """A refresh asks for every column of its inputs, even one that a later step drops."""
        self._use("mention", table.fields.values())
        return table

    def _apply(self, table: Table, kind: str, operation: Json) -> Table:
        match kind:
            case _ if kind in _LISTS_OF_OPERATIONS:
                for one in operation[f"{_LISTS_OF_OPERATIONS[kind]}s"]:
                    table = self._apply(table, _LISTS_OF_OPERATIONS[kind], one)
            case "ProjectOperation" | "ProjectStep":
                return table.only(operation["ProjectedColumns"])
            case "RenameColumnOperation":
                return table.renamed({operation["ColumnName"]: operation["NewColumnName"]})
            case "CreateColumnsOperation" | "CreateColumnsStep":
                return self._with_calculated(table, operation["Columns"])
            case "CastColumnTypeOperation":
                name = operation["ColumnName"]
                return table.with_fields(
                    {name: replace(table.find(name), data_type=operation["NewColumnType"].lower())}
                )
            case "TagColumnOperation":
                name, texts = operation["ColumnName"], (tag.get("ColumnDescription", {}) for tag in operation["Tags"])
                if text := next((one["Text"] for one in texts if one.get("Text")), ""):
                    return table.with_fields({name: replace(table.find(name), description=text)})
            case "FilterOperation":
                names = [operation.get(key, {}).get("ColumnName") for key in _FILTER_CONDITIONS]
                names += names_in(operation.get("ConditionExpression", ""), table.fields)
                self._use("filter", (table.find(name) for name in names if name))
            case "AggregateStep" | "PivotStep":
                return self._grouped(table, operation)
            case "UnpivotStep":
                return _unpivoted(table, operation)
            case _ if kind not in _CHANGES_NO_FIELD:
                self._unknown("one of its steps")
        return table

    def _with_calculated(self, table: Table, columns: Iterable[Json]) -> Table:
        """A calculated field may be listed before one that it is made of."""
        waiting = {column["ColumnName"]: column["Expression"] for column in columns}
        while waiting:
            known = {*table.fields, *waiting}
            names = {name: names_in(expression, known) for name, expression in waiting.items()}
            ready = [name for name in waiting if waiting.keys().isdisjoint(set(names[name]) - table.fields.keys())]
            for name in ready or list(waiting):
                table = table.with_fields({name: calculated(waiting.pop(name), list(map(table.find, names[name])))})
        return table

    def _join(self, join: Json, *sides: Table) -> Table:
        left, right = (
            side.renamed(_overrides(join.get(key, {})))
            for side, key in zip(sides, ("LeftOperandProperties", "RightOperandProperties"), strict=True)
        )
        both = Table({**right.fields, **left.fields}, left.open_ids + right.open_ids)
        # The clause may use the names from before the overrides or after, and both sides may have one name.
        operands = [{**after.fields, **before.fields} for before, after in zip(sides, (left, right), strict=True)]
        names = names_in(join["OnClause"], {*operands[0], *operands[1]})
        if len(names) % 2 == 0 and all(name in operands[at % 2] for at, name in enumerate(names)):
            self._use("join", (operands[at % 2][name] for at, name in enumerate(names)))
        else:
            for name in names:
                self._use("join", [one[name] for one in operands if name in one] or [both.find(name)])
        return replace(both, fields={**left.fields, **both.fields})

    def _grouped(self, table: Table, step: Json) -> Table:
        keys = table.only(step.get("GroupByColumnNames", ()))
        self._use("group", keys.fields.values())
        made = {
            one["NewColumnName"]: _aggregate(table, one["AggregationFunction"]) for one in step.get("Aggregations", ())
        }
        if pivot := step.get("PivotConfiguration"):
            value = _aggregate(table, step["ValueColumnConfiguration"].get("AggregationFunction", {}))
            label = [table.find(pivot["LabelColumnName"])] if "LabelColumnName" in pivot else []
            made = {one["NewColumnName"]: combined([value, *label]) for one in pivot["PivotedLabels"]}
        return keys.with_fields(made)

    def _use(self, kind: EdgeKind, fields: Iterable[Field]) -> None:
        self.usage.others += [(kind, one) for one in fields]

    def _unknown(self, what: str) -> Table:
        self.gaps.append(f"QuickSight describes {what} in a format that this version of catalog cannot read.")
        return Table()


def _overrides(properties: Json) -> dict[str, str]:
    overrides = properties.get("OutputColumnNameOverrides", ())
    return {one["SourceColumnName"]: one["OutputColumnName"] for one in overrides if "SourceColumnName" in one}


def _unioned(tables: list[Table]) -> Table:
    """Gives the fields of tables whose rows follow one another."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.fields)
    return Table(
        {
            name: combined((t.find(name) for t in tables if name in t.fields or t.open_ids), is_derived=False)
            for name in names
        },
        tuple(id_ for table in tables for id_ in table.open_ids),
    )


def _aggregate(table: Table, function: Json) -> Field:
    _, call = one_of(function)
    name = call.get("InputColumnName")
    return (
        aggregated(aggregation_of(call.get("FunctionType", "LIST")), name, table.find(name)) if name else combined([])
    )


def _unpivoted(table: Table, step: Json) -> Table:
    names = [one["ColumnName"] for one in step["ColumnsToUnpivot"] if "ColumnName" in one]
    kept = replace(table, fields={name: one for name, one in table.fields.items() if name not in names})
    value = combined(map(table.find, names))
    return kept.with_fields({step["UnpivotedLabelColumnName"]: Field(), step["UnpivotedValueColumnName"]: value})
