"""Rewrites, before parsing, the syntax of which sqlglot's parser would lose a part."""

from collections.abc import Iterator
from operator import attrgetter

from sqlglot.tokenizer_core import Token, TokenType

from catalog.enrich.lineage.sql.pipes import without_pipes
from catalog.enrich.lineage.sql.rules import AS_WRITTEN, Rules

_TEXTS = (TokenType.STRING, TokenType.RAW_STRING)
_OPENS_TEXT = {(TokenType.L_PAREN, text) for text in _TEXTS}


def prepared(tokens: list[Token], rules: Rules) -> list[Token]:
    if rules.has_identifier_clause:
        tokens = list(_with_identifiers_spelt(tokens, rules))
    if rules.units_by_value:
        tokens = _with_units_kept(tokens, rules)
    return without_pipes(tokens, rules) if TokenType.PIPE_GT in map(attrgetter("token_type"), tokens) else tokens


def _with_identifiers_spelt(tokens: list[Token], rules: Rules) -> Iterator[Token]:
    """Puts the name in place of `identifier('a.b')`, and of Snowflake's `table('a.b')`."""
    resume = 0
    for at, token in enumerate(tokens):
        if at < resume:
            continue
        is_clause = token.token_type == TokenType.TABLE or token.text.lower() == "identifier"
        if is_clause and _types(tokens, at + 1, 2) in _OPENS_TEXT:
            end = at + 2
            while end < len(tokens) and tokens[end].token_type in (*_TEXTS, TokenType.DPIPE):
                end += 1
            if _types(tokens, end, 1) == (TokenType.R_PAREN,):
                name = "".join(part.text for part in tokens[at + 2 : end] if part.token_type in _TEXTS)
                yield from rules.tokens(name, token.line)
                resume = end + 1
                continue
        yield token


def _with_units_kept(tokens: list[Token], rules: Rules) -> list[Token]:
    """In `date_trunc(month, day)`, sqlglot reads `month` as `'month'`, unless the function is unknown to it."""
    result, opening = list(tokens), TokenType.L_PAREN
    for at in [at for at, following in enumerate(tokens[1:-1]) if following.token_type is opening]:
        token = tokens[at]
        if token.text.lower() in rules.units_by_value and _has_no_text_argument(tokens, at + 2):
            (result[at],) = rules.tokens(token.text + AS_WRITTEN, token.line)
    return result


def _has_no_text_argument(tokens: list[Token], start: int) -> bool:
    depth = 0
    for at in range(start, len(tokens)):
        type_ = tokens[at].token_type
        depth += (type_ == TokenType.L_PAREN) - (type_ == TokenType.R_PAREN)
        if depth < 0:
            return True
        if depth == 0 and type_ in _TEXTS and (at == start or tokens[at - 1].token_type == TokenType.COMMA):
            break
    return False


def _types(tokens: list[Token], start: int, count: int) -> tuple[TokenType, ...]:
    return tuple(token.token_type for token in tokens[start : start + count])
