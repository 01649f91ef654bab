"""Puts the dashboards that the query history names into the lineage.

Any user of the warehouse can write the comment that names one. So it gives a node no more than an id and a link, it
changes no name or link of a dashboard that is already known, and its edges are undeclared, so they select no table.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from urllib.parse import unquote

from catalog.enrich.outside.dashboard_urls import same_dashboards
from catalog.model.catalog import Catalog
from catalog.model.details import ExposureDetails
from catalog.model.lineage import ColumnEdge, Lineage
from catalog.model.nodes import Node, Provenance
from catalog.model.outside import OutsideNode
from catalog.model.usage import Consumer, ConsumerReads, Reads
from catalog.support.frozen import replace
from catalog.support.walking import walk
from catalog.support.wording import shortened

MOST_DASHBOARDS = 1000
"""The busiest become nodes. The queries of any others count as their tool's."""
_PLAIN_ID = re.compile(r"[A-Za-z0-9][\w-]{0,99}", re.ASCII)
_PLAIN_URL = re.compile(r"https://[a-z0-9.-]{1,200}/[\w/~%.-]{0,400}", re.ASCII | re.IGNORECASE)
_UNIQUE_ID_LENGTH = 12
"""An id this long is random, and means one dashboard wherever it stands in a URL. A shorter one is a counter."""
_NOUNS = {"hex": "project", "lookerstudio": "report", "mode": "report", "redash": "query", "sigma": "workbook"}
"""What a tool calls the thing that its comments name, where that is not a dashboard."""
_ROUTES = {"dashboard": "dashboard", "dashboards": "dashboard", "queries": "query"}
_HASH = re.compile(r"([0-9a-f]{8})[0-9a-f-]{4,}")
_LONGEST_SHOWN_ID = 24

_Key = tuple[str, str]
"""A tool, and a dashboard's id in it."""


def with_dashboards(catalog: Catalog) -> Catalog:
    """Gives each dashboard that ran a query its node, and the tables that it read as parents."""
    tables = [node for node in catalog.nodes.values() if node.usage] if catalog.usage else []
    queries: Counter[Consumer] = Counter()
    for table in tables:
        for one in table.usage.reads.consumers if table.usage else ():
            queries[one.consumer] += one.queries if one.consumer.dashboard or one.consumer.url else 0
    if not (busiest := sorted(+queries, key=lambda consumer: (-queries[consumer], consumer))):
        return catalog
    found: dict[_Key, OutsideNode] = {}
    for consumer in busiest:
        if _PLAIN_ID.fullmatch(consumer.dashboard):
            found.setdefault(_key(consumer), _outside_node(consumer))
    known = _known_dashboards(catalog, found)
    new = [key for key in found if key not in known][:MOST_DASHBOARDS]
    ids = known | {key: found[key].id for key in new}
    tables = [_with_node_ids(table, ids) for table in tables]
    catalog = catalog.with_nodes([*tables, *(_new_node(found[key]) for key in new)])
    nodes = catalog.with_nodes(
        _with_queried_tables(catalog, id_, read) for id_, read in _columns_read(tables).items()
    ).nodes
    return replace(catalog, nodes=dict(sorted(nodes.items())))


def _key(consumer: Consumer) -> _Key:
    return re.sub(r"[^a-z0-9]", "", consumer.tool.lower()) or "tool", consumer.dashboard


def _outside_node(consumer: Consumer) -> OutsideNode:
    tool, id_ = _key(consumer)
    shown = start[1] if (start := _HASH.fullmatch(id_)) else shortened(id_, _LONGEST_SHOWN_ID)
    noun = _NOUNS.get(tool, "dashboard")
    name = f"{consumer.tool} {noun} {shown}"
    url = consumer.url if _PLAIN_URL.fullmatch(consumer.url) else ""
    return OutsideNode(f"exposure.{tool}.{id_}", "exposure", name, consumer.tool, noun, url=url)


def _new_node(found: OutsideNode) -> Node:
    provenance = Provenance(found.system, found.type, found.url, is_from_queries=True)
    return Node(
        found.id, "exposure", found.name, details=ExposureDetails("dashboard", found.url), provenance=provenance
    )


