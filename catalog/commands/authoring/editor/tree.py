"""Where each value of a YAML document stands in its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

_PROPERTIES = re.compile(r"(?:[&!]\S*\s*(?:#.*\s*)*)*")


@dataclass(eq=False)
class Part:
    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    """After its anchor and its tag. For a list in block style, its first dash."""
    end: int
    """After its last character, so before any comment or blank line that follows."""
    value: str = ""
    style: str = ""
    """A scalar's quote, `|` or `>`."""
    is_flow: bool = False
    anchor: str = ""
    children: list["Part"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""

    def pairs(self) -> dict[str, tuple["Part", "Part"]]:
        """Gives a mapping's own keys and values, without those that `<<` brings in."""
        return {key.value: (key, value) for key, value in zip(self.children[::2], self.children[1::2], strict=True)}

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse(text: str) -> Part | None:
    """Gives the top of a document, or None if it holds nothing."""
    top = Part("list", 0, 0)
    holders = [top]
    events: Iterator[Any] = yaml.parse(text, Loader=yaml.CSafeLoader)
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent):
            closed = holders.pop()
            closed.end = end if closed.is_flow else closed.children[-1].end
        elif isinstance(event, yaml.CollectionStartEvent):
            kind: Literal["mapping", "list"] = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
            is_flow = bool(event.flow_style)
            opening = end - 1 if is_flow or (kind == "list" and text[end - 1] == "-") else end
            part = Part(kind, opening, end, is_flow=is_flow, anchor=event.anchor or "")
            holders[-1].children.append(part)
            holders.append(part)
        elif isinstance(event, yaml.AliasEvent):
            holders[-1].children.append(Part("alias", start, end, value=event.anchor or ""))
        elif isinstance(event, yaml.ScalarEvent):
            holders[-1].children.append(_scalar(text, event, start, end))
    return next((part for part in top.children if part.end > part.start), None)


def _scalar(text: str, event: yaml.ScalarEvent, start: int, end: int) -> Part:
    if (event.anchor or event.tag) and (properties := _PROPERTIES.match(text, start, end)):
        start = properties.end()
    if event.style in ("|", ">"):
        end = line_end(text, start + len(text[start:end].rstrip(" \t\r\n")))
    return Part("scalar", start, end, event.value, event.style or "", anchor=event.anchor or "")


def line_end(text: str, position: int) -> int:
    """Gives the position of the line break that follows, or the end of the text."""
    end = text.find("\n", position)
    return len(text) if end < 0 else max(position, end - (text[end - 1] == "\r"))


def column_of(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1
