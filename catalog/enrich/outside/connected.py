"""Decides which collected nodes belong in this catalog."""

from collections.abc import Iterable, Mapping

from catalog.model.outside import OutsideNode, task_of
from catalog.support.walking import walk


def connected(outside: Mapping[str, OutsideNode], own: Iterable[str]) -> set[str]:
    """Gives the nodes that are or may be downstream of the catalog's own, and everything upstream of those.

    A failed instance of a mapped task that names no output may have been loading any table, so it goes with the rest.
    """
    own = set(own)
    children: dict[str, list[str]] = {}
    for node in outside.values():
        for parent in node.parents:
            children.setdefault(parent, []).append(node.id)
    unplaced = (node.id for node in outside.values() if node.has_unknown_inputs)
    fed = walk({*own, *unplaced}, lambda id_: children.get(id_, ()))

    def parents(id_: str) -> Iterable[str]:
        return outside[id_].parents if id_ in outside else ()

    kept = walk(fed, parents).keys()
    tasks = set(map(task_of, kept))
    failed = (node.id for node in outside.values() if node.last_run and node.last_run.status == "error")
    untied = [id_ for id_ in failed if id_ not in children and task_of(id_) in tasks]
    return (kept | walk(untied, parents).keys()) - own
