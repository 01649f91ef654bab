"""What a table's own pattern of rows and nulls says about its health."""

from collections.abc import Iterator

from catalog.enrich.health.wording import named
from catalog.model.catalog import Catalog
from catalog.model.health import Health
from catalog.model.history import Oddity, from_millis

_MOST_NAMED = 3


def pattern_verdicts(catalog: Catalog) -> Iterator[tuple[str, Health]]:
    for id_, pattern in catalog.history.patterns.items() if catalog.history else ():
        if oddities := pattern.oddities:
            said = [in_words(oddity) for oddity in oddities[:_MOST_NAMED]]
            if len(oddities) > len(said):
                said.append(f"has more nulls in {len(oddities) - len(said):,} more of its columns")
            # The figures are what a reader needs, so they stand in the page, which changes while they do.
            fault = ", and ".join(said)
            at = from_millis(max(oddity.at for oddity in oddities))
            yield id_, Health("warning", f"it {fault}", at, fault=fault)


def in_words(oddity: Oddity) -> str:
    """Words an oddity, to follow a table's name: "has 50 rows; usually about 1,000"."""
    return f"has a null {named(oddity.column)} in {oddity.figures}" if oddity.column else f"has {oddity.figures}"
