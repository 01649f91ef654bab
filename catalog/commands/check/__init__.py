"""A gate for CI: the team's thresholds, and faults that no project should have."""

from collections.abc import Container, Iterator
from pathlib import Path

from catalog import pipeline
from catalog.audience.selection import selected_ids
from catalog.commands.check.faults import find_faults, not_checked
from catalog.commands.check.findings import CheckInputs, Finding, Measurement, Report
from catalog.commands.check.locator import Locator
from catalog.commands.check.thresholds import measure, minimums
from catalog.model.catalog import Catalog
from catalog.query.coverage import is_measured
from catalog.settings.check import CHECKS, CheckSettings, Rule
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def check_catalog(catalog: Catalog, baseline: Catalog | None, setup: Setup, scope: Rule, root: Path) -> Report:
    """Checks a catalog against the thresholds and for faults.

    Only the thresholds and faults that the settings name can fail. If they name none, the default faults can, and so
    can any share that fell since the baseline.

    `scope` limits all of it to a selection, and `root` is where the findings' paths start.
    """
    settings, reporter = setup.settings.check, setup.reporter
    if setup.settings.inventory:
        catalog = pipeline.compare_with_inventory(catalog, setup)
        baseline = baseline and pipeline.compare_with_inventory(baseline, setup)
    if "drift" in (settings.fail_on or ()) and not (catalog.reconciliation and catalog.reconciliation.compared_ids):
        raise CatalogError("Drift cannot be checked without an inventory of dbt's database. Pass --inventory.")
    has_thresholds = any(minimum is not None for one in (settings, *settings.rules) for minimum in minimums(one))
    checks_all = not has_thresholds and settings.fail_on is None
    ids = _selected(catalog, scope)
    if _scope_text(scope) and not _has_model(catalog, ids):
        raise CatalogError(f"`{_scope_text(scope)}` selects no model, so nothing would be checked. Correct it.")

    measured = list(measure(catalog, baseline, ids, "", settings, checks_all))
    for rule in settings.rules:
        measured += _measure_rule(catalog, baseline, ids, rule, reporter)

    inputs, failing = CheckInputs(catalog, setup.settings, baseline), _checks_that_can_fail(settings, checks_all)
    known = {fault.identity for fault in find_faults(CheckInputs(baseline, setup.settings))} if baseline else set()
    present = [
        fault
        for fault in find_faults(inputs)
        if not fault.node_id or fault.node_id in ids or fault.subject in ids or not _scope_text(scope)
    ]
    findings = [
        fault if _can_fail(catalog, fault, failing) else replace(fault, level="warning")
        for fault in present
        if fault.identity not in known
    ]
    known_count = len(present) - len(findings)
    findings += (gap for _, gaps in measured for gap in gaps)
    located = map(Locator(catalog, root).located, dict.fromkeys(findings))
    ordered = sorted(located, key=lambda one: (one.level, one.file, one.line or 0))
    unchecked = tuple(not_checked(inputs, [node for node in catalog.nodes.values() if node.id in ids], failing))
    unchecked += tuple(
        f"{one.name}{f' in {one.scope}' if one.scope else ''}: there is nothing to count."
        for one, _ in measured
        if one.minimum is not None and not one.share.total
    )
    return Report(tuple(measurement for measurement, _ in measured), tuple(ordered), known_count, unchecked)


def _measure_rule(
    catalog: Catalog, baseline: Catalog | None, ids: set[str], rule: Rule, reporter: Reporter
) -> Iterator[tuple[Measurement, list[Finding]]]:
    chosen = _selected(catalog, rule)
    if not _has_model(catalog, chosen):
        reporter.warn(f"The rule for `{_scope_text(rule)}` under check.rules selects no model. Correct or remove it.")
    return measure(catalog, baseline, ids & chosen, _scope_text(rule) or "all models", rule, checks_all=False)


def _can_fail(catalog: Catalog, fault: Finding, failing: Container[str]) -> bool:
    node = catalog.nodes.get(fault.node_id)
    if node and catalog.is_installed(node) and not CHECKS[fault.kind].fails_in_packages:
        return False
    return fault.kind in failing


def _checks_that_can_fail(settings: CheckSettings, checks_all: bool) -> tuple[str, ...]:
    by_default = tuple(check.name for check in CHECKS.values() if check.fails_by_default)
    return by_default if checks_all else settings.fail_on or ()


def _selected(catalog: Catalog, rule: Rule) -> set[str]:
    return selected_ids(catalog, rule.select, rule.exclude, rule.selector) if _scope_text(rule) else set(catalog.nodes)


def _has_model(catalog: Catalog, ids: Container[str]) -> bool:
    return any(node.id in ids and is_measured(node) for node in catalog.nodes.values())


def _scope_text(rule: Rule) -> str:
    parts = (rule.select, rule.selector and f"selector {rule.selector}", rule.exclude and f"except {rule.exclude}")
    return " ".join(filter(None, parts))
