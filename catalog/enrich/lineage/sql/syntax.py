"""Corrects the guesses of sqlglot's parser, which knows no table's columns and not every function."""

import re

from sqlglot import exp

from catalog.enrich.lineage.sql.rules import AS_WRITTEN, BUILT_IN_NAMES, DATE_PARTS, Rules

_TAKES_DATE_PART = re.compile(r"(date|time)\w*(add|sub|diff|part|trunc|name|bucket|slice)|last_day", re.IGNORECASE)
_ABOUT_TIME = re.compile(r"(date|time)\w*(add|sub|diff|part|name|bucket|slice)|trunc|week|_day$")
_TAKES_LAMBDA = re.compile(r"transform|filter|apply|reduce|map|sort|match|columns")
_AGGREGATE = re.compile(
    r"""\w+_(agg|nulls_last) | (json|variant)_group_\w+ | (hll_count|kll_quantiles)\.(init|merge)\w* | try_(avg|sum)
    | arbitrary | arg_(max|min)_null | count_star | entropy | favg | fsum | geomean | geometric_mean | histogram\w*
    | kahan_sum | sumkahan | kurtosis_pop | mad | mean | product | reservoir_quantile | sem | wavg | weighted_avg
    | any | every | some | std | count_min_sketch | hll_accumulate | hll_combine | st_extent""",
    re.VERBOSE,
)
_TAKES_VALUES = (exp.AggFunc, exp.Binary, exp.Case, exp.Cast, exp.Coalesce, exp.If, exp.Round)
_HOLDS_NAMES = (exp.Column, exp.Table, exp.TableAlias, exp.DataType, exp.ColumnDef)


def function_name(call: exp.Expr) -> str:
    return (
        call.sql_name() if isinstance(call, exp.Func) and not isinstance(call, exp.Anonymous) else call.name
    ).lower()


def is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Anonymous):
        return bool(_AGGREGATE.fullmatch(f"{node.this.name}.{node.expression.name}".lower()))
    if isinstance(node, exp.Anonymous):
        return bool(_AGGREGATE.fullmatch(node.name.lower()))
    return isinstance(node, exp.AggFunc) or (isinstance(node, exp.Any) and isinstance(node.parent, exp.Alias))


def is_date_part(node: exp.Column, call: exp.Anonymous) -> bool:
    """Tells the `day` of `dateadd(day, 1, x)` from a column, where sqlglot does not know the function."""
    if len(call.expressions) < 2 or call.name.endswith(AS_WRITTEN) or not _TAKES_DATE_PART.search(call.name):
        return False
    units = (a for a in call.expressions if isinstance(a, exp.Column | exp.Literal) and a.name.lower() in DATE_PARTS)
    is_only_unit = [unit is node for unit in units] == [True]
    return (is_only_unit or call.name.lower() == "date_bucket") and node is call.expressions[0]


def is_built_in(name: exp.Expr, rules: Rules) -> bool:
    """Tells whether a name that no table lists is a word of the language, by where it stands."""
    folded, column = name.name.casefold(), name.parent
    if name.args.get("quoted") or folded in rules.plain_names:
        return False
    if folded == "level":
        return bool(name.parent_select and name.parent_select.args.get("connect"))
    if folded not in DATE_PARTS:
        return folded in BUILT_IN_NAMES or "$" in folded
    call = column.parent if isinstance(column, exp.Column) else None
    if call is None or isinstance(call, exp.Interval):
        return call is None or (column is not None and column.arg_key == "unit")
    is_alone = len(list(call.iter_expressions())) == 1 and not isinstance(call, exp.Week | exp.WeekStart)
    is_operand = column is not None and column.arg_key == "this" and bool(call.args.get("unit"))
    is_about_time = isinstance(call, exp.Func) and bool(_ABOUT_TIME.search(function_name(call)))
    return is_about_time and not (is_alone or is_operand or call.name.endswith(AS_WRITTEN))


def may_be_unit(name: exp.Expr) -> bool:
    """Tells whether a word such as `month` is passed to a function that could take a unit of time."""
    call = name.parent.parent if isinstance(name.parent, exp.Column) else None
    return isinstance(call, exp.Kwarg) or (isinstance(call, exp.Func) and not isinstance(call, _TAKES_VALUES))


def is_json_arrow(node: exp.Lambda) -> bool:
    """Tells a JSON operator from a lambda. sqlglot takes the JSON operator in `f(body -> 'key')` for a lambda."""
    if len(node.expressions) != 1 or node.args.get("colon") or node.parent is None:
        return False
    if not _TAKES_LAMBDA.search(function_name(node.parent)):
        return True
    start = node.this
    while isinstance(start, exp.Binary | exp.Cast):
        start = start.this
    return start.is_string and next(node.parent.iter_expressions()) is node


def dotted_names(node: exp.Expr) -> list[exp.Expr]:
    """Lists the parts of a dotted name. Empty unless the node is nothing but names."""
    names = list(node.flatten(unnest=False)) if isinstance(node, exp.Dot) else [node]
    return names if all(isinstance(name, exp.Identifier) for name in names) else []


def restore_columns(receiver: exp.Expr) -> None:
    """Repairs the columns in a chained call.

    In `(a || t.b).upper()`, sqlglot turns every column before the dot into bare names.
    """
    for node in list(receiver.walk(prune=lambda node: bool(dotted_names(node)))):
        if (names := dotted_names(node)) and _stands_for_value(node):
            *table, name = (name.copy() for name in names[:4])
            column: exp.Expr = exp.Column(this=name, **dict(zip(("table", "db", "catalog"), table[::-1], strict=False)))
            node.replace(exp.Dot.build([column, *names[4:]]) if names[4:] else column)


def _stands_for_value(node: exp.Expr) -> bool:
    parent, key = node.parent, node.arg_key
    if isinstance(parent, exp.Dot):
        return key == "this" and not isinstance(parent.expression, exp.Func)
    if isinstance(parent, exp.Anonymous | exp.PropertyEQ | exp.Kwarg):
        return key != "this"
    if isinstance(parent, exp.Lambda):
        return key == "this"
    return not isinstance(parent, _HOLDS_NAMES) and key not in ("alias", "using", "offset")
