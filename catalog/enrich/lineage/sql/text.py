"""Writes a value out, with the expressions of the CTEs that it passed through put in place."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlglot import ErrorLevel, exp

from catalog.enrich.lineage.sql.rules import Rules
from catalog.enrich.lineage.sql.values import Value

LONGEST_PART = 400
"""A longer expression is shown by its name where another uses it, so text cannot double with each CTE."""
LONGEST = 2_000
_OPERATORS = (exp.Binary, exp.Unary, exp.Predicate, exp.AtTimeZone)


def inputs_first(roots: Iterable[Value], inputs: Callable[[Value], Sequence[Value]]) -> Iterator[Value]:
    """Orders values for writing out. Each value once, after its inputs, without recursion."""
    seen: set[Value] = set()
    stack = [(root, False) for root in roots]
    while stack:
        value, is_ready = stack.pop()
        if is_ready:
            yield value
        elif value not in seen:
            seen.add(value)
            stack.append((value, True))
            stack.extend((part, False) for part in inputs(value))


def parts_and_rows(value: Value) -> Sequence[Value]:
    return [*value.parts, value.rows] if value.rows else value.parts


class Writer:
    """Changes the syntax tree as it goes, so it comes last."""

    def __init__(self, rules: Rules) -> None:
        self._dialect = rules.dialect
        self._generator = rules.dialect.generator(comments=False, unsupported_level=ErrorLevel.IGNORE)

    def expressions(self, values: Sequence[Value]) -> list[str]:
        texts: dict[Value, str] = {}
        for value in inputs_first(values, lambda value: value.parts):
            parts = [texts[part] for part in value.parts]
            if value.node:
                text = self.filled(value, self._readable(value, parts))
            elif value.copies and not parts and not value.form[0].isidentifier():
                text = f"{self._dialect.IDENTIFIER_START}{value.form[0]}{self._dialect.IDENTIFIER_END}"
            else:
                before, between, after = value.form
                text = before + between.join(dict.fromkeys(parts) if between == " UNION " else parts) + after
            texts[value] = text if len(text) <= LONGEST else f"{text[:LONGEST]}…"
        return [texts[value] for value in values]

    def _readable(self, value: Value, texts: list[str]) -> list[str]:
        tables = [slot.table if isinstance(slot, exp.Column) else "" for slot in value.slots]
        spellings = Counter(text for text, _ in set(zip(texts, tables, strict=True)))
        result = []
        for slot, part, text, table in zip(value.slots, value.parts, texts, tables, strict=True):
            if len(text) > LONGEST_PART and isinstance(slot, exp.Column):
                result.append(slot.name)
            elif table and spellings[text] > 1 and not part.parts:
                result.append(f"{table}.{text}")
            else:
                result.append(f"({text})" if _needs_parentheses(part, text, slot.parent) else text)
        return result

    def filled(self, value: Value, texts: Sequence[str]) -> str:
        """Writes a value's own expression, with these texts for its parts."""
        assert value.node
        # The stand-ins are columns, because that is what generators expect to find there.
        for slot, text in zip(value.slots, texts, strict=True):
            slot.replace(exp.Column(this=exp.Var(this=text)))
        return self._generator.generate(value.node, copy=False)


def _needs_parentheses(part: Value, text: str, parent: exp.Expr | None) -> bool:
    if " UNION " in part.form and " UNION " in text:
        return True
    is_operand = isinstance(parent, (*_OPERATORS, exp.Bracket)) and not isinstance(parent, exp.Paren)
    return is_operand and isinstance(part.node, _OPERATORS)
