"""Stores the averages and dates from `--values`, and erases those of columns whose values may no longer be kept."""

from collections.abc import Callable, Iterator, Mapping, Set

from catalog.enrich.history.archive import Archive
from catalog.enrich.history.files import FORMAT, MeasureFile
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog, Project
from catalog.model.columns import ColumnRef
from catalog.model.history import DAY, to_millis
from catalog.model.measures import Measures
from catalog.model.nodes import Node

Withheld = Callable[[], Mapping[ColumnRef, str]]
"""Gives the columns that may have no values, with why. It needs lineage, so it is called only if there are measures."""

_Columns = Set[tuple[str, str]]
"""(id, name in lower case), as YAML and the warehouse may spell a name differently."""
_DAYS_UNMEASURED = 14


def add_measures(archive: Archive, catalog: Catalog, project: Project, withheld: Withheld) -> list[MeasureFile]:
    """Adds the profiles' measures to a refreshed archive, erases those that may not stay, and gives the new files."""
    nodes = {stored_id(node.id, project.name): node for node in catalog.tables() if node.project == project.name}
    current = {id_: node.profile for id_, node in nodes.items() if node.profile and node.profile.measures}
    if not current and not archive.rollup.measured.last_at:
        return []
    from catalog.enrich.profiles.withheld import NOT_RULED_OUT

    # A job that compiles only some models has no lineage to show that the others' columns are not sensitive. For
    # those, the collector's own check is trusted.
    is_partial = any(one.kind == "model" and one.code and not one.code.compiled for one in catalog.tables())
    refs = {ref: why == NOT_RULED_OUT and is_partial for ref, why in withheld().items()}
    banned = {(ref.node_id, ref.column.casefold()) for ref, is_doubtful in refs.items() if not is_doubtful}
    doubtful = {(ref.node_id, ref.column.casefold()) for ref in refs} - banned
    by_time: dict[int, dict[str, Measures]] = {}
    for id_, profile in current.items():
        if profile.measures and (kept := _without_banned(profile.measures, nodes[id_], banned)):
            by_time.setdefault(to_millis(profile.at), {})[id_] = kept
    files = [MeasureFile(FORMAT, at, tables) for at, tables in by_time.items()]
    new = archive.add(files)
    archive.refresh()
    if erased := set(_to_erase(archive, nodes, banned, doubtful)):
        archive.erase(erased)
    return [file for file in files if file in new]


def _without_banned(measures: Measures, node: Node, banned: _Columns) -> Measures | None:
    return measures.only(lambda name: (node.id, name.casefold()) not in banned)


def _to_erase(
    archive: Archive, nodes: Mapping[str, Node], banned: _Columns, doubtful: _Columns
) -> Iterator[tuple[str, str]]:
    """Gives what is withheld, has left the project, or is no longer measured though its table is still profiled."""
    for id_, columns in archive.rollup.measured.last_at.items():
        node, counted = nodes.get(id_), archive.rollup.sizes.counted.get(id_)
        for name, at in columns.items():
            key, unmeasured = (node.id if node else "", name.casefold()), counted[-1][0] - at if counted else 0
            if not node or key in banned or unmeasured > (0 if key in doubtful else _DAYS_UNMEASURED * DAY):
                yield id_, name
