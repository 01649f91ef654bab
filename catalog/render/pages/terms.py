"""Business terms on pages: where a term is found, and the terms of a table or a column."""

from catalog.model.details import TermDetails
from catalog.model.nodes import Node
from catalog.render.pages.links import Link, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_PLACES = 100


class FoundIn(Frozen, frozen=True):
    label: str
    links: tuple[Link, ...]
    more: int


def found_in(site: Site, node: Node, limit: int = _MOST_PLACES) -> tuple[FoundIn, ...]:
    """Groups the places of a term by what they are. Empty for any other node."""
    links, groups = links_of(site), dict[str, list[Link]]()
    for place in node.details.places if isinstance(node.details, TermDetails) else ():
        holder = site.catalog.nodes[place.node_id]
        if place.column:
            label = "Copied to" if place.is_copy else "Columns"
            groups.setdefault(label, []).append(links.column(holder.id, place.column))
        else:
            label = "Tables" if holder.is_table else holder.traits.plural
            groups.setdefault(label, []).append(Link(links.node(holder.id).title, links.node(holder.id).path))
    return tuple(
        FoundIn(label, tuple(groups[label][:limit]), max(0, len(groups[label]) - limit))
        for label in sorted(groups, key=lambda label: (label == "Copied to", label == "Columns", label))
    )


def term_links(site: Site, node_id: str, column: str = "") -> tuple[Link, ...]:
    terms = site.query.terms.get((node_id, column))
    return tuple(Link(term.title, links_of(site).node(term.id).path) for term in terms) if terms else ()
