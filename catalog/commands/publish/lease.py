"""The right to write under a prefix: taken by a conditional write, renewed while in use, and lost by silence."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from catalog.commands.publish.folder import ConflictError, Folder
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

LEASE = ".catalog-lease.json"
LIFETIME = 45.0
"""Seconds after its last write when a lease may be taken. All releases must agree on it."""
_RENEWALS_PER_LIFETIME = 9
_SAFE_SHARE = 0.75
"""The holder stops early, so that requests in flight land before anyone takes over."""
_POLL_SECONDS = 1.0


class Lease:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._holder = uuid.uuid4().hex
        self._etag: str | None = None
        self._renewals = 0
        self._safe_until = 0.0

    def check(self) -> None:
        """Call before every write."""
        if time.monotonic() >= self._safe_until:
            raise CatalogError(
                f"The lease on {self._folder.address} could not be renewed, so this publish stopped. Publish again."
            )

    def try_to_take(self) -> bool:
        current = self._folder.read(LEASE)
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
                continue  # `check` stops the publish if this goes on for too long.

    def release(self) -> None:
        # A lease that cannot be deleted expires, and one that was lost is someone else's by now.
        with suppress(CatalogError):
            self.check()
            self._safe_until = 0.0
            self._folder.delete(LEASE)

    def _write(self) -> None:
        started = time.monotonic()
        # The count gives each renewal a new ETag, so a takeover that raced with it fails.
        content = msgspec.json.encode({"holder": self._holder, "renewals": self._renewals})
        self._etag = self._folder.write(LEASE, content, replacing=self._etag).etag
        self._renewals += 1
        self._safe_until = started + LIFETIME * _SAFE_SHARE


@contextmanager
def hold_lease(folder: Folder, wait: float, reporter: Reporter) -> Iterator[Lease]:
    lease = Lease(folder)
    deadline = time.monotonic() + wait
    while not lease.try_to_take():
        if time.monotonic() >= deadline:
            raise CatalogError(
                f"Another publish is writing to {folder.address}. Try again when it ends, or raise --wait. "
                f"If it was killed, its lease ends within {LIFETIME:g} seconds."
            )
        reporter.progress("Waiting for another publish to end")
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
