"""Finds which of some nodes, such as all dashboards, lie downstream of each node."""

from collections.abc import Callable, Iterator

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node


class Descendants:
    """Knows the wanted nodes downstream of each node. One bit for each wanted node keeps this linear in the graph."""

    def __init__(self, catalog: Catalog, is_wanted: Callable[[Node], bool]) -> None:
        self._ids = [node.id for node in catalog.nodes.values() if is_wanted(node)]
        own = {id_: 1 << position for position, id_ in enumerate(self._ids)}
        self._reached: dict[str, int] = {}
        for id_ in reversed(catalog.graph.order) if own else ():
            if bits := self._reached.get(id_, 0) | own.get(id_, 0):
                for parent in catalog.nodes[id_].parents:
                    self._reached[parent] = self._reached.get(parent, 0) | bits

    def count(self, node_id: str) -> int:
        return self._reached.get(node_id, 0).bit_count()

    def of(self, node_id: str) -> Iterator[str]:
        return (self._ids[bit] for bit in set_bits(self._reached.get(node_id, 0)))


def set_bits(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
