"""Gives the value of an expression: which columns it reads, and whether it changes them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from catalog.enrich.lineage.sql import stars, syntax
from catalog.enrich.lineage.sql.fields import carried_fields
from catalog.enrich.lineage.sql.rules import DATE_PARTS
from catalog.enrich.lineage.sql.scope import Scope
from catalog.enrich.lineage.sql.values import (
    NOTHING,
    ROWS,
    UNKNOWN_NAME,
    UNSUPPORTED,
    Named,
    Relation,
    Value,
    clause,
    derive,
    marker,
    member,
    refs_of,
)

_COUNTED = frozenset({(ROWS, "")})
_MAKES_ROWS = (exp.Explode, exp.Inline, exp.Unnest, exp.ExplodingGenerateSeries)
_Handler = Callable[[Any, Scope], Value | None]


def evaluate(node: exp.Expr, scope: Scope) -> Value:
    while isinstance(node, exp.Paren | exp.Alias):
        node = node.this
    handler = _TRAITS[type(node)][0]
    return (handler and handler(node, scope)) or _compound(node, scope)


def _compound(root: exp.Expr, scope: Scope) -> Value:
    """Walks without recursion, because generated SQL chains thousands of operators."""
    slots: list[exp.Expr] = []
    parts: list[Value] = []
    counts = makes_rows = False
    stack = [root]
    while stack:
        node = stack.pop()
        handler, is_counting, is_making_rows = _TRAITS[type(node)]
        if handler and node is not root and (value := handler(node, scope)):
            slots.append(node)
            parts.append(value)
            continue
        counts |= is_counting
        makes_rows |= is_making_rows
        stack.extend(node.iter_expressions(reverse=True))
    refs = refs_of(parts)
    value = Value(NOTHING, refs | _COUNTED if counts else refs, parts, node=root, slots=slots)
    if len(parts) == 1 and _uncast(root) is slots[0]:
        value.copies, value.derived = parts[0].copies, parts[0].derived
    if any(part.fields for part in parts):
        value.fields = carried_fields(root, slots, parts)
    value.is_map = isinstance(root, exp.Map | exp.VarMap | exp.MapFromEntries)
    if makes_rows:
        scope.shapers.append(value)
    return value


def _uncast(node: exp.Expr) -> exp.Expr:
    """Takes the casts off an expression.

    A cast with a format or a style writes a new value, as `convert(varchar(7), day, 120)` does.
    """
    while isinstance(node, exp.Cast | exp.Paren | exp.Convert) and not any(map(node.args.get, ("format", "style"))):
        node = node.expression if isinstance(node, exp.Convert) else node.this
    return node


def _column(node: exp.Column, scope: Scope) -> Value | None:
    this = node.this
    if isinstance(this, exp.Star):
        return _star(node, scope)
    if isinstance(this, exp.Parameter):
        source = scope.source(node.table)
        return _nth(source.relation, this.name) if source else None
    if node.args.get("table"):
        return scope.resolve([node.args[key] for key in ("catalog", "db", "table", "this") if node.args.get(key)])
    if node.arg_key == "field" and (cte := scope.ctes.get(node.name.casefold())):
        return _selected(cte(), is_struct=False)  # ClickHouse's `x in some_cte`.
    call = node.parent
    if isinstance(call, exp.Anonymous) and syntax.is_date_part(node, call):
        return None
    if scope.prefers_alias and not scope.context.rules.global_aliases and _is_aggregated(node):
        return replace(scope, prefers_alias=False).resolve([this])
    return scope.resolve([this])


def _is_aggregated(node: exp.Expr) -> bool:
    call = node.parent
    while call and not isinstance(call, exp.Select) and not syntax.is_aggregate(call):
        call = call.parent
    return call is not None and not isinstance(call, exp.Select)


def _unit(node: exp.Var, scope: Scope) -> Value | None:
    """Reads a function's unit of time. sqlglot takes the column in `date_trunc(grain, day)` for a unit of time."""
    is_known_unit = (
        node.name.lower() in DATE_PARTS or node.name.upper() in scope.context.rules.dialect.DATE_PART_MAPPING
    )
    if node.arg_key != "unit" or is_known_unit or not scope.column(node.name):
        return None
    return scope.resolve([node])


