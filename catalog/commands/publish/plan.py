"""What a publish will upload and delete, in which order, and what it refuses to do."""

from dataclasses import dataclass

from catalog.commands.publish.contents import Contents, nested_sites
from catalog.commands.publish.folder import Folder
from catalog.commands.publish.record import describe_site, is_same_site
from catalog.model.addresses import DATA
from catalog.model.origin import Origin
from catalog.render.writing.record import SiteRecord
from catalog.support.errors import CatalogError
from catalog.support.wording import listed

PATHS_NAMED = 5
"""The most paths that one message lists."""
Stages = tuple[tuple[str, ...], ...]
"""Each stage runs in parallel, and ends before the next begins."""


@dataclass(frozen=True)
class Plan:
    found: Contents
    upload_stages: Stages
    deletion_stages: Stages
    unchanged: int
    changes_record: bool

    @property
    def uploads(self) -> list[str]:
        return [path for stage in self.upload_stages for path in stage]

    @property
    def deletions(self) -> list[str]:
        return [path for stage in self.deletion_stages for path in stage]

    @property
    def overwritten(self) -> list[str]:
        """The uploads that replace something a publish did not write."""
        return [path for path in self.uploads if path in self.found.etags and path not in self.found.owned]

    @property
    def is_empty(self) -> bool:
        return not (self.changes_record or any(self.upload_stages) or any(self.deletion_stages))


def plan_publish(site: SiteRecord, found: Contents) -> Plan:
    owned, record = found.owned, found.record
    stale = sorted(path for path, sha256 in site.files.items() if path not in owned or owned[path].sha256 != sha256)
    return Plan(
        found,
        upload_stages=_upload_stages(stale, found),
        deletion_stages=_pages_and_assets(sorted(owned.keys() - site.files.keys())),
        unchanged=len(site.files) - len(stale),
        changes_record=not (record and record.finished and record.files == owned and is_same_site(record, site)),
    )


def _upload_stages(paths: list[str], found: Contents) -> Stages:
    """Orders the uploads so that nothing a reader can reach links to a file that is not there yet."""
    stages: dict[str, list[str]] = {"new files": [], "new pages": [], "new data": [], "files": [], "pages": []}
    for path in paths:
        is_page, is_data = path.endswith(".html"), path.startswith(f"{DATA}/")
        if path in found.etags:
            stages["pages" if is_page else "files"].append(path)
        else:
            stages["new pages" if is_page else "new data" if is_data else "new files"].append(path)
    return tuple(map(tuple, stages.values()))


def plan_removal(found: Contents) -> Plan:
    return Plan(found, (), _pages_and_assets(sorted(found.owned)), 0, changes_record=found.record is not None)


def refuse_harm(site: SiteRecord, plan: Plan, folder: Folder, *, take_over: bool) -> None:
    for address, other in nested_sites(folder, plan.found):
        if (site.audience or other.audience) and not is_same_site(site, other):
            raise CatalogError(
                f"{address} holds {describe_site(other)}, so {folder.address} cannot hold {describe_site(site)}: "
                "whoever may read the outer prefix could read the inner. Use prefixes side by side."
            )
    if take_over:
        return
    record = plan.found.record
    if record and not is_same_site(record, site):
        # A new project needs --take-over too: the readers of this prefix may not be meant to see it.
        is_related = record.audience == site.audience and not set(record.projects).isdisjoint(site.projects)
        advice = (
            "If you added or dropped a project, and its readers stay the same, publish once with --take-over."
            if is_related
            else "Use another prefix, or replace that site with --take-over."
        )
        raise CatalogError(
            f"{folder.address} holds {describe_site(record)}, and this is {describe_site(site)}. {advice}"
        )
    if foreign := [path for path in plan.overwritten if not record or path not in record.files]:
        raise CatalogError(
            f"{folder.address} holds files that catalog did not publish and would overwrite: "
            f"{listed(foreign, PATHS_NAMED)}. Use another prefix, or replace them with --take-over."
        )


def refuse_other_target(site: SiteRecord, found: Contents, folder: Folder) -> None:
    """Keeps a site that was built on a laptop from replacing one that `catalog update` maintains."""
    production = found.record.production if found.record else None
    for origin in production.origins if production else ():
        if not origin.shares_schemas_with(Origin(origin.project, None, site.schemas.get(origin.project, {}))):
            raise CatalogError(
                f"{folder.address} holds production's site, and this one has most of the models of {origin.project} in "
                "other schemas. Build it from production's artifacts, which `catalog update` keeps in the store's "
                "artifacts/ folder, or replace production's site with --take-over."
            )


def _pages_and_assets(paths: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (
        tuple(path for path in paths if path.endswith(".html")),
        tuple(path for path in paths if not path.endswith(".html")),
    )
