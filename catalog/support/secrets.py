"""The values of the credential variables in this process's environment, which no output may hold."""

import base64
import html
import json
import os
import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from operator import is_
from typing import Any, TypeVar, cast
from urllib.parse import quote, quote_plus, unquote

import msgspec

from catalog.support.frozen import replace

T = TypeVar("T")
MASK = "****"
SHORTEST = 8

_SECRET_NAME = re.compile(
    r"(?:passw(?:or)?d|passphrase|secret|token|credential|(?:api|access|private|account|signing|encryption)_?key)s?"
    r"(?![a-z])|(?:_pwd?|(?<![a-z])pass)(?![a-z])"
)
# `SORT_KEY=order_id` and `AUTH=kerberos` have such names too, so the value decides.
_MAYBE_SECRET_NAME = re.compile(r"(?<![a-z])(?:key|pat|salt|pepper|auth|authorization|webhook|dsn|sas|creds)(?![a-z])")
_CONNECTION = re.compile(r"(?<![a-z])(?:url|uri|conn|connection|jdbc|odbc|endpoint)(?![a-z])")
_NAMES_SOMETHING_ELSE = re.compile(
    r"_(?:file|path|dir|sock|name|arn|type|method|mode|region|host|user|username|table|schema|columns?|field)$"
)
_PATH_OR_PLAIN_URL = re.compile(r"(?:~|\.{0,2}|[A-Za-z]:)(?:[/\\][\w .-]+)+\.[a-z\d]{1,5}|\w+://[\w.:-]+(?:/[a-z/]*)?")
_NAME_OR_WORDS = re.compile(r"[a-z]+\d{0,2}(?:[_ ,.-]+[a-z]+\d{0,2})+|[A-Za-z][a-z]{0,14}")
_WORD = re.compile(r"[A-Za-z_-]{1,15}")
_PASSWORD_INSIDE = re.compile(r"://[^/:@\s]*:([^/\s]+)@|\b(?:password|pwd|accountkey)=([^;&\s]+)", re.IGNORECASE)
_ENCODER = msgspec.json.Encoder(enc_hook=str)


class Secrets:
    """Masks each value in any letter case, and as dbt's test names, URLs, JSON, SQL, HTML and base64 spell it."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        """`variables` has each secret value, with the name of its variable."""
        self._variables = variables
        spellings = {spelling: value for value in variables for spelling in _spellings(value)}
        self._pattern = re.compile("|".join(map(_pattern, sorted(spellings, key=len, reverse=True))) or "(?!)", re.I)
        hints = {_longest_run(spelling) for spelling in spellings}
        # Each hint costs a pass over the catalog, so one that contains another hint is dropped.
        self._hints = {hint for hint in hints if not any(other in hint for other in hints - {hint})}

    def __bool__(self) -> bool:
        return bool(self._variables)

    @property
    def has_words(self) -> bool:
        return any(map(_WORD.fullmatch, self._variables))

    def besides(self, words: Container[str], names: Container[str]) -> "Secrets":
        """Leaves out values that are public anyway: one of the lower-case `names`, or a short word among `words`."""
        return Secrets({
            value: variable
            for value, variable in self._variables.items()
            if value.lower() not in names and not (_WORD.fullmatch(value) and value.lower() in words)
        })  # fmt: skip

    def mask(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._variables else text

    def masked(self, value: T) -> T:
        """Masks every text in a value, at any depth and in keys too. Gives the same object if it holds none."""
        if not self._variables:
            return value
        # Searching the value's JSON is many times quicker than walking it.
        encoded = _ENCODER.encode(value).lower()
        return cast(T, self._within(value)) if any(hint in encoded for hint in self._hints) else value

    def _within(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.mask(value)
        if type(value) is int:
            return MASK if str(value) in self._variables else value
        if isinstance(value, msgspec.Struct):
            old = msgspec.structs.astuple(value)
            # A secret is usually in one field alone, and the search spares a walk through the others.
            fields = zip(value.__struct_fields__, old, map(self.masked, old), strict=True)
            changed = {name: new for name, before, new in fields if new is not before}
            return replace(value, **changed) if changed else value
        if isinstance(value, tuple | list):
            items = list(map(self._within, value))
            return value if all(map(is_, items, value)) else type(value)(items)
        if isinstance(value, Mapping):
            pairs = list(value.items())
            masked = self._within(pairs)
            return value if masked is pairs else dict(masked)
        return value


def own_secrets(others: tuple[tuple[str, str], ...] = ()) -> Secrets:
    """Finds the secrets in this process's environment, and among the names and values of other variables."""
    return _cached_secrets_among((*os.environ.items(), *others))


def may_hold_secret(name: str) -> bool:
    """Tells from a variable's name alone whether it may be a credential, or a connection string with one in it."""
    return any(pattern.search(name.lower()) for pattern in (_SECRET_NAME, _MAYBE_SECRET_NAME, _CONNECTION))


def secrets_among(variables: Iterable[tuple[str, str]]) -> Secrets:
    """Finds the secrets among the names and values of these variables."""
    found: dict[str, str] = {}
    for name, text in variables:
        value = text.strip().encode(errors="replace").decode()
        values = [unquote(match[1] or match[2]) for match in _PASSWORD_INSIDE.finditer(value)]
        if _is_credential(name.lower(), value):
            # A key of several lines may be shown in part, or with other line ends.
            values += [value, *(line for line in value.split() if len(line) >= 32)]
        # `POSTGRES_PASSWORD=postgres` is a placeholder, and masking that word would only spoil the text.
        found |= {one: name for one in values if len(one) >= SHORTEST and one.lower() not in f"{name.lower()} password"}
    return Secrets(found)


_cached_secrets_among = lru_cache(maxsize=2)(secrets_among)


def _is_credential(name: str, value: str) -> bool:
    if name.startswith("dbt_env_secret"):
        return True
    if _NAMES_SOMETHING_ELSE.search(name) or _PATH_OR_PLAIN_URL.fullmatch(value):
        return False
    return bool(_SECRET_NAME.search(name) or (_MAYBE_SECRET_NAME.search(name) and not _NAME_OR_WORDS.fullmatch(value)))


def as_in_test_name(value: str) -> str:
    """Spells an argument as dbt does in the name of a test."""
    return re.sub(r"[^0-9a-zA-Z_]+", "_", value)


def _spellings(value: str) -> set[str]:
    spellings = {
        value,
        as_in_test_name(value),
        quote(value),
        quote(value, safe=""),
        quote_plus(value),
        json.dumps(value)[1:-1],
        value.replace("'", "''"),
        html.escape(value),
        re.sub(r"([_*])", r"\\\1", value),
        base64.b64encode(value.encode()).decode().rstrip("="),
    }
    return {spelling for spelling in spellings if spelling == value or len(spelling.strip("_")) >= SHORTEST - 2}


def _pattern(spelling: str) -> str:
    return rf"(?<![a-z]){re.escape(spelling)}(?![a-z])" if _WORD.fullmatch(spelling) else re.escape(spelling)


def _longest_run(spelling: str) -> bytes:
    """Gives a part of a spelling that JSON writes unchanged."""
    runs: list[bytes] = re.findall(rb"[\w-]+", spelling.encode().lower())
    return max(runs, key=len, default=b"")
