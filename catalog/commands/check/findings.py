"""What a check is given, and what it found."""

from typing import Literal

from catalog.model.catalog import Catalog
from catalog.query.coverage import Share
from catalog.settings import Settings
from catalog.support.frozen import Frozen

Gap = Literal["undescribed-column", "undescribed-model", "untested-model", "unowned-model"]


class CheckInputs(Frozen, frozen=True):
    catalog: Catalog
    settings: Settings
    baseline: Catalog | None = None


class Finding(Frozen, frozen=True):
    kind: str
    """A check's name, or a `Gap`."""
    node_id: str
    explanation: str
    """What is wrong, and what to do."""
    column: str = ""
    subject: str = ""
    """What else distinguishes it from the node's other findings: a link's address, or a dashboard's id."""
    level: Literal["error", "warning"] = "error"
    file: str = ""
    line: int | None = None

    @property
    def identity(self) -> tuple[str, ...]:
        """Identifies the finding, so that the same fault is recognised in a baseline."""
        return self.kind, self.node_id, self.column.casefold(), self.subject


class Measurement(Frozen, frozen=True):
    name: str
    """Such as `described`."""
    label: str
    scope: str
    """The selection that it covers. Empty for the whole project."""
    share: Share
    minimum: float | None
    baseline: Share | None
    passed: bool


class Report(Frozen, frozen=True):
    measurements: tuple[Measurement, ...]
    findings: tuple[Finding, ...]
    known: int = 0
    """How many faults were left out because the baseline has them too."""
    unchecked: tuple[str, ...] = ()
    """What could not be checked, and why."""

    @property
    def passed(self) -> bool:
        return all(one.passed for one in self.measurements) and all(one.level != "error" for one in self.findings)
