"""Finding the names of hidden nodes in text that would otherwise be published."""

import re
from collections.abc import Container, Iterable, Mapping

from catalog.model.columns import Meta
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node

MASK = "‹hidden›"

_WORD = re.compile(r"\w+")
# A link to a hidden page is taken out whole later, when links are resolved.
_ROUTE_OR_WORD = re.compile(r"""(?:\]\(|\]: |href=["'])/?#!/[^\s)"']+|\w+""")
_NOT_A_WORD = re.compile(r"_|\d[^\W\d]|[^\W\d]\d")
# What stands before and after a name in `x`, [x], `x.column`, ${x.column}, `schema.x` and ref('x').
_NAME_MARKS = re.compile(r"""[`\[{]\0(?:[`\]}]|\.\w)|\.\0[`\]]|['"]\0['"]\)""")
_QUALIFIER = re.compile(r"""(\w+)["`]?\.["`]?$""")
_COMMENT_OR_STRING = re.compile(r"(?:--|# )[^\n]*|/\*.*?(?:\*/|\Z)|\{#.*?(?:#\}|\Z)|'[^'\n]*'", re.DOTALL)
_NAME_PART = re.compile(r"[^\W_]+")
_REF_OR_SOURCE = re.compile(r"(?:ref|source)\s*\(([^()]{0,500})\)")
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_AFTER_DOT = re.compile(r"""\.\s?["`\[]?(\w+)""")
_DOTTED = re.compile(r"""(?<!\w)(?=(\w+)["`\]]?\s?\.\s?["`\[]?(\w+))""")

Words = tuple[str, ...]


class HiddenNames:
    """Finds and masks the names of hidden nodes.

    A name that a visible node also has gives nothing away, and does not count.
    """

    def __init__(self, nodes: Iterable[Node], visible_ids: Container[str]) -> None:
        named = [node for node in nodes if node.is_in_graph]
        visible = [node for node in named if node.id in visible_ids]
        hidden = [node for node in named if node.id not in visible_ids]
        self._names = _names(hidden) - _names(visible)
        self._lengths = {len(words) for words in self._names}
        self._relations = _relations(hidden) - _relations(visible)
        self._tables = {name for _, name in self._relations}
        columns = {column.name.casefold() for node in visible for column in node.columns}
        single_words = {words[0] for words in self._names if len(words) == 1}
        self._identifiers = (single_words | (_source_names(hidden) - _source_names(visible))) - columns
        self._qualified = self._relations | {
            (qualifier, node.name.casefold())
            for node in hidden
            for qualifier in (node.package.casefold(), *_source_names([node]))
        }
        self._in_parts = {tuple(_NAME_PART.findall(name)) for name in single_words}
        self._part_counts = {len(parts) for parts in self._in_parts} - {0}

    def masked(self, prose: str) -> str:
        """Masks a name where its spelling, or the marks around it, show that it is no ordinary word."""
        if not prose or self._identifiers.isdisjoint(_words(prose)):
            return prose

        def mask(word: re.Match[str]) -> str:
            name = word[0].casefold()
            if name not in self._identifiers:
                return word[0]
            before, after = prose[max(word.start() - 130, 0) : word.start()], prose[word.end() : word.end() + 2]
            if _NOT_A_WORD.search(name) or _NAME_MARKS.match(f"{before[-1:]}\0{after}"):
                return MASK
            qualifier = _QUALIFIER.search(before) if "." in before[-2:] else None
            return MASK if qualifier and (qualifier[1].casefold(), name) in self._qualified else word[0]

        return _ROUTE_OR_WORD.sub(mask, prose)

    def masked_code(self, code: str) -> str:
        """Masks hidden names in code.

        Only in comments and strings, since a CTE or an alias may share a hidden node's name by chance.
        """
        return _COMMENT_OR_STRING.sub(lambda match: self.masked(match[0]), code) if code else code

    def _masked_meta(self, meta: Meta) -> Meta:
        """Masks hidden names in `meta`.

        BI tools keep their joins there. An entry whose key is a hidden name goes whole.
        """
        return {key: self.masked_value(value) for key, value in meta.items() if self.masked(key) == key}

    def masked_value(self, value: object) -> object:
        if isinstance(value, Mapping):
            return self._masked_meta(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self.masked_value, value))
        return self.masked(value) if isinstance(value, str) else value

    def are_in_name(self, name: str) -> bool:
        """Tells whether a file's or a block's name holds a hidden one.

        As a part of a longer name, such as `_payroll__models.yml`.
        """
        parts = tuple(_NAME_PART.findall(name.casefold()))
        return any(
            parts[start : start + count] in self._in_parts for count in self._part_counts for start in range(len(parts))
        )

    def are_in_text(self, text: str) -> bool:
        words = _words(text)
        return any(
            words[start : start + length] in self._names for length in self._lengths for start in range(len(words))
        )

    def are_in_sql(self, sql: str) -> bool:
        """Tells whether SQL reads a hidden table.

        Only as a table: in a `ref` or `source`, or after its schema. A CTE or a column may share its name.
        """
        sql = sql.casefold()
        # The first search is far quicker than the second, and rarely finds anything.
        if not self._tables.isdisjoint(_AFTER_DOT.findall(sql)) and not self._relations.isdisjoint(
            _DOTTED.findall(sql)
        ):
            return True
        return any(
            _words(name) in self._names for call in _REF_OR_SOURCE.findall(sql) for name in _QUOTED.findall(call)
        )


def _words(text: str) -> Words:
    return tuple(_WORD.findall(text.casefold()))


def _names(nodes: Iterable[Node]) -> set[Words]:
    spellings = {
        name for node in nodes for name in (node.name, node.label, node.title, node.relation and node.relation.name)
    }
    return {words for name in spellings if name and (words := _words(name))}


def _relations(nodes: Iterable[Node]) -> set[tuple[str, str]]:
    return {(node.relation.schema.casefold(), node.relation.name.casefold()) for node in nodes if node.relation}


def _source_names(nodes: Iterable[Node]) -> set[str]:
    return {node.details.source_name.casefold() for node in nodes if isinstance(node.details, SourceDetails)}
