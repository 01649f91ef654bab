"""Names the columns that look like categories, with the YAML that would list them for values."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import yaml

from catalog.commands.collect.profiles.values import ValueColumns
from catalog.enrich.personal import may_be_about_a_person
from catalog.enrich.profiles.families import family_of
from catalog.enrich.profiles.listing import SHOW_VALUES
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.model.profiles import FEWEST_ROWS
from catalog.read.profiles import StoredTable
from catalog.support.wording import printable

_MOST_CATEGORIES = 25
_NOT_A_CATEGORY = re.compile(r"pass(wor|phrase)|secret|token|hash|json|(^|_)(key|id|by|pwd|pin)$", re.IGNORECASE)


def suggestions(catalog: Catalog, wanted: Sequence[ValueColumns], tables: Mapping[str, StoredTable]) -> str:
    """Gives the text to print, or nothing. It goes by names and counts, as no value of these columns was read."""
    found = {
        ColumnRef(one.node.id, column.name)
        for one in wanted
        if one.node.id in tables
        for column in one.columns
        if column.name not in one.listings and _looks_like_a_category(column, tables[one.node.id])
    }
    document: dict[str, Any] = {}
    for ref in sorted(found):
        # A copy will inherit its origin's listing.
        if found.isdisjoint(catalog.column_graph.copied_from(ref)):
            node = catalog.nodes[ref.node_id]
            listing = {"meta": {SHOW_VALUES: True}}
            has_config = catalog.project_of(node).release >= (1, 10)
            _named(_entry(document, node), "columns", ref.column).update({"config": listing} if has_config else listing)
    if not document:
        return ""
    lines = yaml.safe_dump(document, sort_keys=False, allow_unicode=True).splitlines()
    advice = (
        "These columns look like categories, and their values were not read. "
        "List those that every reader may see in your YAML, and collect again:"
    )
    return "\n".join([advice, "", *map(printable, lines)])


def _looks_like_a_category(column: Column, table: StoredTable) -> bool:
    found = table.columns.get(column.name)
    if not found or not found.distinct or family_of(column) != "label":
        return False
    repeats = found.distinct <= _MOST_CATEGORIES and table.rows - found.nulls >= FEWEST_ROWS * found.distinct
    return repeats and not _NOT_A_CATEGORY.search(column.name) and not may_be_about_a_person(column.name)


def _entry(document: dict[str, Any], node: Node) -> dict[str, Any]:
    if isinstance(node.details, SourceDetails):
        return _named(_named(document, "sources", node.details.source_name), "tables", node.name)
    return _named(document, f"{node.kind}s", node.name)


def _named(parent: dict[str, Any], key: str, name: str) -> dict[str, Any]:
    """Gives the entry of this name in one of dbt's lists, which it adds if need be."""
    entries: list[dict[str, Any]] = parent.setdefault(key, [])
    if not (entry := next((one for one in entries if one["name"] == name), None)):
        entries.append(entry := {"name": name})
    return entry
