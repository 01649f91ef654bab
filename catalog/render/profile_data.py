"""Profiles, in data files, so that profiling again changes no page. templates/js/runs/25-profile.js reads them."""

from collections.abc import Iterator

from catalog.model.history import SeriesKind, to_millis
from catalog.model.nodes import Node
from catalog.render.facts import columns, nodes
from catalog.render.facts.subjects import ColumnSubject, NodeSubject
from catalog.render.output import File
from catalog.render.run_data import key_of
from catalog.render.shards import sharded
from catalog.render.site import Site

_BYTES_PER_FILE = 20_000
_BADGES: dict[SeriesKind, str] = {
    "nulls": "more nulls than usual",
    "categories": "a value has vanished",
    "duplicates": "new duplicates",
    "average": "unusual average",
    "day average": "unusual average",
    "newest date": "no new dates",
    "day rows": "few new rows",
}


def profile_files(site: Site) -> Iterator[File]:
    if entries := [(key_of(node.id), entry) for node in site.catalog.tables() if (entry := _entry(site, node))]:
        yield from sharded("profiles", entries, _BYTES_PER_FILE)


def _entry(site: Site, node: Node) -> dict[str, object] | None:
    if node.profile is None:
        return None
    pattern = site.catalog.history.patterns.get(node.id) if site.catalog.history else None
    odd: dict[str, list[tuple[str, str]]] = {}
    for one in pattern.anomalies if pattern else ():
        if one.column:
            odd.setdefault(one.column, []).append((_BADGES[one.kind], f"The table {one.words}.".replace("`", "")))
    table = NodeSubject(site, node)
    return {
        "at": to_millis(nodes.PROFILED_AT.get(table)) // 60_000,
        "rows": nodes.PROFILED_ROWS.get(table),
        "columns": [_column(it, odd.get(it.column.name)) for it in table.columns() if it.column.profile],
    }


def _column(it: ColumnSubject, anomalies: list[tuple[str, str]] | None) -> dict[str, object]:
    fields = {
        "name": columns.NAME.get(it),
        "nulls": columns.NULL_SHARE.get(it),
        "distinct": columns.DISTINCT_COUNT.get(it),
        "approximate": columns.DISTINCT_IS_APPROXIMATE.get(it) or None,
        "commonest": [(one.value, one.rows) for one in columns.COMMONEST.get(it)] or None,
        "others": columns.OTHER_ROWS.get(it),
        "edges": columns.EDGES.get(it) or None,
        "histogram": columns.HISTOGRAM.get(it) or None,
        "withheld": columns.VALUES_WITHHELD.get(it) or None,
        "anomalies": anomalies,
    }
    return {key: value for key, value in fields.items() if value is not None}
