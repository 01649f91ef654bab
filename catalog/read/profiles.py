"""The file of profiles. Every later release must read version 1 as it stands here."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated

import msgspec

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.profiles import Values
from catalog.support.collected import CollectedFile
from catalog.support.frozen import Frozen

Count = Annotated[int, msgspec.Meta(ge=0)]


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

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.relation

    @property
    def time(self) -> datetime:
        return self.at.replace(tzinfo=self.at.tzinfo or UTC)


class Profiles(Frozen, frozen=True):
    tables: tuple[StoredTable, ...] = ()


PROFILES = CollectedFile("profiles", Profiles)


def key_of(node: Node) -> tuple[str, str]:
    """Names a table by dbt's id and its place, so that a laptop's profile never passes for production's."""
    return node.id.removeprefix(f"{node.project}:"), node.relation.dotted.casefold() if node.relation else ""


def read_profiles(catalog: Catalog, addresses: Sequence[str]) -> dict[str, StoredTable]:
    """Gives each table's newest profile in these places, by id."""
    found = PROFILES.read_all(dict.fromkeys(addresses))
    return matched(catalog, (table for file in found for table in file.content.tables))


def matched(catalog: Catalog, tables: Iterable[StoredTable]) -> dict[str, StoredTable]:
    newest = {table.key: table for table in sorted(tables, key=lambda table: table.time)}
    return {node.id: newest[key] for node in catalog.tables() if (key := key_of(node)) in newest} if newest else {}
