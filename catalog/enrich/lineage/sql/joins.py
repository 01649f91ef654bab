"""Finds the columns on which a query joins two tables.

A join is reported whole or not at all. Half of a condition, such as the tenant's id without the customer's, would
match the wrong rows for anyone who copied it.
"""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from catalog.enrich.lineage.sql.scope import Context, Scope
from catalog.enrich.lineage.sql.values import Ref, Value
from catalog.model.joins import Join

_Pair = tuple[Ref, Ref]


def note_on_clause(condition: exp.Expr, scope: Scope) -> None:
    _note(scope.context, [_equal_columns(part, scope) for part in _parts(condition) if _tables_in(part, scope)])


def note_where_clause(condition: exp.Expr, scope: Scope) -> None:
    """Notes the joins of `from a, b where a.x = b.y`. One WHERE may hold several, so they are told apart by table."""
    by_tables: dict[frozenset[str], list[_Pair | None]] = {}
    for part in _parts(condition):
        if tables := _tables_in(part, scope):
            by_tables.setdefault(tables, []).append(_equal_columns(part, scope))
    for tables, pairs in by_tables.items():
        if not any(tables < others for others in by_tables):
            _note(scope.context, pairs)


def note_using_clause(sides: Sequence[Sequence[Value]], context: Context) -> None:
    _note(context, [_pair(left, right) for left, right in sides])


def _parts(condition: exp.Expr) -> Iterator[exp.Expr]:
    """Splits a condition at each AND. It does not recurse, as generated SQL can have thousands."""
    waiting = [condition]
    while waiting:
        part = waiting.pop().unnest()
        if isinstance(part, exp.And):
            waiting += (part.right, part.left)
        else:
            yield part


def _tables_in(part: exp.Expr, scope: Scope) -> frozenset[str]:
    """Names the items of the FROM clause that a condition compares. Empty if it only filters one of them."""
    columns = (node for node in part.walk(prune=lambda node: isinstance(node, exp.Query)) if type(node) is exp.Column)
    names = frozenset(_source_name(column, scope) for column in columns)
    return names if len(names) > 1 else frozenset()


def _source_name(column: exp.Column, scope: Scope) -> str:
    if column.table:
        return column.table.casefold()
    return next((source.name for source in scope.sources if source.relation.find(column.name)), "")


def _equal_columns(part: exp.Expr, scope: Scope) -> _Pair | None:
    if not isinstance(part, exp.EQ | exp.NullSafeEQ):
        return None
    left, right = _value(part.left, scope), _value(part.right, scope)
    return _pair(left, right) if left and right else None


def _value(side: exp.Expr, scope: Scope) -> Value | None:
    side = side.unnest()
    return scope.find(side.parts) if type(side) is exp.Column else None


def _pair(left: Value, right: Value) -> _Pair | None:
    """Gives the two columns of the query's tables, if each value is a plain copy of one."""
    if any(value.derived or len(value.copies) != 1 for value in (left, right)):
        return None
    return min(left.copies), min(right.copies)


def _note(context: Context, pairs: Sequence[_Pair | None]) -> None:
    plain = [pair for pair in pairs if pair]
    if not plain or len(plain) < len(pairs):
        return
    (from_id, _), (to_id, _) = plain[0]
    plain = [pair if pair[0][0] == from_id else (pair[1], pair[0]) for pair in plain]
    is_between_two_tables = all((left[0], right[0]) == (from_id, to_id) for left, right in plain)
    # A table that is joined to its own totals, on the same columns, shows no relationship between tables.
    if is_between_two_tables and any(left != right for left, right in plain):
        from_columns, to_columns = (tuple(column for _, column in side) for side in zip(*plain, strict=True))
        context.joins.add(Join(from_id, from_columns, to_id, to_columns).canonical)
