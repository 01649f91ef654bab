"""Reports what the artifacts cannot show to be safe, each time with the dbt command that would show it."""

from collections.abc import Iterator

from catalog.commands.diff.changes import Change, change_to
from catalog.commands.diff.earlier_rows import EarlierRows
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.project_files import lacks_checksum
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import Template
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_SUSPECT = {
    "outside": "It now reads a table that is not one of its CTEs, refs or sources.",
    "ungrouped": "Its `group by` does not seem to fit what it selects.",
}


def not_judged(tables: Tables, reach: Reach, earlier_rows: EarlierRows) -> Iterator[Change]:
    for diff in tables.diffs.values():
        if diff.new.is_stub or _status(diff.new, tables) == "error":
            continue
        if text := _doubt(diff, tables, reach) or _doubt_of_next_run(earlier_rows.doubtful_columns(diff)):
            affected = tuple(replace(one, certain=False) for one in reach.affected(diff.new.id))
            yield change_to(diff.new, "not_judged", text, affected)


def unseen_variables(tables: Tables, uncompiled: set[str]) -> Iterator[str]:
    """Artifacts hold no `vars`, so a change to one shows only in compiled SQL."""
    nodes = [diff.new for id_, diff in tables.diffs.items() if id_ in uncompiled and not diff.is_rewritten]
    if names := sorted(node.title for node in nodes if Template(tables.new, node).reads_variables):
        yield (
            f"A changed `var` may not be seen in {quoted_list(names, 3)}, for which one side has no compiled SQL. "
            "Pass --generate, and give the old side compiled SQL too."
        )


def unseen_seeds(tables: Tables, foreign: set[str]) -> Iterator[str]:
    seeds = (diff.new for id_, diff in tables.diffs.items() if id_ not in foreign and not diff.is_rewritten)
    if names := sorted(node.title for node in seeds if lacks_checksum(node)):
        yield (
            f"An edit to {quoted_list(names, 3)} may not be seen: dbt keeps no checksum of a seed "
            "over 1 MB. Compare two checkouts of the project, each with its artifacts."
        )


def unchecked_names(tables: Tables) -> Iterator[str]:
    """Notes the columns that an edit starts to read from a table whose columns neither side lists."""
    names = set()
    for diff in tables.diffs.values():
        was, now = diff.reading.was, diff.reading.now
        if diff.is_rewritten and now and not _status(diff.new, tables):
            unknown = {parent.id for parent in tables.after.parents(diff.new) if parent.is_open}
            read = now.names - was.names if was else now.names
            names |= {
                f"{tables.new.nodes[id_].title}.{name}"
                for id_, name in read
                if id_ in unknown and name not in tables.after.of(id_).columns
            }
    if names:
        yield (
            f"No catalog.json shows that these newly read columns exist: {quoted_list(sorted(names), 3)}. "
            "Pass --generate, and run `dbt build` first if their table is new."
        )


def _doubt(diff: TableDiff, tables: Tables, reach: Reach) -> str:
    node = diff.new
    selector = f"{node.name}.v{node.version}" if node.version else node.name
    build = f"Run {quoted(f'dbt build --select {selector}+')}, and pass --generate."
    is_built = _status(node, tables) == "success" or tables.evidence.is_listed_anew(node)
    if node.is_derived and diff.is_rewritten and not diff.reading.now and not is_built:
        if node.code and node.code.language == "sql" and not node.code.compiled:
            return "It changed, and the new side has no compiled SQL for it. Pass --generate."
        return f"Its code changed and cannot be traced, and the new side did not build it. {build}"
    if not is_built and (text := next((_SUSPECT[f.kind] for f in diff.reading.flaws if f.kind in _SUSPECT), "")):
        return f"{text} Run {quoted(f'dbt build --select {selector}')}."
    if diff.is_rewritten and diff.old and diff.old.is_catalogued and tables.evidence.is_missed_by_catalog(node):
        return (
            "dbt built it, but catalog.json does not list it, so its columns' types cannot be checked. If that file "
            "was made with `--select` or `--empty-catalog`, pass --generate. Otherwise check that dbt's user may read "
            "its schema, and that the warehouse did not cut that schema's name, as Postgres does after 63 characters."
        )
    if diff.is_shape_known:
        return ""
    readers = reach.query.child_nodes(node.id)
    has_dashboard = any(one.traits.is_dashboard or one.is_collected for one in reach.wide.child_nodes(node.id))
    if not tables.after.of(node.id).is_open:
        advice = "Give the old side a catalog.json."
        return f"Its old columns are unknown, and a dashboard reads it. {advice}" if has_dashboard else ""
    if diff.is_rewritten and any(_status(reader, tables) not in ("success", "error") for reader in readers):
        advice = "Pass --generate." if node.is_loaded else build
        return f"Its new columns are unknown, so its readers cannot be checked. {advice}"
    is_parent_built = all(_status(tables.new.nodes[id_], tables) == "success" for id_ in node.parents)
    return (
        f"Its new columns are unknown, and a dashboard reads it. {build}" if has_dashboard and is_parent_built else ""
    )


def _doubt_of_next_run(columns: list[str]) -> str:
    if not columns:
        return ""
    return (
        f"It no longer makes {quoted_list(columns)}, which its Jinja may still read from its earlier rows with "
        "`run_query`. A first build sends no such query, so check it by running the model twice."
    )


def _status(node: Node, tables: Tables) -> str:
    result = tables.evidence.result(node)
    return result.status if result else ""
