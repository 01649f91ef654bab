"""Accepts changes one at a time, each for a reason that the comment shows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from catalog.commands.diff.changes import Change, Review
from catalog.commands.diff.names import quoted
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.wording import printable

_ACCEPTANCE = re.compile(r"`?(\w+/[^\s`:]+)`?\s*(?::(.*))?", re.DOTALL)
_LINE = re.compile(
    r"^[ \t]*(?:[-*][ \t]+)?`?accept[ \t]+(`?\w+/[^\s`:]+`?[ \t]*(?::.*)?)$", re.IGNORECASE | re.MULTILINE
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def with_keys(changes: Sequence[Change]) -> list[Change]:
    """Gives a key to each change that can fail a gate, such as `column_removed/orders.amount`."""
    counts: Counter[str] = Counter()
    keyed = []
    for change in changes:
        name = re.sub(r"[^\w.]+", "_", ".".join(filter(None, (change.name, change.column)))).strip("_")
        counts[key := f"{change.kind}/{name}"] += bool(change.gate)
        keyed.append(
            replace(change, key=key if counts[key] == 1 else f"{key}-{counts[key]}") if change.gate else change
        )
    return keyed


def reasons_in(options: Iterable[str], text: str = "") -> dict[str, str]:
    """Reads `KEY: REASON` from options, and from the lines of a text that start with `Accept`."""
    reasons = {}
    for option in options:
        match = _ACCEPTANCE.fullmatch(option.strip())
        if not match or not (match[2] or "").strip():
            raise CatalogError(
                f"--accept takes a change's key and a reason, not {option!r}. "
                "Write it as in --accept 'column_removed/orders.amount: Finance has moved to net_amount'."
            )
        reasons[match[1]] = match[2]
    for line in _LINE.findall(_HIDDEN.sub("", text.removeprefix("\ufeff").replace("\r", ""))):
        if match := _ACCEPTANCE.fullmatch(line.strip()):
            reasons[match[1]] = _without_closing_tick(match[2] or "")
    return {key.casefold(): " ".join(printable(reason).split()) for key, reason in reasons.items()}


def _without_closing_tick(reason: str) -> str:
    """Takes off the backtick that ends a line which was copied whole from the comment."""
    return reason.removesuffix("`") if reason.count("`") % 2 else reason


def accepted(review: Review, reasons: Mapping[str, str]) -> Review:
    # The placeholder that the comment offers is no reason.
    given = {key: reason for key, reason in reasons.items() if reason not in ("", "REASON")}
    changes = tuple(replace(change, accepted=given.get(change.key.casefold(), "")) for change in review.changes)
    keys = {change.key.casefold() for change in changes}
    notes = [f"{quoted(key)} is not accepted, because no reason is given." for key in reasons if key not in given]
    notes += (f"{quoted(key)} is accepted, but no change has that key." for key in given if key not in keys)
    return replace(review, changes=changes, notes=(*review.notes, *notes))
