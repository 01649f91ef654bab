"""Whole queries: WITH, recursion, set operations and VALUES."""

from dataclasses import replace
from functools import cache, partial

from sqlglot import exp

from catalog.enrich.lineage.flaws import union_flaws
from catalog.enrich.lineage.jobs import EPHEMERAL_PREFIX
from catalog.enrich.lineage.sql.expressions import evaluate
from catalog.enrich.lineage.sql.generated import is_calculated_from
from catalog.enrich.lineage.sql.pivots import pivoted
from catalog.enrich.lineage.sql.scope import Scope, Source
from catalog.enrich.lineage.sql.selects import ordering, select
from catalog.enrich.lineage.sql.sources import From
from catalog.enrich.lineage.sql.values import (
    SELF,
    UNSUPPORTED,
    Guess,
    Named,
    Relation,
    Value,
    clause,
    derive,
    either,
    marker,
    one_of,
    steps,
)


def query(node: exp.Expr, scope: Scope) -> Relation:
    if with_ := node.args.get("with_"):
        scope = _with(with_, scope)
    if isinstance(node, exp.Select):
        return select(node, scope)
    if isinstance(node, exp.SetOperation):
        relation = _set_operation(node, scope)
    elif isinstance(node, exp.Subquery | exp.Paren):
        relation = query(node.this, scope)
    elif isinstance(node, exp.Values):
        return _values(node, scope)
    elif isinstance(node, exp.Pivot | exp.Table):
        from_ = From(scope.inner())
        from_.add(node.this if isinstance(node, exp.Pivot) else node)
        if isinstance(node, exp.Table):
            return replace(from_.scope.everything(), rows=from_.finish())
        relation = pivoted(node, from_.scope, from_.finish())
    else:
        return Relation((), rest=marker(UNSUPPORTED, "a statement that is no query"))
    if any(map(node.args.get, ("order", "limit", "offset"))):
        output = replace(relation)
        rows = ordering(node, replace(scope.inner(), sources=[Source("", relation)]), output)
        output.rows = steps("select", [relation.rows, *rows])
        return output
    return relation


def _with(with_: exp.With, scope: Scope) -> Scope:
    """Follows every CTE in order, even an unused one, so that all named columns count and recursion stays shallow."""
    scope = replace(scope, ctes=scope.ctes.new_child(), formulas=dict(scope.formulas))
    is_recursive = bool(with_.args.get("recursive"))
    read_once = cache(lambda at: _cte(with_.expressions[at], scope, is_recursive))
    readers = [partial(read_once, at) for at in range(len(with_.expressions))]
    if is_recursive:  # Then a CTE may read one that comes after it.
        scope.ctes.update((cte.alias.casefold(), read) for cte, read in zip(with_.expressions, readers, strict=True))
    for cte, read in zip(with_.expressions, readers, strict=True):
        name = cte.alias.casefold()
        if cte.args.get("scalar"):
            scope.formulas[name] = cte.this
            continue
        scope.ctes.maps[0].pop(name, None)
        if not name.startswith(EPHEMERAL_PREFIX):
            read()
        scope.ctes[name] = read
    return scope


def _cte(cte: exp.CTE, scope: Scope, is_recursive: bool) -> Relation:
    rules = scope.context.rules
    name, names, body = cte.alias.casefold(), rules.column_aliases(cte), cte.this.unnest()
    may_recurse = isinstance(body, exp.Union) and (is_recursive or rules.implicit_recursion)
    if not may_recurse or not any(t.name.casefold() == name and not t.db for t in body.find_all(exp.Table)):
        return query(cte.this, scope).renamed(names)
    anchor = body
    while isinstance(anchor, exp.Union):
        anchor = anchor.this
    relation = query(anchor, _with(body.args["with_"], scope) if body.args.get("with_") else scope).renamed(names)
    # A column may take from another one row later, so repeat until no column gains a source.
    while True:
        known = [(n, Value(v.copies, v.derived, form=(n, "", ""))) for n, v in relation.columns]
        previous = Relation(known, rest=relation.rest, is_exact=relation.is_exact, owner=relation.owner)
        inner = replace(scope, ctes=scope.ctes.new_child({name: partial(replace, previous)}))
        relation = query(body, inner).renamed(names)
        if [(v.copies, v.derived) for _, v in relation.columns] == [(v.copies, v.derived) for _, v in known]:
            break
    for value in relation.values:
        value.is_recurrence |= not value.refs and is_calculated_from(value, set(previous.values))
    if search := cte.parent and cte.parent.args.get("search"):
        key = derive([relation.find(search.name) or Value()], f"{search.args['kind']} ")
        added = [(rules.name(search.args[arg]), key) for arg in ("expression", "using") if search.args.get(arg)]
        return replace(relation, columns=[*relation.columns, *added])
    return relation


