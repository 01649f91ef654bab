"""What a comparison found. SQL in it is masked as on the site, and it holds no configured value."""

from collections.abc import Iterable
from typing import Literal

from catalog.commands.diff.names import quoted_list
from catalog.model.details import ExposureDetails
from catalog.model.kinds import KINDS
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen

ChangeKind = Literal[
    "table_added", "table_removed", "table_renamed", "tables_moved",
    "column_added", "column_removed", "column_renamed", "column_retyped", "columns_reordered",
    "column_logic_changed", "rows_changed", "logic_changed", "config_changed",
    "reader_broken", "build_failed", "not_judged",
    "metric_changed", "metric_removed", "semantic_model_changed",
    "test_removed", "test_weakened", "safeguard_removed", "access_widened",
]  # fmt: skip
Gate = Literal["breaking", "weakened"]
_WEAKENING = ("test_removed", "test_weakened", "safeguard_removed", "access_widened")


class Affected(Frozen, frozen=True):
    id: str
    name: str
    type: str
    """A kind of node, or an exposure's own type, such as `dashboard`."""
    owner: str = ""
    columns: tuple[str, ...] = ()
    """The columns whose values are affected. Empty where it is the whole table or its rows, or it has no columns."""
    certain: bool = True
    """False if it may be affected, because the way there crosses a model that could not be traced."""
    is_exposure: bool = False


class Cause(Frozen, frozen=True):
    """What was edited, where that is not the model that changed."""

    kind: Literal["var", "macro"]
    names: tuple[str, ...]
    is_certain: bool = True
    """False if these are only the `vars` that the model reads, and any of them may be the one."""

    @property
    def sentence(self) -> str:
        names, is_many = quoted_list(self.names), len(self.names) > 1
        if self.kind == "macro":
            return f"Edited macro{'s' * is_many}: {names}."
        if self.is_certain:
            return f"Changed `var{'s' * is_many}`: {names}."
        return f"A `var` seems to have changed, most likely {'one of ' * is_many}{names}."


class Change(Frozen, frozen=True):
    kind: ChangeKind
    id: str
    name: str
    explanation: str
    """A sentence in Markdown, with every name in a code span."""
    column: str = ""
    before: str = ""
    """The old name, type or SQL."""
    after: str = ""
    file: str = ""
    used_by: tuple[str, ...] = ()
    """The names of what it breaks."""
    affected: tuple[Affected, ...] = ()
    is_sql: bool = False
    """`before` and `after` are code, which the explanation does not repeat."""
    key: str = ""
    """The key by which it is accepted. Only a change that can fail a gate has one."""
    is_inherited: bool = False
    """It is inherited from the same change to an upstream table, whose key it shares."""
    accepted: str = ""
    """The reason that was given for accepting it."""
    use: str = ""
    """Sentences in Markdown on who queries it in the warehouse."""
    queries: int | None = None
    """How many warehouse queries read its column, or else its table. None where that is not known."""
    cause: Cause | None = None

    @property
    def is_breaking(self) -> bool:
        return bool(self.used_by)

    @property
    def is_weakening(self) -> bool:
        return self.kind in _WEAKENING

    @property
    def gate(self) -> Gate | None:
        """The gate that it fails unless it is accepted. What could not be judged may be breaking."""
        if self.is_breaking or self.kind == "not_judged":
            return "breaking"
        return "weakened" if self.is_weakening else None


class FailedTest(Frozen, frozen=True):
    name: str
    table: str
    columns: tuple[str, ...]
    status: str
    failures: int | None
    is_new: bool
    """False if it fails on the old side too."""
    counts: str = "result"
    """What `failures` is a number of: `row`, `value` or `result`."""


class Unfinished(Frozen, frozen=True):
    """What the new side's own run did not complete. Like dbt, it counts a test that fails as an error."""

    failed_tables: tuple[str, ...] = ()
    failed_hooks: tuple[str, ...] = ()
    skipped_tables: tuple[str, ...] = ()
    errors: int = 0
    skips: int = 0


class RowCount(Frozen, frozen=True):
    id: str
    name: str
    before: int
    after: int


class NullShare(Frozen, frozen=True):
    id: str
    name: str
    column: str
    before: float
    after: float


class Review(Frozen, frozen=True):
    changes: tuple[Change, ...]
    failed_tests: tuple[FailedTest, ...] = ()
    unfinished: Unfinished = Unfinished()
    row_counts: tuple[RowCount, ...] = ()
    null_shares: tuple[NullShare, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences in Markdown on what could not be looked at."""
    unused_acceptances: tuple[str, ...] = ()
    """Sentences in Markdown on each `Accept` that let nothing pass."""
    edges: tuple[tuple[str, str], ...] = ()
    """(parent, child) among all that is changed or affected."""
    edited: tuple[str, ...] = ()
    """The names of the tables whose code was edited, whether or not that changed anything."""

    def fails(self, gate: Gate) -> bool:
        return any(change.gate == gate and not change.accepted for change in self.changes)


def change_to(
    node: Node,
    kind: ChangeKind,
    explanation: str,
    affected: tuple[Affected, ...] = (),
    used_by: Iterable[str] = (),
    *,
    column: str = "",
    before: str = "",
    after: str = "",
    is_sql: bool = False,
) -> Change:
    users = tuple(sorted(set(used_by)))
    return Change(kind, node.id, label(node), explanation, column, before, after, node.path, users, affected, is_sql)


def label(node: Node) -> str:
    """Names a node in a comment."""
    if node.provenance and node.provenance.has_unknown_inputs:
        return f"{node.title} (could not be read, so may use it)"
    return with_kind(node.title, node.kind)


def with_kind(name: str, kind: str) -> str:
    """Adds the kind of node to a name that a table may have too, as a semantic model's often is."""
    return f"{name} ({KINDS[kind].label.lower()})" if KINDS[kind].shares_names else name


def as_affected(node: Node, columns: tuple[str, ...] = (), certain: bool = True) -> Affected:
    type_ = node.details.type or "exposure" if isinstance(node.details, ExposureDetails) else node.kind
    return Affected(node.id, node.title, type_, node.owner, columns, certain, node.traits.is_dashboard)
