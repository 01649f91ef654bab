"""A review as a comment for a pull request: the worst first, and what does not fit one screen folded away."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from catalog.commands.diff.changes import Affected, Cause, Change, FailedTest, Review, Unfinished
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.picture import picture
from catalog.model.kinds import KINDS
from catalog.support.frozen import replace
from catalog.support.wording import counted, listed, percent

MAX_BYTES = 60_000
"""A GitHub comment holds 65,536 characters, and a job summary 1 MiB. The rest is room for whoever posts it."""

_SCREEN_LINES = 22
_NAMES_LISTED = 6
_ROWS_LISTED = 30
_SQL_CHARS = 160
_HEADING = "## Impact on the data"
_REST = "`catalog diff --format json` lists everything."
_SECTIONS = ("Breaking", "Could not be judged", "Safeguards weakened", "Accepted", "Other changes")
_WHAT = {
    "column_added": " added", "column_removed": " removed", "column_renamed": " renamed", "column_retyped": " retyped",
    "columns_reordered": "order of columns", "rows_changed": "rows", "config_changed": "configuration",
    "table_added": "added", "table_removed": "removed",
}  # fmt: skip
_VERBS = {"fail": "fails", "error": "ends in an error", "warn": "warns"}


def as_markdown(
    review: Review, sentences: Sequence[str] = (), more: Sequence[str] = (), keys: Sequence[str] = ()
) -> str:
    """Writes the comment.

    `sentences` join its summary, `more` are sections that follow what fails a gate, and `keys` can be accepted too.
    """
    changes = sorted(_by_cause([change for change in review.changes if not change.is_inherited]), key=_rank)
    review = replace(review, changes=tuple(changes))
    failures = _failures(review.failed_tests)
    notes = [*review.unused_acceptances, *review.notes][:_ROWS_LISTED]
    keys = [*(change.key for change in changes if change.key and not change.accepted), *keys]
    head = [_HEADING, " ".join([_summary(review), *sentences]), *(f"> {note}" for note in notes)]
    tail = [*_counts(review), *_exposures(changes), *folded("Picture", picture(review)), *_how_to_accept(keys)]
    head += _unfinished(review.unfinished)
    room = MAX_BYTES - len("\n\n".join([*head, *tail, *failures, *more]).encode())
    shown: dict[str, list[str]] = {title: [] for title in _SECTIONS}
    rest: list[str] = []
    lines = len(failures)
    for number, change in enumerate(changes):
        text = _item(change)
        if (room := room - len(text.encode()) - 1) < 400:
            tail.insert(0, f"{counted(len(changes) - number, 'more change')} did not fit. {_REST}")
            break
        lines += text.count("\n") + 1
        # What fails a gate, or was let through one, is never folded away.
        (shown[_section(change)] if change.gate or lines <= _SCREEN_LINES else rest).append(text)
    sections = [*list(shown.items())[:3], ("Tests that fail", failures), *list(shown.items())[3:]]
    body = ["\n".join([f"### {title}\n", *items]) for title, items in sections if items]
    at = len(body) - bool(shown["Other changes"])
    body[at:at] = more
    return "\n\n".join([*head, *body, *folded(counted(len(rest), "more change"), "\n".join(rest)), *tail])


def _by_cause(changes: Sequence[Change]) -> Iterator[Change]:
    """Makes one entry of all that one `var` or macro changed. What fails a gate keeps its own, to be accepted alone."""
    groups: dict[Cause, list[Change]] = {}
    for change in changes:
        if change.cause and not change.gate:
            groups.setdefault(change.cause, []).append(change)
        else:
            yield change
    for cause, group in groups.items():
        yield _as_one(cause, group) if len(group) > 1 else group[0]


def _as_one(cause: Cause, changes: Sequence[Change]) -> Change:
    by_table: dict[str, list[Change]] = {}
    for change in changes:
        by_table.setdefault(change.id, []).append(change)
    tables = [f"{quoted(group[0].name)} ({_parts(group)})" for group in by_table.values()]
    noun = "macro" if cause.kind == "macro" else "`var`"
    subject = (
        f"This {noun}" if len(cause.names) == 1 else f"These {cause.kind}s" if cause.is_certain else "One of these vars"
    )
    verb = "changed" if cause.is_certain else "seems to have changed"
    changed = f"{counted(len(tables), 'table')}: {listed(tables, _NAMES_LISTED)}"
    example = next((change for change in changes if change.is_sql and (change.before or change.after)), changes[0])
    busiest = max(changes, key=lambda change: (change.queries or 0, bool(change.use)))
    return replace(
        example,
        use=busiest.use and f"{quoted('.'.join(filter(None, (busiest.name, busiest.column))))}: {busiest.use}",
        queries=busiest.queries,
        name=", ".join(cause.names),
        explanation=f"{subject} {verb}, and with that {changed}.",
        affected=tuple(_merged(one for change in changes for one in change.affected)),
    )


def _parts(changes: Sequence[Change]) -> str:
    """Says in a few words what changed in one table."""
    parts = (
        f"{quoted(one.column)}{_WHAT.get(one.kind, '')}" if one.column else _WHAT.get(one.kind, "code")
        for one in changes
    )
    return listed(list(dict.fromkeys(parts)), 3)


def _unfinished(run: Unfinished) -> Iterator[str]:
    found = {
        "Failed to build": run.failed_tables,
        "Hooks that failed": run.failed_hooks,
        "Skipped, so neither built nor tested": run.skipped_tables,
    }
    if lines := [f"- {label}: {quoted_list(names, _NAMES_LISTED)}." for label, names in found.items() if names]:
        yield "\n".join(["### dbt's run\n", *lines])


def _section(change: Change) -> str:
    if change.accepted:
        return "Accepted"
    if change.gate == "breaking":
        return "Breaking" if change.is_breaking else "Could not be judged"
    return "Safeguards weakened" if change.gate else "Other changes"


def _rank(change: Change) -> tuple[int, int, int, int, str]:
    dashboards = sum(one.is_exposure for one in change.affected)
    return _SECTIONS.index(_section(change)), -(change.queries or 0), -dashboards, -len(change.affected), change.name


def _summary(review: Review) -> str:
    counts = {title: sum(_section(change) == title for change in review.changes) for title in _SECTIONS}
    breaking, unjudged, weakened, accepted, _ = counts.values()
    parts = [counted(len(review.changes), "change")]
    all_clear = "none seen to break anything" if review.notes else "none breaking"
    parts += [f"**{breaking:,} breaking**"] if breaking else [] if unjudged or accepted else [all_clear]
    parts += [f"**{unjudged:,} that could not be judged**"] * bool(unjudged)
    parts += [f"**{counted(weakened, 'safeguard')} weakened**"] * bool(weakened)
    parts += [f"{accepted:,} accepted"] * bool(accepted)
    sentences = [
        f"{', '.join(parts)}." if review.changes else "No changes were seen." if review.notes else "No changes."
    ]
    if review.edited and not (review.changes or review.notes):
        sentences.append(f"The code of {quoted_list(review.edited, 3)} was edited, but it computes the same.")
    sentences += ["**Not everything could be checked.**"] * bool(review.notes)
    problems = {"error": review.unfinished.errors, "skip": review.unfinished.skips}
    if had := [counted(count, noun) for noun, count in problems.items() if count]:
        sentences.append(f"**dbt had {' and '.join(had)}.**")
    reached = _merged(one for change in review.changes for one in change.affected)
    for label, is_certain in (("Affected", True), ("May be affected", False)):
        types = sorted(one.type for one in reached if one.certain == is_certain)
        if found := [counted(len(list(group)), type_.replace("_", " ")) for type_, group in groupby(types)]:
            sentences.append(f"{label}: {', '.join(found)}.")
    return " ".join(sentences)


def _item(change: Change) -> str:
    lines = [f"- {quoted(change.name)}: {change.explanation}"]
    if change.is_sql and (change.before or change.after):
        before, after = (quoted("; ".join(text.splitlines()), _SQL_CHARS) for text in (change.before, change.after))
        lines.append(f"  - {before if change.before else 'Nothing'} → {after if change.after else 'nothing'}")
    affected = sorted(change.affected, key=lambda one: not one.is_exposure)
    users = [name for name in change.used_by if name != change.name]
    reach = {
        "Needed by" if change.kind == "column_added" else "Still used by": [quoted(name) for name in users],
        "Affects": [_affected(one) for one in affected if one.certain and one.name not in users],
        "May affect": [_affected(one) for one in affected if not one.certain],
    }
    if sentences := [f"{label} {listed(items, _NAMES_LISTED)}." for label, items in reach.items() if items]:
        lines.append(f"  - {' '.join(sentences)}")
    if change.use:
        lines.append(f"  - {change.use}")
    if change.accepted:
        lines.append(f"  - Reason: {quoted(change.accepted, 500)}")
    elif change.key:
        lines[0] += f" <sub>{quoted(change.key, 300)}</sub>"
    return "\n".join(lines)


def _affected(one: Affected) -> str:
    if one.columns:
        return f"{quoted(one.name)} ({quoted_list(one.columns, 2)})"
    is_plain = one.is_exposure or (KINDS[one.type].has_columns and not KINDS[one.type].is_consumer)
    return quoted(one.name) if is_plain else f"{one.type.replace('_', ' ')} {quoted(one.name)}"


def _failures(tests: Sequence[FailedTest]) -> list[str]:
    """Lists the tests that fail in the new side's own run. One that only warns, as it did before, is left out."""
    ranked = sorted(
        (one for one in tests if one.is_new or one.status != "warn"),
        key=lambda one: (not one.is_new, one.status == "warn"),
    )
    lines = list(map(_failure, ranked[:_NAMES_LISTED]))
    return lines + [f"- And {len(ranked) - len(lines):,} more. {_REST}"] * (len(ranked) > len(lines))


