"""Columns, and how to find one by a name as YAML, a test or SQL spells it."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal

from catalog.model.privacy import Id, Key, Private, Prose, Public
from catalog.model.profiles import ColumnProfile
from catalog.support.frozen import Frozen

Meta = Mapping[str, object]


class ColumnRef(Frozen, frozen=True, order=True):
    node_id: Id
    column: Key[str]


class Sensitivity(Frozen, frozen=True):
    labels: Key[tuple[str, ...]]
    """The tags and meta keys that marked it, such as `pii`."""
    inherited: Public[bool] = False
    via: Public[ColumnRef | None] = None
    """One step back on a shortest path to a marked column. None on that column, or where the step is hidden."""


class Column(Frozen, frozen=True):
    name: Public[str]
    """Unique in its node and the key that tests and edges use. Spelt as the warehouse does, where that is known."""
    data_type: Public[str] = ""
    description: Prose[str] = ""
    description_kind: Public[Literal["own", "inherited", "comment"]] = "own"
    description_from: Public[ColumnRef | None] = None
    comment: Prose[str] = ""
    """The comment in the warehouse."""
    tags: Public[tuple[str, ...]] = ()
    meta: Prose[Meta] = {}
    declared: Public[bool] = False
    """Listed in YAML."""
    in_warehouse: Public[bool | None] = None
    """Listed in catalog.json. None when the node has no entry there."""
    seen_in_sql: Public[bool] = False
    """Listed only because the SQL of a model that reads the table names it, or hands it on."""
    parent: Public[str] = ""
    """For a nested field such as `address.city`, the name of the column that holds it."""
    sensitivity: Public[Sensitivity | None] = None
    declared_type: Private[str] = ""
    """The type in YAML, which an enforced contract holds the table to whatever catalog.json says."""
    restrictions: Public[tuple[str, ...]] = ()
    """The keys by which dbt asks the warehouse to restrict it, such as `policy_tags`. Each is a sensitive mark."""
    restricted_by: Private[tuple[str, ...]] = ()
    """The tags, masks and policies that those keys name."""
    profile: Public[ColumnProfile | None] = None


_QUOTES = {'"': '"', "`": "`", "[": "]", "'": "'"}


_ENUM_LABELS = re.compile(r"\b(enum\d*|set)\s*\((?:(?:'[^']*'|[^()'])*+\)|.*)", re.IGNORECASE | re.DOTALL)


def without_enum_labels(data_type: str) -> str:
    """Gives `ENUM` for `ENUM('a', 'b')`, also inside a struct or a list. The labels are the column's values."""
    return _ENUM_LABELS.sub(r"\1", data_type) if "'" in data_type else data_type


def unquote(name: str) -> str:
    name = name.strip()
    return name[1:-1] if len(name) > 2 and _QUOTES.get(name[0]) == name[-1] else name


class ColumnFinder:
    """Matches exactly first, then without quotes, then ignoring case if only one column fits."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)

    @cached_property
    def _folded(self) -> dict[str, str | None]:
        names: dict[str, str | None] = {}
        for name in self._exact:
            folded = name.casefold()
            names[folded] = None if folded in names else name
        return names

    def find(self, spelling: str) -> str | None:
        if spelling in self._exact:
            return spelling
        bare = unquote(spelling)
        return bare if bare in self._exact else self._folded.get(bare.casefold())
