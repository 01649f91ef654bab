"""What the new side's own run shows. A target folder may still hold the files of an earlier one."""

from collections.abc import Container, Iterator

from catalog.commands.diff.changes import FailedTest, RowCount, Unfinished
from catalog.commands.diff.template import Template
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.results import FAILURES, Result
from catalog.model.tests import Test

_LISTED = ("table", "view", "incremental", "seed", "snapshot")
"""The materializations that every adapter lists in catalog.json."""


class Evidence:
    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._old, self._new = old, new

    def result(self, item: Node | Test) -> Result | None:
        """Gives its result on the new side, unless that is the old side's result over again."""
        twin = self._old.nodes.get(item.id) or self._old.tests.get(item.id)
        return None if twin and twin.result == item.result else item.result

    def ran(self, item: Node | Test) -> bool:
        """Tells whether the code in the manifest has run on the warehouse without an error."""
        result, parsed = self.result(item), self._new.project_of(item).made_at("manifest.json")
        is_current = bool(result and result.at and parsed and result.at >= parsed)
        return is_current and result is not None and result.status not in ("error", "skipped")

    def is_listed_anew(self, node: Node) -> bool:
        """Tells whether catalog.json shows the table as the change leaves it."""
        listed, parsed = (
            self._new.project_of(node).made_at("catalog.json"),
            self._new.project_of(node).made_at("manifest.json"),
        )
        result = self.result(node)
        if not node.is_catalogued or not listed or not parsed or (result and result.status in ("error", "skipped")):
            return False
        return listed >= parsed

    def is_missed_by_catalog(self, node: Node) -> bool:
        """Tells whether a table was built, and yet is not in a catalog.json that was written after that."""
        result, listed = self.result(node), self._new.project_of(node).made_at("catalog.json")
        if node.is_catalogued or node.materialized not in _LISTED or not (result and result.at and listed):
            return False
        return result.status == "success" and listed >= result.at

    def failed_tests(self) -> Iterator[FailedTest]:
        for test in self._new.tests.values():
            if (result := self.result(test)) and result.status in ("fail", "error", "warn"):
                tables = ", ".join(self._new.nodes[id_].title for id_ in test.table_ids)
                is_new = test.id not in self._old.tests or self._old.tests[test.id].status != test.status
                columns = tuple(name for name in test.columns if name.isidentifier())
                yield FailedTest(test.short_name, tables, columns, result.status, result.failures, is_new, test.counts)

    def unfinished(self) -> Unfinished:
        items: list[Node | Test] = [*self._new.tables(), *self._new.tests.values()]
        statuses = [(item, result.status) for item in items if (result := self.result(item))]
        failed = [item for item, status in statuses if status in FAILURES]
        skipped = [item for item, status in statuses if status == "skipped"]
        earlier = {hook for project in self._old.projects.values() for hook in project.failed_hooks}
        hooks = [hook.phase for one in self._new.projects.values() for hook in one.failed_hooks if hook not in earlier]
        return Unfinished(_titles(failed), tuple(hooks), _titles(skipped), len(failed) + len(hooks), len(skipped))

    def row_counts(self, reached: Container[str]) -> list[RowCount]:
        """Compares the rows of the tables that the change reaches, where both runs made them from the same data."""
        counts = [
            RowCount(node.id, node.title, *found)
            for node in self._new.tables()
            if node.id in reached
            and node.id in self._old.nodes
            and (found := self._rows(self._old.nodes[node.id], node))
        ]
        # `dbt build --empty` leaves every table without rows.
        if not any(count.after for count in counts) and not any(self.result(self._new.nodes[c.id]) for c in counts):
            return []
        unlike = self._new.graph.downstream(
            filter(self._has_other_data, self._new.graph.upstream(c.id for c in counts))
        )
        return [count for count in counts if count.before != count.after and count.id not in unlike]

    def _rows(self, old: Node, new: Node) -> tuple[int, int] | None:
        before, after = (node.relation.row_count if node.relation else None for node in (old, new))
        if before is not None and after is not None and self.is_listed_anew(new):
            return before, after
        is_rebuilt = {old.materialized, new.materialized} <= {"table", "seed"}
        before, after = (one.rows_affected if one else None for one in (old.result, self.result(new)))
        return (before, after) if is_rebuilt and before is not None and after is not None else None

    def _has_other_data(self, id_: str) -> bool:
        """Tells whether CI's table has other rows even with no edit, as a sample or a new incremental table does."""
        old, new = self._old.nodes.get(id_), self._new.nodes[id_]
        if new.is_loaded:
            return bool(old and old.relation and new.relation and old.relation.dotted != new.relation.dotted)
        if new.materialized in ("incremental", "snapshot"):
            return self.result(new) is not None
        return bool(Template(self._new, new).branches) and self.result(new) is not None


def _titles(items: list[Node | Test]) -> tuple[str, ...]:
    return tuple(item.title for item in items if isinstance(item, Node))
