"""Gives an output only the details that it asks for, so that a change to any other cannot change its files."""

from enum import Flag, auto
from functools import lru_cache
from typing import NamedTuple

from catalog.model.catalog import PublishedCatalog
from catalog.model.columns import Column
from catalog.model.health import Health
from catalog.model.nodes import Node
from catalog.render.site import Site, per_site
from catalog.support.cache import fingerprint
from catalog.support.frozen import replace


class Detail(Flag):
    """What changes often in a catalog. Every output is given the rest: its outline."""

    DESCRIPTIONS = auto()
    """Those of nodes."""
    CODE = auto()
    COLUMNS = auto()
    """Without it, a column has only its name, its parent and whether the warehouse lists it."""
    EDGES = auto()
    """Those of column lineage."""
    FORMULAS = auto()
    HEALTH = auto()
    """Undated, unless the results are there too."""
    RESULTS = auto()
    """With the history, and the sizes of tables."""
    ARTIFACTS = auto()
    """Their dates change whenever dbt runs."""
    GUIDES = auto()


EVERYTHING = ~Detail(0)
SEARCHED = Detail.DESCRIPTIONS | Detail.COLUMNS | Detail.GUIDES


class Excerpt(NamedTuple):
    site: Site
    key: bytes
    """The fingerprint of all that the site holds."""


def excerpt_of(site: Site, details: Detail) -> Excerpt:
    """Only the latest excerpt is kept, as each holds look-ups of its own."""
    latest = _latest(site)
    if details not in latest:
        latest.clear()
        catalog = _catalog(site.catalog, details)
        # Where things were read from is nothing to an output.
        settings = replace(
            site.settings, inputs=(), results=(), project_dir="", history="", inventory="", collected=(), templates=""
        )
        about = (settings, site.title, site.url, site.home, site.audience)
        guides = site.guides if Detail.GUIDES in details else ()
        key = fingerprint((about, guides, _key(catalog, site, details)))
        latest[details] = Excerpt(Site(catalog, *about, guides=guides), key)
    return latest[details]


@per_site
def _latest(site: Site) -> dict[Detail, Excerpt]:
    return {}


def _key(catalog: PublishedCatalog, site: Site, details: Detail) -> bytes:
    """Fingerprints an excerpt's catalog. Whole columns and edges are most of it, so they are done once for the site."""
    shared = {Detail.COLUMNS: _columns_key, Detail.EDGES: _edges_key}

    def rest_of(node: Node) -> bytes:
        lineage = node.lineage and replace(node.lineage, edges=())
        return fingerprint(replace(node, columns=() if Detail.COLUMNS in details else node.columns, lineage=lineage))

    long_parts = [key(site) for detail, key in shared.items() if detail in details]
    return fingerprint((replace(catalog, nodes={}), list(map(rest_of, catalog.nodes.values())), long_parts))


@per_site
def _columns_key(site: Site) -> bytes:
    return fingerprint([fingerprint(node.columns) for node in site.catalog.nodes.values()])


@per_site
def _edges_key(site: Site) -> bytes:
    return fingerprint([node.lineage and fingerprint(node.lineage.edges) for node in site.catalog.nodes.values()])


def _catalog(catalog: PublishedCatalog, details: Detail) -> PublishedCatalog:
    left_out = frozenset(~details)
    catalog = catalog.with_nodes(_node(node, left_out) for node in catalog.nodes.values())
    if Detail.RESULTS in left_out:
        catalog = replace(catalog, history=None).with_tests(replace(one, result=None) for one in catalog.tests.values())
    if Detail.ARTIFACTS in left_out:
        projects = {name: replace(project, artifacts=()) for name, project in catalog.projects.items()}
        catalog = replace(catalog, projects=projects, collections=())
    return catalog


def _node(node: Node, left_out: frozenset[Detail]) -> Node:
    if Detail.DESCRIPTIONS in left_out:
        node = replace(node, description="")
    if Detail.CODE in left_out:
        node = replace(node, code=None)
    if Detail.COLUMNS in left_out:
        node = replace(node, columns=tuple([_bare(one.name, one.parent, one.in_warehouse) for one in node.columns]))
    if Detail.EDGES in left_out and node.lineage:
        node = replace(node, lineage=replace(node.lineage, edges=()))
    if Detail.FORMULAS in left_out and node.lineage:
        node = replace(node, lineage=replace(node.lineage, formulas={}))
    if Detail.HEALTH in left_out:
        node = replace(node, health=Health())
    if Detail.RESULTS in left_out:
        relation = node.relation and replace(node.relation, row_count=None, size_bytes=None)
        node = replace(node, result=None, freshness=None, relation=relation, health=replace(node.health, at=None))
    return node


@lru_cache(maxsize=16384)
def _bare(name: str, parent: str, in_warehouse: bool | None) -> Column:
    return Column(name, parent=parent, in_warehouse=in_warehouse)
