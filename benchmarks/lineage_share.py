"""The share of real models whose columns are traced, and the reasons for the rest.

    python benchmarks/lineage_share.py FOLDER...

Each folder holds one project's artifacts. A model counts if it has compiled SQL and catalog.json lists every parent.
"""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from catalog.enrich.lineage import add_lineage
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read import read_catalog
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.cache import Cache


@dataclass(frozen=True)
class Share:
    models: int
    others: tuple[str, ...]
    """A line for each model that is not traced, with its status and reason."""

    @property
    def traced(self) -> int:
        return self.models - len(self.others)

    @property
    def percent(self) -> float:
        return 100 * self.traced / self.models if self.models else 0

    def __str__(self) -> str:
        return "\n".join([f"{self.traced} of {self.models} models traced ({self.percent:.1f}%)", *self.others])


def share(folders: Iterable[Path]) -> Share:
    models = 0
    others = []
    for folder in folders:
        run = Setup(Settings(inputs=(str(folder),)))
        catalog = add_lineage(read_catalog(run), run.settings.lineage, Cache(), run.reporter)
        for node in catalog.tables():
            if node.lineage and _counts(node, catalog):
                models += 1
                if node.lineage.status != "traced":
                    others.append(f"{folder.name}: {node.title} is {node.lineage.status}. {node.lineage.reason}")
    return Share(models, tuple(others))


def _counts(node: Node, catalog: Catalog) -> bool:
    if node.kind != "model" or not node.code or node.code.language != "sql" or not node.code.compiled.strip():
        return False
    relations = (catalog.nodes[id_].relation for id_ in node.parents)
    return all(relation and relation.in_warehouse for relation in relations)


if __name__ == "__main__":
    print(share(folder for folder in map(Path, sys.argv[1:]) if (folder / "manifest.json").is_file()))