def _values(node: exp.Values, scope: Scope) -> Relation:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    columns: list[Named] = []
    for at, cells in enumerate(zip(*rows, strict=False)):
        value = derive([evaluate(cell, scope) for cell in cells], "VALUES (", after=")")
        name = f"col{at}" if scope.context.rules.names_like_duckdb else f"column{at + 1}"
        columns.append((cells[0].alias or Guess(name), value))
    relation = Relation(columns, Value(form=(f"{len(rows)} values", "", "")))
    return relation.renamed(scope.context.rules.column_aliases(node))


def _set_operation(node: exp.SetOperation, scope: Scope) -> Relation:
    """Flattens the chain first, because generated SQL has thousands of branches."""
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation) and not left.args.get("with_"):
        chain.append(left)
    first = query(chain[-1].this, scope)
    names = [name for name, _ in first.columns]
    branches = [[value] for _, value in first.columns]
    rest, rows, is_exact = first.rest, [first.rows], first.is_exact
    owner = first.owner
    for operation in reversed(chain):
        right = query(operation.expression, scope)
        if rest and not names and rest.refs == {(SELF, "")}:
            names, branches, rest = [name for name, _ in right.columns], [[rest] for _ in right.columns], None
        if operation.args.get("by_name"):
            known = {name.casefold() for name in names}
            added = [name for name, _ in right.columns if name.casefold() not in known]
            if operation.side.upper() != "LEFT" and operation.kind.upper() != "INNER":
                names += added
                branches += [[rest] if rest else [] for _ in added]
            matches = [right.find(name) or right.rest for name in names]
            is_exact &= right.is_exact
            owner = owner if owner == right.owner else None
            chosen = {column.name.casefold() for column in operation.args.get("on") or ()}
            if chosen or operation.kind.upper() == "INNER":
                kept = [at for at, n in enumerate(names) if (n.casefold() in chosen if chosen else matches[at])]
                names, branches = [names[at] for at in kept], [branches[at] for at in kept]
                matches = [matches[at] for at in kept]
            rest = one_of([rest, right.rest])
        elif owner and owner == right.owner and names == [name for name, _ in right.columns]:
            matches = [value for _, value in right.columns]
        else:
            owner = owner and replace(owner, other_branches=marker(UNSUPPORTED, _UNALIGNED))
            if is_exact and right.is_exact and not rest and not right.rest:
                scope.context.flaws.update(union_flaws(names, [name for name, _ in right.columns]))
            matches = list(_by_position(names, right, is_exact and not rest))
            if rest and right.columns:
                rest = derive([rest, marker(UNSUPPORTED, _UNALIGNED)]) if _is_known(rest) else rest
        label = f"{operation.key} {bool(operation.args.get('distinct'))}"
        rows.append(steps(label, [right.rows]))
        if not isinstance(operation, exp.Union):
            rows.append(clause("filter", [*(v for values in branches for v in values), *right.values], label))
        if not isinstance(operation, exp.Except):
            for values, match in zip(branches, matches, strict=True):
                values.extend([match] if match else [])
    columns = [(name, either(values)) for name, values in zip(names, branches, strict=True)]
    if any(operation.args.get("distinct") for operation in chain):
        rows.append(clause("shape", [value for _, value in columns], "distinct"))
    return Relation(columns, steps("set", rows), rest, is_exact, owner)


_UNALIGNED = "a union whose branches' columns cannot be lined up"


def _is_known(value: Value) -> bool:
    return not any(ref[0].startswith("#") for ref in value.refs)


def _by_position(names: list[str], right: Relation, is_exact: bool) -> list[Value | None]:
    if is_exact and right.is_exact and not right.rest and len(names) == len(right.columns):
        return [value for _, value in right.columns]
    # Some list of columns is stale or incomplete, so only equal names are a safe match.
    unknown = right.rest if right.rest and not _is_known(right.rest) else marker(UNSUPPORTED, _UNALIGNED)
    if right.rest and right.owner:  # Its names were only seen in other SQL, which says nothing of their order.
        made = Relation([(name, value) for name, value in right.columns if value.parts or not value.copies])
        return [made.find(name) or unknown for name in names]
    return [right.find(name) or unknown for name in names]
