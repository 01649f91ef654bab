"""What `catalog publish` does, from the checks to the lines that it prints."""

from collections.abc import Iterator
from dataclasses import replace

from catalog.commands.publish.folder import Folder
from catalog.commands.publish.function.config import CALLBACK_PATH
from catalog.commands.publish.local_site import LocalSite
from catalog.commands.publish.parameters import delete_secrets, secrets_to_store, store_secrets
from catalog.commands.publish.plan import Plan
from catalog.commands.publish.server import Server, secrets_path
from catalog.commands.publish.stack import Stack
from catalog.commands.publish.sync import Publisher
from catalog.commands.publish.template import render_template
from catalog.support.aws import aws_errors


def publish_site(publisher: Publisher, site: LocalSite, server: Server | None, *, dry_run: bool) -> Iterator[str]:
    if server is None:
        yield from _sync(publisher, site, dry_run=dry_run)
        return
    stack = Stack(server.name, publisher.reporter)
    state = stack.claim(server.address, take_over=publisher.take_over)
    secrets = secrets_to_store(server.config)
    if dry_run:
        yield from _sync(publisher, site, dry_run=True)
        yield from (f"Would store the secret {name} in SSM." for name in secrets)
        yield f"Would {'update' if state else 'create'} the stack {server.name} (sign-in: {server.config.sign_in})."
    elif state and server.config.sign_in != "public":
        # Readers who are about to lose access must not see the new files.
        publisher.plan(site)
        lines = _deploy(stack, server, secrets, publisher.folder)
        yield from _sync(publisher, site, dry_run=False)
        yield from lines
    else:
        yield from _sync(publisher, site, dry_run=False)
        yield from _deploy(stack, server, secrets, publisher.folder)


def remove_site(publisher: Publisher, stack_name: str | None, *, dry_run: bool) -> Iterator[str]:
    if stack_name:
        stack = Stack(stack_name, publisher.reporter)
        if stack.claim(publisher.folder.address, take_over=False):
            if not dry_run:
                stack.delete()
                delete_secrets(secrets_path(stack_name))
            yield f"{'Would delete' if dry_run else 'Deleted'} the stack {stack_name} and its secrets."
    yield from _sync(publisher, None, dry_run=dry_run)


def _sync(publisher: Publisher, site: LocalSite | None, *, dry_run: bool) -> Iterator[str]:
    plan = publisher.plan(site) if dry_run else publisher.sync(site)
    if dry_run:
        overwritten = set(plan.overwritten)
        yield from (f"{'overwrite' if path in overwritten else 'upload'} {path}" for path in plan.uploads)
        yield from (f"delete {path}" for path in plan.deletions)
    yield _summary(plan, str(publisher.folder.address), is_removal=site is None, dry_run=dry_run)
    if publisher.settings.cloudfront and not plan.is_empty:
        yield f"{'Would invalidate' if dry_run else 'Invalidated'} CloudFront {publisher.settings.cloudfront}."


def _summary(plan: Plan, address: str, *, is_removal: bool, dry_run: bool) -> str:
    uploads, deletions = len(plan.uploads), len(plan.deletions)
    if is_removal and plan.is_empty:
        return f"Nothing to remove: no catalog is published at {address}."
    if is_removal:
        return (
            f"Would remove {address}: {deletions} to delete." if dry_run else f"Removed {address}: {deletions} deleted."
        )
    if dry_run:
        return f"Would publish to {address}: {uploads} to upload, {deletions} to delete, {plan.unchanged} unchanged."
    return f"Published to {address}: {uploads} uploaded, {deletions} deleted, {plan.unchanged} unchanged."


def _deploy(stack: Stack, server: Server, secrets: dict[str, str], folder: Folder) -> list[str]:
    server = replace(server, config=server.config._replace(bucket_region=_bucket_region(folder)))
    store_secrets(secrets)
    stack.deploy(render_template(server))
    url = stack.url(server.auth_type).rstrip("/") + "/"
    if server.config.sign_in != "oidc":
        return [url]
    callback = (server.config.origin or url.rstrip("/")) + CALLBACK_PATH
    return [f"Register this redirect address with your provider: {callback}", url]


def _bucket_region(folder: Folder) -> str:
    """Links to large files must be signed for the bucket's region, which need not be the function's."""
    with aws_errors(f"find the region of {folder.address}"):
        return str(folder.client.head_bucket(Bucket=folder.address.bucket).get("BucketRegion", ""))
