"""Which columns a table gained, lost, renamed, moved and retyped."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from catalog.commands.diff.renames import pairs
from catalog.enrich.lineage.comparison import LogicReader
from catalog.enrich.lineage.query_logic import Logic
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen


class Reshaping(Frozen, frozen=True):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    renamed: Mapping[str, str] = {}
    moved: tuple[str, ...] = ()
    """Those that changed position, among the columns that both sides have."""

    @property
    def lost(self) -> tuple[str, ...]:
        """The names that no longer exist."""
        return *self.removed, *self.renamed


class Retyping(Frozen, frozen=True):
    column: str
    before: str
    after: str
    is_wider: bool


def missing(names: Iterable[str], among: Iterable[str]) -> list[str]:
    finder = ColumnFinder(among)
    return [name for name in names if finder.find(name) is None]


def warehouse_differs(old: Node, new: Node) -> bool:
    return old.is_catalogued and new.is_catalogued and built_columns(old) != built_columns(new)


def reshaping(
    old: Node, new: Node, before: Sequence[str], after: Sequence[str], was: Logic | None, now: Logic | None
) -> Reshaping:
    """Compares two lists of a table's columns, which come from its SQL where that can be read."""
    removed, added = missing(before, after), missing(after, before)
    if old.is_catalogued and new.is_catalogued:
        # What SQL cannot show: the fields of a struct.
        removed += missing(_fields(old), built_columns(new))
        added += missing(_fields(new), built_columns(old))
    renamed = {}
    if was and now:
        renamed = pairs(
            ((name, was.columns.get(name)) for name in removed), ((name, now.columns.get(name)) for name in added)
        )
    taken = set(renamed.values())
    finder = ColumnFinder(after)
    kept = [found for name in before if (found := finder.find(renamed.get(name, name)))]
    in_order = filter(set(kept).__contains__, after)
    return Reshaping(
        tuple(name for name in added if name not in taken),
        tuple(name for name in removed if name not in renamed),
        renamed,
        tuple(name for earlier, name in zip(kept, in_order, strict=False) if name != earlier),
    )


def retyped(
    old: Node, new: Node, renamed: Mapping[str, str], was: Logic | None, now: Logic | None, reader: LogicReader
) -> Iterator[Retyping]:
    """Finds the columns whose type changed, in a contract, in the warehouse or in a cast.

    Each of those spells types in its own way, so between two of them only another family of types is a change.
    """
    before, after = _types(old, was), _types(new, now)
    if before == after:
        return
    structs = {column.parent for column in new.columns if column.in_warehouse}
    finder = ColumnFinder(after)
    for name, old_types in before.items():
        column = finder.find(renamed.get(name, name))
        if column is None or column in structs:
            continue
        new_types = after[column]
        alike = [(old_types[origin], type_) for origin, type_ in new_types.items() if origin in old_types]
        unlike = [(next(iter(old_types.values())), type_) for at, type_ in new_types.items() if at not in old_types]
        for at, (first, second) in enumerate([*alike, *unlike[:1]]):
            change = reader.type_change(new, first, second) if first != second else "same"
            if change == "other" or (change != "same" and at < len(alike)):
                yield Retyping(column, first, second, change == "wider")
                break


def _types(node: Node, logic: Logic | None) -> dict[str, dict[str, str]]:
    """Gives each column's type by where it is stated, the surest first."""
    configured = node.config.get("column_types")
    declared = {column.name: column.declared_type for column in node.columns} if node.has_contract else {}
    stated = {
        "yaml": configured if isinstance(configured, Mapping) else declared,
        "warehouse": {column.name: column.data_type for column in node.columns if column.in_warehouse},
        "cast": logic.casts if logic else {},
    }
    finder = ColumnFinder(column.name for column in node.columns)
    types: dict[str, dict[str, str]] = {}
    for origin, by_column in stated.items():
        for name, type_ in by_column.items():
            if type_:
                types.setdefault(finder.find(name) or name, {})[origin] = str(type_)
    return types


def top_level(columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns if not column.parent]


def built_columns(node: Node) -> list[str]:
    return [column.name for column in node.columns if column.in_warehouse]


def _fields(node: Node) -> list[str]:
    return [column.name for column in node.columns if column.in_warehouse and column.parent]
