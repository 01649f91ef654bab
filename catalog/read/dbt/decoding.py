"""JSON into typed shapes: quick for what dbt usually writes, and forgiving of the rest."""

import codecs
import json
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

import msgspec

from catalog.support.errors import CatalogError
from catalog.support.limits import MAX_ARTIFACT_BYTES, MAX_NESTING
from catalog.support.reporter import Reporter
from catalog.support.wording import listed

T = TypeVar("T")
_WRITE_AGAIN = "Have dbt write it again, and check that it is copied whole."


class TooDeepError(Exception):
    """A value is nested beyond MAX_NESTING."""


def too_deep(label: str) -> CatalogError:
    return CatalogError(
        f"{label} holds a value nested more than {MAX_NESTING} levels deep, which is the limit. "
        "Flatten the `meta`, `config` or test argument that does this, and run dbt again."
    )


def decode_file(path: Path, label: str, shape: type[T]) -> T:
    """Decodes one artifact. `label` is the file's name in messages."""
    content = _read_bytes(path, label)
    try:
        try:
            return msgspec.json.decode(content, type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError as error:
            if "truncated" in str(error) and not content.rstrip().endswith(b"}"):
                raise CatalogError(f"{label} is {'cut short' if content else 'empty'}. {_WRITE_AGAIN}") from None
            return msgspec.json.decode(_as_strict_json(content), type=shape)
    except msgspec.ValidationError as error:
        raise CatalogError(f"{label} is not laid out like a dbt artifact ({error}). {_WRITE_AGAIN}") from None
    except ValueError as error:
        raise CatalogError(f"{label} is not valid JSON ({error}). {_WRITE_AGAIN}") from None
    except RecursionError:
        raise too_deep(label) from None


def _read_bytes(path: Path, label: str) -> bytes:
    try:
        if not path.is_file():
            raise CatalogError(f"{label} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
        if path.stat().st_size > MAX_ARTIFACT_BYTES:
            raise CatalogError(
                f"{label} is larger than the limit of {MAX_ARTIFACT_BYTES // 1024**3} GB. "
                "Check that it is a dbt artifact; a project of that size has to be split."
            )
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise CatalogError(f"{label} cannot be read ({error.strerror}). Check its permissions.") from None


def _as_strict_json(content: bytes) -> bytes:
    """Rewrites NaN, Infinity and half a surrogate pair, which dbt's JSON may hold and msgspec refuses."""
    return json.dumps(json.loads(content, parse_constant=str), ensure_ascii=False).encode("utf-8", "replace")


class Entries:
    """Decodes the entries of one file singly, so that an odd one costs a warning and nothing more."""

    def __init__(self, label: str, reporter: Reporter) -> None:
        self.label = label
        self.reporter = reporter

    def warn(self, message: str) -> None:
        self.reporter.warn(f"{self.label}: {message}")

    def decode(self, name: str, raw: msgspec.Raw, shape: type[T]) -> T | None:
        try:
            try:
                return msgspec.json.decode(raw, type=shape)
            except msgspec.ValidationError:
                value = json.loads(bytes(raw))
        except ValueError as error:
            raise CatalogError(f"{self.label} is not valid JSON in {name} ({error}). {_WRITE_AGAIN}") from None
        except RecursionError:
            raise too_deep(f"{self.label}: {name}") from None
        if not isinstance(value, dict):
            self.warn(f"{name} is left out, because it is not a mapping.")
            return None
        faults: list[str] = []
        entry = _salvage(value, shape, "", faults)
        if faults:
            self.warn(f"{name} is read without {listed(faults, 3)}: dbt writes another type of value there.")
        return cast(T, entry)


@cache
def _field_types(shape: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(shape)}


def _salvage(value: Any, shape: Any, path: str, faults: list[str]) -> Any:
    """All of `value` that fits `shape`, or None. Null counts as absent; other misfits are listed in `faults`."""
    if value is None:
        return None
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        pass
    if isinstance(shape, UnionType):
        return _salvage(value, get_args(shape)[0], path, faults)
    if get_origin(shape) is list and isinstance(value, list | str):
        items = value if isinstance(value, list) else [value]
        kept = (_salvage(item, get_args(shape)[0], path, faults) for item in items)
        return [item for item in kept if item is not None]
    if get_origin(shape) is dict and isinstance(value, dict):
        return _salvage_fields(value, dict.fromkeys(value, get_args(shape)[1]), path, faults)
    if isinstance(value, dict) and hasattr(shape, "__struct_fields__"):
        return shape(**_salvage_fields(value, _field_types(shape), path, faults))
    if shape is str and isinstance(value, int | float):
        return str(value)
    if value not in ("", [], {}):
        faults.append(f"`{path.removeprefix('.')[:80]}`")
    return None


def _salvage_fields(value: dict[str, Any], shapes: dict[str, Any], path: str, faults: list[str]) -> dict[str, Any]:
    fields = {key: _salvage(value.get(key), shape, f"{path}.{key}", faults) for key, shape in shapes.items()}
    return {key: item for key, item in fields.items() if item is not None}
