"""The sources that a freshness check should have reported, and did not.

dbt leaves a source out of sources.json if its query fails, and also if it was not selected. The file names no
selection, so the two are told apart by what was checked.
"""

import re
from collections import Counter
from collections.abc import Iterable, Set

from catalog.model.columns import ColumnFinder
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node

# A name that starts with `_` may be a pseudo-column, which no warehouse lists.
_COLUMN_NAME = re.compile(r"[A-Za-z]\w*")


def left_out(nodes: Iterable[Node], checked: Set[str]) -> list[str]:
    """Gives the sources with a freshness rule whose absence from a check no usual selection explains."""
    ruled = [
        (node, details)
        for node in nodes
        if isinstance(details := node.details, SourceDetails)
        and (details.warn_after_seconds, details.error_after_seconds) != (None, None)
    ]
    groups = {node.id: (node.package, details.source_name) for node, details in ruled}
    seen = Counter(group for id_, group in groups.items() if id_ in checked)
    missed = Counter(group for id_, group in groups.items() if id_ not in checked)
    is_by_tag = _is_one_tag([node for node, _ in ruled], checked)

    def is_explained(group: tuple[str, str]) -> bool:
        if is_by_tag or not seen:
            return is_by_tag
        if group in seen:
            return seen.total() == 1 and missed[group] > 1
        # If several other sources were all checked, the check was most likely meant for the whole project.
        return len(seen) == 1 or len(missed.keys() - seen) > 1

    return [
        node.id
        for node, details in ruled
        if node.id not in checked and (_cannot_be_checked(node, details) or not is_explained(groups[node.id]))
    ]


def _is_one_tag(sources: list[Node], checked: Set[str]) -> bool:
    tags = [set(node.tags) for node in sources if node.id in checked]
    shared = set.intersection(*tags) if tags else set()
    return bool(shared.difference(*(node.tags for node in sources if node.id not in checked)))


def _cannot_be_checked(node: Node, details: SourceDetails) -> bool:
    """Tells whether catalog.json shows that the table lacks the column to be read."""
    if not (node.is_catalogued and _COLUMN_NAME.fullmatch(details.loaded_at_field)):
        return False
    return not ColumnFinder(column.name for column in node.columns if column.in_warehouse).find(details.loaded_at_field)
