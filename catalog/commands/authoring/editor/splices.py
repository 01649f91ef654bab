"""The smallest insertions and replacements that make a YAML text hold other data."""

import re
from typing import Any

from catalog.commands.authoring.editor.spelling import MERGE, Alias, Style, flow_pair, inline, new_line
from catalog.commands.authoring.editor.tree import Part, column_of, line_end

_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
_KEEPING_HEADER = re.compile(r"[|>]\d?\+")
_BLANK_LINES = re.compile(r"(?:\r?\n *(?=\r?\n))*")
_COMMENT_LINE = re.compile(r"(?:[ \t]*\r?\n)+( *)#[^\r\n]*")


def spliced(text: str, top: Part | None, old: Any, new: Any, style: Style) -> str:
    """Gives the text with `new` in place of `old`, which it may only add to or change scalars of."""
    splicer = _Splicer(text, style)
    if top:
        splicer.compare(top, old, new, 0, in_flow=False)
    else:
        pairs = "\n\n".join(style.pair(key, value, 0) for key, value in new.items())
        splicer.splices.append((len(text), len(text), "\n" * (text[-1:] not in ("", "\n")) + pairs + "\n"))
    pieces, done = [], 0
    for start, end, put in sorted(splicer.splices, key=lambda splice: splice[0]):
        is_crlf = text.endswith("\r\n", 0, text.find("\n", start) + 1 or text.rfind("\n") + 1)
        pieces += [text[done:start], put.replace("\n", "\r\n") if is_crlf else put]
        done = end
    return "".join([*pieces, text[done:]])


class _Splicer:
    def __init__(self, text: str, style: Style) -> None:
        self._text = text
        self._style = style
        self.splices: list[tuple[int, int, str]] = []

    def compare(self, part: Part, old: Any, new: Any, indent: int, in_flow: bool) -> None:
        """Adds the splices for one value, whose key or dash stands in column `indent`."""
        if old is new or old == new:
            return
        if part.kind == "mapping" and part.children:
            self._mapping(part, old, new)
        elif part.kind == "list" and part.children:
            self._list(part, old, new)
        elif part.is_flow and type(old) is type(new) and "#" in self._text[part.start : part.end]:
            # Empty brackets are filled and not replaced, as they hold a comment.
            self._insert(part.start + 1, inline(new)[1:-1])
        else:
            if part.kind == "alias" and isinstance(old, dict):
                new = {MERGE: Alias(part.value)} | {key: new[key] for key in new if old.get(key) != new[key]}
            self._replace(part, new, indent, in_flow)

    def _mapping(self, part: Part, old: dict[str, Any], new: dict[str, Any]) -> None:
        pairs, indent = part.pairs(), column_of(self._text, part.children[0].start)
        # What is added to the end of a value must come before a key that is added after it.
        for key, (_, held) in pairs.items():
            self.compare(held, old.get(key), new.get(key), indent, part.is_flow)
        previous = part.children[-1]
        for key, value in new.items():
            if key in pairs:
                previous = pairs[key][1]
            elif key not in old or old[key] != value:
                if part.is_flow:
                    self._insert(previous.end, f", {flow_pair(key, value, part.children[0].style)}")
                else:
                    pair = new_line(indent) + self._style.pair(key, value, indent)
                    self._insert(self._below(previous, indent), pair)

    def _list(self, part: Part, old: list[Any], new: list[Any]) -> None:
        indent, last = column_of(self._text, part.start), part.children[-1]
        for item, before, after in zip(part.children, old, new, strict=False):
            self.compare(item, before, after, indent, part.is_flow)
        for value in new[len(old) :]:
            if part.is_flow:
                quote = last.children[0].style if last.children else ""
                pairs = ", ".join(flow_pair(key, one, quote) for key, one in value.items())
                self._insert(last.end, f", {{{pairs}}}")
                continue
            gap = max(column_of(self._text, last.start) - indent, 2) if not last.anchor else 2
            spelt = f"- {inline(value)}" if last.is_flow and len(value) < 3 else self._style.item(value, indent, gap)
            is_spaced = len(old) > 1 and re.search(r"\n\s*\n", self._text[part.children[-2].end : last.start])
            self._insert(self._below(last, indent), "\n" * bool(is_spaced) + new_line(indent) + spelt)

    def _replace(self, part: Part, new: Any, indent: int, in_flow: bool) -> None:
        text, start = self._text, part.start
        space = " " * (start == part.end and text[start - 1] != " ")
        if in_flow:
            self.splices.append((start, part.end, space + inline(new, part.style, in_flow=True)))
            return
        if not isinstance(new, dict | list):
            spelt = space + self._style.scalar(new, indent, part.style)
        elif isinstance(new, dict) and text[start - column_of(text, start) : start].strip() == "-":
            spelt = self._style.mapping(new, column_of(text, start))
        else:
            spelt = self._style.after_key(new, indent)
            while text[start - 1] == " ":
                start -= 1
        # A comment stays on the first line: after a block's header, as nothing may follow its text.
        header = _BLOCK_HEADER.match(text, start) if part.style in ("|", ">") else None
        comment_start = header.end() if header else part.end
        comment_end = line_end(text, comment_start)
        first, line_break, rest = spelt.partition("\n")
        put = first + text[comment_start:comment_end] + line_break + rest
        self.splices.append((start, max(part.end, comment_end), put))

    def _below(self, part: Part, indent: int) -> int:
        """Finds the end of a value's last line, or of the comments that are indented under it."""
        end, last = line_end(self._text, part.end), part
        while last.children:
            last = last.children[-1]
        # After `|+`, the blank lines that follow are part of the text.
        if _KEEPING_HEADER.match(self._text, last.start) and (blanks := _BLANK_LINES.match(self._text, end)):
            end = blanks.end()
        while (comment := _COMMENT_LINE.match(self._text, end)) and len(comment[1]) > indent:
            end = comment.end()
        return end

    def _insert(self, position: int, text: str) -> None:
        self.splices.append((position, position, text))
