"""Renames or removes ids in every field that is annotated as holding one: see `Id` in `privacy.py`."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache
from operator import is_
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin

import msgspec

from catalog.model.privacy import IdMark
from catalog.support.frozen import replace

T = TypeVar("T", bound=msgspec.Struct)
NewId = Callable[[str], str | None]
"""Gives the id to write in place of an old one, or None to remove it."""
_Step = Callable[[Any, NewId], Any]
"""Gives a value with its new ids, or `_REMOVED`. An unchanged value is the same object, so memory stays shared."""
_REMOVED = object()


def with_ids_renamed(value: T, new_ids: Mapping[str, str]) -> T:
    """Renames these ids at any depth, and leaves all others as they are."""
    return cast(T, _in_struct(value, lambda id_: new_ids.get(id_, id_))) if new_ids else value


def with_only_ids(value: T, kept: Mapping[str, str]) -> T:
    """Removes every id that is not a key of `kept`, at any depth. Each of the others becomes its value in `kept`."""
    result = _in_struct(value, kept.get)
    if result is _REMOVED:
        raise ValueError(f"The {type(value).__name__} itself has an `Id` that is not kept.")
    return cast(T, result)


def holds_ids(annotation: Any) -> bool:
    """Tells whether a type has an id in it, at any depth."""
    if _is_struct(annotation):
        return bool(_steps_of(annotation))
    return isinstance(annotation, IdMark) or any(map(holds_ids, get_args(annotation)))


def _is_struct(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


@cache
def _steps_of(struct: type[msgspec.Struct]) -> list[tuple[str, _Step]]:
    return [(field.name, _step_for(field.type)) for field in msgspec.structs.fields(struct) if holds_ids(field.type)]


def _step_for(annotation: object) -> _Step:
    origin, parts = get_origin(annotation), get_args(annotation)
    if not holds_ids(annotation):
        return lambda value, _: value
    if _is_struct(annotation):
        return _in_struct
    if origin is Annotated:
        marks = [note for note in parts[1:] if isinstance(note, IdMark)]
        return (_optional_id if marks[0].is_optional else _id) if marks else _step_for(parts[0])
    if origin in (Union, UnionType):
        members = [part for part in parts if part is not NoneType]
        if len(members) == 1 or all(map(_is_struct, members)):
            step = _step_for(members[0]) if len(members) == 1 else _in_struct
            return _or_none(step) if NoneType in parts else step
    elif origin is tuple and parts[-1] is not ...:
        return _in_row(list(map(_step_for, parts)))
    elif isinstance(origin, type) and issubclass(origin, Mapping):
        return _in_mapping(*map(_step_for, parts))
    elif isinstance(origin, type) and issubclass(origin, Sequence | Set):
        return _in_collection(_step_for(parts[0]))
    raise TypeError(f"Ids cannot be found in {annotation}. Hold them in a tuple, a mapping or a struct.")


def _id(old: str, new_id: NewId) -> object:
    new = new_id(old) if old else old
    return old if new == old else _REMOVED if new is None else new


def _optional_id(old: str, new_id: NewId) -> object:
    return "" if (new := _id(old, new_id)) is _REMOVED else new


def _in_struct(value: msgspec.Struct, new_id: NewId) -> object:
    changed = {}
    for name, step in _steps_of(type(value)):
        if (old := getattr(value, name)) and (new := step(old, new_id)) is not old:
            if new is _REMOVED:
                return _REMOVED
            changed[name] = new
    return replace(value, **changed) if changed else value


def _or_none(step: _Step) -> _Step:
    return lambda value, new_id: None if value is None or (new := step(value, new_id)) is _REMOVED else new


def _in_row(steps: list[_Step]) -> _Step:
    """For a tuple of fixed length, which is removed whole if it holds a removed id, as a struct is."""

    def in_row(row: tuple[object, ...], new_id: NewId) -> object:
        items = tuple(step(item, new_id) for step, item in zip(steps, row, strict=True))
        return row if all(map(is_, items, row)) else _REMOVED if _REMOVED in items else items

    return in_row


def _in_collection(step: _Step) -> _Step:
    def in_collection(old: Any, new_id: NewId) -> object:
        items = [step(item, new_id) for item in old]
        if all(map(is_, items, old)):
            return old
        kept = [item for item in items if item is not _REMOVED]
        # A stub and the model that it stands for end up with one id.
        return type(old)(dict.fromkeys(kept) if step is _id else kept)

    return in_collection


def _in_mapping(key_step: _Step, value_step: _Step) -> _Step:
    def in_mapping(old: Mapping[object, object], new_id: NewId) -> object:
        new = {
            new_key: new_value
            for key, value in old.items()
            if (new_key := key_step(key, new_id)) is not _REMOVED
            and (new_value := value_step(value, new_id)) is not _REMOVED
        }
        is_same = len(new) == len(old) and all(map(is_, new, old)) and all(map(is_, new.values(), old.values()))
        return old if is_same else new

    return in_mapping
