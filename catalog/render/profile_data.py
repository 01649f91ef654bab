"""Profiles, in data files, so that profiling again changes no page. templates/js/runs/25-profile.js reads them."""

from collections.abc import Iterator

from catalog.enrich.health.patterns import in_words
from catalog.model.history import to_millis
from catalog.model.nodes import Node
from catalog.model.profiles import ColumnProfile
from catalog.render.output import File
from catalog.render.run_data import key_of
from catalog.render.shards import sharded
from catalog.render.site import Site

_BYTES_PER_FILE = 20_000


def profile_files(site: Site) -> Iterator[File]:
    if entries := [(key_of(node.id), entry) for node in site.catalog.tables() if (entry := _entry(site, node))]:
        yield from sharded("profiles", entries, _BYTES_PER_FILE)


def _entry(site: Site, node: Node) -> dict[str, object] | None:
    if node.profile is None:
        return None
    pattern = site.catalog.history.patterns.get(node.id) if site.catalog.history else None
    odd = {one.column: f"It {in_words(one)}.".replace("`", "") for one in pattern.oddities} if pattern else {}
    return {
        "at": to_millis(node.profile.at) // 60_000,
        "rows": node.profile.rows,
        "columns": [_column(one.name, one.profile, odd.get(one.name)) for one in node.columns if one.profile],
    }


def _column(name: str, profile: ColumnProfile, oddity: str | None) -> dict[str, object]:
    values = profile.values
    fields = {
        "name": name,
        "nulls": profile.null_share,
        "distinct": profile.distinct_count,
        "approximate": profile.is_approximate or None,
        "commonest": (values and [(one.value, one.rows) for one in values.commonest]) or None,
        "edges": (values and values.edges) or None,
        "histogram": (values and values.histogram) or None,
        "withheld": profile.withheld or None,
        "oddity": oddity,
    }
    return {key: value for key, value in fields.items() if value is not None}
