"""Replaces production: publishes each site, and then stores the baseline. One update does so at a time."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from catalog.commands.publish.command import publish_site
from catalog.commands.publish.folder import Folder
from catalog.commands.publish.local_site import open_site
from catalog.commands.publish.record import Production
from catalog.commands.publish.sync import Publisher
from catalog.commands.update.artifacts import Input
from catalog.commands.update.baseline import find_baseline, new_address, store_baseline
from catalog.commands.update.guard import objection_of_baseline, objection_of_site, origin_to_keep
from catalog.commands.update.sites import SitePlan
from catalog.commands.update.steps import Steps
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.settings.store import ARTIFACTS, in_store
from catalog.support import aws, frozen
from catalog.support.errors import CatalogError
from catalog.support.lease import Lease, hold_lease
from catalog.support.place import open_place
from catalog.support.wording import listed

_LEASE = ".update-lease"
_SECONDS_TO_WAIT = 1800
_MOST_SCHEMAS = 4


@dataclass(frozen=True)
class Release:
    setup: Setup
    steps: Steps
    sites: Sequence[SitePlan]
    built: Sequence[SitePlan]
    take_over: bool

    def make(self, inputs: Sequence[Input]) -> None:
        store, reporter = self.setup.settings.store, self.setup.reporter
        if not store:
            self._publish(inputs)
            return
        with ExitStack() as turn:
            try:
                place = open_place(in_store(store, ARTIFACTS))
                lease = turn.enter_context(
                    hold_lease(place, _LEASE, job="update", wait=_SECONDS_TO_WAIT, reporter=reporter)
                )
                # Another update may have ended while this one was building.
                latest = [self._with_latest_baseline(one) for one in inputs]
                if not self.take_over and (refusal := objection_of_baseline(latest, self.setup.settings)):
                    raise CatalogError(refusal)
            except CatalogError as error:
                self.steps.add("store", "failed", str(error))
                self.skip("The store could not be updated.")
                return
            if any(map(_was_overtaken, inputs, latest)):
                self.skip("Another update has already published a later run.")
                return
            self._publish(latest)
            for one in latest:
                with self.steps.attempt("baseline"):
                    self._store(one, lease)

    def skip(self, why: str) -> None:
        for site in self.sites:
            if site.address:
                self.steps.add(site.step("publish"), "skipped", why)
        if self.setup.settings.store:
            self.steps.add("baseline", "skipped", why)

    def _with_latest_baseline(self, one: Input) -> Input:
        if not one.run:
            return one
        return replace(one, baseline=find_baseline(self.setup, one.run.origin.project, one.run.package))

    def _publish(self, inputs: Sequence[Input]) -> None:
        origins = filter(None, (origin_to_keep(one, take_over=self.take_over) for one in inputs))
        # Without the time of the run, the record changes only when the site does.
        production = Production(
            tuple(frozen.replace(one, ran_at=0) for one in origins), bool(self.setup.settings.store)
        )
        for site in self.sites:
            if not (address := site.address):
                continue
            if site not in self.built:
                self.steps.add(site.step("publish"), "skipped", "It was not built, so the published site is kept.")
                continue
            with self.steps.attempt(site.step("publish")):
                if not self.take_over and (refusal := objection_of_site(inputs, site, self.setup.settings)):
                    raise CatalogError(refusal)
                folder = Folder(aws.client("s3"), address)
                publisher = Publisher(folder, self.setup.reporter, site.publish, self.take_over, production=production)
                lines = publish_site(publisher, open_site(site.folder), None, dry_run=False)
                self.steps.add(site.step("publish"), "ok", " ".join(lines))

    def _store(self, one: Input, lease: Lease) -> None:
        origin = origin_to_keep(one, take_over=self.take_over)
        if not (one.is_whole and one.artifacts and origin):
            name = origin.project if origin else one.spec
            self.steps.add("baseline", "skipped", f"{name}: the stored artifacts are not replaced.")
            return
        address = one.baseline.address if one.baseline else new_address(self.setup, origin.project)
        # A job that puts its artifacts there by itself may have put newer ones since they were read.
        is_input = split_name(one.spec)[1].removesuffix("manifest.json").rstrip("/") == address
        lease.check()
        store_baseline(address, None if is_input else one.artifacts, origin)
        self.steps.add("baseline", "ok", f"{origin.project}: stored in {address}.")
        if one.run and (self.take_over or not one.baseline):
            # A first try on a laptop would otherwise go unnoticed until production's own job is refused.
            target = f", on the target `{origin.target}`" if origin.target else ""
            where = listed(sorted(one.run.schemas), _MOST_SCHEMAS)
            self.setup.reporter.note(
                f"This run of {origin.project} now defines production, with models in {where}{target}. "
                "If that is wrong, run dbt with production's --target, and then `catalog update --take-over`."
            )


def _was_overtaken(before: Input, now: Input) -> bool:
    if not (now.run and now.baseline) or now.baseline == before.baseline:
        return False
    return now.run.origin.ran_at < now.baseline.origin.ran_at
