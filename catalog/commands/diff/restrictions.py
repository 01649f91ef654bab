"""Finds warehouse restrictions that a change lifts: policy tags, masks, row policies and who may read a table."""

from collections.abc import Iterator, Mapping

from catalog.commands.diff.changes import Change, change_to
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Node

_PROTECTIONS = ("row_access_policy", "row_filter", "secure", "kms_key_name")
"""Snowflake's and Databricks' limits on rows, Snowflake's secure views, and BigQuery's encryption key."""


def lifted_restrictions(tables: Tables) -> Iterator[Change]:
    diffs = [(diff.old, diff) for diff in tables.diffs.values() if diff.old]
    pairs = [(diff, was, now) for old, diff in diffs for was, now in _restricted_columns(old, diff)]
    # The manifest holds a tag as it was rendered, and each target may have tags of its own.
    is_by_target = any(_schema(old) != _schema(diff.new) for old, diff in diffs)
    is_by_target &= not any(now and set(was.restricted_by) & set(now.restricted_by) for _, was, now in pairs)
    for diff, was, now in pairs:
        kept = now or Column(was.name)
        if lost := [key for key in was.restrictions if key not in kept.restrictions]:
            text = f"Column {quoted(was.name)} is no longer restricted by {quoted_list(lost)}."
        elif len(kept.restricted_by) < len(was.restricted_by) or not (
            is_by_target or set(was.restricted_by) <= set(kept.restricted_by)
        ):
            lost = list(was.restrictions)
            text = f"Column {quoted(was.name)} has another value for {quoted_list(lost)}, which may let others read it."
        else:
            continue
        yield change_to(diff.new, "safeguard_removed", text, column=was.name, before=", ".join(lost))
    for old, diff in diffs:
        yield from _of_table(old, diff)


def _restricted_columns(old: Node, diff: TableDiff) -> Iterator[tuple[Column, Column | None]]:
    """Pairs each restricted column with its new version. Restrictions are not inherited, so parents do not count."""
    if not (restricted := [column for column in old.columns if column.restrictions]):
        return
    columns = {column.name: column for column in diff.new.columns}
    finder, removed = ColumnFinder(columns), ColumnFinder(diff.shape.removed)
    for was in restricted:
        if not removed.find(was.name):
            yield was, columns.get(finder.find(diff.shape.renamed.get(was.name, was.name)) or "")


def _of_table(old: Node, diff: TableDiff) -> Iterator[Change]:
    new = diff.new
    for option in (one for one in _PROTECTIONS if one in diff.edit.options and old.config.get(one)):
        text = f"Its {quoted(option)} was {'changed' if new.config.get(option) else 'removed'}."
        yield change_to(new, "safeguard_removed", text, before=option)
    is_tagged = any("policy_tags" in column.restrictions for column in new.columns)
    if is_tagged and _persists_columns(old) and not _persists_columns(new) and not _is_by_jinja(old, new):
        text = "`persist_docs` no longer covers its columns, so dbt will not apply their `policy_tags`."
        yield change_to(new, "safeguard_removed", text, before="persist_docs")
    if "grant_access_to" in diff.edit.options and _datasets(new) - _datasets(old):
        text = "Its `grant_access_to` authorises it on more datasets."
        yield change_to(new, "access_widened", text, before="grant_access_to")


def _persists_columns(node: Node) -> bool:
    option = node.config.get("persist_docs")
    return isinstance(option, Mapping) and bool(option.get("columns"))


def _is_by_jinja(old: Node, new: Node) -> bool:
    """Tells whether unedited Jinja gave each target a `persist_docs` of its own."""
    was, now = (str(node.unrendered_config.get("persist_docs")) for node in (old, new))
    return was == now and "{{" in now


def _datasets(node: Node) -> set[str]:
    granted = node.config.get("grant_access_to")
    return set(map(str, granted)) if isinstance(granted, list) else set()


def _schema(node: Node) -> tuple[str, str] | None:
    return (node.relation.database.casefold(), node.relation.schema.casefold()) if node.relation else None
