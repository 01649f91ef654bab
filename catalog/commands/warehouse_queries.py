"""Runs queries through the user's own dbt and profile.

Each query is a test in a scratch project. So dbt runs them on its threads, goes on after one fails, creates no schema,
runs none of the user's hooks and touches none of their files.
"""

import json
import os
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from catalog.audience.masking import TextMasker
from catalog.model.origin import Connection
from catalog.read.inputs.connection import CONNECTION_JINJA
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from catalog.support.secrets import own_secrets
from catalog.support.wording import printable

Rows = list[list[str | None]]

FAILS_ON_ROWS = (
    "A row or a limit made the query fail. The error may quote a value, so run the SQL of --dry-run to see it."
)

TARGET_LOCATION = "__catalog_target_location__"
"""Stands in a query for the `location` of a BigQuery profile, which only dbt knows."""

_NAME = "catalog_queries"
_ANSWER = re.compile(r"catalog-answer (\d+) (\[.*\])")
_MACRO = """
{% macro catalog_answer(number, sql) %}
  {% if execute %}
    {% if "__catalog_target_location__" in sql %}
      {% set sql = sql | replace("__catalog_target_location__", (target.location or "us") | lower) %}
    {% endif %}
    {% set rows = [] %}
    {% for row in run_query(sql).rows %}
      {% set cells = [] %}
      {% for cell in row %}{% do cells.append(none if cell is none else cell | string) %}{% endfor %}
      {% do rows.append(cells) %}
    {% endfor %}
    __connection__
    {% do print("catalog-answer " ~ number ~ " " ~ tojson([target.name, connection, rows])) %}
  {% endif %}
  select 1 as one from (select 1 as one) nothing_wrong where 1 = 0
{% endmacro %}
""".replace("__connection__", CONNECTION_JINJA)
_OPTIONS = ("--quiet", "--log-format", "text", "--no-fail-fast", "--no-defer", "--write-json")
# No log file, as it would hold the answers.
_DBT_1_OPTIONS = ("--log-level-file", "none", "--print", "--no-use-colors", "--no-populate-cache")
_DBT_2_OPTIONS = ("--log-level-file", "off", "--static-analysis", "off")
_WRITES = "--store-failures"
_LINES_KEPT = 12
_LONGEST_ERROR = 200


@dataclass(frozen=True)
class Answer:
    rows: Rows | None
    """None if the query failed."""
    error: str = ""
    """It may quote a value, so it is shown only for a query that reads no row."""
    target: str = ""
    """The name of the dbt target that answered."""
    connection: Connection = field(default_factory=dict)


class RunsQueries(Protocol):
    def run(self, queries: Sequence[str], activity: str) -> list[Answer]:
        """Answers each query, in order."""


@dataclass(frozen=True)
class Runner:
    dbt: Dbt
    reporter: Reporter

    def run(self, queries: Sequence[str], activity: str) -> list[Answer]:
        """Answers each query, in one dbt process."""
        if not queries:
            return []
        with TemporaryDirectory(prefix="catalog-") as folder:
            scratch = Path(folder)
            self._write_tests(scratch, queries)
            answers, said = self._run_dbt(scratch, activity, len(queries))
            errors = _errors(scratch / "target" / "run_results.json")
        if not answers and not errors:
            raise CatalogError(f"dbt could not query the warehouse. Give it what it needs after `--`. It said:\n{said}")
        return [
            answers.get(number) or Answer(None, errors.get(f"q{number}", "dbt gave no answer"))
            for number in range(len(queries))
        ]

    def _write_tests(self, scratch: Path, queries: Sequence[str]) -> None:
        for name in ("macros", "tests"):
            (scratch / name).mkdir()
        (scratch / "macros" / "answer.sql").write_text(_MACRO, encoding="utf-8")
        for number, sql in enumerate(queries):
            call = f"{{{{ catalog_answer({number}, {jinja_text(sql)}) }}}}"
            (scratch / "tests" / f"q{number}.sql").write_text(call, encoding="utf-8")

    def _run_dbt(self, scratch: Path, activity: str, total: int) -> tuple[dict[int, Answer], str]:
        arguments = tuple(argument for argument in self.dbt.arguments if argument != _WRITES)
        dbt = replace(self.dbt, arguments=arguments).in_empty_project(scratch, _NAME)
        places = ("--target-path", scratch / "target", "--log-path", scratch / "logs")
        options = (*places, *_OPTIONS, *(_DBT_2_OPTIONS if dbt.major_version >= 2 else _DBT_1_OPTIONS))
        environment = {name: value for name, value in os.environ.items() if not _is_about_a_run(name)}
        answers: dict[int, Answer] = {}
        said: deque[str] = deque(maxlen=_LINES_KEPT)
        self.reporter.progress(activity, 0, total)
        with dbt.start(["test"], overrides=options, environment=environment) as process:
            for line in process.stdout or ():
                if found := _ANSWER.search(line):
                    target, connection, rows = json.loads(found[2])
                    answers[int(found[1])] = Answer(rows, target=str(target), connection=connection)
                    self.reporter.progress(activity, len(answers), total)
                elif line.strip():
                    said.append(printable(line.rstrip()))
        return answers, masked("\n".join(said))


def jinja_text(text: str) -> str:
    """Writes a Jinja string in which no character has a meaning, whatever reads it.

    Characters above U+FFFF mean nothing to Jinja and stay as they are, because dbt 2 has no escape for them.
    """
    unsafe = r"[^A-Za-z0-9 _.,()*=<>+\U00010000-\U0010ffff-]"
    return '"' + re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", text) + '"'


def _is_about_a_run(variable: str) -> bool:
    """Tells whether a variable would make the scratch project's tests write, or leave them out."""
    return bool(re.fullmatch(r"DBT_(ENGINE_)?(STORE_FAILURES|(EXCLUDE_)?RESOURCE_TYPES|SELECTOR)", variable))


def masked(message: str) -> str:
    return TextMasker(own_secrets()).mask(message, "secrets only")


def _errors(results: Path) -> dict[str, str]:
    """Gives the start of each error, by the test's name. The rest quotes the query."""
    if not results.exists():
        return {}
    errors = {}
    for result in json.loads(results.read_bytes())["results"]:
        lines = [line.strip() for line in (result.get("message") or "").splitlines() if line.strip()]
        lines = [line for line in lines if not re.fullmatch(r"\w+ Error( in test .*)?", line)] or ["no reason given"]
        cause = " ".join(lines[: 2 if lines[0].endswith(":") else 1])
        errors[result["unique_id"].split(".")[2]] = masked(printable(cause))[:_LONGEST_ERROR]
    return errors
