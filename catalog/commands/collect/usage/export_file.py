"""Reads a CSV export of a query history. No message quotes a cell, since any cell may turn out to be a query."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property

from catalog.commands.collect.sources import Source
from catalog.commands.collect.usage.rows import HIDDEN_TEXTS, MissingGrantError, Row, unescaped
from catalog.commands.collect.usage.times import DayOrderError, is_day_first, parse_time
from catalog.support.csv_header import read_header
from catalog.support.errors import CatalogError
from catalog.support.limits import MAX_EVENT_BYTES

_NEEDED = ("query_text", "user_name", "start_time")
_COLUMNS = (*_NEEDED, "database_name", "schema_name", "executions", "query_tag", "status")
_EXPORT_AGAIN = "Export it as a user who may see everyone's queries."
_NULLS = frozenset({"NULL", "null", "\\N", "None", "N/A", "NA", "#N/A"})
_FAILED = re.compile(r"fail|error|cancel|abort|incident", re.IGNORECASE)
_COUNT = re.compile(r"(\d{1,12}|\d{1,3}(?:[,.' \u00a0\u202f]\d{3}){1,3})(?:[.,]0{1,2})?")
_WITH_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+?0*\d")


class ExportFile:
    def __init__(self, source: Source, now: datetime, *, has_escapes: bool = False) -> None:
        self._source, self._has_escapes = source, has_escapes
        self._latest = now + timedelta(days=1)
        self.period: tuple[datetime, datetime] | None = None
        """From its first query to its last, once the rows have been read."""
        self.users: set[str] = set()

    def rows(self) -> Iterator[Row]:
        has_text = False
        for line, (text, user, start, database, schema, executions, tag, status) in self._records():
            if text in HIDDEN_TEXTS:
                raise MissingGrantError(f"The export hides the text of some queries. {_EXPORT_AGAIN}")
            has_text = has_text or bool(text)
            at = self._time(start, line)
            first, last = self.period or (at, at)
            self.period = min(first, at), max(last, at)
            self.users.add(user)
            if not (status and _FAILED.search(status)):
                is_escaped = "\n" not in text and (self._has_escapes or "\\n" in text.partition("--")[2])
                sql = unescaped(text) if is_escaped else text
                # A spreadsheet may drop the fractions of seconds, and change the line ends.
                identity = f"{int(at.timestamp())} {' '.join(sql.split())}"
                count = self._count(executions, line) if executions else 1
                yield Row(sql, user, at.date(), identity, count, database, schema, tag, at=at)
        if self.period and not has_text:
            raise MissingGrantError(f"The export has no text in query_text. {_EXPORT_AGAIN}")

    def _time(self, text: str, line: int) -> datetime:
        try:
            try:
                at = parse_time(text)
            except DayOrderError:
                at = parse_time(text, self._is_day_first)
            at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        except DayOrderError:
            raise self._error(line, "has a date that could start with the day or the month. Write 2026-03-04") from None
        except (ValueError, OverflowError):
            raise self._error(line, "has no time in start_time. Write it as 2026-03-04 15:30:00") from None
        if at > self._latest:
            raise self._error(line, "has a start_time in the future. Correct it, or remove the row")
        return at.replace(microsecond=0)

    @cached_property
    def _is_day_first(self) -> bool | None:
        return is_day_first(cells[2] for _, cells in self._records())

    def _count(self, text: str, line: int) -> int:
        if _WITH_EXPONENT.fullmatch(text):
            return round(float(text.replace(",", ".")))
        if not (found := _COUNT.fullmatch(text)):
            raise self._error(line, "has no whole number in executions. Correct it, or leave it empty for 1")
        return int(re.sub(r"\D", "", found[1]))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Gives each row's first line, and its cells in the order of `_COLUMNS`."""
        csv.field_size_limit(max(MAX_EVENT_BYTES, csv.field_size_limit()))
        line = 1
        try:
            with self._source.open_csv() as file:
                above, delimiter, headings, missing = read_header(file, _NEEDED)
                if missing:
                    raise CatalogError(f"The header of {self._source} lacks {', '.join(missing)}. Rename its columns.")
                # Snowflake and Databricks call the status `execution_status`.
                headings = [heading.removeprefix("execution_") for heading in headings]
                places = [headings.index(name) if name in headings else -1 for name in _COLUMNS]
                fewest, width = max(places[: len(_NEEDED)]) + 1, len(headings)
                reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
                line = above + 1
                for cells in reader:
                    if any(map(str.strip, cells)):
                        if len(cells) < fewest or any(map(str.strip, cells[width:])):
                            raise self._error(line, f"has {len(cells)} cells under {width} headings. Check its quotes")
                        cells.extend([""] * (width + 1 - len(cells)))
                        picked = ["" if (cell := cells[at].rstrip("\0").strip()) in _NULLS else cell for at in places]
                        if picked[2][:5].lower() != "start":  # Exports that were joined repeat the header.
                            yield line, picked
                    line = above + reader.line_num + 1
        except UnicodeDecodeError:
            raise CatalogError(f"{self._source} is not UTF-8 text. Export it again, or save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise self._error(line, f"is not valid CSV ({error}). Check its quotes") from None

    def _error(self, line: int, fault: str) -> CatalogError:
        return CatalogError(f"{self._source}, line {line}, {fault}.")
