"""Finds what people call a hidden dashboard or metric: its label, or its address."""

import html
import re
from collections.abc import Iterator, Sequence

from catalog.audience.selection.phrases import PART, Phrases, parts_of
from catalog.model.details import ExposureDetails
from catalog.model.nodes import Node

_ADDRESS = re.compile(r"""https?://[^\s<>"'`()\[\]|]+""")
_BREAK = re.compile(r"[.;!?]\s|\n\s*\n")
_STARTS_SENTENCE = re.compile(r"(?:\A|[.!?]\s|\n)\s*\Z")
_KIND_FOLLOWS = re.compile(r"\W{1,3}(?:dashboard|report|notebook|workbook|app)\b", re.IGNORECASE)


class HiddenLabels:
    def __init__(self, hidden: Sequence[Node], visible: Sequence[Node]) -> None:
        titles = {parts_of(name) for node in visible for name in (node.name, node.title)}
        visible_labels = _joined({node.label for node in visible})
        visible_words = _joined(
            {text for node in visible for text in (node.title, node.owner, node.path, *node.tags)}
            | {column.name for node in visible for column in node.columns}
        )
        phrases: set[tuple[str, ...]] = set()
        self._proper_nouns: set[str] = set()
        for node in hidden:
            label = node.name if node.is_collected and node.traits.is_dashboard else node.label
            parts = parts_of(label)
            if node.label == node.name or not parts or parts in titles:
                continue
            # A metric's label, or a single word, is often just the business's term for a visible column or team.
            is_dashboard = isinstance(node.details, ExposureDetails)
            is_distinct = is_dashboard and len(parts) > 1
            if f" {' '.join(parts)} " in (visible_labels if is_distinct else visible_words):
                continue
            if len(parts) > 1:
                phrases |= {parts, parts_of(html.escape(label))}
            elif is_dashboard:
                self._proper_nouns.update(PART.findall(label))
        self._phrases = Phrases(phrases)
        self._has_labels = bool(phrases or self._proper_nouns)
        self._addresses = _addresses(hidden) - _addresses(visible)

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        for address in _ADDRESS.finditer(text) if self._addresses else ():
            spelt = address[0].rstrip(".,;:!")
            if not self._addresses.isdisjoint((spelt.rstrip("/"), re.split(r"[?#]", spelt)[0].rstrip("/"))):
                yield address.start(), address.start() + len(spelt)
        parts = list(PART.finditer(text)) if self._has_labels else []
        for place in self._phrases.places_in([part[0].casefold() for part in parts]):
            start, end = parts[place[0]].start(), parts[place[-1]].end()
            if not _BREAK.search(text, start, end):
                yield start, end
        yield from (part.span() for part in parts if part[0] in self._proper_nouns and _is_proper_noun(part))


def _is_proper_noun(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 20) : word.start()]
    is_capitalised = not word[0].islower() and not (word[0].istitle() and _STARTS_SENTENCE.search(before))
    return is_capitalised or _KIND_FOLLOWS.match(word.string, word.end()) is not None


def _joined(texts: set[str]) -> str:
    return "".join(f" {' '.join(parts_of(text))} |" for text in texts)


def _addresses(nodes: Sequence[Node]) -> set[str]:
    return {node.details.url.rstrip("/") for node in nodes if isinstance(node.details, ExposureDetails)} - {""}
