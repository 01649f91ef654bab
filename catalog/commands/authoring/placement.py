"""Chooses the YAML file for a table that has none, by following how the project names its neighbours' files."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from catalog.model.nodes import Node


class YamlPlacement:
    def __init__(self, own_nodes: Iterable[Node]) -> None:
        described = [node for node in own_nodes if node.yaml_path and not node.yaml_package and node.traits.is_built]
        self._table_counts = Counter(path for path, _ in {(node.yaml_path, node.name) for node in described})
        self._below: dict[tuple[str, tuple[str, ...]], list[Node]] = {}
        for node in described:
            parts = _folders(node)
            for depth in range(len(parts) + 1):
                self._below.setdefault((node.kind, parts[:depth]), []).append(node)

    def file_for(self, node: Node) -> tuple[str, str]:
        """Gives the file, and an existing one whose style it should have if it is new."""
        parts = _folders(node)
        for depth in range(len(parts), -1, -1):
            if peers := self._below.get((node.kind, parts[:depth])):
                peers = [peer for peer in peers if peer.folder == node.folder] or peers
                files = [self._file_like(peer, node) for peer in peers[:200]]
                [(file, _)] = Counter(files).most_common(1)
                return file, peers[files.index(file)].yaml_path
        return str(PurePosixPath(node.folder, f"_{node.kind}s.yml")), next(iter(self._table_counts), "")

    def _file_like(self, peer: Node, node: Node) -> str:
        """Names a file for the node by the convention that the peer's file follows, such as `_<folder>__models.yml`."""
        file = PurePosixPath(peer.yaml_path)
        is_named_for_folder = peer.name in _folders(peer) and file.stem != peer.name
        is_own_file = self._table_counts[peer.yaml_path] == 1 and _has(file.stem, peer.name) and not is_named_for_folder
        names = dict(zip(reversed(_folders(peer)[1:]), reversed(_folders(node)[1:]), strict=False))
        names |= {peer.name: node.name} if is_own_file else {}
        if file.is_relative_to(peer.folder):
            is_above = PurePosixPath(node.folder).is_relative_to(peer.folder) and not is_own_file
            if is_above and any(other.yaml_path == peer.yaml_path for other in self._deeper(peer)):
                return peer.yaml_path
            return str(PurePosixPath(node.folder, _renamed(str(file.relative_to(peer.folder)), names)))
        if PurePosixPath(node.folder).is_relative_to(file.parent):
            return str(file.with_name(_renamed(file.name, names)))
        if PurePosixPath(peer.folder).is_relative_to(file.parent):
            # The peer's file serves a whole branch, so the node's goes at the same depth in its own branch.
            branch = _folders(node)[: len(file.parent.parts)]
            names = dict(zip(file.parent.parts, branch, strict=False)) | ({peer.name: node.name} if is_own_file else {})
            return str(PurePosixPath(*branch, _renamed(file.name, names)))
        return _renamed(peer.yaml_path, names)

    def _deeper(self, peer: Node) -> Iterable[Node]:
        return (other for other in self._below[peer.kind, _folders(peer)] if other.folder != peer.folder)


def _folders(node: Node) -> tuple[str, ...]:
    return PurePosixPath(node.path).parent.parts


def _words(names: Iterable[str]) -> str:
    return rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?![^\W_])"


def _has(text: str, name: str) -> bool:
    return bool(re.search(_words([name]), text))


def _renamed(path: str, names: dict[str, str]) -> str:
    stem, dot, suffix = path.rpartition(".")
    return re.sub(_words(names), lambda match: names[match[0]], stem) + dot + suffix if names else path
