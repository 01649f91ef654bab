"""The one rule that judges every series: a figure is unusual if it is far outside what the usual ones lead to expect.

The figures are replayed in order. An unusual one never enters the baseline, so a fault stays unusual until it is
repaired, or has held a steady level for long enough to be the new normal. The `patterns` benchmark measures it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalog.enrich.patterns.baselines import Baseline, Figure, Forecast
from catalog.enrich.patterns.rhythms import turn_of_month
from catalog.model.history import DAY, DAYS_TO_SETTLE, FEWEST_RUNS

_DAYS_TO_SETTLE_EMPTY = 56
_DAYS_TO_REPAIR = 28
"""For this long after a new normal, a return to the old one is a recovery."""
_SAME_TIME = DAY // 12


@dataclass(frozen=True)
class Scale:
    """What differs between kinds of series."""

    baseline: Callable[[], Baseline]
    fall: float
    rise: float
    """The smallest fall and rise that can be unusual. Infinite for a direction that is no fault."""
    chance: Callable[[Figure, Forecast], float]
    """How large a change chance alone explains, as it does more in a small table."""
    may_flicker: bool = False
    """A figure that has come and gone twice is usual from then on, as when a rare category has no rows."""


class Verdict(NamedTuple):
    expected: float
    since: int | None = None
    """The time of the first unusual figure in a row. None if the latest is usual."""
    recovered_at: int | None = None
    is_new_normal: bool = False


def judge(figures: Iterable[Figure], scale: Scale) -> Verdict | None:
    """Judges the last of these figures, which are oldest first. None if the others cannot tell."""
    figures = list(figures)
    if len(figures) <= FEWEST_RUNS:
        return None
    return unchanged([figure.value for figure in figures], scale) or Replay(scale).add_all(figures)


def unchanged(values: Sequence[float], scale: Scale) -> Verdict | None:
    """Gives the verdict on values too close together for any to be unusual. Most are, and a replay is slow."""
    is_flat = len(values) > FEWEST_RUNS and max(values) - min(values) < min(scale.fall, scale.rise)
    return Verdict(values[-1]) if is_flat else None


class Replay:
    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._baseline = scale.baseline()
        self._learnt = 0
        self._unusual: list[Figure] = []
        self._deviation = 0.0
        """How far the last unusual figure was from its forecast."""
        self._doubtful: list[tuple[Figure, Forecast]] = []
        """Figures that a weekend or a month-end may explain. The next one shows whether it did."""
        self._ended: list[list[Figure]] = []
        self._former: Baseline | None = None
        self._recovered_at: int | None = None
        self._is_new_normal = False

    def add_all(self, figures: Iterable[Figure]) -> Verdict | None:
        *earlier, last = figures
        for figure in earlier:
            is_calm = self._learnt >= FEWEST_RUNS and not (self._unusual or self._doubtful or self._former)
            if is_calm and self._baseline.is_plainly_usual(figure):
                self._learn(figure, None)
            else:
                self.add(figure)
        return self.add(last)

    def add(self, figure: Figure) -> Verdict | None:
        if self._learnt < FEWEST_RUNS:
            self._learn(figure, None)
            return None
        forecast = self._baseline.forecast(figure)
        if self._former and self._is_back(figure, forecast, self._former):
            self._baseline, self._former, self._doubtful = self._former, None, []
            forecast = self._baseline.forecast(figure)
            self._recover(figure)
        deviation, tolerance = figure.value - forecast.expected, self._tolerance(figure, forecast)
        excess = _outside(figure, forecast) - tolerance
        continues = bool(self._unusual) and deviation * self._deviation > 0
        # Without this, a fault would end on any night when noise or growth took it just inside the bounds.
        lingers = (
            continues
            and abs(deviation) > tolerance / 2
            and abs(deviation - self._deviation) < min(abs(deviation), tolerance)
        )
        if (excess > 0 or lingers) and not self._recurs(figure, tolerance):
            if continues or excess > (forecast.may_fall if deviation < 0 else forecast.may_rise):
                return self._add_unusual(figure, forecast, tolerance)
            self._doubtful.append((figure, forecast))
            if not self._unusual:
                return None
        else:
            for pair in (*self._doubtful, (figure, forecast)):
                self._learn(*pair)
            self._doubtful = []
        if self._unusual:
            self._ended.append(self._unusual)
            self._recover(figure)
        return Verdict(forecast.expected, None, self._recovered_at, self._is_new_normal)

    def _learn(self, figure: Figure, forecast: Forecast | None) -> None:
        self._baseline.learn(figure, forecast)
        self._learnt += 1

    def _tolerance(self, figure: Figure, forecast: Forecast) -> float:
        least = self._scale.fall if figure.value < forecast.expected else self._scale.rise
        return max(least, forecast.noise, self._scale.chance(figure, forecast))

    def _recover(self, figure: Figure, *, is_new_normal: bool = False) -> None:
        self._unusual, self._recovered_at, self._is_new_normal = [], figure.at, is_new_normal

    def _add_unusual(self, figure: Figure, forecast: Forecast, tolerance: float) -> Verdict:
        for earlier, its_forecast in self._doubtful:
            if abs(earlier.value - figure.value) < tolerance / 2:
                self._unusual.append(earlier)
            else:
                self._learn(earlier, its_forecast)
        self._doubtful = []
        self._unusual.append(figure)
        self._deviation = figure.value - forecast.expected
        if settled := self._settled():
            self._ended.append(self._unusual)
            self._former, self._baseline = self._baseline, settled
            self._recover(figure, is_new_normal=True)
            return Verdict(figure.value, None, figure.at, is_new_normal=True)
        return Verdict(forecast.expected, self._unusual[0].at)

    def _settled(self) -> Baseline | None:
        """Gives the baseline of the unusual figures, if they have lasted and agree with each other."""
        last = self._unusual[-1]
        start = last.at - (_DAYS_TO_SETTLE_EMPTY if last.is_empty else DAYS_TO_SETTLE) * DAY + _SAME_TIME
        if len(self._unusual) <= FEWEST_RUNS or self._unusual[0].at > start:
            return None
        count = max(FEWEST_RUNS + 1, sum(one.at > start for one in self._unusual))
        if last.is_empty and not all(one.is_empty for one in self._unusual[-count:]):
            return None
        trial = Replay(self._scale)
        verdict = trial.add_all(self._unusual[-count:])
        return trial._baseline if verdict and verdict.since is None else None

    def _is_back(self, figure: Figure, forecast: Forecast, former: Baseline) -> bool:
        """Tells whether a figure has left the new normal for the one before it."""
        least = min(self._scale.fall, self._scale.rise)
        if not self._unusual and figure.at - (self._recovered_at or 0) > _DAYS_TO_REPAIR * DAY:
            self._former = None
        if not self._former or _outside(figure, forecast) <= least:
            return False
        old = former.forecast(figure)
        return _outside(figure, old) <= min(max(least, old.noise), _outside(figure, forecast))

    def _recurs(self, figure: Figure, tolerance: float) -> bool:
        """Tells whether the figure came and went at the same point of earlier days, weeks or months."""
        alike = [(one, run) for run in self._ended for one in run if abs(one.value - figure.value) <= tolerance / 1.5]
        if self._scale.may_flicker and len({run[0] for _, run in alike}) >= 2:
            return True
        hours = {
            round((figure.at - one.at) / DAY)
            for one, run in alike
            if run[-1].at - run[0].at < DAY and (figure.at - one.at + _SAME_TIME) % DAY < 2 * _SAME_TIME
        }
        days = {figure.day - one.day for one, run in alike if run[-1].day - run[0].day < 6}
        months = {figure.day - one.day for one, run in alike if turn_of_month(run[0].day)[1]}
        weeks = {7, 14} if self._baseline.has_weekday(figure.day) else {7}
        is_monthly = any(28 <= gap <= 31 for gap in months) and not self._unusual
        return hours >= {1, 2} or (days >= weeks and not self._unusual) or is_monthly


def _outside(figure: Figure, forecast: Forecast) -> float:
    return max(0, forecast.low - figure.value, figure.value - forecast.high)
