"""How much of real projects is traced, and how much of that remains when an artifact is missing.

    python benchmarks/lineage_share.py FOLDER...

Each folder holds one project's artifacts. Every SQL model counts, compiled or not, and every exported edge that
SQL makes. What never had an artifact cannot lose it, and is left out of that figure.
"""

import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog import pipeline
from catalog.model.catalog import Catalog
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.frozen import replace

_TRACED_PERCENT = 90
_KEPT_PERCENT = {"catalog.json": 90, "compiled SQL": 20}
_ADDED_PERCENT = 1
PROJECT_HEADERS = (
    "Project",
    "Models",
    "Edges",
    "Traced",
    "Kept without catalog.json",
    "Added",
    "Kept without SQL",
    "Added",
)


@dataclass(frozen=True)
class Figure:
    measure: str
    count: int
    total: int
    target: int
    is_limit: bool = False

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total if self.total else 0

    @property
    def is_met(self) -> bool:
        return self.total > 0 and (self.percent <= self.target if self.is_limit else self.percent >= self.target)

    @property
    def cells(self) -> tuple[str, str, str]:
        target = f"{'≤' if self.is_limit else '≥'} {self.target}%"
        return f"{self.measure}: {self.count:,} of {self.total:,}", f"{self.percent:.1f}%", target


@dataclass
class Share:
    projects: dict[str, Counter[str]] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    """A line for each model that is not traced, with its status and reason."""

    def figures(self) -> Iterator[Figure]:
        return _figures(sum(self.projects.values(), Counter()))

    def project_rows(self) -> Iterator[tuple[str, ...]]:
        """Gives each project's own figures, under `PROJECT_HEADERS`, since the totals hide the weakest."""
        for name, counts in self.projects.items():
            percents = (f"{one.percent:.1f}%" if one.total else "" for one in _figures(counts))
            yield name, f"{counts['models']:,}", f"{counts['edges']:,}", *percents

    def __str__(self) -> str:
        rows = (" | ".join(row) for row in (PROJECT_HEADERS, *self.project_rows()))
        return "\n".join([*self.others, *rows, *("{} ({}, target {})".format(*one.cells) for one in self.figures())])


def _figures(counts: Counter[str]) -> Iterator[Figure]:
    yield Figure("SQL models traced", counts["traced"], counts["models"], _TRACED_PERCENT)
    for missing, target in _KEPT_PERCENT.items():
        kept, added, total = counts[f"kept {missing}"], counts[f"added {missing}"], counts[f"had {missing}"]
        yield Figure(f"Edges kept without {missing}", kept, total, target)
        yield Figure(f"Edges added without {missing}", added, total, _ADDED_PERCENT, True)


def share(folders: Iterable[Path]) -> Share:
    found = Share()
    for folder in folders:
        setup = Setup(Settings(inputs=(str(folder),)))
        read = pipeline.read(setup, shows_results=False)
        full = pipeline.trace(read, setup)
        counts = found.projects[folder.name] = Counter()
        for node in full.tables():
            if node.kind == "model" and node.code and node.code.language == "sql" and (lineage := node.lineage):
                counts.update(models=1, traced=lineage.status == "traced")
                if lineage.status != "traced":
                    found.others.append(f"{folder.name}: {node.title} is {lineage.status}. {lineage.reason}")
        edges = _edges(full)
        counts["edges"] = len(edges)
        has_catalog = any(node.is_catalogued for node in read.tables())
        compiled = {node.id for node in read.tables() if node.code and node.code.compiled.strip()}
        for missing, reduced, ids in (
            ("catalog.json", _manifest_alone(folder), set(read.nodes) if has_catalog else set()),
            ("compiled SQL", _uncompiled(read), compiled),
        ):
            had, left = _edges(full, ids), _edges(pipeline.trace(reduced, setup))
            counts.update(
                {f"had {missing}": len(had), f"kept {missing}": len(left & had), f"added {missing}": len(left - edges)}
            )
    return found


def _manifest_alone(folder: Path) -> Catalog:
    with TemporaryDirectory() as alone:
        shutil.copy(folder / "manifest.json", alone)
        return pipeline.read(Setup(Settings(inputs=(alone,))), shows_results=False)


def _uncompiled(catalog: Catalog) -> Catalog:
    return catalog.with_nodes(replace(one, code=replace(one.code, compiled="")) for one in catalog.tables() if one.code)


def _edges(catalog: Catalog, ids: set[str] | None = None) -> set[tuple[str, ...]]:
    """Letter case is left out, because it is catalog.json that gives the warehouse's spelling."""
    return {
        (edge.from_id, edge.from_column.lower(), node.id, edge.to_column.lower(), edge.kind)
        for node in catalog.tables()
        if node.is_derived and (ids is None or node.id in ids)
        for edge in (node.lineage.edges if node.lineage else ())
        if edge.kind != "mention"
    }


if __name__ == "__main__":
    print(share(folder for folder in map(Path, sys.argv[1:]) if (folder / "manifest.json").is_file()))
