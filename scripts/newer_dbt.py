"""Installs dbt 1.12 and dbt 2 for the tests, each in its own environment. Run as `python -m scripts.newer_dbt`."""

import shutil
import subprocess
import sys
from pathlib import Path

from scripts.programs import find

RELEASES = ("1.12", "2.0")
# dbt 2 downloads its driver unless it finds DuckDB's library. npm takes the build for this processor and system.
_DUCKDB = "@duckdb/node-bindings@1.5.6-r.1"
_LAUNCHER = """#!/bin/sh
export DO_NOT_TRACK=1 DBT_SEND_ANONYMOUS_USAGE_STATS=false DBT_DISABLE_VERSION_CHECK=1
export LD_LIBRARY_PATH="${0%/*}/../library" DYLD_LIBRARY_PATH="${0%/*}/../library"
exec "${0%/*}/../bin/dbt" "$@"
"""


def launcher(release: str) -> Path:
    """The `dbt` of a release, set up to need no network. It is alone in its folder, so that can go first on PATH."""
    return Path(sys.prefix, f"dbt-{release}", "launcher", "dbt")


def install(release: str) -> Path:
    program = launcher(release)
    folder = program.parents[1]
    pins = Path(__file__).with_name(f"dbt-{release}.txt")
    wanted, record = "\n".join([pins.read_text("utf-8"), _DUCKDB, _LAUNCHER]), folder / "installed.txt"
    if record.exists() and record.read_text("utf-8") == wanted:
        return program
    print(f"Installing dbt {release}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    uv = (sys.executable, "-m", "uv", "--quiet")
    subprocess.check_call([*uv, "venv", "--no-project", "--python", sys.executable, folder])
    options = ("--only-binary", ":all:", "--compile-bytecode")
    subprocess.check_call([*uv, "pip", "install", "--python", folder, "--requirements", pins, *options])
    if release == "2.0":
        _install_duckdb(folder)
    program.parent.mkdir()
    program.write_text(_LAUNCHER, "utf-8")
    program.chmod(0o755)
    record.write_text(wanted, "utf-8")
    return program


def _install_duckdb(folder: Path) -> None:
    quietly = ("--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock")
    subprocess.check_call([find("npm") or "npm", "install", "--prefix", folder, "--ignore-scripts", *quietly, _DUCKDB])
    # A build for musl sorts after the usual one.
    if not (libraries := sorted(folder.glob("node_modules/@duckdb/*/libduckdb.*"))):
        sys.exit(f"{_DUCKDB} has no DuckDB library for this machine, and dbt 2 cannot be tested without one.")
    (folder / "library").symlink_to(libraries[0].parent.relative_to(folder))


if __name__ == "__main__":
    for one in RELEASES:
        install(one)
