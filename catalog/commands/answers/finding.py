"""Finding things, by words or by their kind, layer, owner and tags."""

from collections import Counter
from collections.abc import Callable, Iterable

from catalog.commands.answers.common import (
    SUMMARY,
    Answer,
    Mention,
    Part,
    Some,
    as_of,
    column_name,
    cut,
    doubts_about_health,
    mention,
    name_of,
    plain,
    some,
    status_now,
    url_of,
)
from catalog.enrich.lineage.sensitivity import marks
from catalog.model.addresses import BROWSE
from catalog.model.nodes import Node
from catalog.query.personal import Personal
from catalog.query.search import Hit
from catalog.render.pages.links import type_in_words
from catalog.render.pages.whole_marks import follow_whole_marks
from catalog.render.site import Site, per_site
from catalog.support.errors import CatalogError
from catalog.support.wording import listed

_PAGE = 40
_MOST_VALUES = 15
_FACETS: dict[str, Callable[[Node], Iterable[str]]] = {
    "kind": lambda node: ("dashboard" if node.traits.is_dashboard else node.kind,),
    "layer": lambda node: (node.layer,),
    "owner": lambda node: (node.owner,),
    "tag": lambda node: node.tags,
    "health": lambda node: (node.health.status if node.traits.is_main else "",),
    "mark": lambda node: (
        "certified" * node.is_certified,
        "deprecated" * bool(node.deprecation_date),
        "undescribed" * (node.traits.is_main and not node.description),
    ),
}


class Match(Part, frozen=True):
    name: str
    kind: str
    title: str = ""
    layer: str = ""
    description: str = ""
    health: str = ""
    marks: tuple[str, ...] = ()
    matched_in: tuple[str, ...] = ()
    url: str = ""


class Matches(Answer, frozen=True):
    hits: Some[Match]


class Listing(Answer, frozen=True):
    found: Some[Mention]
    counts: dict[str, str]


def search(site: Site, query: str, limit: int = 10) -> Matches:
    if not query.strip():
        raise CatalogError("The query is empty. Give a name or a few words.")
    found = site.query.search(query, limit)
    unknown = [f"Read `{typed}` as `{meant}`." for typed, meant in found.corrections.items()]
    unknown += [f"Nothing has these words: {', '.join(found.missing)}. Try others."] if found.missing else []
    hits = tuple(_match(site, hit) for hit in found.hits)
    return Matches(Some(hits, len(hits) + found.more, found.more), as_of=as_of(site), unknown=tuple(unknown))


def _match(site: Site, hit: Hit) -> Match:
    text, url = cut(hit.description, SUMMARY), url_of(site, hit.page)
    if (node := site.catalog.nodes.get(hit.id)) is None:
        return Match(hit.id, hit.kind, hit.title, description=text, url=url)
    name = name_of(site, node.id, hit.column)
    return Match(
        name=name,
        kind="column" if hit.column else " on ".join(filter(None, (type_in_words(node), listed(hit.dashboards, 3)))),
        title="" if name.startswith(node.title) else node.title,
        layer=hit.layer,
        description=text,
        health=status_now(site, node) if node.is_in_graph else "",
        marks=tuple(filter(None, ("certified" * node.is_certified, "deprecated" * bool(node.deprecation_date)))),
        matched_in=hit.matched_in,
        url=url,
    )


def browse(site: Site, filters: dict[str, str], offset: int = 0) -> Listing:
    """Lists the nodes that pass every filter, those with the most direct readers first."""
    ids, groups = _groups(site)
    wanted = {facet: value.strip() for facet, value in filters.items() if value.strip()}
    kept = {facet: _having(groups[facet], facet, value) for facet, value in wanted.items()}
    # What is not known to be failing may still be, so doubts are counted before that filter.
    judged = [id_ for id_ in ids if all(id_ in group for facet, group in kept.items() if facet != "health")]
    ids = [id_ for id_ in judged if id_ in kept["health"]] if "health" in kept else judged
    chosen, counts = set(ids), {}
    for facet, by_value in groups.items():
        if sizes := +Counter({value: len(group & chosen) for value, group in by_value.items()}):
            counts[facet] = listed([f"{value} ({size:,})" for value, size in sizes.most_common()], _MOST_VALUES)
    is_sensitive = filters.get("mark") == "sensitive"

    def item(id_: str) -> Mention:
        node = site.catalog.nodes[id_]
        return mention(site, id_, about=_why_sensitive(site, node) if is_sensitive else plain(node.description, 100))

    unmarked = _unmarked(site) if is_sensitive else []
    page = some(ids[offset:], _PAGE, item)
    return Listing(
        Some(page.items, len(ids), len(ids) - len(page.items)),
        counts,
        as_of=as_of(site),
        unknown=(*unmarked, *doubts_about_health(site, map(site.catalog.nodes.__getitem__, judged))),
        url=url_of(site, BROWSE),
    )


def _why_sensitive(site: Site, node: Node) -> str:
    """Empty if neither the table nor any of its columns is marked."""
    is_whole = node.is_table and marks(node.tags, node.meta, site.settings.lineage.sensitive)
    columns = listed([column.name for column in node.columns if column.sensitivity], _MOST_VALUES)
    reasons = (
        "The whole table is marked as sensitive" if is_whole else "",
        columns and f"Sensitive columns: {columns}",
    )
    return ". ".join(filter(None, reasons))


def _unmarked(site: Site) -> list[str]:
    """Says what a list of sensitive tables leaves out, as the Sensitive data page does."""
    notes = ["Only marked columns and tables, and the columns made from marked ones, are known to be sensitive."]
    _, _, held = follow_whole_marks(site)
    if reached := [name_of(site, id_) for id_ in held if not _why_sensitive(site, site.catalog.nodes[id_])]:
        notes.append(f"These may hold data from a table that is marked as a whole: {listed(reached, _PAGE)}.")
    if suggestions := Personal(site.catalog, site.settings.lineage.sensitive).suggestions:
        names = [f"{column_name(site, one.origin)} ({one.holds})" for one in suggestions[:_PAGE]]
        found = listed(names, _PAGE, more=len(suggestions) - len(names))
        notes.append(f"These columns are not marked, but look personal by their names, as do their copies: {found}.")
    return notes


def _having(by_value: dict[str, set[str]], facet: str, wanted: str) -> set[str]:
    """Gives the nodes with a value. One that nothing has is a mistake, unless the tool itself offers it."""
    kept = {id_ for value, group in by_value.items() if value.casefold() == wanted.casefold() for id_ in group}
    if not kept and facet not in ("health", "mark"):
        known = listed(sorted(by_value), _PAGE) or "none"
        raise CatalogError(f"Nothing here has the {facet} `{cut(wanted, SUMMARY)}`. In use: {known}.")
    return kept


@per_site
def _groups(site: Site) -> tuple[list[str], dict[str, dict[str, set[str]]]]:
    nodes = [node for node in site.catalog.nodes.values() if node.listed and (node.is_in_graph or node.traits.is_term)]
    nodes.sort(key=lambda node: (not node.traits.is_main, -len(site.query.children(node.id))))
    groups: dict[str, dict[str, set[str]]] = {facet: {} for facet in _FACETS}
    for facet, values_of in _FACETS.items():
        for node in nodes:
            for value in filter(None, values_of(node)):
                groups[facet].setdefault(value, set()).add(node.id)
    if sensitive := {node.id for node in nodes if _why_sensitive(site, node)}:
        groups["mark"]["sensitive"] = sensitive
    return [node.id for node in nodes], groups
