"""Accepts changes one at a time, each for a reason that the comment shows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from catalog.commands.diff.changes import Change, Review
from catalog.commands.diff.names import quoted, quoted_list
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
            fault = "gives no reason" if match else "does not start with a change's key and a colon"
            key = match[1] if match else "column_removed/orders.amount"
            raise CatalogError(
                f"--accept {option!r} {fault}. Copy the key that the comment prints beside the change, and say why "
                f"the change is fine, as in --accept '{printable(key)}: Agreed with finance'."
            )
        reasons[match[1]] = match[2]
    for line in _LINE.findall(_HIDDEN.sub("", text.removeprefix("\ufeff").replace("\r", ""))):
        if match := _ACCEPTANCE.fullmatch(line.strip()):
            reasons[match[1]] = _without_closing_tick(match[2] or "")
    tidied = {key.casefold(): " ".join(printable(reason).split()) for key, reason in reasons.items()}
    # The placeholder that the comment offers is no reason.
    return {key: "" if reason == "REASON" else reason for key, reason in tidied.items()}


def _without_closing_tick(reason: str) -> str:
    """Takes off the backtick that ends a line which was copied whole from the comment."""
    return reason.removesuffix("`") if reason.count("`") % 2 else reason


def accepted(review: Review, reasons: Mapping[str, str], other_keys: Iterable[str] = ()) -> Review:
    """Gives each change its reason. `other_keys` are those of what the caller accepts itself, such as changed data."""
    changes = tuple(replace(change, accepted=reasons.get(change.key.casefold(), "")) for change in review.changes)
    keys = {key.casefold(): key for key in (*(change.key for change in changes), *other_keys) if key}
    waiting = [key for folded, key in keys.items() if not reasons.get(folded)]
    unused = (_why_unused(key, key in keys, waiting) for key in reasons if not (key in keys and reasons[key]))
    return replace(review, changes=changes, unused_acceptances=tuple(unused))


def _why_unused(key: str, exists: bool, waiting: Sequence[str]) -> str:
    if exists:
        return f"{quoted(key)} is not accepted, because no reason is given. Write one after a colon."
    text = f"Accepting {quoted(key)} had no effect, because no change here has that key."
    if close := get_close_matches(key, waiting, n=1, cutoff=0.8):
        return f"{text} Did you mean {quoted(close[0], 300)}?"
    return f"{text} These can be accepted: {quoted_list(waiting, 3)}." if waiting else f"{text} You can remove it."
