"""`catalog serve`: follows the files that a site is made from, and serves the newest site that could be made."""

import gc
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from catalog import pipeline
from catalog.commands.preview.server import Server
from catalog.render.site import Site
from catalog.render.writing.on_demand import OnDemandSite
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.watching import Follower, Watched

_SECONDS_TO_RELOAD = 3


class Preview:
    def __init__(
        self, start: Callable[[], Setup], watched: Callable[[Setup], Watched], audience: str, say: Callable[[str], None]
    ) -> None:
        """`start` reads the configuration, and `watched` lists the files to follow."""
        self._start, self._watched, self._audience, self._say = start, watched, audience, say
        self._setup = start()
        self._follower = Follower(
            watched(self._setup), lambda advice: say(f"{advice} `catalog serve --generate` runs dbt for you.")
        )
        self._changed: tuple[Path, ...] | None = ()
        """The files that have changed since the last good site was made. None if some were not being followed."""

    def serve(self, port: int, announce: Callable[[str], None]) -> None:
        """Runs until interrupted. `announce` is given the address once it answers.

        The same thread accepts requests and rebuilds, so a request waits for a rebuild that has begun. With no other
        thread alive, the workers that trace SQL can also be forked, which is quicker than spawning them.
        """
        with Server(port, self._say) as server:
            server.show(self._load(self._setup))
            announce(server.address)
            free_at = None
            while True:
                server.answer_for(self._follower.pause)
                if changed := self._follower.look():
                    self._rebuild(server, changed)
                    free_at = time.monotonic() + _SECONDS_TO_RELOAD
                elif free_at and time.monotonic() > free_at:
                    # Only a full garbage collection frees the previous site. It is slow, so the browser reloads first.
                    gc.collect()
                    free_at = None

    def _rebuild(self, server: Server, changed: list[Path]) -> None:
        if self._changed is not None:
            self._changed += tuple(changed)
        try:
            self._read_configuration()
            server.show(self._load(replace(self._setup, changed_files=self._changed), server.shown.site))
        except Exception as error:
            is_known = isinstance(error, (CatalogError, OSError))
            cause = error if is_known else f"{error!r:.300}. This is a fault in catalog: please report it."
            self._say(f"Error: {cause} The last good site is still served.")
        else:
            self._changed = ()
            self._say("Rebuilt.")

    def _read_configuration(self) -> None:
        """Also follows the files that it now names, even if it has a mistake: the fix may be to create one."""
        before = self._setup.settings
        try:
            self._setup = self._start()
        finally:
            after = self._setup.settings
            if (before.inputs, before.project_dir) != (after.inputs, after.project_dir):
                self._changed = None
            self._follower.follow(self._watched(self._setup))

    def _load(self, setup: Setup, last: OnDemandSite | None = None) -> OnDemandSite:
        return OnDemandSite(Site.of(pipeline.load_edition(setup, self._audience)), setup, last)
