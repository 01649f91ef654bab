"""The side tree, by folder and by database: one data file for each level."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

from catalog.model.addresses import facet_page, index_page
from catalog.model.kinds import KINDS, RANKS
from catalog.render.output import File, data_file
from catalog.render.pages.facets import folder_trail, groups_of, schema_trail
from catalog.render.pages.links import links_of
from catalog.render.site import Site

_MOST_ENTRIES = 150
_MINOR = len(KINDS)
"""Branches come in the order of the first kind that they hold. Those with only minor kinds come last."""
Trail = tuple[str, ...]


def open_levels(folder: Trail, schema: Trail) -> str:
    """The levels that lead to a page, in both trees."""
    trails = (("folder", folder), ("schema", schema))
    return " ".join(_level(facet, trail[: depth + 1]) for facet, trail in trails for depth in range(len(trail)))


def tree_files(site: Site) -> Iterator[File]:
    """Writes a data file for each level of the tree.

    A level is its entries, how many were left out, and the page that lists them all.

    An entry is a title, then a branch's level or a leaf's page, then its look: `minor`, or a layer's colour.
    """
    links = links_of(site)
    for facet, separator in (("folder", "/"), ("schema", ".")):
        branches: dict[Trail, dict[str, int]] = {(): {}}
        leaves: dict[Trail, list[tuple[str, ...]]] = {}
        for node in (node for nodes in groups_of(site)[facet].values() for node in nodes):
            trail = folder_trail(site.catalog, node) if facet == "folder" else schema_trail(node)
            rank = RANKS[node.kind] if node.traits.is_main else _MINOR
            for depth, name in enumerate(trail):
                ranks = branches[trail[:depth]]
                ranks[name] = min(rank, ranks.get(name, rank))
                branches.setdefault(trail[: depth + 1], {})
            link = links.node(node.id)
            title = node.relation.name if facet == "schema" and node.relation else link.title
            leaves.setdefault(trail, []).append((node.name if node.is_loaded else title, "", link.path, link.colour))
        for trail, ranks in branches.items():
            entries = [
                (name, _level(facet, (*trail, name)), "", "minor" if rank == _MINOR else "")
                for rank, name in sorted((rank, name) for name, rank in ranks.items())
            ] + leaves.get(trail, [])
            value = separator.join(trail)
            page = index_page(facet, value) if value in groups_of(site)[facet] else facet_page(facet)
            level = entries[:_MOST_ENTRIES], max(0, len(entries) - _MOST_ENTRIES), page
            yield data_file(f"tree/{_level(facet, trail)}", level)


@lru_cache(maxsize=4096)
def _level(facet: str, trail: Trail) -> str:
    return f"{facet}-{hashlib.sha256(repr(trail).encode()).hexdigest()[:10]}" if trail else facet
