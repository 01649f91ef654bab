"""What a test checks, in words. Pages, exports and alerts all say it this way."""

import re
from collections.abc import Callable, Mapping

from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.support.frozen import Frozen
from catalog.support.wording import listed

_MOST_VALUES = 20
_EXPECTATION = re.compile(r"expect_(?:column_values|column|table|row_values|compound_columns)_(?:(\w+?)_)??to_(\w+)")
_CLAIMS = {
    "not_null": "should never be empty",
    "unique": "should be unique",
    "accepted_values": "should have only accepted values",
    "relationships": "should have a match",
    "relationships_where": "should have a match",
    "unique_combination_of_columns": "should be unique together",
    "expect_compound_columns_to_be_unique": "should be unique together",
    "expect_column_values_to_not_be_null": "should never be empty",
    "expression_is_true": "should meet a condition",
    "accepted_range": "should be within a range",
    "not_accepted_values": "should have none of some values",
    "not_empty_string": "should never be an empty text",
    "not_constant": "should have more than one value",
    "at_least_one": "should have at least one value",
    "not_null_proportion": "should be filled in for a share of the rows",
    "equal_rowcount": "should have as many rows as another table",
    "fewer_rows_than": "should have fewer rows than another table",
    "equality": "should have the same rows as another table",
    "recency": "should have recent rows",
    "sequential_values": "should have no gaps",
    "mutually_exclusive_ranges": "should have ranges that do not overlap",
}

Arguments = dict[str, object]


class Check(Frozen, frozen=True):
    subject: str
    """The tested columns, or else what stands for them. Empty where the claim is only the test's name."""
    claim: str
    """Such as `should be between 0 and 1`."""
    target: str = ""
    """The column in which a value should have a match."""
    code: str = ""
    """The arguments that the claim leaves out, as their author wrote them."""
    where: str = ""

    @property
    def text(self) -> str:
        """All of it, as plain text on one line."""
        said = " ".join(filter(None, (self.subject, self.claim, self.target and f"in {self.target}")))
        said += f": {self.code}" if self.code else ""
        return " ".join((said + (f" (only where {self.where})" if self.where else "")).split())


def check_of(test: Test, nodes: Mapping[str, Node]) -> Check:
    """Says what a test checks. It reads only published fields, so it quotes no SQL where that is left out."""
    columns = ", ".join(test.columns)
    if not test.generic_name:
        return Check("", test.name, where=test.where)
    rest = dict(test.written_arguments)
    claim = _claim(test.generic_name, rest)
    if test.is_uniqueness and not claim.startswith("should"):
        claim = "should be unique" + " together" * (len(test.columns) > 1)
    if test.accepted_values:
        claim = f"should be one of {listed(test.accepted_values, _MOST_VALUES)}"
    condition = str(rest.pop("expression", "")).strip()
    whole = "Every row" if test.generic_name == "expression_is_true" else "The table"
    return Check(
        subject=columns or (whole if claim.startswith("should") else ""),
        claim=claim,
        target=".".join(filter(None, (nodes[test.to_id].title, test.to_column))) if test.to_id in nodes else "",
        code="; ".join(filter(None, (condition, *(f"{name}: {_spelt(value)}" for name, value in rest.items())))),
        where=test.where,
    )


def _claim(name: str, rest: Arguments) -> str:
    """Words a generic test, and takes the arguments that it has said out of `rest`."""
    if name in _WITH_ARGUMENTS and (claim := _WITH_ARGUMENTS[name](rest)):
        return claim
    if name in _CLAIMS:
        return _CLAIMS[name]
    if not (parts := _EXPECTATION.fullmatch(name)):
        return name.replace("_", " ")
    aspect, verb = (parts[1] or "").replace("_", " "), parts[2].replace("_", " ")
    verb = (_bounds(rest) if verb == "be between" else "") or verb
    return f"should have its {aspect} {verb.removeprefix('be ')}" if aspect else f"should {verb}"


def _bounds(rest: Arguments) -> str:
    low, high = rest.pop("min_value", None), rest.pop("max_value", None)
    is_strict = rest.pop("inclusive", True) is False or rest.pop("strictly", False) is True
    above, below = ("more than", "less than") if is_strict else ("at least", "at most")
    ends = [f"{words} {end}" for words, end in ((above, low), (below, high)) if end is not None]
    return f"be {' and '.join(ends)}" if ends else ""


def _range(rest: Arguments) -> str:
    return f"should {bounds}" if (bounds := _bounds(rest)) else ""


def _recency(rest: Arguments) -> str:
    if not {"interval", "datepart"} <= rest.keys():
        return ""
    count, unit = rest.pop("interval"), rest.pop("datepart")
    return f"should have rows from the last {unit if count == 1 else f'{count} {unit}s'}"


_WITH_ARGUMENTS: dict[str, Callable[[Arguments], str]] = {
    "accepted_range": _range,
    "recency": _recency,
    "expect_row_values_to_have_recent_data": _recency,
}


def _spelt(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).strip()
