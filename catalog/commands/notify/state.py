"""The alerts that each channel was sent, kept in the history, and the lease that stops two jobs sending one twice."""

from contextlib import AbstractContextManager
from urllib.parse import quote, unquote

from catalog.enrich.history.files import FORMAT, SUFFIX, NewerFormatError, UnreadableError, Versioned, decode, encode
from catalog.support.errors import CatalogError
from catalog.support.lease import Lease, hold_lease
from catalog.support.place import Place
from catalog.support.reporter import Reporter

_LEASE = "alerts/lease"
_SECONDS_TO_WAIT = 600


class AlertState(Versioned, frozen=True):
    failing: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    """The latest runs that `notify` has looked at for this channel."""
    columns_until: int | None = None
    """The time of the last change to a source's columns that it was sent, or that is too old to send."""


def read_state(place: Place, channel: str, reporter: Reporter) -> AlertState:
    name = _name(channel)
    try:
        content = place.read(name)
        return AlertState(FORMAT) if content is None else decode(content, AlertState)
    except NewerFormatError as error:
        raise CatalogError(f"{place}/{name} {error}.") from error
    except UnreadableError:
        reporter.warn(f"{place}/{name} is damaged, so {channel} is sent all current failures again.")
        return AlertState(FORMAT)


def known_channels(place: Place) -> list[str]:
    names = sorted(name for name in place.sizes("alerts") if name.endswith(SUFFIX))
    return [unquote(name.removeprefix("alerts/").removesuffix(SUFFIX)) for name in names]


def write_state(place: Place, channel: str, state: AlertState) -> None:
    place.write(_name(channel), encode(state))


def lease(place: Place, reporter: Reporter) -> AbstractContextManager[Lease]:
    return hold_lease(place, _LEASE, job="notify", wait=_SECONDS_TO_WAIT, reporter=reporter)


def _name(channel: str) -> str:
    return f"alerts/{quote(channel, safe='@')}{SUFFIX}"
