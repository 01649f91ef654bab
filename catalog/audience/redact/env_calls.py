"""Finds the calls of `env_var` that may read a secret, and the texts that one may have reached."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from catalog.support.secrets import may_hold_secret

_CALL = re.compile(r"""\b(env_)?var\s*\(\s*\\?["']+([\w.-]+)""")


class Text(NamedTuple):
    text: str
    keys: tuple[str, ...]
    """The keys that lead to it."""
    names: tuple[str, ...]
    """The `name` of each entry around it, such as a model's and a column's."""


def secret_variable(text: str, through_vars: Mapping[str, str]) -> str:
    """Gives the first of `secret_variables`, or an empty text."""
    return next(secret_variables(text, through_vars), "")


def secret_variables(text: str, through_vars: Mapping[str, str]) -> Iterator[str]:
    """Names the environment variables that a text reads, directly or through a `var`, and that may hold a secret."""
    names = (name if is_direct else through_vars.get(name, "") for is_direct, name in _CALL.findall(text))
    return filter(may_hold_secret, names)


def texts_in(value: object, keys: tuple[str, ...] = (), names: tuple[str, ...] = ()) -> Iterator[Text]:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, str):
        yield Text(value.strip(), keys, names)
    elif isinstance(value, Mapping):
        names = (*names, str(value["name"])) if "name" in value else names
        for key, item in value.items():
            yield from texts_in(item, (*keys, str(key)), names)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item, keys, names)
