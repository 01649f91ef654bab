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
    made = _excerpts(site)
    if details not in made:
        catalog = _catalog(site.catalog, details)
        # Where things were read from is nothing to an output.
        settings = replace(
            site.settings, inputs=(), results=(), project_dir="", history="", inventory="", collected=(), templates=""
        )
        about = (settings, site.title, site.url, site.home, site.audience)
        guides = site.guides if Detail.GUIDES in details else ()
        rest = (about, guides, replace(catalog, nodes={}), [_key(site, node) for node in catalog.nodes.values()])
        made[details] = Excerpt(Site(catalog, *about, guides=guides), fingerprint(rest))
    return made[details]


@per_site
def _excerpts(site: Site) -> dict[Detail, Excerpt]:
    return {}


def _key(site: Site, node: Node) -> bytes:
    """Fingerprints a node of an excerpt. Its columns and edges are most of it, and excerpts share them."""
    known, lineage = _long_parts(site), node.lineage
    parts = (node.columns, lineage.edges if lineage else ())
    keys = [known.get(id(part)) or known.setdefault(id(part), fingerprint(part)) for part in parts]
    return fingerprint((keys, replace(node, columns=(), lineage=lineage and replace(lineage, edges=()))))


@per_site
def _long_parts(site: Site) -> dict[int, bytes]:
    """Fingerprints by an object's identity, which holds as long as the site keeps its excerpts."""
    return {}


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


@lru_cache(maxsize=65536)
def _bare(name: str, parent: str, in_warehouse: bool | None) -> Column:
    return Column(name, parent=parent, in_warehouse=in_warehouse)
