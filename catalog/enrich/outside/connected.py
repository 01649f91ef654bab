"""Decides which collected nodes belong in this catalog."""

from collections.abc import Iterable, Mapping

from catalog.model.outside import OutsideNode


def connected(outside: Mapping[str, OutsideNode], own: Iterable[str]) -> set[str]:
    """Gives what the catalog's own nodes feed or may feed, and all that feeds either."""
    own = set(own)
    children: dict[str, list[str]] = {}
    for node in outside.values():
        for parent in node.parents:
            children.setdefault(parent, []).append(node.id)
    fed = reach({*own, *(node.id for node in outside.values() if node.has_unknown_inputs)}, children)
    return reach(fed, {node.id: node.parents for node in outside.values()}) - own


def reach(starts: set[str], steps: Mapping[str, Iterable[str]]) -> set[str]:
    """Gives the starts, and all that any number of steps lead to."""
    reached, pending = set(starts), list(starts)
    while pending:
        new = set(steps.get(pending.pop(), ())) - reached
        reached |= new
        pending += new
    return reached
