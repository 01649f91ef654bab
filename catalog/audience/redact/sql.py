"""`--no-sql`: a node or test without any of the SQL that it holds."""

import re

from catalog.model.details import (
    Details,
    MetricDetails,
    SavedQueryDetails,
    SemanticModelDetails,
    SnapshotDetails,
    SourceDetails,
)
from catalog.model.lineage import Formula
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.support.frozen import replace

_EXPRESSION = re.compile(r"[('|]|::|\s[-+*/]\s|\bcase\s+when\b", re.IGNORECASE)


def node_without_sql(node: Node) -> Node:
    lineage = node.lineage
    if lineage:
        lineage = replace(lineage, formulas={name: Formula(one.origin) for name, one in lineage.formulas.items()})
    return replace(
        node,
        code=None,
        unique_key=_if_names(node.unique_key, node),
        constraints=tuple(replace(one, expression="") for one in node.constraints),
        details=_details(node),
        lineage=lineage,
    )


def data_test_without_sql(test: Test, table: Node | None) -> Test:
    return replace(test, code=None, where="", columns=_if_names(test.columns, table))


def _if_names(names: tuple[str, ...], table: Node | None) -> tuple[str, ...]:
    """dbt takes an expression wherever it asks for a column. Part of a key would mislead, so all of it goes."""
    doubtful = set(filter(_EXPRESSION.search, names))
    return () if doubtful and doubtful - {column.name for column in (table.columns if table else ())} else names


def _details(node: Node) -> Details | None:
    match details := node.details:
        case MetricDetails():
            return replace(details, definition="", filters=(), expressions=())
        case SemanticModelDetails():
            return replace(details, fields=tuple(replace(one, expression="") for one in details.fields))
        case SavedQueryDetails():
            return replace(details, filters=())
        case SourceDetails():
            return replace(details, loaded_at_field="".join(_if_names((details.loaded_at_field,), node)))
        case SnapshotDetails():
            return replace(details, updated_at="".join(_if_names((details.updated_at,), node)))
    return details
