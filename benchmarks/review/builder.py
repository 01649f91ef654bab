"""Runs dbt on one project after another, in this process, and keeps the artifacts and what the warehouse held."""

import gc
import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from benchmarks.review.project import RAW_DATA, Project
from benchmarks.review.truth import Built, Outcome

_QUIETLY = (
    "--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats", "--no-version-check",
)  # fmt: skip


class Builder:
    """Builds production once, and then each edited project as CI would: on another target, in another schema."""

    def __init__(self, work: Path, production: Path, unedited: Project | None = None) -> None:
        self._folder, self._production = work, production
        self._database = work / "shop.duckdb"
        self._files: dict[str, str] = {}
        self._manifest: Any = None
        work.mkdir(parents=True)
        # A schema of each target's own, and one thread in DuckDB, since the tables are tiny.
        output = {"type": "duckdb", "path": str(self._database), "settings": {"threads": 1}}
        outputs = {name: output | {"schema": name} for name in ("prod", "ci")}
        (work / "profiles.yml").write_text(json.dumps({"shop": {"outputs": outputs}}), encoding="utf-8")
        if not production.exists():
            self._build_production(unedited or Project())
        gc.freeze()

    def build(self, project: Project, modes: Sequence[str], into: Path) -> None:
        """Leaves the truth in `into`, with a folder of artifacts for `build` and for each of `modes`."""
        self._restore()
        if not self._parse(project, "ci"):
            (into / "outcome.json").write_bytes(msgspec.json.encode(Outcome(is_refused=True)))
            return
        errors = self._build(into / "build", "ci")
        outcome = self._outcome(errors)
        if not errors:
            outcome.errors |= self._rerun_on_old_tables(project, outcome)
        for mode in modes:
            self._restore()
            self._parse(project, "ci")
            if mode == "compile":
                self._dbt("compile", "--target", "ci")
                self._keep(into / mode, "manifest.json")
            else:
                deferred = ("--defer", "--state", str(self._production / "target"))
                self._dbt("build", "--target", "ci", "--select", "state:modified+", *deferred)
                self._keep(into / mode, "run_results.json")
                self._parse(project, "ci")
                self._dbt("docs", "generate", "--target", "ci", *deferred)
                self._keep(into / mode, "manifest.json", "catalog.json")
        (into / "outcome.json").write_bytes(msgspec.json.encode(outcome))

    def _build_production(self, project: Project) -> None:
        with duckdb.connect(self._database) as connection:
            connection.execute(RAW_DATA)
        self._parse(project, "prod")
        self._dbt("build", "--target", "prod")
        self._parse(project, "prod")  # The second build compiles the incremental branch.
        if errors := self._build(self._production, "prod"):
            raise RuntimeError(f"The project does not build: {errors}")
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
        shutil.copy(self._database, self._production)

    def _build(self, into: Path, target: str) -> dict[str, str]:
        results = self._dbt("build", "--target", target).result.results
        self._keep(into, "manifest.json", "run_results.json")
        self._dbt("docs", "generate", "--no-compile", "--target", target)
        self._keep(into, "catalog.json")
        return {one.node.unique_id: one.message for one in results if one.status == "error"}

    def _rerun_on_old_tables(self, project: Project, outcome: Outcome) -> dict[str, str]:
        """Builds again, on production's own table, each seed or incremental model whose columns or types changed."""
        names = []
        with duckdb.connect(self._database) as connection:
            for id_ in filter(self._manifest.nodes.__contains__, ("model.shop.facts", "seed.shop.regions")):
                node = self._manifest.nodes[id_]
                if (
                    node.config.materialized in ("incremental", "seed")
                    and outcome.tables[id_].place == f"ci.{node.name}"
                ):
                    old = connection.table(f"prod.{node.name}")
                    if dict(zip(old.columns, map(str, old.types), strict=True)) != outcome.tables[id_].types:
                        connection.execute(f"create or replace table ci.{node.name} as from prod.{node.name}")
                        names.append(node.name)
        if not names:
            return {}
        self._parse(project, "ci")
        results = self._dbt("build", "--target", "ci", "--select", *(f"{name}+" for name in names)).result.results
        return {one.node.unique_id: one.message for one in results if one.status == "error"}

    def _outcome(self, errors: dict[str, str]) -> Outcome:
        outcome = Outcome(errors=errors)
        with duckdb.connect(self._database) as connection:
            for id_, node in (self._manifest.nodes | self._manifest.sources).items():
                if node.resource_type == "test" or not node.relation_name:
                    continue
                built = outcome.tables[id_] = Built(f"{node.schema}.{node.identifier}")
                try:
                    table = connection.sql(f"from {node.relation_name}")
                    rows = table.fetchall()
                except duckdb.Error:
                    continue
                built.types = dict(zip(table.columns, map(str, table.types), strict=True))
                for at, name in enumerate(table.columns):
                    values = sorted(str(row[at]) for row in rows if name != "loaded_at")
                    built.values[name] = hashlib.sha256(repr(values).encode()).hexdigest()[:12]
        outcome.on_dashboards = [id_ for one in self._manifest.exposures.values() for id_ in one.depends_on.nodes]
        return outcome

    def _restore(self) -> None:
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
        gc.collect()
        shutil.copy(self._production / self._database.name, self._database)

    def _parse(self, project: Project, target: str) -> bool:
        """Parses anew, as every real command does: dbt cannot compile one manifest twice."""
        self._write(project)
        parsed = self._dbt("parse", "--target", target, "--no-write-json")
        self._manifest = parsed.result
        return bool(parsed.success)

    def _write(self, project: Project) -> None:
        files = project.files()
        for name in self._files.keys() - files.keys():
            (self._folder / name).unlink()
        write_files(files, self._folder)
        self._files, self._manifest = files, None

    def _dbt(self, *arguments: str) -> Any:
        folders = ("--project-dir", str(self._folder), "--profiles-dir", str(self._folder))
        result = dbtRunner(self._manifest).invoke([*arguments, *folders, *_QUIETLY])
        if result.exception and arguments[0] != "parse":
            raise result.exception
        return result

    def _keep(self, into: Path, *names: str) -> None:
        (into / "target").mkdir(parents=True, exist_ok=True)
        write_files(self._files, into)
        for name in names:
            shutil.move(self._folder / "target" / name, into / "target" / name)


def write_files(files: dict[str, str], folder: Path) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
