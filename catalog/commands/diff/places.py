"""Tables that were removed, renamed or moved, and sources that name another table."""

from collections.abc import Iterator

from catalog.commands.diff.changes import Change, ChangeKind, as_affected, change_to, label
from catalog.commands.diff.edits import same_source
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import OF_THE_RUN
from catalog.commands.diff.tokens import template_keys
from catalog.model.catalog import Catalog
from catalog.model.details import SemanticModelDetails
from catalog.model.nodes import Node
from catalog.support.walking import walk
from catalog.support.wording import counted

PLACE_OPTIONS = frozenset({"alias", "database", "schema", "target_database", "target_schema"})
_NAMERS = {"generate_database_name": "database", "generate_schema_name": "schema", "generate_alias_name": "name"}


def place_changes(tables: Tables, reach: Reach) -> Iterator[Change]:
    old, new = tables.old, tables.new
    yield from _removals(old, new, reach)
    namers = {part: (_naming_macros(old, name), _naming_macros(new, name)) for name, part in _NAMERS.items()}
    # An alias is the same in every run, unless a macro makes it depend on the target.
    is_name_fixed = not any(OF_THE_RUN.search(" ".join(_keys(macros))) for macros in namers["name"])
    moved_by: dict[str, list[Node]] = {part: [] for part, (was, now) in namers.items() if _keys(was) != _keys(now)}
    for diff in tables.diffs.values():
        if diff.old is None or not diff.old.relation or not diff.new.relation:
            yield from _renamed(diff.old, diff, reach, False) if diff.old else ()
            continue
        differing = [
            p for p in namers if getattr(diff.old.relation, p).casefold() != getattr(diff.new.relation, p).casefold()
        ]
        if diff.new.is_loaded:
            yield from _repointed(diff.old, diff, tables, reach)
        elif part := next((part for part in differing if part in moved_by), None):
            moved_by[part].append(diff.old)
            yield from _renamed(diff.old, diff, reach, False)
        else:
            is_of_run = not is_name_fixed or diff.old.config.get("alias") != diff.new.config.get("alias")
            is_moved = "name" in differing and ("alias" in diff.edit.options or not is_of_run)
            yield from _renamed(diff.old, diff, reach, is_moved)
    for part, moved in moved_by.items():
        if moved:
            yield _moved_by_macro([*namers[part][1], *namers[part][0]][0], moved, reach)


def _removals(old: Catalog, new: Catalog, reach: Reach) -> Iterator[Change]:
    for node in old.nodes.values():
        is_gone = node.id not in new.nodes or (new.nodes[node.id].is_stub and not node.is_stub)
        if not is_gone or not (node.is_table or node.traits.is_metric):
            continue
        readers = [(old.nodes[id_], new.nodes[id_]) for id_ in old.graph.children(node.id) if id_ in new.nodes]
        users = [now for was, now in readers if _still_reads(node, was, now)] + reach.readers_of_place(node)
        affected = reach.downstream([*users, *(now for _, now in readers if now.traits.is_dashboard)])
        kind: ChangeKind = "table_removed" if node.is_table else "metric_removed"
        yield change_to(node, kind, f"The {node.kind} was removed.", affected, map(label, users))


def _still_reads(gone: Node, was: Node, now: Node) -> bool:
    """Tells whether a reader lost a parent, and has neither another in its place nor new code.

    dbt makes the author delete a removed table from an exposure's YAML, but the dashboard still queries it.
    """
    can_read = now.code or now.traits.is_dashboard or isinstance(now.details, SemanticModelDetails)
    return now.project != gone.project or (
        bool(can_read) and same_source(was, now) and set(now.parents) < set(was.parents)
    )


def _renamed(old: Node, diff: TableDiff, reach: Reach, has_other_name: bool) -> Iterator[Change]:
    """Reports a table that was renamed or moved. A schema that differs only by target is no move, so none is shown."""
    new = diff.new
    options = sorted(PLACE_OPTIONS.intersection(diff.edit.options) - {"alias"}) if new.relation else []
    has_moved = has_other_name or bool(options)
    if old.title != new.title:
        text = f"Renamed from {quoted(old.title)}."
    elif has_moved:
        text = f"Its {' and '.join(options or ['alias'])} changed, so it has another name in the warehouse."
    else:
        return
    users = reach.readers_of_place(old) if has_moved else []
    if old.name != new.name:
        users += (child for child in reach.query.child_nodes(new.id) if child.project != new.project and child.code)
    affected = reach.downstream(users)
    yield change_to(new, "table_renamed", text, affected, map(label, users), before=old.title, after=new.title)


def _repointed(old: Node, diff: TableDiff, tables: Tables, reach: Reach) -> Iterator[Change]:
    new = diff.new
    if diff.edit.is_repointed:
        users = reach.query.child_nodes(new.id) if tables.edits.is_surely_repointed(old, new) else []
        text = "The source now points at another table, so everything downstream gets other data."
        yield change_to(new, "rows_changed", text, reach.affected(new.id), map(label, users))
    yield from _renamed(old, diff, reach, False)


def _moved_by_macro(macro: Node, moved: list[Node], reach: Reach) -> Change:
    users = [user for node in moved for user in reach.readers_of_place(node)]
    text = (
        f"The macro changed, and gives {counted(len(moved), 'table')} another database, schema or name: "
        f"{quoted_list(sorted(node.title for node in moved), 3)}. If that is only due to CI's target, compare "
        "artifacts that `dbt compile` made with production's target."
    )
    affected = {one.id: one for one in (*map(as_affected, moved), *reach.downstream(users))}
    return change_to(macro, "tables_moved", text, tuple(affected.values()), map(label, users))


def _naming_macros(catalog: Catalog, name: str) -> list[Node]:
    """Finds the project's own macros of that name, or dispatched from it, and those that they call."""
    nodes = catalog.nodes
    named = (node.id for node in nodes.values() if node.kind == "macro" and node.name.split("__")[-1] == name)
    return [nodes[id_] for id_ in walk(named, lambda id_: filter(nodes.__contains__, nodes[id_].macros))]


def _keys(macros: list[Node]) -> list[str]:
    return [key for macro in macros if macro.code for key in template_keys(macro.code.source)]
