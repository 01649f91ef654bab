"""Finds the joins that have the same upstream columns on two sides, so that formulas can tell the sides apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from catalog.enrich.lineage.sql.values import Relation, Value, refs_of


@dataclass
class Twins:
    """The FROM items that share upstream columns. A first pass finds their numbers, and a second labels them."""

    to_label: frozenset[int] = frozenset()
    found: set[int] = field(default_factory=set)
    count: int = 0

    def add(self, alias: str, relation: Relation, earlier: Sequence[tuple[int, Relation]]) -> Relation:
        """Numbers a FROM item, and compares it with those before it in its join."""
        self.count += 1
        if earlier and (refs := {ref for ref in refs_of(relation.values) if ref[0][0] != "#"}):
            for number, other in earlier:
                if any(not refs.isdisjoint(value.refs) for _, value in other.columns):
                    self.found.update((number, self.count))
        if self.count not in self.to_label or not alias:
            return relation
        return replace(relation, columns=[(name, _labelled(value, alias)) for name, value in relation.columns])


def _labelled(value: Value, alias: str) -> Value:
    fields = value.fields and [(name, _labelled(one, alias)) for name, one in value.fields]
    return Value(value.copies, value.derived, [value], fields=fields, is_map=value.is_map, alias=alias)
