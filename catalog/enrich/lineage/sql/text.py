"""Writes a value out, with the expressions of the CTEs that it passed through put in place."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from sqlglot import ErrorLevel, exp

from catalog.enrich.lineage.jobs import Table
from catalog.enrich.lineage.sql.names import Names
from catalog.enrich.lineage.sql.rules import AS_WRITTEN, Rules
from catalog.enrich.lineage.sql.values import SELF, Value

LONGEST_PART = 400
"""A longer expression is shown by its name where another uses it, so text cannot double with each CTE."""
LONGEST = 2_000
_OPERATORS = (exp.Binary, exp.Unary, exp.Predicate, exp.AtTimeZone)


def inputs_first(roots: Iterable[Value], inputs: Callable[[Value], Sequence[Value]]) -> Iterator[Value]:
    """Gives each value once, after its inputs, without recursion."""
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
    """Writes values as SQL. It changes the syntax tree, so nothing may read the tree afterwards."""

    def __init__(self, rules: Rules) -> None:
        self._dialect = rules.dialect
        self._generator = rules.dialect.generator(comments=False, unsupported_level=ErrorLevel.IGNORE)

    def expressions(self, values: Sequence[Value], parents: Sequence[Table]) -> list[str]:
        """Writes one model's formulas."""
        titles = {SELF: "this", **{table.id: table.title or table.id for table in parents}}
        names = Names()
        texts: dict[Value, str] = {}
        for value in inputs_first(values, lambda value: value.parts):
            parts = [texts[part] for part in value.parts]
            if value.node:
                text = self.filled(value, _readable(value, parts, names))
            elif value.alias:
                text = names.through(value.alias, parts[0])
            elif not parts:
                text = self._leaf(value, names, titles)
            else:
                before, between, after = value.form
                text = before + between.join(names.distinct(parts) if between == " UNION " else parts) + after
            texts[value] = _cut(text, 2 * LONGEST)
        return [_cut(text, LONGEST) for text in names.qualified([texts[value] for value in values])]

    def _leaf(self, value: Value, names: Names, titles: Mapping[str, str]) -> str:
        text = name = "".join(value.form[::2])
        if value.copies and not name.isidentifier():
            text = f"{self._dialect.IDENTIFIER_START}{name}{self._dialect.IDENTIFIER_END}"
        tables = [titles[id_] for id_, column in value.refs if id_ in titles and column == name]
        return names.marked(text, tables[0]) if len(tables) == 1 else text

    def filled(self, value: Value, texts: Sequence[str]) -> str:
        """Writes a value's own expression, with these texts for its parts."""
        assert value.node
        # The stand-ins are columns, because that is what generators expect to find there.
        for slot, text in zip(value.slots, texts, strict=True):
            slot.replace(exp.Column(this=exp.Var(this=text)))
        return self._generator.generate(value.node, copy=False).replace(f"{AS_WRITTEN}(", "(")


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _readable(value: Value, texts: list[str], names: Names) -> list[str]:
    result = []
    for slot, part, text in zip(value.slots, value.parts, texts, strict=True):
        if len(text) > LONGEST_PART and isinstance(slot, exp.Column):
            result.append(names.marked(slot.name, slot.table or _only_table(slot), id(part)))
        else:
            result.append(f"({text})" if _needs_parentheses(part, text, slot.parent) else text)
    return result


def _only_table(column: exp.Column) -> str:
    select = column.parent_select
    from_ = select.args.get("from_") if select and not select.args.get("joins") else None
    return "" if not from_ or from_.this.alias_or_name.startswith("__") else str(from_.this.alias_or_name)


def _needs_parentheses(part: Value, text: str, parent: exp.Expr | None) -> bool:
    while part.alias:
        part = part.parts[0]
    if " UNION " in part.form and " UNION " in text:
        return True
    is_operand = isinstance(parent, (*_OPERATORS, exp.Bracket)) and not isinstance(parent, exp.Paren)
    return is_operand and isinstance(part.node, _OPERATORS)
