"""Where a table or a column comes from, and what it feeds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeVar

from catalog.commands.answers.common import (
    Answer,
    Mention,
    Part,
    Some,
    as_of,
    column_name,
    cut,
    mention,
    name_of,
    resolve,
    some,
    some_if_any,
    url_of,
)
from catalog.model.addresses import explorer_page
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails
from catalog.model.nodes import Node
from catalog.render.pages.origins import origins_of
from catalog.render.site import Site
from catalog.support.errors import CatalogError
from catalog.support.wording import counted, listed

T = TypeVar("T")
Direction = Literal["upstream", "downstream", "both"]
MOST = 30
_MOST_INPUTS = 12
_MOST_GAPS = 5
_LONGEST_EXPRESSION = 800


class Origin(Part, frozen=True):
    column: str
    how: str
    steps: int = 0
    inputs: Some[str] | None = None
    expression: str = ""


class Lineage(Answer, frozen=True):
    name: str
    upstream: Some[Mention] | None = None
    made_from: Some[Origin] | None = None
    starts_at: Some[str] | None = None
    downstream: Some[Mention] | None = None
    feeds_columns: Some[str] | None = None
    feeds_dashboards_and_metrics: Some[Mention] | None = None


def lineage(
    site: Site, name: str, direction: Direction = "both", depth: int | None = None, limit: int = MOST
) -> Lineage:
    node, column = resolve_in_graph(site, name)
    walk = _of_column if column else _of_node
    return walk(site, ColumnRef(node.id, column), direction != "downstream", direction != "upstream", depth, limit)


def resolve_in_graph(site: Site, name: str) -> tuple[Node, str]:
    node, column = resolve(site, name)
    if not node.is_in_graph:
        raise CatalogError(
            f"No data flows through `{node.title}`, which is a {node.traits.label.lower()}. Use `describe` instead."
        )
    return node, column


def origin_of(site: Site, ref: ColumnRef, steps: int = 0) -> Origin:
    node = site.catalog.nodes[ref.node_id]
    inputs = some_if_any(site.query.columns.made_of(ref), _MOST_INPUTS, lambda one: column_name(site, one))
    if origin := origins_of(site, node).get(ref.column):
        return Origin(column_name(site, ref), origin.words, steps, inputs, cut(origin.expression, _LONGEST_EXPRESSION))
    return Origin(column_name(site, ref), _untraced_origin(site, node), steps, inputs)


def _untraced_origin(site: Site, node: Node) -> str:
    if not (node.is_derived or node.parents or node.hidden_parents):
        return f"Starts here, in a {node.traits.label.lower()}"
    parents = (site.catalog.nodes[id_] for id_ in node.parents)
    if not node.is_derived and (loaders := [parent for parent in parents if parent.traits.is_job]):
        return f"Loaded by {_titles(loaders)}, with no record of where this column comes from"
    return "Origin unknown"


def gaps_upstream(site: Site, ids: Iterable[str], *, of_columns: bool) -> Iterator[str]:
    """Says where something may feed these nodes unseen."""
    nodes = [site.catalog.nodes[id_] for id_ in dict.fromkeys(ids)]
    gaps = {
        "Also fed by tables that are not in this catalog": [
            node
            for node in nodes
            if node.hidden_parents or node.is_stub or (node.lineage and node.lineage.direct_tables)
        ],
        "Not all inputs are known for": [
            node for node in nodes if node.provenance and node.provenance.has_unknown_inputs
        ],
        "Column lineage is incomplete for": [
            node for node in nodes if of_columns and node.lineage and node.lineage.status != "traced"
        ],
    }
    yield from (f"{words}: {_titles(found)}." for words, found in gaps.items() if found)


def gaps_downstream(site: Site, ids: Iterable[str]) -> Iterator[str]:
    nodes = (site.catalog.nodes[id_] for id_ in dict.fromkeys(ids))
    if read := [node for node in nodes if node.hidden_children]:
        yield f"Also read by things that are not in this catalog: {_titles(read)}."


def _titles(nodes: list[Node]) -> str:
    return listed([node.title for node in nodes], _MOST_GAPS)


def _distances(start: T, step: Callable[[T], Iterable[T]], depth: int | None) -> dict[T, int]:
    """Gives the start and all that it leads to, the nearest first."""
    found, pending = {start: 0}, [start]
    for one in pending:
        for following in step(one) if depth is None or found[one] < depth else ():
            if following not in found:
                found[following] = found[one] + 1
                pending.append(following)
    return found


def _of_node(site: Site, start: ColumnRef, up: bool, down: bool, depth: int | None, limit: int) -> Lineage:
    nodes, id_ = site.catalog.nodes, start.node_id
    above = _distances(id_, lambda one: nodes[one].parents, depth) if up else {}
    below = _distances(id_, site.query.children, depth) if down else {}
    roots = [one for one in list(above)[1:] if nodes[one].is_loaded or not nodes[one].parents]
    ends = [one for one in list(below)[1:] if nodes[one].traits.is_dashboard or nodes[one].traits.is_metric]
    details = nodes[id_].details
    measured = details.columns if up and isinstance(details, MetricDetails) else ()

    def listing(found: dict[str, int]) -> Some[Mention] | None:
        return some(list(found)[1:], limit, lambda one: mention(site, one, steps=found[one])) if found else None

    return Lineage(
        name=name_of(site, id_),
        upstream=listing(above),
        made_from=some_if_any(measured, _MOST_INPUTS, lambda ref: origin_of(site, ref, 1)),
        starts_at=some_if_any(roots, 2 * limit, lambda one: name_of(site, one)),
        downstream=listing(below),
        feeds_dashboards_and_metrics=some_if_any(ends, limit, lambda one: mention(site, one)),
        as_of=as_of(site),
        unknown=(*gaps_upstream(site, above, of_columns=False), *gaps_downstream(site, below), *_depth_note(depth)),
        url=url_of(site, explorer_page(id_)),
    )


def _of_column(site: Site, start: ColumnRef, up: bool, down: bool, depth: int | None, limit: int) -> Lineage:
    graph, nodes = site.query.columns, site.catalog.nodes
    above = _distances(start, graph.made_of, depth) if up else {}
    below = _distances(start, graph.made_from, depth) if down else {}
    roots = [ref for ref in above if not graph.made_of(ref) and not nodes[ref.node_id].is_derived]
    holders = list(dict.fromkeys(ref.node_id for ref in below))
    ends = {id_ for ref in below for id_ in graph.metrics(ref)}
    ends.update(one.id for id_ in holders for one in site.query.shown.dashboards_of(id_))
    unknown = [*gaps_upstream(site, (ref.node_id for ref in above), of_columns=True), *gaps_downstream(site, holders)]
    tables = (id_ for id_ in holders if nodes[id_].is_table)
    if untraced := {use.node_id for id_ in tables for use in site.query.uses.of_every_column(id_)}:
        names = _titles([nodes[id_] for id_ in sorted(untraced)])
        unknown.append(f"These may use it too, as it is not known which columns they read: {names}.")
    return Lineage(
        name=column_name(site, start),
        made_from=some_if_any(list(above), limit, lambda ref: origin_of(site, ref, above[ref])),
        starts_at=some_if_any(roots, limit, lambda ref: column_name(site, ref)),
        feeds_columns=some(list(below)[1:], 2 * limit, lambda ref: column_name(site, ref)) if down else None,
        feeds_dashboards_and_metrics=some_if_any(sorted(ends), limit, lambda id_: mention(site, id_)),
        as_of=as_of(site),
        unknown=(*unknown, *_depth_note(depth)),
        url=url_of(site, explorer_page(start.node_id, start.column)),
    )


def _depth_note(depth: int | None) -> tuple[str, ...]:
    return () if depth is None else (f"Nothing further than {counted(depth, 'step')} away was looked at.",)
