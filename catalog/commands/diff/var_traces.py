"""Works out which `var` changed from a model's old and new compiled SQL, since artifacts hold no `vars`."""

import re
from collections.abc import Iterator, Mapping

from catalog.commands.diff.run_noise import hunks
from catalog.commands.diff.template import Template, variables_in

_VALUE_TOKENS = 5
"""A longer stretch of SQL is more likely a branch or a loop than one value."""


def by_value(values: Mapping[str, object], was: str, now: str) -> tuple[set[str], set[str]]:
    """Looks for the new side's values in both sides' SQL. Gives the `vars` that changed, and those that did not."""
    changed, unchanged = set(), set()
    for name, value in values.items():
        counts = [(_count(text, was), _count(text, now)) for text in _texts(value)]
        if any(after and not before for before, after in counts):
            changed.add(name)
        # A list that lost an item has all of its other items on both sides.
        elif counts and not isinstance(value, list | dict) and counts[0][0] == counts[0][1] > 0:
            unchanged.add(name)
    return changed, unchanged


def by_position(template: Template, was: list[str], now: list[str]) -> set[str]:
    """Gives the `vars` in the tags that stand where one value of the compiled SQL took the place of another."""
    tags: list[str] = []
    for _, stretch in hunks(was, now):
        start, stop = stretch.start, stretch.stop
        if not 0 < stop - start <= _VALUE_TOKENS:
            return set()
        # A decimal number is three tokens.
        start -= 2 * (start > 1 and now[start - 1] == ".")
        stop += 2 * (now[stop : stop + 1] == ["."])
        around = now[max(start - 1, 0) : start]
        tags += template.writers_of([*around, now[start], *now[stop : stop + 1]], len(around))
    return variables_in(tags)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from () if isinstance(item, list | dict) else _texts(item)
    elif value not in (None, "") and not isinstance(value, bool) and "{{" not in str(value):
        yield str(value)


def _count(text: str, sql: str) -> int:
    return len(re.findall(rf"(?<![^\W_])(?<!\d\.){re.escape(text)}(?![^\W_]|\.\d)", sql))
