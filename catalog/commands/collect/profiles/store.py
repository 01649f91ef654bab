"""Adds new profiles to those that a place holds."""

from collections.abc import Container, Mapping

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.read.profiles import PROFILES, Profiles, StoredTable, key_of
from catalog.support.frozen import replace
from catalog.support.lease import hold_lease
from catalog.support.place import Place
from catalog.support.reporter import Reporter

_SECONDS_TO_WAIT = 120


def save(
    new: Mapping[str, StoredTable], catalog: Catalog, withheld: Container[ColumnRef], place: Place, reporter: Reporter
) -> None:
    """Keeps every other table's profile, but not the values of a column that may no longer have them."""
    ids = {key_of(node)[0] for node in catalog.tables()}
    allowed = {
        (key_of(node)[0], column.name)
        for node in catalog.tables()
        for column in node.columns
        if ColumnRef(node.id, column.name) not in withheld
    }
    own_packages = {project.root_package for project in catalog.projects.values()}

    def may_keep(table: StoredTable, name: str) -> bool:
        if table.id in ids:
            return (table.id, name) in allowed
        # Nothing can clear the values of a table that has left the project.
        return own_packages.isdisjoint(table.id.split(".")[1:2])

    def cleaned(table: StoredTable) -> StoredTable:
        columns = {name: c if may_keep(table, name) else replace(c, values=None) for name, c in table.columns.items()}
        return replace(table, columns=columns) if table.has_values else table

    with hold_lease(place, ".profiles-lease", job="collect", wait=_SECONDS_TO_WAIT, reporter=reporter) as lease:
        earlier = PROFILES.read(place)
        tables = {table.key: table for table in (*(earlier.content.tables if earlier else ()), *new.values())}
        lease.check()
        PROFILES.write(place, Profiles(tuple(cleaned(tables[key]) for key in sorted(tables))))
