"""Notices where a table's latest rows or nulls are far from its own past, with no test written."""

from collections.abc import Iterable, Iterator, Sequence

from catalog.enrich.patterns.nulls import judge_nulls
from catalog.enrich.patterns.rows import judge_rows
from catalog.model.history import Oddity, Pattern, Sample
from catalog.support.wording import counted, percent

Counts = Sequence[tuple[int, int]]


def pattern_of(series: Iterable[Counts], samples: Sequence[Sample]) -> Pattern | None:
    """Judges one table. Each series of (time, rows) is counted in another way, so none is mixed with another."""
    # Some warehouses answer 0 or 1, whatever a table holds.
    counted_ = (counts for counts in series if any(rows > 1 for _, rows in counts))
    rows = next(_row_verdicts(sorted(counted_, key=lambda counts: -counts[-1][0])), None)
    nulls = dict(_null_verdicts(samples)) if samples and samples[-1].rows else {}
    if rows is None and not nulls:
        return None
    oddities = (*(rows or ()), *filter(None, nulls.values()))
    return Pattern(oddities, rows is not None, tuple(name for name, oddity in nulls.items() if not oddity))


def _row_verdicts(series: Iterable[Counts]) -> Iterator[tuple[Oddity, ...]]:
    for counts in series:
        if verdict := judge_rows(counts):
            at, rows = counts[-1]
            words = f"{counted(rows, 'row')}; usually about {round(float(f'{verdict.expected:.2g}')):,}"
            yield () if verdict.is_usual else (Oddity(at, "", words),)


def _null_verdicts(samples: Sequence[Sample]) -> Iterator[tuple[str, Oddity | None]]:
    last = samples[-1]
    for name, nulls in last.nulls.items():
        counts = [(one.at, one.rows, one.nulls[name]) for one in samples if one.rows and name in one.nulls]
        if verdict := judge_nulls(counts):
            usually = f"about {percent(verdict.expected)}" if verdict.expected else "0%"
            words = f"{percent(nulls / last.rows)} of rows; usually {usually}"
            yield name, None if verdict.is_usual else Oddity(last.at, name, words)
