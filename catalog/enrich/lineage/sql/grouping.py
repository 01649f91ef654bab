"""Finds a GROUP BY that does not fit its select list."""

from collections.abc import Iterator

from sqlglot import exp

from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.sql.rules import BUILT_IN_NAMES


def grouping_flaws(tree: exp.Expr) -> Iterator[Flaw]:
    """Looks only at bare columns and at positions, since any unknown function may be an aggregate."""
    for group in tree.find_all(exp.Group):
        select = group.parent
        if not isinstance(select, exp.Select) or group.args.get("all") or select.is_star:
            continue
        items = dict(enumerate(select.expressions, 1))
        positions = {int(key.name) for key in group.expressions if isinstance(key, exp.Literal) and key.is_int}
        for at in positions:
            if at not in items or (items[at].find(exp.AggFunc) and not items[at].find(exp.Window, exp.Subquery)):
                yield Flaw("ungrouped", str(at))
        keys = [group, *(items[at] for at in positions if at in items)]
        allowed = {name.name.casefold() for key in keys for name in key.find_all(exp.Identifier)} | BUILT_IN_NAMES
        allowed |= {item.alias.casefold() for item in items.values() if item.find(exp.AggFunc, exp.Anonymous)}
        for item in items.values():
            column = item.unalias()
            if isinstance(column, exp.Column) and allowed.isdisjoint((item.alias.casefold(), column.name.casefold())):
                yield Flaw("ungrouped", column.name)
