"""Finds the table and column that a user means by `NAME[.COLUMN]`. Names may hold dots themselves."""

from collections.abc import Iterator
from difflib import get_close_matches

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder, unquote
from catalog.model.details import ModelDetails
from catalog.model.nodes import Node
from catalog.support.errors import CatalogError

_MOST_CHOICES = 8


def find_target(catalog: Catalog, text: str) -> tuple[Node, str | None]:
    text = text.strip()
    names: dict[str, list[tuple[int, Node]]] = {}
    for node in catalog.nodes.values():
        if node.is_in_graph:
            for rank, name in _names(node):
                names.setdefault(name.casefold(), []).append((rank, node))

    splits = [(text, None), *((text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ".")]
    tables = [(rank, node, column) for name, column in splits for rank, node in names.get(unquote(name).casefold(), ())]
    found: dict[int, dict[tuple[str, str | None], Node]] = {}
    for rank, node, spelling in tables:
        column = None if spelling is None else ColumnFinder(c.name for c in node.columns).find(spelling)
        if column or spelling is None:
            found.setdefault(rank, {})[node.id, column] = node
    if not found:
        raise CatalogError(_not_found(text, tables, list(names)))
    best = found[min(found)]
    if len(best) > 1:
        choices = [f"{id_}.{column}" if column else id_ for id_, column in best][:_MOST_CHOICES]
        raise CatalogError(f"`{text}` could mean several things. Give one of: {', '.join(choices)}.")
    (((_, column), node),) = best.items()
    return node, column


def _names(node: Node) -> Iterator[tuple[int, str]]:
    """Lower ranks win, so that a name means what it would in `ref()`."""
    yield 0, node.id
    details, version = node.details, node.version
    is_older = isinstance(details, ModelDetails) and details.latest_version not in ("", version)
    rank = 1 if node.is_table and node.kind != "source" and not is_older else 2
    own = node.title if node.kind == "source" else node.name
    yield rank, own
    yield rank + 1, f"{node.package}.{own}"
    if version:
        yield from ((1, f"{node.name}{mark}v{version}") for mark in "._ ")
    yield from ((3, name) for name in (node.name, node.title))
    if relation := node.relation:
        yield from ((4, name) for name in (relation.name, f"{relation.schema}.{relation.name}", relation.dotted))


def _not_found(text: str, tables: list[tuple[int, Node, str | None]], names: list[str]) -> str:
    if not tables:
        guesses = {text.casefold(), text.rpartition(".")[0].casefold()}
        close = [match for guess in sorted(guesses) for match in get_close_matches(guess, names, n=1)]
        advice = f"Did you mean `{close[0]}`?" if close else "Give a model's name, SOURCE.TABLE or dbt's unique id."
        return f"Nothing in the catalog is named `{text}`. {advice}"
    _, node, column = min(tables, key=lambda table: (len(table[2] or ""), table[0]))
    if not node.columns:
        return (
            f"The columns of `{node.title}` are unknown. Run `dbt docs generate` for a catalog.json, "
            "or leave out the column to see what reads the table."
        )
    columns = {one.name.casefold(): one.name for one in node.columns}
    close = get_close_matches((column or "").casefold(), columns, n=1)
    shown = ", ".join(list(columns.values())[:_MOST_CHOICES]) + (", …" if len(columns) > _MOST_CHOICES else "")
    advice = f"Did you mean `{columns[close[0]]}`?" if close else f"It has: {shown}."
    return f"`{node.title}` has no column `{column}`. {advice}"
