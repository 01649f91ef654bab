"""The file of profiles. Every later release must read version 1 as it stands here."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated

import msgspec

from catalog.model.catalog import Catalog, Project
from catalog.model.measures import Measures
from catalog.model.nodes import Node
from catalog.model.origin import Connection, differing_settings
from catalog.model.profiles import Values
from catalog.support.collected import CollectedFile
from catalog.support.frozen import Frozen
from catalog.support.reporter import Reporter
from catalog.support.wording import listed

_PRODUCTION = ("prod", "production", "prd")

Count = Annotated[int, msgspec.Meta(ge=0)]
ConnectionOf = Callable[[Project], Connection]


class StoredColumn(Frozen, frozen=True, omit_defaults=True):
    nulls: Count
    distinct: Count | None = None
    values: Values | None = None


class StoredTable(Frozen, frozen=True, omit_defaults=True):
    id: str
    relation: str
    at: datetime
    rows: Count
    columns: dict[str, StoredColumn] = {}
    is_approximate: bool = False
    has_values: bool = False
    """Values were asked for."""
    target: str = ""
    """The dbt target that was queried. Empty if it was not recorded."""
    is_default_target: bool = False
    """Nobody named the target, so it was the default of the dbt profile."""
    measures: Measures | None = None
    connection: Connection = {}

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.relation

    @property
    def time(self) -> datetime:
        return self.at.replace(tzinfo=self.at.tzinfo or UTC)


class Profiles(Frozen, frozen=True):
    tables: tuple[StoredTable, ...] = ()


PROFILES = CollectedFile("profiles", Profiles, if_damaged="Delete it, and run `catalog collect profiles` again.")


def key_of(node: Node) -> tuple[str, str]:
    """Names a table by dbt's id and its place, which tells most targets apart. `matched` tells the rest."""
    return node.id.removeprefix(f"{node.project}:"), node.relation.dotted.casefold() if node.relation else ""


def read_profiles(
    catalog: Catalog,
    addresses: Sequence[str],
    target: str = "",
    reporter: Reporter | None = None,
    connection_of: ConnectionOf | None = None,
) -> dict[str, StoredTable]:
    """Gives each table's newest profile in these places, by id. `target` is for artifacts that name none."""
    found = PROFILES.read_all(dict.fromkeys(addresses))
    tables = (table for file in found for table in file.content.tables)
    return matched(catalog, tables, target, reporter, connection_of)


def matched(
    catalog: Catalog,
    tables: Iterable[StoredTable],
    target: str = "",
    reporter: Reporter | None = None,
    connection_of: ConnectionOf | None = None,
) -> dict[str, StoredTable]:
    """Gives each project the profiles of one target and warehouse, as a laptop's tables may have production's names."""
    by_key: dict[tuple[str, str], list[StoredTable]] = {}
    for table in sorted(tables, key=lambda table: table.time):
        by_key.setdefault(table.key, []).append(table)
    found: dict[str, StoredTable] = {}
    for project in catalog.projects.values() if by_key else ():
        nodes = (node for node in catalog.tables() if node.project == project.name)
        own = [(node.id, table) for node in nodes for table in by_key.get(key_of(node), ())]
        with_target = [table for _, table in own if table.target]
        chosen = _target_of(project, with_target, target)
        of_target = [(id_, table) for id_, table in own if table.target in ("", chosen)]
        found |= _of_one_warehouse(project, of_target, connection_of, reporter)
        if reporter and (others := sorted({table.target for table in with_target})) and chosen not in others:
            ours = f"are from `{chosen}`" if chosen else "name no target"
            reporter.warn(
                f"The profiles of {project.name} are left out: they were taken from the target "
                f"{listed([f'`{one}`' for one in others], 5)}, and the artifacts {ours}. "
                "Give dbt and `catalog` the same --target."
            )
    return found


def _of_one_warehouse(
    project: Project,
    tables: Sequence[tuple[str, StoredTable]],
    connection_of: ConnectionOf | None,
    reporter: Reporter | None,
) -> dict[str, StoredTable]:
    """Gives the newest profile of each table. Where there are several warehouses and ours is unknown, it gives none."""
    recorded = [table.connection for _, table in tables if table.connection]
    ours = connection_of(project) if recorded and connection_of else {}
    if not ours and any(differing_settings(one, recorded[0]) for one in recorded):
        if reporter:
            reporter.warn(
                f"The profiles of {project.name} are left out: they were taken from several warehouses, and the "
                "artifacts do not say which is theirs. Pass --generate, so that dbt can be asked."
            )
        return {}
    found = {id_: table for id_, table in tables if not differing_settings(table.connection, ours)}
    if tables and not found and reporter:
        reporter.warn(
            f"The profiles of {project.name} are left out: they were taken from another warehouse than the one that "
            "dbt connects to here. Run `catalog collect profiles` to profile this one."
        )
    return found


def _target_of(project: Project, tables: Sequence[StoredTable], named: str) -> str:
    """Tells which target the artifacts are from, or gives nothing if that cannot be told."""
    targets = {table.target for table in tables}
    if project.target or named in targets:
        return project.target or named
    defaults = {table.target for table in tables if table.is_default_target}
    # dbt 1 records any target that it was given, so its results without one are from the default target.
    is_default = bool(project.invocations) and project.release < (2,)
    candidates = defaults if is_default and defaults else targets
    if production := next((name for name in _PRODUCTION if name in candidates), ""):
        return production
    return next(iter(candidates)) if len(candidates) == 1 and (defaults or not is_default) else ""
