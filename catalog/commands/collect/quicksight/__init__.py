"""Collects QuickSight's dashboards and datasets, with the lineage from each warehouse column to each visual."""

from collections import Counter

from catalog.audience.masking import TextMasker
from catalog.commands.collect.quicksight.account import Account
from catalog.commands.collect.quicksight.dashboards import dashboard_nodes
from catalog.commands.collect.quicksight.datasets import Datasets
from catalog.commands.collect.secrets import without_secrets
from catalog.model.outside import Outside, OutsideNode
from catalog.read.collected import OUTSIDE_FILES
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.place import Place
from catalog.support.reporter import Reporter
from catalog.support.secrets import own_secrets
from catalog.support.wording import counted, listed


def collect_quicksight(account: Account, place: Place, reporter: Reporter) -> Outside:
    """Reads the account, and only then replaces the place's file."""
    datasets = Datasets(account)
    nodes: list[OutsideNode] = []
    for done, arn in enumerate(datasets.listed, 1):
        reporter.progress("Reading datasets", done, len(datasets.listed))
        datasets.get(arn)
    dashboards = account.dashboards()
    for done, summary in enumerate(dashboards, 1):
        reporter.progress("Reading dashboards", done, len(dashboards))
        nodes += dashboard_nodes(summary, account, datasets)
    account.check_answers()
    nodes += datasets.nodes()
    found = Outside(without_secrets(sorted(map(_without_credentials, nodes), key=lambda node: node.id)))
    _check_not_empty(found, account, place)
    OUTSIDE_FILES["quicksight"].write(place, found)
    if unread := [node.name for node in found.nodes if node.gaps and node.type in ("dashboard", "dataset")]:
        reporter.warn(f"Parts of {listed(unread, 5)} could not be read. Their pages say why.")
    return found


def _check_not_empty(found: Outside, account: Account, place: Place) -> None:
    """QuickSight answers for the wrong region with empty lists, which would read as "no dashboard uses this"."""
    file, advice = OUTSIDE_FILES["quicksight"], "Check AWS_REGION and --account."
    if not found.nodes:
        raise CatalogError(
            f"QuickSight has no dashboards or datasets for {account.place}, so nothing was written. {advice}"
        )
    if _has_dashboards(found):
        return
    try:
        before = file.read(place)
    except CatalogError:  # Collecting again replaces a damaged file.
        return
    if before and _has_dashboards(before.content):
        raise CatalogError(
            f"QuickSight has no dashboards for {account.place}, but {place}/{file.name} has some, so it was kept. "
            f"{advice} If they are all gone, delete that file and collect again."
        )


def _has_dashboards(found: Outside) -> bool:
    return any(node.kind == "exposure" for node in found.nodes)


def summary(found: Outside) -> str:
    counts = Counter("visual" if node.kind == "visual" else node.type for node in found.nodes)
    dashboards, visuals, datasets = (counted(counts[noun], noun) for noun in ("dashboard", "visual", "dataset"))
    return f"{dashboards} with {visuals}, and {datasets},"


def _without_credentials(node: OutsideNode) -> OutsideNode:
    masked = TextMasker(own_secrets()).mask
    return replace(
        node,
        description=masked(node.description),
        columns=tuple(replace(column, description=masked(column.description)) for column in node.columns),
        sql=node.sql and replace(node.sql, text=masked(node.sql.text)),
    )
