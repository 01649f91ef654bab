"""What the warehouse's query history says about a change. It is the old side's, as that is what people query."""

from collections.abc import Iterable, Iterator

from catalog.commands.diff.changes import Change
from catalog.commands.diff.names import quoted
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnFinder
from catalog.model.nodes import Node
from catalog.query.usage import queries_of, reads_of, use_in_words
from catalog.support.frozen import replace

_TAKEN_AWAY = ("column_removed", "column_renamed", "column_retyped", "table_removed", "table_renamed")
_OTHER_VALUES = ("column_logic_changed", "rows_changed", "logic_changed", "build_failed", "reader_broken")


def queries_needing(old: Catalog, table_id: str, column: str) -> list[str]:
    """Names the queries that need a column, if there are any.

    A person's `select *` runs without it. A tool's may feed a chart that names it, which the history cannot show.
    """
    table = old.nodes.get(table_id)
    if not table or not (reads := reads_of(table, name := _spelt(table, column))):
        return []
    return [f"queries of {table.title}.{name}"] if reads.queries > reads.by_star or reads.consumers else []


def queries_naming(old: Catalog, new: Catalog, table_id: str) -> list[Node]:
    """Gives a placeholder node for the queries on a table. dbt never drops a source, so its queries keep working."""
    table = old.nodes.get(table_id)
    if not table or not table.traits.is_built or not queries_of(table):
        return []
    if table_id not in new.nodes and _place(table) in (_place(one) for one in new.tables() if one.id not in old.nodes):
        return []
    return [Node(f"queries of {table.id}", "exposure", f"queries of {table.title}")]


def with_use(changes: Iterable[Change], old: Catalog) -> Iterator[Change]:
    """Says who queries what each change touches. For what is taken away, "nobody" and "not known" are said too."""
    for change in changes:
        table = old.nodes.get(change.id)
        if not old.usage or not table or change.kind not in (*_TAKEN_AWAY, *_OTHER_VALUES):
            yield change
            continue
        column = change.column and _spelt(table, change.column)
        is_said = change.kind in _TAKEN_AWAY or queries_of(table, column)
        sentences = [use_in_words(old, table, column, quoted)] if is_said else []
        downstream = [
            (queries_of(other, name), other.id, name)
            for one in change.affected
            if one.certain and one.id != table.id and (other := old.nodes.get(one.id))
            for name in one.columns or ("",)
        ]
        queries, id_, name = max(downstream, default=(0, "", ""))
        if queries > queries_of(table, column):
            title = quoted(".".join(filter(None, (old.nodes[id_].title, name))))
            use = use_in_words(old, old.nodes[id_], name, quoted)
            sentences.append(f"The most used downstream is {title}: {use[0].lower()}{use[1:]}")
        reads = reads_of(table, column)
        yield replace(change, use=" ".join(filter(None, sentences)), queries=reads.queries if reads else None)


def _place(table: Node) -> tuple[object, str] | None:
    """Gives where dbt builds a table, without the part of the schema that depends on the target."""
    relation = table.relation if table.traits.is_built else None
    return (table.config.get("schema"), relation.name.casefold()) if relation else None


def _spelt(table: Node, column: str) -> str:
    names = [one.name for one in table.columns]
    return (
        ColumnFinder(names).find(column)
        or ColumnFinder(table.usage.columns if table.usage else ()).find(column)
        or column
    )
