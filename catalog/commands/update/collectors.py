"""Runs each kind under `collect:`. A collector is imported only when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from catalog.commands.collect.sources import Source
from catalog.model.catalog import Catalog
from catalog.settings.collect import (
    InventoryOptions,
    OpenLineageOptions,
    ProfileOptions,
    QuickSightOptions,
    UnityCatalogOptions,
    UsageOptions,
)
from catalog.settings.flags import Flags, with_flags
from catalog.settings.setup import Setup
from catalog.settings.store import INVENTORY
from catalog.support.place import open_place


@dataclass(frozen=True)
class Job:
    """What every collector is given."""

    setup: Setup
    catalog: Catalog
    """The projects as they were read, without lineage. For a collector that runs dbt, only those that it can run."""
    out: str


class Collector(NamedTuple):
    collect: Callable[[Any, Job], str]
    """Takes the kind's options, replaces its file only once all is collected, and says what it did."""
    runs_dbt: Callable[[Any], bool] = lambda _: False
    """Tells from the kind's options whether it needs dbt."""
    rights: tuple[str, ...] = ()
    """The AWS actions that it needs, beyond those on the store."""


def _profiles(options: ProfileOptions, job: Job) -> str:
    from catalog.commands.collect.profiles import Request, collect_profiles
    from catalog.commands.scan_sizes import Size

    flags = Flags(
        select=[options.select] if options.select else None,
        exclude=[options.exclude] if options.exclude else None,
        selector=options.selector or None,
    )
    setup = replace(job.setup, settings=with_flags(job.setup.settings, flags))
    request = Request(
        job.out, " ".join(options.values), Size(options.max_rows, options.max_gb), options.any_size, False
    )
    return collect_profiles(setup, request, job.catalog).partition("\n")[0]


def _usage(options: UsageOptions, job: Job) -> str:
    from catalog.commands.collect.usage import collect_usage

    return collect_usage(job.setup, options, job.out, job.catalog)


def _quicksight(options: QuickSightOptions, job: Job) -> str:
    from catalog.commands.collect.quicksight import collect_quicksight, summary
    from catalog.commands.collect.quicksight.account import open_account

    found = collect_quicksight(open_account(options.account), open_place(job.out), job.setup.reporter)
    return f"Collected {summary(found)} in {job.out}"


def _openlineage(options: OpenLineageOptions, job: Job) -> str:
    from catalog.commands.collect.loaders import collect_openlineage

    return collect_openlineage(Source.configured("openlineage", options.source), job.out, job.setup.reporter)


def _unity_catalog(options: UnityCatalogOptions, job: Job) -> str:
    from catalog.commands.collect.loaders import collect_unity_catalog

    return collect_unity_catalog([Source.configured("unity_catalog", one) for one in options.source], job.out)


def _inventory(options: InventoryOptions, job: Job) -> str:
    from catalog.commands.inventory import summary, take_inventory
    from catalog.enrich.warehouse.inventory_file import encode_inventory

    found = take_inventory(options.database, options.schema)
    open_place(job.out).write(INVENTORY, encode_inventory(found))
    return f"Listed {summary(found)} in {job.out}"


_QUICKSIGHT = ("ListDashboards", "DescribeDashboard", "ListDataSets", "DescribeDataSet", "DescribeDataSource")
COLLECTORS = {
    "openlineage": Collector(_openlineage),
    "unity-catalog": Collector(_unity_catalog),
    "quicksight": Collector(_quicksight, rights=tuple(f"quicksight:{action}" for action in _QUICKSIGHT)),
    "inventory": Collector(_inventory),
    "profiles": Collector(_profiles, runs_dbt=lambda _: True),
    "usage": Collector(_usage, runs_dbt=lambda options: not options.source),
}
"""One for each field of `CollectSettings`."""