def _failure(test: FailedTest) -> str:
    on = f" on {quoted_list(test.columns, 3)}" if test.columns else ""
    rows = f" with {counted(test.failures, test.counts)}" if test.failures else ""
    again = "" if test.is_new else ", as it did before"
    return f"- {quoted(test.table or test.name)}: {quoted(test.name)}{on} {_VERBS[test.status]}{rows}{again}."


def _counts(review: Review) -> Iterator[str]:
    ranked = sorted(review.row_counts, key=lambda one: -abs(one.after - one.before) / max(one.before, 1))
    if items := [f"{quoted(one.name)} {one.before:,} → {one.after:,}" for one in ranked]:
        yield f"**Rows:** {listed(items, _NAMES_LISTED)}."
    shares = sorted(review.null_shares, key=lambda one: -abs(one.after - one.before))
    if items := [f"{quoted(f'{s.name}.{s.column}')} {percent(s.before)} → {percent(s.after)}" for s in shares]:
        yield f"**Nulls:** {listed(items, _NAMES_LISTED)}."


def _exposures(changes: Sequence[Change]) -> Iterator[str]:
    reached = _merged(one for change in changes for one in change.affected if one.is_exposure)
    rows = [
        f"| {_cell(one.name)}{'' if one.certain else ' (may be affected)'} | {_cell(one.owner) or 'none'} |"
        for one in reached[:_ROWS_LISTED]
    ]
    table = "\n".join(["| Dashboard or other use | Owner |", "|---|---|", *rows])
    more = f"\n\nAnd {len(reached) - len(rows):,} more. {_REST}" if len(reached) > len(rows) else ""
    yield from folded("Dashboards and their owners", table + more if rows else "")


def _how_to_accept(keys: Sequence[str]) -> Iterator[str]:
    for key in keys[:1]:
        yield (
            f"<sub>To let a change pass, put a line such as {quoted(f'Accept {key}: REASON', 400)} "
            "in the pull request's description, or pass `--accept`.</sub>"
        )


def folded(title: str, text: str) -> Iterator[str]:
    if text:
        yield f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"


def _merged(affected: Iterable[Affected]) -> list[Affected]:
    by_id: dict[str, Affected] = {}
    for one in affected:
        known = by_id.setdefault(one.id, one)
        # No columns stands for the whole table.
        columns = tuple(dict.fromkeys(known.columns + one.columns)) if known.columns and one.columns else ()
        by_id[one.id] = replace(known, columns=columns, certain=known.certain or one.certain)
    return sorted(by_id.values(), key=lambda one: (not one.certain, one.name, one.id))


def _cell(name: str) -> str:
    # A backslash before the escaped bar would cancel the escape and end the cell.
    return quoted(name.replace("\\", "/")).replace("|", "\\|")
