"""Build one site into its folder."""

from dataclasses import replace
from pathlib import Path

from catalog.model.addresses import segment
from catalog.model.origin import digested
from catalog.render.site import Site
from catalog.render.templating import TEMPLATES, Overrides
from catalog.render.theme.build import build_theme
from catalog.render.writing.outputs import tasks_of
from catalog.render.writing.parallel import write_all
from catalog.render.writing.record import FORMAT, SiteRecord, read_record, write_record
from catalog.render.writing.renderer import Renderer
from catalog.render.writing.staging import staged
from catalog.render.writing.writer import Writer, Written
from catalog.settings.setup import Setup
from catalog.support.cache import code_fingerprint, fingerprint, source_fingerprint
from catalog.support.errors import CatalogError


def build_site(site: Site, out: Path, setup: Setup) -> Written:
    setup.reporter.progress("Preparing the theme")
    theme = build_theme(site, setup, out)
    site = replace(site, guides=theme.guides)
    templates = site.settings.templates
    sources = source_fingerprint(TEMPLATES, *([Path(templates)] if templates else []))
    cache_name = f"site-{segment(site.audience or 'all')}"
    with staged(out, setup.reporter) as folder:
        last = read_record(out)
        writer = Writer(
            str(folder),
            Renderer(theme.frame, Overrides.read(templates)),
            version=fingerprint((code_fingerprint(), sources, theme.frame)),
            last_folder=str(out),
            last_hashes=last.files if last else {},
            last=setup.cache.load(cache_name, Written) or Written(),
        )
        written = writer.write(theme.files)
        written.add(write_catalog(site, writer, setup))
        record_site(site, folder, written.hashes)
    setup.cache.save(cache_name, written)
    return written


def write_catalog(site: Site, writer: Writer, setup: Setup) -> Written:
    """Writes every file but the theme's and the hand-written pages."""
    try:
        written = write_all(site, tasks_of(site), writer, setup.reporter)
    except FileExistsError as error:
        raise path_is_taken(Path(error.filename).relative_to(writer.folder).as_posix()) from error
    for warning in sorted(written.warnings):
        setup.reporter.warn(warning)
    return written


def path_is_taken(path: str) -> CatalogError:
    return CatalogError(
        f"A file in docs_dir would become {path}, which is one of the catalog's own files. Rename or move it."
    )


def record_site(site: Site, folder: Path, hashes: dict[str, str]) -> None:
    projects = site.catalog.projects
    schemas = {name: digested(site.catalog.model_schemas(name)) for name in projects}
    write_record(folder, SiteRecord(FORMAT, tuple(sorted(projects)), site.audience, hashes, schemas))
