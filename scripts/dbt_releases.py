"""Runs a tiny project with one dbt release for each version of the artifacts, and saves those for the tests.

    python -m scripts.dbt_releases [RELEASE...]

Up to 1.11 it needs a scratch Postgres database, named by PGHOST, PGPORT, PGUSER, PGPASSWORD and PGDATABASE, in which
it replaces the schemas `till` and `bakery`. Later releases run on DuckDB, as dbt 2 downloads any other driver.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import psycopg

from scripts import newer_dbt

FOLDER = Path(__file__).parents[1] / "tests" / "read" / "dbt" / "releases"
# For each release, the Python and the day as of which it is installed: old ones break on today's libraries.
RELEASES = {
    "0.20": ("3.9", "2021-09-30"), "0.21": ("3.9", "2021-12-01"), "1.0": ("3.9", "2022-04-20"),
    "1.1": ("3.9", "2022-07-20"), "1.2": ("3.9", "2022-10-01"), "1.3": ("3.9", "2023-01-20"),
    "1.4": ("3.9", "2023-04-20"), "1.5": ("3.9", "2023-07-25"), "1.6": ("3.9", "2023-10-30"),
    "1.7": ("3.9", "2024-04-01"), "1.8": ("3.9", "2024-11-01"), "1.11": ("3.11", "2026-12-01"),
}  # fmt: skip
_DAY = "2025-01-15"
"""Replaces today's date in the saved artifacts."""
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
_TABLES = """
    create schema till;
    create table till.orders as
        select *, true as is_paid, date '2020-01-01' as sold_on, timestamp '2020-01-02' as loaded_at
        from (values (1, 1, 250), (2, null, 400), (3, 1, 90), (4, 1, 120)) as made (id, shop_id, cents);
    create table till.prices as select 1 as id, 250 as cents, timestamp '2020-01-02' as loaded_at;
"""


def _number(release: str) -> tuple[int, ...]:
    return tuple(map(int, release.split(".")))


def _copy_project(release: str, project: Path) -> None:
    """Copies each part that suits the release. A part's name is its first and last release, as in `1.0-1.2`.

    A later part's file replaces an earlier one's.
    """
    for part in sorted((FOLDER / "project").iterdir(), key=lambda part: _number(part.name.partition("-")[0])):
        first, last = part.name.split("-")
        if _number(first) <= _number(release) <= _number(last or release):
            shutil.copytree(part, project, dirs_exist_ok=True)


def _install(release: str, venv: Path) -> Path:
    python, day = RELEASES[release]
    packages = (f"dbt-core=={release}.*", "dbt-postgres", "setuptools")
    uv = (sys.executable, "-m", "uv", "--quiet")
    subprocess.check_call([*uv, "venv", "--no-project", "--python", python, venv])
    subprocess.check_call([*uv, "pip", "install", "--python", venv, "--exclude-newer", day, *packages])
    return venv / "bin" / "dbt"


def _for_the_repository(text: str, scratch: Path) -> str:
    """Drops dbt's own macros and docs, and this machine's folders and date. Each entry gets a line."""
    text = text.replace(str(scratch), "").replace(f"{datetime.now(UTC):%Y-%m-%d}", _DAY)
    content: dict[str, Any] = json.loads(text)
    for section in {"macros", "docs"} & content.keys():
        content[section] = {id_: one for id_, one in content[section].items() if one["package_name"] == "bakery"}
    return re.sub(r"\n {3,}|\n  (?=[]}])", "", json.dumps(content, indent=1)) + "\n"


def record(release: str, scratch: Path) -> None:
    project, kept = scratch / "bakery", FOLDER / release
    _copy_project(release, project)
    if release in newer_dbt.RELEASES:
        dbt = newer_dbt.install(release)
        # dbt 2 is given an older DuckDB than Python has.
        with duckdb.connect(project / "warehouse.duckdb", config={"storage_compatibility_version": "v1.2.0"}) as file:
            file.execute(_TABLES)
    else:
        dbt = _install(release, scratch / "venv")
        with psycopg.connect() as connection:
            connection.execute("drop schema if exists till, bakery cascade;" + _TABLES)
    kept.mkdir(exist_ok=True)

    def run(command: str, *files: str, suffix: str = "") -> None:
        # Some of the project fails on purpose, so the files show whether dbt ran, and its exit code does not.
        arguments = [str(dbt), *command.split(), "--profiles-dir", "."]
        subprocess.call(arguments, cwd=project, env=os.environ | _NO_TELEMETRY)
        for name in files:
            written = project / "target" / f"{name}.json"
            (kept / f"{name}{suffix}.json").write_text(
                _for_the_repository(written.read_text("utf-8"), scratch), "utf-8"
            )
            written.unlink()

    if release == "0.20":
        run("source snapshot-freshness", "sources")
        for command in ("seed", "snapshot", "run"):
            run(command, "run_results", suffix=f".{command}")
        run("test", "run_results")
    else:
        # dbt 2 writes no sources.json at all once one source's query has failed.
        run("source freshness" + " --exclude source:till.missing" * (release == "2.0"), "sources")
        run("build", "run_results")
    run("compile --write-catalog" if release == "2.0" else "docs generate", "manifest", "catalog")


def main() -> None:
    known = [*RELEASES, *newer_dbt.RELEASES]
    wanted = sys.argv[1:] or known
    if unknown := [release for release in wanted if release not in known]:
        sys.exit(f"{unknown[0]} is not one of the releases: {', '.join(known)}.")
    # Without it, psycopg would connect to the user's default database, and drop the schemas there.
    if not os.environ.get("PGDATABASE") and not RELEASES.keys().isdisjoint(wanted):
        sys.exit("Set PGDATABASE to a scratch Postgres database. Its schemas `till` and `bakery` will be replaced.")
    for release in wanted:
        with TemporaryDirectory() as folder:
            record(release, Path(folder).resolve())


if __name__ == "__main__":
    main()
