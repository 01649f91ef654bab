"""Each kind of node, described once. Code asks a node for a trait, rather than listing the kinds that have it."""

from typing import Literal

from catalog.support.frozen import Frozen

Kind = Literal[
    "model", "source", "seed", "snapshot", "exposure", "metric", "dataset", "job", "sheet", "visual",
    "semantic_model", "saved_query", "analysis", "function", "term", "macro", "doc",
]  # fmt: skip


class Traits(Frozen, frozen=True):
    label: str
    plural: str
    noun: str = ""
    """Inside a sentence or on a card, where that is not the label in lower case."""
    has_columns: bool = False
    is_built: bool = False
    """dbt makes it in the warehouse."""
    is_select: bool = False
    """Its code is a query over its parents."""
    is_file: bool = False
    """Its rows are a file in the project, of which the manifest has only a checksum."""
    is_consumer: bool = False
    """It only reads, so it is as healthy as what it reads."""
    is_dashboard: bool = False
    """It is a dashboard or an app, where the data is finally used."""
    is_part: bool = False
    """It is a part of a dashboard, which is downstream of it."""
    is_job: bool = False
    """It runs outside dbt, and moves data."""
    is_metric: bool = False
    is_term: bool = False
    """It is a word of the business, which tables, columns and metrics are tied to."""
    is_inlined: bool = False
    """Its definition becomes part of whatever is built on it."""
    shares_names: bool = False
    """It is usually named after what it reads, so a mention of it says its kind."""
    is_main: bool = False
    """It is a kind that readers look for, so it is counted on the home page and listed with its health."""
    is_in_graph: bool = True
    """Data flows through it."""
    has_folder: bool = True
    """Its file's folder says where it belongs. The others are defined beside the models, and are listed together."""
    layer: str = ""
    """Its layer, unless the options give it another. Empty where that is worked out for each node."""
    heading: str = ""
    """The heading of its group in the explorer, if it has no layer."""


KINDS: dict[str, Traits] = {
    "model": Traits("Model", "Models", has_columns=True, is_built=True, is_select=True, is_main=True),
    "source": Traits("Source", "Sources", has_columns=True, is_main=True, layer="sources"),
    "seed": Traits("Seed", "Seeds", has_columns=True, is_built=True, is_file=True, is_main=True, layer="seeds"),
    "snapshot": Traits(
        "Snapshot", "Snapshots", has_columns=True, is_built=True, is_select=True, is_main=True, layer="snapshots"
    ),
    "exposure": Traits(
        "Dashboard or app", "Dashboards and apps", noun="dashboard",
        is_consumer=True, is_dashboard=True, is_main=True, has_folder=False, heading="Dashboards",
    ),
    "metric": Traits(
        "Metric", "Metrics",
        is_consumer=True, is_metric=True, is_inlined=True, is_main=True, has_folder=False, heading="Metrics",
    ),
    "dataset": Traits(
        "Dataset", "Datasets", has_columns=True, is_consumer=True, is_main=True, has_folder=False, heading="Datasets"
    ),
    "job": Traits("Job", "Jobs", is_job=True, is_main=True, has_folder=False, heading="Jobs"),
    "sheet": Traits("Sheet", "Sheets", is_consumer=True, is_part=True, has_folder=False, heading="Dashboards"),
    "visual": Traits("Visual", "Visuals", is_consumer=True, is_part=True, has_folder=False, heading="Dashboards"),
    "semantic_model": Traits(
        "Semantic model", "Semantic models",
        shares_names=True, is_consumer=True, is_inlined=True, has_folder=False, heading="Metrics"
    ),
    "saved_query": Traits("Saved query", "Saved queries", is_consumer=True, has_folder=False, heading="Metrics"),
    "analysis": Traits("Analysis", "Analyses", is_select=True, heading="Analyses"),
    "function": Traits("Function", "Functions", is_built=True, heading="Functions"),
    "term": Traits("Business term", "Business terms", noun="term", is_term=True, is_in_graph=False, has_folder=False),
    "macro": Traits("Macro", "Macros", is_in_graph=False),
    "doc": Traits("Doc block", "Doc blocks", is_in_graph=False, has_folder=False),
}  # fmt: skip
"""In order of rank, which is how lists show them."""

RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


def group_of(kind: str) -> Literal["table", "metric", "dashboard", "other"]:
    """Gives the group under which search and `impact` list a kind."""
    traits = KINDS[kind]
    if traits.has_columns:
        return "table"
    return "dashboard" if traits.is_dashboard else "metric" if traits.is_metric else "other"
