"""The file that marks a folder as a finished catalog, and lists what the build put there."""

from pathlib import Path, PurePosixPath

import msgspec

from catalog.model.addresses import RECORD
from catalog.support.frozen import Frozen

FORMAT = 1


class SiteRecord(Frozen, frozen=True):
    format: int
    projects: tuple[str, ...]
    audience: str
    """Empty for the whole catalog. With `projects`, it tells one site from another."""
    files: dict[str, str]
    """The SHA-256 of each file, in hex, by its path."""
    schemas: dict[str, dict[str, int]] = {}
    """For each project, how many of the site's models each schema holds, as in `Origin`. Older records have none."""


def read_record(site: Path) -> SiteRecord | None:
    """Reads a site's record. None if it is missing or damaged."""
    try:
        record = msgspec.json.decode((site / RECORD).read_bytes(), type=SiteRecord)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return record if all(map(_stays_inside, record.files)) else None


def write_record(site: Path, record: SiteRecord) -> None:
    (site / RECORD).write_bytes(msgspec.json.encode(record, order="deterministic"))


def _stays_inside(path: str) -> bool:
    return not (path.startswith("/") or "\\" in path or (".." in path and ".." in PurePosixPath(path).parts))
