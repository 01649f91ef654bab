"""Which columns a table gained, lost, renamed and retyped."""

from collections.abc import Iterable, Mapping

from catalog.commands.diff.renames import pairs
from catalog.enrich.lineage.logic import Logic
from catalog.model.columns import Column, ColumnFinder
from catalog.model.details import ModelDetails, SnapshotDetails
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen


class Reshaping(Frozen, frozen=True):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    renamed: Mapping[str, str] = {}

    @property
    def lost(self) -> tuple[str, ...]:
        """The names that no longer exist."""
        return *self.removed, *self.renamed

    @property
    def gained(self) -> tuple[str, ...]:
        return *self.added, *self.renamed.values()


def missing(names: Iterable[str], among: Iterable[str]) -> list[str]:
    finder = ColumnFinder(among)
    return [name for name in names if finder.find(name) is None]


def warehouse_differs(old: Node, new: Node) -> bool:
    return _listed(old) != _listed(new)


def reshaping(
    old: Node, new: Node, old_logic: Logic | None, new_logic: Logic | None, renamed_upstream: Mapping[str, str]
) -> Reshaping:
    """Finds the columns that a table gained, lost and renamed.

    The SQL decides where it can be read, since catalog.json may show a table that an earlier run left.
    """
    before, after = _names(old, old_logic), _names(new, new_logic)
    if not before or not after:
        return Reshaping()
    removed, added = missing(before, after), missing(after, before)
    if old.is_catalogued and new.is_catalogued:
        # What SQL cannot show: the fields of a struct, and what a run really made of the SQL.
        was_built = bool(new.result and new.result.status == "success")
        leftovers = set(missing(_listed(old), before))
        removed += (name for name in _only_in(old, new, was_built) if name not in leftovers or "." in name)
        added += (name for name in _only_in(new, old, was_built) if missing([name], before))
    removed, added = _distinct(removed), _distinct(added)

    renamed = {}
    if old_logic and new_logic:
        renamed = pairs(
            ((name, old_logic.columns.get(name)) for name in removed),
            ((name, new_logic.columns.get(name)) for name in added),
        )
    # A `select *` hands on its parent's renames.
    still_added = ColumnFinder(set(added) - set(renamed.values()))
    for name in removed:
        if name not in renamed and (now := still_added.find(renamed_upstream.get(name.casefold(), ""))):
            renamed[name] = now
    taken = set(renamed.values())
    return Reshaping(
        tuple(name for name in added if name not in taken),
        tuple(name for name in removed if name not in renamed),
        renamed,
    )


def retyped(old: Node, new: Node, renamed: Mapping[str, str]) -> list[tuple[Column, Column]]:
    """Finds the columns whose type changed.

    A type from YAML is spelt unlike the warehouse's, so each is compared only with its own kind.
    """
    columns = {column.name: column for column in new.columns}
    finder = ColumnFinder(columns)
    matched = ((was, columns.get(finder.find(renamed.get(was.name, was.name)) or "")) for was in old.columns)
    structs = {column.parent for column in new.columns if column.in_warehouse}
    return [
        (was, now)
        for was, now in matched
        if now and was.data_type and now.data_type and now.name not in structs
        if (was.in_warehouse and now.in_warehouse) or (not was.in_warehouse and not now.in_warehouse and _binds(new))
        if "".join(was.data_type.casefold().split()) != "".join(now.data_type.casefold().split())
    ]


def _names(node: Node, logic: Logic | None) -> list[str]:
    """Lists a table's columns. Empty where they are unknown: YAML lists only the columns that someone described."""
    if logic:
        names = list(logic.columns)
    elif node.is_catalogued or _binds(node):
        names = [one.name for one in node.columns if not one.parent and one.in_warehouse is not False]
    else:
        return []
    return missing(names, node.details.added_columns) if isinstance(node.details, SnapshotDetails) else names


def _binds(node: Node) -> bool:
    """Tells whether a table has an enforced contract. dbt holds the table to its YAML."""
    return isinstance(node.details, ModelDetails) and node.details.contract_enforced


def _listed(node: Node) -> list[str]:
    return [column.name for column in node.columns if column.in_warehouse]


def _only_in(node: Node, other: Node, top_level_too: bool) -> list[str]:
    names = (column.name for column in node.columns if column.in_warehouse and (column.parent or top_level_too))
    return missing(names, _listed(other))


def _distinct(names: list[str]) -> list[str]:
    return list({name.casefold(): name for name in reversed(names)}.values())[::-1]
