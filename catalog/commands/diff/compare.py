"""Every change between two catalogs, with its explanation and its impact."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from catalog.commands.diff.changes import Affected, Change, ChangeKind
from catalog.commands.diff.columns import retyped
from catalog.commands.diff.edits import same_source
from catalog.commands.diff.formats import quoted, quoted_list
from catalog.commands.diff.renames import renamed_tables, with_new_ids
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.tokens import template_keys
from catalog.commands.diff.uses import Uses
from catalog.model.catalog import Catalog
from catalog.model.details import MetricDetails, SemanticModelDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.settings.lineage import LineageSettings
from catalog.support.frozen import replace

_COLUMNS_ONE_BY_ONE = 20
_RELATION_OPTIONS = frozenset({"alias", "database", "schema"})
_DATA_OPTIONS = frozenset({
    "batch_size", "begin", "check_cols", "delimiter", "event_time", "hard_deletes", "incremental_predicates",
    "incremental_strategy", "invalidate_hard_deletes", "lookback", "merge_exclude_columns", "merge_update_columns",
    "post_hook", "pre_hook", "sql_header", "strategy", "unique_key", "updated_at",
})  # fmt: skip
"""The configuration that can change what a table holds, and not only how it is stored."""


def compare(old: Catalog, new: Catalog, settings: LineageSettings) -> list[Change]:
    """Finds every change between two catalogs.

    Both need their column lineage. The changes come in the order of their tables' ids.
    """
    old = with_new_ids(old, renamed_tables(old, new))
    tables = Tables(old, new, settings)
    uses = Uses(new, tables)
    changes = [_change("table_added", node, f"A new {node.kind}.") for node in new.tables() if node.id not in old.nodes]
    changes += _removals(old, new, uses)
    for diff in tables.diffs.values():
        changes += (*_moves(diff, uses), *_columns(diff, uses), *_logic(diff, uses), *_configuration(diff, uses))
        changes += _versions(diff, old, new, uses)
    changes += _metrics(old, new, uses)
    changes += _removed_tests(old, new, tables.diffs)
    return sorted(changes, key=lambda change: change.id)


def _change(
    kind: ChangeKind,
    node: Node,
    explanation: str,
    affected: tuple[Affected, ...] = (),
    used_by: tuple[str, ...] = (),
    **facts: str,
) -> Change:
    return Change(kind, node.id, node.title, explanation, file=node.path, used_by=used_by, affected=affected, **facts)


def _perhaps(affected: tuple[Affected, ...]) -> tuple[Affected, ...]:
    return tuple(replace(one, certain=False) for one in affected)


def _titles(nodes: list[Node]) -> tuple[str, ...]:
    return tuple(sorted({node.title for node in nodes}))


def _removals(old: Catalog, new: Catalog, uses: Uses) -> Iterator[Change]:
    for node in old.nodes.values():
        if node.id in new.nodes or not (node.is_table or node.traits.is_metric):
            continue
        readers = [(old.nodes[id_], new.nodes[id_]) for id_ in old.graph.children(node.id) if id_ in new.nodes]
        users = [now for was, now in readers if _still_asks(was, now)] + uses.readers_by_name(node)
        dashboards = [now for _, now in readers if now.traits.is_dashboard]
        affected = uses.downstream(one.id for one in users + dashboards)
        kind: ChangeKind = "table_removed" if node.is_table else "metric_removed"
        yield _change(kind, node, f"The {node.kind} was removed.", affected, _titles(users))


def _still_asks(was: Node, now: Node) -> bool:
    """Tells whether a reader still asks for a table that is gone.

    It lost a parent, and has neither another in its place nor new code.

    dbt makes the author strike a removed table from an exposure's YAML, which changes nothing in the dashboard.
    """
    can_ask = now.code or now.traits.is_dashboard or isinstance(now.details, SemanticModelDetails)
    return bool(can_ask) and same_source(was, now) and set(now.parents) < set(was.parents)


def _versions(diff: TableDiff, old: Catalog, new: Catalog, uses: Uses) -> Iterator[Change]:
    """Reports a model that now reads another version of its parent.

    A new `latest_version` moves every unpinned `ref` to another table, with no edit to the models that have it.
    """
    if diff.edit.touches_code or diff.old.parents == diff.new.parents:
        return
    dropped = {
        (old.nodes[id_].package, old.nodes[id_].name): id_ for id_ in set(diff.old.parents) - {*diff.new.parents}
    }
    for parent in (new.nodes[id_] for id_ in diff.new.parents if id_ not in diff.old.parents):
        if parent.kind == "model" and (was := dropped.get((parent.package, parent.name))):
            text = f"It now reads {quoted(parent.title)} in place of {quoted(old.nodes[was].title)}."
            yield _change("rows_changed", diff.new, text, uses.affected(diff.new.id))


def _moves(diff: TableDiff, uses: Uses) -> Iterator[Change]:
    """Reports a table that was renamed or moved.

    A schema that differs only by target is no move, so its name is never shown.
    """
    old, new = diff.old, diff.new
    options = sorted(_RELATION_OPTIONS.intersection(diff.edit.options))
    is_renamed = old.title != new.title
    names_differ = bool(old.relation and new.relation and old.relation.name.casefold() != new.relation.name.casefold())
    if new.is_loaded and names_differ and not is_renamed:
        yield _change("rows_changed", new, "The source now points at another table.", uses.affected(new.id))
    elif is_renamed or options:
        has_moved = not new.is_loaded and (names_differ or bool(set(options) - {"alias"}))
        users = [*uses.dashboards_on(new.id), *uses.readers_by_name(old)] if has_moved else []
        text = f"Its {' and '.join(options)} changed, so it has another name in the warehouse."
        text = f"Renamed from {quoted(old.title)}." if is_renamed else text
        affected = uses.downstream(one.id for one in users)
        if is_renamed or has_moved:
            yield _change("table_renamed", new, text, affected, _titles(users), before=old.title, after=new.title)


def _columns(diff: TableDiff, uses: Uses) -> Iterator[Change]:
    node, shape = diff.new, diff.shape
    for name in shape.lost:
        reach = uses.affected(node.id, [name], mentions=True), uses.users_of_column(node.id, name, is_lost=True)
        if now := shape.renamed.get(name):
            text = f"Column {quoted(name)} was renamed to {quoted(now)}."
            yield _change("column_renamed", node, text, *reach, column=name, before=name, after=now)
        else:
            yield _change("column_removed", node, f"Column {quoted(name)} was removed.", *reach, column=name)
    for was, column in retyped(diff.old, node, shape.renamed):
        name, before, after = column.name, was.data_type, column.data_type
        text = f"Column {quoted(name)} changed type from {quoted(before)} to {quoted(after)}."
        reach = uses.affected(node.id, [name]), uses.users_of_column(node.id, name, is_lost=False)
        yield _change("column_retyped", node, text, *reach, column=name, before=before, after=after)
    for name in shape.added:
        yield _change("column_added", node, f"Column {quoted(name)} was added.", column=name)


def _logic(diff: TableDiff, uses: Uses) -> Iterator[Change]:
    node, logic = diff.new, diff.logic
    macros = [id_.rpartition(".")[2] for id_ in diff.edit.macros]
    cause = f" Edited macro{'s' if len(macros) > 1 else ''}: {quoted_list(macros)}." if macros else ""
    if node.kind == "seed" and diff.edit.source:
        if diff.shape.lost or diff.shape.gained:
            text = "The seed's other columns may have changed too: dbt keeps only a checksum of the file."
            yield _change("logic_changed", node, text, _perhaps(uses.affected(node.id)))
        else:
            yield _change("rows_changed", node, "The seed's data changed.", uses.affected(node.id))
    if logic.unknown:
        text = "Its code changed. One side has no SQL that can be traced in full, so any column may differ."
        yield _change("logic_changed", node, text + cause, _perhaps(uses.affected(node.id)))
    if logic.rows or logic.in_branch:
        text = "A filter, join or grouping changed, so its rows may differ."
        text = "A branch that depends on the run changed, so its rows may differ." if logic.in_branch else text
        yield _change("rows_changed", node, text + cause, uses.affected(node.id))
    if len(logic.columns) > _COLUMNS_ONE_BY_ONE:
        text = f"These columns are computed differently: {quoted_list(logic.columns)}."
        yield _change("logic_changed", node, text + cause, uses.affected(node.id, logic.columns))
        return
    for name in logic.columns:
        text = f"Column {quoted(name)} is computed differently.{cause}"
        yield _change("column_logic_changed", node, text, uses.affected(node.id, [name]), column=name)


def _configuration(diff: TableDiff, uses: Uses) -> Iterator[Change]:
    if options := [name for name in diff.edit.options if name not in _RELATION_OPTIONS]:
        old, new = diff.old, diff.new
        text = f"Its configuration changed: {quoted_list(options)}."
        if "materialized" in options:
            text += f" It was built as {quoted(old.materialized)}, and now as {quoted(new.materialized)}."
        vanishes = "materialized" in options and new.materialized == "ephemeral"
        users = [*uses.dashboards_on(new.id), *uses.readers_by_name(old)] if vanishes else []
        changes_data = not _DATA_OPTIONS.isdisjoint(options)
        affected = uses.affected(new.id) if changes_data else uses.downstream(one.id for one in users)
        yield _change("config_changed", new, text, affected, _titles(users))


def _metrics(old: Catalog, new: Catalog, uses: Uses) -> Iterator[Change]:
    for node in old.nodes.values():
        if node.traits.is_metric and node.id in new.nodes and _definition(node) != _definition(new.nodes[node.id]):
            affected = tuple(one for one in uses.downstream([node.id]) if one.id != node.id)
            yield _change("metric_changed", new.nodes[node.id], "The metric's definition changed.", affected)


def _definition(metric: Node) -> list[tuple[str, ...]]:
    details = metric.details
    if not isinstance(details, MetricDetails):
        return []
    texts = (details.type, details.definition, *details.filters, *(sql for _, sql in details.expressions))
    return sorted(map(template_keys, texts))


def _removed_tests(old: Catalog, new: Catalog, diffs: Mapping[str, TableDiff]) -> Iterator[Change]:
    """Reports the tests that are gone.

    A test's id changes with its arguments and with the names of its table and column. That removes nothing.
    """
    successors = Counter(_purpose(test, {}) for test in new.tests.values() if test.id not in old.tests)
    for test in old.tests.values():
        table = diffs.get(test.table_id)
        if test.id in new.tests or (test.table_id and not table):
            continue
        renamed = {name.casefold(): now for name, now in table.shape.renamed.items()} if table else {}
        if successors[purpose := _purpose(test, renamed)]:
            successors[purpose] -= 1
            continue
        on = f" on {quoted_list(test.columns)}" if test.columns else ""
        noun = "unit test" if test.kind == "unit" else "test"
        text = f"The {noun} {quoted(test.generic_name or test.name)}{on} was removed."
        id_, name = (table.new.id, table.new.title) if table else (test.id, test.name)
        yield Change(
            kind="test_removed",
            id=id_,
            name=name,
            explanation=text,
            column=", ".join(test.columns),
            before=test.generic_name or test.name,
            after="",
            file=test.path,
        )


def _purpose(test: Test, renamed: Mapping[str, str]) -> Hashable:
    if test.kind != "generic":
        return template_keys(test.code.source) if test.code else (test.table_id, test.name)
    columns = frozenset(renamed.get(name.casefold(), name).casefold() for name in test.columns)
    return test.table_id, test.generic_name, columns
