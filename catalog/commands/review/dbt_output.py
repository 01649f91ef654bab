"""Shows dbt's progress and errors, but no line that could quote a value from the warehouse.

A review runs in CI, whose log more people can read than can query the warehouse. An error such as a failed cast quotes
the value, and a macro can print anything. So only lines of a known kind are shown.
"""

import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from catalog.commands.warehouse_queries import masked
from catalog.read.dbt.files import MANIFEST
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.wording import printable

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PREFIX = re.compile(r"\s*(\d\d:\d\d:\d\d[.\d]*)?\s*(\[error\] \[\w+ \(dbt\d+\)\]: )?")
_PROGRESS = re.compile(
    r"(Batch )?\d+ of \d+ [A-Z-]{2,} .*\]$|(Succeeded|Passed|Warned|Failed|Skipped) \[.{1,12}\] \w+ "
    r"|Running with dbt=|dbt-fusion \d|Found \d+ \w+|Concurrency: \d|Finished (running \d|'\w+' )|Done\. PASS="
    r"|Completed (successfully|with \d)|(Processed|Summary): \d|Got \d+ results?, configured to "
    r"|(Failure|Warning|\w+ Error) in \w+ \S+ \(.*\)$|--> (?!catalog_guard/)\S+:\d+"
    r"|It was not built, because its SQL would write to production"
)
_BEFORE_ANY_ROW = re.compile(
    # DuckDB
    r"(Binder|Catalog|Parser) Error: |IO Error: (Could not set lock|Cannot open)"
    # Postgres and Redshift
    r"|(column|relation|schema|function|type|operator)\b.* (does not exist|is ambiguous|must appear in the GROUP BY)"
    r"|syntax error at |permission denied for |missing FROM-clause entry |connection to server "
    # Snowflake, BigQuery, Spark and Trino
    r"|\d+ \(\w+\): .{0,40}SQL compilation error|invalid identifier |Object .* does not exist or not authorized"
    r"|(Unrecognized name|Syntax error|Not found|Access Denied): "
    r"|\[(UNRESOLVED_\w+|TABLE_OR_VIEW_NOT_FOUND|PARSE_SYNTAX_ERROR|AMBIGUOUS_REFERENCE)\b"
    r"|TrinoUserError\(type=USER_ERROR, name=(\w+_NOT_FOUND|SYNTAX_ERROR)"
    # dbt itself
    r"|'\w+' is undefined\.|Failed to render SQL undefined|This model has an enforced contract that failed"
    r"|dbt was unable to infer all dependencies"
    r"|(Error: No such option|error: unexpected argument)|Credentials in profile |Could not find profile "
)
"""Errors about the code or the connection, which a warehouse raises before it reads a row."""
_QUOTED = re.compile(r"""(?<!\w)(["'`]).*?(?:\1(?!\w)|$)""")
_LEFT_OUT = re.compile(r'catalog-left-out (".*")')


@dataclass(frozen=True)
class ScreenedDbt(Dbt):
    """A dbt whose `run` shows only the lines that are known to hold no value."""

    listed: Path = Path()
    """A folder for a manifest that was only parsed, and so holds the project's code and nothing from the warehouse."""
    left_out: dict[str, None] = field(default_factory=dict)
    """What the guard has kept dbt from writing to. The copies that `replace` makes share it."""

    def run(self, *command: str | Path) -> int:
        manifest = self.listed / MANIFEST
        with self.start(command) as process:
            for line in process.stdout or ():
                if found := _LEFT_OUT.search(line):
                    self.left_out[json.loads(found[1])] = None
                elif shown := screened(line, manifest):
                    print(masked(shown), file=sys.stderr, flush=True)
        if process.returncode:
            print(
                "The rest of dbt's output is not shown, as an error may quote a value from the warehouse. "
                "Read it in logs/dbt.log, or run the failed model or test yourself.",
                file=sys.stderr,
            )
        return process.returncode


def screened(line: str, manifest: Path) -> str:
    """Gives what may be shown of one line of dbt's output."""
    line = printable(_COLOUR.sub("", line).rstrip())
    start = prefix.end() if (prefix := _PREFIX.match(line)) else 0
    if _PROGRESS.match(line, start):
        return line
    if not _BEFORE_ANY_ROW.match(line, start):
        return ""
    # A macro can write values into the SQL, as a pivot does. So a name is shown only if the project's code has it.
    code = manifest.read_text("utf-8", "replace").casefold() if manifest.exists() else ""

    def if_in_code(quoted: re.Match[str]) -> str:
        words = re.findall(r"\w+", quoted[0].casefold())
        return quoted[0] if all(re.search(rf"{word}\b(?<!\w{word})", code) for word in words) else "…"

    return _QUOTED.sub(if_in_code, line)
