"""What can be found: each thing with the terms that find it and the card that shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.addresses import column_anchors, node_stem
from catalog.model.catalog import Catalog
from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.render.pages.links import links_of, type_in_words
from catalog.render.search import refs
from catalog.render.search.words import STOP_WORDS, fold, name_words, squash, words
from catalog.render.site import Guide, Site
from catalog.support.markdown import to_plain

CARD_TEXT = 1500
"""A card holds this much of a description. The rest is found, but not quoted."""
TABLES_PER_PART = 200
_RICH = re.compile(r"[<\[&\\|#~\n]")
_LINK_TARGET = re.compile(r"\]\([^()]*\)")

ColumnHome = tuple[str, int] | tuple[str, int, str, str]
"""A column's table: its page's stem and its layer, then its title and the column's anchor unless both are obvious."""


class Entry(NamedTuple):
    ref: str
    card: object
    names: set[str]
    """`=` marks a whole name and `.` a qualified one; the rest are the words in names."""
    text: set[str]
    """Words in the description, and words in tags and owners, which end in `#`."""


class Use(NamedTuple):
    """A column in one table. These sort best first."""

    is_undescribed: bool
    distance: int
    is_inherited: bool
    neglect: int
    """Minus the number of its table's children."""
    home: ColumnHome
    name: str
    description: str
    tags: tuple[str, ...]


def node_entries(site: Site, maker: refs.RefMaker) -> Iterator[Entry]:
    catalog, links = site.catalog, links_of(site)
    layers = catalog.layer_positions()
    distances = refs.layer_distances(catalog.layers)
    repeats = _repeated_doc_blocks(catalog)
    for node in catalog.nodes.values():
        if not node.listed or node.id in repeats:
            continue
        relation, text = node.relation, _plain(node.description)
        aliases = sorted({node.name, relation.name if relation else ""} - {"", node.title})
        whole = [node.name, *aliases] if isinstance(node.details, SourceDetails) else [node.title, *aliases]
        qualified = [(node.package, node.name)]
        if relation:
            qualified.append((relation.schema, relation.name))
        if isinstance(node.details, SourceDetails):
            qualified.append((node.details.source_name, node.name))
        names = {f"={squash(name)}" for name in whole} | {f".{squash(a)}.{squash(b)}" for a, b in qualified}
        card = {
            "title": links.node(node.id).title,
            "page": f"{node_stem(node.id)}.html",
            "type": type_in_words(node),
            "layer": layers.get(node.layer, -1),
            "aliases": aliases,
            "relation": relation.dotted if relation else "",
            "tags": node.tags,
            "owner": node.owner,
            "text": text[:CARD_TEXT],
        }
        rank = refs.node_rank(node.kind, _distance(node, distances))
        yield Entry(
            maker.ref(rank, node.name, node.id),
            {key: value for key, value in card.items() if value or key == "layer"},
            names.union(*map(name_words, [node.title, *aliases])),
            _text_terms(text, [*node.tags, node.owner, relation.schema if relation else ""]),
        )


def guide_entries(guides: Sequence[Guide], maker: refs.RefMaker) -> Iterator[Entry]:
    for guide in sorted(guides, key=lambda guide: guide.path):
        text = " ".join(guide.text.split())
        yield Entry(
            maker.ref(refs.GUIDE_RANK, guide.title, guide.path),
            {"title": guide.title, "page": guide.path, "type": "page", "layer": -1, "text": text[:CARD_TEXT]},
            {f"={squash(guide.title)}", *name_words(guide.title)},
            _text_terms(text, ()),
        )


