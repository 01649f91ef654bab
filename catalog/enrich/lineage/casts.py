"""Tells the casts that change what a column means from those that only change how it is stored."""

import re
from functools import cache

from catalog.model.nodes import Node
from catalog.support.frozen import replace

# Types are read as words, and not by sqlglot, which a build with a full cache does not import.
_FAMILIES = {
    "timestamp": r"timestamp\w*|(?:small)?datetime\w*",
    "date": r"date(?:32)?",
    "time": r"time(?:tz)?",
    "integer": r"u?(?:tiny|small|medium|big|huge|byte)?int(?:eger|\d*)|long|(?:number|numeric|decimal)\(\d+(?:, ?0)?\)",
    "fraction": r"(?:big)?(?:numeric|decimal\d*)|number\(\d+, ?\d+\)|float\d*|double|real|(?:small)?money",
    "number": r"number",  # Snowflake lists integers and decimals alike under this name.
}
_TYPE = re.compile(
    r"(?:nullable\()?(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _FAMILIES.items()) + r")(?![\w\[])",
    re.IGNORECASE,
)
_CAST_TO = re.compile(r"(?:\bAS |::|CONVERT\()((?:Nullable\()?\w+(?:\([\d, ]+\))?(?:\[\])?)", re.IGNORECASE)
_MOMENTS, _NUMBERS = {"timestamp", "date", "time"}, {"integer", "fraction", "number"}


class Casts:
    """Takes tables with their parents first, as a cast is judged by the type of the parent's column."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._types: dict[str, dict[str, str]] = {}

    def with_conversions_marked(self, node: Node) -> Node:
        self._nodes[node.id] = node
        if not (lineage := node.lineage) or not lineage.formulas:
            return node
        converted = {}
        for edge in lineage.edges:
            # A copy has a formula only if it is cast.
            if edge.to_column in lineage.formulas and edge.kind != "derived":
                formula, before = lineage.formulas[edge.to_column], self._type_of(edge.from_id, edge.from_column)
                casts = _CAST_TO.findall(formula.expression) or [self._type_of(node.id, edge.to_column)]
                if any(_changes_meaning(_family(before), _family(to), edge.kind == "rename") for to in casts):
                    converted[edge.to_column] = replace(formula, is_converted=True)
        return replace(node, lineage=replace(lineage, formulas=lineage.formulas | converted)) if converted else node

    def _type_of(self, node_id: str, name: str) -> str:
        """Gives a column's type. Without catalog.json, that is the type of the nearest cast or declaration upstream."""
        for _ in self._nodes:  # Projects may read each other in a cycle.
            if not (node := self._nodes.get(node_id)):
                break
            if node_id not in self._types:
                self._types[node_id] = {column.name: column.data_type for column in node.columns}
            if (known := self._types[node_id].get(name, "")) or not node.lineage:
                return known
            edges = [edge for edge in node.lineage.edges if edge.to_column == name]
            if len(edges) != 1 or edges[0].kind == "derived":
                break
            if (formula := node.lineage.formulas.get(name)) and (casts := _CAST_TO.findall(formula.expression)):
                return str(casts[-1])
            node_id, name = edges[0].from_id, edges[0].from_column
        return ""


@cache
def _family(data_type: str) -> str:
    """Empty for text, for any other type, and for one that is not known."""
    match = _TYPE.match(data_type)
    return (match and match.lastgroup) or ""


def _changes_meaning(before: str, after: str, is_renamed: bool) -> bool:
    if not before:
        # It may have held a timestamp. An author who keeps the name takes it for the same thing.
        return is_renamed and after in ("date", "time")
    is_cut = (before, after) in (("timestamp", "date"), ("timestamp", "time"), ("fraction", "integer"))
    return is_cut or bool({before, after} & _MOMENTS and {before, after} & _NUMBERS)
