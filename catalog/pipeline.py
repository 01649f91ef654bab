"""The named steps from artifacts to what one audience may see. Every command starts here."""

from collections.abc import Mapping
from functools import cache, partial

from catalog.audience import audience_named, settings_for
from catalog.audience.edition import Edition
from catalog.audience.links import masked_drawings, relinked
from catalog.audience.masking import TextMasker
from catalog.audience.redact import make_publishable
from catalog.audience.redact.environment import known_and_suspected_secrets, secrets_for, without_secrets
from catalog.audience.redact.project_secrets import without_guessed_secrets
from catalog.audience.selection import cut
from catalog.enrich.health import add_health
from catalog.enrich.health.readers import has_unusual_columns
from catalog.enrich.history import Recording, add_history, recordings, with_history
from catalog.enrich.lineage import add_lineage
from catalog.enrich.outside import add_outside
from catalog.enrich.profiles import add_counts, add_values
from catalog.enrich.usage import add_usage
from catalog.enrich.usage_dashboards import with_dashboards
from catalog.enrich.warehouse import add_reconciliation, add_warehouse
from catalog.model.addresses import HOME
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.usage import OTHER_SCHEMAS
from catalog.read import read_catalog
from catalog.read.collected import read_outside
from catalog.read.connections import connection_of, unlike_production
from catalog.read.inputs.user_dbt import named_target
from catalog.read.inputs.watched import watched_by
from catalog.read.profiles import StoredTable, read_profiles
from catalog.read.store import empty_store_message, is_empty_store
from catalog.read.usage import read_usage
from catalog.settings.setup import Setup
from catalog.settings.store import COLLECTED, in_store, stored_inventory
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.watching import Watched


def read(setup: Setup, *, shows_results: bool = True) -> Catalog:
    """Reads every input into one catalog. Without `shows_results`, overwritten run results give no warning."""
    return read_catalog(setup, shows_results)


def trace(catalog: Catalog, setup: Setup) -> Catalog:
    """Adds column lineage, inherited descriptions, sensitive marks and what was collected.

    This is for commands that have no audience, so only the values of the environment's credentials are masked.
    """
    catalog = add_collected(add_column_lineage(catalog, setup), setup)
    return without_secrets(catalog, secrets_for(catalog))


def add_column_lineage(catalog: Catalog, setup: Setup) -> Catalog:
    return add_lineage(catalog, setup.settings.lineage, setup.cache, setup.reporter, setup.settings.warehouse)


def read_counted(setup: Setup) -> Catalog:
    """Reads every input, with the profiles' counts. Their values are left out until lineage shows which are safe."""
    catalog = read(setup)
    return add_counts(catalog, stored_profiles(catalog, setup))


def stored_profiles(catalog: Catalog, setup: Setup) -> dict[str, StoredTable]:
    """Gives the profiles that were taken from the artifacts' own target and warehouse."""
    target = named_target(setup) or setup.settings.health.target
    return read_profiles(catalog, setup.settings.collected, target, setup.reporter, partial(connection_of, setup))


def open_histories(
    catalog: Catalog, setup: Setup, *, rebuild: bool = False, is_traced: bool = False
) -> list[Recording]:
    """Opens each project's history, with this run added but not yet saved.

    If a profile measured a column's values, lineage is traced here, so that no sensitive column is recorded.
    """
    settings = setup.settings
    withheld = cache(lambda: _withheld(catalog if is_traced else add_column_lineage(catalog, setup), setup))
    other = partial(unlike_production, setup)
    return list(recordings(catalog, settings.history, setup.reporter, settings.health.target, rebuild, withheld, other))


def _withheld(traced: Catalog, setup: Setup) -> Mapping[ColumnRef, str]:
    from catalog.enrich.profiles.rules import ValueRules

    return ValueRules(traced, setup.settings.lineage.sensitive).withheld


def load(setup: Setup, *, record: bool = False) -> Catalog:
    """Gives everything that the artifacts say, and all that follows from it. It is not yet fit to publish.

    Only with `record` is this run added to the history, so that a preview on a laptop leaves no trace in it.
    """
    settings, reporter = setup.settings, setup.reporter
    if record and is_empty_store(settings):
        reporter.warn(empty_store_message(settings))
    catalog = read(setup)
    profiles = stored_profiles(catalog, setup)
    catalog = traced = add_column_lineage(add_counts(catalog, profiles), setup)
    if settings.history:
        withheld = cache(lambda: _withheld(traced, setup))
        other = partial(unlike_production, setup)
        catalog = add_history(catalog, settings.history, reporter, settings.health.target, record, withheld, other)
    catalog = complete(catalog, profiles, setup)
    # Only a build must be told. An answer says so itself, and a review is meant to have other schemas.
    if record and catalog.usage and catalog.usage.is_of_other_schemas:
        reporter.note(OTHER_SCHEMAS)
    return catalog


