"""`catalog notify`: alerts about what broke and what recovered."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from catalog import pipeline
from catalog.commands.notify.alerts import NO_NEW_RUN, Alerts
from catalog.commands.notify.channels import SLACK_URL, SMTP_URL, Channel, channel_keys, open_channels
from catalog.commands.notify.ledger import told_channels
from catalog.commands.notify.message import as_text
from catalog.commands.notify.runs import runs_shown
from catalog.commands.notify.unreadable import reading_alerts
from catalog.query.problems import problems
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.wording import counted


@dataclass
class _Round:
    """Goes round the channels, and collects what to print. With no `outlets` it is a dry run."""

    outlets: Sequence[Channel]
    keys: Sequence[str]
    lines: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def tell(self, alerts: Alerts) -> None:
        if not self.outlets:
            self.lines += map(as_text, alerts.preview(self.keys))
        for delivery in alerts.send(self.outlets):
            if delivery.error:
                again = "The next `catalog notify` will try again."
                self.errors.append(f"Could not tell {delivery.channel}: {delivery.error} {again}")
            else:
                self.lines.append(f"Told {delivery.channel}: {delivery.message.subject}.")


def notify_channels(setup: Setup, *, dry_run: bool, expect_run: bool = False) -> tuple[list[str], list[str]]:
    """Sends each project's news, and gives the lines to print and the errors."""
    pipeline.check_history(setup)
    options, reporter = setup.settings.notify, setup.reporter
    outlets = [] if dry_run else open_channels(options.email_to, options.email_from)
    if not outlets and not dry_run:
        raise CatalogError(f"There is nowhere to send alerts. Set {SLACK_URL} or {SMTP_URL}, or pass --dry-run.")
    if not setup.site_url:
        reporter.note("Alerts have no links. Pass --site-url, or set site_url in mkdocs.yml.")
    round_ = _Round(outlets, channel_keys(options.email_to))
    try:
        catalog, histories = pipeline.load_health(setup)
    except CatalogError as error:
        if not expect_run:
            raise
        round_.tell(reading_alerts(setup, has_failed=True))
        return round_.lines, [str(error), *round_.errors]
    if told_channels((readable := reading_alerts(setup, has_failed=False)).place):
        round_.tell(readable)
    edition = pipeline.prepare(catalog, setup, shows_descriptions=False)
    for history in histories:
        name, runs = history.project.name, runs_shown(history, is_generated=setup.generate is not None)
        alerts = Alerts(edition.catalog, name, history.archive.place, edition.url, reporter, runs, expect_run)
        if not alerts.is_new_to(round_.keys):
            advice = "" if expect_run else " Pass --expect-run to be alerted when that happens."
            round_.lines.append(f"{name}: {NO_NEW_RUN}.{advice}")
        if not dry_run:
            history.archive.save()
        round_.tell(alerts)
    if not round_.lines and (standing := problems(edition.catalog)):
        reporter.note(f"Not all is well: the health page lists {counted(len(standing), 'problem')}.")
    return round_.lines, round_.errors
