"""dbt's syntax for `--select` and `--exclude`, and the tree that it and selectors.yml are parsed into."""

import re
from dataclasses import dataclass
from typing import Literal

from catalog.support.errors import CatalogError
from catalog.support.limits import MAX_SELECTION_CHARS

_PREFIX = re.compile(r"(?P<at>@)?(?:(?P<up>[0-9]*)\+)?(?:(?P<method>[\w.]+):)?")


@dataclass(frozen=True)
class Criterion:
    """One method with its value and graph operators. A depth of 0 is no step, and None is every step."""

    text: str
    method: str
    value: str
    up: int | None = 0
    down: int | None = 0
    childrens_parents: bool = False
    indirect: str = "eager"
    """Which tests come with the nodes that it matches."""


@dataclass(frozen=True, eq=False)
class Combination:
    """A union, intersection or difference of selections.

    Compared by identity, because YAML's aliases can make a tree far larger than its text.
    """

    operator: Literal["union", "intersection", "difference"]
    parts: tuple["Selection", ...]


Selection = Criterion | Combination


def parse(text: str) -> Combination:
    """Spaces make a union, and commas an intersection."""
    if len(text) > MAX_SELECTION_CHARS:
        raise CatalogError(f"The selection is longer than {MAX_SELECTION_CHARS:,} characters. Select by tag or folder.")
    return Combination("union", tuple(map(_parse_term, text.split())))


def _parse_term(term: str) -> Selection:
    parts = term.split(",")
    if not all(parts):
        raise CatalogError(
            f"The selection `{term}` has a comma with nothing on one side. "
            "Write `a b` for either of two, or `a,b` with no space for both at once."
        )
    return parse_criterion(term) if len(parts) == 1 else Combination("intersection", tuple(map(parse_criterion, parts)))


def parse_criterion(text: str) -> Criterion:
    prefix = _PREFIX.match(text)
    assert prefix, "every part of the pattern is optional"
    value, down = text[prefix.end() :], None
    before, plus, after = value.rpartition("+")
    if plus and (not after or after.isdecimal()):
        value, down = before, after
    if not value:
        raise CatalogError(f"The selection `{text}` names nothing. Write it like `+orders` or `tag:finance`.")
    if prefix["at"] and down is not None:
        raise CatalogError(f"The selection `{text}` has both `@` and a final `+`. `@` includes descendants: drop `+`.")
    return Criterion(
        text=text,
        method=prefix["method"] or _default_method(value),
        value=value,
        up=0 if prefix["up"] is None else parse_depth(prefix["up"], text),
        down=0 if down is None else parse_depth(down, text),
        childrens_parents=bool(prefix["at"]),
    )


def parse_depth(digits: str, text: str) -> int | None:
    if not digits:
        return None
    if not digits.isdecimal() or len(digits) > 9:
        raise CatalogError(f"The depth `{digits}` in `{text}` is not a number of steps. Give a small whole number.")
    return int(digits)


def _default_method(value: str) -> str:
    if "/" in value or "\\" in value:
        return "path"
    return "file" if value.lower().endswith((".sql", ".py", ".csv")) else "fqn"
