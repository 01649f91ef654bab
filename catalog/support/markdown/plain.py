"""A description as plain text, for a cell, a list or a terminal."""

import html
import re
from functools import lru_cache

from catalog.support.markdown.rendering import render
from catalog.support.wording import shortened

MOST_DESCRIPTIONS = 200_000
"""How many a cache keeps. Each export goes through all of them in turn, so a cache of fewer would save nothing."""
_NO_MARKUP = re.compile(r"[^\W\d_][^\n\\`*<>\[&~]*")
_EMPHASIS = re.compile(r"(?<![^\W_])_")
_TAG = re.compile(r"<[^<>]*>")
_LINK = re.compile(r'<a href="(https?://[^"]*)"[^<>]*>([^<]*)</a>')
_LIST_TAG = re.compile(r'<(/?)(ul|ol|li)(?: start="(\d{1,9})")?[^<>]*>')
_PLAIN_BREAKS = {"<br>": "\n", "</p>": "\n", "</td><td": " | <td", "</th><th": " | <th", "</div>": "\n"}


@lru_cache(maxsize=MOST_DESCRIPTIONS)
def to_plain(text: str) -> str:
    """The words without their markup. Lists keep their bullets or numbers, and links their addresses."""
    if not text or _is_plain(text):
        return text.strip()
    rendered = render(text)
    if "<a " in rendered:
        rendered = _LINK.sub(lambda match: match[2] if match[1] == match[2] else f"{match[2]} ({match[1]})", rendered)
    if "\n" in rendered or "<br>" in rendered or "<li>" in rendered or "<t" in rendered:
        rendered = rendered.replace("<br>\n", "<br>").replace("<li>\n", "<li>").replace("</li><li>", "\n<li>")
        if "<li>" in rendered:
            rendered = _with_list_marks(rendered)
        for tag, replacement in _PLAIN_BREAKS.items():
            rendered = rendered.replace(tag, replacement)
        return re.sub(r"\n{3,}", "\n\n", html.unescape(_TAG.sub("", rendered))).strip()
    return html.unescape(_TAG.sub("", rendered)).strip()


def summary(text: str, limit: int = 180) -> str:
    """The first paragraph as plain text, cut at a word to fit a list."""
    return shortened(" ".join(to_plain(text).partition("\n\n")[0].split()), limit)


def _is_plain(text: str) -> bool:
    return bool(_NO_MARKUP.fullmatch(text)) and "://" not in text and not ("_" in text and _EMPHASIS.search(text))


def _with_list_marks(rendered: str) -> str:
    """Gives each item of a list its number or a bullet. A spreadsheet would take a dash for a formula."""
    numbers: list[int | None] = [None]

    def mark(tag: re.Match[str]) -> str:
        if tag[2] == "li" and not tag[1]:
            if (number := numbers[-1]) is None:
                return "• "
            numbers[-1] = number + 1
            return f"{number}. "
        if not tag[1]:
            numbers.append(int(tag[3] or 1) if tag[2] == "ol" else None)
        elif tag[2] != "li" and len(numbers) > 1:
            numbers.pop()
        return ""

    return _LIST_TAG.sub(mark, rendered)
