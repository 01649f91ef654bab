"""How likely a node is to be what a reader wants, whatever they typed. It multiplies every match."""

from catalog.model.catalog import Catalog
from catalog.model.details import ModelDetails
from catalog.model.kinds import group_of
from catalog.model.nodes import Node
from catalog.query.search.words import name_words

PAGE = 0.8
DESCRIBED_COLUMN = 0.68
UNDESCRIBED_COLUMN = 0.55
"""A column's standing is this share of its table's."""

_STEPS = {
    **dict.fromkeys(("tmp", "temp", "test", "tests"), 0.35),
    **dict.fromkeys(("raw", "src", "lnd", "landing", "bronze", "base", "stg", "staging"), 0.55),
    **dict.fromkeys(("int", "intermediate", "prep"), 0.6),
    "silver": 0.7,
}
"""Words by which a name or a folder says that a table is only a step on the way."""
NAME_PREFIXES = frozenset({*_STEPS, "dim", "fct", "fact", "mart", "rpt", "agg", "gold", "vw"})
"""First words that say what sort of table it is, and nothing of its subject."""
_GROUPS = {"metric": 0.85, "dashboard": 0.85, "other": 0.35}


def standings(catalog: Catalog) -> dict[str, float]:
    """Gives each listed node's standing, which is about 1 for a described table in the last layer."""
    lateness = {layer: (place + 1) / len(catalog.layers) for layer, place in catalog.layer_positions().items()}
    on_dashboards = {id_ for node in catalog.nodes.values() if node.traits.is_dashboard for id_ in node.parents}
    found = {}
    for node in catalog.nodes.values():
        if node.listed:
            standing = _GROUPS.get(group_of(node.kind)) or _of_table(catalog, node)
            favours = (
                (node.is_table, 0.85 + 0.15 * lateness.get(node.layer, 0.5)),
                (not node.description, 0.9),
                (node.id in on_dashboards, 1.1),
                (_is_superseded(node), 0.7),
            )
            for applies, factor in favours:
                standing *= factor if applies else 1
            found[node.id] = standing
    return found


def _of_table(catalog: Catalog, node: Node) -> float:
    if not node.is_derived:
        # A seed that nothing reads is as a rule a test's fixture.
        return 0.55 if node.is_loaded or catalog.graph.children(node.id) else 0.35
    in_name = name_words(node.name)
    clues = [*in_name[:1], *node.folder.lower().split("/"), node.layer.lower()]
    # Nobody can query an ephemeral model.
    return min(0.6 if node.materialized == "ephemeral" else 1, *(_STEPS.get(clue, 1) for clue in clues))


def _is_superseded(node: Node) -> bool:
    details = node.details
    is_old = isinstance(details, ModelDetails) and details.latest_version not in ("", details.version)
    return is_old or bool(node.deprecation_date)
