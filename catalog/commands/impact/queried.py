"""Which of the tables and columns that a change reaches are queried in the warehouse."""

from collections.abc import Iterable

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.query.impact import Affected
from catalog.query.usage import reads_of, use_in_words
from catalog.support.frozen import Frozen


class Queried(Frozen, frozen=True):
    id: str
    name: str
    column: str
    """Empty where the whole table is affected."""
    queries: int
    readers: int | None
    by_star: int
    use: str


def queried(catalog: Catalog, node: Node, column: str, affected: Iterable[Affected]) -> list[Queried]:
    """Lists them with the most used first. Their counts do not add up, since one query may read several."""
    places = [(node, column)]
    for one in affected if catalog.usage else ():
        names = one.columns if one.columns and not one.all_columns else ("",)
        places += [(catalog.nodes[one.id], name) for name in names]
    found = []
    for table, name in places:
        if (reads := reads_of(table, name)) and reads.queries:
            title, use = ".".join(filter(None, (table.title, name))), use_in_words(catalog, table, name)
            found.append(Queried(table.id, title, name, reads.queries, reads.exact_readers, reads.by_star, use))
    return sorted(found, key=lambda one: (-one.queries, one.name))
