"""Changes values in a YAML text and leaves every other byte as it is.

A library that writes a whole document anew would change its quotes, indents and line ends. This splices the text at
the parser's own positions, and reads the result back before it is used.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import yaml

from catalog.commands.authoring.editor.spelling import Style
from catalog.commands.authoring.editor.splices import spliced
from catalog.commands.authoring.editor.tree import Part, parse
from catalog.support.errors import CatalogError

Keys = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


class NotWrittenError(Exception):
    """One edit cannot be made safely. The message says why, and the other edits can go on."""


class YamlEditor:
    def __init__(self, text: str, label: str, style: Style | None = None) -> None:
        """Reads a text. `label` names it in messages, and `style` is for one that is still empty."""
        self.label = label
        self._text = text
        self._default_style = style
        try:
            self._old = yaml.load(text, yaml.CSafeLoader) or {}
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            raise CatalogError(f"{label} is not valid YAML{where}. Nothing was written. Fix it first.") from None
        self._new = self._old

    def get(self, keys: Keys) -> Any:
        """Gives a value with the edits so far, or None if there is none. Do not change it."""
        value = self._new
        for key in keys:
            if isinstance(value, list) and isinstance(key, int) and key < len(value):
                value = value[key]
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def set(self, keys: Keys, value: object, after: str = "") -> None:
        """Sets a value, and makes the mappings that lead to it. A new key follows the key `after`, or else the last."""
        if anchor := self._anchor_in_the_way(keys, isinstance(value, list)):
            raise NotWrittenError(f"{self.label} shares this value with other entries, by the anchor &{anchor}")
        self._new = self._with(self._new, keys, value, after)

    def extend(self, keys: Keys, items: list[dict[str, Any]]) -> Keys:
        """Adds mappings to a list, which it makes if need be. Returns the keys of the last."""
        present = self.get(keys) or []
        if not isinstance(present, list):
            raise NotWrittenError(f"`{keys[-1]}` in {self.label} is not a list")
        self.set(keys, [*present, *items])
        return (*keys, len(present) + len(items) - 1)

    def is_shared(self, keys: Keys) -> bool:
        """Tells whether a value also stands elsewhere, through an anchor."""
        parts = self._parts_to(keys)
        is_merged = len(parts) <= len(keys) and self.get(keys) is not None
        return is_merged or any(part.kind == "alias" or part.anchor in self._aliased for part in parts)

    @property
    def is_changed(self) -> bool:
        return self._new is not self._old and self._new != self._old

    @cached_property
    def style(self) -> Style:
        return (not self._top and self._default_style) or Style.of(self._text, self._top)

    def edited_text(self) -> str:
        """Gives the text with the edits, having checked that it reads as they meant."""
        if not self.is_changed:
            return self._text
        # A block would swallow a comment that is indented below it. Quotes never do.
        for style in (self.style, replace(self.style, uses_blocks=False)):
            text = spliced(self._text, self._top, self._old, self._new, style)
            try:
                if _is_same(yaml.load(text, yaml.CSafeLoader), self._new):
                    return text
            except yaml.YAMLError:
                continue
        raise CatalogError(
            f"{self.label} is written in a way that cannot be edited safely. Nothing was written. Edit it by hand."
        )

    @cached_property
    def _top(self) -> Part | None:
        return parse(self._text)

    @cached_property
    def _aliased(self) -> frozenset[str]:
        return frozenset(part.value for part in self._top.walk() if part.kind == "alias") if self._top else frozenset()

    def _parts_to(self, keys: Keys) -> list[Part]:
        """Follows keys from the top, for as long as the text itself spells them."""
        parts = [self._top] if self._top else []
        for key in keys if parts else ():
            holder = parts[-1]
            if holder.kind == "list" and isinstance(key, int) and key < len(holder.children):
                parts.append(holder.children[key])
            elif holder.kind == "mapping" and (pair := holder.pairs().get(str(key))):
                parts.append(pair[1])
            else:
                break
        return parts

    def _anchor_in_the_way(self, keys: Keys, is_list: bool) -> str:
        """Names the anchor whose other users an edit would change, or whose list it would have to copy."""
        parts = self._parts_to(keys) if self._aliased else []
        if anchor := next((part.anchor for part in parts if part.anchor in self._aliased), ""):
            return anchor
        if not parts or parts[-1].kind not in ("alias", "mapping"):
            return ""
        last, depth = parts[-1], len(parts) - 1
        source = last if last.kind == "alias" else last.pairs().get("<<", (None, None))[1]
        copies_a_list = any(isinstance(key, int) for key in keys[depth:]) or (is_list and self.get(keys))
        if not source or not copies_a_list or not _at(self._old, keys[: depth + (last.kind == "mapping")]):
            return ""
        return next((part.value for part in source.walk() if part.kind == "alias"), "")

    def _with(self, holder: Any, keys: Keys, value: object, after: str) -> Any:
        """Gives a copy with the value set. What an anchor shares is one object, so nothing is changed in place."""
        if not keys:
            return value
        key, rest = keys[0], keys[1:]
        if isinstance(key, int):
            return [*holder[:key], self._with(holder[key], rest, value, after), *holder[key + 1 :]]
        if not isinstance(holder or {}, dict):
            raise NotWrittenError(f"{self.label} has no mapping to hold `{key}`")
        holder = holder or {}
        changed = {key: self._with(holder.get(key), rest, value, after)}
        if key in holder or after not in holder:
            return holder | changed
        names = list(holder)
        return {name: holder[name] for name in names[: names.index(after) + 1]} | changed | holder


def _at(value: Any, keys: Keys) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _is_same(read: Any, meant: Any) -> bool:
    if isinstance(read, dict) and isinstance(meant, dict):
        return read.keys() == meant.keys() and all(_is_same(read[key], meant[key]) for key in read)
    if isinstance(read, list) and isinstance(meant, list):
        return len(read) == len(meant) and all(map(_is_same, read, meant))
    # A block that ended the file without a line break gains one when something follows it. NaN equals nothing.
    return bool(read == meant or (isinstance(meant, str) and read == f"{meant}\n") or repr(read) == repr(meant))
