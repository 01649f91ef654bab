"""The series that need no values: a table's rows, and each column's nulls, categories and duplicates."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from catalog.enrich.health.wording import named
from catalog.enrich.patterns.baselines import Figure, Forecast, Range, Seasons
from catalog.enrich.patterns.findings import usual
from catalog.enrich.patterns.rule import Scale, judge, unchanged
from catalog.enrich.patterns.wording import about
from catalog.model.history import DAY, Anomaly, Finding, Sample
from catalog.model.measures import looks_like_key
from catalog.support.wording import counted, percent

Counts = Sequence[tuple[int, int]]

_FEWEST_ROWS_CHANGED = 5
_MOST_CATEGORIES = 30
_ROWS_PER_CATEGORY = 10
_RAREST_SHARES = (0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32)
"""The shares of the rows that a column's rarest category may have, all as likely before any profile is seen."""
_MOST_CHANCE = 0.01
"""How likely it may be, at most, that a table which is warned of a lost category just had no rows of a rare one."""
_ESTIMATE_ERROR = 0.15
"""How far a warehouse's estimate of distinct values may be off: three times Spark's deviation, which is the largest."""


def _chance_of_rows(figure: Figure, forecast: Forecast) -> float:
    rows = max(1, math.expm1(forecast.expected))
    has_emptied = figure.is_empty and forecast.is_steady and rows > 1.5
    if abs(math.expm1(figure.value) - rows) < _FEWEST_ROWS_CHANGED - 0.5 and not has_emptied:
        return math.inf
    if forecast.is_steady:
        return 0
    # The square root of a random count deviates by a half, whatever its size.
    reach = math.copysign(2.2, figure.value - forecast.expected)
    return abs(math.log1p(max(0.5, math.sqrt(rows) + reach) ** 2) - forecast.expected)


def _chance_of_nulls(figure: Figure, forecast: Forecast) -> float:
    rows, share = figure.detail, forecast.expected
    by_chance = share + 5 * math.sqrt(share * (1 - share) / rows) + 2.5 / rows - forecast.high
    return max(by_chance, 2.5 / rows, min(forecast.high - forecast.low, 0.3))


DAY_ROWS = Scale(Seasons, math.log(1.45), math.log(1.5), _chance_of_rows)
_ROWS = replace(DAY_ROWS, baseline=lambda: Seasons(may_accumulate=True))
_NULLS = Scale(Range, math.inf, 0.0999, _chance_of_nulls)
_CATEGORIES = Scale(lambda: Range(28), 0.5, math.inf, lambda _, past: 2 * (past.expected - past.low), may_flicker=True)
_DUPLICATES = Scale(Range, math.inf, 1e-15, lambda figure, _: figure.detail)


