"""Ways in which a query does not fit the tables that it reads."""

from collections.abc import Iterator, Sequence
from typing import Literal

from catalog.support.frozen import Frozen


class Flaw(Frozen, frozen=True, order=True):
    kind: Literal[
        "missing", "unmatched", "ambiguous", "repeated", "uneven", "crossed", "surplus", "outside", "ungrouped"
    ]
    """What is wrong. The warehouse may well accept the last two.

    missing: no table is known to have the column.
    unmatched: a `*` excludes, replaces or renames a column that it does not have.
    ambiguous: two tables have the column.
    repeated: the query makes two columns with this name.
    uneven: the branches of a union have different numbers of columns.
    crossed: the branches of a union have the same columns in different positions.
    surplus: `as t (a, b)` has more names than the table has columns.
    outside: a table without a schema is neither a CTE nor a parent.
    ungrouped: a column or a position does not fit the GROUP BY.
    """
    name: str = ""


def union_flaws(left: Sequence[str], right: Sequence[str]) -> Iterator[Flaw]:
    """Checks two branches that are matched by position. Each must be complete and in order."""
    if len(left) != len(right):
        yield Flaw("uneven")
    elif left != right:
        on_left, on_right = ([name.casefold() for name in names] for names in (left, right))
        on_both = set(on_left).intersection(on_right) - {""}
        for name, one, other in zip(left, on_left, on_right, strict=True):
            if one != other and one in on_both and other in on_both:
                yield Flaw("crossed", name)
