"""What a warehouse's history and a CSV export are both read into."""

import re
from datetime import date, datetime
from typing import NamedTuple

HIDDEN_TEXTS = frozenset({"<REDACTED>", "<insufficient privilege>"})
"""What Databricks and Postgres put in place of a query that the user may not see."""
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


class Row(NamedTuple):
    """One query, or several of one shape. It lives in memory only."""

    text: str
    user: str
    day: date
    identity: str
    """With the reader, the same in every collection that sees this row. Rows that share one are added up."""
    executions: int = 1
    database: str = ""
    schema: str = ""
    tag: str = ""
    user_id: str = ""
    """The warehouse's own id for the user, where it has one. Unlike a name, it cannot be guessed from a staff list."""
    at: datetime | None = None
    """When it ran, to the second. Only an export's rows have a time."""


class MissingGrantError(Exception):
    """Some users' queries cannot be seen. The message is stored and published, so it must quote no input."""


def unescaped(text: str) -> str:
    """Undoes Redshift's escapes. Without its line breaks, a query would end at its first `--`."""
    return re.sub(r"\\([nrt\\])", lambda found: _ESCAPES[found[1]], text)
