"""What a review is asked to do, and all that it found."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from catalog.commands.check.findings import Report
from catalog.commands.diff.changes import Review
from catalog.commands.review.data.results import TableData
from catalog.commands.scan_sizes import DEFAULT_LIMIT, Size


@dataclass(frozen=True)
class Request:
    project: str = ""
    """The dbt project, as an input. Empty for the one that the configuration or the current folder gives."""
    baseline: str = ""
    builds: bool = True
    readers: tuple[str, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each key is accepted."""
    limit: Size | None = DEFAULT_LIMIT
    gates: tuple[str, ...] = ()
    keeps_artifacts: bool = False
    """Leave the pull request's artifacts in dbt's target folder, in place of those that are there."""


@dataclass(frozen=True)
class Outcome:
    review: Review
    data: tuple[TableData, ...]
    checks: Report
    has_build_failed: bool = False
    gates: tuple[str, ...] = ()
    """What fails the review: the values of `--fail-on`, and `checks` if the configuration sets standards."""

    @property
    def data_fails(self) -> bool:
        return any(key_of(table) and not table.accepted for table in self.data)

    @property
    def failures(self) -> list[str]:
        """Names what makes the review exit 1: `build`, and the gates that fail."""
        failed = {
            "breaking": self.review.fails("breaking"),
            "weakened": self.review.fails("weakened"),
            "data": self.data_fails,
            "checks": not self.checks.passed,
        }
        return ["build"] * self.has_build_failed + [gate for gate in failed if failed[gate] and gate in self.gates]


def key_of(table: TableData) -> str:
    """Gives the key by which a table's changed data is accepted. Empty unless it fails `--fail-on data`."""
    kind = "data_not_compared" if table.status == "not_compared" else "data_changed"
    name = re.sub(r"[^\w.]+", "_", table.name).strip("_")
    return f"{kind}/{name}" if table.read_by else ""
