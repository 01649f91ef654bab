"""Facts about columns."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

from catalog.model.profiles import ColumnProfile, Values
from catalog.query.usage import reads_of, use_in_words
from catalog.render.facts import nodes
from catalog.render.facts.fact import Fact
from catalog.render.facts.nodes import NodeFact, Texts, has_profiles, has_usage
from catalog.render.facts.subjects import ColumnName, ColumnSubject
from catalog.support.frozen import Frozen
from catalog.support.markdown import to_plain

ColumnFact = Fact[ColumnSubject]

# Who reads it
_UsageFact = partial(ColumnFact, changes_every_run=True, is_listed_on_page=False, is_available=has_usage, width=12)
QUERIES = _UsageFact(
    "queries", "Queries", lambda it: (reads := reads_of(it.table.node, it.column.name)) and reads.queries, int | None
)
USE = _UsageFact("use", "Use", lambda it: use_in_words(it.table.site.catalog, it.table.node, it.column.name))

IN_EVERY_OUTPUT: tuple[ColumnFact, ...] = (QUERIES,)
"""A fact declared here is added to columns.csv, the Columns sheet, the JSON export, a column's row, `show` and MCP.

The facts below instead have a place of their own in each output that shows them.
"""

_NO_PROFILE, _NO_VALUES = ColumnProfile(), Values()
_ProfileFact = partial(ColumnFact, changes_every_run=True, is_available=has_profiles)


class Common(Frozen, frozen=True):
    """A value, and how many rows have it."""

    value: str
    rows: int


def of_table(fact: NodeFact) -> ColumnFact:
    """Gives a fact about a column's table, to repeat in each of its columns' rows."""
    get, words = fact.get, fact.words
    return replace(
        cast(ColumnFact, fact),
        get=lambda it: get(it.table),
        words=(lambda it: words(it.table)) if words else None,
        edits=None,
        declared_as=f"table.{fact.declared_as}",
    )


def _description_origin(it: ColumnSubject) -> str:
    if origin := it.column.description_from:
        return f"{it.table.site.catalog.nodes[origin.node_id].title}.{origin.column}"
    return {"own": "", "inherited": "a table upstream", "comment": "the warehouse"}[it.column.description_kind]


def _warnings(it: ColumnSubject) -> str:
    is_absent = it.table.columns_in_warehouse.get(it.column.name) is False
    return f"Not in the warehouse. {it.table.warnings}".strip() if is_absent else it.table.warnings


def _profile(it: ColumnSubject) -> ColumnProfile:
    return it.column.profile or _NO_PROFILE


def _values(it: ColumnSubject) -> Values:
    return _profile(it).values or _NO_VALUES


def _commonest_in_words(it: ColumnSubject) -> str:
    values = _values(it)
    others = [f"all other values ({values.other_rows:,})"] if values.other_rows else []
    return ", ".join([*(f"{one.value} ({one.rows:,})" for one in values.commonest), *others])


def _profiled(it: ColumnSubject) -> str:
    estimated = ", distinct values estimated" if _profile(it).is_approximate else ""
    return nodes.PROFILED_AT.text(it.table) + estimated if it.column.profile else ""


NAME = ColumnFact("column", "Column", lambda it: it.column.name, width=32)
DATA_TYPE = ColumnFact("data_type", "Data type", lambda it: it.column.data_type)
DESCRIPTION = ColumnFact(
    "description",
    "Description",
    lambda it: it.column.description and to_plain(it.column.description),
    privacy="prose",
    width=70,
    edits="description",
)
DESCRIPTION_KIND = ColumnFact("description_kind", "Description is", lambda it: it.column.description_kind)
DESCRIPTION_FROM = ColumnFact(
    "description_from",
    "Description from",
    lambda it: (origin := it.column.description_from) and ColumnName(origin.node_id, origin.column),
    ColumnName | None,
    words=_description_origin,
    width=36,
)
TESTS = ColumnFact("tests", "Tests", lambda it: it.table.tests_by_column.get(it.column.name, ()), Texts, width=24)
IS_SENSITIVE = ColumnFact(
    "sensitive", "Is sensitive", lambda it: it.column.sensitivity and True, bool | None, edits="sensitive"
)
SENSITIVE_LABELS = ColumnFact(
    "sensitive_labels",
    "Sensitive",
    lambda it: it.column.sensitivity.labels if it.column.sensitivity else (),
    Texts,
    width=14,
    edits="sensitive",
)
TAGS = ColumnFact("tags", "Tags", lambda it: it.column.tags, Texts)
META = ColumnFact("meta", "Meta", lambda it: dict(it.column.meta), dict[str, Any], privacy="prose")
ANCHOR = ColumnFact("anchor", "Anchor", lambda it: it.table.anchors[it.column.name])
PAGE = ColumnFact(
    "page", "Page", lambda it: f"{it.table.page}#{it.table.anchors[it.column.name]}", style="page", width=50
)
IN_WAREHOUSE = ColumnFact(
    "in_warehouse", "Found in the warehouse", lambda it: it.table.columns_in_warehouse.get(it.column.name), bool | None
)
WARNINGS = ColumnFact("warnings", "Warnings", _warnings, width=30)

# What a profile found
NULL_SHARE = _ProfileFact("null_share", "Null share", lambda it: _profile(it).null_share, float | None, width=12)
DISTINCT_COUNT = _ProfileFact(
    "distinct_count", "Distinct values", lambda it: _profile(it).distinct_count, int | None, width=16
)
DISTINCT_IS_APPROXIMATE = _ProfileFact(
    "distinct_is_approximate",
    "Distinct values are estimated",
    lambda it: None if _profile(it).distinct_count is None else _profile(it).is_approximate,
    bool | None,
)
COMMONEST = _ProfileFact(
    "commonest",
    "Commonest values",
    lambda it: tuple(Common(one.value, one.rows) for one in _values(it).commonest),
    tuple[Common, ...],
    privacy="data",
    words=_commonest_in_words,
    width=40,
)
OTHER_ROWS = _ProfileFact(
    "other_rows", "Rows with other values", lambda it: _values(it).other_rows or None, int | None, privacy="data"
)
EDGES = _ProfileFact("edges", "Histogram's edges", lambda it: _values(it).edges, Texts, privacy="data")
HISTOGRAM = _ProfileFact(
    "histogram", "Histogram", lambda it: _values(it).histogram, tuple[int | None, ...], privacy="data"
)
VALUES_WITHHELD = _ProfileFact("values_withheld", "Values withheld", lambda it: _profile(it).withheld)
PROFILED_AT = _ProfileFact(
    "profiled_at",
    "Profiled",
    lambda it: it.column.profile and nodes.PROFILED_AT.get(it.table),
    nodes.PROFILED_AT.type,
    words=_profiled,
    width=30,
)
