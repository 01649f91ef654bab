"""Expands `*`, `table.*`, `struct.*` and `COLUMNS(...)`."""

import re
from collections.abc import Callable, Sequence

from sqlglot import exp

from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.sql.scope import Scope
from catalog.enrich.lineage.sql.values import (
    UNKNOWN_NAME,
    UNSUPPORTED,
    Guess,
    Named,
    Owner,
    Relation,
    Value,
    derive,
    marker,
)

Evaluate = Callable[[exp.Expr, Scope], Value]
_PATTERNS = (exp.Like, exp.ILike, exp.SimilarTo, exp.Glob, exp.RegexpLike, exp.RegexpFullMatch)


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column):
        return isinstance(node.this, exp.Star)
    if isinstance(node, exp.Dot):
        return isinstance(node.expression, exp.Star)
    if isinstance(node, exp.Apply):
        return is_star(node.this)
    if isinstance(node, (exp.Not, *_PATTERNS)):
        return not isinstance(node.this, exp.Columns) and is_star(node.this)
    return isinstance(node, exp.Star | exp.Columns)


def expand(node: exp.Expr, scope: Scope, evaluate: Evaluate) -> Relation:
    if isinstance(node, exp.Star):
        return _modified(scope.everything(), node, scope, evaluate)
    if isinstance(node, exp.Column):
        qualifier = [node.args[key] for key in ("catalog", "db", "table") if node.args.get(key)]
        if source := scope.source(*(part.name for part in qualifier)):
            relation = source.relation
            if source.element and source.element.fields and scope.context.rules.expands_struct_elements:
                relation = Relation(source.element.fields)
        else:
            relation = _fields(scope.resolve(qualifier))
        return _modified(relation, node.this, scope, evaluate)
    if isinstance(node, exp.Dot):
        return _modified(_fields(evaluate(node.this, scope)), node.expression, scope, evaluate)
    if isinstance(node, exp.Apply):
        inner, function = expand(node.this, scope, evaluate), node.expression.name
        columns = [(Guess(f"{function}({n})"), derive([v], f"{function}(", after=")")) for n, v in inner.columns]
        return Relation(columns, rest=inner.rest, is_exact=inner.is_exact)
    if isinstance(node, exp.Columns):
        return _columns(node.this, scope, evaluate)
    star = next(part for part in node.walk() if isinstance(part, exp.Star | exp.Column))
    return _chosen(expand(star, scope, evaluate), node)


def _fields(struct: Value) -> Relation:
    return Relation(struct.fields) if struct.fields else Relation((), rest=derive([struct], after=".*"))


def _columns(choice: exp.Expr, scope: Scope, evaluate: Evaluate) -> Relation:
    if is_star(choice):
        return expand(choice, scope, evaluate)
    if isinstance(choice, exp.Array):
        return Relation([(item.name, scope.resolve([item])) for item in choice.expressions])
    return _chosen(scope.everything(), choice.this if isinstance(choice, exp.Lambda) else choice)


def _chosen(relation: Relation, condition: exp.Expr) -> Relation:
    try:
        columns = [(name, value) for name, value in relation.columns if _fits(condition, name)]
    except (NotImplementedError, re.error):
        return Relation((), rest=marker(UNSUPPORTED, "a choice of columns by a computed condition"))
    return Relation(columns, rest=relation.rest, is_exact=relation.is_exact)


def _fits(condition: exp.Expr, name: str) -> bool:
    match condition:
        case exp.Literal():
            return bool(re.search(condition.name, name))
        case exp.Paren():
            return _fits(condition.this, name)
        case exp.Not():
            return not _fits(condition.this, name)
        case exp.And() | exp.Or():
            both = _fits(condition.left, name), _fits(condition.right, name)
            return all(both) if isinstance(condition, exp.And) else any(both)
    pattern = condition.expression
    if not isinstance(pattern, exp.Literal) or isinstance(condition.this, exp.Func):
        raise NotImplementedError
    match condition:
        case exp.Like() | exp.ILike():
            fits = _like(pattern.name, name, ignore_case=isinstance(condition, exp.ILike))
        case exp.EQ() | exp.NEQ():
            fits = (name == pattern.name) == isinstance(condition, exp.EQ)
        case exp.SimilarTo() | exp.RegexpFullMatch():
            fits = bool(re.fullmatch(pattern.name, name))
        case _:
            raise NotImplementedError
    return fits != bool(condition.args.get("negate"))


