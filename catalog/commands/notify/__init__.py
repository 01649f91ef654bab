"""`catalog notify`: alerts about what broke and what recovered."""

from catalog import pipeline
from catalog.commands.notify.alerts import Alerts
from catalog.commands.notify.channels import SLACK_URL, SMTP_URL, channel_keys, open_channels
from catalog.commands.notify.message import as_text
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError


def notify_channels(setup: Setup, *, dry_run: bool) -> tuple[list[str], list[str]]:
    """Sends each project's news, and gives a line for each message that went and for each that could not."""
    pipeline.check_history(setup)
    options, reporter = setup.settings.notify, setup.reporter
    outlets = [] if dry_run else open_channels(options.email_to, options.email_from)
    if not outlets and not dry_run:
        raise CatalogError(f"There is nowhere to send alerts. Set {SLACK_URL} or {SMTP_URL}, or pass --dry-run.")
    if not setup.site_url:
        reporter.note("Alerts have no links. Pass --site-url, or set site_url in mkdocs.yml.")
    catalog, histories = pipeline.load_health(setup)
    edition = pipeline.prepare(catalog, setup, shows_descriptions=False)
    lines: list[str] = []
    errors: list[str] = []
    for history in histories:
        alerts = Alerts(edition.catalog, history.project.name, history.archive.place, edition.url, reporter)
        if dry_run:
            lines += map(as_text, alerts.preview(channel_keys(options.email_to)))
            continue
        history.archive.save()
        for delivery in alerts.send(outlets):
            if delivery.error:
                errors.append(f"Could not tell {delivery.channel}: {delivery.error}")
            else:
                lines.append(f"Told {delivery.channel}: {delivery.message.subject}.")
    return lines, errors
