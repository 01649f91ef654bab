"""The ways to group nodes: by kind, layer, folder, schema, tag, owner and package."""

from catalog.model.addresses import index_page
from catalog.model.catalog import Catalog
from catalog.model.details import SourceDetails
from catalog.model.kinds import KINDS
from catalog.model.nodes import Node
from catalog.model.nouns import in_sentence, label_of
from catalog.render.pages.links import Link
from catalog.render.site import Site, per_site

FACET_NAMES = {
    "kind": ("Kind", "Kinds"),
    "layer": ("Layer", "Layers"),
    "folder": ("Folder", "Folders"),
    "schema": ("Schema", "Databases and schemas"),
    "tag": ("Tag", "Tags"),
    "owner": ("Owner", "Owners"),
    "package": ("Package", "Packages"),
}
Groups = dict[str, dict[str, list[Node]]]


def folder_trail(catalog: Catalog, node: Node) -> tuple[str, ...]:
    """The folders that hold a node, under its project and its package where those are not obvious."""
    if node.provenance and node.is_collected:
        dashboards = catalog.graph.downstream([node.id]) if node.traits.is_part else ()
        titles = [catalog.nodes[id_].title for id_ in dashboards if catalog.nodes[id_].traits.is_dashboard]
        trail = (node.provenance.system or "outside dbt", in_sentence(label_of(node, 2)), *titles[:1])
        return tuple(name.replace("/", " ") for name in trail)
    above = [node.project] if node.project and len(catalog.projects) > 1 else []
    if catalog.is_installed(node):
        above.append(node.package)
    if isinstance(node.details, SourceDetails):
        return (*above, "sources", node.details.source_name.replace("/", " "))
    folders = [part for part in node.folder.split("/") if part] if node.traits.has_folder else []
    return (*above, *(folders or [node.traits.plural.lower()]))


def schema_trail(node: Node) -> tuple[str, ...]:
    return tuple(filter(None, (node.relation.database, node.relation.schema))) if node.relation else ()


@per_site
def groups_of(site: Site) -> Groups:
    """The listed nodes under each value of each facet, by title. Every folder above a node is there too."""
    groups: Groups = {facet: {} for facet in FACET_NAMES}
    for node in sorted(site.catalog.nodes.values(), key=lambda node: (node.title.casefold(), node.id)):
        if not node.listed:
            continue
        trail = folder_trail(site.catalog, node)
        for depth in range(1, len(trail)):
            groups["folder"].setdefault("/".join(trail[:depth]), [])
        values = [("kind", node.kind), ("layer", node.layer), ("folder", "/".join(trail))]
        values += [("schema", ".".join(schema_trail(node))), ("owner", node.owner), ("package", node.package)]
        for facet, value in (*values, *(("tag", tag) for tag in dict.fromkeys(node.tags))):
            if value:
                groups[facet].setdefault(value, []).append(node)
    orders = {"kind": list(KINDS), "layer": list(site.catalog.layers)}
    return {
        facet: {
            value: group[value] for value in orders.get(facet) or sorted(group, key=_alphabetical) if value in group
        }
        for facet, group in groups.items()
    }


def _alphabetical(value: str) -> tuple[str, str]:
    return value.casefold(), value


def facet_link(site: Site, facet: str, value: str, title: str = "") -> Link:
    """Links to the index of one value.

    Its path is empty where there is no such index, as for a tag that only unlisted nodes have.
    """
    return Link(title or value, index_page(facet, value) if value in groups_of(site)[facet] else "")


def folder_links(site: Site, trail: tuple[str, ...]) -> tuple[Link, ...]:
    return tuple(facet_link(site, "folder", "/".join(trail[: depth + 1]), name) for depth, name in enumerate(trail))
