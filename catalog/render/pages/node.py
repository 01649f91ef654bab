"""The page of one node, of any kind."""

from catalog.enrich.warehouse.names import reads_a_file
from catalog.model.addresses import explorer_page, node_page, node_stem
from catalog.model.details import ExposureDetails, ModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.render.fact_data import has_fact_data
from catalog.render.facts.other_kinds import WEB_ADDRESS
from catalog.render.facts.subjects import NodeSubject
from catalog.render.output import Page
from catalog.render.pages.code import CodeListing, listing_of
from catalog.render.pages.columns import ColumnRow, column_rows
from catalog.render.pages.editing import Snippet, edit_url, snippet_for
from catalog.render.pages.facets import facet_link, folder_links, folder_trail, schema_trail
from catalog.render.pages.facts import DETAILS, FactLine, headline_layout, lines_of
from catalog.render.pages.fields import ListedField, field_groups
from catalog.render.pages.joins import Joins, joins_of
from catalog.render.pages.links import Link, links_of, type_in_words
from catalog.render.pages.location import Location, location_of
from catalog.render.pages.neighbours import Neighbours, neighbours_of
from catalog.render.pages.terms import FoundIn, found_in
from catalog.render.pages.tree import open_levels
from catalog.render.pages.trust import Trust, trust_of
from catalog.render.run_data import key_of
from catalog.render.site import Site
from catalog.render.titles import kind_suffix
from catalog.render.usage_data import usage_key
from catalog.support.frozen import Frozen
from catalog.support.wording import listed


class NodePage(Frozen, frozen=True):
    id: str
    kind: str
    """In words, such as `Python model` or `Dashboard`."""
    layer: Link | None
    colour: str
    alias: str
    """Its name in the warehouse or in dbt, where that is not its title."""
    crumbs: tuple[Link, ...]
    tree: str
    notices: tuple[str, ...]
    version: str
    other_versions: tuple[Link, ...]
    description: str
    about_source: str
    url: str
    edit_url: str
    snippet: Snippet | None
    is_certified: bool
    found_in: tuple[FoundIn, ...] | None
    """None unless it is a business term."""
    facts: tuple[FactLine, ...]
    facts_key: str
    """Where its facts that change with every run are in the data files, if there are any."""
    trust: Trust | None
    location: Location | None
    columns: tuple[ColumnRow, ...]
    column_notes: tuple[str, ...]
    csv: str
    profile_key: str
    """Where its profile is in the data files, if it has one."""
    usage_key: str
    """The same for its usage, if the query history was collected."""
    fields: dict[str, tuple[ListedField, ...]]
    joins: Joins | None
    neighbours: Neighbours | None
    explorer: str
    code: CodeListing | None
    details: tuple[FactLine, ...]


def page_of(site: Site, node: Node) -> Page:
    link = links_of(site).node(node.id)
    trail = folder_trail(site.catalog, node)
    details, subject = node.details, NodeSubject(site, node)
    version, other_versions = _versions(site, node)
    model = NodePage(
        id=node.id,
        kind=_kind(node),
        layer=facet_link(site, "layer", node.layer) if node.layer else None,
        colour=link.colour,
        alias=_alias(node),
        crumbs=folder_links(site, trail),
        tree=open_levels(trail, schema_trail(node)),
        notices=_notices(site, node),
        version=version,
        other_versions=other_versions,
        description=node.description,
        about_source=details.source_description if isinstance(details, SourceDetails) else "",
        url=WEB_ADDRESS.get(subject),
        edit_url=edit_url(site, node),
        snippet=snippet_for(site, node),
        is_certified=node.is_certified,
        found_in=found_in(site, node) if node.traits.is_term else None,
        facts=lines_of(subject, headline_layout(subject)),
        facts_key=key_of(node.id) if node.is_table and has_fact_data(site) else "",
        trust=trust_of(site, node),
        location=location_of(site, node),
        columns=column_rows(subject),
        column_notes=(*_column_notes(node), *_unplaced(site, node)),
        csv=f"{node_stem(node.id)}.csv" if node.is_table else "",
        profile_key=key_of(node.id) if node.profile else "",
        usage_key=usage_key(site, node),
        fields=field_groups(node),
        joins=joins_of(site, node),
        neighbours=neighbours_of(site, node),
        explorer=explorer_page(node.id) if node.is_in_graph else "",
        code=listing_of(site, node),
        details=lines_of(subject, DETAILS),
    )
    return Page(node_page(node.id), link.title.removesuffix(kind_suffix(node)), "node", model)


