"""Checks a collector's file against the rules that its JSON Schema cannot state."""

import re
from collections.abc import Iterator, Mapping, Set
from datetime import UTC

from catalog.model.details import ExposureDetails
from catalog.model.lineage import VALUE_KINDS
from catalog.model.outside import Outside, OutsideEdge, OutsideNode, table_node
from catalog.support.collected import NotUnderstoodError, is_real_date
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter
from catalog.support.wording import listed

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_PART_OF = {"visual": ("sheet", "exposure"), "sheet": ("exposure",)}
_NO_COLUMNS = "Its collector did not say which columns it uses."
_NO_PARENT = "It reads something that its collector did not describe."


def checked(content: Outside, stem: str, reporter: Reporter) -> Outside:
    """Puts the nodes of `STEM.json` in the form that the built-in collectors write, or raises where that is unclear."""
    ids = _full_ids(content, stem, reporter)
    nodes = [one for node in content.nodes for one in _with_tables_as_parents(_tidied(node, ids, stem, reporter))]
    table_ids = {node.id for node in nodes if node.tables}
    for node in nodes:
        _check_direction(node)
    return Outside(tuple(_with_unknown_columns_marked(node, table_ids) for node in nodes))


def with_missing_parents_marked(content: Outside, ids: Set[str], name: str, reporter: Reporter) -> Outside:
    """Marks each node that names a parent which no file has. It may then read any table, rather than none."""
    nodes, missing = [], set()
    for node in content.nodes:
        absent = {id_ for id_ in _inputs(node) if id_ not in ids}
        missing |= absent
        nodes.append(replace(node, gaps=(*node.gaps, _NO_PARENT), has_unknown_inputs=True) if absent else node)
    if missing:
        reporter.warn(
            f"{name}: no collected node has the id {listed(sorted(map(repr, missing)), 5)}, so what reads it may read "
            "any table. Add a node for each. To point at one of dbt's tables, add a `dataset` node with `tables`."
        )
    return Outside(tuple(nodes))


def stand_in_for(stem: str) -> Outside:
    """Takes the place of a file that could not be read. Without it, its dashboards would seem to use nothing."""
    name = f"{_one_line(stem)}.json"
    gap = "The collected file could not be read, so its dashboards and jobs are not known."
    id_ = f"exposure.{_group(stem)}.unread-file"
    return Outside((OutsideNode(id_, "exposure", name, type="unread file", gaps=(gap,), has_unknown_inputs=True),))


def _group(stem: str) -> str:
    return re.sub(r"[^\w-]", "_", stem)


def _full_ids(content: Outside, stem: str, reporter: Reporter) -> dict[str, str]:
    """Completes each id to `kind.group.name`, so that it cannot take the place of a dbt model or of another page."""
    first: dict[str, OutsideNode] = {}
    for node in content.nodes:
        if not node.id.strip() or _CONTROL_CHARACTERS.search(node.id):
            raise NotUnderstoodError(f"has a node whose id is {node.id!r}", "An id is one line of text.")
        other = first.setdefault(node.id, node)
        if other.kind != node.kind:
            raise NotUnderstoodError(f"gives the id {node.id!r} to two kinds of node, `{other.kind}` and `{node.kind}`")
        if other.name.casefold() != node.name.casefold() and not node.tables:
            reporter.warn(
                f"{stem}.json: {other.name!r} and {node.name!r} share the id {node.id!r}, so they are merged."
            )
    group = _group(stem)
    return {
        id_: id_ if re.fullmatch(rf"{node.kind}\.[^.]+\..+", id_) else f"{node.kind}.{group}.{id_}"
        for id_, node in first.items()
    }


def _tidied(node: OutsideNode, ids: Mapping[str, str], stem: str, reporter: Reporter) -> OutsideNode:
    if not all(one.name for one in node.tables) or not all(one.name for one in node.columns):
        raise NotUnderstoodError(f"has a table or a column without a `name`, in {node.id!r}")
    if not all(edge.from_column for edge in node.edges):
        raise NotUnderstoodError(f"has an edge with an empty `from_column`, in {node.id!r}")
    url = ExposureDetails("", _one_line(node.url)).link
    if node.url.strip() and not url:
        reporter.warn(f"{stem}.json: the `url` of {node.id!r} is left out, as it is not an http or https address.")
    expressions = {column.name.casefold(): column.expression for column in node.columns}
    run = node.last_run if node.last_run and is_real_date(node.last_run.at) else None
    return replace(
        node,
        id=ids[node.id],
        name=_one_line(node.name) or node.id,
        system=_one_line(node.system),
        type=_one_line(node.type),
        url=url,
        parents=tuple(ids.get(id_, id_) for id_ in node.parents),
        edges=tuple(_tidied_edge(edge, ids, expressions) for edge in node.edges),
        last_run=run and replace(run, at=run.at.replace(tzinfo=run.at.tzinfo or UTC)),
    )


def _tidied_edge(edge: OutsideEdge, ids: Mapping[str, str], expressions: Mapping[str, str]) -> OutsideEdge:
    to_column = (edge.to_column or edge.from_column) if edge.kind in VALUE_KINDS else ""
    # A column with a formula, such as `avg(price)`, is derived, even if its edge says that it is a copy.
    formula = expressions.get(to_column.casefold(), "").strip(' "`[]{}').casefold()
    kind = "derived" if formula not in ("", edge.from_column.casefold()) else edge.kind
    return replace(edge, from_id=ids.get(edge.from_id, edge.from_id), to_column=to_column, kind=kind)


def _one_line(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text).strip()


def _with_tables_as_parents(node: OutsideNode) -> Iterator[OutsideNode]:
    """Only a dataset can be a table, and only one table. Any other node with `tables` reads them."""
    if node.kind == "dataset" and len({table.name.casefold() for table in node.tables}) < 2:
        yield node
        return
    tables = [table_node(table) for table in node.tables]
    yield from tables
    yield replace(node, tables=(), parents=(*node.parents, *(table.id for table in tables)))


def _check_direction(node: OutsideNode) -> None:
    for id_ in _inputs(node):
        kind = id_.partition(".")[0]
        if node.kind not in _PART_OF.get(kind, (node.kind,)) or (kind == "exposure" and node.kind in _PART_OF):
            raise NotUnderstoodError(
                f"makes {id_!r} a parent of {node.id!r}",
                "Parents are upstream: a dashboard lists its sheets or visuals, and a sheet lists its visuals.",
            )


def _with_unknown_columns_marked(node: OutsideNode, table_ids: Set[str]) -> OutsideNode:
    """A dataset that is listed as a parent with no edge would otherwise count as wholly unused."""
    traced = {edge.from_id for edge in node.edges}
    untraced = {id_ for id_ in node.parents if id_.startswith("dataset.") and id_ not in traced and id_ != node.id}
    # A dashboard already counts as using all of a table that it has as a parent, as dbt's exposures do.
    is_unknown = bool(untraced - table_ids if node.kind == "exposure" else untraced)
    return replace(node, gaps=(_NO_COLUMNS,)) if is_unknown and not node.gaps else node


def _inputs(node: OutsideNode) -> tuple[str, ...]:
    return (*node.parents, *(edge.from_id for edge in node.edges))
