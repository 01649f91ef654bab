"""Decides, for each table that the changes reach, what to ask the warehouse or why nothing can be asked."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from catalog.commands.diff.names import quoted
from catalog.commands.review.data.chains import Chain, Chains
from catalog.commands.review.data.fields import RANDOM, Layout, Layouts
from catalog.commands.review.data.sides import Sides
from catalog.commands.review.data.sql import Comparison, Field, Select, row_count
from catalog.commands.review.data.versions import SqlVersions
from catalog.commands.scan_sizes import Size, Sizes
from catalog.model.nodes import Node
from catalog.support.lexer import without_strings

_MAY_VARY = re.compile(
    rf"\b(?:(?:{RANDOM}|row_number|ntile|lag|lead|(?:first|last|nth|any)(?:_value)?|arbitrary|mode|\w+_agg|list(?:agg)?"
    r"|group_concat|collect_\w+|(?:min|max)_by|arg_?m(?:in|ax)|approx\w*|distinct\s+on)\s*\("
    r"|(?:limit|top|fetch|(?:table)?sample|rows)\b)",
    re.IGNORECASE,
)
"""SQL whose result can depend on chance, or on the order in which tied rows arrive."""


@dataclass(frozen=True)
class Plan:
    node: Node
    is_edited: bool
    doubt: str = ""
    """Why the query cannot show that the table is identical, as a clause."""
    gap: str = ""
    """The same, where it holds for the tables downstream too, since their queries are built on this one's."""
    chain: Chain | None = None
    layout: Layout | None = None
    comparison: Comparison | None = None
    control: Comparison | None = None
    """Compares the old SQL with itself, where two runs of it may differ."""
    count: str = ""
    """For a new table, the query of its rows."""
    is_limited_in_ci: bool = False

    @property
    def has_failed(self) -> bool:
        return self.node.result is not None and self.node.result.status == "error"

    @property
    def query(self) -> str:
        return self.comparison.counts() if self.comparison else self.count

    def refused(self, why: str) -> "Plan":
        return replace(self, doubt=why, comparison=None, control=None, count="")


def plans_for(sides: Sides) -> list[Plan]:
    """Gives a plan for each edited table and each one downstream, parents first."""
    sql_versions = SqlVersions(sides)
    chains, layouts = Chains(sides, sql_versions), Layouts(sides)
    ids = [id_ for id_ in sides.new_as_read.graph.declared.order if id_ in chains.reached]
    return [_plan(sides.new.nodes[id_], sides, sql_versions, chains, layouts) for id_ in ids]


def _plan(node: Node, sides: Sides, sql_versions: SqlVersions, chains: Chains, layouts: Layouts) -> Plan:
    versions = sql_versions.of(node.id)
    plan = Plan(node, versions.is_edited, versions.doubt, gap=versions.doubt)
    if plan.has_failed:
        return replace(plan.refused("dbt could not build it"), gap="it could not be built")
    readers = (sides.new.nodes[id_] for id_ in sides.new.graph.children(node.id))
    if node.materialized == "ephemeral" and not any(one.traits.is_consumer for one in readers):
        return plan
    if not versions.now:
        if node.id not in sides.old.nodes and node.id in sides.built and node.relation:
            return replace(plan, count=row_count(Select((), node.relation.quoted)))
        return plan.refused(versions.doubt or "dbt did not build it")
    chain = chains.of(node.id)
    is_limited = any(sql_versions.of(id_).is_limited_in_ci for id_ in chain.new)
    plan = replace(plan, chain=chain, is_limited_in_ci=is_limited)
    new = chains.select(chain, is_new=True)
    if node.id not in sides.old.nodes:
        return replace(plan, count=row_count(new))
    layout = layouts.of(node.id)
    if not layout.fields:
        return plan.refused("it has none of its old columns" if layout.is_known else "its columns are not known")
    old = chains.select(chain, is_new=False)
    plan = replace(plan, layout=layout, comparison=Comparison(sides.adapter, old, new, layout.fields))
    if any(_MAY_VARY.search(without_strings(sql)) for sql in _all_sql(old, chain, sides)):
        again = chains.select(chain, is_new=False, is_shuffled=True)
        fields = [Field(field.name, field.was, field.was, field.form, field.is_key) for field in layout.fields]
        plan = replace(plan, control=Comparison(sides.adapter, old, again, fields))
    return plan if layout.is_known else replace(plan, doubt=plan.doubt or "not all of its columns are known")


def _all_sql(old: Select, chain: Chain, sides: Sides) -> Iterator[str]:
    """Lists the SQL that runs when the old side is computed, with that of the views that it reads."""
    yield from (sql for _, sql in old.ctes)
    for node in map(sides.old_as_read.nodes.__getitem__, sides.old_as_read.graph.upstream(chain.inputs)):
        if node.code and node.materialized in ("view", "ephemeral"):
            yield node.code.compiled or node.code.source


def to_be_sized(plan: Plan, sides: Sides) -> list[Node]:
    """Lists production's tables whose size decides how a plan runs: the table itself, and then its inputs.

    The inputs count only where dbt's own build has not just read them in full.
    """
    if not plan.query or not plan.chain:
        return []
    inputs = plan.chain.inputs if plan.is_limited_in_ci else ()
    return [sides.old.nodes[id_] for id_ in (plan.node.id, *inputs) if id_ in sides.old.nodes]


def within_limit(plan: Plan, sides: Sides, sizes: Sizes, limit: Size) -> Plan:
    """Samples a table that is over the limit. Refuses one of unknown size, or whose large input CI avoids reading."""
    advice = "Pass `--any-size` to compare it anyway"
    for node in to_be_sized(plan, sides):
        size = sizes.of(node)
        if node.id in sizes.unreadable or not sizes.refusal(node):
            continue
        if not size.is_known:
            return plan.refused(f"the size of {quoted(node.title)} is not known. {advice}")
        if node.id != plan.node.id:
            return plan.refused(f"it reads {quoted(node.title)}, which is over the limit of {limit}. {advice}")
        if not plan.comparison or not any(field.is_key for field in plan.comparison.fields):
            return plan.refused(f"it is over the limit of {limit}, and has no key to sample by. {advice}")
        share = max((size.rows or 0) / (limit.rows or math.inf), (size.gigabytes or 0) / (limit.gigabytes or math.inf))
        one_in = max(2, math.ceil(share))
        control = plan.control and replace(plan.control, one_in=one_in)
        plan = replace(plan, comparison=replace(plan.comparison, one_in=one_in), control=control)
    return plan