def _star(node: exp.Expr, scope: Scope) -> Value | None:
    if isinstance(node.parent, exp.Count) and not isinstance(node, exp.Columns):
        return Value(form=("*", "", ""))
    relation = stars.expand(node, scope, evaluate)
    value = derive(relation.values)
    value.fields = relation.columns
    return value


def _nth(relation: Relation, number: str) -> Value | None:
    if not number.isdecimal():
        return None
    if relation.rest or not relation.is_exact or not 0 < int(number) <= len(relation.columns):
        return relation.rest or marker(UNSUPPORTED, "a column given by its position")
    return relation.columns[int(number) - 1][1]


def _positional(node: exp.Expr, scope: Scope) -> Value | None:
    return _nth(scope.everything(), node.name)


def _dot(node: exp.Dot, scope: Scope) -> Value | None:
    left, right = node.this, node.expression
    if isinstance(right, exp.Star):
        return _star(node, scope)
    if isinstance(right, exp.Identifier):
        return None if syntax.dotted_names(node) else member(evaluate(left, scope), right.name)
    names = syntax.dotted_names(left)
    if not names:
        syntax.restore_columns(left)
    elif _is_known(names, scope):  # DuckDB's `name.lower()` looks like a function in a schema.
        return derive([scope.resolve(names), evaluate(right, scope)], between=".")
    elif scope.context.rules.names_like_duckdb and not scope.is_whole:
        return derive([marker(UNKNOWN_NAME, names[-1].name, names[-1].name), evaluate(right, scope)], between=".")
    return None


def _is_known(names: Sequence[exp.Expr], scope: Scope) -> bool:
    name = names[0].name
    return bool(scope.column(name) or name.casefold() in scope.aliases or (len(names) > 1 and scope.source(name)))


def _subquery(node: exp.Expr, scope: Scope) -> Value:
    return _selected(scope.context.query(node, scope), is_struct=node.unnest().args.get("kind") == "STRUCT")


def _selected(relation: Relation, is_struct: bool) -> Value:
    values = relation.values
    value = derive(values, "(SELECT ", ", ", " …)")
    value.rows = relation.rows
    value.fields = relation.columns if is_struct or len(values) > 1 else values[0].fields if values else None
    return value


def _exists(node: exp.Exists, scope: Scope) -> Value | None:
    if not isinstance(node.this, exp.Query):
        return None
    rows = scope.context.query(node.this, scope).rows
    return Value(derived=_COUNTED, form=("EXISTS(…)", "", ""), rows=rows)


def _lambda(node: exp.Lambda, scope: Scope) -> Value:
    if scope.context.rules.arrow_is_json and syntax.is_json_arrow(node):
        return derive([scope.resolve(node.expressions), evaluate(node.this, scope)], between=" -> ")
    return _compound(node, _with_parameters(scope, node.expressions))


def _comprehension(node: exp.Comprehension, scope: Scope) -> Value:
    variables = [v for v in (node.expression, node.args.get("position")) if isinstance(v, exp.Expr)]
    inner = _with_parameters(scope, variables)
    slots = [node.args[key] for key in ("this", "iterator", "condition") if node.args.get(key)]
    parts = [evaluate(slot, scope if slot.arg_key == "iterator" else inner) for slot in slots]
    return Value(NOTHING, refs_of(parts), parts, node=node, slots=slots)


def _with_parameters(scope: Scope, parameters: Sequence[exp.Expr]) -> Scope:
    names = {parameter.name.casefold(): Value(form=(parameter.name, "", "")) for parameter in parameters}
    return replace(scope, merged=scope.merged | names)


