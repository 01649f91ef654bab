"""Tells a type that only grew from one that changed."""

import math
from typing import Literal

from sqlglot import exp
from sqlglot.errors import SqlglotError

from catalog.enrich.lineage.sql.rules import rules_for

_Type = exp.DataType.Type
_INTEGER_DIGITS = {
    _Type.TINYINT: 3,
    _Type.SMALLINT: 5,
    _Type.MEDIUMINT: 7,
    _Type.INT: 10,
    _Type.BIGINT: 19,
    _Type.INT128: 39,
}
_FAMILIES = (
    exp.DataType.NUMERIC_TYPES, exp.DataType.TEXT_TYPES, {_Type.DATE, _Type.DATE32},
    exp.DataType.TEMPORAL_TYPES - {_Type.DATE, _Type.DATE32},
)  # fmt: skip
_VARYING_TEXT = (_Type.VARCHAR, _Type.NVARCHAR, _Type.TEXT)


def type_change(before: str, after: str, dialect: str) -> Literal["same", "wider", "alike", "other"]:
    if "".join(before.casefold().split()) == "".join(after.casefold().split()):
        return "same"
    try:
        old, new = (exp.DataType.build(text, dialect=rules_for(dialect).dialect) for text in (before, after))
    except (SqlglotError, ValueError):
        return "other"
    if old == new:
        return "same"
    if _holds(new, old):
        return "same" if _holds(old, new) else "wider"
    return "alike" if any(old.this in family and new.this in family for family in _FAMILIES) else "other"


def _holds(new: exp.DataType, old: exp.DataType) -> bool:
    if old.this in _VARYING_TEXT and new.this in _VARYING_TEXT:
        return (_sizes(new) or [math.inf])[0] >= (_sizes(old) or [math.inf])[0]
    if (old.this, new.this) in ((_Type.FLOAT, _Type.DOUBLE), (_Type.DECIMAL, _Type.BIGDECIMAL)) and not _sizes(new):
        return True
    # An integer that becomes a decimal divides differently, so each is compared with its own kind.
    if old.this in _INTEGER_DIGITS and new.this in _INTEGER_DIGITS:
        return _INTEGER_DIGITS[new.this] >= _INTEGER_DIGITS[old.this]
    if old.this == new.this == _Type.DECIMAL and _sizes(old) and _sizes(new):
        (old_digits, old_scale), (new_digits, new_scale) = ([*_sizes(one), 0][:2] for one in (old, new))
        return new_scale >= old_scale and new_digits - new_scale >= old_digits - old_scale
    return False


def _sizes(type_: exp.DataType) -> list[float]:
    return [int(size.name) for size in type_.expressions if size.name.isdigit()]
