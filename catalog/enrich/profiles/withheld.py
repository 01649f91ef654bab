"""Decides which columns may never have values. The collector and every build ask here."""

from collections.abc import Iterable, Sequence

from catalog.enrich.lineage.sensitivity import MarkFlow, marks
from catalog.enrich.personal import looks_personal
from catalog.enrich.suspects import Suspects
from catalog.model.catalog import Catalog
from catalog.model.column_graph import walk
from catalog.model.columns import ColumnRef, Sensitivity
from catalog.support.frozen import replace

SENSITIVE = "it is sensitive"
IN_SENSITIVE_TABLE = "its table is marked sensitive"
PERSONAL = "it looks personal"
RELATED = "it shares its values with a column that is sensitive or looks personal"
UNCLEARED = "lineage cannot rule out that it holds sensitive or personal data"


def withheld_columns(catalog: Catalog, labels: Sequence[str]) -> dict[ColumnRef, str]:
    """Gives each column that may not have values, with why. No reason names another table."""
    own: dict[ColumnRef, str] = {}
    of_tables: list[ColumnRef] = []
    cleared: set[ColumnRef] = set()
    for node in catalog.tables():
        is_marked = bool(marks(node.tags, node.meta, labels))
        for column in node.columns:
            ref = ColumnRef(node.id, column.name)
            if column.meta and marks(column.tags, column.meta, labels) is None:
                cleared.add(ref)
            elif is_marked:
                of_tables.append(ref)
            if column.sensitivity or looks_personal(node, column):
                own[ref] = SENSITIVE if column.sensitivity else PERSONAL
    flow = MarkFlow(catalog, cleared)
    known = set(walk(own.keys() - cleared, flow.onward))

    def unexplained_inputs(ref: ColumnRef) -> list[ColumnRef]:
        """Where no input is known to be personal, the data must come from one that has a harmless name."""
        inputs = [one for one in catalog.column_graph.made_of(ref) if one not in cleared]
        copied = [ColumnRef(e.from_id, e.from_column) for e in catalog.column_graph.sources(ref) if e.kind != "derived"]
        return inputs if known.isdisjoint(inputs) else [one for one in copied if one not in cleared]

    related = walk(walk(own.keys() - cleared, unexplained_inputs), flow.onward)
    suspects = Suspects(_marking(catalog, related), labels)
    return (
        dict.fromkeys(suspects.columns, UNCLEARED)
        | dict.fromkeys(related, RELATED)
        | dict.fromkeys(of_tables, IN_SENSITIVE_TABLE)
        | own
    )


def _marking(catalog: Catalog, refs: Iterable[ColumnRef]) -> Catalog:
    """Marks these columns, so that gaps are followed from them as from any sensitive one."""
    names: dict[str, set[str]] = {}
    for ref in refs:
        names.setdefault(ref.node_id, set()).add(ref.column)
    mark = Sensitivity(())
    return catalog.with_nodes(
        replace(
            node,
            columns=tuple(
                replace(column, sensitivity=column.sensitivity or mark) if column.name in names[node.id] else column
                for column in node.columns
            ),
        )
        for node in catalog.tables()
        if node.id in names
    )
