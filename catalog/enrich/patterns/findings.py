"""Describes a series that is usual. A recovery quotes these words."""

from catalog.enrich.patterns.rule import Verdict
from catalog.model.history import SeriesKind, Usual


def usual(kind: SeriesKind, column: str, subject: str, verdict: Verdict) -> Usual:
    words = f"has its usual {subject}"
    if verdict.is_new_normal:
        words = f"has kept its new {subject} for so long that it now counts as usual"
    return Usual(kind, column, words, verdict.recovered_at, verdict.is_new_normal)
