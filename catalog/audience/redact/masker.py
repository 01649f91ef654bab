"""Masks the credentials in any part of the model, at any depth, so that a new field is safe from the start."""

import re
from collections.abc import Iterable, Mapping
from operator import is_
from typing import Any, TypeVar, cast

from msgspec import Struct

from catalog.audience.redact.credentials import MASK, is_credential, mask_credentials, may_hold_credentials
from catalog.model.columns import Column
from catalog.support.frozen import replace

T = TypeVar("T")
# Fields that other things are looked up by, or that hold nothing that anyone typed.
_KEYS = frozenset({
    "id", "kind", "package", "project", "layer", "parents", "macros", "table_id", "to_id", "edges", "result",
    "freshness", "health", "sensitivity", "description_from", "fqn", "path", "yaml_path", "materialized",
})  # fmt: skip
_GROUPS_OF_SECRETS = ("credentials", "secrets", "passwords")
# dbt fills these in from `env_var`, often with a folder of the machine that it ran on.
_PLACES = ("quoted", "external_location", "direct_tables")
_HOME = re.compile(
    r"""(?:(?<![\w.:/~-])|(?<=file://))(?:/home|/Users|[A-Za-z]:[\\/]Users)[\\/][^\\/'"\n]{1,64}(?=[\\/])"""
)


class Masker:
    """Unchanged values are returned as the same objects. `found` counts the credentials that it has masked."""

    def __init__(self, folders: Iterable[str]) -> None:
        """`folders` are the projects' places on this machine."""
        spellings = "|".join(re.escape(folder).replace(r"\\", r"[\\/]") for folder in folders if len(folder) > 3)
        self._folders = re.compile(rf"(?<![\w./-])(?:{spellings or '(?!)'})(?=[\\/])")
        self.found = 0
        self._clean: set[str] = {""}

    def mask(self, value: T) -> T:
        return cast(T, self._any(value, is_place=False))

    def _any(self, value: Any, is_place: bool) -> Any:
        if isinstance(value, str):
            return self._text(self._place(value) if is_place and ("/" in value or "\\" in value) else value)
        if isinstance(value, Struct):
            return self._struct(value)
        if isinstance(value, tuple) and value and isinstance(value[0], Column):
            return self._columns(value)
        if isinstance(value, tuple | list):
            items = [self._any(item, is_place) for item in value]
            return value if all(map(is_, items, value)) else type(value)(items)
        if isinstance(value, Mapping):
            return {key: self._any(item, is_place) for key, item in value.items()}
        return value

    def _place(self, text: str) -> str:
        return _HOME.sub("~", self._folders.sub(".", text))

    def _columns(self, columns: tuple[Column, ...]) -> tuple[Column, ...]:
        """A short cut past the many columns that hold only harmless text."""
        is_suspect = may_hold_credentials("\n".join([column.description + column.comment for column in columns]))

        def is_clean(column: Column) -> bool:
            texts = (column.description, column.comment) if is_suspect else ()
            return not (column.meta or column.tags) and all(self._text(text) is text for text in texts)

        return tuple(column if is_clean(column) else self.mask(column) for column in columns)

    def _struct(self, value: Struct) -> Struct:
        changed = {}
        for name in value.__struct_fields__:
            if name not in _KEYS and (old := getattr(value, name)):
                new = self._meta("", old, is_secret=False) if name == "meta" else self._any(old, name in _PLACES)
                if new is not old:
                    changed[name] = new
        return replace(value, **changed) if changed else value

    def _meta(self, key: str, value: object, is_secret: bool) -> object:
        if isinstance(value, Mapping):
            is_secret = is_secret or key.lower().endswith(_GROUPS_OF_SECRETS)
            # As in `{name: api_key, value: …}`.
            named = str(value.get("name") or value.get("key") or "")
            return {
                self._text(name): self._meta(named if name == "value" else name, item, is_secret)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self._meta(key, item, is_secret) for item in value]
        is_literal = isinstance(value, str) or (type(value) is int and value > 999)
        if is_literal and is_credential("secret" if is_secret else key, str(value)):
            self.found += 1
            return MASK
        return self._any(value, is_place=True)

    def _text(self, text: str) -> str:
        if text in self._clean:
            return text
        masked = mask_credentials(text)
        if masked == text:
            self._clean.add(text)
            return text
        self.found += 1
        return masked
