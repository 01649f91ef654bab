"""Compares the coverage of descriptions, tests and owners with the team's thresholds."""

from collections.abc import Container, Iterator
from fractions import Fraction

from catalog.commands.check.findings import Finding, Gap, Measurement
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.query.coverage import Share, coverage, is_measured
from catalog.settings.check import Thresholds

_MEASURES: tuple[tuple[str, str, Gap], ...] = (
    ("described", "Columns described", "undescribed-column"),
    ("described_models", "Models described", "undescribed-model"),
    ("tested", "Models tested", "untested-model"),
    ("owned", "Models owned", "unowned-model"),
)


def minimums(thresholds: Thresholds) -> tuple[float | None, ...]:
    """Lists the minimums, in the order of the measures."""
    return thresholds.min_described, thresholds.min_described_models, thresholds.min_tested, thresholds.min_owned


def measure(
    catalog: Catalog,
    baseline: Catalog | None,
    ids: Container[str],
    scope: str,
    thresholds: Thresholds,
    checks_all: bool,
) -> Iterator[tuple[Measurement, list[Finding]]]:
    """Each measure of the models in `ids`, with the gaps that failed it.

    Against a baseline, a measure fails only if its share fell and there is a new gap. With `checks_all` that goes for
    the measures without a threshold too.
    """
    shares, gaps = _shares_and_gaps(catalog, ids)
    old_shares, old_gaps = _shares_and_gaps(baseline, ids) if baseline else (None, [])
    known = {gap.identity for gap in old_gaps}
    for at, ((name, label, kind), minimum) in enumerate(zip(_MEASURES, minimums(thresholds), strict=True)):
        if minimum is None and scope and not checks_all:
            continue
        share, old_share = shares[at], old_shares[at] if old_shares else None
        new_gaps = [gap for gap in gaps if gap.kind == kind and gap.identity not in known]
        is_low = checks_all and bool(baseline) if minimum is None else _exact(share) < Fraction(str(minimum))
        fails = is_low and bool(new_gaps) and (old_share is None or _exact(share) < _exact(old_share))
        yield (
            Measurement(
                name=name, label=label, scope=scope, share=share, minimum=minimum, baseline=old_share, passed=not fails
            ),
            new_gaps if fails else [],
        )


def _exact(share: Share) -> Fraction:
    return Fraction(100 * share.have, share.total) if share.total else Fraction(100)


def _shares_and_gaps(catalog: Catalog, ids: Container[str]) -> tuple[tuple[Share, ...], list[Finding]]:
    models = [node for node in catalog.nodes.values() if node.id in ids and is_measured(node)]
    tested = catalog.tests_by_table
    found = coverage(models, tested)
    gaps = [gap for model in models for gap in _gaps(model, model.id in tested)]
    return (found.described_columns, found.described, found.tested, found.owned), gaps


def _gaps(model: Node, is_tested: bool) -> Iterator[Finding]:
    name = model.title
    if not model.description.strip():
        yield Finding("undescribed-model", model.id, f"{name} has no description.")
    if not is_tested:
        yield Finding("untested-model", model.id, f"{name} has no test.")
    if not model.owner:
        yield Finding("unowned-model", model.id, f"{name} has no owner. Give it one in `meta`, or a group.")
    for column in model.columns:
        if not column.description.strip():
            yield Finding("undescribed-column", model.id, f"{name}.{column.name} has no description.", column.name)
