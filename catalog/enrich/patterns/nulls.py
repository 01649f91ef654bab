"""Judges a column's share of nulls by its earlier shares."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from catalog.model.history import FEWEST_RUNS, has_settled

_LEAST_JUMP = 0.1
_DEVIATIONS = 5
_FEWEST_ROWS = 3


class Verdict(NamedTuple):
    is_usual: bool
    expected: float


def judge_nulls(counts: Sequence[tuple[int, int, int]]) -> Verdict | None:
    """Judges the last of these (time, rows, nulls), oldest first. None if they are too few. No `rows` may be 0."""
    if len(counts) <= FEWEST_RUNS:
        return None
    shares = [nulls / rows for _, rows, nulls in counts]
    if shares[-1] - min(shares) < _LEAST_JUMP:
        return Verdict(True, shares[-1])
    usual: list[float] = []
    odd: list[tuple[int, float]] = []
    for at, rows, nulls in counts:
        if len(usual) >= FEWEST_RUNS and _is_jump(usual, rows, nulls):
            odd.append((at, nulls / rows))
            if has_settled([at for at, _ in odd]):
                usual, odd = [share for _, share in odd], []
        else:
            usual.append(nulls / rows)
            odd = []
    return Verdict(not odd, median(usual))


def _is_jump(usual: Sequence[float], rows: int, nulls: int) -> bool:
    middle, highest, share = median(usual), max(usual), nulls / rows
    by_chance = _DEVIATIONS * math.sqrt(middle * (1 - middle) / rows)
    is_far = share - middle > by_chance and share - highest >= max(_LEAST_JUMP, min(highest - min(usual), 0.3))
    return is_far and nulls - highest * rows >= _FEWEST_ROWS
