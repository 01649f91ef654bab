"""How likely a node is to be what a reader wants, whatever they typed. It multiplies every match."""

from catalog.model.catalog import Catalog
from catalog.model.details import ModelDetails
from catalog.model.kinds import group_of
from catalog.model.layers import ASIDE, TOOLING, Stage, stage_of
from catalog.model.nodes import Node
from catalog.query.search.words import name_words
from catalog.query.usage import digits, queries_of

PAGE = 0.8
DESCRIBED_COLUMN = 0.68
UNDESCRIBED_COLUMN = 0.55
"""A column's standing is this share of its table's."""

_GROUPS = {"metric": 0.85, "dashboard": 0.85, "other": 0.35}
_KINDS = {"visual": 0.65, "job": 0.65}
"""The other kinds of node that readers look for by name."""
_STEPS: dict[Stage | None, float] = {Stage.RAW: 0.55, Stage.BASE: 0.55, Stage.STAGING: 0.55, Stage.INTERMEDIATE: 0.6}
"""Tables that are only a step on the way to what people use."""
_BY_DIGITS = (0.9, 1.05, 1.15, 1.3, 1.4)
"""For a table with no queries, under 10, under 100, and so on."""
_LOADED = 0.52
_SCAFFOLDING = 0.35
_SCAFFOLDING_WORDS = frozenset({"tmp", "temp", "fixtures", "integration_tests"})


def standings(catalog: Catalog) -> dict[str, float]:
    """Gives each listed node's standing, which is about 1 for a described table in the last layer."""
    flow = [layer for layer in catalog.layers if layer not in ASIDE]
    lateness = {layer: place / len(flow) for place, layer in enumerate(flow, 1)}
    on_dashboards = {id_ for node in catalog.nodes.values() if node.traits.is_dashboard for id_ in node.parents}
    found = {}
    for node in catalog.nodes.values():
        if node.listed:
            standing = _KINDS.get(node.kind) or _GROUPS.get(group_of(node.kind)) or _of_table(catalog, node)
            favours = (
                (node.is_table, 0.85 + 0.15 * lateness.get(node.layer, 0)),
                (not node.description, 0.9),
                (node.id in on_dashboards, 1.1),
                # By order of magnitude, since a table's standing is in many of the index's files.
                (node.usage is not None, _BY_DIGITS[min(digits(queries_of(node)), len(_BY_DIGITS) - 1)]),
                (node.is_certified, 1.3),
                (node.traits.is_term, 2.5),
                (_is_superseded(node), 0.7),
            )
            for applies, factor in favours:
                standing *= factor if applies else 1
            found[node.id] = standing
    return found


def _of_table(catalog: Catalog, node: Node) -> float:
    if not node.is_derived:
        # A seed that nothing reads is as a rule a test's fixture.
        return _LOADED if node.is_loaded or catalog.graph.children(node.id) else _SCAFFOLDING
    first, *_ = name_words(node.name) or [""]
    if node.layer == TOOLING or not _SCAFFOLDING_WORDS.isdisjoint([first, *node.folder.lower().split("/")]):
        return _SCAFFOLDING
    # Nobody can query an ephemeral model. A name's prefix counts too, as a project may name its layers freely.
    stages = (Stage.INTERMEDIATE if node.materialized == "ephemeral" else None, stage_of(node.layer), stage_of(first))
    return min(_STEPS.get(stage, 1) for stage in stages)


def _is_superseded(node: Node) -> bool:
    details = node.details
    is_old = isinstance(details, ModelDetails) and details.latest_version not in ("", details.version)
    return is_old or bool(node.deprecation_date)
