"""Says what a changed column does to a table that dbt writes into, and does not build anew.

CI builds every table from nothing. Production keeps the table of an incremental model, a snapshot or a seed, with the
columns and types that it has, so a change can pass there and fail after the merge.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from catalog.commands.diff.columns import Retyping, built_columns, missing
from catalog.commands.diff.mentions import describe_test
from catalog.commands.diff.places import PLACE_OPTIONS
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.tokens import words
from catalog.enrich.lineage.options import column_options
from catalog.model.columns import ColumnFinder
from catalog.model.details import SnapshotDetails
from catalog.model.nodes import Node

_KEEPS_SEEDS = ("duckdb", "postgres", "redshift", "snowflake")
"""These adapters empty a seed's table and load it again. Others, such as BigQuery's, drop it."""
_NOT_ADDED = (
    " Production's table will not get it, because its `on_schema_change` is `ignore`. Set that to "
    "`append_new_columns`, or run the model with `--full-refresh` after the merge."
)
_NO_VALUES = " It will be null in the rows that production already has."
_OLD_SEED = " dbt loads a seed into its old columns, so run `dbt seed --full-refresh` after the merge."
_OLD_SNAPSHOT = " dbt does not add its own columns to a snapshot, so alter production's table before the merge."
_OLD_TYPE = " Production's table keeps the old type until it is altered or built anew."


class Effect(NamedTuple):
    text: str = ""
    """A sentence to add to the change, with a space before it."""
    users: tuple[str, ...] = ()
    """The names of what fails in production."""


class KeptTable:
    def __init__(self, tables: Tables, diff: TableDiff) -> None:
        self._tables, self._diff, node = tables, diff, diff.new
        self._adapter = tables.new.project_of(node).adapter
        self._policy = ""
        """The model's `on_schema_change`, or else `seed` or `snapshot`. Empty if the table is built anew."""
        if keeps_table(diff):
            if node.runs_incrementally:
                self._policy = str(node.config.get("on_schema_change") or "ignore")
            elif node.kind == "snapshot":
                self._policy = "snapshot"
            elif node.kind == "seed" and self._adapter in _KEEPS_SEEDS and node.config.get("full_refresh") is not True:
                self._policy = "seed"
        self.next_run = (f"{node.title} (its next {'incremental run' if node.runs_incrementally else 'run'})",)

    def left_out(self) -> list[str]:
        """Lists the columns that an earlier change added, that production's table lacks, and that no run will add."""
        old = self._diff.old
        if self._policy not in ("ignore", "fail") or not old or not old.is_catalogued:
            return []
        shape = self._diff.shape
        earlier = missing(self._tables.after.of(old.id).columns, [*shape.added, *shape.renamed.values()])
        return missing(earlier, built_columns(old))

    def starts_to_fail_on(self) -> list[str]:
        """Lists those columns if the change makes `on_schema_change` refuse them."""
        return self.left_out() if self._policy == "fail" and "on_schema_change" in self._diff.edit.options else []

    def on_loss(self, column: str, is_renamed: bool) -> Effect:
        # DuckDB loads a seed's columns by position.
        if self._policy == "seed" and (is_renamed or self._adapter == "duckdb"):
            return Effect(_OLD_SEED, self.next_run)
        was_built = self._has(column) or not (self._diff.old and self._diff.old.is_catalogued)
        return Effect("", self.next_run * (self._policy in ("ignore", "fail") and was_built and "." not in column))

    def on_addition(self, column: str, readers: Callable[[], list[str]]) -> Effect:
        details = self._diff.new.details
        if not self._policy or self._has(column):
            return Effect()
        if self._policy == "ignore":
            return Effect(_NOT_ADDED, tuple(readers()))
        if self._policy in ("fail", "seed"):
            return Effect(_OLD_SEED * (self._policy == "seed"), self.next_run)
        if isinstance(details, SnapshotDetails) and not missing([column], details.added_columns):
            return Effect(_OLD_SNAPSHOT, self.next_run)
        # A pre-hook runs before dbt adds the column.
        is_in_hook = words(column) <= words(dict(column_options(self._diff.new)).get("pre-hook", ""))
        return Effect(_NO_VALUES, (*self._not_null_tests(column), *self.next_run * is_in_hook))

    def on_retyping(self, change: Retyping) -> Effect:
        def fits(one: str, other: str) -> bool:
            return self._tables.new_reader.type_change(self._diff.new, one, other) != "other"

        is_text = fits(change.before, "text") and fits(change.after, "text")
        # dbt lengthens a text column by itself, whatever the policy.
        if not self._policy or (is_text and change.is_wider and self._policy != "seed"):
            return Effect()
        is_altered = self._policy == "sync_all_columns"
        # BigQuery alone does not turn any value into text as it stores it.
        takes_all = fits(change.after if is_altered else change.before, "text") and self._adapter != "bigquery"
        fails = self._policy == "fail" or not (takes_all or fits(change.before, change.after))
        return Effect("" if is_altered else _OLD_TYPE, self.next_run * fails)

    @cached_property
    def _in_production(self) -> ColumnFinder:
        return ColumnFinder(built_columns(self._diff.old) if self._diff.old else ())

    def _has(self, column: str) -> bool:
        return self._in_production.find(column) is not None

    def _not_null_tests(self, column: str) -> Iterator[str]:
        for test in self._tables.new.tests_by_table.get(self._diff.new.id, ()):
            is_strict = test.generic_name == "not_null" and test.severity == "error" and not test.has_where
            if is_strict and not missing([column], test.columns):
                yield describe_test(test)


def keeps_table(diff: TableDiff) -> bool:
    """Tells whether the first run after the change finds production's table.

    It goes by the edit, since CI's target has other schemas anyway, and may put a prefix on each name.
    """
    old, new, edited = diff.old, diff.new, diff.edit.options
    if not old or not _is_stored(old) or PLACE_OPTIONS.intersection(edited) - {"alias"}:
        return False
    names = {node.relation.name.casefold() if node.relation else "" for node in (old, new)}
    return len(names) == 1 or ((old.name, old.version) == (new.name, new.version) and "alias" not in edited)


def newly_read(tables: Tables, diff: TableDiff) -> Iterator[str]:
    """Gives each `table.column` that an edit starts to read, and that an earlier change left out of production."""
    was, now = diff.reading.was, diff.reading.now
    left_out = cache(lambda id_: KeptTable(tables, tables.diffs[id_]).left_out())
    for id_, name in sorted(now.names - (was.names if was else set())) if now and diff.is_rewritten else ():
        if (parent := tables.diffs.get(id_)) and not missing([name], left_out(id_)):
            yield f"{parent.new.title}.{name}"


def _is_stored(node: Node) -> bool:
    return node.kind in ("seed", "snapshot") or node.materialized in ("incremental", "table")
