"""Brings a prefix into line with a site, or empties it, in steps that are each safe to stop after."""

import dataclasses
from dataclasses import dataclass, field

from catalog.commands.publish.cloudfront import invalidate
from catalog.commands.publish.contents import Contents, list_contents
from catalog.commands.publish.folder import LEASE, Folder, batches, in_parallel
from catalog.commands.publish.function.config import PUBLISH_RECORD
from catalog.commands.publish.local_site import LocalSite
from catalog.commands.publish.plan import (
    PATHS_NAMED,
    Plan,
    plan_publish,
    plan_removal,
    refuse_harm,
    refuse_other_target,
)
from catalog.commands.publish.record import FORMAT, Production, Published, PublishRecord, encode_record, is_same_site
from catalog.model.addresses import segment
from catalog.settings.publish import PublishSettings
from catalog.support.aws import S3Address
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.lease import Lease, hold_lease
from catalog.support.reporter import Reporter
from catalog.support.wording import listed


def previews_folder(site: S3Address) -> S3Address:
    """Places the previews beside the site, not inside it, so that rights to previews can be given alone."""
    return S3Address(site.bucket, f"{site.key}-previews" if site.key else "previews")


def preview_address(address: S3Address, name: str) -> S3Address:
    if not name.strip():
        raise CatalogError("--preview has an empty name. Give one, such as pr-12.")
    return S3Address(address.bucket, f"{previews_folder(address).key}/{segment(name.strip())}")


@dataclass(frozen=True)
class Publisher:
    folder: Folder
    reporter: Reporter = field(default_factory=Reporter)
    settings: PublishSettings = field(default_factory=PublishSettings)
    take_over: bool = False
    wait: float = 300
    production: Production | None = None
    """If it is None, the record keeps what it says of the same site."""

    def plan(self, site: LocalSite | None) -> Plan:
        """Works out what a publish would change, and only reads. With no site, it plans to remove the one there."""
        return self._plan(site, self._contents())

    def sync(self, site: LocalSite | None) -> Plan:
        """Carry out the plan, and return it. With nothing to change, nothing is written, not even a lease."""
        found = self._contents()
        # While another publish runs, the listing and the record may disagree, so nothing is concluded from them.
        if LEASE not in found.etags and (plan := self._plan(site, found)).is_empty:
            return plan
        with hold_lease(self.folder.bucket, LEASE, job="publish", wait=self.wait, reporter=self.reporter) as lease:
            # Another publish may have ended since the first look.
            plan = self.plan(site)
            if plan.is_empty:
                return plan
            if site:
                self._publish(site, plan, lease)
            else:
                self._remove(plan, lease)
        return plan

    def _contents(self) -> Contents:
        self.reporter.progress(f"Comparing with {self.folder.address}")
        return list_contents(self.folder)

    def _plan(self, site: LocalSite | None, found: Contents) -> Plan:
        if site is None:
            return plan_removal(found)
        plan = plan_publish(site.record, found)
        refuse_harm(site.record, plan, self.folder, take_over=self.take_over)
        # `update` has already passed a stricter guard of its own.
        if not (self.take_over or self.production):
            refuse_other_target(site.record, found, self.folder)
        is_news = self.production and found.record and found.record.production != self.production
        return dataclasses.replace(plan, changes_record=True) if is_news else plan

    def _publish(self, site: LocalSite, plan: Plan, lease: Lease) -> None:
        if overwritten := plan.overwritten:
            paths = listed(overwritten, PATHS_NAMED)
            self.reporter.warn(f"Replacing what someone else put in {self.folder.address}: {paths}.")
        found = plan.found
        known = (found.record.files if found.record else {}) | found.owned
        kept = found.record.production if found.record and is_same_site(found.record, site.record) else None
        begun = PublishRecord(
            FORMAT,
            site.record.projects,
            site.record.audience,
            known,
            tuple(plan.uploads),
            finished=False,
            production=self.production or kept,
        )
        record_etag = self._write_record(begun, found.record_etag, lease)
        known = known | self._upload(site, plan, lease)
        self._delete(plan, lease)
        # Before the record says "finished", so that the next publish repeats a failed invalidation.
        self._invalidate()
        files = {path: known[path] for path in site.record.files}
        self._write_record(replace(begun, files=files, pending=(), finished=True), record_etag, lease)

    def _remove(self, plan: Plan, lease: Lease) -> None:
        self._delete(plan, lease)
        self._invalidate()
        lease.check()
        self.folder.delete(PUBLISH_RECORD)

    def _write_record(self, record: PublishRecord, replacing: str | None, lease: Lease) -> str:
        lease.check()
        return self.folder.write(PUBLISH_RECORD, encode_record(record), replacing=replacing).etag

    def _upload(self, site: LocalSite, plan: Plan, lease: Lease) -> dict[str, Published]:
        def upload(path: str) -> Published:
            content = site.read(path)
            lease.check()
            return self.folder.write(path, content, replacing=plan.found.etags.get(path))

        uploaded: dict[str, Published] = {}
        total = len(plan.uploads)
        for stage in plan.upload_stages:
            for path, file in in_parallel(upload, stage):
                uploaded[path] = file
                self.reporter.progress("Uploading", len(uploaded), total)
        return uploaded

    def _delete(self, plan: Plan, lease: Lease) -> None:
        def delete(path: str) -> None:
            lease.check()
            self.folder.delete(path)

        for stage in plan.deletion_stages:
            for batch in batches(stage):
                self.reporter.progress("Deleting")
                lease.check()
                list(in_parallel(delete, self.folder.delete_batch(batch)))

    def _invalidate(self) -> None:
        if self.settings.cloudfront:
            invalidate(self.settings.cloudfront, self.settings.cloudfront_path)
