"""Takes out of two compilations of a model the differences that only their runs made.

Production compiles the incremental branch and CI does not; each has its own `run_started_at` and target. A stretch
that differs is put down to the run only if a branch or value that depends on the run can have written all of it, and
neither the author's edit nor a `var` can. Any other difference stays, so doubt ends in a reported change.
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
OF_THE_RUN = re.compile(
    r"\b(is_incremental|should_full_refresh|target|flags|env_var|run_started_at|invocation_id|modules|dbt_version)\b"
)
VARIABLE = re.compile(r"\bvar\s*\(")
_OF_THE_PLACE = re.compile(
    r"\b(run_query|load_result|load_relation|adapter \. get_\w+)\b|\. (schema|database)\b|^'.*\{\{ (this|ref|source)\b"
)
"""What asks the run's own warehouse, or spells out its schema."""
_VARIABLE_NAME = re.compile(r"\bvar \( '([^']+)'")
_WRITTEN_VARIABLE = re.compile(r"\{\{ var \( '([^']+)'[^()]*\) \}\}")
_SET = re.compile(r"\{% set (\w+)")
_STATEMENT = re.compile(r"\{% (if|elif|endif)\b")
_PLAIN_REFERENCE = re.compile(r"\{\{ (?:this|(?:ref|source) \([^()]*\)) \}\}")
_LITERAL = re.compile(r"'.*'|\d+", re.DOTALL)
_TIME_OR_UUID = re.compile(r"'.*(\d{4}-\d\d-\d\d|[0-9a-f]{8}-[0-9a-f]{4}-).*'")
_INSTANT_OR_UUID = re.compile(r"'.*(:\d\d\.\d{6}|[0-9a-f]{8}-[0-9a-f]{4}-).*'")


class Template:
    """A model's source, followed by that of the macros it reaches."""

    def __init__(self, catalog: Catalog, node: Node) -> None:
        self.node = node
        self.macro_keys = [
            key for id_ in catalog.macros_reached(node.macros) for key in template_keys(catalog.macro_sources[id_].sql)
        ]
        self.keys = [*template_keys(node.code.source if node.code else ""), *self.macro_keys]
        tags = list(filter(has_jinja, self.keys))
        self.depends_on_run = any(OF_THE_RUN.search(tag) or _OF_THE_PLACE.search(tag) for tag in tags)
        self.reads_variables = any(map(VARIABLE.search, tags))
        self.takes_values = self.reads_variables or self.depends_on_run
        self.variables = {name for tag in tags for name in _VARIABLE_NAME.findall(tag)}
        self.branches = _branches(self.keys, OF_THE_RUN)
        self.variable_branches = _branches(_branches(self.keys, OF_THE_RUN, inside=False), VARIABLE)
        self.all_branches = [*self.branches, *self.variable_branches]
        self.incremental_branches = _branches(self.keys, re.compile(r"\bis_incremental\b"))
        self._tables = [node, *(catalog.nodes[id_] for id_ in node.parents)]

    @property
    def variables_written(self) -> set[str]:
        """The `vars` whose values stand in the SQL as they are, whichever branch is taken."""
        own = self.keys[: len(self.keys) - len(self.macro_keys)]
        always = _branches(own, re.compile(""), inside=False)
        return {name for key in always for name in _WRITTEN_VARIABLE.findall(key)}

    def writers_of(self, keys: list[str], at: int) -> list[str]:
        """Lists the tags that can have written one token of the compiled SQL, going by the tokens around it.

        With them come the `set` statements of the names that they use.
        """

        def fits(position: int, key: str) -> bool:
            return not 0 <= position < len(self.keys) or has_jinja(self.keys[position]) or self.keys[position] == key

        before, after = keys[at - 1] if at else "", keys[at + 1] if at + 1 < len(keys) else ""
        tags = [
            key
            for position, key in enumerate(self.keys)
            if "{{" in key and (key[0] != "'" or keys[at][0] == "'")
            if fits(position - 1, before) and (not after or fits(position + 1, after))
        ]
        names = words(" ".join(tags))
        return tags + [key for key in self.keys if (found := _SET.match(key)) and found[1].casefold() in names]

    def keys_of(self, sql: str) -> list[str]:
        return [token.key for token in self.compiled(sql)]

    def compiled(self, sql: str = "") -> list[Token]:
        """Splits the compiled SQL into tokens. A table's whole name is one token, the same in every schema."""
        ids = {table.relation.name.casefold(): table.id for table in self._tables if table.relation}
        schemas = {table.relation.schema.casefold() for table in self._tables if table.relation}
        tokens: list[Token] = []
        for chain in _dotted_chains(sql_tokens(sql or (self.node.code.compiled if self.node.code else ""))):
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
        return is_sql and keys == [token.key for token in other.compiled()] and self.all_branches == other.all_branches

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
        self._template = new
        self._reads_variables = old.reads_variables or new.reads_variables
        self._of_variables = set(_spelt_out(old.variable_branches + new.variable_branches))

    def noise(self, old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
        for was, now in _hunks(old, new):
            if self._is_noise(old, was, new, now):
                yield was, now
                continue
            # An edit right beside a value of the run falls in the same stretch.
            before, after = self._values_of_run(old, was), self._values_of_run(new, now)
            if len(before) == len(after):
                yield from zip(before, after, strict=True)

    def _values_of_run(self, keys: list[str], stretch: slice) -> list[slice]:
        return [slice(at, at + 1) for at in range(stretch.start, stretch.stop) if self._is_value_of_run(keys, at)]

    def _is_noise(self, old: list[str], was: slice, new: list[str], now: slice) -> bool:
        if self._removed.issuperset(old[was]) and self._added.issuperset(new[now]):
            return False
        if self._of_variables.issuperset(old[was] + new[now]):
            return False
        # A branch is there whole or not at all, so a value inside it needs no other explanation.
        is_branch = not (old[was] and new[now]) and any(
            key in self._vocabulary for key in old[was] + new[now] if key.isalpha()
        )
        return all(
            keys[at] in self._vocabulary or self._is_value_of_run(keys, at) or (is_branch and self._is_value(keys[at]))
            for keys, stretch in ((old, was), (new, now))
            for at in range(stretch.start, stretch.stop)
        )

    def _is_value(self, key: str) -> bool:
        return key not in self._written and bool((_TIME_OR_UUID if self._jinja_edited else _LITERAL).fullmatch(key))

    def _is_value_of_run(self, keys: list[str], at: int) -> bool:
        if not self._is_value(keys[at]):
            return False
        if not self._reads_variables or _INSTANT_OR_UUID.fullmatch(keys[at]):
            return True
        writers = self._template.writers_of(keys, at)
        return any(map(OF_THE_RUN.search, writers)) and not any(map(VARIABLE.search, writers))


def _branches(keys: list[str], condition: re.Pattern[str], *, inside: bool = True) -> list[str]:
    """Gives the keys of every {% if %} block whose condition matches, with its else. Or all the other keys."""
    found = []
    blocks: list[bool] = []
    for key in keys:
        statement = match[1] if (match := _STATEMENT.match(key)) else ""
        if statement == "if":
            blocks.append(bool(blocks and blocks[-1]))
        if blocks and statement in ("if", "elif") and condition.search(key):
            blocks[-1] = True
        if bool(blocks and blocks[-1]) == inside:
            found.append(key)
        if blocks and statement == "endif":
            blocks.pop()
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
