"""Turns the warehouse's counts into an answer for each table: the same, different, or not compared and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.review.data.plans import Plan
from catalog.commands.review.data.results import ColumnData, TableData
from catalog.commands.review.data.sides import Sides
from catalog.commands.review.data.sql import NUMBERS, Counts
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_QUERY_FAILED = "the query failed. Its error is not shown, as it may quote a value"
_VARIES = "from run to run without any edit, as happens with `random()`, ties in a window or sums of floats"
_ROUNDING = 1e-10


@dataclass
class Measured:
    """What the warehouse has answered so far, by table."""

    counts: dict[str, Counts] = field(default_factory=dict)
    new_rows: dict[str, int] = field(default_factory=dict)
    controls: dict[str, list[Counts]] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)


def judged(plans: Sequence[Plan], measured: Measured, sides: Sides) -> dict[str, TableData]:
    """Judges every table. The plans must have parents first."""
    found: dict[str, TableData] = {}
    # For each table whose queries cannot show every difference, the table where that starts.
    causes: dict[str, str] = {}
    by_id = {plan.node.id: plan for plan in plans}
    for plan in plans:
        id_, parents = plan.node.id, [one for one in plan.node.parents if one in found]
        table = _measured(plan, measured, sides)
        if not (plan.is_edited or plan.has_failed) and all(found[one].is_identical for one in parents):
            # The same SQL on the same input. Whatever else the counts show is chance.
            rows = table.rows_before if table.one_in == 1 else None
            found[id_] = TableData(id_, table.name, "same", rows_before=rows, rows_after=rows)
            continue
        above = next((causes[one] for one in parents if one in causes), "")
        if plan.gap or above:
            causes[id_] = id_ if plan.gap else above
        if above and not plan.doubt and table.status == "differs":
            table = replace(table, reason=f"More may differ through {quoted(found[above].name)}")
        elif above and not plan.doubt:
            why = f"it depends on {quoted(found[above].name)}, and {by_id[above].gap}"
            table = TableData(id_, table.name, "not_compared", why.replace(", and it ", ", which ", 1))
        elif plan.doubt and table.status == "differs" and not table.is_new:
            table = replace(table, reason=f"More may differ: {plan.doubt}")
        elif plan.doubt and not table.is_new:
            table = TableData(id_, table.name, "not_compared", plan.doubt)
        found[id_] = table
    return found


def _measured(plan: Plan, measured: Measured, sides: Sides) -> TableData:
    id_, name = plan.node.id, plan.node.title
    if id_ not in sides.old.nodes:
        return TableData(id_, name, "differs", rows_after=measured.new_rows.get(id_), is_new=True)
    if id_ in measured.failed or not (plan.comparison and plan.layout and (counts := measured.counts.get(id_))):
        return TableData(id_, name, "not_compared", _why_the_query_failed(id_, sides.old))
    fields, noise = plan.comparison.fields, measured.controls.get(id_, ())
    table = TableData(
        id_, name, "same", rows_before=counts.before, rows_after=counts.after, lost_columns=plan.layout.lost,
        is_reshaped=plan.layout.is_reshaped, matched_by=tuple(one.name for one in fields if one.is_key),
        has_key=plan.layout.has_key, one_in=plan.comparison.one_in,
    )  # fmt: skip
    if counts.near_zero:
        why = f"{quoted_list(counts.near_zero, 3)} differs only in values so near zero that rounding may be the cause"
        table = replace(table, reason=why)
    if not counts.differences:
        return TableData(id_, name, "not_compared", table.reason) if table.reason else table

    floats = {one.name for one in fields if one.form in ("double", "single")}

    def is_chance(count: int, in_control: int, columns: Sequence[str]) -> bool:
        """Tells whether the old SQL differs from itself about as much, or lineage rules the edit out as the cause."""
        # Floats that are added up in parallel can differ too, though the SQL has nothing random in it.
        may_vary = plan.control is not None or floats.issuperset(columns)
        is_out_of_reach = may_vary and not any(sides.can_have_changed(id_, one) for one in columns)
        return bool(count) and (is_out_of_reach or (bool(in_control) and count <= 3 * in_control + 10))

    in_control = {one.name: max((run.changed_in[one.name] for run in noise), default=0) for one in fields}
    varying = [name for name, count in counts.changed_in.items() if is_chance(count, in_control[name], [name])]
    moved = counts.removed + counts.added
    moved_in_control = max((run.removed + run.added for run in noise), default=0)
    # A tie in a window changes which rows are kept, but seldom how many, so another count is put down to the edit.
    is_recounted = counts.before != counts.after and all(run.before == run.after for run in noise)
    if not is_recounted and is_chance(moved, moved_in_control, ["", *table.matched_by]):
        return TableData(id_, name, "not_compared", f"its rows differ {_VARIES}")
    columns = tuple(one for one in _columns(plan, counts) if one.name not in varying)
    changed = [one.changed_rows for one in columns]
    if not moved and not any(changed):
        unclear = [one for one in varying if sides.can_have_changed(id_, one) or not in_control[one]]
        if unclear := [one for one in unclear if one not in plan.layout.only_chance]:
            return TableData(id_, name, "not_compared", f"{quoted_list(unclear, 3)} can differ {_VARIES}")
        if table.reason:
            return TableData(id_, name, "not_compared", table.reason)
        return replace(table, varying_columns=tuple(varying))
    return replace(
        table, status="differs", rows_removed=counts.removed, rows_added=counts.added,
        rows_changed=max(changed, default=0) if varying else counts.changed, columns=columns,
        varying_columns=tuple(varying), repeated_before=counts.repeated_before, repeated_after=counts.repeated_after,
        needs_full_refresh=_keeps_old_rows(sides.old.nodes[id_], plan.node),
    )  # fmt: skip


def _why_the_query_failed(id_: str, old: Catalog) -> str:
    """A pull request that repairs a broken model has no old data to compare with, since the old SQL cannot run."""
    upstream = (old.nodes[one] for one in sorted({id_, *old.graph.upstream([id_])}))
    if broken := [node.title for node in upstream if node.is_derived and node.result and node.result.status == "error"]:
        return f"the query failed, and so did {quoted_list(broken, 3)} in production's last run"
    return _QUERY_FAILED


def _keeps_old_rows(old: Node, new: Node) -> bool:
    return old.materialized in ("incremental", "table") and new.runs_incrementally


def _columns(plan: Plan, counts: Counts) -> Iterator[ColumnData]:
    for one in plan.comparison.fields if plan.comparison else ():
        changed, share = counts.changed_in[one.name], counts.sum_changes.get(one.name)
        if share is not None and abs(share) < _ROUNDING and one.form != "exact":
            share = 0.0
        if changed or share:
            is_number = one.form in NUMBERS
            yield ColumnData(one.name, changed, is_number, share, is_sum_withheld=is_number and not one.has_sum)
