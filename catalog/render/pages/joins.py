"""The "joins to" list of a table, with SQL to copy."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from catalog.enrich.warehouse.names import quoted_part, unquoted_spelling
from catalog.enrich.warehouse.reserved_words import RESERVED_WORDS
from catalog.model.joins import Join
from catalog.model.nodes import Node
from catalog.query.join_counts import count_rows
from catalog.query.join_paths import Path, Step, steps_from
from catalog.query.usage import days_in_words
from catalog.render.pages.diagram import diagram_of
from catalog.render.pages.links import NodeLink, links_of
from catalog.render.site import Site
from catalog.render.titles import titles_of
from catalog.render.usage_data import join_key
from catalog.support.frozen import Frozen
from catalog.support.wording import counted, listed

_MOST_JOINS = 30
_MOST_OBSERVED = 8
_MOST_MODELS = 3
_MOST_ADDED = 20


class JoinRow(Frozen, frozen=True):
    other: NodeLink
    own_columns: str
    other_columns: str
    words: str
    sql: str
    key: str
    """The join's key in the usage data. Empty if no query in the history made this join."""


class Joins(Frozen, frozen=True):
    rows: tuple[JoinRow, ...]
    more: int
    diagram: str


def joins_of(site: Site, node: Node) -> Joins | None:
    steps = steps_from(site.query.relationships, node.id)
    if not steps:
        return None
    declared = sum(step.join in site.query.relationships.declared for step in steps)
    rows = tuple(_row(site, step) for step in steps[: min(_MOST_JOINS, declared + _MOST_OBSERVED)])
    return Joins(rows, len(steps) - len(rows), diagram_of(site, node.id))


def _row(site: Site, step: Step) -> JoinRow:
    (_, own), (other_id, theirs) = step.start, step.end
    words = ". ".join(filter(None, (rows_in_words(site, step), observed_in_words(site, step.join, with_queries=False))))
    key = join_key(step.join) if step.join in site.query.relationships.queries else ""
    return JoinRow(
        links_of(site).node(other_id), ", ".join(own), ", ".join(theirs), words, join_sql(site, (step,)), key
    )


def observed_in_words(site: Site, join: Join, *, with_queries: bool = True) -> str:
    """Says how often a join is made, and where. Empty for one that is only declared.

    The number of queries changes every day, so a page leaves it to its script.
    """
    relationships, usage, places = site.query.relationships, site.catalog.usage, []
    if ids := relationships.made_in.get(join):
        titles = [titles_of(site)[id_] for id_ in ids[:_MOST_MODELS]]
        names = listed(titles, _MOST_MODELS, more=len(ids) - len(titles))
        places.append(f"in the SQL of {counted(len(ids), 'model')}: {names}")
    if usage and (queries := relationships.queries.get(join)):
        places.append(
            "in the query history" + f": {counted(queries, 'query')} in {days_in_words(usage)}" * with_queries
        )
    start = "Also observed" if join in relationships.declared else "Observed"
    return f"{start} {'; and '.join(places)}" if places else ""


def rows_in_words(site: Site, step: Step) -> str:
    count = count_rows(site.catalog, site.query.relationships, step.join, forward=step.forward)
    if not count.is_at_most_one:
        words = "There may be several rows there for each row here"
    else:
        words = f"{'One' if count.is_at_least_one else 'At most one'} row there for each row here"
    basis = " (declared, not tested)" if count.is_untested and count.is_at_most_one else ""
    return words + basis + (f": {', and '.join(count.doubts)}" if count.doubts else "")


def join_sql(site: Site, path: Path) -> str:
    """Writes a query that keeps each row of the first table, and adds columns of the last. Empty without SQL."""
    tables = [site.catalog.nodes[id_] for id_ in (path[0].start[0], *(step.end[0] for step in path))]
    names = [table.relation.quoted if table.relation else "" for table in tables]
    if not (site.settings.sql and all(names)):
        return ""
    aliases = [ascii_lowercase[at] if at < len(ascii_lowercase) else f"t{at}" for at in range(len(tables))]
    node, other, last = tables[0], tables[-1], aliases[-1]
    adapter = site.catalog.project_of(node).adapter
    added = [
        column.name
        for column in other.columns
        if column.name not in path[-1].end[1] and not column.parent and column.in_warehouse is not False
    ]
    selected = ",\n  ".join(["a.*", *(f"{last}.{one}" for one in _selected(node, other, added[:_MOST_ADDED], adapter))])
    if len(added) > _MOST_ADDED:
        selected += f"\n  -- {last} has {counted(len(added) - _MOST_ADDED, 'more column')}"
    elif not other.is_catalogued:
        selected += f"\n  -- {last} may have more columns"
    lines = [f"select\n  {selected}", f"from {names[0]} a"]
    for at, step in enumerate(path, 1):
        own = (f"{aliases[at - 1]}.{_spelt(tables[at - 1], name, adapter)}" for name in step.start[1])
        theirs = (f"{aliases[at]}.{_spelt(tables[at], name, adapter)}" for name in step.end[1])
        condition = " and ".join(map(" = ".join, zip(own, theirs, strict=True)))
        lines.append(f"left join {names[at]} {aliases[at]} on {condition}")
    return "\n".join(lines)


def _selected(node: Node, other: Node, names: list[str], adapter: str) -> Iterator[str]:
    """Selects columns of the other table, under a new name where this table has the same one."""
    own = {column.name.casefold() for column in node.columns}
    taken = own | {name.casefold() for name in names}
    for name in names:
        selected = _spelt(other, name, adapter)
        if name.casefold() in own:
            alias = re.sub(r"\W", "_", f"{other.name}_{name}".lower(), flags=re.ASCII).lstrip("0123456789")
            while alias in taken:
                alias += "_2"
            taken.add(alias)
            selected += f" as {alias}"
        yield selected


def _spelt(table: Node, name: str, adapter: str) -> str:
    return _spelling(name, table.is_catalogued, adapter)


@lru_cache(maxsize=4096)
def _spelling(name: str, is_catalogued: bool, adapter: str) -> str:
    """Spells a column for a query. Quoted only where the warehouse would otherwise read something else."""
    if name.isascii() and name.isidentifier():
        folded = unquoted_spelling(name, adapter)
        name = name if is_catalogued else folded
        if name == folded and name.lower() not in RESERVED_WORDS:
            return name
    return quoted_part(name, adapter)
