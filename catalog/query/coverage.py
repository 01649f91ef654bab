"""How much of a project is described, tested and owned."""

from collections.abc import Container, Iterable

from catalog.model.nodes import Node
from catalog.support.frozen import Frozen


class Share(Frozen, frozen=True):
    have: int
    total: int

    @property
    def percent(self) -> float | None:
        """Gives the share as a percentage. None when there is nothing to count."""
        return 100 * self.have / self.total if self.total else None


class Coverage(Frozen, frozen=True):
    described_columns: Share
    """Columns with a description, their own or inherited."""
    described: Share
    tested: Share
    owned: Share


def is_measured(node: Node) -> bool:
    """Tells whether a node counts towards coverage. Models count, but not the stubs of another project's."""
    return node.kind == "model" and not node.is_stub


def coverage(nodes: Iterable[Node], tested_ids: Container[str]) -> Coverage:
    """Measures how many of the models among `nodes` are described, tested and owned."""
    models = list(filter(is_measured, nodes))
    return Coverage(
        described_columns=_share([bool(column.description.strip()) for model in models for column in model.columns]),
        described=_share([bool(model.description.strip()) for model in models]),
        tested=_share([model.id in tested_ids for model in models]),
        owned=_share([bool(model.owner) for model in models]),
    )


def _share(marks: list[bool]) -> Share:
    return Share(sum(marks), len(marks))
