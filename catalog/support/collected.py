"""The files that `catalog collect` writes and builds read: versioned, dated, and whole or not at all."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, NamedTuple, TypeVar

import msgspec

from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen
from catalog.support.limits import MAX_COLLECTED_BYTES
from catalog.support.place import Place, open_place

T = TypeVar("T")


class Collected(NamedTuple, Generic[T]):
    content: T
    at: datetime


class _Header(Frozen, frozen=True):
    format: str
    version: int


class _File(_Header, Generic[T], frozen=True):
    collected_at: datetime
    content: T


@dataclass(frozen=True)
class CollectedFile(Generic[T]):
    """The one file that a kind of `collect` keeps in a place. Every later release must open every earlier version."""

    kind: str
    content_type: type[T]
    version: int = 1

    @property
    def name(self) -> str:
        return f"{self.kind}.json"

    def write(self, place: Place, content: T, at: datetime | None = None) -> None:
        """Replaces the file in one step. Call it only once the collection is complete."""
        at = at or datetime.now(UTC).replace(microsecond=0)
        encoded = msgspec.json.encode(_File(f"catalog-{self.kind}", self.version, at, content))
        if len(encoded) > MAX_COLLECTED_BYTES:
            raise CatalogError(f"{place}/{self.name} would be over 1 GB, so it is not written. Collect less.")
        place.write(self.name, encoded + b"\n")

    def read(self, place: Place) -> Collected[T] | None:
        """Reads the file. None if this kind was never collected there."""
        if (stored := place.read(self.name)) is None:
            return None
        where, again = f"{place}/{self.name}", f"Run `catalog collect {self.kind}` again."
        if len(stored) > MAX_COLLECTED_BYTES:
            raise CatalogError(f"{where} is over 1 GB. {again}")
        stored = stored.removeprefix(codecs.BOM_UTF8)
        try:
            header = msgspec.json.decode(stored, type=_Header)
            if header.format != f"catalog-{self.kind}" or header.version < 1:
                raise CatalogError(f"{where} was not written by `catalog collect {self.kind}`. Move it away.")
            if header.version > self.version:
                raise CatalogError(f"{where} is of version {header.version}, from a later release. Upgrade catalog.")
            file: _File[T] = msgspec.json.decode(stored, type=_File[self.content_type])  # type: ignore[name-defined]
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CatalogError(f"{where} is damaged: {error}. {again}") from error
        at = file.collected_at
        return Collected(file.content, at if at.tzinfo else at.replace(tzinfo=UTC))

    def read_all(self, addresses: Iterable[str]) -> Iterator[Collected[T]]:
        """Reads the file in each of these places that has one."""
        return filter(None, (self.read(open_place(address)) for address in addresses))
