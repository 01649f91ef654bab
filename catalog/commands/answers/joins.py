"""How to join two tables."""

from catalog.commands.answers.common import Answer, Part, Some, as_of, name_of, resolve, some_if_any, url_of
from catalog.model.addresses import node_page
from catalog.model.columns import ColumnRef
from catalog.model.joins import Join
from catalog.model.nodes import Node
from catalog.query.join_counts import count_rows
from catalog.query.join_paths import Path, Step, shortest_paths
from catalog.render.pages.joins import join_sql, observed_in_words, rows_in_words
from catalog.render.site import Site, per_site
from catalog.support.errors import CatalogError
from catalog.support.walking import walk

_MOST_PATHS = 3
_MOST_SHARED = 10


class JoinStep(Part, frozen=True):
    here: str
    there: str
    on: str
    rows: str
    observed: str = ""


class Route(Part, frozen=True):
    steps: tuple[JoinStep, ...]
    warning: str = ""
    sql: str = ""


class Joining(Answer, frozen=True):
    paths: Some[Route]
    keys: dict[str, str]
    joined_in_copies: Some[str] | None = None
    columns_with_one_origin: Some[str] | None = None
    columns_with_one_name: Some[str] | None = None


def join(site: Site, from_table: str, to_table: str) -> Joining:
    start, end = _table(site, from_table), _table(site, to_table)
    paths, count = shortest_paths(site.query.relationships, start.id, end.id, _MOST_PATHS)
    declared = {one.id: site.query.relationships.keys[one.id] for one in (start, end)}
    keys = {id_: one.primary or min(one.unique, key=len, default=()) for id_, one in declared.items()}
    unknown = []
    copies: list[str] = []
    namesakes: list[str] = []
    is_direct = start is end or (paths and len(paths[0]) == 1)
    in_copies = [] if is_direct else _joined_in_copies(site, start, end)
    if not paths and not in_copies:
        unknown.append("No relationships test, foreign key or SQL links these tables, so how they join is not known.")
    if in_copies:
        unknown.append("Nothing joins these two directly, but `joined_in_copies` is how copies of their columns join.")
    if count > 1:
        unknown.append("Several paths are equally short, and may mean different things. Choose by their columns.")
    if not is_direct and not in_copies:
        copies, namesakes = _shared(site, start, end, {name for key in keys.values() for name in key})
    if copies or namesakes:
        unknown.append("The columns with one origin or one name are only hints: nothing declares that they join.")
    return Joining(
        Some(tuple(_route(site, path) for path in paths), count, count - len(paths)),
        {name_of(site, id_): f"unique by {', '.join(key)}" if key else "none declared" for id_, key in keys.items()},
        some_if_any(in_copies, _MOST_SHARED, str),
        some_if_any(copies, _MOST_SHARED, str),
        some_if_any(namesakes, _MOST_SHARED, str),
        as_of=as_of(site),
        unknown=tuple(unknown),
        url=url_of(site, node_page(start.id)),
    )


def join_step(site: Site, step: Step) -> JoinStep:
    (here, own), (there, theirs) = step.start, step.end
    on = " and ".join(f"{name_of(site, here, a)} = {name_of(site, there, b)}" for a, b in zip(own, theirs, strict=True))
    return JoinStep(
        name_of(site, here), name_of(site, there), on, rows_in_words(site, step), observed_in_words(site, step.join)
    )


def _table(site: Site, name: str) -> Node:
    node, _ = resolve(site, name)
    if not node.is_table:
        raise CatalogError(f"`{node.title}` is not a table, so it cannot be joined. Its lineage shows what it reads.")
    return node


def _route(site: Site, path: Path) -> Route:
    counts = (count_rows(site.catalog, site.query.relationships, step.join, forward=step.forward) for step in path)
    repeats = not all(count.is_at_most_one for count in counts)
    warning = "Rows of the first table may repeat, so a sum of its columns may count them twice." if repeats else ""
    return Route(tuple(join_step(site, step) for step in path), warning, join_sql(site, path))


def _joined_in_copies(site: Site, start: Node, end: Node) -> list[str]:
    """Carries over the joins of other tables that have copies of the same columns, as a source's staging model does."""
    by_origin = [
        {_first_copy(site, ColumnRef(table.id, column.name)): column.name for column in reversed(table.columns)}
        for table in (start, end)
    ]
    found: dict[str, str] = {}
    for way, pairs in joins_with_origins(site):
        if all(a in by_origin[0] and b in by_origin[1] for a, b in pairs):
            on = " and ".join(
                f"{name_of(site, start.id, by_origin[0][a])} = {name_of(site, end.id, by_origin[1][b])}"
                for a, b in pairs
            )
            found.setdefault(on, f"{on}, as {name_of(site, way.from_id)} joins {name_of(site, way.to_id)}")
    return list(found.values())


@per_site
def joins_with_origins(site: Site) -> list[tuple[Join, list[tuple[ColumnRef, ColumnRef]]]]:
    """Gives each join in both directions, with the columns that its pairs of columns are copies of."""
    found = []
    for join in site.query.relationships.joins:
        pairs = [
            (_first_copy(site, ColumnRef(join.from_id, a)), _first_copy(site, ColumnRef(join.to_id, b)))
            for a, b in zip(join.from_columns, join.to_columns, strict=True)
        ]
        # A constant that a staging model adds, such as the name of its source, tells no rows of that source apart.
        if pairs := [pair for pair in pairs if not all(_is_constant(site, ref) for ref in pair)]:
            found += [(join, pairs), (join.reversed, [(b, a) for a, b in pairs])]
    return found


def _is_constant(site: Site, ref: ColumnRef) -> bool:
    lineage = site.catalog.nodes[ref.node_id].lineage
    formula = lineage.formulas.get(ref.column) if lineage else None
    return formula is not None and formula.origin == "constant"


def _shared(site: Site, start: Node, end: Node, keys: set[str]) -> tuple[list[str], list[str]]:
    """Gives the pairs of columns that are copies of one column, and the other names that both have. Keys come first."""
    by_origin: dict[ColumnRef, list[str]] = {}
    for column in end.columns:
        by_origin.setdefault(_first_copy(site, ColumnRef(end.id, column.name)), []).append(column.name)
    own = [column.name for column in start.columns]
    pairs = [(a, b) for a in own for b in by_origin.get(_first_copy(site, ColumnRef(start.id, a)), ())]
    pairs.sort(key=keys.isdisjoint)
    theirs = {column.name.casefold() for column in end.columns} - {a.casefold() for a, _ in pairs}
    names = sorted((name for name in own if name.casefold() in theirs), key=lambda name: name not in keys)
    return [f"{name_of(site, start.id, a)} and {name_of(site, end.id, b)}" for a, b in pairs], names


def _first_copy(site: Site, ref: ColumnRef) -> ColumnRef:
    return list(walk([ref], site.query.columns.copied_from))[-1]
