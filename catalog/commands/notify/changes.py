"""Alerts about the data itself, which need no test: unusual figures, and a source's columns."""

from collections.abc import Iterator
from itertools import chain

from catalog.commands.notify.news import Check
from catalog.enrich.health.patterns import traced_anomalies
from catalog.enrich.history.summary import stored_id
from catalog.model.catalog import Catalog
from catalog.model.history import DAY, Anomaly, ColumnChange, Finding, from_millis, to_millis
from catalog.query.problems import recovery_words
from catalog.support.frozen import replace

_DAYS_FOR_A_NEW_CHANNEL = 7


def pattern_checks(catalog: Catalog, project: str) -> Iterator[Check]:
    """Gives a check for each series. An anomaly that comes from upstream is a symptom of that one's check."""

    def check(id_: str, finding: Finding, words: str) -> Check:
        key = f"{stored_id(id_, catalog.nodes[id_].project)} {finding.key}"
        return Check(
            key, (id_,), isinstance(finding, Anomaly), words.replace("`", ""), kind="changed", topic=finding.kind
        )

    origins: dict[str, Check] = {}
    symptoms: dict[str, list[Check]] = {}
    for one in chain.from_iterable(traced_anomalies(catalog).values()):
        since = (
            f" (since {from_millis(one.anomaly.since):%Y-%m-%d})"
            if one.anomaly.at - one.anomaly.since > DAY / 2
            else ""
        )
        own = check(one.node_id, one.anomaly, f"it {one.anomaly.words}{since}")
        # Each project has its own messages and record, so a cause in another project cannot stand for it.
        if one.origin and catalog.nodes[one.origin.node_id].project == project:
            symptoms.setdefault(check(one.origin.node_id, one.origin.anomaly, "").key, []).append(own)
        elif catalog.nodes[one.node_id].project == project:
            origins[own.key] = own
    yield from (replace(own, symptoms=tuple(symptoms.get(key, ()))) for key, own in origins.items())
    for id_, pattern in catalog.history.patterns.items() if catalog.history else ():
        if catalog.nodes[id_].project == project:
            yield from (check(id_, usual, recovery_words(usual)) for usual in pattern.usual)


def column_news(catalog: Catalog, project: str, sent_until: int | None) -> tuple[list[Check], int | None]:
    """Gives the changes to sources' columns after a time, and the time of the last. A new channel gets one week's."""
    changes = [
        (id_, change)
        for id_, own in (catalog.history.column_changes.items() if catalog.history else ())
        if catalog.nodes[id_].is_loaded and catalog.nodes[id_].project == project
        for change in own
    ]
    if sent_until is None and project in catalog.projects:
        made = (to_millis(one.generated_at) for one in catalog.projects[project].artifacts if one.generated_at)
        sent_until = max(made, default=0) - _DAYS_FOR_A_NEW_CHANNEL * DAY
    new = [(id_, change) for id_, change in changes if change.at > (sent_until or 0)]
    checks = [Check("", (id_,), True, _in_words(change), kind="changed") for id_, change in new]
    return checks, max((change.at for _, change in new), default=sent_until)


def _in_words(change: ColumnChange) -> str:
    if change.change == "retyped":
        return f"the column {change.column} changed from {change.old_type} to {change.new_type}"
    return f"the column {change.column} was {change.change}" + (f" ({change.new_type})" if change.new_type else "")
