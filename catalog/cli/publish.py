"""`catalog publish`."""

from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import Config, Store, start
from catalog.support.errors import CatalogError


def publish(
    destination: Annotated[
        str | None,
        typer.Argument(
            metavar="s3://BUCKET/PREFIX", help="Where to upload the site. Default: publish.to in mkdocs.yml."
        ),
    ] = None,
    site: Annotated[Path, typer.Option(metavar="DIR", help="The folder that `catalog build` made.")] = Path("site"),
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the uploads and deletions, and change nothing.")
    ] = False,
    preview: Annotated[
        str | None, typer.Option(metavar="NAME", help="Publish a preview, at PREFIX-previews/NAME.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Delete the published site instead of uploading.")] = False,
    cloudfront: Annotated[
        str, typer.Option(metavar="ID", help="Clear this CloudFront distribution's cache after a change.")
    ] = "",
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Overwrite another catalog, or files that this tool did not upload.")
    ] = False,
    wait: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, help="How long to wait if another publish is running.")
    ] = 300,
    config: Config = None,
    store: Store = None,
    lambda_name: Annotated[
        str | None,
        typer.Option(
            "--lambda",
            metavar="NAME",
            help="Also serve the site from a Lambda URL, in a CloudFormation stack of this name.",
        ),
    ] = None,
    oidc_issuer: Annotated[
        str,
        typer.Option("--oidc-issuer", metavar="URL", help="Have readers sign in through this OpenID Connect provider."),
    ] = "",
    oidc_client_id: Annotated[
        str,
        typer.Option(
            "--oidc-client-id",
            metavar="ID",
            help="The application's id at the provider. Put its secret in CATALOG_OIDC_CLIENT_SECRET.",
        ),
    ] = "",
    allow: Annotated[
        list[str] | None,
        typer.Option("--allow", metavar="WHO", help="A domain or an e-mail address that may sign in. Repeatable."),
    ] = None,
    trust_unverified_email: Annotated[
        bool,
        typer.Option("--trust-unverified-email", help="Accept e-mail addresses that the provider has not verified."),
    ] = False,
    password: Annotated[
        bool, typer.Option("--password", help="Have readers sign in with the password in CATALOG_PASSWORD.")
    ] = False,
    iam: Annotated[bool, typer.Option("--iam", help="Accept only requests signed with AWS credentials.")] = False,
    public: Annotated[bool, typer.Option("--public", help="Let anyone on the internet read the site.")] = False,
    served_at: Annotated[
        str,
        typer.Option(
            "--served-at",
            metavar="URL",
            help="The address that readers use, if a proxy or CloudFront is in front of the Lambda URL.",
        ),
    ] = "",
    kms_key: Annotated[
        str,
        typer.Option(
            "--kms-key", metavar="ARN", help="The KMS key that encrypts the bucket, if it is a key of your own."
        ),
    ] = "",
    print_template: Annotated[
        bool, typer.Option("--print-template", help="Print the CloudFormation template and change nothing.")
    ] = False,
) -> None:
    """Upload a built site to S3, and optionally put it behind a sign-in."""
    from catalog.commands.publish.command import publish_site, remove_site
    from catalog.commands.publish.destinations import destination_of, refuse_private_files
    from catalog.commands.publish.folder import Folder
    from catalog.commands.publish.local_site import open_site
    from catalog.commands.publish.server import ServerOptions, check_name, define_server
    from catalog.commands.publish.sync import Publisher, preview_address
    from catalog.commands.publish.template import render_template
    from catalog.render.writing.record import read_record
    from catalog.settings.flags import Flags
    from catalog.support import aws
    from catalog.support.frozen import replace

    setup = start(config, Flags(store=store), no_cache=True)
    settings = setup.settings.publish
    if destination is None:
        built = read_record(site)
        settings = destination_of(setup.settings, built.audience if built else "")
        if not (destination := settings.to):
            raise CatalogError("There is nowhere to publish. Give s3://BUCKET/PREFIX, or set publish.to in mkdocs.yml.")
    settings = replace(settings, cloudfront=cloudfront or settings.cloudfront)
    address = aws.parse_s3_url(destination)
    if preview is not None:
        address = preview_address(address, preview)
    if not remove:
        refuse_private_files(address, setup.settings)
    options = ServerOptions(
        password=password,
        iam=iam,
        public=public,
        oidc_issuer=oidc_issuer,
        oidc_client_id=oidc_client_id,
        allow=allow or (),
        trust_unverified_email=trust_unverified_email,
        served_at=served_at,
        kms_key=kms_key,
    )
    if lambda_name is None and (print_template or options != ServerOptions()):
        raise CatalogError("The options for sign-in and the template apply to a Lambda URL. Add --lambda NAME.")
    if remove and print_template:
        raise CatalogError("--remove and --print-template cannot be used together.")
    name = None if lambda_name is None else check_name(lambda_name)
    server = define_server(name, address, options) if name and not remove else None
    if server and print_template:
        typer.echo(render_template(server), nl=False)
        return

    local_site = None if remove else open_site(site)
    publisher = Publisher(Folder(aws.client("s3"), address), setup.reporter, settings, take_over, wait)
    if local_site:
        lines = publish_site(publisher, local_site, server, dry_run=dry_run)
    else:
        lines = remove_site(publisher, name, dry_run=dry_run)
    for line in lines:
        typer.echo(line)
