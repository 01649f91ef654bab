"""New values as YAML text, in the style of the file that they go into."""

import re
import textwrap
from dataclasses import dataclass

import yaml

from catalog.commands.authoring.editor.tree import Part, column_of

MERGE = object()
"""The key `<<`, which brings in the keys of another mapping."""

_WIDTH = 120
_NEEDS_ESCAPE = re.compile("[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]")
_PLAIN = re.compile(r"[^\W\d](?:(?!: | #).)*(?<![: ])")
_PLAIN_IN_FLOW = re.compile(r"[^\W\d][\w .-]*(?<! )")
_NOT_TEXT = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_ESCAPES = {"\n": "\\n", "\t": "\\t", '"': '\\"', "\\": "\\\\"}


@dataclass(frozen=True)
class Alias:
    name: str


@dataclass(frozen=True)
class Style:
    step: int = 2
    """How far a mapping is indented under its key."""
    dash: int = 2
    """How far a list is indented under its key."""
    uses_blocks: bool = True

    @classmethod
    def of(cls, text: str, top: Part | None) -> "Style":
        found: dict[str, int] = {}
        for part in top.walk() if top else ():
            for key, value in part.pairs().values() if part.kind == "mapping" else ():
                if value.children and not value.is_flow:
                    found.setdefault(value.kind, column_of(text, value.start) - column_of(text, key.start))
        return cls(found.get("mapping", 2), found.get("list", 2))

    def pair(self, key: object, value: object, indent: int) -> str:
        return f"{inline(key)}:{self.after_key(value, indent)}"

    def after_key(self, value: object, indent: int) -> str:
        """Spells what follows the colon of a key that stands in column `indent`."""
        if isinstance(value, dict) and value:
            return new_line(indent + self.step) + self.mapping(value, indent + self.step)
        if isinstance(value, list) and value:
            return "".join(new_line(indent + self.dash) + self.item(one, indent + self.dash) for one in value)
        return f" {self.scalar(value, indent)}"

    def mapping(self, values: dict[object, object], indent: int) -> str:
        return new_line(indent).join(self.pair(key, value, indent) for key, value in values.items())

    def item(self, value: object, indent: int, gap: int = 2) -> str:
        spelt = self.mapping(value, indent + gap) if isinstance(value, dict) and value else inline(value)
        return "-".ljust(gap) + spelt

    def scalar(self, value: object, indent: int, old_style: str = "") -> str:
        if not (isinstance(value, str) and self.uses_blocks and _fits_a_block(value)):
            return inline(value, old_style)
        margin = " " * (indent + self.step)
        if "\n" in value or old_style == "|":
            return "|-\n" + "\n".join(line and margin + line for line in value.split("\n"))
        is_long = not old_style and len(margin + value) > _WIDTH - len("description:")
        if (old_style == ">" or is_long) and value.split(" ") == value.split():
            lines = textwrap.wrap(value, max(_WIDTH - len(margin), 40), break_long_words=False, break_on_hyphens=False)
            return ">-\n" + "\n".join(margin + line for line in lines)
        return inline(value, old_style)


def new_line(indent: int) -> str:
    return "\n" + " " * indent


def inline(value: object, quote: str = "", in_flow: bool = False) -> str:
    """Spells a value on one line, in the given quotes if they can hold it."""
    if value is MERGE:
        return "<<"
    if isinstance(value, Alias):
        return f"*{value.name}"
    if isinstance(value, dict):
        return "{" + ", ".join(flow_pair(key, one) for key, one in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(one, in_flow=True) for one in value) + "]"
    if not isinstance(value, str):
        return yaml.safe_dump(value).partition("\n")[0]
    if "\n" not in value and not _NEEDS_ESCAPE.search(value) and quote != '"':
        is_plain = (_PLAIN_IN_FLOW if in_flow else _PLAIN).fullmatch(value) and value.lower() not in _NOT_TEXT
        if is_plain and quote != "'":
            return value
        if quote == "'" or '"' in value:
            return "'" + value.replace("'", "''") + "'"
    escaped = "".join(_ESCAPES.get(character, character) for character in value)
    return '"' + _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", escaped) + '"'


def flow_pair(key: object, value: object, quote: str = "") -> str:
    return f"{inline(key, quote, in_flow=True)}: {inline(value, quote, in_flow=True)}"


def _fits_a_block(text: str) -> bool:
    return bool(text) and text == text.strip() and not _NEEDS_ESCAPE.search(text) and " \n" not in text
