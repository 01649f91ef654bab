"""How much of real projects is traced, and how much of that remains when an artifact is missing.

    python benchmarks/lineage_share.py FOLDER...

Each folder holds one project's artifacts. Every SQL model counts, compiled or not, and every edge that is exported.
"""

import shutil
import sys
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
    models: int = 0
    others: list[str] = field(default_factory=list)
    """A line for each model that is not traced, with its status and reason."""
    edges: int = 0
    kept: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_KEPT_PERCENT, 0))
    added: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_KEPT_PERCENT, 0))

    def figures(self) -> Iterator[Figure]:
        yield Figure("SQL models traced", self.models - len(self.others), self.models, _TRACED_PERCENT)
        for missing, target in _KEPT_PERCENT.items():
            yield Figure(f"Edges kept without {missing}", self.kept[missing], self.edges, target)
            yield Figure(f"Edges added without {missing}", self.added[missing], self.edges, _ADDED_PERCENT, True)

    def __str__(self) -> str:
        return "\n".join([*self.others, *("{} ({}, target {})".format(*one.cells) for one in self.figures())])


def share(folders: Iterable[Path]) -> Share:
    found = Share()
    for folder in folders:
        setup = Setup(Settings(inputs=(str(folder),)))
        read = pipeline.read(setup, shows_results=False)
        full = pipeline.trace(read, setup)
        for node in full.tables():
            if node.kind == "model" and node.code and node.code.language == "sql" and (lineage := node.lineage):
                found.models += 1
                if lineage.status != "traced":
                    found.others.append(f"{folder.name}: {node.title} is {lineage.status}. {lineage.reason}")
        edges = _edges(full)
        found.edges += len(edges)
        for missing, reduced in (("catalog.json", _manifest_alone(folder)), ("compiled SQL", _uncompiled(read))):
            left = _edges(pipeline.trace(reduced, setup))
            found.kept[missing] += len(left & edges)
            found.added[missing] += len(left - edges)
    return found


def _manifest_alone(folder: Path) -> Catalog:
    with TemporaryDirectory() as alone:
        shutil.copy(folder / "manifest.json", alone)
        return pipeline.read(Setup(Settings(inputs=(alone,))), shows_results=False)


def _uncompiled(catalog: Catalog) -> Catalog:
    return catalog.with_nodes(replace(one, code=replace(one.code, compiled="")) for one in catalog.tables() if one.code)


def _edges(catalog: Catalog) -> set[tuple[str, ...]]:
    """Letter case is left out, because it is catalog.json that gives the warehouse's spelling."""
    return {
        (edge.from_id, edge.from_column.lower(), node.id, edge.to_column.lower(), edge.kind)
        for node in catalog.tables()
        for edge in (node.lineage.edges if node.lineage else ())
        if edge.kind != "mention"
    }


if __name__ == "__main__":
    print(share(folder for folder in map(Path, sys.argv[1:]) if (folder / "manifest.json").is_file()))
