"""Decides what a profile may hold of each column's values. The collector and every build ask here."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from catalog.enrich.profiles.families import family_of
from catalog.enrich.profiles.listing import SHOW_VALUES, Listing, listed_columns, show_values
from catalog.enrich.profiles.withheld import withheld_columns
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef
from catalog.model.nodes import Node
from catalog.model.profiles import FEWEST_ROWS, Values
from catalog.support.frozen import replace

NOT_LISTED = f"it is not listed with {SHOW_VALUES}"
SWITCHED_OFF = f"{SHOW_VALUES} is switched off for it"
EDGE_DIGITS = 3
"""The significant digits of a histogram's edge. More could spell out a postcode, or a phone or account number."""
YEARS = range(1800, 2201)
"""These edges may have a fourth digit."""
_LONGEST_VALUE = 100


class ValueRules:
    def __init__(self, catalog: Catalog, labels: Sequence[str]) -> None:
        """The catalog must have its column lineage."""
        self._listed = listed_columns(catalog)
        withheld = withheld_columns(catalog, labels)
        # `show_values` overrules a guess from the name, but never a sensitive mark.
        if overruled := [ref for ref, one in self._listed.items() if one.only is None and ref in withheld]:
            marked = withheld_columns(catalog, labels, by_names=False)
            for ref in overruled:
                if ref not in marked:
                    del withheld[ref]
        for node in catalog.tables():
            for column in node.columns:
                if column.meta and show_values(column) is False:
                    withheld.setdefault(ColumnRef(node.id, column.name), SWITCHED_OFF)
        self.withheld = withheld
        """For each column that may have nothing but counts, the reason. Any other column may have a range."""

    def is_withheld(self, node: Node, column: Column) -> bool:
        return ColumnRef(node.id, column.name) in self.withheld

    def listing(self, node: Node, column: Column) -> Listing | None:
        """Says which of a column's own values may be read and shown. None if none may."""
        if self.is_withheld(node, column):
            return None
        if family_of(column) == "boolean":
            return Listing(("true", "false"))
        return self._listed.get(ColumnRef(node.id, column.name))

    def why_none(self, node: Node, column: Column) -> str:
        """Says why a column can have neither values nor a range. Empty if it can."""
        can_have = family_of(column) in ("number", "time") or self.listing(node, column)
        return self.withheld.get(ColumnRef(node.id, column.name), "" if can_have else NOT_LISTED)

    def allowed(self, node: Node, column: Column, stored: Values | None, filled: int) -> Values | None:
        """Cuts values, which may be stored under other rules, to what is allowed today. `filled` rows are not null."""
        if stored is None or self.is_withheld(node, column):
            return None
        values = Values(edges=stored.edges, histogram=stored.histogram) if _is_safe_range(stored, filled) else Values()
        listing = self.listing(node, column)
        if listing and listing.only is None:
            values = replace(values, commonest=stored.commonest)
        elif listing and listing.only:
            accepted = {_comparable(shortened(value), column) for value in listing.only}
            kept = tuple(one for one in stored.commonest if _comparable(one.value, column) in accepted)
            # Without a count of any value, the column may not have been listed when it was profiled.
            if stored.commonest or stored.other_rows:
                values = replace(values, commonest=kept, other_rows=max(0, filled - sum(one.rows for one in kept)))
        return None if values == Values() else values


def shortened(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}…"


def as_number(text: str | None) -> Decimal | None:
    """None for anything but a finite number."""
    try:
        number = Decimal(text or "")
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _comparable(value: str, column: Column) -> str | Decimal:
    """A test may accept `1` where the warehouse writes `1.00`."""
    number = as_number(value) if family_of(column) == "number" else None
    return value if number is None else number


def _is_safe_range(values: Values, filled: int) -> bool:
    """Tells whether a range's edges are round enough, and for months whether they hold every row."""
    numbers = [number for edge in values.edges if (number := as_number(edge)) is not None]
    if not numbers:
        # An infinite time has no month.
        return sum(rows or FEWEST_ROWS - 1 for rows in values.histogram) >= filled
    return all(
        len("".join(map(str, number.as_tuple().digits)).rstrip("0")) <= EDGE_DIGITS or number in YEARS
        for number in numbers
    )