def complete(catalog: Catalog, profiles: Mapping[str, StoredTable], setup: Setup) -> Catalog:
    """Takes the steps of `load` that follow the history."""
    catalog = add_values(catalog, profiles, setup.settings.lineage.sensitive)
    catalog = add_collected(catalog, setup)
    return add_health(add_inventory(catalog, setup))


def add_collected(catalog: Catalog, setup: Setup) -> Catalog:
    """Joins what `catalog collect` found outside dbt. Health and audiences need it, so it comes before them."""
    settings = setup.settings
    catalog = add_outside(catalog, read_outside(settings, setup.reporter), setup)
    return with_dashboards(add_usage(catalog, read_usage(settings.collected), settings.warehouse))


def add_inventory(catalog: Catalog, setup: Setup) -> Catalog:
    """Gives each table its place in the warehouse, and finds where the warehouse differs."""
    catalog = add_warehouse(catalog, setup.settings.warehouse, setup.reporter)
    path = setup.settings.inventory
    return add_reconciliation(catalog, path, setup.reporter, is_stored=path == stored_inventory(setup.settings.store))


def compare_with_inventory(traced: Catalog, setup: Setup) -> Catalog:
    """Adds the inventory to what `trace` gave, and masks the names that it brings in."""
    return without_secrets(add_inventory(traced, setup), secrets_for(traced))


def load_lineage(setup: Setup) -> Catalog:
    """Gives the catalog with its lineage alone, for questions about what depends on what."""
    return trace(read(setup, shows_results=False), setup)


def load_health(setup: Setup) -> tuple[Catalog, list[Recording]]:
    """Gives the catalog with its health alone, and the histories that it was judged by."""
    catalog = read_counted(setup)
    histories = open_histories(catalog, setup)
    catalog = with_history(catalog, histories)
    if has_unusual_columns(catalog):
        catalog = add_column_lineage(catalog, setup)
    catalog = add_collected(catalog, setup)
    if setup.settings.inventory:
        catalog = add_inventory(catalog, setup)
    return add_health(catalog), histories


def prepare(
    catalog: Catalog, setup: Setup, audience: str = "", *, home: str = HOME, shows_descriptions: bool = True
) -> Edition:
    """Selects what an audience sees and redacts it, before any output is made, so that none can leak the rest."""
    chosen = audience_named(setup.settings, audience)
    settings, reporter = settings_for(setup.settings, chosen), setup.reporter
    visible, hidden_names = cut(
        without_guessed_secrets(catalog) if settings.compiled_sql else catalog,
        settings.select,
        settings.exclude,
        settings.selector,
        reporter,
        chosen,
        excluded_by=setup.replaced_selector,
    )
    masker = TextMasker(known_and_suspected_secrets(catalog, reporter), hidden_names)
    only_maskable = bool(chosen and hidden_names and not chosen.images)
    visible = without_secrets(visible, masker.secrets)
    linked, images = visible, dict[str, bytes]()
    if shows_descriptions:
        linked, images = relinked(visible, catalog, home, reporter, only_maskable=only_maskable)
    title = setup.site_name or ", ".join(visible.projects)
    url = (chosen.url if chosen else setup.site_url).rstrip("/")
    return Edition(
        catalog=make_publishable(linked, settings.sql, settings.compiled_sql, reporter, settings.profile_values),
        settings=replace(settings, edit_url=masker.mask(settings.edit_url, "secrets only")),
        title=masker.mask(chosen.title or f"{title}: {audience}" if chosen else title, "secrets only"),
        url=url and masker.mask(f"{url}/", "secrets only"),
        home=home,
        audience=audience,
        images=masked_drawings(images, masker),
        masker=masker,
    )


def load_edition(setup: Setup, audience: str = "", *, home: str = HOME) -> Edition:
    """Runs every step, for one audience."""
    check_audience(setup, audience)
    return prepare(load(setup), setup, audience, home=home)


def check_audience(setup: Setup, name: str) -> None:
    """Refuses an unknown audience, before any slow step."""
    audience_named(setup.settings, name)


def check_history(setup: Setup) -> None:
    """Refuses to go on without a history, before any slow step."""
    if not setup.settings.history:
        raise CatalogError("No history is named. Pass --history or --store with a folder or s3://BUCKET/PREFIX.")


def check_store(setup: Setup) -> None:
    """Refuses an empty store, for a command whose answer could be that nothing uses a table."""
    settings = setup.settings
    if in_store(settings.store, COLLECTED) in settings.collected and is_empty_store(settings):
        raise CatalogError(f'{empty_store_message(settings)} To go on without it, pass --store "".')


def files_read(setup: Setup) -> Watched:
    """Lists what the steps read on this machine, for a preview to follow."""
    return watched_by(setup)
