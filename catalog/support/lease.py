"""Lets one job at a time write to a place. A lease is taken by a conditional write, and expires unless renewed."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from catalog.support.errors import CatalogError
from catalog.support.place import ConflictError, Place
from catalog.support.reporter import Reporter

LIFETIME = 45.0
"""Seconds after its last write when a lease may be taken. All releases must agree on it."""
_RENEWALS_PER_LIFETIME = 9
_SAFE_SHARE = 0.75
"""The holder stops early, so that requests in flight land before anyone takes over."""
_POLL_SECONDS = 1.0


class Lease:
    def __init__(self, place: Place, name: str, job: str) -> None:
        """Makes a lease that is not yet taken. `name` is the lease's file, and `job` the command that holds it."""
        self._place = place
        self._name = name
        self._job = job
        self._holder = uuid.uuid4().hex
        self._etag: str | None = None
        self._renewals = 0
        self._safe_until = 0.0

    def check(self) -> None:
        """Stops a holder that may have lost the lease. Call it before every write."""
        if time.monotonic() >= self._safe_until:
            raise CatalogError(
                f"The lease on {self._place} could not be renewed, so this {self._job} stopped. Run it again."
            )

    def try_to_take(self) -> bool:
        current = self._place.inspect(self._name)
        if current and current.age < LIFETIME:
            return False
        self._etag = current.etag if current else None
        try:
            self._write()
        except ConflictError:
            return False
        return True

    def renew_until(self, done: threading.Event) -> None:
        while not done.wait(LIFETIME / _RENEWALS_PER_LIFETIME):
            try:
                self._write()
            except ConflictError:
                self._safe_until = 0.0
                return
            except CatalogError:
                continue  # `check` stops the job if this goes on for too long.

    def release(self) -> None:
        # A lease that cannot be deleted expires, and one that was lost is someone else's by now.
        with suppress(CatalogError):
            self.check()
            self._safe_until = 0.0
            if (found := self._place.inspect(self._name)) and found.etag == self._etag:
                self._place.delete(self._name)

    def _write(self) -> None:
        started = time.monotonic()
        # The count gives each renewal a new ETag, so a takeover that raced with it fails.
        content = msgspec.json.encode({"holder": self._holder, "renewals": self._renewals})
        try:
            self._etag = self._place.write_if(self._name, content, replacing=self._etag)
        except ConflictError:
            # If the response to a write was lost, its retry conflicts with that same write.
            if not (found := self._place.inspect(self._name)) or found.content != content:
                raise
            self._etag = found.etag
        self._renewals += 1
        self._safe_until = started + LIFETIME * _SAFE_SHARE


@contextmanager
def hold_lease(place: Place, name: str, *, job: str, wait: float, reporter: Reporter) -> Iterator[Lease]:
    lease = Lease(place, name, job)
    deadline = time.monotonic() + wait
    while not lease.try_to_take():
        if time.monotonic() >= deadline:
            raise CatalogError(
                f"Another {job} is writing to {place}, and did not end within {wait:g} seconds. Try again when it has. "
                f"If it was killed, its lease ends within {LIFETIME:g} seconds."
            )
        reporter.progress(f"Waiting for another {job} to end")
        time.sleep(_POLL_SECONDS)
    done = threading.Event()
    renewer = threading.Thread(target=lease.renew_until, args=(done,), daemon=True)
    renewer.start()
    try:
        yield lease
    finally:
        done.set()
        renewer.join()
        lease.release()
