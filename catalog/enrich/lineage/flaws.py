"""Ways in which a query does not fit the tables that it reads."""

from collections.abc import Iterator, Sequence
from typing import Literal

from catalog.support.frozen import Frozen


class Flaw(Frozen, frozen=True, order=True):
    kind: Literal[
        "missing", "unmatched", "ambiguous", "repeated", "uneven", "crossed", "surplus", "outside", "ungrouped"
    ]
    """A name that no table is known to have; one that a `*` excludes, replaces or renames without having it; one
    that two tables have; one that the query makes twice; a union of unlike numbers of columns; a union that lines
    a column up with another; a name too many in `as t (a, b)`; a table without a schema that is no CTE and no
    parent; or a column or position that does not fit a GROUP BY. The warehouse may well take the last two."""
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
