"""Joins the SQL of a table and of the changed tables upstream of it into one query for each side."""

import re
from collections.abc import Iterable
from functools import cache

from catalog.commands.review.data.compiled import SLOT, filled
from catalog.commands.review.data.sides import Sides
from catalog.commands.review.data.sql import Select, shuffled
from catalog.commands.review.data.versions import SqlVersions
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen
from catalog.support.walking import walk

_LAST_PART = re.compile(r'(?:"[^"]*"|`[^`]*`|[^."`]+)$')


class Chain(Frozen, frozen=True):
    old: tuple[str, ...]
    new: tuple[str, ...]
    """The tables that each side computes, parents first."""
    inputs: tuple[str, ...]
    """The tables that are read as they stand in the warehouse."""


class Chains:
    def __init__(self, sides: Sides, sql_versions: SqlVersions) -> None:
        self._sides, self._sql_versions = sides, sql_versions
        self._old, self._new = sides.old_as_read, sides.new_as_read
        edited = (node.id for node in self._new.tables() if sql_versions.of(node.id).is_edited)
        self.reached = {id_ for id_ in self._new.graph.declared.downstream(edited) if self._new.nodes[id_].is_table}
        """The edited tables, and those downstream of them."""
        self._place = cache(self._place_of)

    def of(self, id_: str) -> Chain:
        also: set[str] = set()
        while True:
            (old, old_inputs), (new, new_inputs) = (self._side(id_, also, is_new) for is_new in (False, True))
            # A side that read last night's table where the other reads its source would differ by the new rows.
            stale = {
                *self._behind(old_inputs - new_inputs, new_inputs),
                *self._behind(new_inputs - old_inputs, old_inputs),
            }
            if id_ not in self._old.nodes or not stale:
                return Chain(old, new, tuple(sorted(old_inputs | new_inputs)))
            also |= stale

    def select(self, chain: Chain, *, is_new: bool, is_shuffled: bool = False) -> Select:
        """Gives one side's query. A shuffled one reads its inputs in a random order."""
        prefix = "catalog_again" if is_shuffled else "catalog_new" if is_new else "catalog_old"
        computed = chain.new if is_new else chain.old
        named = (*(chain.inputs if is_shuffled else ()), *computed)
        names = {id_: f"{prefix}_{number}" for number, id_ in enumerate(named)}
        own_names = {id_: self._own_name(id_) for id_ in named}
        names = {id_: self._place(id_) for id_ in chain.inputs} | names
        ctes = [(names[id_], shuffled(self._place(id_), self._sides.adapter)) for id_ in named if id_ not in computed]
        ctes += ((names[id_], filled(self._sql(id_, is_new), names, own_names).strip()) for id_ in computed)
        return Select(tuple(ctes), names[computed[-1]])

    def node(self, id_: str) -> Node:
        return self._new.nodes.get(id_) or self._old.nodes[id_]

    def _sql(self, id_: str, is_new: bool) -> str:
        versions = self._sql_versions.of(id_)
        return versions.now if is_new else versions.was

    def _side(self, id_: str, also: set[str], is_new: bool) -> tuple[tuple[str, ...], set[str]]:
        def is_computed(one: str) -> bool:
            is_ephemeral = any(side.nodes[one].materialized == "ephemeral" for side in self._sides_with(one))
            return (one in self.reached or one in also or is_ephemeral) and bool(self._sql(one, is_new))

        found = walk([id_], lambda one: SLOT.findall(self._sql(one, is_new)) if is_computed(one) else ())
        order = (self._new if is_new else self._old).graph.declared.order
        computed = {one for one in found if is_computed(one)}
        return tuple(one for one in order if one in computed), set(found) - computed

    def _sides_with(self, id_: str) -> list[Catalog]:
        return [side for side in (self._old, self._new) if id_ in side.nodes]

    def _behind(self, own: Iterable[str], others: set[str]) -> list[str]:
        """Finds the models among one side's inputs that are made from the same tables as the other side's."""
        if not (models := [id_ for id_ in own if self._sql_versions.of(id_).was]):
            return []
        theirs = self._upstream(others)
        return [id_ for id_ in models if not theirs.isdisjoint(self._upstream([id_]))]

    def _upstream(self, ids: Iterable[str]) -> set[str]:
        ids = list(ids)
        return self._old.graph.declared.upstream(ids) | self._new.graph.declared.upstream(ids)

    def _place_of(self, id_: str) -> str:
        """Chooses the table that both sides read: the one that dbt's build read, unless CI holds only part of it."""
        old, new = self._old.nodes.get(id_), self._new.nodes.get(id_)
        # Without a result, CI's table may be another pull request's, or the empty one that `--empty` leaves.
        is_built = new and new.result and id_ in self._sides.built
        is_ours = new and (new.is_loaded or not old or (is_built and self._is_whole_in_ci(id_)))
        node = new if is_ours else old
        return node.relation.quoted if node and node.relation else id_

    def _is_whole_in_ci(self, id_: str) -> bool:
        above = self._new.graph.declared.upstream([id_]) & self._sides.built
        return not any(
            one in self.reached or self._sql_versions.of(one).is_limited_in_ci or self._sql_versions.of(one).doubt
            for one in above
        )

    def _own_name(self, id_: str) -> str:
        """Gives the name by which SQL can qualify a table's columns without an alias."""
        node = self.node(id_)
        found = _LAST_PART.search(node.relation.quoted) if node.relation else None
        return found[0] if found else f"__dbt__cte__{node.alias or node.name}"
