"""The options of a table's own configuration that can name its columns."""

import re
from collections.abc import Iterator

from catalog.enrich.lineage.own_queries import THIS
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.support.lexer import without_strings

_COLUMN_OPTIONS = (
    "check_cols", "cluster_by", "dist", "event_time", "incremental_predicates", "indexes", "merge_update_columns",
    "partition_by", "post-hook", "sort", "unique_key", "updated_at",
)  # fmt: skip
_OTHER_TABLE = re.compile(r"\b(ref|source)\s*\(")


def column_options(table: Node) -> Iterator[tuple[str, str]]:
    """Gives each such option that the table has, with its text."""
    for option in _COLUMN_OPTIONS:
        is_used = option != "unique_key" or table.materialized in ("incremental", "snapshot")
        if is_used and table.config.get(option):
            yield option, " ".join(map(without_strings, texts_in(table.config[option])))
    # Most pre-hooks are about other tables, so a name is the model's own only where a hook has no other.
    all_hooks = texts_in(table.config.get("pre-hook") or ())
    if hooks := [text for text in all_hooks if THIS.search(text) and not _OTHER_TABLE.search(text)]:
        yield "pre-hook", " ".join(map(without_strings, hooks))
    if isinstance(table.details, SourceDetails) and table.details.loaded_at_field:
        yield "loaded_at_field", table.details.loaded_at_field


def texts_in(value: object) -> Iterator[str]:
    """Gives the texts in an option or an argument, at any depth, but for those that never name a column."""
    if isinstance(value, dict):
        yield from (
            text for key, item in value.items() if key not in ("data_type", "granularity") for text in texts_in(item)
        )
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in texts_in(item))
    else:
        yield str(value)
