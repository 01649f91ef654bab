"""What is known of production and of the pull request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from catalog.commands.diff.changes import Review
from catalog.model.catalog import Catalog

_OF_ONE_COLUMN = ("column_added", "column_removed", "column_renamed", "column_retyped", "column_logic_changed")
_OF_ALL_COLUMNS = ("rows_changed", "logic_changed", "config_changed", "not_judged", "reader_broken", "table_added")


@dataclass(frozen=True)
class Sides:
    """In both old catalogs, a renamed table has its new id."""

    old: Catalog
    new: Catalog
    """Both with lineage. Their SQL is masked, so it is not fit to run."""
    old_as_read: Catalog
    new_as_read: Catalog
    review: Review
    built: frozenset[str]
    """What dbt built for the pull request."""
    sensitive: frozenset[tuple[str, str]] = frozenset()
    """(id, column in lower case) of the columns for which no change in the sum may be shown."""
    full_builds: Mapping[str, str] = field(default_factory=dict)
    """The SQL with which dbt built an incremental model from nothing."""

    @property
    def adapter(self) -> str:
        return next(iter(self.new.projects.values())).adapter

    @cached_property
    def touched(self) -> dict[str, set[str] | None]:
        """By table, the columns that lineage says the changes reach, in lower case. None for all of them."""
        touched: dict[str, set[str] | None] = {}
        for change in self.review.changes:
            reached = [(one.id, one.columns) for one in change.affected]
            if change.kind in _OF_ONE_COLUMN and change.column:
                reached.append((change.id, (change.column,)))
            elif change.kind in (*_OF_ONE_COLUMN, *_OF_ALL_COLUMNS):
                reached.append((change.id, ()))
            for id_, columns in reached:
                known = touched.get(id_, set())
                touched[id_] = known | {name.casefold() for name in columns} if columns and known is not None else None
        return touched

    def can_have_changed(self, id_: str, column: str = "") -> bool:
        """Tells whether lineage lets the changes reach a column or, without one, the table's rows."""
        names = self.touched.get(id_, set())
        return names is None or column.casefold() in names
