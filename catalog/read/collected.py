"""Opens what `catalog collect` wrote."""

from collections.abc import Sequence

from catalog.model.outside import Outside
from catalog.read.profiles import PROFILES
from catalog.support.collected import Collected, CollectedFile
from catalog.support.errors import CatalogError
from catalog.support.place import open_place

OUTSIDE_FILES = {kind: CollectedFile(kind, Outside) for kind in ("quicksight", "openlineage", "unity-catalog")}


def read_outside(addresses: Sequence[str]) -> list[tuple[str, Collected[Outside]]]:
    """Reads every collection of things outside dbt, each with its kind."""
    collections = []
    for place in map(open_place, dict.fromkeys(addresses)):
        found = [(kind, one) for kind, file in OUTSIDE_FILES.items() if (one := file.read(place))]
        # A mistyped place would otherwise pass for "no dashboard uses this".
        if not found and place.read(PROFILES.name) is None:
            raise CatalogError(
                f"Nothing has been collected in {place}. Give --collected the --out of `catalog collect`."
            )
        collections += found
    return collections
