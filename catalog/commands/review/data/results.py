"""What comparing a table's data found. It holds counts and shares, and never a value or a total."""

from typing import Literal

from catalog.support.frozen import Frozen

Status = Literal["same", "differs", "not_compared"]


class ColumnData(Frozen, frozen=True):
    name: str
    changed_rows: int
    """Among the rows that both sides have."""
    is_number: bool = False
    sum_change: float | None = None
    """-0.1 is a fall of 10%. None for a sensitive column, and where the old sum was 0."""
    is_sum_withheld: bool = False


class TableData(Frozen, frozen=True):
    id: str
    name: str
    status: Status
    reason: str = ""
    """In Markdown: why it was not compared, or what its figures leave out."""
    rows_before: int | None = None
    rows_after: int | None = None
    rows_removed: int = 0
    rows_added: int = 0
    rows_changed: int = 0
    columns: tuple[ColumnData, ...] = ()
    """Those in which a value or the sum differs."""
    varying_columns: tuple[str, ...] = ()
    """Those that differ between two runs of the same SQL."""
    lost_columns: tuple[str, ...] = ()
    is_reshaped: bool = False
    """A column was added, removed, renamed, moved or given another type."""
    is_new: bool = False
    needs_full_refresh: bool = False
    """It is incremental, so the difference reaches production's older rows only when the table is rebuilt."""
    matched_by: tuple[str, ...] = ()
    has_key: bool = False
    """Tests, a constraint or `unique_key` say that `matched_by` is unique."""
    repeated_before: int = 0
    repeated_after: int = 0
    """The rows that share their `matched_by` with another row."""
    one_in: int = 1
    """Above 1, every count is that of a sample of one key in so many."""
    read_by: tuple[str, ...] = ()
    """The dashboards and metrics that read what differs, or what was not compared."""
    accepted: str = ""
    query: str = ""
    """Lists the rows that differ between production's table and the one that was built."""

    @property
    def is_identical(self) -> bool:
        """Whatever reads it is proven to get the same input as before."""
        return self.status == "same" and self.one_in == 1 and not self.is_reshaped

    @property
    def fans_out(self) -> bool:
        is_worse = self.repeated_after > self.repeated_before and (self.has_key or not self.repeated_before)
        return is_worse and bool(self.matched_by) and (self.rows_after or 0) > (self.rows_before or 0)
