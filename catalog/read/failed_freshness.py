"""Gives a failed `dbt source freshness` on dbt 2 the results that dbt 1 would have written."""

from collections import Counter

from catalog.model.catalog import Artifact, Catalog
from catalog.model.details import SourceDetails
from catalog.model.results import FRESHNESS_COMMAND, Freshness, Invocation
from catalog.read.dbt.files import SOURCES
from catalog.read.dbt.outline import is_from_dbt_2
from catalog.read.dbt.results import ResultsFile
from catalog.read.inputs.dbt_log import failed_freshness
from catalog.read.inputs.folders import Artifacts


def results_of_failed_freshness(artifacts: Artifacts, catalog: Catalog) -> list[ResultsFile]:
    """Marks the source whose query failed as an error, and the others in the same check as skipped."""
    if not is_from_dbt_2(artifacts.manifest) or not (check := failed_freshness(artifacts)):
        return []
    names = {name.casefold() for name in check.sources}
    tables = {
        node.id: node.relation.name.casefold()
        for node in catalog.tables()
        if isinstance(node.details, SourceDetails)
        and node.relation
        and f"{node.details.source_name}.{node.relation.name}".casefold() in names
    }
    # The log names a failed query by its table alone, so none is blamed where two sources share that name.
    counts, at = Counter(tables.values()), check.command.started_at
    failed = {table for table in map(str.casefold, check.failed_tables) if counts[table] == 1}
    freshness = {id_: Freshness("runtime error" if table in failed else "skipped", at) for id_, table in tables.items()}
    invocation = Invocation(check.command.invocation_id, FRESHNESS_COMMAND, at, freshness=freshness)
    return [ResultsFile("dbt.log", Artifact(SOURCES, at), frozenset(freshness), invocation)] if freshness else []
