"""Run MkDocs in a scratch folder, for the theme's files, the hand-written pages and the frame."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mkdocs.commands.build import build
from mkdocs.config.defaults import MkDocsConfig

from catalog.query.search.pages import Guide
from catalog.render.output import File
from catalog.render.site import Site
from catalog.render.theme.frame import Frame
from catalog.render.theme.hooks import Hooks
from catalog.settings.config_file import PLUGIN, plugins_of, read_config
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen
from catalog.support.reporter import Reporter

_REPLACED_PLUGINS = (PLUGIN, "search")
_ANCHOR_HOLDERS = ("x-", "_", ".")


class BuiltTheme(Frozen, frozen=True):
    frame: Frame
    files: tuple[File, ...]
    guides: tuple[Guide, ...]


def build_theme(site: Site, setup: Setup, out: Path | None) -> BuiltTheme:
    with tempfile.TemporaryDirectory(prefix="catalog-") as scratch, _warnings_to(setup.reporter) as errors:
        config = _config(site, setup.config_file, Path(scratch))
        if out and out.resolve().is_relative_to(Path(config.docs_dir).resolve()):
            raise CatalogError(
                f"Will not build into {out}: the next build would take it for hand-written pages in {config.docs_dir}. "
                f"Choose another folder with --out, or set another docs_dir in {setup.config_file}."
            )
        hooks = config.plugins[PLUGIN] = Hooks()
        hooks.site, hooks.has_other_inputs = site, setup.has_other_inputs
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        except Exception as error:
            # The user's own hooks, plugins and theme run in here, and may raise anything.
            if not setup.config_file or isinstance(error, CatalogError) or getattr(error, "errno", None):
                raise
            is_encoding = isinstance(error, UnicodeDecodeError)
            fix = "Save that file as UTF-8." if is_encoding else "Check its pages, theme, plugins and hooks."
            cause = errors[-1] if errors else f"{type(error).__name__}: {error}"
            raise CatalogError(f"{setup.config_file}: MkDocs stopped. {cause.rstrip('.')}. {fix}") from error
        finally:
            config.plugins.on_shutdown()
        return BuiltTheme(hooks.frame, tuple(files_in(Path(config.site_dir))), tuple(hooks.guides))


def with_guides(site: Site, setup: Setup) -> Site:
    """Adds the hand-written pages that a build would publish, for a command that builds nothing."""
    return replace(site, guides=build_theme(site, setup, None).guides) if setup.config_file else site


def files_in(folder: Path) -> Iterator[File]:
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not relative.parts[0].startswith("."):
            yield File(relative.as_posix(), path.read_bytes())


def _config(site: Site, file: Path | None, scratch: Path) -> MkDocsConfig:
    config = MkDocsConfig(str(file.resolve() if file else scratch / "mkdocs.yml"))
    options = {key: value for key, value in (read_config(file, config) if file else {}).items() if value is not None}
    plugins = {
        name: own or {} for name, own in plugins_of(options).items() if name.split("/")[-1] not in _REPLACED_PLUGINS
    }
    options |= {"site_name": site.title, "site_dir": str(scratch / "site"), "plugins": plugins, "strict": False}
    options.setdefault("theme", "material")
    if isinstance(options["theme"], dict):
        options["theme"].setdefault("name", "material")
    if "docs_dir" not in options and not (file and (file.parent / "docs").is_dir()):
        options["docs_dir"] = str(scratch / "docs")
        (scratch / "docs").mkdir()
    config.load_dict(options)
    errors, _ = config.validate()
    if errors:
        raise CatalogError(f"{file}: `{errors[0][0]}`: {str(errors[0][1]).rstrip('.')}. Correct that option.")
    others = map(str, options.keys() - dict(MkDocsConfig._schema).keys())
    if unknown := sorted(key for key in others if not key.startswith(_ANCHOR_HOLDERS)):
        raise CatalogError(
            f"{file}: MkDocs has no option `{unknown[0]}`. Check its spelling; the catalog's own go under `- catalog:`."
        )
    return config


@contextmanager
def _warnings_to(reporter: Reporter) -> Iterator[list[str]]:
    """Gives the errors that MkDocs logs before it stops, which name the page."""
    errors: list[str] = []

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            (errors.append if record.levelno >= logging.ERROR else reporter.warn)(record.getMessage())

    logger, handler = logging.getLogger("mkdocs"), Forward(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield errors
    finally:
        logger.removeHandler(handler)
