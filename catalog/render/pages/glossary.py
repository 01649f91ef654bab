"""The glossary: the business terms, and each metric with its definition and the columns behind it."""

from collections.abc import Iterator

from catalog.model.addresses import GLOSSARY
from catalog.model.details import MetricDetails, MetricNote
from catalog.query.terms import synonyms_of
from catalog.render.output import Page
from catalog.render.pages.facets import groups_of
from catalog.render.pages.links import ColumnLink, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.pages.terms import FoundIn, found_in
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_PLACES = 5


class Term(Frozen, frozen=True):
    link: NodeLink
    description: str
    definition: str
    filters: tuple[str, ...]
    notes: tuple[MetricNote, ...]
    columns: tuple[ColumnLink, ...]
    owner: str
    synonyms: tuple[str, ...] = ()
    found_in: tuple[FoundIn, ...] = ()


class Glossary(Frozen, frozen=True):
    terms: tuple[Term, ...]
    paging: Paging


def glossary_pages(site: Site) -> Iterator[Page]:
    links = links_of(site)
    terms = [
        Term(
            links.node(node.id),
            node.description,
            "",
            (),
            (),
            (),
            node.owner_label,
            synonyms_of(node),
            found_in(site, node, _MOST_PLACES),
        )
        for node in groups_of(site)["kind"].get("term", ())
    ]
    terms += [
        Term(
            links.node(node.id),
            node.description,
            node.details.definition,
            node.details.filters,
            node.details.notes,
            tuple(links.column(ref.node_id, ref.column) for ref in node.details.columns),
            node.owner_label,
        )
        for node in groups_of(site)["kind"].get("metric", ())
        if isinstance(node.details, MetricDetails)
    ]
    terms.sort(key=lambda term: term.link.title.casefold())
    for path, part, paging in paged(GLOSSARY, terms) if terms else ():
        yield Page(path, "Glossary", "glossary", Glossary(part, paging))
