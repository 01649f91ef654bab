"""Publishes the search index, split so that a query loads only what it needs, and the script that reads it."""

from collections.abc import Iterator

from catalog.model.addresses import DATA
from catalog.query.search.entries import Entries
from catalog.query.search.index import index_of
from catalog.query.search.refs import KINDS
from catalog.render.output import File, data_file
from catalog.render.search.cards import TABLES_PER_PART, Cards
from catalog.render.shards import sharded
from catalog.render.site import Site
from catalog.render.theme.assets import script_of


def search_files(site: Site) -> Iterator[File]:
    entries = Entries(site.catalog, site.guides)
    index = index_of(entries)
    cards = Cards(site, index, entries)
    about = {
        "layers": site.catalog.layers,
        "kinds": {mark: KINDS[mark] for mark in sorted({ref[0] for ref in index.targets})},
        "tablesPerPart": TABLES_PER_PART,
        "rules": index.rules,
    }
    yield File(f"{DATA}/search/engine.js", script_of("search").encode())
    yield data_file("search/about", about)
    yield from sharded("search/names", index.names.items(), 32_000)
    yield from sharded("search/terms", index.terms.items(), 32_000)
    yield from sharded("search/spellings", index.spellings.items(), 32_000)
    yield from sharded("search/cards", cards.by_ref(), 32_000)
    yield from sharded("search/tables", cards.table_lists(), 96_000)
