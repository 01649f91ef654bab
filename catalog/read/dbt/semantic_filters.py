"""The Jinja in which the semantic layer names a field, such as `{{ Dimension('order__status') }}`, in plain form."""

import re
from collections.abc import Callable

from catalog.read.dbt import shapes
from catalog.read.dbt.values import text, words

Spelling = Callable[[list[str]], str]
"""Spells a field, given the entities that lead to it and then its name."""

GRAINS = (
    "nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year",
)  # fmt: skip
_CALL = re.compile(
    r"(?:\{\{-?\s*|^)(TimeDimension|Dimension|Entity|Metric)\(([^()]*)\)((?:\.\w+\([^()]*\))*)(?:\s*-?\}\}|$)", re.I
)
_ARGUMENT = re.compile(r"""(?:\b(\w+)\s*=\s*)?(\[[^][]*\]|'[^']*'|"[^"]*"|\bNone\b|\bTrue\b|\bFalse\b)""")
_METHOD = re.compile(r"""\.(grain|date_part)\([^()'"]*['"](\w+)['"]\s*\)""")
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_POSITIONS = {
    "dimension": ("name", "entity_path"),
    "entity": ("name", "entity_path"),
    "metric": ("name", "group_by"),
    "timedimension": ("name", "time_granularity_name", "entity_path", "descending", "date_part_name"),
}
_DATE_PARTS = {"dow": "day of the week", "doy": "day of the year"}


def conditions(*filters: shapes.Filter | None) -> tuple[str, ...]:
    """Lists the conditions of some filters, as they were written. All of them must hold."""
    parts: list[shapes.Filter | shapes.WhereFilter] = []
    for one in filter(None, filters):
        parts += [one, *one.where_filters]
    return words([text(part.where_sql_template) for part in parts])


def by_names(path: list[str]) -> str:
    """Spells a field without looking it up: `customer_id`, `country` as `country of customer`."""
    *entities, name = path
    return " of ".join([name, *(entity.removesuffix("_id") for entity in reversed(entities))])


def without_jinja(template: str, spell: Spelling = by_names) -> str:
    """Replaces each mention of a field or a metric. Any other Jinja stays."""
    return _CALL.sub(lambda call: _plain(call[1].lower(), call[2], call[3], spell) or call[0], template)


def fields_in(*templates: str) -> tuple[str, ...]:
    """Lists the names in each mention of a field, such as `order_id` and `status` for `order_id__status`."""
    quoted = (name for template in templates for call in _CALL.finditer(template) for name in _QUOTED.findall(call[2]))
    return words([part for name in quoted for part in name.split("__")])


def ordering(template: str) -> str:
    """Puts one entry of `order_by` in words. `descending` is its only boolean, so any `True` means that."""
    return without_jinja(template) + (" (descending)" if "True" in _QUOTED.sub("", template) else "")


def _plain(function: str, written: str, methods: str, spell: Spelling) -> str:
    arguments: dict[str, list[str]] = {}
    for position, (keyword, value) in zip(_POSITIONS[function], _ARGUMENT.findall(written), strict=False):
        is_name = keyword.endswith(("dimension_name", "entity_name", "metric_name"))
        arguments["name" if is_name else keyword or position] = _QUOTED.findall(value)
    if not (name := "".join(arguments.get("name", ()))):
        return ""
    if function == "metric":
        groups = [by_names(one.split("__")).removesuffix("_id") for one in arguments.get("group_by", ())]
        return f"({name} per {' and '.join(groups)})" if groups else name
    path = [*arguments.get("entity_path", ()), *name.split("__")]
    chained = dict(_METHOD.findall(methods))
    grain = path.pop() if len(path) > 1 and path[-1].lower() in GRAINS and _is_time(function, path) else ""
    grain = chained.get("grain") or "".join(arguments.get("time_granularity_name", ())) or grain
    field = "the metric's date" if path[-1] == "metric_time" else spell(path)
    if part := (chained.get("date_part") or "".join(arguments.get("date_part_name", ()))).lower():
        return f"{_DATE_PARTS.get(part, f'{part} number')} of {field}"
    return f"{grain.lower()} of {field}" if grain else field


def _is_time(function: str, path: list[str]) -> bool:
    """Tells `order__ordered_at__month` from `order__month`, where the field itself is named like a grain."""
    return function != "entity" and (len(path) > 2 or path[0] == "metric_time")
