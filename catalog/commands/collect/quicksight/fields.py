"""Fields, each with the columns that it is made of, and what a dataset or a visual does with them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from catalog.commands.collect.quicksight.expressions import is_one_field, without_values
from catalog.model.columns import ColumnFinder
from catalog.model.lineage import EdgeKind
from catalog.model.outside import OutsideColumn, OutsideEdge
from catalog.support.wording import listed

Source = tuple[str, str]
"""A node's id and its column."""


@dataclass(frozen=True)
class Field:
    sources: frozenset[Source] = frozenset()
    is_derived: bool = False
    unknown: frozenset[str] = frozenset()
    """The names that it is made of and that could not be found."""
    expression: str = ""
    data_type: str = ""
    description: str = ""


def column_of(node_id: str, name: str, data_type: str = "") -> Field:
    return Field(frozenset({(node_id, name)}), data_type=data_type.lower())


def combined(parts: Iterable[Field], *, is_derived: bool = True, expression: str = "") -> Field:
    parts = list(parts)
    return Field(
        frozenset(source for part in parts for source in part.sources),
        is_derived or any(part.is_derived for part in parts),
        frozenset(name for part in parts for name in part.unknown),
        expression,
    )


def calculated(expression: str, parts: list[Field]) -> Field:
    if len(parts) == 1 and is_one_field(expression):
        return replace(parts[0], description="")
    return combined(parts, expression=without_values(expression))


@dataclass(frozen=True)
class Table:
    """The fields after one step of a dataset's preparation."""

    fields: Mapping[str, Field] = field(default_factory=dict)
    open_ids: tuple[str, ...] = ()
    """The inputs whose columns are not listed, so they may have any."""

    def find(self, name: str) -> Field:
        if name in self.fields:
            return self.fields[name]
        if found := ColumnFinder(self.fields).find(name):
            return self.fields[found]
        return column_of(self.open_ids[0], name) if len(self.open_ids) == 1 else Field(unknown=frozenset({name}))

    def with_fields(self, fields: Mapping[str, Field]) -> "Table":
        return replace(self, fields={**self.fields, **fields})

    def only(self, names: Iterable[str]) -> "Table":
        return Table({name: self.find(name) for name in names})

    def renamed(self, names: Mapping[str, str]) -> "Table":
        kept = {names.get(name, name): one for name, one in self.fields.items()}
        return replace(self, fields=kept | {new: self.find(old) for old, new in names.items()})


@dataclass
class FieldUses:
    """How one dataset or visual uses its upstream columns."""

    fields: dict[str, Field] = field(default_factory=dict)
    others: list[tuple[EdgeKind, Field]] = field(default_factory=list)
    """The uses that produce no field, such as filters and joins."""

    def columns(self) -> tuple[OutsideColumn, ...]:
        return tuple(
            OutsideColumn(
                name,
                one.data_type,
                one.description,
                one.expression,
                "columns" if one.sources else "unknown" if one.unknown else "constant",
            )
            for name, one in self.fields.items()
        )

    def edges(self) -> tuple[OutsideEdge, ...]:
        edges = set(self._value_edges())
        edges |= {OutsideEdge(*source, "", kind) for kind, one in self.others for source in one.sources}
        used = {(edge.from_id, edge.from_column) for edge in edges if edge.kind != "mention"}
        shown = {(edge.from_id, edge.from_column) for edge in edges if edge.to_column}
        edges -= {OutsideEdge(*source, "", "sort") for source in shown}
        return tuple(sorted(e for e in edges if e.kind != "mention" or (e.from_id, e.from_column) not in used))

    def gaps(self) -> tuple[str, ...]:
        uses = (*self.fields.values(), *(one for kind, one in self.others if kind != "mention"))
        names = [f"`{name}`" for name in sorted({name for one in uses for name in one.unknown})]
        return (f"It uses {listed(names, 10)}, which could not be found among its fields.",) if names else ()

    def _value_edges(self) -> Iterator[OutsideEdge]:
        for name, one in self.fields.items():
            for id_, column in one.sources:
                is_same = column.casefold() == name.casefold()
                yield OutsideEdge(id_, column, name, "derived" if one.is_derived else "copy" if is_same else "rename")
