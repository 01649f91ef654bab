"""A review as one comment, and as JSON: those of `diff`, with the data and the checks."""

import json
from collections.abc import Iterator, Sequence

from catalog.commands.check import formats as check_formats
from catalog.commands.diff import comment
from catalog.commands.diff.changes import Change, RowCount
from catalog.commands.diff.formats import as_document
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.table_changes import ANY_MAY_DIFFER, MAY_DIFFER
from catalog.commands.review.data.results import ColumnData, TableData
from catalog.commands.review.outcome import Outcome, key_of
from catalog.commands.review.wording import in_words
from catalog.support.frozen import replace
from catalog.support.markdown import code_block
from catalog.support.wording import counted

_DATA_BYTES = 20_000
_QUERY_BYTES = 8_000
_CHECK_BYTES = 5_000
_TABLES_SHOWN = 12
_REST = "`catalog review --format json` lists everything."
_FAILURES = {
    "build": "a model, a test or a hook failed in dbt's build",
    "breaking": "a change is breaking",
    "weakened": "a safeguard is weakened",
    "data": "data that a dashboard or a metric reads has changed or could not be compared",
    "checks": "the checks fail",
}
_OF_LOGIC = ("rows_changed", "logic_changed", "column_logic_changed")


def as_markdown(outcome: Outcome) -> str:
    tables = {table.id: table for table in outcome.data}
    changes = tuple(_without_the_unaffected(_settled(one, tables), tables) for one in outcome.review.changes)
    review = replace(outcome.review, changes=changes, row_counts=(), null_shares=())
    sections = [*_data(outcome.data), *_queries(outcome.data), *_checks(outcome)]
    keys = [key for table in outcome.data if (key := key_of(table)) and not table.accepted]
    return comment.as_markdown(review, list(_summary(outcome)), sections, keys)


def why_it_failed(outcome: Outcome) -> str:
    return f"The review fails, because {', and because '.join(_FAILURES[name] for name in outcome.failures)}."


def as_json(outcome: Outcome) -> str:
    tables = {table.id: table for table in outcome.data}
    counts = tuple(
        RowCount(one.id, one.name, one.rows_before, one.rows_after)
        for one in outcome.data
        if one.rows_before is not None and one.rows_after is not None
        if one.rows_before != one.rows_after and one.one_in == 1
    )
    changes = tuple(_settled(change, tables) for change in outcome.review.changes)
    document = as_document(replace(outcome.review, changes=changes, row_counts=counts, null_shares=())) | {
        "build_failed": outcome.has_build_failed,
        "data_fails": outcome.data_fails,
        "data": [_table(table) for table in outcome.data],
        "checks": json.loads(check_formats.as_json(outcome.checks)),
    }
    return json.dumps(document, indent=2, ensure_ascii=False)


def _table(table: TableData) -> dict[str, object]:
    names = (
        "id", "name", "status", "rows_before", "rows_after", "rows_removed", "rows_added", "rows_changed", "matched_by",
        "has_key", "fans_out", "varying_columns", "one_in", "reason", "read_by", "accepted", "query",
    )  # fmt: skip
    own = {"columns": list(map(_column, table.columns)), "explanation": in_words(table), "key": key_of(table)}
    return {name: getattr(table, name) for name in names} | own


def _column(column: ColumnData) -> dict[str, object]:
    share = {"sum_change": column.sum_change} if column.is_number else {}
    return {"name": column.name, "changed_rows": column.changed_rows, **share}


def _settled(change: Change, tables: dict[str, TableData]) -> Change:
    """Replaces what the artifacts could only suspect by what the data shows."""
    table = tables.get(change.id)
    readers = [tables[one.id] for one in change.affected if one.id in tables]
    # An ephemeral model has no data of its own, so the tables downstream of it are the evidence.
    evidence = [table] if table else readers
    if change.kind not in _OF_LOGIC or not evidence or any(one.status == "not_compared" for one in evidence):
        return change
    text = change.explanation.replace(MAY_DIFFER, ".").replace(ANY_MAY_DIFFER, "")
    if all(one.is_identical for one in evidence):
        text += " The data is identical."
    return replace(change, explanation=text)


