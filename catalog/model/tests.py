"""Data tests and unit tests."""

from typing import Literal

from catalog.model.columns import ColumnRef, Meta
from catalog.model.nodes import Code
from catalog.model.results import Result
from catalog.support.frozen import Frozen

TestStatus = Literal["pass", "warn", "fail", "error", "skipped", "not run"]
_STATUSES: dict[str, TestStatus] = {
    "pass": "pass", "warn": "warn", "fail": "fail", "error": "error", "skipped": "skipped",
}  # fmt: skip


class Test(Frozen, frozen=True):
    id: str
    name: str
    kind: Literal["generic", "singular", "unit"]
    package: str
    project: str
    table_id: str = ""
    """The table that it is about. Empty for a singular test of several tables or of none: see `parents`."""
    columns: tuple[str, ...] = ()
    """The tested columns of that table: one as a rule, several for a test of a combination.

    Each is a `Column.name` where one matches, and otherwise the test's own text, which may be an expression.
    """
    generic_name: str = ""
    """Such as `not_null`, without its package."""
    severity: Literal["error", "warn"] = "error"
    description: str = ""
    accepted_values: tuple[str, ...] = ()
    where: str = ""
    """The condition that limits the rows tested."""
    to_id: str = ""
    """For `relationships`, the table pointed at."""
    to_column: str = ""
    parents: tuple[str, ...] = ()
    reads: tuple[ColumnRef, ...] = ()
    """Every column that it depends on, in any of its parents."""
    macros: tuple[str, ...] = ()
    fqn: tuple[str, ...] = ()
    path: str = ""
    tags: tuple[str, ...] = ()
    config: Meta = {}
    """For selectors and comparisons only. It is emptied before any output."""
    unrendered_config: Meta = {}
    """The config as it was written, so the same for every target. It is emptied before any output."""
    arguments: Meta = {}
    """A generic test's arguments but `model`, or a unit test's fixtures. They are emptied before any output."""
    code: Code | None = None
    result: Result | None = None

    @property
    def status(self) -> TestStatus:
        return _STATUSES.get(self.result.status, "not run") if self.result else "not run"

    @property
    def table_ids(self) -> tuple[str, ...]:
        """The tables on whose pages it appears."""
        return (self.table_id,) if self.table_id else self.parents

    def columns_in(self, table_id: str) -> tuple[str, ...]:
        """Those that it names in one table, which may be either end of a relationship, or both."""
        own = self.columns if table_id == self.table_id else ()
        return (*own, self.to_column) if table_id == self.to_id else own
