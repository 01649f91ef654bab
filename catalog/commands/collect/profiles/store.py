"""Adds new profiles to those that a place holds."""

from collections.abc import Mapping

from catalog.enrich.profiles.rules import ValueRules
from catalog.model.catalog import Catalog
from catalog.model.origin import differing_settings
from catalog.read.profiles import PROFILES, Profiles, StoredColumn, StoredTable, key_of
from catalog.support.frozen import replace
from catalog.support.lease import hold_lease
from catalog.support.place import Place
from catalog.support.reporter import Reporter

_SECONDS_TO_WAIT = 120


def save(
    new: Mapping[str, StoredTable], catalog: Catalog, rules: ValueRules | None, place: Place, reporter: Reporter
) -> None:
    """Keeps every other profile, but only the values that the rules allow today. Without rules, all values stay."""
    nodes = {key_of(node)[0]: node for node in catalog.tables()}
    own_packages = {project.root_package for project in catalog.projects.values()}

    def cleaned(table: StoredTable) -> StoredTable:
        node = nodes.get(table.id)
        is_another_projects = node is None and own_packages.isdisjoint(table.id.split(".")[1:2])
        if not table.has_values or rules is None or is_another_projects:
            return table
        columns = {column.name: column for column in node.columns} if node else {}

        def may_keep_values(name: str) -> bool:
            # Once a table or a column has left the project, nothing shows that its values are safe to keep.
            return node is not None and name in columns and not rules.is_withheld(node, columns[name])

        def kept(name: str, found: StoredColumn) -> StoredColumn:
            if not node or not may_keep_values(name):
                return StoredColumn(found.nulls, found.distinct)
            return replace(found, values=rules.allowed(node, columns[name], found.values, table.rows - found.nulls))

        left = {name: kept(name, found) for name, found in table.columns.items()}
        return replace(table, columns=left, measures=table.measures and table.measures.only(may_keep_values))

    with hold_lease(place, ".profiles-lease", job="collect", wait=_SECONDS_TO_WAIT, reporter=reporter) as lease:
        earlier = PROFILES.read(place)
        profiled = {table.key: table for table in new.values()}
        old = (one for one in (earlier.content.tables if earlier else ()) if not _is_replaced(one, profiled))
        tables = sorted((*old, *profiled.values()), key=lambda table: (table.key, table.target))
        lease.check()
        PROFILES.write(place, Profiles(tuple(map(cleaned, tables))))


def _is_replaced(old: StoredTable, new: Mapping[tuple[str, str], StoredTable]) -> bool:
    """A profile is replaced by one of the same target and warehouse. One that records neither is replaced by any."""
    table = new.get(old.key)
    return bool(table and old.target in ("", table.target) and not differing_settings(old.connection, table.connection))
