"""The page and the CSV that set dbt's picture of the warehouse against the warehouse itself."""

from collections.abc import Callable, Iterator
from datetime import UTC
from itertools import chain
from operator import attrgetter

from catalog.model.addresses import RECONCILIATION
from catalog.model.inventory import Finding, FindingKind, Reconciliation
from catalog.render.exports.csv_format import to_csv
from catalog.render.output import File, Page
from catalog.render.pages.links import Link, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.wording import size_in_words

CSV = "exports/reconciliation.csv"
ROWS_SHOWN = 200
_CSV_FIELDS = {
    "finding": "kind", "id": "node_id", "relation": "relation", "column": "column", "in_dbt": "in_dbt",
    "in_warehouse": "in_warehouse", "location": "location", "rows": "row_count", "bytes": "size_bytes",
}  # fmt: skip
"""Each header, with the field of a finding that stands under it."""


_CELLS: dict[str, Callable[[Finding], str]] = {
    "Name in the warehouse": lambda finding: finding.relation,
    "Column": lambda finding: finding.column,
    "In dbt": lambda finding: finding.in_dbt,
    "In the warehouse": lambda finding: finding.in_warehouse,
    "Stored as": lambda finding: finding.in_warehouse,
    "Rows (estimate)": lambda finding: "" if finding.row_count is None else f"{finding.row_count:,}",
    "Size": lambda finding: "" if finding.size_bytes is None else size_in_words(finding.size_bytes),
    "Lives in": lambda finding: finding.location,
}
_GROUPS: dict[FindingKind, tuple[str, str, tuple[str, ...]]] = {
    "not built": (
        "Not built",
        "dbt defines these, but the warehouse does not have them. Build them, or remove them from the project.",
        ("Name in the warehouse", "In dbt"),
    ),
    "source missing": (
        "Missing sources",
        "dbt expects to read these, but the warehouse does not have them.",
        ("Name in the warehouse",),
    ),
    "column dropped": (
        "Dropped columns",
        "dbt saw these columns when it last listed the warehouse, but the inventory lacks them.",
        ("Column", "In dbt"),
    ),
    "type changed": (
        "Changed types",
        "The inventory gives these columns another type than dbt last saw.",
        ("Column", "In dbt", "In the warehouse"),
    ),
    "column not in warehouse": (
        "Described, but not in the warehouse",
        "The project's YAML lists these columns, but their tables lack them. Often a column was renamed.",
        ("Column",),
    ),
    "column added": (
        "New columns",
        "The inventory has these columns, but dbt did not see them when it last listed the warehouse.",
        ("Column", "In the warehouse"),
    ),
    "unmanaged": (
        "Not managed by dbt",
        "No model, source, seed or snapshot names these. Declare the ones in use as sources.",
        ("Name in the warehouse", "Stored as", "Rows (estimate)", "Size", "Lives in"),
    ),
    "other target": (
        "Probably built by another target",
        "At least half of the tables in these schemas have the name and the columns of one of the project's "
        "models, as when CI or a developer builds the project there.",
        ("Name in the warehouse", "Stored as", "Rows (estimate)", "Size"),
    ),
    "external": (
        "Foreign and external tables",
        "These look like tables of the warehouse, but their rows are kept somewhere else.",
        ("Stored as", "Lives in"),
    ),
}


class FindingRow(Frozen, frozen=True):
    table: Link | None
    cells: tuple[str, ...]


class FindingGroup(Frozen, frozen=True):
    anchor: str
    title: str
    explanation: str
    headings: tuple[str, ...]
    rows: tuple[FindingRow, ...]
    total: int


class ReconciliationPage(Frozen, frozen=True):
    summary: str
    groups: tuple[FindingGroup, ...]
    csv: str = CSV


def reconciliation_files(site: Site) -> Iterator[File | Page]:
    result = site.catalog.reconciliation
    if result is None:
        return
    by_kind = {kind: [finding for finding in result.findings if finding.kind == kind] for kind in _GROUPS}
    groups = tuple(_group(site, kind, findings) for kind, findings in by_kind.items() if findings)
    model = ReconciliationPage(_summary(site, result), groups)
    yield Page(RECONCILIATION, "Warehouse differences", "reconciliation", model)

    rows = map(attrgetter(*_CSV_FIELDS.values()), chain.from_iterable(by_kind.values()))
    yield File(CSV, to_csv(list(_CSV_FIELDS), rows, site.settings.exports.locale))


def _group(site: Site, kind: FindingKind, findings: list[Finding]) -> FindingGroup:
    title, explanation, headings = _GROUPS[kind]
    shown = findings[:ROWS_SHOWN]
    headings = tuple(heading for heading in headings if any(map(_CELLS[heading], shown)))
    rows = tuple(
        FindingRow(_link(site, finding), tuple(_CELLS[name](finding) for name in headings)) for finding in shown
    )
    return FindingGroup(kind.replace(" ", "-"), title, explanation, headings, rows, len(findings))


def _link(site: Site, finding: Finding) -> Link | None:
    if not finding.node_id:
        return None
    links = links_of(site)
    return Link(links.node(finding.node_id).title, links.column(finding.node_id, finding.column).path)


def _summary(site: Site, result: Reconciliation) -> str:
    if result.taken_at is None:
        return (
            "This page compares the columns that the project describes with those that dbt last saw in the warehouse. "
            "With an inventory from `catalog inventory`, this page also shows missing and unmanaged tables."
        )
    total = sum(node.relation is not None for node in site.catalog.tables())
    compared = len(result.compared_ids)
    taken = f"{result.taken_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    sentences = [
        f"This page compares {compared:,} of {total:,} tables with an inventory of the warehouse from {taken}."
    ]
    if compared < total:
        sentences.append("The others are in databases or schemas that the inventory does not cover.")
    if not result.sees_everything:
        sentences.append(
            "It was not taken by a superuser, so a table that seems missing may only be hidden from that user."
        )
    if not result.lists_unmanaged:
        sentences.append("This catalog holds a selection, so tables that dbt does not manage are left out.")
    return " ".join(sentences)
