"""Qualifies the names in one model's formulas, wherever one name would stand for two things.

Which names clash is known only when all formulas are written. Until then a private character stands before each.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_FIRST = 0xF0000
_MARK = re.compile("[\U000f0000-\U0010ffff]")
_MOST_TABLES = 3


class _Meaning(NamedTuple):
    name: str
    tables: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    """Those that it came through, outermost first, where a join has one table on two sides."""
    identity: int = 0


class Names:
    def __init__(self) -> None:
        self._marks: dict[_Meaning, str] = {}
        self._meanings: dict[str, _Meaning] = {}

    def marked(self, name: str, table: str, identity: int = 0) -> str:
        return self._mark(_Meaning(name.casefold(), (table,) if table else (), (), identity)) + name

    def through(self, alias: str, text: str) -> str:
        meanings = {ord(mark): self._meanings[mark] for mark in self._in(text)}
        return text.translate({at: self._mark(m._replace(aliases=(alias, *m.aliases))) for at, m in meanings.items()})

    def distinct(self, texts: Sequence[str]) -> list[str]:
        """Keeps one of the branches of a union that read alike. Its names then stand for those of all."""
        alike: dict[str, list[str]] = {}
        for text in dict.fromkeys(texts):
            alike.setdefault(_MARK.sub("", text), []).append(text)
        return [same[0] if len(same) == 1 else self._merged(same) for same in alike.values()]

    def qualified(self, texts: Sequence[str]) -> list[str]:
        by_name: dict[str, list[_Meaning]] = {}
        for mark in dict.fromkeys(mark for text in texts for mark in self._in(text)):
            by_name.setdefault(self._meanings[mark].name, []).append(self._meanings[mark])
        prefixes = {
            self._marks[meaning]: f"{prefix}." if prefix else ""
            for meanings in by_name.values()
            for meaning, prefix in zip(meanings, _qualifiers(meanings), strict=True)
        }
        return [_MARK.sub(lambda found: prefixes.get(found[0], found[0]), text) for text in texts]

    def _merged(self, texts: list[str]) -> str:
        marks = []
        for same in zip(*map(self._in, texts), strict=False):
            meanings = [self._meanings[mark] for mark in same]
            tables = tuple(sorted({table for meaning in meanings for table in meaning.tables}))
            marks.append(self._mark(meanings[0]._replace(tables=tables)))
        merged = iter(marks)
        return _MARK.sub(lambda found: next(merged, "") if found[0] in self._meanings else found[0], texts[0])

    def _in(self, text: str) -> list[str]:
        return [mark for mark in _MARK.findall(text) if mark in self._meanings]

    def _mark(self, meaning: _Meaning) -> str:
        if meaning not in self._marks:
            self._marks[meaning] = chr(_FIRST + len(self._marks))
            self._meanings[self._marks[meaning]] = meaning
        return self._marks[meaning]


def _qualifiers(meanings: list[_Meaning]) -> list[str]:
    """Tells the meanings of one name apart: by their tables, else by their aliases, else by both."""
    if len(meanings) == 1:
        return [""]
    tables = [_tables(meaning.tables) for meaning in meanings]
    shared = set(meanings[0].aliases).intersection(*(meaning.aliases for meaning in meanings))
    aliases = [".".join(alias for alias in meaning.aliases if alias not in shared) for meaning in meanings]
    table_uses, alias_uses = Counter(tables), Counter(aliases)
    return [
        table if table_uses[table] == 1 or not alias else alias if alias_uses[alias] == 1 else f"{alias}.{table}"
        for table, alias in zip(tables, aliases, strict=True)
    ]


def _tables(tables: tuple[str, ...]) -> str:
    if len(tables) < 2:
        return "".join(tables)
    return f"({' | '.join(tables[:_MOST_TABLES])}{' | …' if tables[_MOST_TABLES:] else ''})"
