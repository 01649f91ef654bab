"""`catalog notify`: alerts about what broke and what recovered."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from catalog import pipeline
from catalog.commands.notify.alerts import NO_NEW_RUN, Alerts
from catalog.commands.notify.channels import SLACK_URL, SMTP_URL, channel_keys, open_channels
from catalog.commands.notify.message import as_text
from catalog.commands.notify.removed import removed_checks
from catalog.commands.notify.routes import Recipients, main_subscription
from catalog.commands.notify.runs import runs_shown
from catalog.commands.notify.state import known_channels
from catalog.commands.notify.unreadable import reading_alerts
from catalog.enrich.history import Recording
from catalog.model.catalog import Catalog
from catalog.query.problems import problems
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.wording import counted


@dataclass
class _Dispatch:
    """Sends alerts to every channel, and collects what to print."""

    recipients: Recipients
    lines: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        return list(self.recipients.subscriptions)

    def send(self, alerts: Alerts) -> None:
        recipients = self.recipients
        alerts = replace(
            alerts, subscriptions=recipients.subscriptions, main_subscription=main_subscription(recipients.options)
        )
        for message, keys in alerts.preview(self.keys).items() if recipients.is_dry else ():
            names = dict.fromkeys(recipients.names.get(key, "the main channels") for key in keys)
            self.lines.append((f"To {', '.join(names)}:\n" if recipients.names else "") + as_text(message))
        for delivery in alerts.send(list(recipients.channels.values())):
            if delivery.error:
                again = "The next `catalog notify` will try again."
                self.errors.append(f"Could not send the alert to {delivery.channel}: {delivery.error} {again}")
            else:
                self.lines.append(f"Sent to {delivery.channel}: {delivery.message.subject}.")


def notify_channels(
    setup: Setup,
    *,
    dry_run: bool,
    expect_run: bool = False,
    load: Callable[[Setup], tuple[Catalog, list[Recording]]] = pipeline.load_health,
) -> tuple[list[str], list[str]]:
    """Sends each project's alerts, and gives the lines to print and the errors. `load` gives the catalog."""
    pipeline.check_history(setup)
    options, reporter = setup.settings.notify, setup.reporter
    has_routes = bool(options.routes or options.dashboard_owners)
    main_channels = [] if dry_run else open_channels(options.email_to, options.email_from, has_routes=has_routes)
    if not (main_channels or has_routes or dry_run):
        raise CatalogError(f"There is nowhere to send alerts. Set {SLACK_URL} or {SMTP_URL}, or pass --dry-run.")
    if not setup.site_url:
        reporter.note("Alerts have no links. Pass --site-url, or set site_url in mkdocs.yml.")
    recipients = Recipients(options, dry_run)
    recipients.add_main(main_channels, channel_keys(options.email_to))
    if has_routes and not recipients.subscriptions:
        reporter.note(f"An alert that matches no route is not sent. To get all, set {SLACK_URL} or notify.email_to.")
    recipients.add_routes_for_the_run()
    dispatch = _Dispatch(recipients)
    try:
        catalog, histories = load(setup)
    except CatalogError as error:
        if not expect_run:
            raise
        dispatch.send(reading_alerts(setup, has_failed=True))
        return dispatch.lines, [str(error), *recipients.errors, *dispatch.errors]
    if known_channels((readable := reading_alerts(setup, has_failed=False)).place):
        dispatch.send(readable)
    edition = pipeline.prepare(catalog, setup, shows_descriptions=False)
    recipients.add_routes(catalog, reporter)
    if options.dashboard_owners:
        recipients.add_dashboard_owners(edition.catalog, reporter)
    for history in histories:
        name, runs = history.project.name, runs_shown(history, is_generated=history.project.is_generated)
        alerts = Alerts(edition.catalog, name, history.archive.place, edition.url, reporter, runs, expect_run)
        removed = tuple(removed_checks(catalog, history))
        alerts = replace(alerts, old_hours=setup.settings.health.old_after_hours, others=removed)
        if not alerts.is_new_to(dispatch.keys):
            advice = "" if expect_run else " Pass --expect-run to be alerted when that happens."
            dispatch.lines.append(f"{name}: {NO_NEW_RUN}.{advice}")
        if not dry_run:
            history.archive.save()
        dispatch.send(alerts)
    if not dispatch.lines and (current := problems(edition.catalog)):
        reporter.note(f"There is no new alert, but the health page lists {counted(len(current), 'problem')}.")
    return dispatch.lines, [*dict.fromkeys(recipients.errors), *dispatch.errors]
