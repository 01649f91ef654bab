"""Where a run's time goes."""

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node


def run_seconds(node: Node) -> float:
    return (node.result.seconds or 0) if node.result and node.is_table and node.result.status != "skipped" else 0


def slowest(catalog: Catalog) -> list[Node]:
    return sorted(filter(run_seconds, catalog.nodes.values()), key=run_seconds, reverse=True)


def critical_path(catalog: Catalog) -> list[Node]:
    """The chain of tables that takes longest to build: no number of threads makes a full run shorter than it."""
    finish: dict[str, float] = {}
    before: dict[str, str | None] = {}
    for id_ in catalog.graph.declared.order:
        node = catalog.nodes[id_]
        before[id_] = parent = max(
            sorted(filter(finish.__contains__, set(node.parents).difference(node.undeclared_parents))),
            key=finish.__getitem__,
            default=None,
        )
        finish[id_] = run_seconds(node) + (finish[parent] if parent else 0)
    path = []
    step = max(sorted(finish), key=finish.__getitem__, default=None)
    while step:
        path.append(catalog.nodes[step])
        step = before[step]
    return list(filter(run_seconds, reversed(path)))
