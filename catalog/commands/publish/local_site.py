"""The folder to publish. Only the files that the build listed count, and only as the build left them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from catalog.model.addresses import RECORD
from catalog.render.writing import record as site_record
from catalog.support.errors import CatalogError


@dataclass(frozen=True)
class LocalSite:
    folder: Path
    record: site_record.SiteRecord

    def read(self, path: str) -> bytes:
        try:
            content = (self.folder / path).read_bytes()
        except OSError as error:
            raise _unfinished(self.folder, f"{path} cannot be read ({error.strerror})") from error
        if hashlib.sha256(content).hexdigest() != self.record.files[path]:
            raise _unfinished(self.folder, f"{path} has changed since it was built")
        return content


def open_site(folder: Path) -> LocalSite:
    """Check every file, so that a damaged site is refused before anything is uploaded."""
    if not folder.is_dir():
        raise _unfinished(folder, "there is no such folder")
    record = site_record.read_record(folder)
    if record is None or not record.files:
        raise _unfinished(folder, f"it has no sound {RECORD} (some CI artifact steps drop hidden files)")
    if record.format > site_record.FORMAT:
        raise CatalogError(f"{folder} was built by a newer release of catalog. Upgrade catalog to publish it.")
    site = LocalSite(folder, record)
    for path in record.files:
        site.read(path)
    return site


def _unfinished(folder: Path, cause: str) -> CatalogError:
    return CatalogError(
        f"{folder} is not a finished catalog: {cause}. Run `catalog build`, or name the built folder with --site."
    )
