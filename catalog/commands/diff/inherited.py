"""Finds column changes that are inherited from an upstream model, so that each is reported and accepted once."""

from collections.abc import Iterator, Sequence

from catalog.commands.diff.changes import Change
from catalog.commands.diff.tables import Tables
from catalog.support.frozen import replace

_INHERITABLE = ("column_added", "column_removed", "column_renamed", "column_retyped")


def with_inherited(changes: Sequence[Change], tables: Tables) -> Iterator[Change]:
    """Marks a change to a column of an unedited table where a parent has the same one. Parents come first."""
    origins: dict[tuple[str, ...], Change] = {}
    for change in changes:
        diff = tables.diffs.get(change.id)
        if diff is None or change.kind not in _INHERITABLE:
            yield change
            continue
        what = (change.kind, change.column.casefold(), change.after.casefold())
        found = (origins.get((parent, *what)) for parent in diff.new.parents)
        # What breaks further down must show under the change upstream, or it would be accepted unseen.
        origin = next((one for one in found if one and set(change.used_by) <= _named_by(one)), None)
        is_inherited = origin is not None and not diff.is_rewritten and (origin.is_breaking or not change.is_breaking)
        origins[change.id, *what] = origin if origin and is_inherited else change
        if origin and is_inherited:
            yield replace(change, is_inherited=True, key=origin.key if change.gate else "")
        else:
            yield change


def _named_by(change: Change) -> set[str]:
    return {*change.used_by, *(one.name for one in change.affected)}
