"""A check's report as text, as JSON and as GitHub's annotations."""

import json
import math

from catalog.commands.check.findings import Finding, Measurement, Report
from catalog.query.coverage import Share
from catalog.support.wording import counted, printable


def as_text(report: Report) -> str:
    lines = [f"{one.level}: {_location(one)}{one.explanation} [{one.kind}]" for one in report.findings]
    lines += [""] if lines else []
    lines += map(_measurement, report.measurements)
    lines += (f"Not checked for {words}" for words in report.unchecked)
    return "\n".join(map(printable, [*lines, _verdict(report)]))


def as_json(report: Report) -> str:
    measurements = [
        {
            "name": one.name,
            "scope": one.scope,
            "have": one.share.have,
            "total": one.share.total,
            "percent": one.share.percent,
            "minimum": one.minimum,
            "baseline_percent": one.baseline.percent if one.baseline else None,
            "passed": one.passed,
        }
        for one in report.measurements
    ]
    findings = [
        {
            "kind": one.kind,
            "level": one.level,
            "id": one.node_id,
            "column": one.column,
            "file": one.file,
            "line": one.line,
            "explanation": one.explanation,
        }
        for one in report.findings
    ]
    document = {"format": 1, "passed": report.passed, "measurements": measurements, "findings": findings}
    return json.dumps(
        document | {"in_baseline": report.known, "not_checked": report.unchecked}, indent=2, ensure_ascii=False
    )


def as_annotations(report: Report) -> str:
    """Writes the report as GitHub's annotations.

    GitHub shows only a step's first few annotations, so the failed thresholds come before their gaps.
    """
    lines = [
        printable(_measurement(one)) if one.passed else _command("error", _measurement(one), title="catalog check")
        for one in report.measurements
    ]
    lines += [
        _command(one.level, one.explanation, file=one.file, line=str(one.line or ""), title=one.kind)
        for one in report.findings
    ]
    lines += (f"Not checked for {words}" for words in report.unchecked)
    return "\n".join([*lines, _verdict(report)])


def _command(level: str, message: str, **properties: str) -> str:
    given = (
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {','.join(given)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _location(finding: Finding) -> str:
    if not finding.file:
        return ""
    return f"{finding.file}:{finding.line}: " if finding.line else f"{finding.file}: "


def _measurement(one: Measurement) -> str:
    facts = [f"{_percent(one.share)} ({one.share.have:,} of {one.share.total:,})"]
    if one.baseline:
        facts.append(f"baseline {_percent(one.baseline)}")
    if one.minimum is not None:
        facts.append(f"minimum {one.minimum:g}%")
    scope = f" in {one.scope}" if one.scope else ""
    return f"{one.label}{scope}: {', '.join(facts)}{'' if one.passed else ': FAILED'}"


def _percent(share: Share) -> str:
    """Writes a percentage, rounded down so that a share under its minimum never reads as the minimum."""
    return f"{math.floor(1000 * share.have / share.total) / 10:g}%" if share.total else "none to count"


def _verdict(report: Report) -> str:
    errors = sum(one.level == "error" for one in report.findings)
    counts = ((errors, "error"), (len(report.findings) - errors, "warning"))
    facts = [counted(count, word) for count, word in counts if count]
    facts += [f"{report.known:,} more already in the baseline"] if report.known else []
    facts += ["not everything could be checked"] if report.unchecked else []
    return ("Passed" if report.passed else "Failed") + (f": {', '.join(facts)}." if facts else ".")
