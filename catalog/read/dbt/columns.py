"""One list of columns, from what YAML declares and what the warehouse holds."""

from functools import lru_cache
from sys import intern

from catalog.model.columns import Column, ColumnFinder, Meta, unquote, without_enum_labels
from catalog.read.dbt import shapes
from catalog.read.dbt.values import NO_VALUES, mapping, prose, word, words

_UNDECLARED = shapes.Column()
_UNBUILT = shapes.WarehouseColumn()
_RESTRICTIONS = ("policy_tags", "column_mask", "masking_policy")
"""BigQuery's, Databricks' and Snowflake's. Snowflake's is set through `meta`, by packages such as dbt_snow_mask."""


def read_columns(declared: dict[str, shapes.Column], table: shapes.WarehouseTable | None) -> tuple[Column, ...]:
    """Lists the warehouse's columns in its order, then those that only YAML has. A field follows its struct."""
    built = _in_order(table.columns) if table else {}
    described = _by_column_name(declared, built)
    names = list(built | described)
    parents = _parents(names)
    if parents:
        names = _under_parents(names, parents)
    is_listed = bool(built)
    return tuple(
        _column(name, described.get(name), built.get(name), is_listed, parents.get(name, "")) for name in names
    )


def _in_order(columns: dict[str, shapes.WarehouseColumn]) -> dict[str, shapes.WarehouseColumn]:
    ordered = sorted(columns.items(), key=lambda item: item[1].index or 0)
    return {name: column for key, column in ordered if (name := column.name or key) and _is_column(name, column)}


def _is_column(name: str, column: shapes.WarehouseColumn) -> bool:
    """Spark's adapters list a table whose columns they cannot read with one nameless row, and copy headings too."""
    is_nameless = not column.name and not column.type and name in ("null", "None")
    return not is_nameless and not (name.startswith("# ") and column.type in (None, "", "data_type"))


def _by_column_name(
    declared: dict[str, shapes.Column], built: dict[str, shapes.WarehouseColumn]
) -> dict[str, shapes.Column]:
    finder = None if declared.keys() <= built.keys() else ColumnFinder(built)
    described: dict[str, shapes.Column] = {}
    for key, column in declared.items():
        spelling = column.name or key
        name = spelling if spelling in built else (finder and finder.find(spelling)) or unquote(spelling)
        if name and (name not in described or not described[name].description):
            described[name] = column
    return described


def _parents(names: list[str]) -> dict[str, str]:
    nested = [name for name in names if "." in name]
    if not nested:
        return {}
    finder = ColumnFinder(names)
    found = {name: finder.find(name.rpartition(".")[0]) for name in nested}
    return {name: parent for name, parent in found.items() if parent and parent.count(".") < name.count(".")}


def _under_parents(names: list[str], parents: dict[str, str]) -> list[str]:
    fields: dict[str, list[str]] = {}
    for name in reversed(names):
        fields.setdefault(parents.get(name, ""), []).append(name)
    ordered, pending = [], fields[""]
    while pending:
        ordered.append(name := pending.pop())
        pending += fields.get(name, ())
    return ordered


@lru_cache(maxsize=8192)
def _shared(text: str) -> str:
    """Gives one copy of a text that doc blocks repeat. `intern` would keep a table of every description."""
    return text


def _column(
    name: str, declared: shapes.Column | None, built: shapes.WarehouseColumn | None, is_listed: bool, parent: str
) -> Column:
    yaml, warehouse = declared or _UNDECLARED, built or _UNBUILT
    config_tags, config_meta = (yaml.config.tags, yaml.config.meta) if yaml.config else (None, None)
    description = _shared(prose(yaml.description)) if yaml.description else ""
    comment = _shared(prose(warehouse.comment)) if warehouse.comment else ""
    meta = mapping(yaml.meta, config_meta) if yaml.meta or config_meta else NO_VALUES
    restrictions = _restrictions(declared, meta) if declared else {}
    return Column(
        name=intern(name),
        data_type=without_enum_labels(word(warehouse.type or yaml.data_type)),
        description=description or comment,
        description_kind="comment" if comment and not description else "own",
        comment=comment,
        tags=words(yaml.tags, config_tags) if yaml.tags or config_tags else (),
        meta=meta,
        declared=declared is not None,
        in_warehouse=built is not None if is_listed else None,
        parent=parent,
        declared_type=without_enum_labels(word(yaml.data_type)) if yaml.data_type else "",
        restrictions=tuple(restrictions),
        restricted_by=tuple(str(one) for values in restrictions.values() for one in values),
    )


def _restrictions(column: shapes.Column, meta: Meta) -> dict[str, list[object]]:
    return {
        key: value if isinstance(value, list) else [value]
        for key in _RESTRICTIONS
        if (value := getattr(column, key) or getattr(column.config, key, None) or meta.get(key))
    }
