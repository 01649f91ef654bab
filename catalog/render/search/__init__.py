"""The search index: built ahead, and split so that a query loads only what it needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from catalog.render.output import File, data_file
from catalog.render.search import entries, refs
from catalog.render.search.postings import posting_lists
from catalog.render.search.words import LONGEST_TERM, STOP_WORDS
from catalog.render.shards import sharded
from catalog.render.site import Site


def search_files(site: Site) -> Iterator[File]:
    catalog, maker = site.catalog, refs.RefMaker()
    uses = entries.column_uses(site)
    names: dict[str, list[str]] = defaultdict(list)
    text: dict[str, list[str]] = defaultdict(list)
    cards: dict[str, object] = {}
    variants: dict[str, object] = {}
    for ref, card, name_terms, text_terms in chain(
        entries.node_entries(site, maker),
        entries.guide_entries(site.guides, maker),
        entries.column_entries(uses, maker),
    ):
        (cards if len(ref) == refs.LENGTH else variants)[ref] = card
        for term in name_terms:
            names[term].append(ref)
        for term in text_terms:
            text[term].append(ref)

    about = {
        "layers": catalog.layers,
        "kinds": {rank: refs.KINDS[rank] for rank in sorted({ref[0] for ref in chain(cards, variants)})},
        "stopWords": sorted(STOP_WORDS),
        "cardText": entries.CARD_TEXT,
        "tablesPerPart": entries.TABLES_PER_PART,
    }
    yield data_file("search/about", about)
    yield from sharded("search/names", posting_lists(_typeable(names)), 40_000)
    yield from sharded("search/text", posting_lists(_typeable(text)), 48_000)
    yield from sharded("search/spellings", _spellings(names), 32_000)
    yield from sharded("search/cards", cards.items(), 24_000)
    yield from sharded("search/variants", variants.items(), 44_000)
    yield from sharded("search/tables", entries.table_lists(uses), 96_000)


def _typeable(refs_by_term: dict[str, list[str]]) -> dict[str, list[str]]:
    return {term: found for term, found in refs_by_term.items() if len(term) <= 2 * LONGEST_TERM + 2}


def _spellings(terms: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Lists the spellings that a typo is matched against.

    Names and their words, forwards and backwards: one typo leaves either the first half or the last half whole.
    """
    for term in terms:
        spelling = term.removeprefix("=")
        if term[0] != "." and 2 < len(spelling) <= LONGEST_TERM and not spelling.isdigit():
            yield f">{spelling}", 0
            yield f"<{spelling[::-1]}", 0
