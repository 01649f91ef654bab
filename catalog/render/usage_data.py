"""Who reads each table, in data files, so that a new day of usage changes no table's page.

templates/js/runs/27-usage.js reads them.
"""

from collections.abc import Iterator

from catalog.model.addresses import node_page
from catalog.model.joins import Join
from catalog.model.nodes import Node
from catalog.model.usage import Reads, TableUsage, Usage
from catalog.query.usage import (
    GAP,
    as_seen_for,
    can_be_queried,
    days_in_words,
    nobody_in_words,
    period_in_words,
    readers_counted,
    readers_in_words,
    reads_of,
    stars_in_words,
    untraced_in_words,
    why_unknown,
)
from catalog.render.facts import columns, nodes
from catalog.render.facts.subjects import ColumnSubject, NodeSubject
from catalog.render.output import File
from catalog.render.run_data import key_of, short_key
from catalog.render.shards import sharded
from catalog.render.site import Site
from catalog.support.wording import counted

_BYTES_PER_FILE = 20_000
_MOST_CONSUMERS = 20


def usage_key(site: Site, node: Node) -> str:
    """Gives a table's key in the data files. Empty if they have nothing on it."""
    return key_of(node.id) if site.catalog.usage and can_be_queried(node) else ""


def join_key(join: Join) -> str:
    return short_key(repr(join))


def usage_files(site: Site) -> Iterator[File]:
    if usage := site.catalog.usage:
        tables = filter(can_be_queried, site.catalog.nodes.values())
        entries = ((key_of(node.id), _entry(NodeSubject(site, node), usage)) for node in tables)
        yield from sharded("usage", entries, _BYTES_PER_FILE)


def _entry(it: NodeSubject, usage: Usage) -> dict[str, object]:
    if (own := it.node.usage) is None:
        return {"summary": "Not known", "notes": [why_unknown(usage, it.node)]}
    usage = as_seen_for(usage, own)
    queries, days = nodes.QUERIES.get(it), days_in_words(usage)
    readers = readers_counted(own.reads, own.reads.readers, "reader")
    relationships = it.site.query.relationships
    joins = (join for join in relationships.joins_by_table.get(it.node.id, ()) if join in relationships.queries)
    return {
        "summary": (
            f"{counted(queries, 'query')} by {readers} in {days}"
            if queries
            else f"{nobody_in_words(it.site.catalog, it.node)} in {days}"
        ),
        "notes": list(filter(None, _notes(usage, own))),
        "queries": queries,
        "lastRead": nodes.LAST_READ.get(it),
        "lastDay": usage.last_day,
        "hasExactDays": usage.has_exact_days,
        "daily": [count if seen or count else None for count, seen in zip(own.daily, usage.covered, strict=True)],
        "consumers": list(_consumers(it.site, own.reads)),
        "columns": {columns.ANCHOR.get(one): _column(one) for one in it.columns()} if queries else {},
        "joins": {join_key(join): f"{counted(relationships.queries[join], 'query')} in {days}" for join in joins},
    }


def _notes(usage: Usage, own: TableUsage) -> Iterator[str]:
    yield f"From the warehouse's query history for {period_in_words(usage)}, without dbt's own queries."
    if own.reads.by_star:
        yield f"{counted(own.reads.by_star, 'query')} used `select *`."
    if own.untraced:
        yield f"{counted(own.untraced, 'query')} that may read it could not be traced, so the counts may be too low."
    elif not own.reads.queries:
        yield untraced_in_words(usage)
    if own.has_gap:
        yield GAP
    if not usage.has_exact_days:
        yield "This warehouse keeps no times, so a query is dated by the collection that first saw it."
    yield usage.problem


def _consumers(site: Site, reads: Reads) -> Iterator[tuple[str, str, int | None]]:
    """Gives a name, a page and a number of queries. People have no number, as a hidden dashboard may have the rest."""
    for one in reads.consumers[:_MOST_CONSUMERS]:
        dashboard = site.catalog.nodes.get(one.consumer.node_id)
        yield (
            (dashboard.title, node_page(dashboard.id), one.queries)
            if dashboard
            else (one.consumer.tool, "", one.queries)
        )
    if rest := reads.consumers[_MOST_CONSUMERS:]:
        yield f"{len(rest):,} more", "", sum(one.queries for one in rest)
    if reads.people:
        yield readers_counted(reads, reads.people, "person"), "", None


def _column(it: ColumnSubject) -> tuple[int | None, str]:
    """Gives a column's queries, and the words that follow their number."""
    reads = reads_of(it.table.node, it.column.name)
    if not reads or not reads.queries:
        return columns.QUERIES.get(it), ""
    readers, stars = readers_in_words(it.table.site.catalog, reads), stars_in_words(reads, is_column=True)
    return columns.QUERIES.get(it), f"{readers and f' by {readers}'}{stars and f' ({stars})'}"
