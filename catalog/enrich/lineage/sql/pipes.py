"""Turns pipe syntax into nested selects, one for each operator.

sqlglot folds several operators into one select, which loses select lists, and it lacks SET, DROP and RENAME.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from catalog.enrich.lineage.sql.rules import Rules

PIPED = "__piped"
"""The alias of a step whose tables keep their names in the next one."""

Item: TypeAlias = "Token | list[Item]"
"""A token, or brackets with all that they hold."""
_OPENERS = (TokenType.L_PAREN, TokenType.L_BRACKET)
_CLOSERS = (TokenType.R_PAREN, TokenType.R_BRACKET)
_SET_OPERATORS = {"UNION", "INTERSECT", "EXCEPT", "MINUS"}
_DIRECTIONS = {"ASC", "DESC"}
_GROUPINGS = {"ROLLUP", "CUBE", "GROUPING SETS"}


def without_pipes(tokens: list[Token], rules: Rules) -> list[Token]:
    stack: list[list[Item]] = [[]]
    for token in tokens:
        if token.token_type in _OPENERS:
            stack.append([token])
        elif token.token_type in _CLOSERS and len(stack) > 1:
            opener, *inside = stack.pop()
            stack[-1].append([opener, *_query(inside, rules), token])
        else:
            stack[-1].append(token)
    statements = _split([item for level in stack for item in level], ";")
    return [token for one in statements for token in (*_flat(_query(one, rules)), *rules.tokens(";", 0))]


def _query(items: list[Item], rules: Rules) -> list[Item]:
    head, *operators = _split(items, "|>")
    if not operators or not all(_word(operator[0])[:1].isalpha() for operator in operators if operator):
        return items
    start = _after_ctes(head)
    pipe = _Pipe(head[start:], rules)
    for operator in operators:
        pipe.add(operator)
    return [*head[:start], *pipe.query]


def _after_ctes(head: list[Item]) -> int:
    """Finds where the first query starts. The CTEs before it serve every operator."""
    if not head or _word(head[0]) != "WITH":
        return 0
    ends = (at + 2 for at, item in enumerate(head[:-2]) if _word(item) == "AS" and isinstance(head[at + 1], list))
    return next((end for end in ends if _word(head[end]) != ","), 0)


class _Pipe:
    def __init__(self, head: list[Item], rules: Rules) -> None:
        self._rules, self._line = rules, 0
        self._keeps_tables = bool(head) and _word(head[0]) in ("FROM", "TABLE")
        self.query = self._sql("SELECT * FROM", head[1:]) if self._keeps_tables else head

    def add(self, operator: list[Item]) -> None:
        first, *rest = operator or [[]]
        self._line = first.line if isinstance(first, Token) else self._line
        words = [_word(item) for item in operator]
        match _word(first):
            case "SELECT":
                end = _position(rest, lambda word: word == "WINDOW")
                self._step(rest[:end], rest[end:], keeps_tables=False)
            case "EXTEND" | "WINDOW":
                end = _position(rest, lambda word: word == "WINDOW")
                self._step(self._sql("*,", rest[:end]), rest[end:])
            case "SET":
                pairs = [self._sql(item[2:], "AS", item[:1]) for item in _split(rest, ",")]
                for some in [[pair] for pair in pairs] if self._rules.lateral_aliases else [pairs]:
                    self._step(self._sql("* REPLACE (", self._listed(some), ")"))
            case "DROP":
                self._step(self._sql("* EXCEPT (", rest, ")"))
            case "RENAME":
                pairs = [self._sql(item[:1], "AS", item[-1:]) for item in _split(rest, ",")]
                self._step(self._sql("* RENAME (", self._listed(pairs), ")"))
            case "AS":
                self.query, self._keeps_tables = self._sql("SELECT * FROM (", self.query, ")", operator), True
            case "DISTINCT":
                self._step(self._sql("DISTINCT *"), rest)
            case "AGGREGATE":
                self._aggregate(rest)
            case "WHERE" | "ORDER BY" | "LIMIT" | "OFFSET" | "TABLESAMPLE" | "PIVOT" | "UNPIVOT" | "MATCH_RECOGNIZE":
                self._step(self._sql("*"), operator)
            case _ if "JOIN" in words:
                self._step(self._sql("*"), operator)
            case _ if _SET_OPERATORS.intersection(words):
                self._set_operation(operator)
            case _:
                raise ParseError.new("An unknown pipe operator", line=self._line)

    def _step(self, columns: list[Item], clauses: Sequence[Item] = (), keeps_tables: bool = True) -> None:
        alias = PIPED if self._keeps_tables else f"{PIPED}_anew"
        self.query = self._sql("SELECT", columns, "FROM (", self.query, f") AS {alias}", clauses)
        self._keeps_tables = keeps_tables

    def _aggregate(self, items: list[Item]) -> None:
        at = _position(items, lambda word: word in ("GROUP BY", "GROUP"))
        sorts_keys = at < len(items) and _word(items[at]) == "GROUP"  # GROUP AND ORDER BY
        keys = self._keys(items[at + (3 if sorts_keys else 1) :])
        columns, sorts = [], []
        for number, column in enumerate([*keys, *filter(None, _split(items[:at], ","))], 1):
            end = _position(column, _DIRECTIONS.__contains__)
            columns.append(column[:end])
            if column[end:] or (sorts_keys and number <= len(keys)):
                sorts.append(self._sql(str(number), column[end:]))
        clauses = self._sql("GROUP BY " + ", ".join(str(n + 1) for n in range(len(keys))) if keys else "")
        clauses += self._sql("ORDER BY", self._listed(sorts)) if sorts else []
        self._step(self._listed(columns), clauses, keeps_tables=False)

    def _keys(self, items: list[Item], is_nested: bool = False) -> list[list[Item]]:
        """Lists the keys of a GROUP BY, each once, with those of ROLLUP and its kin."""
        keys: list[list[Item]] = []
        for key in filter(None, _split(items, ",")):
            if isinstance(key[-1], list) and (_word(key[0]) in _GROUPINGS or (is_nested and len(key) == 1)):
                keys += self._keys(key[-1][1:-1], is_nested=True)
            elif len(key) == 1 and _word(key[0]).isdecimal():
                raise ParseError.new("A key given by its position", line=self._line)
            else:
                keys.append(key)
        return list({tuple(token.text.casefold() for token in _flat(key)): key for key in keys}.values())

    def _set_operation(self, operator: list[Item]) -> None:
        first, *others = _split(operator, ",")
        branches = [item for branch in (first[-1:], *others) for item in (*first[:-1], *branch)]
        self._step(self._sql("*"), branches, keeps_tables=False)

    def _listed(self, items: Sequence[list[Item]]) -> list[Item]:
        return self._sql(*(part for item in items for part in (",", item)))[1:]

    def _sql(self, *parts: str | Sequence[Item]) -> list[Item]:
        return [i for part in parts for i in (self._rules.tokens(part, self._line) if isinstance(part, str) else part)]


def _word(item: Item) -> str:
    is_word = isinstance(item, Token) and not item.token_type.name.endswith(("STRING", "IDENTIFIER"))
    return item.text.upper() if is_word and isinstance(item, Token) else ""


def _position(items: list[Item], fits: Callable[[str], bool]) -> int:
    return next((at for at, item in enumerate(items) if fits(_word(item))), len(items))


def _split(items: list[Item], separator: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if _word(item) == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def _flat(items: Sequence[Item]) -> Iterator[Token]:
    for item in items:
        if isinstance(item, Token):
            yield item
        else:
            yield from _flat(item)