def _tuple(node: exp.Tuple, scope: Scope) -> Value | None:
    """Reads a tuple. In an array, it is a struct whose fields the first element names."""
    return _struct(node, scope) if isinstance(node.parent, exp.Array) else None


def _struct(node: exp.Struct | exp.Tuple, scope: Scope) -> Value:
    fields: list[Named] = []
    slots, parts = [], []
    for item in node.expressions:
        slot = item.expression if isinstance(item, exp.PropertyEQ) else item.unalias()
        part = evaluate(slot, scope)
        slots.append(slot)
        parts.append(part)
        if isinstance(item, exp.PropertyEQ) and not isinstance(item.this, exp.Identifier | exp.Literal):
            slots.append(item.this)
            parts.append(evaluate(item.this, scope))
        if stars.is_star(slot):
            fields += part.fields or ()
        else:
            fields.append((item.this.name if isinstance(item, exp.PropertyEQ) else item.alias_or_name, part))
    return Value(NOTHING, refs_of(parts), parts, node=node, slots=slots, fields=fields)


def _window(node: exp.Window, scope: Scope) -> None:
    """Writes a named window out in place, so that its keys are read and shown."""
    for _ in scope.windows:
        definition = scope.windows.get(node.alias.casefold())
        if definition is None:
            break
        definition = definition.copy()
        node.set("alias", definition.args.get("alias"))
        for key in ("partition_by", "order", "spec"):
            node.set(key, node.args.get(key) or definition.args.get(key))


def _variant_path(node: exp.JSONExtract, scope: Scope) -> Value | None:
    """Keeps `payload:device.os` as it was written, which sqlglot would turn into a function call."""
    path = node.expression
    if not node.args.get("variant_extract") or not isinstance(path, exp.JSONPath):
        return None
    text = "".join(
        f".{step.name}" if isinstance(step, exp.JSONPathKey) else f"[{step.this}]" for step in path.expressions[1:]
    )
    return derive([evaluate(node.this, scope)], after=f":{text.removeprefix('.')}")


def _inline_alias(node: exp.Alias, scope: Scope) -> Value | None:
    if not scope.context.rules.global_aliases:
        return None
    value = scope.aliases[node.alias.casefold()] = evaluate(node.this, scope)
    return value


def _computed_name(node: exp.Expr, scope: Scope) -> Value | None:
    if isinstance(node, exp.Anonymous) and not (
        scope.context.rules.has_identifier_clause and node.name.lower() == "identifier"
    ):
        return None
    return marker(UNSUPPORTED, "a column whose name is computed")


def condition(node: exp.Expr, scope: Scope, label: str) -> Value:
    return clause("filter", [evaluate(node, scope)], label)


_HANDLERS: dict[str, _Handler] = {
    "Column": _column, "Star": _star, "Columns": _star, "Dot": _dot, "Query": _subquery, "Exists": _exists,
    "Lambda": _lambda, "Comprehension": _comprehension, "Struct": _struct, "Window": _window,
    "JSONExtract": _variant_path, "Alias": _inline_alias, "PositionalColumn": _positional, "Parameter": _positional,
    "DynamicIdentifier": _computed_name, "Anonymous": _computed_name, "Var": _unit, "Tuple": _tuple,
    "Table": lambda _node, _scope: marker(UNSUPPORTED, "a function that takes a table"),
}  # fmt: skip


class _Traits(dict[type, tuple[_Handler | None, bool, bool]]):
    """For each class of node: its handler, whether it counts rows, and whether it makes them."""

    def __missing__(self, type_: type) -> tuple[_Handler | None, bool, bool]:
        # By name, because older releases of sqlglot lack some of the classes.
        handler = next((_HANDLERS[base.__name__] for base in type_.__mro__ if base.__name__ in _HANDLERS), None)
        self[type_] = handler, issubclass(type_, exp.AggFunc | exp.Window), issubclass(type_, _MAKES_ROWS)
        return self[type_]


_TRAITS = _Traits()
