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
    """Takes tables with their parents first, as it remembers the types of their columns."""

    def __init__(self) -> None:
        self._types: dict[str, dict[str, str]] = {}

    def with_conversions_marked(self, node: Node) -> Node:
        types = self._types[node.id] = {column.name: column.data_type for column in node.columns}
        if not (lineage := node.lineage):
            return node
        converted = {}
        for edge in lineage.edges:
            if edge.kind not in ("copy", "rename"):
                continue
            name, before = edge.to_column, self._types.get(edge.from_id, {}).get(edge.from_column, "")
            if not (formula := lineage.formulas.get(name)):
                types[name] = types.get(name) or before
                continue
            # A project without catalog.json has no types, so the casts are read from the SQL where it is known.
            casts = _CAST_TO.findall(formula.expression) or [types.get(name, "")]
            types[name] = types.get(name) or casts[-1]
            if any(_changes_meaning(_family(before), _family(to), edge.kind == "rename") for to in casts):
                converted[name] = replace(formula, is_converted=True)
        return replace(node, lineage=replace(lineage, formulas=lineage.formulas | converted)) if converted else node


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
