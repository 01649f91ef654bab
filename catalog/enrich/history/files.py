"""The files of a history, which are gzipped JSON. Every later release must read format 1 as it stands here."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal, TypeVar

import msgspec

from catalog.model.history import from_millis
from catalog.model.measures import Measures
from catalog.model.results import FRESHNESS_COMMAND
from catalog.support.frozen import Frozen

FORMAT = 1
SUFFIX = ".json.gz"
RUNS, CATALOGS, SCHEMAS, PROFILES, MEASURES = "runs", "catalogs", "schemas", "profiles", "measures"

Millis = Annotated[int, msgspec.Meta(ge=0, lt=250_000_000_000_000)]
Status = Literal["success", "partial success", "reused", "pass", "warn", "fail", "error", "runtime error", "skipped"]
Columns = dict[str, dict[str, str]]
"""The type of each column of each table."""


class Versioned(Frozen, frozen=True):
    format: int


class StoredResult(Frozen, frozen=True, array_like=True):
    status: Status
    at: Millis
    seconds: float | None = None
    count: int | None = None
    field: int | None = None


class RunFile(Versioned, frozen=True):
    """One run_results.json or sources.json."""

    invocation_id: str
    command: str
    at: Millis
    results: dict[str, StoredResult]
    model_schemas: tuple[str, ...] = ()
    """Where a build puts the project's models, by which artifacts that name no target find their history."""
    incremental: tuple[str, ...] = ()
    """The models whose count is of the rows that this run added, and not of all that they hold."""

    @property
    def is_freshness(self) -> bool:
        return self.command == FRESHNESS_COMMAND

    @property
    def name(self) -> str:
        return f"{RUNS}/{stamp(self.at)}-{digest((self.invocation_id, self.command))}{SUFFIX}"


class CatalogFile(Versioned, frozen=True):
    """One catalog.json. Its columns seldom change, so they are in a file that many of these share."""

    at: Millis
    schema: str
    row_counts: dict[str, int]

    @property
    def name(self) -> str:
        return f"{CATALOGS}/{stamp(self.at)}-{digest(self)}{SUFFIX}"


class ProfileFile(Versioned, frozen=True):
    """The counts of one `catalog collect profiles`. It never holds a value."""

    at: Millis
    tables: dict[str, tuple[int, dict[str, int]]]
    """Each table's rows, and each column's nulls."""
    distinct: dict[str, dict[str, int]] = {}
    """Each table's distinct counts, by column."""
    approximate: tuple[str, ...] = ()
    """The tables whose distinct counts are estimates."""

    @property
    def name(self) -> str:
        # By its time alone: once some of its tables are profiled again, the rest are still the same record.
        return f"{PROFILES}/{stamp(self.at)}-counts{SUFFIX}"


class MeasureFile(Versioned, frozen=True):
    """What one `catalog collect profiles --values` measured. It is rewritten when a column may no longer be in it."""

    at: Millis
    tables: dict[str, Measures]

    @property
    def name(self) -> str:
        return f"{MEASURES}/{stamp(self.at)}-figures{SUFFIX}"


class SchemaFile(Versioned, frozen=True):
    tables: Columns

    @property
    def name(self) -> str:
        return f"{SCHEMAS}/{digest(self.tables)}{SUFFIX}"


class UnreadableError(Exception):
    """A file of the history cannot be read.

    The message says what is wrong with the file and what to do, to follow its name.
    """


class NewerFormatError(UnreadableError):
    pass


F = TypeVar("F", bound=Versioned)


def encode(file: Versioned, level: int = 6) -> bytes:
    return gzip.compress(msgspec.json.encode(file), level, mtime=0)


def decode(content: bytes, type_: type[F]) -> F:
    try:
        text = gzip.decompress(content)
        if (found := msgspec.json.decode(text, type=Versioned).format) > FORMAT:
            raise NewerFormatError(f"has format {found}, from a newer release. Upgrade dbt-catalog-site to read it")
        return msgspec.json.decode(text, type=type_)
    except (OSError, EOFError, zlib.error, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnreadableError(f"is damaged ({error}). Restore it or delete it") from error


def is_record(name: str) -> bool:
    """Drafts, and what an operating system leaves beside files, start with a dot."""
    return name.endswith(SUFFIX) and "/." not in name


def stamp(millis: int) -> str:
    """Writes a time for a file's name. Names that start with it sort by time."""
    return f"{from_millis(millis):%Y%m%dT%H%M%S}.{millis % 1000:03}Z"


def stamp_in(name: str) -> str:
    """Gives the time in the name of a record. Empty for a schema's, which has none."""
    is_dated = name.startswith((RUNS, CATALOGS, PROFILES, MEASURES))
    return name.partition("/")[2].partition("-")[0] if is_dated else ""


def time_of(stamp_: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(stamp_, "%Y%m%dT%H%M%S.%f%z")
    return None


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]
