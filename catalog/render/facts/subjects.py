"""What facts are about. A subject keeps the look-ups that several of its facts share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from catalog.enrich.warehouse.drift import described_but_absent
from catalog.enrich.warehouse.names import reads_a_file
from catalog.model.addresses import column_anchors, node_page
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.render.site import Site
from catalog.support.frozen import Frozen

D = TypeVar("D")

_POSTGRES_NAME_LENGTH = 63
"""Postgres cuts a longer name without an error."""


class ColumnName(Frozen, frozen=True):
    """A column of another node."""

    id: str
    column: str


@dataclass(frozen=True)
class NodeSubject:
    site: Site
    node: Node

    def details(self, empty: D) -> D:
        """Gives the node's details if they are of the same kind as `empty`, and otherwise `empty`."""
        return self.node.details if isinstance(self.node.details, type(empty)) else empty

    def columns(self) -> list["ColumnSubject"]:
        return [ColumnSubject(self, column) for column in self.node.columns]

    @cached_property
    def page(self) -> str:
        return node_page(self.node.id)

    @cached_property
    def anchors(self) -> dict[str, str]:
        return column_anchors(column.name for column in self.node.columns)

    @cached_property
    def in_warehouse(self) -> bool | None:
        """None where dbt did not look, or the table is not meant to be there."""
        relation = self.node.relation
        return relation.in_warehouse if relation and not reads_a_file(relation) else None

    @cached_property
    def columns_in_warehouse(self) -> dict[str, bool]:
        """Tells which columns the warehouse has. Those that dbt could not look for are left out."""
        # An incremental model's SQL may make a column that dbt has not added to its table.
        unbuilt = (column for column in self.node.columns if column.in_warehouse is False and not column.parent)
        built = {column.name: True for column in self.node.columns if column.in_warehouse}
        whole = (column for column in unbuilt if column.name[:_POSTGRES_NAME_LENGTH] not in built)
        absent = {column.name: False for column in (*described_but_absent(self.node), *whole)}
        return built | absent

    @cached_property
    def warnings(self) -> str:
        date = self.node.deprecation_date
        warnings = [f"Deprecated: not supported after {date}."] if date else []
        warnings += ["dbt did not find the table in the warehouse."] if self.in_warehouse is False else []
        return " ".join(warnings)

    @cached_property
    def tests_by_column(self) -> dict[str, tuple[str, ...]]:
        """The kinds of test on each column, such as `not_null` and `unique`."""
        names: dict[str, set[str]] = {}
        for test in self.site.query.tests_of(self.node.id):
            for column in test.columns if test.table_id == self.node.id else ():
                names.setdefault(column, set()).add(test.short_name)
        return {column: tuple(sorted(kinds)) for column, kinds in names.items()}


class ColumnSubject(Frozen, frozen=True):
    table: NodeSubject
    column: Column


class TestSubject(Frozen, frozen=True):
    site: Site
    test: Test
