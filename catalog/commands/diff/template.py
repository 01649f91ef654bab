"""What a model's Jinja can write: which parts depend on the run, and which on a `var`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from catalog.commands.diff.tokens import Token, sql_tokens, template_keys, words
from catalog.model.catalog import Catalog
from catalog.model.columns import unquote
from catalog.model.nodes import Node
from catalog.support.lexer import has_jinja

OF_THE_RUN = re.compile(
    r"\b(is_incremental|should_full_refresh|target|flags|env_var|run_started_at|invocation_id|modules|dbt_version)\b"
)
INCREMENTAL = re.compile(r"\b(is_incremental|should_full_refresh)\b")
VARIABLE = re.compile(r"\bvar\s*\(")
_CHOICE = re.compile(r"\btarget \. name\b|\bif\b.*\b(target|env_var)\b")
_WRITES_NO_CHOICE = re.compile(r"\{% (if|elif)\b|\{\{ config\b")
_OF_THE_TARGET = re.compile(r"\b(target \. (name|schema|database)|env_var)\b")
_MACRO = re.compile(r"\{% macro (\w+)")
_RUNS_QUERY = re.compile(r"\b(run_query|load_result)\b")
QUERIES_WAREHOUSE = re.compile(rf"{_RUNS_QUERY.pattern}|\badapter \. get_\w+\b")
_READS_SCHEMA = re.compile(
    rf"{QUERIES_WAREHOUSE.pattern}|\bload_relation\b|\. (schema|database)\b|^'.*\{{\{{ (this|ref|source)\b"
)
"""Jinja that queries the warehouse or writes a schema's name, and so gives other SQL on another target."""
_VARIABLE_NAME = re.compile(r"\bvar \( '([^']+)' [,)]")
_COMPUTED_VARIABLE = re.compile(r"\bvar \( (?!'[^']+' [,)])")
_WRITTEN_VARIABLE = re.compile(r"\{\{ var \( '([^']+)'[^()]*\) \}\}")
_SET = re.compile(r"\{% set (\w+)")
_STATEMENT = re.compile(r"\{% (if|elif|endif)\b")
PLAIN_REFERENCE = re.compile(r"\{\{ (?:this|(?:ref|source) \([^()]*\)) \}\}")


class Template:
    """A model's source, followed by that of the macros it reaches."""

    def __init__(self, catalog: Catalog, node: Node) -> None:
        self.node = node
        self.macro_keys = [
            key for id_ in catalog.macros_reached(node.macros) for key in template_keys(catalog.macro_sources[id_].sql)
        ]
        self.keys = [*template_keys(node.code.source if node.code else ""), *self.macro_keys]
        tags = list(filter(has_jinja, self.keys))
        self.depends_on_run = any(OF_THE_RUN.search(tag) or _READS_SCHEMA.search(tag) for tag in tags)
        self.runs_query = any(map(_RUNS_QUERY.search, tags))
        self.reads_variables = any(map(VARIABLE.search, tags))
        self.takes_values = self.reads_variables or self.depends_on_run
        self.variables = variables_in(tags)
        self.computes_variables = any(map(_COMPUTED_VARIABLE.search, tags))
        self.run_condition = _run_condition(tags)
        self.branches = _branches(self.keys, self.run_condition)
        self.choices = [tag for tag in tags if _CHOICE.search(tag) and not _WRITES_NO_CHOICE.match(tag)]
        """Inline conditions on the target, such as `{{ 'limit 1' if target.name == 'ci' }}`."""
        self.variable_branches = _branches(_branches(self.keys, self.run_condition, inside=False), VARIABLE)
        self.all_branches = [*self.branches, *self.variable_branches]
        self.incremental_branches = _branches(self.keys, INCREMENTAL)
        self._tables = [node, *(catalog.nodes[id_] for id_ in node.parents)]

    @property
    def variables_written(self) -> set[str]:
        """The `vars` whose values stand in the SQL as they are, whichever branch is taken."""
        own = self.keys[: len(self.keys) - len(self.macro_keys)]
        always = _branches(own, re.compile(""), inside=False)
        return {name for key in always for name in _WRITTEN_VARIABLE.findall(key)}

    def may_read(self, names: set[str], values: Mapping[str, object]) -> set[str]:
        """Narrows some `vars` to those that it reads. If it computes a name, or one `var` reads another, any may be."""
        is_indirect = self.computes_variables or any(VARIABLE.search(str(values.get(one))) for one in self.variables)
        return names & self.variables or (names if is_indirect else set())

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
        """Tells, without tracing, whether both give the same tokens and have the same branches for other runs."""
        keys = [token.key for token in self.compiled()]
        is_sql = bool(keys and self.node.code and self.node.code.language == "sql")
        return is_sql and keys == [token.key for token in other.compiled()] and self.all_branches == other.all_branches

    def branch_vocabulary(self) -> set[str]:
        """The tokens that its run-dependent branches can write."""
        vocabulary = set(spelt_out([*self.branches, *self.choices]))
        vocabulary |= {table.id for table in self._tables if table.name.casefold() in vocabulary}
        if "this" in vocabulary:
            vocabulary.add(self.node.id)
        if any("{{" in key and not PLAIN_REFERENCE.fullmatch(key) for key in self.branches):
            vocabulary.update(self.macro_keys, spelt_out(list(filter(has_jinja, self.keys))), [self.node.id])
        return vocabulary


def variables_in(tags: Iterable[str]) -> set[str]:
    """Gives the `vars` that tags read by their whole name. The first part of a computed name is no `var`."""
    return {name for tag in tags for name in _VARIABLE_NAME.findall(tag)}


def _run_condition(tags: Iterable[str]) -> re.Pattern[str]:
    """Matches a condition that depends on the run, also by way of a name that is set, or a macro such as `is_ci`."""
    names, macro = set(), ""
    for tag in tags:
        macro = found[1] if (found := _MACRO.match(tag)) else macro
        if _OF_THE_TARGET.search(tag):
            names |= {macro, *_SET.findall(tag)} - {""}
    return re.compile("|".join([OF_THE_RUN.pattern, *(rf"\b{name}\b" for name in sorted(names))]))


def _branches(keys: list[str], condition: re.Pattern[str], *, inside: bool = True) -> list[str]:
    """Gives the keys of each {% if %} block whose condition matches, with its else. `inside=False` gives the rest."""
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


def spelt_out(keys: list[str]) -> Iterator[str]:
    """Lists a template's keys, and the words and strings in its Jinja tags, which a macro may write into the SQL."""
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
