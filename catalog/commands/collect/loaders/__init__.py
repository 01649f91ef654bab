"""Collects the jobs that load and export tables, from OpenLineage's events or Unity Catalog's lineage tables."""

from collections import Counter
from collections.abc import Sequence

from catalog.commands.collect.loaders.event_files import read_events
from catalog.commands.collect.loaders.openlineage import nodes_of_events
from catalog.commands.collect.loaders.unity_catalog import nodes_of_exports
from catalog.commands.collect.secrets import without_secrets
from catalog.commands.collect.sources import Source
from catalog.model.outside import Outside, OutsideNode
from catalog.read.collected import OUTSIDE_FILES
from catalog.support.errors import CatalogError
from catalog.support.place import Place, open_place
from catalog.support.reporter import Reporter
from catalog.support.wording import counted


def collect_openlineage(events: Source, out: str, reporter: Reporter) -> str:
    """Writes the jobs and datasets of a place's events, and says what was written."""
    place = open_place(out)
    if not (nodes := nodes_of_events(read_events(events, reporter))):
        raise CatalogError(
            f"No event in {events} names a dataset, other than dbt's own events, so nothing is written. "
            f"Set {events.option} to the place that OpenLineage's transport writes to."
        )
    return _save("openlineage", nodes, place)


def collect_unity_catalog(exports: Sequence[Source], out: str) -> str:
    """Writes the jobs and datasets of CSV exports, and says what was written."""
    place = open_place(out)
    if not (nodes := nodes_of_exports(exports)):
        raise CatalogError(f"{', '.join(map(str, exports))}: no row has any lineage, so nothing is written.")
    return _save("unity-catalog", nodes, place)


def _save(kind: str, nodes: tuple[OutsideNode, ...], place: Place) -> str:
    file = OUTSIDE_FILES[kind]
    file.write(place, Outside(without_secrets(nodes)))
    kinds = Counter(node.kind for node in nodes)
    return f"Collected {counted(kinds['job'], 'job')} and {counted(kinds['dataset'], 'dataset')} in {place}/{file.name}"
