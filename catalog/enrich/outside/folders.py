"""Joins a file or folder that a job reads to those that other jobs write around it or inside it."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from catalog.model.outside import OutsideEdge, OutsideNode
from catalog.support.files import folders_around
from catalog.support.frozen import replace
from catalog.support.walking import walk

_FROM_WILDCARD = re.compile(r"/[^/]*\*.*")
_NO_COLUMNS = "The job that writes it does not report its columns."


def with_folders_joined(outside: Mapping[str, OutsideNode]) -> dict[str, OutsideNode]:
    """Makes a written folder the parent of a partition that is read, and written partitions those of their folder."""
    nodes = dict(outside)
    # A whole bucket is too wide to say who reads what, so only a path in one counts.
    paths = {id_ for id_, node in nodes.items() if node.type == "file" and "/" in id_}
    written = {id_ for id_ in paths if nodes[id_].parents}
    inside: dict[str, list[str]] = {}
    for id_ in sorted(written):
        for folder in folders_around(id_):
            inside.setdefault(folder, []).append(id_)
    for id_ in sorted(paths & {parent for node in outside.values() for parent in node.parents}):
        found = [one for one in inside.get(_FROM_WILDCARD.sub("", id_), ()) if fnmatchcase(f"{one}/", f"{id_}/*")]
        if id_ not in written:
            found += [folder for folder in folders_around(id_) if folder in written][:1]
        # A job that reads a folder and writes into it does not feed itself.
        if found := [one for one in found if id_ not in walk([one], lambda at: nodes[at].parents)]:
            nodes[id_] = _made_of(nodes[id_], [nodes[one] for one in found])
    return nodes


def _made_of(read: OutsideNode, written: list[OutsideNode]) -> OutsideNode:
    columns = {column.name.casefold(): column for node in (*written, read) for column in node.columns}
    edges = (
        OutsideEdge(node.id, column.name, columns[column.name.casefold()].name, "copy")
        for node in written
        for column in node.columns
    )
    return replace(
        read,
        columns=tuple(columns.values()),
        parents=(*read.parents, *(node.id for node in written)),
        edges=(*read.edges, *edges),
        gaps=read.gaps if all(node.columns for node in written) else (*read.gaps, _NO_COLUMNS),
    )
