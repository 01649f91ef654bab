"""Finds where data may flow without column lineage seeing it."""

from catalog.model.catalog import Catalog


def unseen_reads(catalog: Catalog, holding: set[str]) -> dict[str, list[str]]:
    """Gives each model that may take data from these tables where lineage cannot see, with the tables that it reads."""
    reads: dict[str, list[str]] = {}
    # Past one gap, nothing says which columns hold the data, so every later gap may hide it as well.
    past_gap: set[str] = set()
    pending = list(holding)
    while pending:
        id_ = pending.pop()
        children = catalog.graph.children(id_)
        untraced = [child for child in children if (lineage := catalog.nodes[child].lineage) and lineage.may_hide_uses]
        untraced += catalog.column_graph.direct_readers(id_)
        for reader in untraced:
            reads.setdefault(reader, []).append(id_)
        reached = {*untraced, *(children if id_ in past_gap else ())} - past_gap
        past_gap |= reached
        pending += reached
    return {reader: sorted(set(tables)) for reader, tables in reads.items()}
