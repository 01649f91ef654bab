"""Asks a warehouse for its history, through the user's dbt, and works out what period the answer covers."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from catalog.commands.collect.usage.rows import HIDDEN_TEXTS, MissingGrantError, Row, unescaped
from catalog.commands.collect.usage.views import View
from catalog.commands.collect.usage.warehouses import POSTGRES, POSTGRES_SETUP, Warehouse, grouped
from catalog.commands.warehouse_queries import Answer, Rows, Runner
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_DAYS_READ_AGAIN = 2
"""A query appears late, and only once it has ended."""


class Snapshot(NamedTuple):
    """Postgres's counters at one moment."""

    rows: list[Row]
    database: str
    reset_at: datetime
    evictions: int


def start_of_reading(warehouse: Warehouse, read_until: datetime | None, now: datetime) -> datetime:
    """Whole days are read, so that a day's groups are the same in every collection."""
    first = now.date() - timedelta(warehouse.days_kept - 1)
    if read_until:
        first = max(first, read_until.date() - timedelta(_DAYS_READ_AGAIN))
    return datetime.combine(first, time(), UTC)


def ask(warehouse: Warehouse, projects: Sequence[str], since: date, runner: Runner) -> tuple[Answer, list[View]]:
    """Gives the history and the warehouse's views.

    If dbt connects but may not read the history, that has no rows, and its error says what to do and may be published.
    """
    views = list(dict.fromkeys(warehouse.view.format(project=project) for project in projects or [""]))
    sql = warehouse.query if warehouse is POSTGRES else grouped(warehouse, views, since)
    # The history's own error could quote a query. These read none, so theirs can be shown.
    trials = [f"select 1 as one from {view} {'' if warehouse is POSTGRES else 'where 1 = 0'}" for view in views]
    lists = list(dict.fromkeys(warehouse.views.format(project=project) for project in projects or [""]))
    steps = POSTGRES_SETUP if warehouse is POSTGRES else {}
    checks = [f"({condition})::text as step_{number}" for number, condition in enumerate(steps.values())]
    check = f"select {', '.join(checks) or '1 as one'}"
    history, connection, *rest = runner.run([sql, check, *trials, *lists], "Reading the query history")
    tried, listed = rest[: len(trials)], rest[len(trials) :]
    if history.rows is not None:
        return history, _views_in(listed, runner.reporter)
    if connection.rows is None:
        raise CatalogError(f"dbt could not query the warehouse. It said: {connection.error}")
    if to_do := [step for step, cell in zip(steps, connection.rows[0], strict=False) if _is_true(cell)]:
        return Answer(None, " ".join(["The query history cannot be read.", *to_do]), connection.target), []
    if refused := next((one for one in tried if one.rows is None), None):
        runner.reporter.warn(f"The query history cannot be read. The warehouse said: {refused.error}")
        return Answer(None, str(_missing_grant(warehouse)), connection.target), []
    raise CatalogError(
        "The query of the history failed, and its error is not shown because it may quote a query. "
        "The warehouse's own history has it. To go on, export the history, and name the file with --from or with "
        "`collect.usage.from` in mkdocs.yml."
    )


def _views_in(answers: Sequence[Answer], reporter: Reporter) -> list[View]:
    if refused := next((one for one in answers if one.rows is None), None):
        reporter.warn(
            "dbt's user cannot list the warehouse's views, so a query on a view that dbt does not know is followed "
            f"only if the history shows that view being created. The warehouse said: {refused.error}"
        )
    rows = (row for one in answers for row in one.rows or ())
    return [View(str(schema).casefold(), str(name).casefold(), sql) for schema, name, sql in rows if sql]


def grouped_rows(warehouse: Warehouse, answer: Rows) -> list[Row]:
    cells = [[cell or "" for cell in row] for row in answer]
    parts: dict[str, list[tuple[int, str]]] = defaultdict(list)
    tags = {}
    for variant, nth, part, text, tag, *_ in cells:
        if _number(nth) == 1:
            parts[variant].append((_number(part), text))
            tags[variant] = tag
    # A part may end in a space, or in the middle of an escape.
    texts = {variant: "".join(text for _, text in sorted(own)) for variant, own in parts.items()}
    texts = {variant: unescaped(text) if warehouse.parts else text for variant, text in texts.items()}
    is_hidden = not HIDDEN_TEXTS.isdisjoint(texts.values()) or (texts and not any(texts.values()))
    if is_hidden or (warehouse.hides_silently and not any(_number(row[-1]) for row in cells)):
        raise _missing_grant(warehouse)
    return [
        Row(
            texts[variant],
            user,
            date.fromisoformat(day[:10]),
            f"{database}\0{schema}\0{shape}",
            _number(executions),
            database,
            schema,
            tags[variant],
            user_id,
        )
        for variant, _, part, _, _, day, user_id, user, database, schema, shape, executions, _ in cells
        if not _number(part)
    ]


def snapshot(answer: Rows, today: date) -> Snapshot:
    if not answer or not _is_true(answer[0][0]):
        raise _missing_grant(POSTGRES)
    cells = [[cell or "" for cell in row] for row in answer]
    _, database, reset_at, evictions, *_ = cells[0]
    rows = [
        # After a reset every counter is a new one, even if it has already passed its old value.
        Row(text, user, today, f"{reset_at} {shape}", _number(executions), database, user_id=user_id)
        for *_, user_id, user, shape, executions, text in cells
        if shape
    ]
    return Snapshot(rows, database, datetime.fromtimestamp(float(reset_at), UTC), _number(evictions))


def _is_true(cell: str | None) -> bool:
    return str(cell).lower() == "true"


def _number(cell: str) -> int:
    """dbt hands numbers on as decimals, and may take a column of ones and zeros for booleans."""
    return int(Decimal({"True": "1", "False": "0", "": "0"}.get(cell, cell)))


def _missing_grant(warehouse: Warehouse) -> MissingGrantError:
    return MissingGrantError(f"dbt's user cannot see other users' queries. {warehouse.grant}")
