"""Finds the columns that may hold sensitive or personal data, for which a profile may hold only counts."""

import re
from collections.abc import Iterable, Iterator, Sequence

from catalog.enrich.lineage.sensitivity import MarkFlow, cleared_columns, marks
from catalog.enrich.personal import looks_personal, may_be_about_a_person
from catalog.enrich.profiles.families import family_of
from catalog.enrich.suspects import Suspects
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef, Sensitivity
from catalog.model.nodes import Node
from catalog.support.frozen import replace
from catalog.support.lexer import without_strings
from catalog.support.walking import walk

SENSITIVE = "it is sensitive"
IN_SENSITIVE_TABLE = "its table is marked sensitive"
PERSONAL = "it looks personal"
FROM_PERSONAL = "it is made from a field that looks personal"
RELATED = "it shares its values with a column that is sensitive or looks personal"
NOT_RULED_OUT = "lineage cannot rule out that it holds sensitive or personal data"

_LOOKS_UP_A_KEY = re.compile(r"->|#>|\[|json|path|extract|\bget\b", re.IGNORECASE)


def withheld_columns(catalog: Catalog, labels: Sequence[str], *, by_names: bool = True) -> dict[ColumnRef, str]:
    """Gives each such column and the reason. No reason names another table. Without `by_names`, only marks count."""
    own: dict[ColumnRef, str] = {}
    of_tables: list[ColumnRef] = []
    of_marked_tables: list[ColumnRef] = []
    numbers: list[ColumnRef] = []
    cleared = set(cleared_columns(catalog, labels))
    for node in catalog.tables():
        is_marked = bool(marks(node.tags, node.meta, labels))
        # A table is also tagged just because a marked column reaches it, which says nothing of the others' origins.
        is_whole = is_marked and not any(column.sensitivity for column in node.columns)
        for column in node.columns:
            ref = ColumnRef(node.id, column.name)
            if is_marked and ref not in cleared:
                of_tables.append(ref)
                of_marked_tables += [ref] if is_whole else []
            if column.sensitivity or (by_names and looks_personal(node, column)):
                own[ref] = SENSITIVE if column.sensitivity else PERSONAL
            elif by_names and ref not in cleared and _reads_personal_field(catalog, node, column):
                own[ref] = FROM_PERSONAL
            elif by_names and ref not in cleared and _is_personal_number(column):
                numbers.append(ref)
    flow = MarkFlow(catalog, cleared)
    known = set(walk(own.keys() - cleared, flow.onward))

    def copied(ref: ColumnRef) -> list[ColumnRef]:
        edges = (edge for edge in catalog.column_graph.sources(ref) if edge.kind != "derived")
        return [one for edge in edges if (one := ColumnRef(edge.from_id, edge.from_column)) not in cleared]

    def unexplained_inputs(ref: ColumnRef) -> list[ColumnRef]:
        """Where no input is known to be personal, the data must come from one that has a harmless name."""
        inputs = [one for one in catalog.column_graph.made_of(ref) if one not in cleared]
        return inputs if known.isdisjoint(inputs) else copied(ref)

    related = walk([*walk(own.keys() - cleared, unexplained_inputs), *walk(of_marked_tables, copied)], flow.onward)
    stale = walk(set(_stale_columns(catalog, [*related, *of_tables])) - cleared, flow.onward)
    suspects = Suspects(_with_marks(catalog, [*related, *stale]), labels)
    return (
        dict.fromkeys([*suspects.columns, *stale], NOT_RULED_OUT)
        | dict.fromkeys([*related, *walk(walk(numbers, copied), flow.onward)], RELATED)
        | dict.fromkeys(numbers, PERSONAL)
        | dict.fromkeys(of_tables, IN_SENSITIVE_TABLE)
        | own
    )


def _is_personal_number(column: Column) -> bool:
    """A number gets a range without being listed, so `salary`, `zip` or `phone` counts in a table of any name."""
    return family_of(column) == "number" and may_be_about_a_person(column.name)


def _reads_personal_field(catalog: Catalog, node: Node, column: Column) -> bool:
    """Looks in the formula for what lineage has no column for: a JSON key, a struct's field, an undeclared table's."""
    if not (node.lineage and (formula := node.lineage.formulas.get(column.name))):
        return False
    sql = formula.expression
    expression = sql if _LOOKS_UP_A_KEY.search(sql) else without_strings(sql)
    inputs = catalog.column_graph.made_of(ColumnRef(node.id, column.name))
    names = {name.casefold(): name for name in re.findall(r"\w+", expression)}
    unlisted = names.keys() - {word for one in inputs for word in re.findall(r"\w+", one.column.casefold())}
    tables = [catalog.nodes[id_] for id_ in {one.node_id for one in inputs} if id_ in catalog.nodes]
    tables += (replace(node, name=name.rpartition(".")[2]) for name in node.lineage.direct_tables)
    return any(looks_personal(table, Column(names[name])) for table in tables or [node] for name in unlisted)


def _stale_columns(catalog: Catalog, personal: Iterable[ColumnRef]) -> Iterator[ColumnRef]:
    """Gives the columns downstream of personal data that today's SQL does not make, and so may hold anything."""
    for node in map(catalog.nodes.__getitem__, catalog.graph.downstream({ref.node_id for ref in personal})):
        for column in node.columns:
            formula = node.lineage.formulas.get(column.name) if node.lineage else None
            if formula and formula.origin == "stale" and column.in_warehouse is not False:
                yield ColumnRef(node.id, column.name)


def _with_marks(catalog: Catalog, refs: Iterable[ColumnRef]) -> Catalog:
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
