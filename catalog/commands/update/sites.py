"""The sites that an update builds, each with its folder and the address that it is published at."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from catalog import pipeline
from catalog.commands.publish.destinations import destination_of, overlap, refuse_private_files
from catalog.render.writing.staging import check_output_folder
from catalog.settings.publish import PublishSettings
from catalog.settings.setup import Setup
from catalog.support.aws import S3Address, parse_s3_url
from catalog.support.errors import CatalogError
from catalog.support.files import local_path
from catalog.support.frozen import replace


@dataclass(frozen=True)
class SitePlan:
    audience: str
    folder: Path
    publish: PublishSettings

    @property
    def address(self) -> S3Address | None:
        return parse_s3_url(self.publish.to) if self.publish.to else None

    def step(self, name: str) -> str:
        """Names one of this site's steps, such as "publish finance"."""
        return f"{name} {self.audience}".strip()


def plan_sites(setup: Setup, out: Path | None, audience: str, to: str, cloudfront: str) -> list[SitePlan]:
    """Lists the main site and every audience's, or one audience's alone. `to` and `cloudfront` are for the first."""
    settings = setup.settings
    pipeline.check_audience(setup, audience)
    out = out or Path(f"site-{audience}" if audience else "site")
    own = PublishSettings(to, "", settings.publish.cloudfront_path) if to else destination_of(settings, audience)
    if to and not cloudfront:
        cloudfront = settings.publish.cloudfront
    sites = [SitePlan(audience, out, replace(own, cloudfront=cloudfront or own.cloudfront))]
    for name in () if audience else settings.audiences:
        # An address on the command line moves the whole catalog, so no audience may go to its usual place.
        publish = PublishSettings() if to else destination_of(settings, name)
        sites.append(SitePlan(name, out.parent / f"{out.resolve().name}-{name}", publish))
    _check(sites, setup)
    return sites


def _check(sites: list[SitePlan], setup: Setup) -> None:
    store = setup.settings.store
    for site in sites:
        if store and "://" not in store and local_path(store).resolve().is_relative_to(site.folder.resolve()):
            raise CatalogError(
                f"The store {store} is inside the site {site.folder}, whose readers could open it. Move it."
            )
        check_output_folder(site.folder)
    addresses = [site.address for site in sites if site.address]
    for address in addresses:
        refuse_private_files(address, setup.settings)
    for one, other in combinations(addresses, 2):
        if overlap(one, other):
            raise CatalogError(f"Two sites would be published at {one} and {other}. Use prefixes side by side.")