def _like(pattern: str, name: str, ignore_case: bool) -> bool:
    regex = re.escape(pattern).replace("%", ".*").replace("_", ".")
    return bool(re.fullmatch(regex, name, re.IGNORECASE if ignore_case else 0))


def _modified(relation: Relation, star: exp.Expr, scope: Scope, evaluate: Evaluate) -> Relation:
    """Applies a star's ILIKE, EXCLUDE or EXCEPT, REPLACE and RENAME, in that order."""
    if not any(star.args.values()):
        return relation
    name_of = scope.context.rules.name
    columns = relation.columns
    if pattern := star.args.get("ilike"):
        columns = [(name, value) for name, value in columns if _like(pattern.name, name, ignore_case=True)]
    columns = without(columns, star.args.get("except_") or (), scope)
    replaced = {a.alias.casefold(): (name_of(a.args["alias"]), a.this) for a in star.args.get("replace") or ()}
    renamed = {a.this.name.casefold(): name_of(a.args["alias"]) for a in star.args.get("rename") or ()}
    result = []
    for name, value in columns:
        folded = name.casefold()
        if folded in replaced or folded in renamed:
            scope.context.mentioned.update(value.refs)
        replacement = replaced.pop(folded, None)
        result.append((renamed.pop(folded, name), evaluate(replacement[1], scope) if replacement else value))
    scope.context.flaws.update(Flaw("unmatched", name) for name in (*replaced, *renamed))
    result += [(name, evaluate(node, scope)) for name, node in replaced.values()]
    olds = {a.this.name.casefold(): name_of(identifier_of(a.this)) for a in star.args.get("rename") or ()}
    result += [(name, relation.unlisted(olds[old]) or marker(UNKNOWN_NAME, old)) for old, name in renamed.items()]
    gone = [*(star.args.get("except_") or ()), *(a.args["alias"] for a in star.args.get("replace") or ())]
    owner = (
        None if pattern else owner_without(relation, [*gone, *(a.this for a in star.args.get("rename") or ())], scope)
    )
    return Relation(result, rest=relation.rest, is_exact=relation.is_exact, owner=owner)


def owner_without(relation: Relation, gone: Sequence[exp.Expr], scope: Scope) -> Owner | None:
    """Gives the owner of the columns that a `*` keeps. A column that it excludes counts as named by the SQL."""
    names = [scope.context.rules.name(identifier_of(node)) for node in gone]
    for name in names:
        if relation.owner and not relation.find(name) and (value := relation.owner.column(name)):
            scope.context.mentioned.update(value.copies)
    return relation.owner and relation.owner.without(names)


def identifier_of(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, exp.Column) else node


def without(columns: Sequence[Named], excluded: Sequence[exp.Expr], scope: Scope) -> Sequence[Named]:
    names: set[str] = set()
    qualified: set[tuple[str, Value]] = set()
    for node in excluded:
        if isinstance(node, exp.Column) and node.table:
            qualified.add((node.name.casefold(), scope.resolve(node.parts)))
        else:
            names.add(node.name.casefold())
    scope.context.flaws.update(Flaw("unmatched", name) for name in names - {name.casefold() for name, _ in columns})
    kept = []
    for name, value in columns:
        if (key := (name.casefold(), value)) in qualified:
            qualified.remove(key)
        elif key[0] in names:
            scope.context.mentioned.update(value.refs)
        else:
            kept.append((name, value))
    return kept
