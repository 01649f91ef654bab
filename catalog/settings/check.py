"""What `catalog check` enforces."""

from typing import Annotated, Literal

import msgspec

from catalog.settings.section import Section

Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Fault = Literal["stale-columns", "broken-links", "sensitive", "drift", "direct-table", "deprecated"]
ONLY_WHEN_NAMED = ("direct-table", "deprecated")


class Thresholds(Section, frozen=True):
    min_described: Percent | None = None
    """The share of model columns with a description, their own or inherited."""
    min_described_models: Percent | None = None
    min_tested: Percent | None = None
    min_owned: Percent | None = None


class Rule(Thresholds, frozen=True):
    """Thresholds for a part of the project."""

    select: str = ""
    exclude: str = ""
    selector: str = ""


class CheckSettings(Thresholds, frozen=True):
    rules: tuple[Rule, ...] = ()
    fail_on: tuple[Fault, ...] | None = None
    """The faults that fail the check; the others only warn. Unset, and with no threshold: most of them."""
    sensitive_allowed: tuple[str, ...] = ()
    """The names of the dashboards that are meant to show sensitive data."""