def column_uses(site: Site) -> dict[str, list[Use]]:
    """The tables of each column name, best first."""
    catalog, links = site.catalog, links_of(site)
    layers = catalog.layer_positions()
    distances = refs.layer_distances(catalog.layers)
    uses = defaultdict(list)
    for node in catalog.tables():
        if not node.listed:
            continue
        stem, layer, title = node_stem(node.id), layers.get(node.layer, -1), links.node(node.id).title
        distance, neglect = _distance(node, distances), -len(site.query.children(node.id))
        obvious = (stem, layer) if stem.endswith(f"/{title}") else None
        anchors = column_anchors(column.name for column in node.columns)
        for column in node.columns:
            key, anchor = fold(column.name), anchors[column.name]
            home: ColumnHome = obvious if obvious and anchor[len("column-") :] == key else (stem, layer, title, anchor)
            text, is_inherited = column.description, column.description_kind == "inherited"
            uses[key].append(
                Use(
                    is_undescribed=not text,
                    distance=distance,
                    is_inherited=is_inherited,
                    neglect=neglect,
                    home=home,
                    name=column.name,
                    description=text,
                    tags=column.tags,
                )
            )
    return {key: sorted(uses[key]) for key in sorted(uses)}


def column_entries(uses_by_name: dict[str, list[Use]], maker: refs.RefMaker) -> Iterator[Entry]:
    """One entry for a name, whatever the number of its tables, and one more for each other way it is described."""
    for key, uses in uses_by_name.items():
        best = uses[0]
        ref = maker.ref(refs.column_rank(best.is_undescribed, best.distance), key, f"column:{key}")
        in_name = set().union(*map(name_words, {use.name for use in uses}))
        text = _plain(best.description)
        card = (best.name, best.home, text[:CARD_TEXT], best.tags, len(uses))
        yield Entry(ref, card, {f"={squash(key)}", *in_name}, _text_terms(text, best.tags))

        seen = {(best.description, best.tags), ("", ())}
        variants: set[str] = set()
        for use in uses:
            if (use.description, use.tags) not in seen:
                seen.add((use.description, use.tags))
                text = _plain(use.description)
                rank = refs.column_rank(use.is_undescribed, use.distance)
                card = (use.name, use.home, text[:CARD_TEXT], use.tags, 0)
                variant = refs.variant(ref, rank, use.home[0], variants)
                yield Entry(variant, card, set(), _text_terms(text, use.tags) | in_name)


def table_lists(uses_by_name: dict[str, list[Use]]) -> Iterator[tuple[str, list[ColumnHome]]]:
    for key, uses in uses_by_name.items():
        if len(uses) > 1:
            for part, start in enumerate(range(0, len(uses), TABLES_PER_PART)):
                yield f"{key} {part}", [use.home for use in uses[start : start + TABLES_PER_PART]]


def _repeated_doc_blocks(catalog: Catalog) -> set[str]:
    """Finds the doc blocks to leave out of search.

    One that is the whole description of a table or a column would only repeat that hit.
    """
    docs = [node for node in catalog.nodes.values() if node.kind == "doc"]
    tables = [table for table in catalog.tables() if table.listed] if docs else []
    said = {table.description.strip() for table in tables}
    said.update(column.description.strip() for table in tables for column in table.columns)
    return {doc.id for doc in docs if doc.description.strip() in said}


def _distance(node: Node, distances: dict[str, int]) -> int:
    """How far a table is from what people use. An old version comes after the latest."""
    details = node.details
    is_old = isinstance(details, ModelDetails) and details.version != (details.latest_version or details.version)
    return min(distances.get(node.layer, refs.FARTHEST) + is_old, refs.FARTHEST)


def _text_terms(text: str, labels: Sequence[str]) -> set[str]:
    terms = set(words(text)) - STOP_WORDS
    for label in labels:
        terms.update(f"{word}#" for word in name_words(label))
    return terms


def _plain(description: str) -> str:
    """Gives a description as plain text.

    Most descriptions are one line with at most bold and code in it, and need no Markdown parser.
    """
    if _RICH.search(description):
        return " ".join(to_plain(_LINK_TARGET.sub("]()", description)).replace(" ()", "").split())
    return description.replace("**", "").replace("`", "")
