"""What column lineage knows about one node."""

from typing import Literal

from catalog.model.joins import Join
from catalog.model.privacy import Id, Key, Location, Private, Public, Sql
from catalog.support.frozen import Frozen

LineageStatus = Literal["traced", "partial", "untraced"]
EdgeKind = Literal["copy", "rename", "derived", "join", "filter", "group", "mention", "sort"]
Origin = Literal["columns", "constant", "generated", "rows", "dbt", "outside", "self", "stale", "hidden", "unknown"]
HIDDEN_VALUE = "•••"
"""Stands in published SQL for a value that may have come from `env_var` or `var`."""
A_FILE = "a file"
"""Stands in `direct_tables` for a path or a URL, which may hold a credential."""

VALUE_KINDS = frozenset({"copy", "rename", "derived"})


class ColumnEdge(Frozen, frozen=True):
    """An upstream column's use by the node that holds the edge.

    `to_column` is empty for a row use, and for a `mention`: a column that the SQL names without using it for a value
    or for rows. Mentions count for impact and are not exported. `sort` is a column that orders a visual.
    """

    from_id: Id
    from_column: Key[str]
    to_column: Key[str]
    kind: Public[EdgeKind]
    shapes_rows: Public[bool] = False
    """For a mention: `distinct`, `union` or `unnest` lets the column change the number of rows."""


class Formula(Frozen, frozen=True):
    """How an output column is made. A column that is plainly copied or renamed needs none."""

    origin: Public[Origin]
    """`generated` is a series, `uuid()` or the time; `rows` is `count(*)` or similar; `dbt` is a snapshot's own
    column; `outside` is a table named without `ref`; `self` is the model's own earlier rows; `stale` is listed in YAML
    or the warehouse, but not made by the SQL; `hidden` is a table that this audience does not see."""
    expression: Sql[str] = ""
    is_converted: Public[bool] = False
    """It is a copy but for a cast that changes what the value means, as from a timestamp to a date."""


class Lineage(Frozen, frozen=True):
    status: Public[LineageStatus]
    reason: Public[str] = ""
    advice: Public[str] = ""
    edges: Public[tuple[ColumnEdge, ...]] = ()
    formulas: Key[dict[str, Formula]] = {}
    """By output column."""
    direct_tables: Location[tuple[str, ...]] = ()
    """Tables that the SQL names without `ref` or `source`."""
    knows_all_uses: Public[bool] = False
    """It is partial, but every use of its parents' listed columns is known."""
    carried: Key[tuple[tuple[str, str], ...]] = ()
    """(from, to) where an incremental model makes a column from another of its own. No edge, but marks follow it."""
    own_filters: Key[tuple[str, ...]] = ()
    """Its own columns by which an incremental model chooses new rows, as in `max(loaded_at) from {{ this }}`."""
    joins: Public[tuple[Join, ...]] = ()
    """The joins that its SQL makes between its parents."""
    missing: Private[tuple[tuple[Id, str], ...]] = ()
    """(parent's id, name) for each column that something outside dbt reads, and that the parent does not have."""
    rendered_sql: Private[str] = ""
    """What was traced, where dbt left no compiled SQL and the model's Jinja is plain."""

    @property
    def may_hide_uses(self) -> bool:
        return self.status != "traced" and not self.knows_all_uses
