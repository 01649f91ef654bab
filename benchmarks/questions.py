"""How long `catalog search`, `show` and `impact` take as whole commands, after a build."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from statistics import median

from benchmarks.tools import ask, emptied
from benchmarks.trial import Trial
from catalog.support.cache import FOLDER

_CALLS = 6


@dataclass(frozen=True)
class Answering:
    command: str
    first: float
    """Seconds, with only what `catalog build` left in the cache."""
    warm: float
    """The median of the calls after that one."""


def answering_times(trial: Trial) -> Iterator[Answering]:
    """Every call asks about another model, so that a remembered answer would not help."""
    nodes = json.loads((trial.artifacts / "manifest.json").read_bytes())["nodes"]
    ids = [id_ for id_ in sorted(nodes) if id_.startswith("model.")]
    asked = Random(1).sample(ids * _CALLS if len(ids) < _CALLS else ids, _CALLS)
    subjects = {"search": [nodes[id_]["name"].replace("_", " ") for id_ in asked], "show": asked, "impact": asked}
    folder = trial.site.parent
    after_build = shutil.copytree(folder / FOLDER, emptied(trial.folder / "cache-after-build"))
    for command, names in subjects.items():
        # Untimed, so that compiling the command's modules is not counted in the first call.
        ask(command, names[0], trial.artifacts, folder)
        shutil.copytree(after_build, emptied(folder / FOLDER))
        first, *later = (ask(command, name, trial.artifacts, folder).seconds for name in names)
        yield Answering(command, first, median(later))
