"""Tells a run with `--empty` or `--sample` by its SQL, for dbt 2, whose results list neither flag."""

import re
from collections.abc import Container, Iterable, Mapping

from catalog.model.catalog import Catalog

# What dbt puts in place of each `ref` and `source`. Some releases leave out the `where`.
_EMPTIED = re.compile(r"\(select \* from [^()\n]{1,1000}? (?:where false )?limit 0\)")
# The same for a table with an `event_time`. Some adapters put a cast or a function around the column or the time.
_SAMPLED = re.compile(
    r"\(select \* from [^()\n]{1,1000}? where [^\n]{1,200}? (?:>=|<) "
    r"(?:\w+\()?'\d{4}-\d\d-\d\dT[\d:.]+(?:Z|\+00:00)'"
)
_READS = re.compile(r"\bfrom\b", re.IGNORECASE)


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
