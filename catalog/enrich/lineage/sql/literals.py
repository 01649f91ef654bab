"""Hides what reached the compiled SQL from `var`, `env_var` or a query, any of which may be a secret."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from catalog.enrich.lineage.jobs import Job
from catalog.enrich.lineage.sql.rules import BUILT_IN_NAMES, rules_for
from catalog.model.lineage import HIDDEN_VALUE

_NUMBER_MASK = "918273645"
"""Stands for a hidden number until the text is written, because the parser computes with some numbers."""
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"'([^'\n]*)'")
_GIVES_OUTSIDE_VALUES = ("var", "env_var", "run_query", "statement", "load_result")
_STRINGS = frozenset(type_ for type_ in TokenType if type_.name.endswith("STRING"))
_NAMES = frozenset({TokenType.VAR, TokenType.IDENTIFIER})


def without_literals(sql: str, dialect: str) -> str:
    """Gives SQL without its texts, numbers and comments. Empty if they cannot be told from the rest."""
    try:
        tokens = rules_for(dialect).dialect.tokenize(sql)
    except TokenError:
        return ""
    parts, end = [], 0
    for token in tokens:
        is_literal = token.token_type in _STRINGS or token.token_type == TokenType.NUMBER
        parts += [" " * (token.start > end), f"'{HIDDEN_VALUE}'" if is_literal else sql[token.start : token.end + 1]]
        end = token.end + 1
    return "".join(parts).strip()


@lru_cache(maxsize=256)
def _words_in(text: str) -> frozenset[str]:
    """Most of the texts are macros, which many models share."""
    return frozenset(_WORD.findall(text))


class Secrets:
    """Hides the literals and names that stand neither in the model's source or macros, nor among its columns."""

    def __init__(self, job: Job, sql: str, tokens: Sequence[Token], outputs: Iterable[str]) -> None:
        self._job, self._sql, self._tokens, self._outputs = job, sql, tokens, outputs
        self._public = "\n".join(job.public_texts)
        # If the model uses no variable and runs no query, a number or name that is not in its source came from a loop.
        self._takes_values = any(word in self._public and word in self._words for word in _GIVES_OUTSIDE_VALUES)

    def mask_literals(self) -> bool:
        """Overwrites the token of each literal that is not public, and says whether there was one."""
        has_masked = False
        for token in self._tokens:
            if token.token_type in _STRINGS:
                if not self._is_public(token.text) and not self._is_public(self._sql[token.start : token.end + 1]):
                    token.token_type, token.text, has_masked = TokenType.STRING, HIDDEN_VALUE, True
            elif self._takes_values and token.token_type == TokenType.NUMBER and not self._is_public(token.text):
                token.text, has_masked = _NUMBER_MASK, True
        return has_masked

    def in_expression(self, text: str) -> str:
        text = text.replace(_NUMBER_MASK, HIDDEN_VALUE)
        if not self._takes_values or not self._hidden_words:
            return text
        return _WORD.sub(lambda word: HIDDEN_VALUE if word[0].casefold() in self._hidden_words else word[0], text)

    def in_name(self, name: str) -> str:
        """Hides a name that no parent has, if a `var` or the environment may have written it."""
        return (
            HIDDEN_VALUE
            if self._takes_values and not self._known_words.issuperset(_WORD.findall(name.casefold()))
            else name
        )

    def _is_public(self, text: str) -> bool:
        if text in self._quoted or text in self._words:
            return True
        return self._words.issuperset(_WORD.findall(text)) and text in self._public

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*map(_words_in, self._job.public_texts))

    @cached_property
    def _quoted(self) -> set[str]:
        return set(_QUOTED.findall(self._public))

    @cached_property
    def _known_words(self) -> set[str]:
        names = [*self._words, *self._outputs]
        for table in (*self._job.parents, self._job.this):
            names += [table.title, *table.columns, *(type_ for _, type_ in table.struct_types)]
        return set(_WORD.findall(" ".join(names).casefold())) | BUILT_IN_NAMES

    @cached_property
    def _hidden_words(self) -> set[str]:
        names = " ".join(token.text for token in self._tokens if token.token_type in _NAMES)
        functions = rules_for(self._job.dialect).dialect.parser_class.FUNCTIONS
        unknown = set(_WORD.findall(names.casefold())) - self._known_words
        return {word for word in unknown if word.upper() not in functions}
