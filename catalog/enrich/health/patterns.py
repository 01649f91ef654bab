"""What unusual data says about a table's health, and which table upstream it comes from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.enrich.health.readers import Affected, Readers, anomalies_by_table
from catalog.enrich.health.wording import named
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.health import Health
from catalog.model.history import DAY, Anomaly, from_millis
from catalog.support.wording import counted

_MOST_NAMED = 3
_SAME_NIGHT = DAY * 5 // 6
"""Builds and profiles measure one night's tables hours apart, and in any order."""
_OF_WHOLE_TABLE = ("rows", "day rows", "newest date")
_WITHOUT_FIGURES = {
    "rows": "has an unusual number of rows",
    "nulls": "has an unusual share of nulls in {}",
    "categories": "has an unusual number of distinct values in {}",
    "duplicates": "has duplicates in {}",
    "average": "has an unusual average in {}",
    "newest date": "has no new dates in {}",
    "day rows": "has an unusual number of rows for its newest day",
    "day average": "has an unusual average in {} for its newest day",
}


class TracedAnomaly(NamedTuple):
    """An anomaly, and where it starts."""

    node_id: str
    anomaly: Anomaly
    origin: "TracedAnomaly | None" = None
    """The anomaly furthest upstream that accounts for it. None if it starts here."""


class _Upstream(NamedTuple):
    traced: TracedAnomaly
    affected: Affected | None
    """None where it affects the whole table, and so all that is downstream."""


def traced_anomalies(catalog: Catalog) -> dict[str, list[TracedAnomaly]]:
    """Gives each table's anomalies, each with the one upstream that it follows from."""
    unusual, readers = anomalies_by_table(catalog), Readers(catalog)
    reached = catalog.graph.downstream(unusual)
    found: dict[str, list[TracedAnomaly]] = {}
    # One anomaly of a whole table stands for all of its kind, direction and day, so the work stays linear when
    # thousands are unusual. One of a column goes only as far as the column does.
    upstream: dict[str, dict[object, _Upstream]] = {}
    for id_ in filter(reached.__contains__, catalog.graph.order):
        above = upstream[id_] = {}
        for parent in sorted(catalog.nodes[id_].parents, reverse=True):
            for passed, affected in upstream.get(parent, {}).values():
                if not affected or id_ in affected.nodes:
                    _note(above, id_, passed, affected)
        for anomaly in unusual.get(id_, ()):
            column = ColumnRef(id_, anomaly.column)
            reaching = (one for one, affected in above.values() if not affected or column in affected.columns)
            cause = next((one for one in reaching if _accounts_for(one.anomaly, anomaly)), None)
            found.setdefault(id_, []).append(TracedAnomaly(id_, anomaly, cause and (cause.origin or cause)))
        for one in found.get(id_, ()):
            _note(above, id_, one, readers.affected_by(id_, [one.anomaly]))
    return found


def _note(above: dict[object, _Upstream], node_id: str, one: TracedAnomaly, affected: Affected | None) -> None:
    """Adds an anomaly to those that reach a node."""
    key = one.anomaly.kind, _is_rise(one.anomaly), one.anomaly.since // DAY
    if affected and node_id not in affected.whole:
        above[key, one.node_id, one.anomaly.column] = _Upstream(one, affected)
    else:
        above[key] = _Upstream(one, None)


def _accounts_for(upstream: Anomaly, downstream: Anomaly) -> bool:
    """Tells whether one anomaly can be the cause of another. What was unusual first has a cause of its own."""
    delay = downstream.since - upstream.since
    is_alike = _measure(upstream) == _measure(downstream)
    if abs(delay) <= _SAME_NIGHT:
        multiplies_rows = upstream.kind == "duplicates" and _measure(downstream) == "rows" and _is_rise(downstream)
        return is_alike or upstream.kind in _OF_WHOLE_TABLE or multiplies_rows
    # A table that is built less often shows the same fault later.
    is_same_series = is_alike and (_measure(upstream) == "rows" or upstream.column == downstream.column)
    return delay > 0 and is_same_series and _is_rise(upstream) == _is_rise(downstream)


def _measure(anomaly: Anomaly) -> str:
    return anomaly.kind.removeprefix("day ")


def _is_rise(anomaly: Anomaly) -> bool:
    return anomaly.ratio is None or anomaly.ratio > 1


def pattern_verdicts(traced: dict[str, list[TracedAnomaly]]) -> Iterator[tuple[str, Health]]:
    for id_, found in traced.items():
        anomalies = [one.anomaly for one in found]
        figures = _joined([anomaly.words for anomaly in anomalies])
        fault = _joined([_WITHOUT_FIGURES[anomaly.kind].format(named(anomaly.column)) for anomaly in anomalies])
        at, since = from_millis(max(one.at for one in anomalies)), from_millis(min(one.since for one in anomalies))
        yield id_, Health("warning", f"it {figures}", at, fault=fault, figures=figures, since=since)


def _joined(words: Sequence[str]) -> str:
    more = len(words) - _MOST_NAMED
    return ", and ".join([*words[:_MOST_NAMED], *([f"is unusual in {counted(more, 'more way')}"] if more > 0 else [])])
