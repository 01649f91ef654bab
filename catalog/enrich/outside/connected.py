"""Decides which collected nodes belong in this catalog."""

from collections.abc import Iterable, Mapping

from catalog.model.outside import OutsideNode
from catalog.support.walking import walk


def connected(outside: Mapping[str, OutsideNode], own: Iterable[str]) -> set[str]:
    """Gives what the catalog's own nodes feed or may feed, and all that feeds either."""
    own = set(own)
    children: dict[str, list[str]] = {}
    for node in outside.values():
        for parent in node.parents:
            children.setdefault(parent, []).append(node.id)
    unplaced = (node.id for node in outside.values() if node.has_unknown_inputs)
    fed = walk({*own, *unplaced}, lambda id_: children.get(id_, ()))
    return walk(fed, lambda id_: outside[id_].parents if id_ in outside else ()).keys() - own
