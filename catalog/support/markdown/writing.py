"""Puts descriptions, names and code into a Markdown page, so that none of them reaches beyond its place."""

import re
from functools import lru_cache

from catalog.support.markdown.rendering import ROOT, TIMES, is_self_contained, render

_TIMES_IN_PROSE = re.compile(rf"`[^`]*`|https?://\S+|^(?: {{4}}|\t).*|({TIMES.pattern})", re.MULTILINE)
_ANGLES = re.compile(r"<|\]\(|\]:|```|~~~")


# An underscore inside a word is no sign.
_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&#$_](?!(?<=[^\W_]_)[^\W_])")


def to_markdown(text: str, root: str = "") -> str:
    """Gives a description for a Markdown page: as written, unless it holds HTML or might spill into what follows."""
    if _ANGLES.search(text) and not is_self_contained(text):
        text = TIMES.sub(lambda signs: "&#42;" * len(signs[0]), render(text))
    elif TIMES.search(text):
        text = _TIMES_IN_PROSE.sub(lambda match: "\\*" * len(match[1]) if match[1] else match[0], text)
    if ROOT in text:
        text = re.sub(rf"({ROOT}[\w~./-]+)\.html", r"\1.md", text).replace(ROOT, root)
    return text.strip()


def to_markdown_cell(text: str, root: str = "") -> str:
    """The same on one line, for a table. Blocks become HTML, which is all that a cell can hold."""
    text = text.strip()
    if "\n" in text:
        rendered = render(text)
        if rendered.count("<p>") == 1 and rendered.startswith("<p>") and rendered.endswith("</p>"):
            text = " ".join(text.split())
        else:
            text = re.sub(r"(?s)<pre>.*?</pre>", lambda match: match[0].replace("\n", "<br>"), rendered)
            text = text.replace("\n", " ")
    return to_markdown(text, root).replace("\n", " ").replace("|", "\\|")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """A name or other plain text, so that it stays text in Markdown."""
    return _MARKDOWN_SIGNS.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))


def code_span(text: str, in_table: bool = False) -> str:
    if text.isidentifier():
        return f"`{text}`"
    text = " ".join(text.split())
    if in_table:
        text = text.replace("|", "\\|")
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = _longer_fence(text, 1)
    return f"{fence} {text} {fence}"


def code_block(text: str, language: str = "") -> str:
    fence = _longer_fence(text, 3)
    return f"{fence}{language if language.isalnum() else ''}\n{text.strip()}\n{fence}"


def _longer_fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall(r"`+", text))])
