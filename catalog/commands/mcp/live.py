"""Keeps a site in step with its artifacts, and keeps the last good one while they are broken."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from catalog import pipeline
from catalog.commands.answers.describe import describe
from catalog.commands.answers.finding import browse
from catalog.commands.answers.joins import joins_with_origins
from catalog.commands.answers.trust import what_is_wrong
from catalog.render.site import Site
from catalog.render.theme.build import with_guides
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.watching import Watched, Watcher

_SECONDS_BETWEEN_LOOKS = 1
_WAIT_FOR_FIRST = 45
"""Clients commonly give up on a call after a minute."""
_WAIT_FOR_NEWER = 5
_SECONDS_TO_KEEP_REMOTE = 600
"""Files in S3 or dbt Cloud cannot be watched, so the first question after this long downloads them again."""
# The cause goes to the log alone, as it may name what an audience must not see.
_BROKEN = "The latest artifacts or options could not be read. The server's log says why."


class LiveSite:
    def __init__(
        self, start: Callable[[], Setup], watched: Callable[[Setup], Watched], audience: str, log: Callable[[str], None]
    ) -> None:
        """Refuses at once what cannot be read at all. The slow steps are left to `follow`."""
        self._start, self._watched, self._audience, self._log = start, watched, audience, log
        setup = start()
        pipeline.check_audience(setup, audience)
        self._config_file = setup.config_file
        self._watcher = Watcher(watched(setup).read)
        pipeline.read(setup)
        self._state = threading.Condition()
        self._site: Site | None = None
        self._is_due, self._is_loading, self._is_broken, self._is_slow = True, False, False, False
        self._has_remote_files, self._loaded_at = False, 0.0

    def follow(self) -> None:
        """Loads in the background, so that a large project does not hold up the handshake."""
        threading.Thread(target=self._run, daemon=True).start()

    def current(self) -> tuple[Site, tuple[str, ...]]:
        """Gives the newest good site, with a caveat if the artifacts have moved on from it."""
        with self._state:
            is_old = self._has_remote_files and time.monotonic() - self._loaded_at > _SECONDS_TO_KEEP_REMOTE
            if is_old and not self._is_loading:
                self._is_due = True
                self._state.notify_all()
            # The second look confirms a change that the first one saw.
            self._look()
            self._look()
            wait = _WAIT_FOR_FIRST if self._site is None else 0 if self._is_slow else _WAIT_FOR_NEWER
            is_current = self._state.wait_for(lambda: not (self._is_due or self._is_loading), wait)
            self._is_slow = not is_current
            if self._site is None:
                raise CatalogError(_BROKEN if is_current else "The project is still being read. Ask again shortly.")
            if not is_current:
                return self._site, (
                    "Newer artifacts are being read, if there are any. This answer is from the earlier ones.",
                )
            return self._site, (f"{_BROKEN} This answer is from the last good ones.",) * self._is_broken

    def _look(self) -> None:
        if self._watcher.changes():
            self._is_due = True
            self._state.notify_all()

    def _run(self) -> None:
        while True:
            with self._state:
                while not self._state.wait_for(lambda: self._is_due, _SECONDS_BETWEEN_LOOKS):
                    self._look()
                self._is_due, self._is_loading = False, True
            site = None
            try:
                site = self._load()
            except Exception as error:
                self._log(f"Error: {error if isinstance(error, CatalogError) else repr(error)}")
            with self._state:
                self._site, self._is_broken = site or self._site, site is None
                self._is_loading = self._is_slow = False
                self._loaded_at = time.monotonic()
                self._state.notify_all()

    def _load(self) -> Site:
        setup = self._start()
        # A checkout can take the file away for a while, and what it hides must not be shown meanwhile.
        if self._config_file and not self._config_file.is_file():
            raise CatalogError(f"{self._config_file} is gone. Put it back, or restart the server to do without it.")
        self._config_file, self._has_remote_files = setup.config_file, _reads_remote_files(setup.settings)
        if (paths := self._watched(setup).read) != self._watcher.paths:
            self._watcher = Watcher(paths)
        site = with_guides(Site.of(pipeline.load_edition(setup, self._audience)), setup)
        _warm(site)
        return site


def _reads_remote_files(settings: Settings) -> bool:
    places = (*settings.inputs, *settings.results, *settings.collected, settings.history, settings.inventory)
    return any("://" in place for place in places)


def _warm(site: Site) -> None:
    """Makes the look-ups that the first calls would otherwise wait for."""
    site.query.search("table")
    what_is_wrong(site)
    browse(site, {})
    _ = (
        joins_with_origins(site),
        site.query.terms,
        site.query.dashboards,
        site.query.metrics,
        site.catalog.tests_by_parent,
    )
    with suppress(CatalogError):
        site.query.find("")
    for table in islice(site.catalog.tables(), 1):
        describe(site, table.id)
    for table in site.catalog.tables():
        site.query.uses.by_column(table.id)
