"""Finding the table and the column that a test or a constraint names."""

import re
from collections.abc import Collection, Mapping

from catalog.model.columns import ColumnFinder
from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Constraint, Node
from catalog.read.dbt.nodes import column_names
from catalog.support.frozen import replace

_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_VERSION = re.compile(r"""\b(?:v|version)\s*=\s*["']?([^"',\s]+)["']?""")
_STRING = re.compile(r""""([^"]*)"|'([^']*)'""")


class References:
    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._nodes = nodes
        self._finders: dict[str, ColumnFinder] = {}
        self._by_name: dict[tuple[str, ...], list[Node]] = {}
        self._by_relation: dict[str, str] = {}
        for node in nodes.values():
            if isinstance(node.details, SourceDetails):
                self._by_name.setdefault(("source", node.details.source_name, node.name), []).append(node)
            elif node.is_table:
                self._by_name.setdefault(("ref", node.name), []).append(node)
            if node.relation and (not node.is_loaded or node.relation.quoted not in self._by_relation):
                self._by_relation[node.relation.quoted] = node.id

    def table(self, written: object, package: str, among: Collection[str] = ()) -> str:
        """The id that a `ref(…)`, a `source(…)` or a compiled relation name means. Those in `among` come first."""
        if not written or not isinstance(written, str):
            return ""
        call = _CALL.search(written)
        if call is None:
            return self._by_relation.get(written, "")
        names = [double or single for double, single in _STRING.findall(_VERSION.sub("", call[2]))]
        if call[1] == "source":
            fitting = self._by_name.get(("source", *names), [])
        else:
            fitting = [
                node for node in self._by_name.get(("ref", *names[-1:]), []) if names[:-1] in ([], [node.package])
            ]
        version = _VERSION.search(call[2])
        best = max(
            fitting,
            key=lambda node: (
                node.id in among,
                _is_version(node, version[1] if version else ""),
                node.package == package,
            ),
            default=None,
        )
        return best.id if best else ""

    def columns(self, table_id: str, spellings: tuple[str, ...]) -> tuple[str, ...]:
        if table_id not in self._finders:
            columns = self._nodes[table_id].columns if table_id else ()
            self._finders[table_id] = ColumnFinder(column.name for column in columns)
        return column_names(spellings, self._finders[table_id])

    def resolve(self, constraint: Constraint, node: Node) -> Constraint:
        """Points a constraint at its target. A target that is no node stays visible, as the constraint's expression."""
        written = constraint.to_id
        to_id = self.table(written, node.package, node.parents)
        return replace(
            constraint,
            to_id=to_id,
            to_columns=self.columns(to_id, constraint.to_columns),
            expression=constraint.expression or ("" if to_id else written),
        )


def _is_version(node: Node, wanted: str) -> bool:
    details = node.details
    return not isinstance(details, ModelDetails) or details.version == (wanted or details.latest_version)
