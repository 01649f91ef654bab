"""Edited projects with dbt's artifacts and verdict, kept on disk so that they can be judged again without dbt."""

import hashlib
import json
import multiprocessing
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchmarks.review.project import Project
from benchmarks.review.truth import Outcome

MODES = ("build", "compile", "slim")


@dataclass
class Case:
    description: str
    project: Project
    modes: Sequence[str]
    cache: Path

    @property
    def folder(self) -> Path:
        key = json.dumps([self.project.files(), self.modes], sort_keys=True)
        return self.cache / hashlib.sha256(key.encode()).hexdigest()[:16]

    @property
    def production(self) -> Path:
        return self.cache / "production"

    def outcome(self) -> Outcome:
        return msgspec.json.decode((self.folder / "outcome.json").read_bytes(), type=Outcome)


def build_missing(cases: Sequence[Case]) -> None:
    """Runs dbt for the cases that are not on disk, in one worker: dbt takes longer to start than to build them."""
    if missing := [case for case in cases if not (case.folder / "outcome.json").exists()]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            worker.submit(_build, missing).result()


def _build(cases: Sequence[Case]) -> None:
    from benchmarks.review.builder import Builder

    with tempfile.TemporaryDirectory() as work:
        builder = Builder(Path(work) / "shop", cases[0].production)
        for case in cases:
            case.folder.mkdir(exist_ok=True)
            builder.build(case.project, [mode for mode in case.modes if mode != "build"], case.folder)
