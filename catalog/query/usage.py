"""Who reads a table or a column, in words and as a rank. Every output uses these functions, so that all agree."""

from collections import Counter
from collections.abc import Callable
from datetime import date

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.usage import DAYS, OTHER_SCHEMAS, Reads, TableUsage, Usage
from catalog.support.frozen import replace
from catalog.support.wording import counted, listed

Quote = Callable[[str], str]
"""Writes a name that someone else chose, so that it stays text."""
GAP = "Some queries on the table were lost, or ran before it was in the catalog."
_MOST_NAMED = 4
_DAY = 86_400


def can_be_queried(node: Node) -> bool:
    """Tells whether a node is one of dbt's tables in the warehouse, which are all that usage is counted for."""
    return node.is_table and not node.is_collected and node.materialized != "ephemeral"


def reads_of(node: Node, column: str = "") -> Reads | None:
    """Gives the queries on a table, or on one of its columns. None where they are not known."""
    if node.usage is None:
        return None
    return node.usage.column(column) if column else node.usage.reads


def queries_of(node: Node, column: str = "") -> int:
    """Counts the queries that were seen, for a ranking."""
    reads = reads_of(node, column)
    return reads.queries if reads else 0


def rounded_down(queries: int) -> int:
    """Gives the step below a count, of 0, 1, 2, 5, 10, 20 and so on. A ranking by steps outlasts a day's changes."""
    unit: int = 10 ** (len(str(queries)) - 1)
    return next(step * unit for step in (5, 2, 1, 0) if step * unit <= queries)


def digits(queries: int) -> int:
    """Gives a count's order of magnitude, for a ranking that many files depend on."""
    return len(str(queries)) if queries else 0


def busiest_downstream(catalog: Catalog) -> dict[str, int]:
    """Gives, for each node that leads to any, the queries on the most used table among it and all that it feeds."""
    busiest: dict[str, int] = {}
    for id_ in reversed(catalog.graph.order) if catalog.usage else ():
        below = (busiest.get(child, 0) for child in catalog.graph.children(id_))
        if most := max([queries_of(catalog.nodes[id_]), *below]):
            busiest[id_] = most
    return busiest


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def as_seen_for(usage: Usage, table: TableUsage) -> Usage:
    """Narrows the history to the days on which a table was looked for."""
    return usage if table.covered == usage.covered else replace(usage, covered=table.covered, is_complete=False)


def days_in_words(usage: Usage) -> str:
    """Words how much of the history was seen, as in "30 days" or "the 7 days covered"."""
    if usage.is_complete:
        return f"{DAYS} days"
    if usage.seconds < _DAY:
        # Minutes of history must not pass for a day, or for two if they lie around midnight.
        hours, minutes = usage.seconds // 3600, max(1, usage.seconds // 60)
        return f"the {counted(hours, 'hour') if hours else counted(minutes, 'minute')} covered"
    covered = sum(usage.covered)
    return f"the {counted(covered, 'day')} covered" if covered < DAYS else f"{DAYS} days, with gaps"


def period_in_words(usage: Usage) -> str:
    """Words the days with their end, as in "the 30 days to 3 Mar 2026"."""
    end = day_in_words(usage.last_day) if usage.last_day else "an unknown day"
    days = days_in_words(usage)
    return f"the {days} to {end}" if usage.is_complete else f"{days}, up to {end}"


def untraced_in_words(usage: Usage) -> str:
    if not usage.untraced:
        return "Every query was traced."
    return f"{counted(usage.untraced, 'query')} in the warehouse could not be traced."


def why_unknown(usage: Usage, node: Node, column: str = "") -> str:
    """Says why it is not known who reads a table or a column."""
    if usage.last_day is None:
        return usage.problem or "The query history that was collected covers no time yet."
    if usage.is_of_other_schemas and node.traits.is_built:
        return OTHER_SCHEMAS
    if column and node.usage and node.usage.has_gap:
        return GAP
    if column and node.usage and not node.usage.untraced:
        return "Queries are counted for a whole column, and not for its fields."
    if column and node.usage:
        return f"{counted(node.usage.untraced, 'query')} on its table could not be traced, and may read it."
    return (
        "No query on it was seen, but some may have been missed: they could not be traced, went through a view that "
        f"dbt does not know, were lost, or ran before it was in the catalog. {usage.problem}"
    ).strip()


def readers_in_words(catalog: Catalog, reads: Reads, quote: Quote = str) -> str:
    """Words who ran the queries, as in "Metabase and 3 people". Empty if they are all outside this catalog."""
    queries: Counter[str] = Counter()
    for one in reads.consumers:
        dashboard = catalog.nodes.get(one.consumer.node_id)
        queries[dashboard.title if dashboard else one.consumer.tool] += one.queries
    names = [quote(name) for name, _ in queries.most_common()]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more tools and dashboards"]
    names += [readers_counted(reads, reads.people, "person")] if reads.people else []
    return " and ".join(filter(None, (listed(names[:-1], _MOST_NAMED), *names[-1:])))


def readers_counted(reads: Reads, count: int, noun: str) -> str:
    """Words a number of readers or people, as in "3 people" or "at least 3 people"."""
    return f"{'at least ' * reads.may_have_more_readers}{counted(count, noun)}"


def stars_in_words(reads: Reads, is_column: bool) -> str:
    """Says how many of the queries use `select *`. Empty if none does."""
    if not reads.by_star:
        return ""
    if reads.by_star == reads.queries:
        return "only through `select *`" if is_column else "always with `select *`"
    return f"{reads.by_star:,} of those queries {'only through' if is_column else 'with'} `select *`"


def nobody_in_words(catalog: Catalog, node: Node) -> str:
    """A table that only feeds others must not read as one that nobody needs."""
    return (
        "Nobody queried it directly" if catalog.graph.children(node.id) or node.hidden_children else "Nobody queried it"
    )


def use_in_words(catalog: Catalog, node: Node, column: str = "", quote: Quote = str) -> str:
    """Gives one of three answers: who queried it, that nobody did, or why that is not known.

    It is empty where no history was collected, and for what cannot be queried.
    """
    usage, reads = catalog.usage, reads_of(node, column)
    if usage is None or not can_be_queried(node):
        return ""
    if reads is None or node.usage is None:
        return f"It is not known who queries it. {why_unknown(usage, node, column)}"
    usage = as_seen_for(usage, node.usage)
    if not reads.queries:
        return f"{nobody_in_words(catalog, node)} in {period_in_words(usage)}. {untraced_in_words(usage)}"
    readers, stars = readers_in_words(catalog, reads, quote), stars_in_words(reads, bool(column))
    parts = (f"Queried {times(reads.queries)} in {period_in_words(usage)}", readers and f"by {readers}")
    return f"{', '.join(filter(None, parts))}{stars and f' ({stars})'}."


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
