"""Single values from an artifact, made the same whichever system and dbt wrote them."""

import json
import math
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PureWindowsPath
from sys import intern
from typing import Any

from catalog.read.dbt import shapes
from catalog.read.dbt.decoding import TooDeepError
from catalog.support.limits import MAX_NESTING

_SECONDS = {"minute": 60, "hour": 3600, "day": 86400}
_LARGEST = 2**63
NO_VALUES: Mapping[str, object] = {}


def text(value: object) -> str:
    """Reads a string, with LF line ends. Anything but a string counts as absent."""
    if not isinstance(value, str):
        return ""
    return value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value


def prose(value: str | None) -> str:
    return text(value).rstrip().lstrip("\n") if value else ""


def word(value: object) -> str:
    """A short string that many nodes repeat, kept once."""
    return intern(value.strip()) if isinstance(value, str) else ""


def words(*values: object) -> tuple[str, ...]:
    """The distinct strings in `values`, each of which is a string, a list or absent."""
    found = {}
    for value in values:
        if value:
            for item in value if isinstance(value, list) else (value,):
                if name := word(item):
                    found[name] = True
    return tuple(found)


def spelled(value: object) -> str:
    """Any JSON value, as people would write it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def mapping(*layers: object) -> Mapping[str, object]:
    """The mappings among `layers` as one, in which the last wins."""
    merged: dict[str, object] = {}
    for layer in layers:
        if layer and isinstance(layer, dict):
            merged.update(_portable(layer, 0))
    return merged or NO_VALUES


def settings(config: dict[str, Any]) -> Mapping[str, object]:
    """A config without the many keys that dbt lists as unset."""
    return {intern(key): _portable(value, 1) for key, value in config.items() if value or value == 0} or NO_VALUES


def _portable(value: Any, depth: int) -> Any:
    """A copy that JSON and MessagePack can both hold."""
    if isinstance(value, str):
        return text(value)
    if depth > MAX_NESTING:
        raise TooDeepError
    if isinstance(value, dict):
        return {intern(key): _portable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, depth + 1) for item in value]
    if isinstance(value, int):
        return value if abs(value) < _LARGEST else str(value)
    return value if value is None or math.isfinite(value) else str(value)


def count(value: object) -> int | None:
    """Adapters write counts as integers, floats or text, and -1 or true for unknown."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = value if isinstance(value, int) else int(float(value))
    except (ValueError, OverflowError):
        return None
    return number if 0 <= number < _LARGEST else None


def seconds(period: shapes.Period | None) -> int | None:
    if period is None or period.count is None or (unit := _SECONDS.get(word(period.period).lower())) is None:
        return None
    return count(period.count * unit)


def moment(value: str | None) -> datetime | None:
    """Reads a time, in UTC. dbt writes the year 1 for a table that was never loaded."""
    try:
        parsed = datetime.fromisoformat(value or "")
    except ValueError:
        return None
    if not 1900 < parsed.year < 9000:
        return None
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def relative_path(value: str | None, root: str | None = None) -> str:
    """A file's place in its package, with forward slashes. An absolute path would show the author's machine."""
    path = (value or "").replace("\\", "/").rpartition("://")[2]
    if path.startswith("/") or path[1:3] == ":/":
        full = PureWindowsPath(path)
        path = full.relative_to(root).as_posix() if root and full.is_relative_to(root) else full.name
    return intern(path.removeprefix("./"))
