"""Marks every column whose value is made from a sensitive one."""

from collections.abc import Iterable, Iterator, Sequence

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef, Meta, Sensitivity
from catalog.support.frozen import replace
from catalog.support.walking import walk

_NO = frozenset({"false", "no", "n", "0", "off", "none"})


def marks(tags: Iterable[str], meta: Meta, labels: Sequence[str]) -> tuple[str, ...] | None:
    """Gives the sensitive labels that the tags and `meta` set. Empty if they set none, and None for `pii: false`."""
    said = {key.strip().casefold(): value for key, value in meta.items() if value not in (None, "")}
    said = dict.fromkeys((tag.strip().casefold() for tag in tags), True) | said
    answers = {label: said[key] for label in labels if (key := label.strip().casefold()) in said}
    found = tuple(label for label, answer in answers.items() if answer and str(answer).strip().lower() not in _NO)
    return None if answers and not found else found


def cleared_columns(catalog: Catalog, labels: Sequence[str]) -> Iterator[ColumnRef]:
    """Gives the columns whose `meta` switches the mark off, as `pii: false` does. It lifts no policy tag or mask."""
    for node in catalog.tables():
        for column in node.columns:
            if column.meta and not column.restrictions and marks(column.tags, column.meta, labels) is None:
                yield ColumnRef(node.id, column.name)


def spread_sensitivity(catalog: Catalog, labels: Sequence[str]) -> Catalog:
    marked = {
        ColumnRef(node.id, column.name): found
        for node in catalog.tables()
        for column in node.columns
        if column.tags or column.meta or column.restrictions
        if (found := (*(marks(column.tags, column.meta, labels) or ()), *column.restrictions))
    }
    if not marked:
        return catalog

    flow = MarkFlow(catalog, set(cleared_columns(catalog, labels)))
    previous = walk(marked, flow.onward)
    every_label = (*labels, *sorted({label for found in marked.values() for label in found}))
    starts = {label: [ref for ref in marked if label in marked[ref]] for label in every_label}
    reached = {
        label: previous if len(refs) == len(marked) else walk(refs, flow.onward) for label, refs in starts.items()
    }

    def sensitivity(ref: ColumnRef) -> Sensitivity:
        return Sensitivity(tuple(label for label in reached if ref in reached[label]), ref not in marked, previous[ref])

    changed = []
    for node in (catalog.nodes[id_] for id_ in {ref.node_id for ref in previous}):
        refs = ((column, ColumnRef(node.id, column.name)) for column in node.columns)
        columns = (replace(column, sensitivity=sensitivity(ref)) if ref in previous else column for column, ref in refs)
        changed.append(replace(node, columns=tuple(columns)))
    return catalog.with_nodes(changed)


class MarkFlow:
    """Says where a sensitive mark goes next.

    Edges join whole columns, so a sensitive field marks the struct that holds it, and the same field in a copy.
    """

    def __init__(self, catalog: Catalog, cleared: set[ColumnRef]) -> None:
        self._columns = catalog.column_graph
        self._cleared = cleared
        self._holders = {
            ColumnRef(node.id, column.name): ColumnRef(node.id, column.parent)
            for node in catalog.tables()
            for column in node.columns
            if column.parent
        }

    def onward(self, ref: ColumnRef) -> list[ColumnRef]:
        following = [*self._columns.made_from(ref), *self._of_field(ref)]
        return [column for column in following if column not in self._cleared]

    def _of_field(self, ref: ColumnRef) -> Iterator[ColumnRef]:
        if ref in self._holders:
            yield self._holders[ref]
            holder, dot, field = ref.column.partition(".")
            for copy in self._columns.made_from(ColumnRef(ref.node_id, holder)):
                if (twin := ColumnRef(copy.node_id, copy.column + dot + field)) in self._holders:
                    yield twin
