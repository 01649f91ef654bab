"""The `catalog` plugin, which adds the catalog to `mkdocs build` and `mkdocs serve`."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.config.base import ConfigErrors, ConfigWarnings
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer

from catalog import pipeline
from catalog.model.addresses import GUEST_HOME, HOME
from catalog.render.site import Site
from catalog.render.templating import Overrides
from catalog.render.theme.build import files_in
from catalog.render.theme.hooks import Hooks
from catalog.render.theme.preview import rebuild_on_change
from catalog.render.writing.build import record_site, write_catalog
from catalog.render.writing.record import read_record
from catalog.render.writing.renderer import Renderer
from catalog.render.writing.writer import Writer
from catalog.settings.config_file import edit_url_from, read_config
from catalog.settings.configure import parse_settings
from catalog.settings.setup import Setup
from catalog.settings.store import with_store
from catalog.support.cache import FOLDER, Cache
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from catalog.support.watching import Follower

log = logging.getLogger("mkdocs.plugins.catalog")


class LogReporter(Reporter):
    def show_warning(self, message: str) -> None:
        log.warning("catalog: %s", message)

    def note(self, message: str) -> None:
        log.info("catalog: %s", message)


class CatalogPlugin(Hooks):  # type: ignore[no-untyped-call]
    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        self._options = options
        return [], []

    def on_config(self, config: MkDocsConfig) -> None:
        """Loads the catalog, and decides whether it is the whole site or a part of it.

        A site with a home page of its own keeps its theme, navigation and search, and the catalog is added as a guest.
        """
        file = Path(config.config_file_path)
        self.is_guest = any(Path(config.docs_dir, name).is_file() for name in ("index.md", "README.md"))
        with _as_plugin_errors():
            # The file is read again, since MkDocs guesses the branch `master` where `edit_uri` is not set.
            written = read_config(file)
            settings = parse_settings(self._options, file, edit_url_from(config.repo_url, written.get("edit_uri")))
            settings = with_store(settings)
            self._setup = Setup(settings, LogReporter(), Cache(FOLDER), file, config.site_name, config.site_url or "")
            self.site = Site.of(pipeline.load_edition(self._setup, home=GUEST_HOME if self.is_guest else HOME))
        super().on_config(config)

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        """Clears away the last build's catalog. With `--dirty`, MkDocs leaves the last build's files in the way."""
        if record := read_record(Path(config.site_dir)):
            for path in record.files:
                Path(config.site_dir, path).unlink(missing_ok=True)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: object) -> None:
        rebuild_on_change(server, Follower(pipeline.files_read(self._setup), log.info))

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        super().on_post_build(config=config)
        folder = Path(config.site_dir)
        hashes = {file.path: hashlib.sha256(file.content).hexdigest() for file in files_in(folder)}
        site = replace(self.site, guides=tuple(self.guides))
        with _as_plugin_errors():
            renderer = Renderer(self.frame, Overrides.read(site.settings.templates))
            written = write_catalog(site, Writer(str(folder), renderer), self._setup)
        record_site(site, folder, hashes | written.hashes)
        log.info("catalog: wrote %s pages, starting at %s", len(written.pages), site.home)


@contextmanager
def _as_plugin_errors() -> Iterator[None]:
    try:
        yield
    except CatalogError as error:
        raise PluginError(str(error)) from error
