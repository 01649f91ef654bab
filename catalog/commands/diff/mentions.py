"""Finds where a table's columns are named outside any model: in tests, the semantic layer and its own configuration."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from catalog.commands.diff.changes import label
from catalog.commands.diff.tokens import sql_tokens, template_keys, words
from catalog.enrich.lineage.options import column_options, texts_in
from catalog.model.catalog import Catalog
from catalog.model.details import MetricDetails, SemanticModelDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query import Query
from catalog.support.lexer import has_jinja, without_strings

_NO_COLUMNS = ("values", "value_set", "to", "field", "column_name")


class Mentions:
    def __init__(self, new: Catalog) -> None:
        self._query, self._new = Query(new), new

    def of(self, table: Node) -> Iterator[tuple[Node | Test, str, str]]:
        """Gives each thing that may name the table's columns, with what to call it and its text."""
        for test in self._new.tests_by_parent.get(table.id, ()):
            yield test, describe_test(test), _text_of(self._new, test, table)
        for child in self._query.child_nodes(table.id):
            if isinstance(child.details, SemanticModelDetails):
                expressions = (one.expression or one.name for one in child.details.fields if one.role != "measure")
                yield child, label(child), " ".join(map(without_strings, expressions))
            for key in (one for one in child.constraints if one.to_id == table.id):
                yield child, label(child), " ".join(key.to_columns)
            for test in self._new.tests_by_table.get(child.id, ()):
                if test.kind == "unit":
                    yield test, describe_test(test), _fixture_of(test, table)
        for node, expression in self._measures.get(table.id, ()):
            yield node, label(node), without_strings(expression)
        yield from ((table, f"{table.title} ({option})", text) for option, text in column_options(table))

    @cached_property
    def _measures(self) -> dict[str, list[tuple[Node, str]]]:
        """By table, the expressions of metrics, and of the measures that no metric uses."""
        found: dict[str, list[tuple[Node, str]]] = {}
        for node in self._new.nodes.values():
            for table_id, sql in node.details.expressions if isinstance(node.details, MetricDetails) else ():
                found.setdefault(table_id, []).append((node, sql))
        measured = {(table_id, sql) for table_id, pairs in found.items() for _, sql in pairs}
        for node in self._new.nodes.values():
            for one in node.details.fields if isinstance(node.details, SemanticModelDetails) else ():
                for table_id in node.parents:
                    if one.role == "measure" and (table_id, one.expression or one.name) not in measured:
                        found.setdefault(table_id, []).append((node, one.expression or one.name))
        return found


def describe_test(test: Test) -> str:
    return f"{test.short_name} test" if test.generic_name else test.name


@lru_cache(maxsize=512)
def words_of(source: str, compiled: str, language: str) -> set[str]:
    keys = [*template_keys(source), *(token.key for token in sql_tokens(compiled))]
    return words(" ".join(keys) if language == "sql" else source)


def _text_of(catalog: Catalog, test: Test, table: Node) -> str:
    if test.kind == "singular":
        return " ".join(words_of(test.code.source, test.code.compiled, "sql")) if test.code else ""
    if test.kind == "unit":
        return " ".join(_keys(test.arguments.get("expect")))
    texts = list(test.columns_in(table.id))
    if table.id == test.table_id or not test.to_id:
        texts += (text for key, value in test.arguments.items() if key not in _NO_COLUMNS for text in texts_in(value))
        # A test of the project's own may name a column in its SQL.
        macros = (catalog.nodes[id_].code for id_ in test.macros if id_ in catalog.nodes)
        texts += (key for code in macros if code for key in template_keys(code.source) if not has_jinja(key))
        texts.append(test.where)
    return " ".join(map(without_strings, texts))


def _fixture_of(test: Test, table: Node) -> str:
    given = test.arguments.get("given")
    inputs = (one for one in given if isinstance(one, dict)) if isinstance(given, list) else ()
    return " ".join(
        key for one in inputs if table.name.casefold() in words(str(one.get("input"))) for key in _keys(one)
    )


def _keys(fixture: object) -> Iterator[str]:
    """Gives the columns of a unit test's rows, which are dictionaries, CSV or SQL."""
    rows = fixture.get("rows") if isinstance(fixture, dict) else None
    if isinstance(rows, str):
        yield rows.strip().partition("\n")[0]
    elif isinstance(rows, list):
        yield from (str(key) for row in rows if isinstance(row, dict) for key in row)
