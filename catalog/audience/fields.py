"""Rewrites the model field by field, at any depth, going by how each field is classified."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import is_
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

import msgspec

from catalog.model.privacy import Rule, rule_of
from catalog.support.frozen import replace

T = TypeVar("T")
Treatment = Callable[[Any], Any]
"""Gives the same object where nothing changes, which is what keeps a large catalog shared."""


@dataclass(frozen=True)
class Field:
    name: str
    """Such as `Code.compiled`."""
    rule: Rule
    types: frozenset[object]
    """The plain types and structs that it can hold."""
    default: object

    def emptied(self, value: object) -> object:
        return type(value)() if self.default is msgspec.NODEFAULT else self.default


class Rewriter:
    """Plans each type once, and never enters a struct in which no field has a treatment."""

    def __init__(self, treatment_of: Callable[[Field], Treatment | None]) -> None:
        self._treatment_of = treatment_of
        self._plans: dict[type, list[tuple[str, Treatment]]] = {}

    def rewrite(self, value: T) -> T:
        return cast(T, self._within(value))

    def _within(self, value: Any) -> Any:
        if isinstance(value, msgspec.Struct):
            changed = {}
            for name, treat in self._plans.get(type(value)) or self._plan(type(value)):
                if (old := getattr(value, name)) and (new := treat(old)) is not old:
                    changed[name] = new
            return replace(value, **changed) if changed else value
        if isinstance(value, (tuple, list)):
            items = list(map(self._within, value))
            return value if all(map(is_, items, value)) else type(value)(items)
        if isinstance(value, Mapping):
            items = list(map(self._within, value.values()))
            return value if all(map(is_, items, value.values())) else dict(zip(value, items, strict=True))
        return value

    def _plan(self, struct: type[msgspec.Struct]) -> list[tuple[str, Treatment]]:
        if struct not in self._plans:
            steps = ((field.name.partition(".")[2], self._step(field)) for field in fields_of(struct))
            self._plans[struct] = [(name, step) for name, step in steps if step]
        return self._plans[struct]

    def _step(self, field: Field) -> Treatment | None:
        treat = self._treatment_of(field)
        if not any(map(self._plan, structs_in(field))):
            return treat
        return (lambda value: self._within(treat(value))) if treat else self._within


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """Changes a text, or each text in a list or among a mapping's values."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, (tuple, list)):
        items = [each_text(item, change) for item in value]
        return value if all(map(is_, items, value)) else type(value)(items)
    if isinstance(value, Mapping):
        return {key: each_text(item, change) for key, item in value.items()}
    return value


def fields_of(struct: type[msgspec.Struct]) -> Iterator[Field]:
    for field in msgspec.structs.fields(struct):
        yield Field(
            name=f"{struct.__name__}.{field.name}",
            rule=rule_of(field.type) or Rule("private"),
            types=frozenset(_types_in(field.type)),
            default=field.default,
        )


def structs_in(field: Field) -> list[type[msgspec.Struct]]:
    return [type_ for type_ in field.types if isinstance(type_, type) and issubclass(type_, msgspec.Struct)]


def _types_in(annotation: object) -> Iterator[object]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is None:
        yield annotation
    elif origin is not Literal:
        for argument in arguments[:1] if origin is Annotated else arguments:
            yield from _types_in(argument)
