"""Opens what `catalog collect` wrote."""

from collections.abc import Sequence

from catalog.model.outside import Outside
from catalog.support.collected import Collected, CollectedFile
from catalog.support.errors import CatalogError
from catalog.support.place import open_place

OUTSIDE_FILES = {kind: CollectedFile(kind, Outside) for kind in ("quicksight", "openlineage", "unity-catalog")}
_OTHER_FILES = ("profiles.json",)


def read_outside(addresses: Sequence[str]) -> list[tuple[str, Collected[Outside]]]:
    """Reads every collection of things outside dbt, each with its kind."""
    collections = []
    for place in map(open_place, dict.fromkeys(addresses)):
        found = [(kind, one) for kind, file in OUTSIDE_FILES.items() if (one := file.read(place))]
        # A mistyped place would otherwise pass for "no dashboard uses this".
        if not found and all(place.read(name) is None for name in _OTHER_FILES):
            raise CatalogError(
                f"Nothing has been collected in {place}. Give --collected the --out of `catalog collect`."
            )
        collections += found
    return collections
