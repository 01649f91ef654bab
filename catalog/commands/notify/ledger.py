"""What each channel has been told, kept beside the history, and the lease that stops two jobs telling it twice."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote, unquote

from catalog.enrich.history.files import FORMAT, SUFFIX, NewerFormatError, UnreadableError, Versioned, decode, encode
from catalog.support.errors import CatalogError
from catalog.support.place import Place
from catalog.support.reporter import Reporter

_LEASE = "alerts/lease"
_LEASE_SECONDS = 120
_POLL_SECONDS = 0.25


class Told(Versioned, frozen=True):
    failing: tuple[str, ...]


def read_told(place: Place, channel: str, reporter: Reporter) -> frozenset[str]:
    name = _name(channel)
    try:
        content = place.read(name)
        return frozenset(() if content is None else decode(content, Told).failing)
    except NewerFormatError as error:
        raise CatalogError(f"{place}/{name} {error}.") from error
    except UnreadableError:
        reporter.warn(f"{place}/{name} is damaged, so {channel} is told of all that is failing now.")
        return frozenset()


def told_channels(place: Place) -> list[str]:
    names = sorted(name for name in place.sizes("alerts") if name.endswith(SUFFIX))
    return [unquote(name.removeprefix("alerts/").removesuffix(SUFFIX)) for name in names]


def write_told(place: Place, channel: str, failing: frozenset[str]) -> None:
    place.write(_name(channel), encode(Told(FORMAT, tuple(sorted(failing)))))


@contextmanager
def lease(place: Place) -> Iterator[None]:
    """Waits its turn. A lease that stays the same for too long was left by a job that was killed, and is taken."""
    holder, seen_at = None, time.monotonic()
    while not place.claim(_LEASE, uuid.uuid4().bytes):
        if (current := place.read(_LEASE)) != holder:
            holder, seen_at = current, time.monotonic()
        elif time.monotonic() - seen_at > _LEASE_SECONDS:
            place.delete(_LEASE)
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        place.delete(_LEASE)


def _name(channel: str) -> str:
    return f"alerts/{quote(channel, safe='@')}{SUFFIX}"
