"""`catalog update`."""

from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, Inputs, reads_project
from catalog.support.errors import CatalogError


@reads_project
def update(
    options: InputOptions,
    inputs: Inputs = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the steps that would be taken, and take none.")
    ] = False,
    take_over: Annotated[
        bool,
        typer.Option(
            "--take-over", help="Make this run production's, even if its target, warehouse, schemas or projects differ."
        ),
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to build into. Default: site.")] = None,
    audience: Annotated[str, typer.Option(metavar="NAME", help="Build and publish only this audience's site.")] = "",
    publish_to: Annotated[
        str,
        typer.Option(
            metavar="s3://BUCKET/PREFIX",
            help="Publish here instead of at publish.to. Other audiences' sites are then not published.",
        ),
    ] = "",
    cloudfront: Annotated[
        str, typer.Option(metavar="ID", help="Clear this CloudFront distribution's cache after a change.")
    ] = "",
    no_generate: Annotated[
        bool, typer.Option("--no-generate", help="Use the artifacts in target/, and do not have dbt generate its docs.")
    ] = False,
    no_notify: Annotated[bool, typer.Option("--no-notify", help="Send no alerts.")] = False,
    expect_run: Annotated[
        bool | None,
        typer.Option(
            help="Alert if dbt has not run since the last update. Default: alert only if dbt failed to leave results."
        ),
    ] = None,
) -> None:
    """After dbt has run in production, record the run, publish the site and send alerts.

    It has dbt generate its docs, but never builds a model. Put dbt's arguments after `--`. The exit code is 1 if a
    model or a test failed, and 2 if one of this command's own steps failed.
    """
    from catalog.cli.console import say
    from catalog.commands.update import update as run
    from catalog.commands.update.request import Request
    from catalog.settings.flags import Flags
    from catalog.support.aws import parse_s3_url

    if options.generate and no_generate:
        raise CatalogError("Give only one of --generate and --no-generate.")
    setup = options.start(Flags(inputs=inputs or None), runs_dbt=True)
    address = publish_to and str(parse_s3_url(publish_to))
    request = Request(out, audience, address, cloudfront, not no_generate, not no_notify, expect_run, take_over)
    steps = run(setup, request, dry_run=dry_run)
    say("")
    typer.echo(steps.as_text())
    raise typer.Exit(steps.exit_code)