def _without_the_unaffected(change: Change, tables: dict[str, TableData]) -> Change:
    if change.kind not in _OF_LOGIC or change.gate:
        return change
    unaffected = {id_ for id_, table in tables.items() if table.is_identical}
    compared = [id_ for id_ in (change.id, *(one.id for one in change.affected)) if id_ in tables]
    if change.id in unaffected or (compared and unaffected.issuperset(compared)):
        return replace(change, affected=())
    return replace(change, affected=tuple(one for one in change.affected if one.id not in unaffected))


def _summary(outcome: Outcome) -> Iterator[str]:
    statuses = [table.status for table in outcome.data if not table.is_new]
    if differing := statuses.count("differs"):
        yield f"**The data differs in {counted(differing, 'table')}.**"
    elif statuses and all(table.is_identical for table in outcome.data if not table.is_new):
        yield f"The data is identical in {counted(len(statuses), 'table')}."
    if unknown := statuses.count("not_compared"):
        yield f"**The data of {counted(unknown, 'table')} was not compared.**"
    if outcome.has_build_failed:
        yield "**dbt's build failed.**"
    if outcome.checks.passed:
        yield "The checks pass."
    elif "checks" in outcome.gates:
        yield "**The checks fail.**"
    else:
        problems = counted(sum(one.level == "error" for one in outcome.checks.findings), "problem")
        yield f"The checks found {problems}, which would fail the review with `--fail-on checks`."


def _data(tables: Sequence[TableData]) -> Iterator[str]:
    ranked = sorted(tables, key=lambda one: (not one.read_by, one.status != "differs", one.status == "same"))
    identical = [one.name for one in ranked if in_words(one) == "Identical."]
    items = [_item(one) for one in ranked if in_words(one) != "Identical."]
    kept = _fitting(items, _DATA_BYTES)
    # What fails the gate is never folded away.
    shown = max(_TABLES_SHOWN, sum(bool(one.read_by) for one in ranked))
    lines = kept[:shown] + [f"- {quoted_list(identical, 20)}: Identical."] * bool(identical)
    if lines:
        yield "\n".join(["### The data\n", *lines])
    if rest := kept[shown:]:
        yield from comment.folded(counted(len(rest), "more table"), "\n".join(rest))
    if len(kept) < len(items):
        yield f"{counted(len(items) - len(kept), 'more table')} did not fit. {_REST}"


def _item(table: TableData) -> str:
    text = f"- {quoted(table.name)}: {in_words(table)}"
    if table.accepted:
        return f"{text}\n  - Accepted: {quoted(table.accepted, 500)}"
    return f"{text} <sub>{quoted(key, 300)}</sub>" if (key := key_of(table)) else text


def _queries(tables: Sequence[TableData]) -> Iterator[str]:
    blocks = [f"{quoted(one.name)}\n\n{code_block(one.query, 'sql')}" for one in tables if one.query]
    if kept := _fitting(blocks, _QUERY_BYTES):
        lead = (
            "Each query compares production's table with the one that dbt built, so it also lists source rows that "
            "arrived since production was built. The queries in `target/catalog-review/` leave those out."
        )
        yield from comment.folded(
            "Queries that list the differing rows", "\n\n".join([lead, *kept, *[_REST] * (kept != blocks)])
        )


def _checks(outcome: Outcome) -> Iterator[str]:
    report, fails = outcome.checks, "checks" in outcome.failures
    if report.passed and not report.findings:
        return
    if not fails:
        report = replace(
            report,
            findings=tuple(replace(one, level="warning") for one in report.findings),
            measurements=tuple(replace(one, passed=True) for one in report.measurements),
        )
    *lines, verdict = check_formats.as_text(report).splitlines()
    kept = _fitting(lines, _CHECK_BYTES)
    text = code_block("\n".join([*kept, *["…"] * (kept != lines), *[verdict] * fails]), "text")
    yield from [f"### Checks that fail\n\n{text}"] if fails else comment.folded("What the checks found", text)


def _fitting(items: Sequence[str], room: int) -> list[str]:
    return [item for item in items if (room := room - len(item.encode()) - 1) >= 0]
