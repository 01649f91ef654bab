"""Removes from a visible node or test whatever would reveal a hidden one, apart from ids.

The ids are needed here, so `restricted` removes them afterwards.
"""

from collections import Counter
from collections.abc import Iterable, Set

from catalog.audience.fields import Field, Rewriter, Treatment, each_text
from catalog.audience.renaming import renamed
from catalog.audience.selection.hidden_names import MASK, HiddenNames
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.details import Details, MetricDetails, SavedQueryDetails, SemanticModelDetails
from catalog.model.lineage import Formula, Lineage
from catalog.model.nodes import Code, Constraint, Node
from catalog.model.tests import Test
from catalog.support.frozen import replace

_HIDDEN_REASON = "The details are left out, as they concern a table that is not in this catalog."
# What a visible thing is called, or looked up by. Every other text is masked, so a new field is too.
_OWN_NAMES = frozenset({
    "Node.name", "Node.label", "Test.name", "Column.name", "Column.parent", "Column.data_type",
    "Relation.database", "Relation.schema", "Relation.name", "Relation.quoted", "Relation.url",
    "SourceDetails.source_name",
})  # fmt: skip


class Concealer:
    def __init__(self, catalog: Catalog, visible: Set[str], excluded: Set[str]) -> None:
        """`excluded` are the hidden nodes that an exclusion names, unlike those merely outside the selection."""
        self._nodes = catalog.nodes
        self._visible = visible
        self._excluded = excluded
        # A package's tables, such as Elementary's `test_results`, are excluded as clutter, and are no secret.
        own_tables = (node for node in catalog.tables() if node.package == catalog.project_of(node).root_package)
        self.names = HiddenNames(catalog.nodes.values(), visible, excluded & {node.id for node in own_tables})
        self._texts = Rewriter(self._treatment_of)
        hidden = (node for node in catalog.nodes.values() if node.id not in visible)
        self._hidden_children = Counter(parent for node in hidden for parent in node.parents)
        self._inlining_hidden: set[str] = set()
        """Nodes whose definition holds part of a hidden one, and passes it to the nodes built on them."""
        for node in map(catalog.nodes.__getitem__, catalog.graph.order):
            is_inlined = node.materialized == "ephemeral" or node.traits.is_inlined
            if is_inlined and (self._reads_hidden(node) or not self._inlining_hidden.isdisjoint(node.parents)):
                self._inlining_hidden.add(node.id)

    def node(self, node: Node) -> Node:
        parents = tuple(parent for parent in node.parents if parent in self._visible)
        reads_hidden = self._reads_hidden(node)
        inlines_hidden = not self._inlining_hidden.isdisjoint(parents)
        return replace(
            node,
            hidden_parents=node.hidden_parents + len(node.parents) - len(parents),
            hidden_children=node.hidden_children + self._hidden_children[node.id],
            code=None if reads_hidden else self._code(node.code, inlines_hidden),
            columns=tuple(map(self._column, node.columns)),
            constraints=tuple(filter(self._names_only_visible, node.constraints)),
            details=self._details(node.details, parents, reads_hidden or inlines_hidden),
            lineage=node.lineage and self._lineage(node.lineage, reads_hidden, inlines_hidden),
        )

    def test(self, test: Test) -> Test:
        names_hidden = test.code is not None and self.names.are_in_sql(test.code.source)
        # dbt names a generic test after itself, its table and its column, and then its arguments.
        table = self._nodes.get(test.table_id)
        own = [test.package, f"source_{test.generic_name}", test.generic_name]
        own += [f"{table.title}_{column}" for column in test.columns] if table else []
        concealed = replace(
            renamed(test, lambda name: self.names.masked_name(name, own)),
            code=None if names_hidden else self._code(test.code, not self._inlining_hidden.isdisjoint(test.parents)),
            path=self._path(test.path),
            where=self._fragment(test.where),
            written_arguments=each_text(self.names.masked_value(test.written_arguments), self._fragment),
        )
        return self._texts.rewrite(concealed)

    def _fragment(self, sql: str) -> str:
        return MASK if self.names.are_in_sql(sql) else sql

    def macro(self, macro: Node) -> Node:
        """Drops a macro's code if it names something hidden.

        A macro is shared, so it may treat a hidden model specially, by name.
        """
        return replace(macro, code=None) if macro.code and self.names.are_in_text(macro.code.source) else macro

    def masked_texts(self, node: Node) -> Node:
        """Takes the names of hidden nodes out of what people wrote about it."""
        path = self._path(node.path) if node.kind == "macro" else node.path
        return replace(self._texts.rewrite(node), path=path, yaml_path=self._path(node.yaml_path))

    def without_hidden_names(self, names: Iterable[str]) -> tuple[str, ...]:
        """Keeps the tags or macros that are not named after something hidden."""
        return tuple(name for name in names if self.names.masked(name) == name)

    def _treatment_of(self, field: Field) -> Treatment | None:
        if field.name.endswith(".tags"):
            return self.without_hidden_names
        is_text = not field.rule.is_key and not field.types.isdisjoint((str, object)) and field.name not in _OWN_NAMES
        if is_text and field.rule.privacy == "sql":
            return lambda value: each_text(value, self.names.masked_code)
        is_masked = (is_text and field.rule.privacy in ("public", "prose")) or field.name == "Health.reason"
        return self.names.masked_value if is_masked else None

    def _path(self, path: str) -> str:
        """Drops a path that reveals a hidden name.

        A file that holds several things is often named after one of them.
        """
        return "" if self.names.are_in_name(path.rpartition("/")[2]) or self.names.masked(path) != path else path

    def _reads_hidden(self, node: Node) -> bool:
        read = {*node.parents, *(edge.from_id for edge in (node.lineage.edges if node.lineage else ()))}
        if not read <= self._visible:
            return True
        direct_tables = node.lineage.direct_tables if node.lineage else ()
        return any(map(self._is_hidden_table, direct_tables)) or bool(
            node.code and self.names.are_in_sql(node.code.source)
        )

    def _is_hidden_table(self, name: str) -> bool:
        return self.names.are_in_sql(name) or self.names.are_in_text(name.rpartition(".")[2])

    def _code(self, code: Code | None, inlines_hidden: bool) -> Code | None:
        if code is None:
            return None
        compiled = "" if inlines_hidden or self.names.are_in_sql(code.compiled) else code.compiled
        return replace(code, compiled=self.names.masked_code(compiled))

    def _column(self, column: Column) -> Column:
        """Drops a description that is inherited from an excluded table."""
        origin = column.description_from
        if origin is None or origin.node_id in self._visible or origin.node_id not in self._excluded:
            return column
        return replace(column, description=column.comment, description_kind="comment" if column.comment else "own")

    def _names_only_visible(self, constraint: Constraint) -> bool:
        if constraint.type == "foreign_key" and self.names.are_in_text(constraint.expression):
            return False
        return not self.names.are_in_sql(constraint.expression)

    def _lineage(self, lineage: Lineage, reads_hidden: bool, inlines_hidden: bool) -> Lineage:
        formulas = {
            column: replace(formula, expression="" if reads_hidden else self._expression(formula.expression))
            for column, formula in lineage.formulas.items()
        }
        for edge in lineage.edges:
            if edge.to_column and edge.from_id not in self._visible:
                formulas[edge.to_column] = Formula("hidden")
        quotes_hidden = (reads_hidden or inlines_hidden) and any(mark in lineage.reason for mark in "`'\"")
        if quotes_hidden or self.names.are_in_text(lineage.reason):
            lineage = replace(lineage, reason=_HIDDEN_REASON, advice="")
        return replace(
            lineage,
            formulas=formulas,
            direct_tables=tuple(name for name in lineage.direct_tables if not self._is_hidden_table(name)),
        )

    def _expression(self, sql: str) -> str:
        return "" if self.names.are_in_sql(sql) else sql

    def _details(self, details: Details | None, parents: tuple[str, ...], is_built_on_hidden: bool) -> Details | None:
        match details:
            case MetricDetails():
                tables = {table for table, _ in details.expressions} | {ref.node_id for ref in details.columns}
                if is_built_on_hidden or not tables <= self._visible:
                    return MetricDetails(type=details.type, columns=details.columns)
            case SemanticModelDetails() if is_built_on_hidden:
                # Without an expression of its own, a field is named after a column of the hidden table.
                return SemanticModelDetails()
            case SavedQueryDetails() if is_built_on_hidden:
                names = {self._nodes[parent].name for parent in parents}
                metrics = tuple(name for name in details.metrics if name in names)
                return SavedQueryDetails(metrics=metrics, exports=details.exports)
        return details
