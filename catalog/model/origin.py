"""Where a project's artifacts come from, which tells production's from a laptop's.

It is a stored format: the baseline and the publish record each keep that of production.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from catalog.support.frozen import Frozen

Connection = dict[str, str]
"""A hash of each setting that says which warehouse a dbt target is, such as `host`. Empty if it is not known."""


def differing_settings(one: Connection, other: Connection) -> list[str]:
    """Names the settings that differ. One that only a side has is ignored, as releases of dbt differ in defaults."""
    return sorted(key for key in one.keys() & other.keys() if one[key] != other[key])


def is_named_for_production(target: str) -> bool:
    return not {"prod", "production", "prd"}.isdisjoint(re.split(r"[_-]", target.lower()))


def is_named_for_development(target: str) -> bool:
    words = re.split(r"[_-]", target.lower())
    return not {"dev", "development", "local", "sandbox", "ci"}.isdisjoint(words) and not is_named_for_production(
        target
    )


class Origin(Frozen, frozen=True):
    project: str
    target: str | None
    """Empty if dbt named none. None for a baseline that was copied in by hand, whose target is not known."""
    schemas: dict[str, int]
    """How many models each schema holds. The names are digests, since a site's readers may see its publish record."""
    ran_at: int = 0
    """When dbt's newest run ended, in milliseconds."""
    connection: Connection = {}

    def shares_schemas_with(self, other: "Origin") -> bool:
        """Says whether half of the models or more are in the same schemas. Models that were added do not count."""
        mine, theirs = Counter(self.schemas), Counter(other.schemas)
        return 2 * (mine & theirs).total() >= min(mine.total(), theirs.total())


class Difference(Frozen, frozen=True):
    """What shows that a run is not production's."""

    words: str
    identity: object
    """The same for all runs that differ in this way, which share a history."""


def count_schemas(places: Iterable[tuple[str | None, str | None]]) -> Counter[str]:
    """Takes each model's database and schema, and counts the models in each `database.schema`, or `schema` alone."""
    return Counter(".".join(filter(None, place)).casefold() for place in places)


def main_schema(schemas: Mapping[str, int]) -> str:
    return max(sorted(schemas), key=schemas.__getitem__, default="")


def digested(schemas: Mapping[str, int]) -> dict[str, int]:
    return {hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]: count for name, count in schemas.items()}