def _known_dashboards(catalog: Catalog, found: Mapping[_Key, OutsideNode]) -> dict[_Key, str]:
    """Finds the declared or collected dashboard that has the same id or URL as each, or its id in its URL."""
    by_url = same_dashboards(catalog, found.values())
    by_part: dict[str, dict[str, str]] = {}
    for node in catalog.nodes.values():
        if isinstance(node.details, ExposureDetails):
            for url in (node.details.url, node.provenance.url if node.provenance else ""):
                place = f"{node.provenance.system if node.provenance else ''} {url}".lower()
                for id_ in _ids_in(unquote(url)):
                    by_part.setdefault(id_, {})[node.id] = re.sub(r"[^a-z0-9]", "", place)
    known = {}
    for (tool, id_), one in found.items():
        fits = [own for own, place in by_part.get(f"{one.type}/{id_}", {}).items() if tool in place]
        fits += by_part.get(id_, ())
        if match := by_url.get(one.id) or min(fits, default=""):
            known[tool, id_] = match
    return known


def _ids_in(url: str) -> set[str]:
    """Gives the ids that a URL may hold: long ones, also after a title, and `dashboard/12` for `dashboards/12-a`."""
    parts = re.split(r"[/?#&=]", url)
    endings = (*parts, *(part.rpartition("-")[2] for part in parts))
    ids = {part for part in endings if len(part) >= _UNIQUE_ID_LENGTH and re.search(r"[\dA-Z]", part)}
    for before, part in pairwise(parts):
        if noun := _ROUTES.get(before.lower()):
            number = re.match(r"(\d+)-(?![0-9a-f]{4}-)", part)
            ids.add(f"{noun}/{number[1] if number else part}")
    return ids


def _with_node_ids(table: Node, ids: Mapping[_Key, str]) -> Node:
    """Leaves each consumer only its tool and its node, so that no other text of a comment reaches an output."""

    def with_ids(reads: Reads) -> Reads:
        queries: Counter[Consumer] = Counter()
        by_star: Counter[Consumer] = Counter()
        for one in reads.consumers:
            node_id = ids.get(_key(one.consumer), "")
            consumer = Consumer(one.consumer.tool, node_id=node_id)
            queries[consumer] += one.queries
            by_star[consumer] += one.by_star
        return replace(reads, consumers=tuple(ConsumerReads(c, n, by_star[c]) for c, n in queries.most_common()))

    if not (usage := table.usage):
        return table
    columns = {name: with_ids(reads) for name, reads in usage.columns.items()}
    return replace(table, usage=replace(usage, reads=with_ids(usage.reads), columns=columns))


def _columns_read(tables: Iterable[Node]) -> dict[str, dict[str, list[str]]]:
    """Gives the columns that each dashboard read, by table."""
    read: dict[str, dict[str, list[str]]] = {}
    for table in tables:
        if usage := table.usage:
            for one in usage.reads.consumers:
                read.setdefault(one.consumer.node_id, {})[table.id] = []
            for column in table.columns:
                for one in usage.columns.get(column.name, Reads()).consumers:
                    read.setdefault(one.consumer.node_id, {}).setdefault(table.id, []).append(column.name)
    read.pop("", None)
    return read


def _with_queried_tables(catalog: Catalog, id_: str, read: Mapping[str, list[str]]) -> Node:
    """Adds the tables that a dashboard is not yet known to read, directly or through its datasets or metrics."""
    node, nodes = catalog.nodes[id_], catalog.nodes
    behind = walk([id_], lambda one: nodes[one].parents if nodes[one].traits.is_consumer else ())
    if not (added := sorted(read.keys() - behind.keys())):
        return node
    # The history says that a query names a column, and not whether the dashboard shows it.
    edges = (ColumnEdge(table_id, name, "", "mention") for table_id in added for name in read[table_id])
    lineage = node.lineage or Lineage("traced")
    return replace(
        node,
        parents=(*node.parents, *added),
        undeclared_parents=(*node.undeclared_parents, *added),
        lineage=replace(lineage, edges=(*lineage.edges, *edges)),
    )
