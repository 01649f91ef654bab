"""`catalog notify`."""

from typing import Annotated

import typer

from catalog.cli.common import Config, History, Inputs, Results, Target, history_place, start
from catalog.support.errors import CatalogError


def notify(
    inputs: Inputs = None,
    history: History = None,
    results: Results = None,
    target: Target = None,
    email_to: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="A recipient. Repeatable.")] = None,
    email_from: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The sender.")] = None,
    site_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the site is, for links. Default: site_url in mkdocs.yml.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the message. Send and record nothing.")] = False,
    config: Config = None,
) -> None:
    """Send what newly broke or recovered to Slack or by e-mail.

    Set CATALOG_SLACK_WEBHOOK_URL for Slack, and CATALOG_SMTP_URL with --email-to for e-mail.
    """
    from catalog.audience.redact import make_publishable
    from catalog.audience.selection import cut
    from catalog.commands.notify import Alerts
    from catalog.commands.notify.channels import SLACK_URL, SMTP_URL, channel_keys, channels
    from catalog.commands.notify.message import as_text
    from catalog.enrich.health import add_health
    from catalog.enrich.history import recordings, with_history
    from catalog.read import read_catalog

    run = start(inputs, config, results=results, history=history)
    settings, reporter, place = run.settings, run.reporter, history_place(run)
    recipients = email_to or settings.notify.email_to
    outlets = [] if dry_run else channels(recipients, email_from or settings.notify.email_from)
    if not outlets and not dry_run:
        raise CatalogError(f"There is nowhere to send alerts. Set {SLACK_URL} or {SMTP_URL}, or pass --dry-run.")
    if not (url := site_url or run.site_url):
        reporter.note("Alerts have no links. Pass --site-url, or set site_url in mkdocs.yml.")

    catalog = read_catalog(run)
    found = list(recordings(catalog, place, reporter, target or settings.health.target))
    catalog = cut(
        add_health(with_history(catalog, found)), settings.select, settings.exclude, settings.selector, reporter
    )
    catalog = make_publishable(catalog, sql=False, compiled_sql=False, reporter=reporter)
    lines: list[str] = []
    errors: list[str] = []
    for recording in found:
        alerts = Alerts(catalog, recording.project.name, recording.archive.place, url, reporter)
        if dry_run:
            lines += map(as_text, alerts.preview(channel_keys(recipients)))
            continue
        recording.archive.save()
        for delivery in alerts.send(outlets):
            if delivery.error:
                errors.append(f"Could not tell {delivery.channel}: {delivery.error}")
            else:
                lines.append(f"Told {delivery.channel}: {delivery.message.subject}.")
    if lines or not errors:
        typer.echo("\n".join(lines) or "Nothing new.")
    if errors:
        raise CatalogError("\n".join([*errors, "The next `catalog notify` will try again."]))