def row_finding(counts: Counts, *, holds_one_day: bool = False) -> Finding | None:
    figures = [Figure(at, at // DAY, math.log1p(rows), is_empty=not rows) for at, rows in counts]
    if not (verdict := judge(figures, DAY_ROWS if holds_one_day else _ROWS)):
        return None
    if verdict.since is None:
        return usual("rows", "", "number of rows", verdict)
    (at, rows), expected = counts[-1], round(math.expm1(verdict.expected))
    words = f"has {counted(rows, 'row')}; usually about {about(expected)}"
    return Anomaly("rows", "", words, at, verdict.since, rows / expected if expected else None)


def column_findings(samples: Sequence[Sample]) -> Iterator[Finding | None]:
    """Judges the columns of the latest profile. An empty table is reported for its rows alone."""
    last = samples[-1]
    past = [
        (one.at, one.rows, one.nulls, dict(zip(one.nulls, one.distinct, strict=False))) for one in samples if one.rows
    ]
    categorical = sum(1 < (count or 0) <= _MOST_CATEGORIES for count in last.distinct)
    for name in last.nulls if last.rows else ():
        yield _nulls(name, [(at, rows, nulls[name]) for at, rows, nulls, _ in past if name in nulls])
        filled = [
            (at, rows - nulls[name], count) for at, rows, nulls, distinct in past if (count := distinct.get(name))
        ]
        if filled and filled[-1][0] == last.at and all(rows > 0 for _, rows, _ in filled):
            yield _categories(name, filled, _MOST_CHANCE / max(1, categorical))
            yield _duplicates(name, filled, is_approximate=last.is_approximate)


def _nulls(name: str, counts: Sequence[tuple[int, int, int]]) -> Finding | None:
    shares = [nulls / rows for _, rows, nulls in counts]
    figures = (Figure(at, at // DAY, nulls / rows, rows) for at, rows, nulls in counts)
    if not (verdict := unchanged(shares, _NULLS) or judge(figures, _NULLS)):
        return None
    if verdict.since is None:
        return usual("nulls", name, f"share of nulls in {named(name)}", verdict)
    share, expected = shares[-1], verdict.expected
    usually = f"about {percent(expected)}" if expected else "0%"
    words = f"has a null {named(name)} in {percent(share)} of rows; usually {usually}"
    return Anomaly("nulls", name, words, counts[-1][0], verdict.since, share / expected if expected else None)


def _categories(name: str, counts: Sequence[tuple[int, int, int]], most_chance: float) -> Finding | None:
    most = max(distinct for _, _, distinct in counts)
    if not 1 < most <= _MOST_CATEGORIES or counts[-1][1] < _ROWS_PER_CATEGORY * most:
        return None
    figures = (Figure(at, at // DAY, distinct) for at, rows, distinct in counts if rows >= _ROWS_PER_CATEGORY * most)
    if not (verdict := judge(figures, _CATEGORIES)):
        return None
    if verdict.since is None:
        return usual("categories", name, f"number of distinct values in {named(name)}", verdict)
    (at, _, distinct), expected = counts[-1], math.ceil(verdict.expected)
    if _chance_of_absence(counts, verdict.since, expected) > most_chance:
        return None
    words = f"has {counted(distinct, 'distinct value')} in {named(name)}; usually {expected}"
    return Anomaly("categories", name, words, at, verdict.since, distinct / expected)


def _chance_of_absence(counts: Sequence[tuple[int, int, int]], since: int, expected: int) -> float:
    """Tells how likely it is that a rare category has had no rows since then, by how it fared in the rows before."""
    before = [(rows, distinct) for at, rows, distinct in counts if at < since]
    # A table that keeps its rows cannot lose a category by chance. One that is filled anew also shrinks at times.
    has_shrunk = any(after < earlier for (earlier, _), (after, _) in pairwise(before))
    if not has_shrunk and all(distinct <= later for (_, distinct), (_, later) in pairwise(before)):
        return 0
    # Profiles of one day may see the same rows.
    rows_since = sum({at // DAY: rows for at, rows, _ in counts if at >= since}.values())
    weights = {
        share: math.prod(1 - (1 - share) ** rows if seen >= expected else (1 - share) ** rows for rows, seen in before)
        for share in _RAREST_SHARES
    }
    chance = sum(weight * (1 - share) ** rows_since for share, weight in weights.items())
    return chance and chance / sum(weights.values())


def _duplicates(name: str, counts: Sequence[tuple[int, int, int]], *, is_approximate: bool) -> Finding | None:
    error = _ESTIMATE_ERROR if is_approximate else 0
    shares = [1 - distinct / rows for _, rows, distinct in counts]
    if min(shares) > error:
        return None
    is_key = looks_like_key(name)

    def by_chance(rows: int) -> float:
        """Times, amounts and a small table's foreign keys can be unique by luck, and then repeat a few times."""
        is_strict = is_key and (rows >= 100 or name.casefold() == "id")
        return max(error, 0 if is_strict else max(0.005, (_FEWEST_ROWS_CHANGED - 0.5) / rows))

    figures = (Figure(at, at // DAY, 1 - distinct / rows, by_chance(rows)) for at, rows, distinct in counts)
    if not (verdict := unchanged(shares, _DUPLICATES) or judge(figures, _DUPLICATES)):
        return None
    if verdict.since is None or verdict.expected > error / 2:
        return usual("duplicates", name, f"share of duplicates in {named(name)}", verdict)
    share = f"{'about ' * is_approximate}{percent(shares[-1])}"
    words = f"has a duplicate {named(name)} in {share} of rows; usually none"
    return Anomaly("duplicates", name, words, counts[-1][0], verdict.since)
