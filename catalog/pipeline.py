"""From artifacts to what one audience may see. Every command starts here."""

from catalog.audience.links import BrokenLink, Linker
from catalog.audience.redact import make_publishable
from catalog.audience.selection import cut, mask_for
from catalog.enrich.health import add_health
from catalog.enrich.history import add_history
from catalog.enrich.lineage import add_lineage
from catalog.enrich.warehouse import add_reconciliation, add_warehouse
from catalog.model.addresses import HOME
from catalog.model.catalog import Catalog
from catalog.read import read_catalog
from catalog.render.output import Site
from catalog.settings import Settings
from catalog.settings.audiences import Audience
from catalog.settings.setup import Run
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace


def load(run: Run, record: bool = False) -> Catalog:
    """Everything that the artifacts say, and all that follows from it. It is not yet fit to publish.

    Only with `record` is this run added to the history, so that a preview on a laptop leaves no trace in it.
    """
    settings, reporter = run.settings, run.reporter
    catalog = read_catalog(run)
    if settings.history:
        catalog = add_history(catalog, settings.history, reporter, settings.health.target, record)
    catalog = add_lineage(catalog, settings.lineage, run.cache, reporter)
    catalog = add_warehouse(catalog, settings.warehouse, reporter)
    catalog = add_reconciliation(catalog, settings.inventory, reporter)
    return add_health(catalog)


def prepare(catalog: Catalog, run: Run, audience: str = "", home: str = HOME) -> Site:
    """Cut the catalog before anything is rendered, so that no output can leak what was cut."""
    chosen = check_audience(run, audience)
    settings = _settings_for(run.settings, chosen)
    visible = cut(catalog, settings.select, settings.exclude, settings.selector, run.reporter, chosen)
    linker = Linker(visible, home)
    linked = linker.relinked()
    whole = Linker(catalog)
    for link in linker.broken:
        # A link to something that is hidden is not broken.
        if "#!/" not in link.url or whole.route(link.url)[1]:
            run.reporter.warn(_broken_link_message(link))
    published = make_publishable(linked, settings.sql, settings.compiled_sql, run.reporter)
    title = run.site_name or ", ".join(visible.projects)
    if chosen:
        title = chosen.title or f"{title}: {audience}"
    url = (chosen.url if chosen else run.site_url).rstrip("/")
    return Site(published, settings, title, url and f"{url}/", home, audience, linker.files, mask_for(catalog, visible))


def check_audience(run: Run, name: str) -> Audience | None:
    audiences = run.settings.audiences
    if name and name not in audiences:
        known = f"Choose one of: {', '.join(audiences)}." if audiences else "Define it under `audiences` in mkdocs.yml."
        raise CatalogError(f"There is no audience `{name}`. {known}")
    return audiences.get(name)


def _settings_for(settings: Settings, audience: Audience | None) -> Settings:
    if audience is None:
        return settings
    exports = replace(settings.exports, locale=audience.locale or settings.exports.locale)
    return replace(settings, sql=settings.sql and audience.sql, exports=exports)


def _broken_link_message(link: BrokenLink) -> str:
    place = ", column ".join(filter(None, (link.node_id, link.column))) or "The overview"
    return f"{place}: the description links to {link.url}, but {link.cause}."
