"""Finds the names of hidden nodes in text that would otherwise be published."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import pairwise

from catalog.audience.selection.hidden_labels import HiddenLabels
from catalog.audience.selection.phrases import (
    ESCAPED_UNDERSCORE,
    PART,
    Phrases,
    Prefilter,
    Span,
    Words,
    parts_of,
    unescaped,
    words_of,
)
from catalog.audience.selection.spellings import Spellings
from catalog.model.columns import Meta
from catalog.model.details import SemanticModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.support.lexer import Syntax, template_pieces

MASK = "‹hidden›"

# A link to a hidden page is taken out whole later, when links are resolved.
_ROUTE = re.compile(r"""((?:\]\(|\]: |href=["'])/?#!/[^\s)"']+)""")
_MASKED_LINK = re.compile(rf"\[([^\[\]]*)\]\({MASK}\)")
_IDENTIFIER = re.compile(rf"(?:\w++|{ESCAPED_UNDERSCORE})+")
_ESCAPE_OR_PART = re.compile(rf"{ESCAPED_UNDERSCORE}|({PART.pattern})")
_NOT_A_WORD = re.compile(r"_|\d[^\W\d]|[^\W\d]\d")
# What stands before and after a name in `x`, [x], `x.column`, ${x.column}, `schema.x`, ref('x') and <code>x</code>.
_NAME_MARKS = re.compile(r"""[`\[{]\0(?:[`\]}]|\.\w)|\.\0[`\]]|['"]\0['"]\)|>\0</c""")
# What stands between the two names in a.b, a\.b, "a"."b" and source('a', 'b').
_QUALIFIES = re.compile(r"""["`\]]?\\?\.["`\[]?|['"]\s*,\s*['"]""")
# The code may be Python or any dialect of SQL, so a name is masked if any of these readings finds it in a string.
_CODE = Syntax("--|# |//", quotes="''' \"\"\" ' \"", name_quotes="", doubling=False, open_quote="is text on its line")
_READINGS = (_CODE, *(_CODE._replace(open_quote="is text", backslash=escapes) for escapes in (False, True)))
_REF_OR_SOURCE = re.compile(r"(?:ref|source)\s*\(([^()]{0,500})\)")
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_AFTER_DOT = re.compile(r"""\.\s?["`\[]?(\w+)""")
_DOTTED = re.compile(r"""(?<!\w)(?=(\w+)["`\]]?\s?\.\s?["`\[]?(\w+))""")


class HiddenNames:
    """Finds and masks the names of hidden nodes.

    A name that a visible node also has reveals nothing, and does not count.
    """

    def __init__(self, nodes: Iterable[Node], visible_ids: Container[str], excluded_ids: Container[str] = ()) -> None:
        """A name of several words is masked even as plain prose if its node is among `excluded_ids`."""
        # A visual's title is ordinary words, and no table's name.
        named = [node for node in nodes if node.is_in_graph and not node.traits.is_part]
        visible = [node for node in named if node.id in visible_ids]
        hidden = [node for node in named if node.id not in visible_ids]
        own = [node for node in visible if not node.is_collected]
        # A dataset that happens to be called like a hidden table does not make that name public.
        self._names = (_names(hidden) - _names(visible)) | (
            _names(n for n in hidden if not n.is_collected) - _names(own)
        )
        self._in_words = Phrases(self._names)
        self._labels = HiddenLabels(hidden, visible)
        self._relations = _relations(hidden) - _relations(visible)
        self._tables = {name for _, name in self._relations}
        self._qualified = _qualified(hidden) - _qualified(visible)
        self._qualified_names = {name for _, name in self._qualified}
        shown = {name.casefold() for node in visible for name in _names_within(node)}
        single_words = {words[0] for words in self._names if len(words) == 1}
        self._identifiers = (single_words | (_source_names(hidden) - _source_names(visible))) - shown
        self._in_parts = Phrases(parts_of("_".join(words)) for words in self._names | self._qualified)
        self._shown_parts = Phrases(map(parts_of, shown | {"_".join(words) for words in _qualified(visible)}))
        self._spellings = Spellings(
            (name for node in hidden for name in _spelt_names(node) if words_of(name) in self._names),
            shown | {node.title for node in visible} | {".".join(words) for words in _qualified(visible)},
            (name for node in hidden if node.id in excluded_ids for name in _spelt_names(node)),
        )
        self._masked: dict[tuple[str, bool], str] = {}
        self._prefilter = Prefilter(self._may_hold_name)

    def masked(self, prose: str, *, in_script: bool = False) -> str:
        """Masks a name where its spelling, or the marks around it, show that it is no ordinary word."""
        if (masked := self._masked.get((prose, in_script))) is None:
            pieces = _ROUTE.split(prose)
            pieces[::2] = (_without(piece, self._spans_in(piece, in_script)) for piece in pieces[::2])
            masked = self._masked[prose, in_script] = _MASKED_LINK.sub(r"\1", "".join(pieces))
        return prose if masked == prose else masked

    def masked_name(self, name: str, own: Collection[str] = ()) -> str:
        """Masks hidden names in a longer one, even those that are plain words. The names in `own` are left."""
        parts = self._parts_in(name, plain_too=True, own=own)
        return _without(name, (*parts, *self._spellings.spans_in_name(name, own)))

    def masked_code(self, code: str) -> str:
        """Masks hidden names in comments, strings and Jinja. Elsewhere a CTE or an alias may share one by chance."""
        for syntax in _READINGS:
            code = "".join(
                text if kind == "text" else self.masked(text) for kind, text in template_pieces(code, syntax)
            )
        return code

    def _spans_in(self, text: str, in_script: bool) -> Iterator[Span]:
        yield from self._labels.spans_in(text)
        yield from self._spellings.spans_in(text, in_script=in_script)
        if not self._prefilter.lets_through(text):
            return
        found = [(match, unescaped(match[0]).casefold()) for match in _IDENTIFIER.finditer(text)]
        for (first, qualifier), (second, name) in pairwise(found):
            is_pair = (qualifier.lstrip("_"), name.rstrip("_")) in self._qualified
            if is_pair and _QUALIFIES.fullmatch(text, first.end(), second.start()):
                yield from (first.span(), second.span())
        for match, name in found:
            start, end = match.span()
            if name in self._identifiers:
                is_marked = _NAME_MARKS.match(f"{text[start - 1 : start]}\0{text[end : end + 3]}")
                if _NOT_A_WORD.search(name) or is_marked or self._spellings.is_called_a_table(text, start, end):
                    yield start, end
            elif "_" in name:
                yield from ((start + low, start + high) for low, high in self._parts_in(match[0], plain_too=False))

    def _may_hold_name(self, text: str) -> bool:
        for identifier in _IDENTIFIER.findall(text):
            name = unescaped(identifier).casefold()
            if name in self._identifiers or name.rstrip("_") in self._qualified_names:
                return True
            if "_" in name and any(self._parts_in(identifier, plain_too=False)):
                return True
        return False

    def _parts_in(self, name: str, *, plain_too: bool, own: Collection[str] = ()) -> Iterator[Span]:
        """Finds hidden names in a longer one, but not `customers` in the visible `dim_customers`."""
        found = [match for match in _ESCAPE_OR_PART.finditer(name) if match[1]]
        parts = [match[1].casefold() for match in found]
        if not (places := list(self._in_parts.places_in(parts))):
            return
        shown = [*self._shown_parts.places_in(parts), *Phrases(map(parts_of, own)).places_in(parts)]
        for place in places:
            is_name = plain_too or len(place) > 1 or _NOT_A_WORD.search(parts[place[0]])
            if is_name and not any(place[0] in cover and place[-1] in cover for cover in shown):
                yield found[place[0]].start(), found[place[-1]].end()

    def _masked_meta(self, meta: Meta) -> Meta:
        """Masks hidden names in `meta`, where BI tools keep their joins. An entry whose key has one is removed."""
        return {key: self.masked_value(value) for key, value in meta.items() if self.masked(key) == key}

    def masked_value(self, value: object) -> object:
        if isinstance(value, Mapping):
            return self._masked_meta(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self.masked_value, value))
        return self.masked(value) if isinstance(value, str) else value

    def are_in_name(self, name: str) -> bool:
        """Tells whether a file's or a block's name holds a hidden one, as `_payroll__models.yml` does."""
        return any(self._parts_in(name, plain_too=True)) or any(self._spellings.spans_in_name(name))

    def are_in_text(self, text: str) -> bool:
        return self._in_words.are_in(words_of(text)) or self.masked(text) != text

    def are_in_sql(self, sql: str) -> bool:
        """Tells whether SQL reads a hidden table, in a `ref` or `source` or after its schema.

        A bare name does not count, since a CTE or a column may share it.
        """
        sql = sql.casefold()
        # The first search is far quicker than the second, and rarely finds anything.
        if not self._tables.isdisjoint(_AFTER_DOT.findall(sql)) and not self._relations.isdisjoint(
            _DOTTED.findall(sql)
        ):
            return True
        return any(
            tuple(names) in self._qualified or not self._names.isdisjoint(map(words_of, names))
            for names in map(_QUOTED.findall, _REF_OR_SOURCE.findall(sql))
        )


def _without(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _names(nodes: Iterable[Node]) -> set[Words]:
    spellings = {
        name for node in nodes for name in (node.name, node.label, node.title, node.relation and node.relation.name)
    }
    return {words for name in spellings if name and (words := words_of(name))}


def _spelt_names(node: Node) -> set[str]:
    """Gives a node's names, without its label: that is written in ordinary words, and `HiddenLabels` finds it."""
    return {node.name, node.relation.name if node.relation else "", "" if node.label else node.title}


def _names_within(node: Node) -> Iterator[str]:
    """Gives the names that a visible node's page shows in any case."""
    yield from (node.name, node.package, *(column.name for column in node.columns))
    if node.relation:
        yield from (node.relation.database, node.relation.schema, node.relation.name)
    if isinstance(node.details, SemanticModelDetails):
        yield from (field.name for field in node.details.fields)


def _relations(nodes: Iterable[Node]) -> set[tuple[str, str]]:
    return {(node.relation.schema.casefold(), node.relation.name.casefold()) for node in nodes if node.relation}


def _qualified(nodes: list[Node]) -> set[tuple[str, str]]:
    """Gives each name after its schema, and after its source or else its package."""
    return _relations(nodes) | {
        (qualifier, node.name.casefold())
        for node in nodes
        for qualifier in _source_names([node]) or [node.package.casefold()]
    }


def _source_names(nodes: Iterable[Node]) -> set[str]:
    return {node.details.source_name.casefold() for node in nodes if isinstance(node.details, SourceDetails)}