def _alias(node: Node) -> str:
    alias, shown = node.relation.name if node.relation else node.name, node.label or node.name
    return "" if alias.casefold() in (shown.casefold(), shown.casefold().replace(" ", "_")) else alias


def _kind(node: Node) -> str:
    if node.provenance:
        words = " ".join(filter(None, (node.provenance.system, type_in_words(node))))
        return words[:1].upper() + words[1:]
    if isinstance(node.details, ExposureDetails) and node.details.type:
        return type_in_words(node).capitalize()
    return "Python model" if node.code and node.code.language == "python" else node.traits.label


def _notices(site: Site, node: Node) -> tuple[str, ...]:
    notices = []
    if isinstance(node.details, ModelDetails):
        if node.details.deprecation_date:
            notices.append(f"Deprecated: its owners will not support it after {node.details.deprecation_date[:10]}.")
        if node.details.is_stub:
            notices.append(
                f"This model belongs to the project `{node.package}`, whose artifacts are not in this catalog."
            )
    if node.provenance and node.provenance.is_from_queries:
        notices.append(
            "It is known only from comments in the warehouse's query history, which any user of the warehouse can "
            "write. To give it a name and an owner, declare an exposure with its address."
        )
    elif node.undeclared_parents:
        notices.append(_undeclared(site, node))
    if node.hidden_parents and not node.code and site.settings.sql and node.traits.is_select:
        notices.append("Its SQL is not shown, because it names tables that are not in this catalog.")
    return tuple(notices)


def _undeclared(site: Site, node: Node) -> str:
    names = listed([f"`{site.catalog.nodes[id_].title}`" for id_ in node.undeclared_parents], 5)
    if node.traits.is_dashboard:
        return f"Undeclared parent: comments in the warehouse's query history say that it also reads {names}."
    link = f"This source is the table that {names} builds" if node.is_loaded else f"Its SQL names {names} directly"
    return f"Undeclared parent: {link}. Without a `ref` or `source` between them, dbt may build them in any order."


def _column_notes(node: Node) -> tuple[str, ...]:
    notes = []
    if node.relation and not node.relation.in_warehouse and not all(column.data_type for column in node.columns):
        cause = "there is no catalog.json" if node.relation.in_warehouse is None else "catalog.json does not list it"
        cause = "dbt does not look inside files" if reads_a_file(node.relation) else cause
        notes.append(f"Types are unknown, and columns may be missing, because {cause}.")
    if lineage := node.lineage:
        if lineage.status != "traced":
            notes.append(
                " ".join(filter(None, (f"Column lineage is {lineage.status}.", lineage.reason, lineage.advice)))
            )
        if lineage.direct_tables:
            names = ", ".join(f"`{name}`" for name in lineage.direct_tables[:20])
            notes.append(f"Its SQL names {names} directly, without `ref` or `source`.")
    return tuple(notes)


def _unplaced(site: Site, node: Node) -> tuple[str, ...]:
    if not (node.relation and (ids := site.query.shown.unplaced)):
        return ()
    names = listed([f"`{site.catalog.nodes[id_].title}`" for id_ in ids[:3]], 3, more=len(ids[3:]))
    return (f"It is not known which tables are read by {names}, so any of these columns may be used there too.",)


def _versions(site: Site, node: Node) -> tuple[str, tuple[Link, ...]]:
    """Its own label, and links to the other versions."""
    if not node.version:
        return "", ()
    others = (Link(_version_label(one), node_page(one.id)) for one in site.query.versions_of(node) if one.id != node.id)
    return _version_label(node), tuple(others)


def _version_label(node: Node) -> str:
    is_latest = isinstance(node.details, ModelDetails) and node.version == node.details.latest_version
    return f"v{node.version} (latest)" if is_latest else f"v{node.version}"
