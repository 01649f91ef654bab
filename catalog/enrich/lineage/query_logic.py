"""What a query does, in a form that can be compared."""

from catalog.enrich.lineage.flaws import Flaw
from catalog.support.frozen import Frozen


class Logic(Frozen, frozen=True):
    """Fingerprints that comments, layout, aliases and the names of schemas do not change."""

    columns: dict[str, str]
    """A fingerprint for each column, in the query's order."""
    rows: str
    """Of the joins, filters, grouping, distinct and limit."""
    rest: str = ""
    """Of a `*` over a table whose columns are unknown. Empty if `columns` has them all."""
    is_whole: bool = True
    """False if some of the SQL could not be followed, so that equal fingerprints prove nothing."""
    flaws: frozenset[Flaw] = frozenset()
    names: frozenset[tuple[str, str]] = frozenset()
    """(table id, column) for each column that the SQL names. A `*` names none."""
    casts: dict[str, str] = {}
    """The type of each column that ends in a cast."""


class Wording(Frozen, frozen=True):
    """A query's expressions and clauses as text, for a report to quote."""

    columns: dict[str, str] = {}
    clauses: tuple[str, ...] = ()
