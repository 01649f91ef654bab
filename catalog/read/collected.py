"""Finds the collected files in each place, and tells them apart by the `format` in their envelope."""

from collections.abc import Iterator, Set
from datetime import UTC, datetime

from catalog.model.outside import Outside
from catalog.read.outside_rules import checked, stand_in_for, with_missing_parents_marked
from catalog.read.profiles import PROFILES
from catalog.read.store import empty_store_message, is_empty_store
from catalog.read.usage import USAGE
from catalog.settings import Settings
from catalog.settings.store import COLLECTED, INVENTORY, in_store
from catalog.support.collected import Collected, CollectedFile, ForeignFileError, NotUnderstoodError, open_envelope
from catalog.support.errors import CatalogError
from catalog.support.limits import MAX_COLLECTED_BYTES
from catalog.support.place import Place, open_place
from catalog.support.reporter import Reporter

OUTSIDE = CollectedFile("outside", Outside)
"""The format that any collector can write, under any name."""
OUTSIDE_FILES = {kind: CollectedFile(kind, Outside) for kind in ("quicksight", "openlineage", "unity-catalog")}
"""The same content, from the collectors that have a format named after them."""
_OTHER_FILES = (PROFILES, USAGE)
"""Files with other content. The step that needs one reads it by its name."""

_Found = tuple[str, CollectedFile[Outside], Collected[Outside]]
_NO_DATE = datetime.min.replace(tzinfo=UTC)
_OUTSIDE_FORMATS = {file.format: file for file in (*OUTSIDE_FILES.values(), OUTSIDE)}
_NAMED_FILES = {file.name: file for file in OUTSIDE_FILES.values()}
_OTHER_NAMES = {file.format: file.name for file in _OTHER_FILES} | {"catalog-inventory": INVENTORY}


def read_outside(settings: Settings, reporter: Reporter) -> list[tuple[str, Collected[Outside]]]:
    """Reads every collection of things outside dbt, each with its file's name without `.json`."""
    own = in_store(settings.store, COLLECTED)
    found = [
        one
        for address in dict.fromkeys(settings.collected)
        for one in _read_place(open_place(address), reporter, may_be_empty=address == own)
    ]
    if own in settings.collected:
        found += _stand_ins(settings, {stem for stem, _, _ in found}, reporter)
    ids = {node.id for _, _, one in found for node in one.content.nodes}
    return [
        (stem, one._replace(content=with_missing_parents_marked(one.content, ids, f"{stem}.json", reporter)))
        if file is OUTSIDE
        else (stem, one)
        for stem, file, one in found
    ]


def _stand_ins(settings: Settings, stems: Set[str], reporter: Reporter) -> Iterator[_Found]:
    """Stands in for what the store should hold and does not, which would otherwise read as "no dashboard uses this"."""
    missing = [kind for kind, options in settings.collect.kinds.items() if options.finds_nodes and kind not in stems]
    for kind in missing:
        reporter.warn(
            f"The store {settings.store} has no {kind}.json, so what it would add is not known. "
            "Check the store's name, or run `catalog update` to collect it."
        )
    if not stems and not missing and is_empty_store(settings):
        reporter.warn(empty_store_message(settings))
        missing = [COLLECTED]
    return ((stem, OUTSIDE, Collected(stand_in_for(stem), _NO_DATE)) for stem in missing)


def _read_place(place: Place, reporter: Reporter, *, may_be_empty: bool) -> list[_Found]:
    found, has_collected = [], False
    for name, size in _json_files(place):
        where, stem, format_ = f"{place}/{name}", name[: -len(".json")], ""
        try:
            if size > MAX_COLLECTED_BYTES:
                raise NotUnderstoodError("is over 1 GB")
            envelope = open_envelope(place.read(name) or b"")
            format_ = envelope.format
            if file := _OUTSIDE_FORMATS.get(format_):
                one = file.decode(envelope, where, reporter)
                content = checked(one.content, stem, reporter) if file is OUTSIDE else one.content
                found.append((stem, file, one._replace(content=content)))
            elif _OTHER_NAMES.get(format_) != name:
                raise _wrong_format(format_)
        except NotUnderstoodError as error:
            if name in _NAMED_FILES and format_ != OUTSIDE.format:
                raise _NAMED_FILES[name].refusal(where, error) from error
            if name in _OTHER_NAMES.values() and not format_:
                has_collected = True
                continue  # The step that needs this file reports that it is damaged.
            reporter.warn(f"{where} is left out, because it {error}. {error.advice}".strip())
            if not isinstance(error, ForeignFileError) and name not in _OTHER_NAMES.values():
                found.append((stem, OUTSIDE, Collected(stand_in_for(stem), _NO_DATE)))
        has_collected |= format_.startswith("catalog-") or name in _OTHER_NAMES.values()
    # A mistyped place would otherwise pass for "no dashboard uses this".
    if not has_collected and not may_be_empty:
        raise CatalogError(f"Nothing has been collected in {place}. Give --collected the --out of `catalog collect`.")
    # Where files share a node, the first to describe it names it.
    return sorted(found, key=lambda one: list(_OUTSIDE_FORMATS).index(one[1].format))


def _json_files(place: Place) -> Iterator[tuple[str, int]]:
    # Editors and macOS leave hidden files beside the real ones.
    return ((n, size) for n, size in sorted(place.files().items()) if n.lower().endswith(".json") and n[0] != ".")


def _wrong_format(format_: str) -> NotUnderstoodError:
    if format_ in _OTHER_NAMES:
        return ForeignFileError(f"has the format `{format_}`, which is read only from {_OTHER_NAMES[format_]}")
    error_type = NotUnderstoodError if format_.lower().startswith("catalog") else ForeignFileError
    return error_type(f"has the unknown format {format_!r}, where a collector's file has '{OUTSIDE.format}'")
