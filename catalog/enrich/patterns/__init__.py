"""Notices where a table's latest figures are far from its own past, with no test written."""

from collections.abc import Iterable, Sequence

from catalog.enrich.patterns.counts import Counts, column_findings, row_finding
from catalog.enrich.patterns.values import value_findings
from catalog.model.history import FEWEST_RUNS, Anomaly, Finding, Pattern, Sample, Usual
from catalog.model.measures import Measures


def pattern_of(
    series: Iterable[Counts], samples: Sequence[Sample] = (), measured: Sequence[tuple[int, Measures]] = ()
) -> Pattern | None:
    """Judges one table. Each series of (time, rows) is counted in another way, so none is mixed with another."""
    # Some warehouses answer 0 or 1, whatever a table holds.
    usable = [counts for counts in series if len(counts) > FEWEST_RUNS and any(rows > 1 for _, rows in counts)]
    newest = max(usable, key=lambda counts: counts[-1][0], default=None)
    rows = row_finding(newest, holds_one_day=_holds_one_day(measured)) if newest else None
    found: list[Finding | None] = [rows, *(column_findings(samples) if samples else ())]
    has_lost_rows = isinstance(rows, Anomaly) and (rows.ratio or 0) < 1
    for one in value_findings(measured) if measured else ():
        # When the whole table has lost rows, that says more than that its newest day has.
        if not (has_lost_rows and one.kind == "day rows" and isinstance(one, Anomaly)):
            found.append(one)
    if not any(found):
        return None
    anomalies = tuple(one for one in found if isinstance(one, Anomaly))
    return Pattern(anomalies, tuple(one for one in found if isinstance(one, Usual)))


def _holds_one_day(measured: Sequence[tuple[int, Measures]]) -> bool:
    """Tells whether the table is rebuilt with one day's rows, so that its size follows the week and the month."""
    dates = [own for _, one in measured[:FEWEST_RUNS] for own in one.dates.values()]
    return bool(dates) and all(len(own.days) == 1 for own in dates)
