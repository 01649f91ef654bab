"""Counts each table's rows, nulls and distinct values. A column that fails is left out, and the rest are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice

from catalog.commands.collect.profiles.sql import Queries
from catalog.commands.warehouse_queries import FAILS_ON_ROWS, Runner
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.read.profiles import StoredColumn, StoredTable, key_of
from catalog.support.wording import listed

# A query may give 1,600 figures on Redshift and 1,664 on Postgres.
_COLUMNS_PER_SCAN = 790
# DuckDB's time grows with the square of a query's distinct counts, and it reads only the columns that are named.
_COLUMNS_PER_DUCKDB_SCAN = 40
_MOST_TRIALS = 2_000


@dataclass(frozen=True)
class Scan:
    node: Node
    queries: Queries
    columns: Sequence[Column]
    distinct: bool = True

    @property
    def sql(self) -> str:
        return self.queries.counts(self.columns, distinct=self.distinct)


def scans_of(node: Node, queries: Queries) -> Iterator[Scan]:
    columns = [column for column in node.columns if column.in_warehouse and not column.parent]
    width = _COLUMNS_PER_DUCKDB_SCAN if queries.adapter == "duckdb" else _COLUMNS_PER_SCAN
    for start in range(0, len(columns) or 1, width):
        yield Scan(node, queries, columns[start : start + width])


def count(scans: Sequence[Scan], runner: Runner, *, is_default_target: bool) -> dict[str, StoredTable]:
    """Gives the counts of each table that can be read, by id, and warns of the rest."""
    at = datetime.now(UTC)
    answered = list(zip(scans, runner.run([scan.sql for scan in scans], "Profiling"), strict=True))
    failed = [scan for scan, answer in answered if answer.rows is None]
    again, errors = _without_failing_columns(failed, runner)
    answered += zip(again, runner.run([scan.sql for scan in again], "Profiling again"), strict=True)
    tables: dict[str, StoredTable] = {}
    for scan, answer in answered:
        if answer.rows:
            figures = iter(map(as_count, answer.rows[0]))
            rows = next(figures)
            table = StoredTable(
                *key_of(scan.node),
                at,
                rows,
                is_approximate=scan.queries.is_approximate,
                target=answer.target,
                is_default_target=is_default_target,
                connection=answer.connection,
            )
            columns = tables.setdefault(scan.node.id, table).columns
            for column in scan.columns:
                filled = next(figures)
                # An estimate can exceed the rows.
                distinct = min(next(figures), filled) if scan.distinct and scan.queries.can_compare(column) else None
                columns[column.name] = StoredColumn(rows - filled, distinct)
    for scan in failed:
        why = f"The warehouse said: {errors[scan.sql]}" if scan.sql in errors else FAILS_ON_ROWS
        runner.reporter.warn(f"{_what_was_not_profiled(scan, tables.get(scan.node.id))}. {why}")
    return tables


def as_count(figure: str | None) -> int:
    return int(Decimal(figure or 0))


def _without_failing_columns(scans: Sequence[Scan], runner: Runner) -> tuple[list[Scan], dict[str, str]]:
    """Tries each column of the failed scans on no rows, which costs nothing and can quote no value.

    Gives scans of the columns that work, and by each failed scan's SQL the first error of its trials.
    """
    errors: dict[str, str] = {}
    if sum(len(scan.columns) for scan in scans) > _MOST_TRIALS:
        readable = runner.run([scan.queries.trial([]) for scan in scans], "Finding what failed")
        errors = {scan.sql: answer.error for scan, answer in zip(scans, readable, strict=True) if answer.rows is None}
        scans = [scan for scan in scans if scan.sql not in errors]
    trials = [scan.queries.trial(columns) for scan in scans for columns in ([], *([one] for one in scan.columns))]
    answers = iter(runner.run(trials, "Finding what failed"))
    planned = []
    for scan in scans:
        of_table, *of_columns = own = list(islice(answers, len(scan.columns) + 1))
        if failure := next((answer for answer in own if answer.rows is None), None):
            errors[scan.sql] = failure.error
            good = [column for column, answer in zip(scan.columns, of_columns, strict=True) if answer.rows is not None]
            planned += [replace(scan, columns=good)] if of_table.rows is not None else []
        else:
            # Either the distinct counts ran out of time or memory, or a view fails on one of its rows.
            planned += [replace(scan, distinct=False), replace(scan, columns=())]
    return planned, errors


def _what_was_not_profiled(scan: Scan, table: StoredTable | None) -> str:
    if table is None:
        return f"{scan.node.title} was not profiled"
    missing = [column.name for column in scan.columns if column.name not in table.columns]
    return f"{scan.node.title} was profiled without {listed(missing, 5) or 'distinct counts'}"
