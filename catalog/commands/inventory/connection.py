"""A read-only connection, set up from environment variables. No other module imports psycopg."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from catalog.support.errors import CatalogError, how_to_add

DSN = "CATALOG_DSN"
_NAMING_A_SERVER = (DSN, "PGHOST", "PGHOSTADDR", "PGSERVICE", "PGDATABASE")
_HOW = f"Set PGHOST, PGPORT, PGDATABASE, PGUSER and PGPASSWORD, or put a connection string in {DSN}."
_CONNECT_SECONDS = "15"


class Query(Protocol):
    def __call__(self, sql: str, *values: str) -> list[tuple[Any, ...]]: ...


@contextmanager
def connect(database: str = "") -> Iterator[Query]:
    try:
        import psycopg
    except ImportError as error:
        raise CatalogError(f"`catalog inventory` needs psycopg. {how_to_add('postgres')}") from error

    options = _options() | ({"dbname": database} if database else {})
    try:
        # Redshift needs the encoding named, and does not take psycopg's prepared statements.
        with psycopg.connect(
            **options, client_encoding="utf8", prepare_threshold=None, cursor_factory=psycopg.ClientCursor
        ) as connection:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            yield lambda sql, *values: connection.execute(sql, values or None).fetchall()
    except psycopg.Error as error:
        cause = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
        fix = "Check that the role may read the system catalogs." if error.sqlstate == "42501" else _HOW
        raise CatalogError(f"Could not read the warehouse: {cause}. {fix}") from None


def _options() -> dict[str, Any]:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    if not any(map(os.environ.get, _NAMING_A_SERVER)):
        raise CatalogError(f"No warehouse is named. {_HOW}")
    # libpq's own messages quote the string, or the piece of a password that it took for a host or a port.
    malformed = CatalogError(
        f"{DSN} is not a valid connection string. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with characters such as @, / and % in the password percent-encoded."
    )
    try:
        options = conninfo_to_dict(re.sub(r"^redshift://", "postgresql://", os.environ.get(DSN, "").strip()))
    except (ProgrammingError, UnicodeError):
        raise malformed from None
    where = f"{options.get('host', '')}{options.get('dbname', '')}"
    if "@" in where or not re.fullmatch(r"[\d,]*", str(options.get("port", ""))):
        raise malformed
    options.pop("client_encoding", None)
    timeout = os.environ.get("PGCONNECT_TIMEOUT") or _CONNECT_SECONDS
    return {"connect_timeout": timeout, "fallback_application_name": "catalog inventory", **options}
