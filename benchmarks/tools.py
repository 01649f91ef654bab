"""The tools that are compared, each run as its users run it."""

import hashlib
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from benchmarks.edits import stop_tracking
from benchmarks.measure import Caps, MeasurementError, Usage, measure

SITE = "site"
# Later releases of sqlglot break this colibri.
COLIBRI = ("dbt-colibri==0.3.7", "sqlglot[c]==30.11.0")
_PROGRAMS = Path(sys.executable).parent
CATALOG = _PROGRAMS / "catalog"
_GENEROUS = Caps(seconds=1800, bytes=8e9)


class ColibriError(MeasurementError):
    """colibri cannot run on these artifacts."""


def build(artifacts: Path, folder: Path, *options: str | Path, caps: Caps = _GENEROUS, pss: bool = False) -> Usage:
    """`catalog build` into `folder`/site, over whatever site and cache an earlier build left there."""
    return measure([CATALOG, "build", artifacts, "--out", SITE, *options], folder, caps, pss)


def ask(command: str, subject: str, artifacts: Path, folder: Path) -> Usage:
    """`catalog search`, `show` or `impact`, with the cache in `folder`."""
    return measure([CATALOG, command, subject, artifacts], folder, _GENEROUS)


def run_colibri(artifacts: Path, folder: Path) -> Usage:
    if not (artifacts / "catalog.json").is_file():
        raise ColibriError("colibri needs a catalog.json")
    inputs: list[str | Path] = ["--manifest", artifacts / "manifest.json", "--catalog", artifacts / "catalog.json"]
    command = [_colibri(), "generate", *inputs, "--output-dir", SITE, "--disable-telemetry"]
    try:
        return measure(command, folder, _GENEROUS)
    except MeasurementError as error:
        raise ColibriError(str(error)) from error


def dbt_docs(artifacts: Path, site: Path) -> Path:
    """What `dbt docs generate` leaves: one page, beside the artifacts that it downloads."""
    page = distribution("dbt-core").locate_file("dbt/task/docs/index.html")
    shutil.copyfile(str(page), stop_tracking(artifacts, site) / "index.html")
    return site


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    return folder


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def digests(site: Path) -> dict[Path, bytes]:
    """From the files themselves, not from the build's own record of them."""
    files = filter(Path.is_file, site.rglob("*"))
    return {path.relative_to(site): hashlib.sha256(path.read_bytes()).digest() for path in files}


def differing(one: dict[Path, bytes], other: dict[Path, bytes]) -> set[Path]:
    return {path for path, _ in one.items() ^ other.items()}


@cache
def _colibri() -> Path:
    """Installed on first use, in an environment of its own inside ours."""
    home = Path(sys.prefix) / "colibri"
    steps = (
        ["venv", "--allow-existing", "--python", sys.executable, str(home)],
        ["pip", "install", "--compile-bytecode", "--python", str(home / "bin/python"), *COLIBRI],
    )
    for step in steps:
        if subprocess.run([_PROGRAMS / "uv", "--quiet", *step], check=False).returncode:
            raise MeasurementError("dbt-colibri could not be installed")
    return home / "bin/colibri"
