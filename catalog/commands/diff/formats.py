"""Changes as Markdown for a pull request, and as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from catalog.commands.diff.changes import Affected, Change
from catalog.support.markdown import code_span
from catalog.support.wording import counted, listed, printable

MAX_BYTES = 60_000
"""A GitHub comment holds 65,536 characters, and a job summary 1 MiB. The rest is room for whoever posts it."""

_NAMES_LISTED = 12
_EXPOSURES_LISTED = 30
_NAME_CHARS = 120
_HEADING = "## Impact on the data"
_REST = "`catalog diff --format json` lists everything."


def quoted(name: str) -> str:
    """Puts a name in a code span.

    In a code span a name is only text: GitHub makes no mention, link or reference of it.
    """
    return code_span(printable(name if len(name) <= _NAME_CHARS else f"{name[:_NAME_CHARS]}…"))


def quoted_list(names: Sequence[str], limit: int = _NAMES_LISTED) -> str:
    return listed([quoted(name) for name in names], limit)


def as_json(changes: Sequence[Change]) -> str:
    entries = [
        {
            "kind": change.kind,
            "id": change.id,
            "name": change.name,
            "column": change.column,
            "before": change.before,
            "after": change.after,
            "file": change.file,
            "explanation": change.explanation,
            "breaking": change.is_breaking,
            "used_by": change.used_by,
            "affected": [
                {key: getattr(one, key) for key in ("id", "name", "type", "owner", "columns", "certain")}
                for one in change.affected
            ],
        }
        for change in changes
    ]
    document = {"format": 1, "breaking": any(change.is_breaking for change in changes), "changes": entries}
    return json.dumps(document, indent=2, ensure_ascii=False)


def as_markdown(changes: Sequence[Change]) -> str:
    """Writes the changes as a comment for a pull request.

    Tables with a breaking change come first, so they are the last to be cut.
    """
    if not changes:
        return f"{_HEADING}\n\nNo changes."
    blocks = [_HEADING, _summary(changes), *_exposures(changes)]
    text = "\n\n".join(blocks)
    size = len(text.encode())
    for shown, block in enumerate(_blocks(changes)):
        size += len(block.encode())
        if size > MAX_BYTES:
            return f"{text}\n\n{counted(len(changes) - shown, 'more change')} did not fit. {_REST}"
        text += block
    return text


def _summary(changes: Sequence[Change]) -> str:
    breaking = sum(change.is_breaking for change in changes)
    reached = _merged(one for change in changes for one in change.affected)
    verdict = f"**{breaking:,} breaking**" if breaking else "none breaking"
    sentences = [f"{counted(len(changes), 'change')}, {verdict}."]
    for label, is_certain in (("Affected", True), ("May be affected", False)):
        types = sorted(one.type for one in reached if one.certain == is_certain)
        if counts := [counted(len(list(group)), type_.replace("_", " ")) for type_, group in groupby(types)]:
            sentences.append(f"{label}: {', '.join(counts)}.")
    return " ".join(sentences)


def _exposures(changes: Sequence[Change]) -> Iterator[str]:
    reached = _merged(one for change in changes for one in change.affected if one.is_exposure)
    if not reached:
        return
    rows = [
        f"| {_cell(one.name)}{'' if one.certain else ' (may be affected)'} | {_cell(one.owner) or 'none'} |"
        for one in reached[:_EXPOSURES_LISTED]
    ]
    yield "\n".join(["| Dashboard or other use | Owner |", "|---|---|", *rows])
    if len(reached) > len(rows):
        yield f"And {len(reached) - len(rows):,} more. {_REST}"


def _blocks(changes: Sequence[Change]) -> Iterator[str]:
    """Writes the blocks of the comment. One for each change, with its table's heading where that is new."""
    breaking_ids = {change.id for change in changes if change.is_breaking}
    ordered = sorted(changes, key=lambda one: (one.id not in breaking_ids, one.name, one.id, not one.is_breaking))
    previous = None
    for change in ordered:
        heading = "" if change.id == previous else f"\n\n### {quoted(change.name)}\n"
        previous = change.id
        lines = [f"- {'**Breaking.** ' if change.is_breaking else ''}{change.explanation}"]
        details = {
            "Still used by": [quoted(name) for name in change.used_by],
            "Affects": [_affected(one) for one in change.affected if one.certain and not one.is_exposure],
            "Reaches": [_affected(one) for one in change.affected if one.certain and one.is_exposure],
            "May be affected": [_affected(one) for one in change.affected if not one.certain],
        }
        lines += (f"  - {label}: {listed(items, _NAMES_LISTED)}" for label, items in details.items() if items)
        yield heading + "".join(f"\n{line}" for line in lines)


def _affected(one: Affected) -> str:
    if one.is_exposure:
        return quoted(one.name) + (f" (owner {quoted(one.owner)})" if one.owner else "")
    if one.columns:
        return f"{quoted(one.name)} ({quoted_list(one.columns, 3)})"
    return f"metric {quoted(one.name)}" if one.type == "metric" else quoted(one.name)


def _merged(affected: Iterable[Affected]) -> list[Affected]:
    by_id: dict[str, Affected] = {}
    for one in affected:
        if one.certain or one.id not in by_id:
            by_id[one.id] = one
    return sorted(by_id.values(), key=lambda one: (not one.certain, one.name, one.id))


def _cell(name: str) -> str:
    # A backslash before the escaped bar would cancel the escape and end the cell.
    return quoted(name.replace("\\", "/")).replace("|", "\\|")
