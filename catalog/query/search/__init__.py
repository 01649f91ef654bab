"""Search by relevance. The site ranks in the browser, from the same index and in the same order."""

from catalog.model.addresses import column_anchors, node_page
from catalog.model.catalog import Catalog
from catalog.query.search.index import Index
from catalog.query.search.matches import Where
from catalog.query.search.pages import Guide
from catalog.query.search.rank import Candidate, Tier, ranked
from catalog.support.frozen import Frozen

LONGEST_QUERY = 400
"""What follows is ignored, as the site's box takes no more."""


class Hit(Frozen, frozen=True):
    id: str
    """A node's id, or a page's path."""
    column: str
    """Empty unless the hit is one of the node's columns."""
    title: str
    """The node's or the page's."""
    kind: str
    """A kind of node, `column` or `page`."""
    page: str
    """Its address in the site."""
    description: str
    """As plain text."""
    matched_in: tuple[str, ...]
    """Some of `name`, `labels`, `description` and `columns`."""
    layer: str = ""
    deprecation_date: str = ""


class Found(Frozen, frozen=True):
    hits: tuple[Hit, ...]
    more: int
    """How many hits were left out. A very common word has still more, which the index does not keep."""
    missing: tuple[str, ...]
    """The words that nothing has."""
    corrections: dict[str, str]
    """The words that were taken for typos, with what was searched for instead."""


class Search:
    def __init__(self, catalog: Catalog, index: Index) -> None:
        self._nodes, self._index = catalog.nodes, index

    def find(self, text: str, limit: int) -> Found:
        candidates, words = ranked(self._index, text[:LONGEST_QUERY].strip())
        return Found(
            tuple(map(self._hit, candidates[:limit])),
            max(0, len(candidates) - limit),
            tuple(word.typed for word in words if not word.terms),
            {word.typed: word.correction for word in words if word.correction},
        )

    def _hit(self, candidate: Candidate) -> Hit:
        target = self._index.targets[candidate.ref]
        subject, column, text = target.subject, target.column, target.text
        where = Where(candidate.where if candidate.tier == Tier.WORDS and candidate.where else Where.NAME)
        places = tuple(name.lower() for name, place in Where.__members__.items() if place in where)
        if isinstance(subject, Guide):
            return Hit(subject.path, "", subject.title, "page", subject.path, text, places)
        node = self._nodes[subject]
        if candidate.column >= 0:
            column, ref = (part[candidate.column] for part in self._index.columns[candidate.ref])
            text, places = self._index.targets[ref].text, ("name",)
        anchor = f"#{column_anchors(one.name for one in node.columns)[column]}" if column else ""
        kind, page = "column" if column else node.kind, node_page(node.id) + anchor
        return Hit(node.id, column, node.title, kind, page, text, places, node.layer, node.deprecation_date)
