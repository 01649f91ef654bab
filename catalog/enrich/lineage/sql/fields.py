"""Keeps the fields of a struct apart, so that reading one does not link to what the others are made from."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from catalog.enrich.lineage.sql.values import NOTHING, Named, Value, derive, member, refs_of

_KEEPS_FIELDS = (
    exp.Paren, exp.Bracket, exp.ArrayAgg, exp.Limit, exp.Order, exp.IgnoreNulls, exp.AnyValue, exp.HavingMax,
    exp.First, exp.Last, exp.FirstValue, exp.LastValue, exp.Lag, exp.Lead, exp.ArgMax, exp.ArgMin, exp.Window,
    exp.Filter, exp.Explode, exp.Inline,
)  # fmt: skip
_CHOICES = (exp.If, exp.Case, exp.Coalesce, exp.Nullif, exp.Nvl2)


def declared_fields(type_: exp.Expr | None) -> list[exp.ColumnDef]:
    """Lists the fields of a struct type, or of an array of them."""
    while isinstance(type_, exp.DataType) and type_.is_type("array") and type_.expressions:
        type_ = type_.expressions[0]
    return [field for field in type_.expressions if isinstance(field, exp.ColumnDef)] if type_ else []


def carried_fields(node: exp.Expr, slots: Sequence[exp.Expr], parts: Sequence[Value]) -> Sequence[Named] | None:
    """Finds the struct fields that pass through an expression.

    The fields of `array_agg(t order by x)[0]` are those of `t`, each also made from `x`.
    """
    part_at = {id(slot): part for slot, part in zip(slots, parts, strict=True)}
    whole = node
    while isinstance(node, _KEEPS_FIELDS) and id(node) not in part_at:
        node = node.this
    if isinstance(node, _CHOICES):
        return _chosen(whole, list(_results(node)), slots, parts)
    if isinstance(node, exp.Cast):
        return _cast(carried_fields(node.this, slots, parts) or (), [field.name for field in declared_fields(node.to)])
    items = node.expressions if isinstance(node, exp.Array) else [node]
    carriers = [part_at[id(item)] for item in items if id(item) in part_at]
    shapes = [part.fields or () for part in carriers]
    if len({len(shape) for shape in shapes}) != 1 or not shapes[0]:
        return None
    fields = shapes[0]
    if len(shapes) > 1:
        fields = [(same[0][0], derive([v for _, v in same], "[", ", ", "]")) for same in zip(*shapes, strict=True)]
    carried = set(carriers)
    others = [part for part in parts if part not in carried]
    if not others:
        return fields
    by = derive(others)
    return [
        (name, Value(v.copies, v.derived | by.derived, [v, by], ("", " chosen by ", ""), fields=v.fields))
        for name, v in fields
    ]


def _results(node: exp.Expr) -> Iterator[exp.Expr]:
    """Lists the possible results of a `case`, an `if` or a `coalesce`."""
    node = node.unnest() if isinstance(node, exp.Paren) and not isinstance(node.this, exp.Query) else node
    if not isinstance(node, _CHOICES):
        yield from () if isinstance(node, exp.Null) else (node,)
        return
    is_condition = {"this": not isinstance(node, exp.Coalesce | exp.Nullif), "expression": True}
    for child in node.iter_expressions():
        if not is_condition.get(child.arg_key or ""):
            yield from _results(child)


def _chosen(
    node: exp.Expr, results: list[exp.Expr], slots: Sequence[exp.Expr], parts: Sequence[Value]
) -> list[Named] | None:
    """Makes the same choice for each field: `if(c, a, b).x` is `if(c, a.x, b.x)`."""
    position = {id(slot): at for at, slot in enumerate(slots)}
    if not all(id(result) in position for result in results):
        return None
    structs = {position[id(result)]: parts[position[id(result)]] for result in results}
    names = next(([name for name, _ in struct.fields] for struct in structs.values() if struct.fields), [])
    aligned = {
        at: _cast(struct.fields, names) if struct.fields else [(name, member(struct, name)) for name in names]
        for at, struct in structs.items()
    }
    if not all(aligned.values()):
        return None
    fields = []
    for number, name in enumerate(names):
        own = [found[number][1] if (found := aligned.get(at)) else part for at, part in enumerate(parts)]
        copy = node.copy()
        twin = {id(old): new for old, new in zip(node.walk(), copy.walk(), strict=True)}
        places = [twin[id(slot)] for slot in slots]
        inner = carried_fields(copy, places, own) if any(part.fields for part in own) else None
        fields.append((name, Value(NOTHING, refs_of(own), own, node=copy, slots=places, fields=inner)))
    return fields or None


def _cast(fields: Sequence[Named], names: Sequence[str]) -> Sequence[Named] | None:
    """Names the fields of a struct that is cast: by position, unless they have those names already."""
    if not names or len(names) != len(fields):
        return None
    by_name = {name.casefold(): value for name, value in fields}
    if by_name.keys() == {name.casefold() for name in names}:
        return [(name, by_name[name.casefold()]) for name in names]
    return [(name, value) for name, (_, value) in zip(names, fields, strict=True)]
