"""PIVOT, UNPIVOT and MATCH_RECOGNIZE: operators that make one relation out of another."""

from collections.abc import Sequence
from itertools import product

from sqlglot import exp

from catalog.enrich.lineage.sql import stars
from catalog.enrich.lineage.sql.expressions import evaluate
from catalog.enrich.lineage.sql.scope import Scope, Source
from catalog.enrich.lineage.sql.values import Guess, Named, Relation, Value, clause, derive, steps


def pivoted(pivot: exp.Expr, scope: Scope, rows: Value) -> Relation:
    """Reads a PIVOT or an UNPIVOT. `scope` holds the input, and `rows` says how it got its rows."""
    relation = _unpivot(pivot, scope, rows) if pivot.args.get("unpivot") else _pivot(pivot, scope, rows)
    return relation.renamed(scope.context.rules.column_aliases(pivot))


def _others(scope: Scope, used: Sequence[exp.Expr]) -> list[Named]:
    names = {column.name.casefold() for node in used for column in node.find_all(exp.Column)}
    return [(name, value) for name, value in scope.star if name.casefold() not in names]


def _pivot(pivot: exp.Expr, scope: Scope, rows: Value) -> Relation:
    is_statement = pivot.this is not None
    fields = pivot.expressions if is_statement else pivot.args.get("fields") or []
    aggregates = (pivot.args.get("using") or []) if is_statement else pivot.expressions
    key_nodes = [field.this if isinstance(field, exp.In) else field for field in fields]
    if group := pivot.args.get("group"):
        kept = [(node.output_name, evaluate(node, scope)) for node in group.expressions]
    else:
        kept = _others(scope, [*key_nodes, *aggregates])
    keys = derive([evaluate(node, scope) for node in key_nodes])
    totals = [evaluate(node, scope) for node in aggregates] or [Value(form=("COUNT(*)", "", ""))]
    cells = [derive([total, keys], between=" FOR ") for total in totals]
    unknown = [rest] if not group and (rest := scope.rest()) else []
    rows = steps("pivot", [rows, clause("group", [*(value for _, value in kept), *unknown], "group")])
    choices = [field.expressions if isinstance(field, exp.In) else [] for field in fields]
    is_exact = all(source.relation.is_exact for source in scope.sources)
    if not all(choices) or any(isinstance(c, exp.PivotAny | exp.Query) for choice in choices for c in choice):
        rest = derive(cells)
        rest.by_suffix = [(f"_{node.alias}", cell) for node, cell in zip(aggregates, cells, strict=False) if node.alias]
        return Relation(kept, rows, rest, is_exact)
    names = [column.name for column in pivot.args.get("columns") or ()]
    if not names:
        suffixes = [f"_{node.alias}" if node.alias else "" for node in aggregates] or [""]
        names = ["_".join(c.alias_or_name for c in cell) + end for cell in product(*choices) for end in suffixes]
    made = [(Guess(name), cells[at % len(cells)]) for at, name in enumerate(names)]
    if group:
        return Relation([*kept, *made], rows)
    return Relation([*kept, *made], rows, scope.rest(), is_exact)


def _unpivot(pivot: exp.Expr, scope: Scope, rows: Value) -> Relation:
    name_of = scope.context.rules.name
    if pivot.this is None:
        field = pivot.args["fields"][0]
        labels, targets, items = _items([field.this]), _items(pivot.expressions), field.expressions
    else:
        into = pivot.args.get("into")
        labels = [into.this if into else exp.to_identifier("name")]
        targets, items = _items(into.expressions) if into else [exp.to_identifier("value")], pivot.expressions
    groups: list[list[Value]] = []
    used: set[str] = set()
    for item in items:
        node = item.this if isinstance(item, exp.Alias) else item
        if stars.is_star(node):
            chosen = stars.expand(node, scope, evaluate).columns
            groups += [[value] for _, value in chosen]
            used.update(name.casefold() for name, _ in chosen)
        else:
            groups.append([evaluate(part, scope) for part in _items([node])])
            used.update(column.name.casefold() for column in node.find_all(exp.Column))
    values = [
        (name_of(stars.identifier_of(target)), derive([g[at] for g in groups if at < len(g)], "UNPIVOT(", after=")"))
        for at, target in enumerate(targets)
    ]
    names = [
        (name_of(stars.identifier_of(label)), Value(form=("the name of the unpivoted column", "", "")))
        for label in labels
    ]
    made = [*values, *names] if scope.context.rules.unpivots_values_first else [*names, *values]
    kept = [(name, value) for name, value in scope.star if name.casefold() not in used]
    rows = steps("unpivot", [rows, clause("shape", [value for _, value in values], "nulls")])
    whole = scope.everything()
    return Relation([*kept, *made], rows, whole.rest, whole.is_exact, whole.owner and whole.owner.without(used))


def _items(nodes: Sequence[exp.Expr]) -> list[exp.Expr]:
    return [item for node in nodes for item in (node.expressions if isinstance(node, exp.Tuple) else [node.unnest()])]


def matched(match: exp.Expr, scope: Scope, rows: Value) -> Relation:
    """Reads a MATCH_RECOGNIZE, in which each variable of the pattern is one more name for the input."""
    everything = Relation(scope.star, rest=scope.rest())
    scope = scope.snapshot()
    variables = {column.table.casefold() for column in match.find_all(exp.Column) if column.table}
    scope.sources += [Source(variable, Relation(everything.columns)) for variable in sorted(variables)]
    keys = [(node.output_name, evaluate(node, scope)) for node in match.args.get("partition_by") or ()]
    conditions = [*(match.args.get("define") or ()), *([match.args["order"]] if match.args.get("order") else ())]
    pattern = Value(form=(match.text("pattern"), "", ""))
    group = clause("group", [value for _, value in keys], "partition")
    rows = steps("match", [rows, pattern, group, clause("filter", [evaluate(c, scope) for c in conditions], "define")])
    measures = [
        (scope.context.rules.name(measure.this.args["alias"]), evaluate(measure.this, scope))
        for measure in match.args.get("measures") or ()
    ]
    if match.text("rows").startswith("ALL"):
        return Relation([*everything.columns, *measures], rows, everything.rest)
    return Relation([*keys, *measures], rows)
