"""From a catalog to the files that a history keeps of it."""

import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime

from catalog.enrich.health.own import last_loaded
from catalog.enrich.history.archive import Record
from catalog.enrich.history.files import FORMAT, CatalogFile, ProfileFile, RunFile, SchemaFile, StoredResult
from catalog.model.catalog import Catalog, Project
from catalog.model.details import SourceDetails
from catalog.model.history import to_millis
from catalog.model.nodes import Node
from catalog.model.profiles import TableProfile
from catalog.model.results import Freshness, Invocation, Result


def stored_id(id_: str, project: str) -> str:
    """dbt's own id, so that a project has one history whether it is built alone or with others."""
    return id_.removeprefix(f"{project}:")


def field_checksum(node: Node) -> int | None:
    """Sums up what a source's freshness is read from, so that a change shows without the SQL being kept."""
    field = node.details.loaded_at_field if isinstance(node.details, SourceDetails) else None
    return None if field is None else zlib.crc32(field.encode("utf-8", "replace"))


def run_file(invocation: Invocation, catalog: Catalog, project: Project, model_schemas: Iterable[str]) -> RunFile:
    times = [result.at for result in invocation.results.values()]
    times += [freshness.checked_at for freshness in invocation.freshness.values()]
    at = _millis(invocation.at or max(filter(None, times), default=project.made_at("manifest.json")), 0)
    entries = {id_: _result_entry(result, at) for id_, result in invocation.results.items()}
    entries |= {id_: _freshness_entry(catalog.nodes[id_], check, at) for id_, check in invocation.freshness.items()}
    results = dict(sorted((stored_id(id_, project.name), entry) for id_, entry in entries.items()))
    built_in = tuple(sorted(model_schemas)) if invocation.results else ()
    counted = (catalog.nodes.get(id_) for id_, result in invocation.results.items() if result.rows_affected is not None)
    incremental = sorted(stored_id(node.id, project.name) for node in counted if node and not is_built_whole(node))
    return RunFile(FORMAT, invocation.id, invocation.command, at, results, built_in, tuple(incremental))


def is_built_whole(node: Node) -> bool:
    """Tells whether each build writes all of a table's rows, so that their number is its size."""
    return node.materialized in ("table", "seed")


def catalog_files(catalog: Catalog, project: Project) -> Iterator[Record]:
    """What catalog.json saw in the warehouse. Columns that only YAML lists are no evidence of a change."""
    tables, row_counts = {}, {}
    for node in catalog.tables():
        if node.project == project.name and (columns := {c.name: c.data_type for c in node.columns if c.in_warehouse}):
            tables[stored_id(node.id, project.name)] = columns
            if node.relation and node.relation.row_count is not None:
                row_counts[stored_id(node.id, project.name)] = node.relation.row_count
    if tables and (at := project.made_at("catalog.json")):
        schema = SchemaFile(FORMAT, dict(sorted(tables.items())))
        yield schema
        yield CatalogFile(FORMAT, _millis(at, 0), schema.name, dict(sorted(row_counts.items())))


def _millis(at: datetime | None, default: int) -> int:
    return max(0, to_millis(at)) if at else default


def _result_entry(result: Result, run_at: int) -> StoredResult:
    seconds = None if result.seconds is None else round(result.seconds, 3)
    count = result.rows_affected if result.failures is None else result.failures
    return StoredResult(result.status, _millis(result.at, run_at), seconds, count)


def _freshness_entry(node: Node, freshness: Freshness, run_at: int) -> StoredResult:
    at = _millis(freshness.checked_at, run_at)
    loaded_at = last_loaded(freshness)
    age = (at - to_millis(loaded_at)) / 1000 if loaded_at else None
    return StoredResult(freshness.status, at, age, field=field_checksum(node))


def profile_files(catalog: Catalog, project: Project) -> Iterator[ProfileFile]:
    """Gives the counts of the tables' profiles, in one file for each time at which some were taken."""
    by_time: dict[int, dict[str, TableProfile]] = {}
    for node in catalog.tables():
        if node.project == project.name and (profile := node.profile):
            by_time.setdefault(_millis(profile.at, 0), {})[stored_id(node.id, project.name)] = profile
    for at, profiles in by_time.items():
        counts = {id_: (one.rows, one.nulls) for id_, one in profiles.items()}
        distinct = {id_: one.distinct for id_, one in profiles.items()}
        yield ProfileFile(
            FORMAT, at, counts, distinct, tuple(id_ for id_, one in profiles.items() if one.is_approximate)
        )
