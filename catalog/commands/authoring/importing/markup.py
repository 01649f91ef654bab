"""Carries an edit of a description's plain text over to its Markdown, so that links and emphasis are kept."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from catalog.support.markdown import to_plain

_TOKEN = re.compile(r"[^\W_]+|\s+|.")
_HIDDEN_ADDRESS = re.compile(r"\]\((?!https?://)[^)]*\)|<!--.*?-->|</?[a-z]+\b[^<>]*>|&#?\w+;", re.DOTALL)
_BULLET = re.compile(r"^( *)• ", re.MULTILINE)
_SHORTEST_KEPT_RUN = 3
_MOST_TOKENS = 4000


def with_edit(markdown: str, typed: str) -> str | None:
    """Gives the description that results from typing over its plain text, or None if markup would be lost."""
    shown = to_plain(markdown)
    if shown.split() == markdown.split():
        return typed
    if max(len(_tokens(shown)), len(_tokens(typed))) > _MOST_TOKENS:
        return None
    if _is_rewritten(shown, typed):
        return typed
    meant = (typed.split(), to_plain(typed).split())
    return next((text for text in _merges(markdown, shown, typed) if to_plain(text).split() in meant), None)


def _is_rewritten(shown: str, typed: str) -> bool:
    """Tells whether the new text is another one, and not the old one corrected."""
    old, new = (re.findall(r"[^\W_]+", text) for text in (shown, typed))
    runs = [block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()]
    in_long_runs = sum(size for size in runs if size >= min(_SHORTEST_KEPT_RUN, len(old)))
    return in_long_runs * 2 < min(len(old), len(new)) and sum(runs) * 2 < max(len(old), len(new))


def _merges(markdown: str, shown: str, typed: str) -> Iterator[str]:
    """Gives the candidates, which differ in what becomes of markup in and beside the words that were replaced."""
    source, old, new = _source_tokens(markdown), _tokens(shown), _tokens(typed)
    blocks = SequenceMatcher(None, _keys(old), _keys(source), autojunk=False).get_matching_blocks()
    places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    edits = [op for op in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if op[0] != "equal"]
    words = set(places.values())
    for markup in ("dropped inside", "kept", "dropped beside"):
        merged = list(source)
        for _, start, end, new_start, new_end in reversed(edits):
            before = next((places[at] + 1 for at in range(start - 1, -1, -1) if at in places), 0)
            after = next((places[at] for at in range(end, len(old)) if at in places), len(source))
            inside = [places[at] for at in range(start, end) if at in places]
            if markup == "dropped beside":
                first, last = before, after
            elif inside:
                first, last = inside[0], inside[-1] + 1
            else:
                # New words stay outside the emphasis or the link that they touch.
                first = last = before if start == 0 or old[start - 1].isspace() else after
            kept = [source[at] for at in range(first, last) if at not in words] if markup == "kept" else []
            merged[first:last] = [*new[new_start:new_end], *kept]
        text = "".join(merged).strip()
        yield text if "•" in markdown else _BULLET.sub(r"\1- ", text)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _source_tokens(markdown: str) -> list[str]:
    """Splits Markdown, keeping whole each piece that plain text does not show, so that no word is found in it."""
    tokens, done = [], 0
    for match in _HIDDEN_ADDRESS.finditer(markdown):
        if match[0] not in to_plain(markdown):
            tokens += [*_tokens(markdown[done : match.start()]), match[0]]
            done = match.end()
    return tokens + _tokens(markdown[done:])


def _keys(tokens: list[str]) -> list[str]:
    return [" " if token.isspace() else "-" if token == "•" else token for token in tokens]
