"""The page that says what each file in exports/ is."""

from collections.abc import Iterator

from catalog.model.addresses import DOWNLOADS
from catalog.render.output import Page
from catalog.render.site import Site
from catalog.settings.exports import csv_marks
from catalog.support.frozen import Frozen


class Download(Frozen, frozen=True):
    name: str
    row: str
    """What one row stands for."""
    holds: str
    rows: int


class Downloads(Frozen, frozen=True):
    tables: int
    columns: int
    tests: int
    metrics: int
    dashboards: int
    has_site_url: bool
    files: tuple[Download, ...]
    separator: str


def downloads_page(site: Site) -> Iterator[Page]:
    nodes = site.catalog.nodes.values()
    tables = list(site.catalog.tables())
    columns = sum(len(table.columns) for table in tables)
    tests = len(site.catalog.tests)
    metrics = sum(node.traits.is_metric for node in nodes)
    dashboards = sum(node.traits.is_dashboard for node in nodes)
    files = [
        Download("tables.csv", "Table", "Its description, owner, health and name in the warehouse", len(tables)),
        Download("columns.csv", "Column", "Its description, type and tests, and whether it is sensitive", columns),
        Download("tests.csv", "Test", "What it checks, and its latest result", tests),
        Download("metrics.csv", "Metric", "How it is worked out, and the columns behind it", metrics),
        Download("dashboards.csv", "Dashboard or app", "Its address, owner and health, and what it reads", dashboards),
        Download(
            "lineage.csv",
            "Dependency",
            "What feeds each table, metric and dashboard",
            sum(len(node.parents) for node in nodes),
        ),
        Download(
            "column_lineage.csv",
            "Use of a column",
            "What each column is made from, and the columns that joins and filters use",
            sum(edge.kind != "mention" for node in nodes if node.lineage for edge in node.lineage.edges),
        ),
    ]
    if reconciliation := site.catalog.reconciliation:
        holds = "Where the warehouse differs from what dbt describes"
        files.append(Download("reconciliation.csv", "Finding", holds, len(reconciliation.findings)))
    model = Downloads(
        tables=len(tables),
        columns=columns,
        tests=tests,
        metrics=metrics,
        dashboards=dashboards,
        has_site_url=bool(site.url),
        files=tuple(files),
        separator="semicolons" if csv_marks(site.settings.exports.locale)[0] == ";" else "commas",
    )
    yield Page(DOWNLOADS, "Downloads", "downloads", model)
