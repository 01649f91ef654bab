"""A small Mermaid picture of what changed and what that reaches."""

import re

from catalog.commands.diff.changes import Review, with_kind
from catalog.support.markdown import code_block
from catalog.support.walking import walk

_MOST_BOXES = 14
_MOST_CHANGES = 4
_LABEL_CHARS = 40
_STYLES = (
    "classDef breaking fill:#ffe3e0,stroke:#c62828,color:#000",
    "classDef changed fill:#fff3cd,stroke:#9a6700,color:#000",
)


def picture(review: Review) -> str:
    """Draws the worst changes, one child of each, the dashboards downstream, and as many tables between as fit."""
    drawn = (one for one in review.changes if one.affected and not one.is_inherited)
    changes = sorted(drawn, key=lambda one: one.gate != "breaking")
    reached = sorted((one for change in changes for one in change.affected), key=lambda one: one.type != "model")
    dashboards = {one.id: one.name for one in reached if one.is_exposure}
    changed = {change.id: change.name for change in changes}
    between = {one.id: one.name if one.is_exposure else with_kind(one.name, one.type) for one in reached}
    readers = {parent: child for parent, child in reversed(review.edges) if child in between}
    worst = [id_ for start in list(changed)[:_MOST_CHANGES] for id_ in (start, readers.get(start, start))]
    everything = dashboards | changed | between
    names = {id_: everything[id_] for id_ in list(dict.fromkeys([*worst, *everything]))[:_MOST_BOXES]}
    numbers = {id_: number for number, id_ in enumerate(names)}
    arrows = _arrows(review, numbers)
    if not arrows:
        return ""
    # A change that breaks only queries has no reader to draw, but its table is still red.
    styles = {change.id: ":::changed" for change in changes}
    styles |= {one.id: ":::breaking" for one in review.changes if one.gate == "breaking" and not one.is_inherited}
    shapes = {id_: '(["{}"])' if id_ in dashboards else '["{}"]' for id_ in names}
    boxes = [f"n{numbers[id_]}{shapes[id_].format(_label(name))}{styles.get(id_, '')}" for id_, name in names.items()]
    chart = "\n".join(["flowchart LR", *boxes, *arrows, *_STYLES])
    left_out = len(everything) - len(names)
    caption = "Red breaks something, yellow changed, and the rest is affected."
    caption += f" {left_out:,} more are left out, and a dotted arrow passes through them." if left_out else ""
    return f"{code_block(chart, 'mermaid')}\n\n{caption}"


def _arrows(review: Review, numbers: dict[str, int]) -> list[str]:
    children: dict[str, list[str]] = {}
    for parent, child in review.edges:
        children.setdefault(parent, []).append(child)
    arrows: list[str] = []
    for start, number in numbers.items():
        direct = children.get(start, [])
        found = walk(direct, lambda id_: () if id_ in numbers else children.get(id_, ()))
        arrows += (f"n{number} {'-->' if id_ in direct else '-.->'} n{numbers[id_]}" for id_ in found if id_ in numbers)
    return arrows


def _label(name: str) -> str:
    """Writes each special character as one of Mermaid's entity codes, so that a name stays text."""
    short = name if len(name) <= _LABEL_CHARS else f"{name[:_LABEL_CHARS]}…"
    return re.sub(r"[^\w .()…-]", lambda sign: f"#{ord(sign[0])};", short)
