"""Finds the columns that tests, semantic definitions, a table's configuration and dbt's own merges name.

The text that names a column may be redacted later, so these uses are worked out here, before that happens.
"""

import re
from collections.abc import Iterator

from catalog.enrich.lineage.options import column_options
from catalog.enrich.lineage.own_queries import in_compiled, in_source, text_of_sent_queries
from catalog.enrich.lineage.templates import Templates
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails, SemanticModelDetails, SnapshotDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.support.frozen import replace

_WORD = re.compile(r"\w+")
_COMPARES_ALL_COLUMNS = ("equality", "expect_table_columns_to_match_set")


def with_named_columns(catalog: Catalog) -> Catalog:
    changed, templates = [], Templates(catalog)
    for node in catalog.nodes.values():
        row_keys, named = _row_keys(templates, node), tuple(dict.fromkeys(_named_by(catalog, node)))
        configured = tuple(name for name in _configured(node) if name not in row_keys)
        if (row_keys, configured, named) != (node.row_keys, node.configured_columns, node.named_columns):
            changed.append(replace(node, row_keys=row_keys, configured_columns=configured, named_columns=named))
    reads: dict[str, list[ColumnRef]] = {}
    for table in catalog.tables():
        if tests := catalog.tests_by_parent.get(table.id):
            columns = _Columns(table)
            for test in tests:
                reads.setdefault(test.id, []).extend(ColumnRef(table.id, name) for name in _read_by(test, columns))
    tests_with_reads = (replace(catalog.tests[id_], reads=tuple(found)) for id_, found in reads.items())
    return catalog.with_nodes(changed).with_tests(tests_with_reads)


class _Columns:
    """One table's columns, to be found in any text as whole words."""

    def __init__(self, table: Node) -> None:
        self.table_id = table.id
        self.names = [column.name for column in table.columns]
        self._by_word: dict[str, list[str]] = {}
        self._of_several_words: list[str] = []
        for name in self.names:
            if _WORD.fullmatch(name):
                self._by_word.setdefault(name.casefold(), []).append(name)
            else:
                self._of_several_words.append(name)

    def named_in(self, *texts: str) -> list[str]:
        text = " ".join(texts).casefold()
        found = [name for word in dict.fromkeys(_WORD.findall(text)) for name in self._by_word.get(word, ())]
        return found + [
            name
            for name in self._of_several_words
            if name.casefold() in text and re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text)
        ]


def _read_by(test: Test, columns: _Columns) -> list[str]:
    is_own = test.table_id == columns.table_id
    if test.kind == "unit":
        return columns.names if is_own else []
    if test.kind == "singular":
        return columns.named_in(test.code.compiled or test.code.source) if test.code else []
    if test.to_id:
        return columns.named_in(*test.columns_in(columns.table_id), test.where if is_own else "")
    if not test.columns and test.generic_name in _COMPARES_ALL_COLUMNS:
        return columns.names
    arguments = (str(value) for key, value in test.arguments.items() if key != "values")
    return columns.named_in(*test.columns, test.where, *arguments)


def _row_keys(templates: Templates, node: Node) -> tuple[str, ...]:
    if isinstance(details := node.details, SnapshotDetails):
        if details.strategy == "check" and details.check_columns in ((), ("all",)):
            return tuple(column.name for column in node.columns if column.name not in details.added_columns)
        return tuple(_Columns(node).named_in(*node.unique_key, details.updated_at, *details.check_columns))
    if node.materialized != "incremental":
        return ()
    own_filters = node.lineage.own_filters if node.lineage else ()
    columns = _Columns(node)
    untraced = (*_read_untraced(node, columns), *columns.named_in(text_of_sent_queries(templates, node)))
    return tuple(dict.fromkeys((*columns.named_in(*node.unique_key), *own_filters, *untraced)))


def _read_untraced(node: Node, columns: _Columns) -> list[str]:
    """Lists what a model selects from its own table in a query that is not in its compiled SQL."""
    if not node.code or not (written := columns.named_in(*(query.selected for query in in_source(node)))):
        return []
    sql = node.code.compiled or (node.lineage.rendered_sql if node.lineage else "")
    traced = columns.named_in(*(query.selected for query in in_compiled(node, sql)))
    return [name for name in written if name not in traced]


def _configured(node: Node) -> list[str]:
    texts = [text for _, text in column_options(node)] if node.is_table else []
    return _Columns(node).named_in(*texts) if texts else []


def _named_by(catalog: Catalog, node: Node) -> Iterator[ColumnRef]:
    match node.details:
        case SemanticModelDetails(fields=fields):
            texts = [(id_, " ".join(one.expression or one.name for one in fields)) for id_ in node.parents]
        case MetricDetails(expressions=expressions):
            texts = list(expressions)
        case _:
            return
    for id_, text in texts:
        if id_ in catalog.nodes:
            yield from (ColumnRef(id_, name) for name in _Columns(catalog.nodes[id_]).named_in(text))
