"""Takes out of two compilations of an edited model the differences that only their runs made.

Production compiles the incremental branch and CI does not; each has its own `run_started_at` and target. A stretch
that differs is put down to the run only if a branch or value that depends on the run can have written all of it, and
the author's edit cannot. Any other difference stays, so doubt ends in a reported change.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from catalog.commands.diff.tokens import Token, has_jinja, sql_tokens, template_keys, words
from catalog.model.catalog import Catalog
from catalog.model.columns import unquote
from catalog.model.nodes import Node

MAX_TOKENS = 50_000
"""Longer SQL is compared as it is."""

_EXACT_DIFF_TOKENS = 2_000
_OF_THE_RUN = re.compile(r"\b(is_incremental|target|flags|env_var|var|run_started_at|invocation_id|modules)\b")
_STATEMENT = re.compile(r"\{% (if|elif|endif)\b")
_PLAIN_REFERENCE = re.compile(r"\{\{ (?:this|(?:ref|source) \([^()]*\)) \}\}")
_LITERAL = re.compile(r"'.*'|\d+", re.DOTALL)
_TIME_OR_UUID = re.compile(r"'.*(\d{4}-\d\d-\d\d|[0-9a-f]{8}-[0-9a-f]{4}-).*'")


class Template:
    """A model's source, followed by that of the macros it reaches."""

    def __init__(self, catalog: Catalog, node: Node) -> None:
        self.node = node
        self.macro_keys = [
            key for id_ in catalog.macros_reached(node.macros) for key in template_keys(catalog.macro_sources[id_].sql)
        ]
        self.keys = [*template_keys(node.code.source if node.code else ""), *self.macro_keys]
        self.depends_on_run = any(has_jinja(key) and _OF_THE_RUN.search(key) for key in self.keys)
        self.branches = _branches(self.keys, _OF_THE_RUN)
        self.incremental_branches = _branches(self.keys, re.compile(r"\bis_incremental\b"))
        self._tables = [node, *(catalog.nodes[id_] for id_ in node.parents)]

    def compiled(self) -> list[Token]:
        """Splits the compiled SQL into tokens. A table's whole name is one token, the same in every schema."""
        ids = {table.relation.name.casefold(): table.id for table in self._tables if table.relation}
        schemas = {table.relation.schema.casefold() for table in self._tables if table.relation}
        tokens: list[Token] = []
        for chain in _dotted_chains(sql_tokens(self.node.code.compiled if self.node.code else "")):
            parts = [unquote(token.key).casefold() for token in chain[::2]]
            if parts[-1] in ids and (len(parts) > 2 or (len(parts) == 2 and parts[0] in schemas)):
                tokens.append(Token(ids[parts[-1]], "".join(token.text for token in chain)))
            else:
                tokens += chain
        return tokens

    def compiles_like(self, other: "Template") -> bool:
        """Tells whether two templates compile to the same thing.

        For SQL that cannot be traced: the same tokens, and the same branches for other runs.
        """
        keys = [token.key for token in self.compiled()]
        is_sql = bool(keys and self.node.code and self.node.code.language == "sql")
        return is_sql and keys == [token.key for token in other.compiled()] and self.branches == other.branches

    def branch_vocabulary(self) -> set[str]:
        """The tokens that its run-dependent branches can write."""
        vocabulary = set(_spelt_out(self.branches))
        vocabulary |= {table.id for table in self._tables if table.name.casefold() in vocabulary}
        if "this" in vocabulary:
            vocabulary.add(self.node.id)
        if any("{{" in key and not _PLAIN_REFERENCE.fullmatch(key) for key in self.branches):
            vocabulary.update(self.macro_keys, _spelt_out(list(filter(has_jinja, self.keys))), [self.node.id])
        return vocabulary


def without_run_noise(old: Template, new: Template) -> tuple[str, str] | None:
    """Both sides' compiled SQL, made to agree where only the run made them differ. None if it made no difference."""
    if not (old.depends_on_run or new.depends_on_run):
        return None
    old_tokens, new_tokens = old.compiled(), new.compiled()
    if max(len(old_tokens), len(new_tokens), len(old.keys), len(new.keys)) > MAX_TOKENS:
        return None
    judge = _Judge(old, new)
    old_keys, new_keys = [token.key for token in old_tokens], [token.key for token in new_tokens]
    noise = list(judge.noise(old_keys, new_keys))
    for was, now in reversed(noise):
        shorter = min(old_tokens[was], new_tokens[now], key=len)
        old_tokens[was] = new_tokens[now] = shorter
    return (_text(old_tokens), _text(new_tokens)) if noise else None


class _Judge:
    def __init__(self, old: Template, new: Template) -> None:
        hunks = list(_hunks(old.keys, new.keys))
        removed = [key for was, _ in hunks for key in old.keys[was]]
        added = [key for _, now in hunks for key in new.keys[now]]
        self._removed, self._added = set(_spelt_out(removed)), set(_spelt_out(added))
        self._jinja_edited = any(has_jinja(key) and not _PLAIN_REFERENCE.fullmatch(key) for key in removed + added)
        self._written = {*_spelt_out(old.keys), *_spelt_out(new.keys)}
        self._vocabulary = old.branch_vocabulary() | new.branch_vocabulary()

    def noise(self, old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
        for was, now in _hunks(old, new):
            if self._is_noise(old[was], new[now]):
                yield was, now
                continue
            # An edit right beside a value of the run falls in the same stretch.
            before, after = self._values_of_run(old, was), self._values_of_run(new, now)
            if len(before) == len(after):
                yield from zip(before, after, strict=True)

    def _values_of_run(self, keys: list[str], stretch: slice) -> list[slice]:
        return [slice(at, at + 1) for at in range(stretch.start, stretch.stop) if self._is_value_of_run(keys[at])]

    def _is_noise(self, was: list[str], now: list[str]) -> bool:
        if self._removed.issuperset(was) and self._added.issuperset(now):
            return False
        return all(key in self._vocabulary or self._is_value_of_run(key) for key in was + now)

    def _is_value_of_run(self, key: str) -> bool:
        return key not in self._written and bool((_TIME_OR_UUID if self._jinja_edited else _LITERAL).fullmatch(key))


def _branches(keys: list[str], condition: re.Pattern[str]) -> list[str]:
    """The keys of every {% if %} block whose condition matches, with its else."""
    found = []
    inside: list[bool] = []
    for key in keys:
        statement = match[1] if (match := _STATEMENT.match(key)) else ""
        if statement == "if":
            inside.append(bool(inside and inside[-1]))
        if inside and statement in ("if", "elif") and condition.search(key):
            inside[-1] = True
        if inside and inside[-1]:
            found.append(key)
        if inside and statement == "endif":
            inside.pop()
    return found


def _spelt_out(keys: list[str]) -> Iterator[str]:
    """Lists the keys of a template.

    With the words and strings inside Jinja tags, which a macro may write into the SQL.
    """
    for key in keys:
        yield key
        if has_jinja(key):
            yield from words(key)
            yield from re.findall(r"'[^']*'", key)


def _dotted_chains(tokens: list[Token]) -> Iterator[list[Token]]:
    chain: list[Token] = []
    for token in tokens:
        if chain and "." not in (token.key, chain[-1].key):
            yield chain
            chain = []
        chain.append(token)
    if chain:
        yield chain


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _EXACT_DIFF_TOKENS)
    return ((slice(a, b), slice(c, d)) for action, a, b, c, d in matcher.get_opcodes() if action != "equal")


def _text(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)
