"""Recognises a run with `--empty` or `--sample` on dbt 2, whose results list neither flag."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress

import msgspec

from catalog.model.catalog import Catalog
from catalog.read.dbt import shapes
from catalog.read.dbt.decoding import decode_file
from catalog.read.dbt.files import MANIFEST, OpenArtifact
from catalog.read.dbt.outline import is_from_dbt_2, metadata_value
from catalog.support.errors import CatalogError

# What dbt puts in place of each `ref` and `source`. Some releases leave out the `where`.
_EMPTIED = re.compile(r"\(select \* from [^()\n]{1,1000}? (?:where false )?limit 0\)")
# The same for a table with an `event_time`. Some adapters put a cast or a function around the column or the time.
_SAMPLED = re.compile(
    r"\(select \* from [^()\n]{1,1000}? where [^\n]{1,200}? (?:>=|<) "
    r"(?:\w+\()?'\d{4}-\d\d-\d\dT[\d:.]+(?:Z|\+00:00)'"
)
_READS = re.compile(r"\bfrom\b", re.IGNORECASE)
_ON_THE_HOUR = re.compile(r":00:00(?:\.0+)?(?:Z|\+00:00)'$")


class _Node(msgspec.Struct, frozen=True):
    compiled_code: str | None = None
    original_file_path: str = ""


class _Manifest(msgspec.Struct, frozen=True):
    nodes: dict[str, _Node] = {}


def reads_no_rows(compiled: Mapping[str, str]) -> bool:
    """Tells whether most of a run's models, given as id and compiled SQL, read emptied tables."""
    models = [sql for id_, sql in compiled.items() if id_.startswith(("model.", "snapshot.")) and _READS.search(sql)]
    return 2 * sum(_EMPTIED.search(sql) is not None for sql in models) > len(models)


def can_be_sampled(catalogs: Iterable[Catalog]) -> set[str]:
    """Gives the models whose inputs dbt limits by time only in a sample. A microbatch model's always are."""
    return {
        id_
        for catalog in catalogs
        if (timed := [node.id for node in catalog.tables() if node.config.get("event_time")])
        for id_ in catalog.graph.downstream(timed)
        if catalog.nodes[id_].config.get("incremental_strategy") != "microbatch"
    }


def reads_a_sample(compiled: Mapping[str, str], candidates: Container[str]) -> bool:
    return any(_SAMPLED.search(sql) for id_, sql in compiled.items() if id_ in candidates)


def microbatch_sql(results: OpenArtifact, outcomes: Sequence[shapes.Outcome]) -> dict[str, str]:
    """Gives the SQL of the models that succeeded and have none in the results, as is so for a microbatch model."""
    built = (one for one in outcomes if one.unique_id.startswith("model.") and one.status.lower() == "success")
    ids = [one.unique_id for one in built if not one.compiled_code]
    nodes = _nodes_of_run(results) if ids else {}
    return {id_: nodes[id_].compiled_code or "" for id_ in ids if id_ in nodes}


def reads_recent_sample(microbatches: Iterable[str]) -> bool:
    """A batch starts on the hour, while a sample such as "3 days" is counted back from the moment that dbt started."""
    return any(not _ON_THE_HOUR.search(found[0]) for sql in microbatches for found in _SAMPLED.finditer(sql))


def loads_no_rows(results: OpenArtifact, outcomes: Sequence[shapes.Outcome]) -> bool:
    """Tells whether a run of seeds loaded no row at all, although a seed's file has some."""
    tables = [one for one in outcomes if one.unique_id.startswith(("seed.", "model.", "snapshot."))]
    if not tables or not all(
        one.unique_id.startswith("seed.") and (one.adapter_response or {}).get("rows_affected") == 0 for one in tables
    ):
        return False
    nodes, project = _nodes_of_run(results), results.path.parent.parent
    for node in filter(None, (nodes.get(one.unique_id) for one in tables)):
        with suppress(OSError), (project / node.original_file_path).open("rb") as file:
            if file.readline() and any(line.strip() for line in file):
                return True
    return False


def _nodes_of_run(results: OpenArtifact) -> dict[str, _Node]:
    """Reads the manifest beside the results, if the same dbt 2 command wrote it."""
    manifest = results.path.with_name(MANIFEST)
    if is_from_dbt_2(manifest) and metadata_value(manifest, "invocation_id") == results.metadata.invocation_id:
        with suppress(CatalogError):
            return decode_file(manifest, str(manifest), _Manifest).nodes
    return {}
