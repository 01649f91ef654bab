"""What a comparison found. Nothing here holds SQL or a configured value, as either may hold a secret."""

from typing import Literal

from catalog.support.frozen import Frozen

ChangeKind = Literal[
    "table_added", "table_removed", "table_renamed",
    "column_added", "column_removed", "column_renamed", "column_retyped",
    "column_logic_changed", "rows_changed", "logic_changed", "config_changed",
    "metric_changed", "metric_removed", "test_removed",
]  # fmt: skip


class Affected(Frozen, frozen=True):
    id: str
    name: str
    type: str
    """A kind of node, or an exposure's own type, such as `dashboard`."""
    owner: str = ""
    columns: tuple[str, ...] = ()
    """The columns whose values are affected. Empty where it is the whole table or its rows, or it has no columns."""
    certain: bool = True
    """False if it may be affected, because the way there crosses a model that could not be traced."""
    is_exposure: bool = False


class Change(Frozen, frozen=True):
    kind: ChangeKind
    id: str
    name: str
    explanation: str
    """A sentence in Markdown, with every name in a code span."""
    column: str = ""
    before: str = ""
    """The old name or type."""
    after: str = ""
    file: str = ""
    used_by: tuple[str, ...] = ()
    """The names of what still uses the thing that was removed, renamed or retyped."""
    affected: tuple[Affected, ...] = ()

    @property
    def is_breaking(self) -> bool:
        return bool(self.used_by)
