"""Which columns of a table are compared, in what form, and which of them match an old row with a new one."""

import re
from collections.abc import Iterator, Sequence

from catalog.commands.review.data.sides import Sides
from catalog.commands.review.data.sql import NUMBERS, Field, Form
from catalog.enrich.profiles.families import family_of
from catalog.enrich.warehouse.names import quoted_part, unquoted_spelling
from catalog.model.columns import Column, ColumnFinder, ColumnRef
from catalog.model.nodes import Node
from catalog.query.relationships import Relationships
from catalog.support.frozen import Frozen, replace
from catalog.support.walking import walk

RANDOM = r"rand(om|n)?|\w*uuid\w*|newid|uniform|nextval|clock_timestamp|timeofday|sysdate|monotonically_increasing_id"
"""The functions that give another value at each call."""
_RANDOM_CALL = re.compile(rf"\b({RANDOM})\s*\(", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(^|_)(id|key|sk|pk|number|no|code|year|quarter|month|week)$", re.IGNORECASE)
_WHOLE = re.compile(r"\w*int(eger)?\d*|long|short|\w+\(\d+(, ?[0-6])?\)", re.IGNORECASE)
"""Types that rounding errors cannot enter: integers, and decimals with few places."""
_FLOAT_IS_SINGLE = ("duckdb", "spark", "databricks")
_PLAIN_TEXT = re.compile(r"(n?varchar\d?|character varying|text|string)\b", re.IGNORECASE)
_SCALAR = re.compile(r"(time|interval)\b", re.IGNORECASE)
_BINARY = re.compile(r"(bytes|binary|varbinary|varbyte)\b", re.IGNORECASE)


class Layout(Frozen, frozen=True):
    fields: tuple[Field, ...]
    has_key: bool
    lost: tuple[str, ...]
    is_reshaped: bool
    is_known: bool
    """Neither side has columns that are not listed."""
    only_chance: tuple[str, ...]
    """The columns that are made from nothing but a random function, in an expression that was not edited."""


class Layouts:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._old_keys, self._new_keys = Relationships(sides.old).keys, Relationships(sides.new).keys
        renames = (change for change in sides.review.changes if change.kind == "column_renamed")
        self._renamed = {(change.id, change.before.casefold()): change.after for change in renames}

    def of(self, id_: str) -> Layout:
        old, new = self._sides.old.nodes[id_], self._sides.new.nodes[id_]
        before, after = _columns(old), _columns(new)
        is_known = old.has_known_columns and new.has_known_columns
        if not new.has_known_columns and old.has_known_columns:
            after = before
        elif not old.has_known_columns:
            before = before or after
        finder, by_name = ColumnFinder(one.name for one in after), {one.name: one for one in after}
        pairs = [
            (was, by_name[name])
            for was in before
            if (name := finder.find(self._renamed.get((id_, was.name.casefold()), was.name)) or finder.find(was.name))
        ]
        fields = [self._field(new, was, now) for was, now in pairs]
        steady = [field for field in fields if not self._is_random(id_, field.name)]
        key = next(self._declared_keys(old, new, steady), ())
        matched_by = key or self._likely_key(id_, steady)
        kept = {was.name for was, _ in pairs}
        is_retyped = any(was.data_type and now.data_type and _type(was) != _type(now) for was, now in pairs)
        return Layout(
            tuple(_as_key(field) if field.name in matched_by else field for field in fields),
            has_key=bool(key),
            lost=tuple(one.name for one in before if one.name not in kept),
            is_reshaped=is_retyped or [one.name.casefold() for one in before] != [one.name.casefold() for one in after],
            is_known=is_known,
            only_chance=tuple(one.name for one in fields if one not in steady and self._is_only_chance(id_, one.name)),
        )

    def _field(self, table: Node, was: Column, now: Column) -> Field:
        form = _form(was if was.data_type else now, now if now.data_type else was, self._sides.adapter)
        is_sensitive = any((table.id, one.name.casefold()) in self._sides.sensitive for one in (was, now))
        names = self._quoted(table, was, now), self._quoted(table, now, was)
        return Field(now.name, *names, form, has_sum=form in NUMBERS and not is_sensitive)

    def _quoted(self, table: Node, column: Column, twin: Column) -> str:
        name, adapter = column.name, self._sides.adapter
        if not column.in_warehouse and twin.in_warehouse and twin.name.casefold() == name.casefold():
            name = twin.name
        elif not column.in_warehouse and name.isidentifier():
            name = unquoted_spelling(name, adapter)
        return quoted_part(name, adapter, like=table.relation.quoted if table.relation else "")

    def _declared_keys(self, old: Node, new: Node, fields: Sequence[Field]) -> Iterator[tuple[str, ...]]:
        finder = ColumnFinder(field.name for field in fields)
        now, was = self._new_keys[new.id], self._old_keys[old.id]
        for key in (now.primary, was.primary, *now.unique, *was.unique, new.unique_key):
            if key and len(names := tuple(filter(None, map(finder.find, key)))) == len(key):
                yield names

    def _likely_key(self, id_: str, fields: Sequence[Field]) -> tuple[str, ...]:
        """Chooses columns to match rows by, where no key is declared: the unedited labels, dates and ids.

        A wrong choice shows a changed row as one removed and one added. It cannot hide a difference, or invent one.
        """
        labels = [one.name for one in fields if one.form not in NUMBERS or is_identifier(one.name)]
        own = (one.column.casefold() for one in self._sides.review.changes if one.id == id_)
        edited = {*own, *(self._sides.touched.get(id_) or ())}
        return tuple(name for name in labels if name.casefold() not in edited)

    def _is_only_chance(self, id_: str, column: str) -> bool:
        graph, changes = self._sides.new.column_graph, self._sides.review.changes
        refs = walk([ColumnRef(id_, column)], graph.made_of)
        edited = {(one.id, one.column) for one in changes if one.kind in ("column_logic_changed", "logic_changed")}
        is_edited = any((ref.node_id, name) in edited for ref in refs for name in (ref.column, ""))
        return not is_edited and all(self._is_random(ref.node_id, ref.column) for ref in refs)

    def _is_random(self, id_: str, column: str) -> bool:
        new = self._sides.new
        for ref in walk([ColumnRef(id_, column)], new.column_graph.made_of):
            lineage = new.nodes[ref.node_id].lineage if ref.node_id in new.nodes else None
            if lineage and (formula := lineage.formulas.get(ref.column)) and _RANDOM_CALL.search(formula.expression):
                return True
        return False


def is_identifier(name: str) -> bool:
    """Tells whether a number is a label, going by its name, so that its sum means nothing."""
    return bool(_IDENTIFIER.search(name))


def _columns(node: Node) -> list[Column]:
    """Lists the columns that its SQL makes. An incremental table or YAML may have more."""
    formulas = node.lineage.formulas if node.lineage else {}
    return [
        one
        for one in node.columns
        if not one.parent and (one.in_warehouse or not node.is_catalogued)
        if one.name not in formulas or formulas[one.name].origin != "stale"
    ]


def _type(column: Column) -> str:
    return column.data_type.casefold().replace(" ", "")


def _form(was: Column, now: Column, adapter: str) -> Form:
    family, types = family_of(now), (was.data_type, now.data_type)
    if family != family_of(was):
        return "text"
    if family == "number":
        singles = ("real", "float4", *["float"] * (adapter in _FLOAT_IS_SINGLE))
        if any(one.casefold() in singles for one in types):
            return "single"
        if any(re.match("float|double", one, re.IGNORECASE) for one in types):
            return "double"
        return "exact" if all(map(_WHOLE.fullmatch, types)) else "decimal"
    if family == "time":
        return "plain" if _type(was) == _type(now) else "timestamp"
    if all(map(_BINARY.match, types)):
        return "binary"
    if family == "other" and now.data_type and not _SCALAR.match(now.data_type):
        return "nested"
    return "plain" if all(map(_PLAIN_TEXT.match, types)) else "text"


def _as_key(field: Field) -> Field:
    # BigQuery cannot partition by a float.
    is_float = field.form in ("double", "single")
    return replace(field, is_key=True, form="text" if is_float else field.form, has_sum=False)
