"""How one page names another."""

from collections.abc import Sequence
from functools import lru_cache

from catalog.model.addresses import column_anchors, node_page
from catalog.model.details import ExposureDetails
from catalog.model.nodes import Node
from catalog.render.site import Site, per_site
from catalog.render.titles import titles_of
from catalog.support.frozen import Frozen

LAYER_COLOURS = 8
_SPELT_OUT = {"ml": "machine learning"}


def type_in_words(node: Node) -> str:
    """Names a node's type, for a search hit or a card in the explorer."""
    own_type = node.details.type if isinstance(node.details, ExposureDetails) else ""
    own_type = own_type or (node.provenance.type if node.provenance else "")
    return _SPELT_OUT.get(own_type, own_type) or node.traits.noun or node.traits.label.lower()


class Link(Frozen, frozen=True):
    title: str
    path: str


class NodeLink(Link, frozen=True):
    kind: str
    layer: str
    colour: str
    """The end of a `cat-layer-…` class."""
    health: str
    health_label: str
    type: str
    """Such as `Semantic model`, or for what was collected, `File` or `Bar chart`."""


class ColumnLink(Link, frozen=True):
    """A link to a column. Its title is as a rule `table.column`, and its path ends in the column's anchor."""


class Capped(Frozen, frozen=True):
    links: tuple[NodeLink, ...] = ()
    more: int = 0
    path: str = ""
    """The page that lists them all, where there is one."""


class Links:
    def __init__(self, site: Site) -> None:
        self._nodes = site.catalog.nodes
        self._colours = {layer: str(index % LAYER_COLOURS) for index, layer in enumerate(site.catalog.layers)}
        self._titles = titles_of(site)
        self._made: dict[str, NodeLink] = {}
        self.anchors = lru_cache(maxsize=512)(self._anchors)

    def node(self, node_id: str) -> NodeLink:
        if link := self._made.get(node_id):
            return link
        node = self._nodes[node_id]
        title = self._titles[node_id]
        health = node.health
        type_ = type_in_words(node) if node.provenance or node.traits.is_dashboard else node.traits.label
        link = NodeLink(
            title,
            node_page(node_id),
            node.kind,
            node.layer,
            self.colour(node.layer),
            health.status,
            health.label,
            type_[:1].upper() + type_[1:],
        )
        return self._made.setdefault(node_id, link)

    def column(self, node_id: str, column: str, is_named: bool = True) -> ColumnLink:
        table = self.node(node_id)
        anchor = self.anchors(node_id).get(column)
        title = f"{table.title}.{column}" if is_named else table.title
        return ColumnLink(title, f"{table.path}#{anchor}" if anchor else table.path)

    def capped(self, ids: Sequence[str], limit: int) -> Capped:
        return Capped(tuple(map(self.node, ids[:limit])), max(0, len(ids) - limit))

    def colour(self, layer: str) -> str:
        return self._colours.get(layer, "none")

    def _anchors(self, node_id: str) -> dict[str, str]:
        return column_anchors(column.name for column in self._nodes[node_id].columns)


@per_site
def links_of(site: Site) -> Links:
    return Links(site)
