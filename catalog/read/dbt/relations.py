"""Where a table lives, with what catalog.json knows about it."""

from catalog.model.columns import unquote
from catalog.model.nodes import Relation
from catalog.read.dbt import shapes
from catalog.read.dbt.values import count, prose, spelled, word, words

_ROWS = ("row_count", "num_rows", "rows")
_BYTES = ("bytes", "num_bytes", "size")
_TYPES = {"base table": "table", "managed": "table", "external": "external table", "foreign": "foreign table"}
# Each label, with the statistics that adapters report it as, then the config keys that ask for it.
_LAYOUT = (
    ("Partitioned by", ("partitioning_type",), ("partition_by", "partitioned_by")),
    ("Clustered by", ("clustering_fields", "clustering_key"), ("cluster_by", "liquid_clustered_by", "clustered_by")),
    ("Sort key", ("sortkey1",), ("sort",)),
    ("Distribution", ("diststyle",), ("dist",)),
)
_LAYOUT_CONFIG = frozenset(key for _, _, keys in _LAYOUT for key in keys)


def read_relation(name: str, entry: shapes.Entry, table: shapes.WarehouseTable | None, has_catalog: bool) -> Relation:
    built = table.metadata if table else shapes.WarehouseMetadata()
    stats = {key: stat.value for key, stat in table.stats.items() if stat.include is not False} if table else {}
    type_ = word(built.type).lower().replace("_", " ")
    return Relation(
        database=_spelling(entry.database, built.database),
        schema=_spelling(entry.schema, built.schema),
        name=_spelling(entry.identifier or entry.alias, built.name) or _spelling(name, built.name),
        quoted=(entry.relation_name or "").strip(),
        type=word(_TYPES.get(type_, type_)),
        in_warehouse=table is not None if has_catalog else None,
        comment=prose(built.comment),
        row_count=_first_count(stats, _ROWS),
        size_bytes=_first_count(stats, _BYTES),
        layout=_layout(stats, entry.config),
    )


def _spelling(declared: str | None, built: str | None) -> str:
    name = unquote(declared or "")
    return word(built if built and built.casefold() == name.casefold() else name)


def _first_count(stats: dict[str, object], keys: tuple[str, ...]) -> int | None:
    return next((number for key in keys if key in stats and (number := count(stats[key])) is not None), None)


def _layout(stats: dict[str, object], config: dict[str, object]) -> tuple[tuple[str, str], ...]:
    if not stats and _LAYOUT_CONFIG.isdisjoint(config):
        return ()
    layout = []
    for label, stat_keys, config_keys in _LAYOUT:
        reported = next((spelled(stats[key]) for key in stat_keys if stats.get(key)), "")
        asked = next((_keys(config[key]) for key in config_keys if config.get(key)), "")
        # Redshift reports only the first column of a compound sort key.
        value = asked if asked.startswith(f"{reported}, ") else reported or asked
        if value:
            layout.append((label, value))
    return tuple(layout)


def _keys(value: object) -> str:
    return ", ".join(words(value.get("field") if isinstance(value, dict) else value))
