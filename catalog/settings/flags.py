"""Overrides the options from mkdocs.yml with a command's flags, or with the arguments of `catalog.load`."""

from collections.abc import Sequence
from typing import Annotated, get_args

import msgspec

from catalog.settings import Settings
from catalog.support.frozen import Frozen, replace


class Flags(Frozen, frozen=True, kw_only=True):
    """Holds what a command line or `catalog.load` can set.

    Each replaces the option of its name, unless it is None, but `exclude` adds to it. An annotation names the group
    that holds the option.
    """

    inputs: Sequence[str] | None = None
    results: Sequence[str] | None = None
    store: str | None = None
    history: str | None = None
    inventory: str | None = None
    collected: Sequence[str] | None = None
    select: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    selector: str | None = None
    sql: bool | None = None
    compiled_sql: bool | None = None
    target: Annotated[str | None, "health"] = None
    locale: Annotated[str | None, "exports"] = None
    meta: Annotated[Sequence[str] | None, "exports"] = None
    email_to: Annotated[Sequence[str] | None, "notify"] = None
    email_from: Annotated[str | None, "notify"] = None
    min_described: Annotated[float | None, "check"] = None
    min_described_models: Annotated[float | None, "check"] = None
    min_tested: Annotated[float | None, "check"] = None
    min_owned: Annotated[float | None, "check"] = None
    fail_on: Annotated[Sequence[str] | None, "check"] = None


def with_flags(settings: Settings, flags: Flags) -> Settings:
    # `select` and `selector` are two ways to say one thing, so a flag for either replaces both.
    if flags.select is not None or flags.selector is not None:
        settings = replace(settings, select="", selector="")
    # Asking to hide more must never show what the file hides.
    if flags.exclude is not None:
        flags = replace(flags, exclude=[*settings.exclude.split(), *flags.exclude])
    # An audience's own locale would otherwise win over the flag.
    if flags.locale:
        settings = replace(settings, audiences={name: replace(a, locale="") for name, a in settings.audiences.items()})
    for field in msgspec.structs.fields(Flags):
        if (value := getattr(flags, field.name)) is None:
            continue
        group = next((note for note in get_args(field.type) if isinstance(note, str)), "")
        holder = getattr(settings, group) if group else settings
        if isinstance(value, list | tuple):
            value = " ".join(value) if isinstance(getattr(holder, field.name), str) else tuple(value)
        changed = replace(holder, **{field.name: value})
        settings = replace(settings, **{group: changed}) if group else changed
    return settings
