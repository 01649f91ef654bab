"""Keeps a laptop's or a pull request's run from replacing production."""

from collections.abc import Sequence
from contextlib import suppress

from catalog.commands.publish.folder import Folder
from catalog.commands.publish.function.config import PUBLISH_RECORD
from catalog.commands.publish.record import Production, PublishRecord, decode_record
from catalog.commands.update.artifacts import Input, Run
from catalog.commands.update.sites import SitePlan
from catalog.enrich.history.targets import has_production_history, production_builds_elsewhere
from catalog.model.addresses import segment
from catalog.model.origin import (
    Origin,
    differing_settings,
    is_named_for_development,
    is_named_for_production,
    main_schema,
)
from catalog.read.store import is_empty_store
from catalog.settings import Settings
from catalog.support import aws, frozen
from catalog.support.errors import CatalogError
from catalog.support.place import Place, open_place

_OTHER_SCHEMAS = "most of its models are in other schemas, such as {}"


def objection(inputs: Sequence[Input], sites: Sequence[SitePlan], settings: Settings) -> str:
    """Says why these artifacts may not replace production's. It is empty if they may."""
    records: list[PublishRecord | None] = []
    for site in sites:
        # A site that cannot be reached must not hold back the history and the alerts. Its publish checks again.
        with suppress(CatalogError):
            records += [_publish_record(site)] if site.address else []
    published = [record.production for record in records if record and record.production]
    if settings.store and any(one.has_store for one in published) and is_empty_store(settings):
        return (
            f"The store {settings.store} is empty, but the published site was built with one. "
            "Check its name. If it is meant to be new, pass --take-over once."
        )
    # Before the first publish, a history may hold nothing but someone's try with `catalog build`.
    is_first_night = bool(records) and not any(records)
    asks_history = bool(settings.store) and not is_first_night
    return _objection(inputs, published, settings, asks_history=asks_history) or _objection_to_first_run(
        inputs, settings, is_first_publish=bool(records) and not published
    )


def _objection_to_first_run(inputs: Sequence[Input], settings: Settings, *, is_first_publish: bool) -> str:
    """Keeps a try on a development target from defining production for others. A store in a folder may have any.

    `dbt init` names a profile's only target `dev`, so the name counts only beside one that is named for production.
    """
    for one in inputs:
        if one.run and (is_first_publish or (aws.is_s3_url(settings.store) and not one.baseline)):
            target = one.run.logged_target or one.run.origin.target or ""
            production = next(filter(is_named_for_production, one.run.profile_targets), "")
            if production and is_named_for_development(target):
                return (
                    f"This run of {one.run.origin.project} is not production's: its target is `{target}`, and the "
                    f"first update defines production. Set DBT_TARGET to `{production}`, and run dbt and "
                    f"`catalog update` again. If `{target}` really is production, pass --take-over once."
                )
    return ""


def objection_of_baseline(inputs: Sequence[Input], settings: Settings) -> str:
    """Checks against the baselines alone, just before they are replaced."""
    return _objection(inputs, (), settings)


def objection_of_site(inputs: Sequence[Input], site: SitePlan, settings: Settings) -> str:
    """Checks against one published site, just before it is replaced. Raises CatalogError if that cannot be read."""
    record = _publish_record(site)
    return _objection(inputs, [record.production], settings) if record and record.production else ""


def _objection(
    inputs: Sequence[Input], published: Sequence[Production], settings: Settings, *, asks_history: bool = False
) -> str:
    for one in inputs:
        if not (run := one.run):
            continue
        known = [origin for site in published for origin in site.origins if origin.project == run.origin.project]
        known += [one.baseline.origin] if one.baseline else []
        differences = [_difference(run, production, settings) for production in known]
        if not known and asks_history:
            differences = [_difference_from_history(run, settings)]
        if difference := next(filter(None, differences), ""):
            named = next((f", `{origin.target}`" for origin in known if origin.target), "")
            return (
                f"This run of {run.origin.project} is not production's: {difference}. "
                f"To update the catalog, run dbt on production's target{named}. "
                "Pass --take-over only if this run is to replace production from now on."
            )
    return ""


def origin_to_keep(one: Input, *, take_over: bool) -> Origin | None:
    """Gives the origin that later runs are checked against. What this run does not know is kept from the last."""
    if not one.run:
        return one.baseline.origin if one.baseline else None
    if not one.baseline or take_over:
        return one.run.origin
    new, old = one.run.origin, one.baseline.origin
    knows_target = new.target or (one.run.has_built and old.target is None)
    return frozen.replace(
        new,
        target=new.target if knows_target else old.target,
        ran_at=max(new.ran_at, old.ran_at),
        connection=new.connection or old.connection,
    )


def _difference(run: Run, production: Origin, settings: Settings) -> str:
    target = run.origin.target
    if not run.origin.shares_schemas_with(production):
        return _OTHER_SCHEMAS.format(main_schema(run.schemas))
    if changed := differing_settings(run.origin.connection, production.connection):
        return f"dbt connects to another warehouse, with a different {' and '.join(changed)} in its profile"
    if production.connection and run.needs_connection and not run.origin.connection:
        return "dbt could not be asked which warehouse it connects to, which needs the dbt project as the input"
    if production.target is None:
        return _unknown_target(run, settings)
    if target and target != production.target:
        named = f"is `{production.target}`" if production.target else "has no name"
        return f"its target is `{target}`, and production's {named}"
    # A freshness check can never name its target. `health.target` says that unnamed builds are production's too.
    if not target and production.target and run.has_built and not settings.health.target:
        return f"it names no target, and production's is `{production.target}`"
    return ""


def _difference_from_history(run: Run, settings: Settings) -> str:
    """Checks against the history alone, for a store that has past runs but no baseline yet."""
    if not settings.history or not has_production_history(_histories(run, settings), settings.health.target):
        return ""
    if production_builds_elsewhere(_histories(run, settings), run.schemas):
        return _OTHER_SCHEMAS.format(main_schema(run.schemas))
    return _unknown_target(run, settings)


def _unknown_target(run: Run, settings: Settings) -> str:
    """Where production's target is not stored, the history still has a folder for each target that it has seen."""
    target = run.origin.target
    if not target or not settings.history or settings.health.target not in ("", target):
        return ""
    known = _histories(run, settings).folders()
    is_unknown = known and segment(target) not in known
    return f"its target is `{target}`, and the history has only {', '.join(known)}" if is_unknown else ""


def _histories(run: Run, settings: Settings) -> Place:
    return open_place(settings.history).inside(segment(run.origin.project))


def _publish_record(site: SitePlan) -> PublishRecord | None:
    assert site.address
    folder = Folder(aws.client("s3"), site.address)
    stored = folder.bucket.inspect(PUBLISH_RECORD)
    return decode_record(stored.content, folder.url(PUBLISH_RECORD)) if stored else None
