"""One project under test. Each measurement is made when a section first asks for it, and only once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks.edits import touch_models
from benchmarks.measure import Usage
from benchmarks.tools import SITE, build, differing, digests, emptied, run_colibri

TOUCHED_MODELS = 10
_LARGE = 5_000


@dataclass(frozen=True)
class Race:
    """Median seconds."""

    colibri: float
    cold: float
    rebuild: float
    colibri_rss: int


@dataclass
class Trial:
    artifacts: Path
    folder: Path
    """Scratch space."""
    asked_runs: int | None = None
    given_twin: Path | None = None

    @cached_property
    def models(self) -> int:
        return sum(
            id_.startswith("model.") for id_ in json.loads((self.artifacts / "manifest.json").read_bytes())["nodes"]
        )

    @property
    def name(self) -> str:
        return f"{self.models:,} models"

    @property
    def runs(self) -> int:
        return self.asked_runs or (1 if self.models > _LARGE else 5)

    @cached_property
    def memory(self) -> Usage:
        """An untimed cold build. It also warms the system's file cache, and leaves the site that others read."""
        return build(self.artifacts, self.folder / "reference", pss=True)

    @property
    def site(self) -> Path:
        _ = self.memory
        return self.folder / "reference" / SITE

    @cached_property
    def colibri_site(self) -> Path:
        site = self.folder / "colibri" / SITE
        if not site.exists():
            run_colibri(self.artifacts, site.parent)
        return site

    @cached_property
    def twin(self) -> Path:
        """The same project, with a few models edited."""
        return self.given_twin or touch_models(self.artifacts, self.folder / "touched", TOUCHED_MODELS)

    @cached_property
    def race(self) -> Race:
        """The tools take turns, so that a slow spell of the machine falls on both."""
        twin, ours, theirs = self.twin, self.folder / "timed", self.folder / "colibri"
        rounds = [
            (run_colibri(self.artifacts, emptied(theirs)), build(self.artifacts, emptied(ours)), build(twin, ours))
            for _ in range(self.runs)
        ]
        colibri, cold, rebuild = (median(usage.seconds for usage in usages) for usages in zip(*rounds, strict=True))
        return Race(colibri, cold, rebuild, max(usages[0].rss for usages in rounds))

    @cached_property
    def stale_files(self) -> int:
        """Files of the race's rebuilt site that differ from a cold build's of the same artifacts."""
        _, ours = self.race, self.folder / "timed"
        rebuilt = digests(ours / SITE)
        build(self.twin, emptied(ours))
        stale = differing(rebuilt, digests(ours / SITE))
        emptied(ours)
        return len(stale)


def nearest(trials: Sequence[Trial], models: int) -> Trial:
    return min(trials, key=lambda trial: abs(trial.models - models))
