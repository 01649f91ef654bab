"""What the tracer computes with: in place of data, each value holds the upstream columns that it is made from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from msgspec import Struct
from sqlglot import exp

Ref = tuple[str, str]
"""A node's id and one of its columns, or one of the markers below and its detail. Markers flow as columns do."""
ROWS, SELF, OUTSIDE = "#rows", "#self", "#outside"
UNKNOWN_NAME, UNKNOWN_TABLE, UNSUPPORTED = "#name", "#table", "#syntax"
GAPS = frozenset({UNKNOWN_NAME, UNKNOWN_TABLE, UNSUPPORTED})

Use = Literal["join", "filter", "group", "shape"]
"""`shape` changes the number of rows without being a condition: `distinct`, `unnest`."""
NOTHING: frozenset[Ref] = frozenset()


class Value(Struct, eq=False):
    copies: frozenset[Ref] = NOTHING
    """The columns that arrive unchanged but for a cast."""
    derived: frozenset[Ref] = NOTHING
    """The columns that it is calculated from."""
    parts: Sequence["Value"] = ()
    form: tuple[str, str, str] = ("", "", "")
    """Without a `node`: what to write before, between and after the parts."""
    node: exp.Expr | None = None
    slots: Sequence[exp.Expr] = ()
    """Where in `node` each part stands."""
    use: Use | None = None
    """Set on a clause that decides rows."""
    rows: "Value | None" = None
    """The clauses of the subquery that gives this value."""
    fields: "Sequence[Named] | None" = None
    """Of a struct, a whole row, or the elements of an array of them."""
    is_map: bool = False
    is_recurrence: bool = False
    """A recursive CTE calculates it from the row before, as it does a counter."""
    alias: str = ""
    """The alias of the table that it came through, where a join has the same columns on two sides."""
    by_suffix: "Sequence[Named]" = ()
    """For the columns of a dynamic pivot, whose names end in that of their aggregate."""

    @property
    def refs(self) -> frozenset[Ref]:
        return self.copies | self.derived if self.copies and self.derived else self.copies or self.derived


Named = tuple[str, Value]


class Guess(str):
    """Our guess at the name that the warehouse gives to a column without an alias."""


def marker(kind: str, detail: str = "", text: str = "…") -> Value:
    return Value(derived=frozenset({(kind, detail)}), form=(text, "", ""))


def refs_of(values: Iterable[Value]) -> frozenset[Ref]:
    return NOTHING.union(*[value.refs for value in values])


def derive(parts: Sequence[Value], before: str = "", between: str = ", ", after: str = "") -> Value:
    return Value(NOTHING, refs_of(parts), parts, (before, between, after))


def either(parts: Sequence[Value]) -> Value:
    """A column of a union: each row's value is that of one part, unchanged."""
    if len(parts) == 1:
        return parts[0]
    copies = NOTHING.union(*[part.copies for part in parts])
    derived = NOTHING.union(*[part.derived for part in parts])
    value = Value(copies, derived, parts, ("", " UNION ", ""))
    shapes = [part.fields for part in parts if part.fields]
    if len(shapes) == len(parts) and len({len(shape) for shape in shapes}) == 1:
        value.fields = [(same[0][0], either([v for _, v in same])) for same in zip(*shapes, strict=True)]
    return value


def for_name(rest: Value, name: str) -> Value:
    """The column of this name, among those that `rest` stands for."""
    fits = [named for named in rest.by_suffix if name.casefold().endswith(named[0].casefold())]
    return max(fits, key=lambda named: len(named[0]))[1] if fits else rest


def one_of(candidates: Sequence[Value | None]) -> Value | None:
    """A value that is one of these, though nothing says which. It gets no edge, since any might be wrong."""
    values = [value for value in candidates if value]
    if len({value.refs for value in values}) < 2:
        return values[0] if values else None
    markers = frozenset(ref for ref in refs_of(values) if ref[0] in GAPS or ref[0] == OUTSIDE)
    return Value(derived=markers, form=("…", "", "")) if markers else marker(UNSUPPORTED, "columns of unknown origin")


def clause(use: Use, parts: Sequence[Value], label: str) -> Value:
    return Value(NOTHING, refs_of(parts), parts, (f"{label}(", ", ", ")"), use=use)


def steps(label: str, parts: Sequence[Value]) -> Value:
    """How a relation gets its rows: from these relations, through these clauses."""
    return Value(parts=parts, form=(f"{label}(", ", ", ")"))


def member(value: Value, name: str) -> Value:
    folded = name.casefold()
    for field_name, field_value in value.fields or ():
        if field_name.casefold() == folded:
            return field_value
    return derive([value], after=f".{name}")


@dataclass(frozen=True)
class Owner:
    """The one parent that a name must belong to, if a relation has it without listing it."""

    id: str
    lacks: frozenset[str] = frozenset()
    """Folded names that a star has left out."""
    other_branches: Value | None = None
    """What a union adds to each of these columns."""

    def column(self, name: str) -> Value | None:
        if name.casefold() in self.lacks:
            return None
        value = Value(frozenset({(self.id, name)}), form=(name, "", ""))
        return either([value, self.other_branches]) if self.other_branches else value

    def without(self, names: Iterable[str]) -> "Owner":
        return replace(self, lacks=self.lacks.union(name.casefold() for name in names))


def sole_owner(relations: Iterable["Relation"]) -> Owner | None:
    """Gives the owner of the names that none of these relations lists, if there can be only one."""
    owners = {relation.owner for relation in relations if not relation.is_whole}
    return owners.pop() if len(owners) == 1 else None


@dataclass(eq=False)
class Relation:
    columns: Sequence[Named]
    rows: Value = field(default_factory=Value)
    rest: Value | None = None
    """The value of any further column, where not all names are known."""
    is_exact: bool = True
    """False if columns may be missing or out of order."""
    owner: Owner | None = None
    order: Sequence[Value] = ()
    """The keys that it is sorted by, which choose rows if a query further out has a limit."""

    @property
    def is_whole(self) -> bool:
        return self.is_exact and not self.rest

    @cached_property
    def by_name(self) -> dict[str, Value]:
        return dict(reversed(self.columns))

    @cached_property
    def by_folded_name(self) -> dict[str, Value]:
        return {name.casefold(): value for name, value in reversed(self.columns)}

    def find(self, name: str) -> Value | None:
        return self.by_name.get(name) or self.by_folded_name.get(name.casefold())

    def unlisted(self, name: str) -> Value | None:
        """Gives a column that the relation must have, though it does not list it."""
        return (self.owner and self.owner.column(name)) or (self.rest and for_name(self.rest, name))

    @property
    def values(self) -> list[Value]:
        return [value for _, value in self.columns] + ([self.rest] if self.rest else [])

    def as_struct(self) -> Value:
        value = derive(self.values, "(", ", ", ")")
        value.fields = self.columns
        return value

    def renamed(self, names: Sequence[str]) -> "Relation":
        """Renames the columns as `as t (a, b)` does. The list may be shorter than the relation."""
        if not names:
            return self
        if self.rest or not self.is_exact or len(names) > len(self.columns):
            unknown = self.rest or marker(UNSUPPORTED, "a list of names for columns whose order is unknown")
            return Relation([(name, unknown) for name in names], self.rows, self.rest, order=self.order)
        columns = [(name, value) for name, (_, value) in zip(names, self.columns, strict=False)]
        return Relation([*columns, *self.columns[len(names) :]], self.rows, order=self.order)
