"""Whether a node can be trusted today."""

from datetime import datetime
from typing import Literal

from catalog.model.privacy import Key, OptionalId, Public
from catalog.support.frozen import Frozen

HealthStatus = Literal["ok", "warning", "failing", "at risk", "unknown"]
WORST_FIRST: tuple[HealthStatus, ...] = ("failing", "at risk", "warning", "unknown", "ok")


class OwnFault(Frozen, frozen=True):
    """A node's own fault, when its status comes from a worse fault or from upstream. The fields are as in `Health`."""

    status: Public[HealthStatus]
    fault: Key[str]
    figures: Key[str] = ""
    at: Public[datetime | None] = None
    since: Public[datetime | None] = None
    is_symptom: Public[bool] = False
    """A fault upstream caused it, so it is not listed as a separate problem."""
    cause_id: OptionalId = ""
    """The node that has that upstream fault. Empty where it is hidden."""

    @property
    def words(self) -> str:
        return self.figures or self.fault


class Health(Frozen, frozen=True):
    status: Public[HealthStatus] = "unknown"
    reason: Key[str] = ""
    """Plain words that follow the status, as in "At risk: `payments` is two days late". Backticks mark names."""
    at: Public[datetime | None] = None
    cause_id: OptionalId = ""
    """The node upstream that the status comes from. Empty where it is hidden."""
    via_id: OptionalId = ""
    """The parent on a shortest path to the cause."""
    columns_at_risk: Key[tuple[str, ...]] = ()
    """Columns that fail a test, or are made from one that does."""
    steps: Public[int] = 0
    """How far upstream the cause is. 0 when the status is the node's own."""
    fault: Key[str] = ""
    """What is wrong with the node or its cause, in words that stay the same from run to run, such as "is late"."""
    caveat: Public[str] = ""
    """Why a node that has results is `unknown`, such as "tests not run" or "skipped"."""
    figures: Key[str] = ""
    """The fault with this run's figures, such as "is two days late". Empty if it has none."""
    since: Public[datetime | None] = None
    """When the fault began, where that is known."""
    also: Public[OwnFault | None] = None
    """A second fault of the node itself, which `reason` mentions last."""

    @property
    def label(self) -> str:
        """The status as people read it, on any page, card or sheet."""
        return f"{self.status}, {self.caveat}" if self.caveat else self.status

    @property
    def has_results(self) -> bool:
        return self.status != "unknown" or bool(self.caveat)
