"""Follows the views that dbt does not know, so that a table which is read only through one is not called unused."""

from collections.abc import Container, Iterable
from hashlib import blake2b
from typing import NamedTuple

from catalog.enrich.lineage.jobs import Reading
from catalog.support.frozen import replace
from catalog.support.walking import walk

_MOST_REMEMBERED = 10_000


class View(NamedTuple):
    """A view as the warehouse lists it. It is held in memory only."""

    schema: str
    name: str
    sql: str

    @property
    def is_function(self) -> bool:
        """A function of Postgres's hides its tables as a view does. It is listed as `name()`."""
        return self.name.endswith("()")


class ViewInputs:
    """What each view reads: tables of the catalog, and other relations, which may be views too.

    A view is known by its bare name, since a query may leave out its schema. Namesakes share their inputs.
    """

    def __init__(self, remembered: dict[str, list[str]]) -> None:
        """`remembered` has the views that earlier collections saw being created. It is added to in place."""
        self._remembered = remembered
        self._listed: dict[str, list[str]] = {}

    def add_created(self, name: str, definition: Reading) -> None:
        key = _key(name)
        self._remembered[key] = sorted({*self._remembered.pop(key, ()), *_inputs(definition)})
        if len(self._remembered) > _MOST_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]

    def add_listed(self, name: str, definition: Reading) -> None:
        self._listed.setdefault(_key(name), []).extend(_inputs(definition))

    def with_tables_behind(self, reading: Reading, tables: Container[str]) -> Reading:
        """Makes a query on a view untraced, and a possible reader of each of these tables that is behind the view."""
        if behind := [one for one in walk(map(_key, reading.other_relations), self._inputs_of) if one in tables]:
            return replace(reading, doubtful=tuple(sorted({*reading.doubtful, *behind})), is_whole=False)
        return reading

    def _inputs_of(self, key: str) -> Iterable[str]:
        return (*self._remembered.get(key, ()), *self._listed.get(key, ()))


def _inputs(definition: Reading) -> list[str]:
    return [*(id_ for id_, _, _ in definition.tables), *definition.doubtful, *map(_key, definition.other_relations)]


def _key(name: str) -> str:
    """Anyone can name a view, and no text of a query may be stored."""
    return blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
