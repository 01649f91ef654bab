"""How one table's columns differ between dbt and the warehouse."""

import re
from collections.abc import Iterator
from functools import lru_cache

from catalog.model.columns import Column, ColumnFinder
from catalog.model.inventory import Finding, LiveRelation
from catalog.model.nodes import Node

_SYNONYMS = {
    "bool": "boolean", "bpchar": "character", "char": "character", "decimal": "numeric",
    "double": "double precision", "float": "real", "float4": "real", "float8": "double precision",
    "int": "integer", "int2": "smallint", "int4": "integer", "int8": "bigint",
    "string": "character varying", "varchar": "character varying", "varbyte": "binary varying",
    "time": "time without time zone", "timetz": "time with time zone",
    "timestamp": "timestamp without time zone", "timestamptz": "timestamp with time zone",
}  # fmt: skip
_SIZE = re.compile(r"\s*\(([\d,\s]+)\)")


def described_but_absent(node: Node) -> list[Column]:
    """The columns in YAML that catalog.json lacks. It needs no inventory."""
    absent = [column for column in node.columns if column.declared and column.in_warehouse is False]
    # Only some warehouses list the fields inside a column.
    if absent and not any(column.parent and column.in_warehouse for column in node.columns):
        return [column for column in absent if not column.parent]
    return absent


def column_drift(node: Node, relation: str, live: LiveRelation, engine: str) -> Iterator[Finding]:
    live_types = {column.name: column.type for column in live.columns}
    finder = ColumnFinder(live_types)
    matched = set()
    for column in node.columns:
        name = finder.find(column.name)
        # Postgres tells "Total" from total, and catalog.json has the exact spelling.
        if engine == "postgres" and column.in_warehouse and name != column.name:
            name = None
        if name is not None:
            matched.add(name)
            if column.in_warehouse and not _same_type(column.data_type, live_types[name], engine):
                yield Finding("type changed", relation, node.id, column.name, column.data_type, live_types[name])
        elif column.in_warehouse:
            yield Finding("column dropped", relation, node.id, column.name, column.data_type)
        elif column.declared and not column.parent:
            yield Finding("column not in warehouse", relation, node.id, column.name, column.data_type)

    # YAML need not list every column, so only catalog.json can show that one is new.
    if node.is_catalogued:
        for name, type_ in live_types.items():
            if name not in matched:
                yield Finding("column added", relation, node.id, name, in_warehouse=type_)


@lru_cache(maxsize=4096)
def _same_type(recorded: str, live: str, engine: str) -> bool:
    if not recorded or not live:
        return True
    (name, size), (live_name, live_size) = _parse_type(recorded), _parse_type(live)
    # Redshift's views leave the size out in some cases and not in others.
    return name == live_name and (size == live_size or (engine == "redshift" and not (size and live_size)))


def _parse_type(text: str) -> tuple[str, str]:
    name = _SIZE.sub("", text.lower()).strip()
    return _SYNONYMS.get(name, name), "".join(_SIZE.findall(text)).replace(" ", "")
