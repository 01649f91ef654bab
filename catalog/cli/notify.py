"""`catalog notify`."""

from typing import Annotated

import typer

from catalog.cli.common import InputOptions, Inputs, reads_project
from catalog.support.errors import CatalogError


@reads_project
def notify(
    options: InputOptions,
    inputs: Inputs = None,
    email_to: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Send e-mail to this address. Repeatable.")
    ] = None,
    email_from: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="The address that e-mail comes from.")
    ] = None,
    site_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The site's address, for the links in alerts. Default: site_url in mkdocs.yml."
        ),
    ] = None,
    expect_run: Annotated[
        bool, typer.Option("--expect-run", help="Alert if dbt left no new results. Use it in a scheduled job.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the alerts, and do not send or record them.")
    ] = False,
) -> None:
    """Send alerts about new failures, changes and recoveries, to Slack or by e-mail.

    Set CATALOG_SLACK_WEBHOOK_URL for Slack, and CATALOG_SMTP_URL with --email-to for e-mail.
    """
    from dataclasses import replace

    from catalog.commands.notify import notify_channels
    from catalog.settings.flags import Flags

    flags = Flags(inputs=inputs or None, email_to=email_to, email_from=email_from or None, sql=False)
    setup = options.start(flags)
    setup = replace(setup, site_url=site_url or setup.site_url)
    lines, errors = notify_channels(setup, dry_run=dry_run, expect_run=expect_run)
    if lines or not errors:
        typer.echo("\n".join(lines) or "Nothing new.")
    if errors:
        raise CatalogError("\n".join(errors))
