"""Finds the columns that an incremental model's SQL makes, and that production's table gets only by a full refresh.

With `on_schema_change: ignore`, which is dbt's default, a run inserts into the columns that the table already has.
CI builds the table anew, so whatever reads such a column passes there and fails in production.
"""

from collections.abc import Iterable

from catalog.commands.diff.columns import missing
from catalog.commands.diff.tables import TableDiff, Tables


def schema_change_policy(diff: TableDiff) -> str:
    """Gives `on_schema_change`, if the model's next run is an incremental one on production's table."""
    config = diff.new.config
    is_incremental = diff.new.materialized == "incremental" and config.get("full_refresh") is not True
    return str(config.get("on_schema_change") or "ignore") if is_incremental and keeps_table(diff) else ""


def keeps_table(diff: TableDiff) -> bool:
    """Tells whether the first run after the change finds production's table.

    It goes by the edit, since CI's target has other schemas anyway, and may put a prefix on each name.
    """
    old, new, edited = diff.old, diff.new, diff.edit.options
    if not old or old.materialized not in ("incremental", "table") or "schema" in edited or "database" in edited:
        return False
    names = {node.relation.name.casefold() if node.relation else "" for node in (old, new)}
    return len(names) == 1 or ((old.name, old.version) == (new.name, new.version) and "alias" not in edited)


def left_out(diff: TableDiff, columns: Iterable[str]) -> list[str]:
    """Narrows some of a model's columns to those that its next run will not add to production's table."""
    if not diff.old or schema_change_policy(diff) != "ignore":
        return []
    return missing(columns, (column.name for column in diff.old.columns if column.in_warehouse))


def newly_read(tables: Tables, diff: TableDiff) -> list[str]:
    """Lists the `table.column` that an edit starts to read, and that an earlier change left out of production."""
    was, now = diff.reading.was, diff.reading.now
    found = []
    for id_, name in sorted(now.names - (was.names if was else set())) if now and diff.is_rewritten else ():
        if (parent := tables.diffs.get(id_)) and parent.old and parent.old.is_catalogued:
            # One that is new in this change is reported on its own table.
            is_earlier = not missing([name], tables.before.of(id_).columns)
            found += [f"{parent.new.title}.{name}"] if is_earlier and left_out(parent, [name]) else []
    return found
