"""What `catalog update` collects. Each kind takes the options of the command that collects it."""

from typing import Annotated, ClassVar

import msgspec

from catalog.settings.section import Section


class CollectOptions(Section, frozen=True):
    """The options of one kind. commands/update/collectors.py has the function that runs it."""

    finds_nodes: ClassVar[bool] = False
    """It finds dashboards or jobs, so without its file nobody can say that nothing uses a table."""

    @property
    def read_from(self) -> str:
        """Names what is read, for a kind that has more than one source to choose from."""
        return ""


class ProfileOptions(CollectOptions, frozen=True):
    select: str = ""
    exclude: str = ""
    selector: str = ""
    values: tuple[str, ...] = ()
    max_rows: Annotated[int, msgspec.Meta(ge=1)] = 100_000_000
    max_gb: Annotated[float, msgspec.Meta(ge=0.001)] = 10
    any_size: bool = False


class QuickSightOptions(CollectOptions, frozen=True):
    finds_nodes: ClassVar[bool] = True
    account: str = ""


class OpenLineageOptions(CollectOptions, frozen=True):
    finds_nodes: ClassVar[bool] = True
    source: str = msgspec.field(name="from")


class UnityCatalogOptions(CollectOptions, frozen=True):
    finds_nodes: ClassVar[bool] = True
    source: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = msgspec.field(name="from")


class UsageOptions(CollectOptions, frozen=True):
    source: str = msgspec.field(name="from", default="")
    """The path or s3:// address of a CSV export, which is read in place of the warehouse's own history."""
    service_accounts: dict[str, Annotated[str, msgspec.Meta(min_length=1)]] = {}
    """What to call each warehouse user that is a tool, not a person."""
    ignore_users: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    """On BigQuery, the projects whose jobs are read. The default is those that dbt builds in."""

    @property
    def read_from(self) -> str:
        return self.source or "the warehouse's query history"


class InventoryOptions(CollectOptions, frozen=True):
    database: tuple[str, ...] = ()
    schema: tuple[str, ...] = ()


class CollectSettings(Section, frozen=True):
    """The kinds, in the order that they are collected. One that is None was not asked for."""

    openlineage: OpenLineageOptions | None = None
    unity_catalog: UnityCatalogOptions | None = None
    quicksight: QuickSightOptions | None = None
    inventory: InventoryOptions | None = None
    profiles: ProfileOptions | None = None
    usage: UsageOptions | None = None

    @property
    def kinds(self) -> dict[str, CollectOptions]:
        """The options of each kind that was asked for, by the name of its command and its file."""
        return {name.replace("_", "-"): one for name, one in msgspec.structs.asdict(self).items() if one is not None}
