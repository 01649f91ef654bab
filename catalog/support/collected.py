"""The files that `catalog collect` writes and builds read: versioned, dated, and whole or not at all."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from typing import Generic, NamedTuple, TypeVar

import msgspec

from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen
from catalog.support.limits import MAX_COLLECTED_BYTES
from catalog.support.loose_json import decode_loosely
from catalog.support.place import Place, open_place
from catalog.support.reporter import Reporter

T = TypeVar("T")


class Collected(NamedTuple, Generic[T]):
    content: T
    at: datetime


class NotUnderstoodError(Exception):
    """Says why a file cannot be read, in words that follow its name."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice


class ForeignFileError(NotUnderstoodError):
    """The file is some other program's JSON, so leaving it out loses nothing."""


class _OtherFormatError(CatalogError):
    pass


class Envelope(NamedTuple):
    """A file whose content is not yet decoded."""

    format: str
    version: int
    stored: bytes


class _Header(Frozen, frozen=True):
    format: str
    version: int


class _File(_Header, Generic[T], frozen=True):
    collected_at: datetime
    content: T


def is_real_date(at: datetime) -> bool:
    """Go and .NET write the first or last year for "never", and such a time cannot be moved to another zone."""
    return MINYEAR < at.year < MAXYEAR


def open_envelope(stored: bytes) -> Envelope:
    if len(stored) > MAX_COLLECTED_BYTES:
        raise NotUnderstoodError("is over 1 GB")
    try:
        stored = stored.decode(json.detect_encoding(stored)).encode()
        header = msgspec.json.decode(stored, type=_Header)
    except msgspec.ValidationError as error:
        error_type = NotUnderstoodError if b'"catalog-' in stored else ForeignFileError
        raise error_type(f"has no envelope with a `format` and a `version`: {error}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise NotUnderstoodError(f"is damaged: {error}") from error
    return Envelope(header.format, header.version, stored)


@dataclass(frozen=True)
class CollectedFile(Generic[T]):
    """The one file that a kind of `collect` keeps in a place. Every later release must open every earlier version."""

    kind: str
    content_type: type[T]
    version: int = 1
    if_damaged: str = ""
    """What to do about a damaged file, for a collector that adds to its file and so cannot simply be run again."""

    @property
    def name(self) -> str:
        return f"{self.kind}.json"

    @property
    def format(self) -> str:
        return f"catalog-{self.kind}"

    def write(self, place: Place, content: T, at: datetime | None = None, *, name: str = "") -> None:
        """Replaces the file in one step. Call it only once the collection is complete."""
        name = name or self.name
        at = at or datetime.now(UTC).replace(microsecond=0)
        encoded = msgspec.json.encode(_File(self.format, self.version, at, content))
        if len(encoded) > MAX_COLLECTED_BYTES:
            raise CatalogError(f"{place}/{name} would be over 1 GB, so it is not written. Collect less.")
        place.write(name, encoded + b"\n")

    def read(self, place: Place) -> Collected[T] | None:
        """Reads the file. None if this kind was never collected there."""
        if (stored := place.read(self.name)) is None:
            return None
        where = f"{place}/{self.name}"
        try:
            envelope = open_envelope(stored)
            if envelope.format != self.format:
                raise _OtherFormatError(f"{where} was not written by `catalog collect {self.kind}`. Move it away.")
            return self.decode(envelope, where, Reporter())
        except NotUnderstoodError as error:
            raise self.refusal(where, error) from error

    def decode(self, envelope: Envelope, where: str, reporter: Reporter) -> Collected[T]:
        """Decodes a file of this format."""
        if envelope.version > self.version:
            raise NotUnderstoodError(f"is of version {envelope.version}, from a later release", "Upgrade catalog.")
        if envelope.version < 1:
            raise NotUnderstoodError(f"is of version {envelope.version}, and the first is 1")
        type_: type[_File[T]] = _File[self.content_type]  # type: ignore[name-defined]
        try:
            file = decode_loosely(envelope.stored, type_, lambda text: reporter.warn(f"{where}: {text}"))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise NotUnderstoodError(f"is damaged: {error}") from error
        if not is_real_date(at := file.collected_at):
            raise NotUnderstoodError("has no real date in `collected_at`")
        return Collected(file.content, at if at.tzinfo else at.replace(tzinfo=UTC))

    def refusal(self, where: str, error: NotUnderstoodError) -> CatalogError:
        advice = error.advice or self.if_damaged or f"Run `catalog collect {self.kind}` again."
        return CatalogError(f"{where} {error}. {advice}")

    def read_all(self, addresses: Iterable[str]) -> Iterator[Collected[T]]:
        """Reads the file in each of these places that has one. Another collector may have taken its name."""
        for address in addresses:
            with suppress(_OtherFormatError):
                yield from filter(None, [self.read(open_place(address))])
