"""A first look at a project's artifacts: the project's name, its schemas and its runs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from catalog.model.origin import count_schemas
from catalog.model.results import Invocation
from catalog.read.dbt.files import MANIFEST, RUN_RESULTS, SOURCES, open_artifact
from catalog.read.dbt.results import read_results
from catalog.support.reporter import Reporter


@dataclass(frozen=True)
class Placement:
    project: str
    schemas: Counter[str]
    """How many models each `database.schema` holds."""


def placement_of(manifest: Path, label: str) -> Placement:
    """Reads only a manifest's project and schemas. Its flaws are reported when it is read in full."""
    file = open_artifact(manifest, label, (MANIFEST,), Reporter())
    models = [entry for _, entry in file.each({k: v for k, v in (file.content.nodes or {}).items() if _is_model(k)})]
    packages = Counter(entry.package_name for entry in models)
    schemas = count_schemas((entry.database, entry.schema) for entry in models)
    project = file.metadata.project_name or max(packages, key=packages.__getitem__, default="")
    return Placement(project, schemas)


def runs_in(files: Iterable[Path]) -> list[Invocation]:
    """Gives the runs and freshness checks that did real work."""
    opened = (open_artifact(path, str(path), (RUN_RESULTS, SOURCES), Reporter()) for path in files)
    return [run for file in opened if (run := read_results(file, ()).invocation)]


def _is_model(id_: str) -> bool:
    return id_.startswith("model.")
