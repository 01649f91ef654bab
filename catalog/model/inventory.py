"""What a live warehouse holds, and how that differs from dbt's picture of it."""

from datetime import datetime
from typing import Literal

from catalog.model.privacy import Id, Key, Public
from catalog.support.frozen import Frozen, replace


class LiveColumn(Frozen, frozen=True):
    name: str
    type: str


class LiveRelation(Frozen, frozen=True, omit_defaults=True):
    database: str
    schema: str
    name: str
    type: str
    columns: tuple[LiveColumn, ...] = ()
    row_count: int | None = None
    """The database's own estimate."""
    size_bytes: int | None = None
    partitioned_by: str = ""
    location: str = ""
    """Where a foreign or external table really lives."""
    internal: bool = False
    """A partition, or part of an extension or a materialized view: nobody expects dbt to know it."""


class Inventory(Frozen, frozen=True):
    engine: str
    taken_at: datetime
    databases: tuple[str, ...]
    relations: tuple[LiveRelation, ...]
    schemas: tuple[str, ...] = ()
    """The only schemas that were read. Empty when all were."""
    sees_everything: bool = True
    """False where the role may have been shown only the tables that it can use."""


FindingKind = Literal[
    "not built", "source missing", "column not in warehouse", "column dropped", "column added", "type changed",
    "unmanaged", "other target", "external",
]  # fmt: skip


class Finding(Frozen, frozen=True):
    kind: Public[FindingKind]
    relation: Public[str]
    node_id: Id = ""
    """Empty for a table that dbt does not know."""
    column: Public[str] = ""
    in_dbt: Public[str] = ""
    """The type of the column or table as dbt has it, and below as the warehouse does."""
    in_warehouse: Public[str] = ""
    location: Public[str] = ""
    row_count: Public[int | None] = None
    size_bytes: Public[int | None] = None


class Reconciliation(Frozen, frozen=True):
    """The differences between dbt and the warehouse, as an inventory shows them, or else catalog.json alone."""

    findings: Public[tuple[Finding, ...]] = ()
    taken_at: Public[datetime | None] = None
    """The inventory's date. None without one."""
    sees_everything: Public[bool] = True
    compared_ids: Key[tuple[Id, ...]] = ()
    """The tables in the databases and schemas that the inventory covers."""
    lists_unmanaged: Public[bool] = False
    unseen_ids: Key[tuple[Id, ...]] = ()
    """The tables in schemas of which a role with limited rights was shown nothing."""

    def without_unmanaged(self) -> "Reconciliation":
        """Leaves out the tables that dbt does not know, since no selection can name them."""
        return replace(self, findings=tuple(one for one in self.findings if one.node_id), lists_unmanaged=False)
