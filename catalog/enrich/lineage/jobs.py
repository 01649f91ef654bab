"""What a worker is given for one model, and what it gives back."""

from typing import get_args

from catalog.model.joins import Join
from catalog.model.lineage import ColumnEdge, EdgeKind, Origin
from catalog.support.frozen import Frozen

EPHEMERAL_PREFIX = "__dbt__cte__"
EDGE_FORMS: tuple[tuple[EdgeKind, bool], ...] = (*((kind, False) for kind in get_args(EdgeKind)), ("mention", True))
"""(kind, shapes_rows), numbered for `Trace.edges`."""


class Table(Frozen, frozen=True, array_like=True):
    """A table that the SQL may read."""

    id: str
    path: tuple[str, str, str] = ("", "", "")
    """Database, schema and name."""
    columns: tuple[str, ...] = ()
    struct_types: tuple[tuple[str, str], ...] = ()
    """(column, type) for the columns that hold structs or maps."""
    is_exact: bool = True
    """False for columns from YAML, which may be only some of them, in any order."""
    is_open: bool = False
    """It has columns whose names nobody knows."""
    cte_names: tuple[str, ...] = ()
    """The names under which dbt inlines an ephemeral model."""
    written_as: str = ""
    """What dbt writes for it, where that is no table name: `read_csv('orders.csv')`."""
    title: str = ""
    stale: tuple[str, ...] = ()
    """Those of `columns` that catalog.json lists, though its SQL no longer makes them."""
    keeps_stale: bool = False
    """The table is incremental or a snapshot, so the warehouse may still have its `stale` columns."""


class Call(Frozen, frozen=True, array_like=True):
    """A `ref` or a `source` that a template may hold."""

    function: str
    group: str
    """The package, or the source's name."""
    name: str
    version: str
    is_latest: bool
    sql: str


class Template(Frozen, frozen=True, array_like=True):
    """All that a model's Jinja is given."""

    calls: tuple[Call, ...]
    this: str
    is_incremental: bool
    macros: tuple[tuple[str, str, str], ...]
    """Package, name and text."""
    packages: tuple[str, ...]
    """Where to look for a macro that is called without its package, in order."""
    variables: str = ""
    """The project's `vars` as JSON. Without them, `var` is refused."""


class Job(Frozen, frozen=True, array_like=True):
    sql: str
    dialect: str
    parents: tuple[Table, ...]
    this: Table
    """The model itself, with the columns that YAML and the warehouse list."""
    public_texts: tuple[str, ...] = ()
    """Its source and its macros. A literal is shown only if it stands in one of them."""
    dbt_columns: tuple[str, ...] = ()
    template: Template | None = None
    """With this, `sql` is Jinja, and the job is to render it."""


class Trace(Frozen, frozen=True, array_like=True):
    failure: str = ""
    """Why nothing could be traced."""
    columns: tuple[str, ...] = ()
    """What the SQL makes, in order, spelt as in `Job.this` where they are listed there."""
    is_exact: bool = True
    is_open: bool = False
    edges: tuple[int, ...] = ()
    """Four numbers each: parent, its column, our column (-1 for none), and the position in EDGE_FORMS."""
    formulas: tuple[tuple[str, Origin, str], ...] = ()
    """(column, origin, expression) for each column that is not a plain copy."""
    gaps: tuple[str, ...] = ()
    """A sentence for each thing that could not be followed."""
    direct_tables: tuple[str, ...] = ()
    """The tables that the SQL names without `ref` or `source`."""
    reads_outside: bool = False
    """One of `direct_tables` feeds a column, a join or a filter."""
    lacks_columns: bool = False
    """A fresh catalog.json may close the gaps."""
    timed_out: bool = False
    carried: tuple[tuple[str, str], ...] = ()
    """(from, to) for each column that is made from another of the model's own columns, through `{{ this }}`."""
    own_filters: tuple[str, ...] = ()
    """The model's own columns that its filters and joins read through `{{ this }}`."""
    seen: tuple[tuple[str, str], ...] = ()
    """(parent's id, name) for each column that a parent must have, and does not list. It has no edges until it does."""
    joins: tuple[Join, ...] = ()
    """The joins between its parents that compare plain columns."""
    rendered: str = ""
    """The answer to a job with a `template`."""

    def column_edges(self, job: Job) -> tuple[ColumnEdge, ...]:
        """Unpacks the edges. The edges share their strings with the job, which keeps a large project small."""
        parents, columns = job.parents, (*self.columns, "")
        numbers = iter(self.edges)
        return tuple(
            ColumnEdge(parents[parent].id, parents[parent].columns[source], columns[target], *EDGE_FORMS[form])
            for parent, source, target, form in zip(numbers, numbers, numbers, numbers, strict=True)
        )


class Reading(Frozen, frozen=True, array_like=True):
    """What a query from the warehouse's history reads of its job's parents."""

    tables: tuple[tuple[str, tuple[str, ...], tuple[str, ...]], ...] = ()
    """For each: its id, the columns that the query fails without, and those that it reads only through `*`."""
    joins: tuple[Join, ...] = ()
    doubtful: tuple[str, ...] = ()
    """The tables that it may read, or may read more of."""
    is_whole: bool = True
    other_relations: tuple[str, ...] = ()
    """The bare names, in lower case, of the tables and views that it reads and that are not among the parents."""

    @classmethod
    def failed(cls, job: Job) -> "Reading":
        return cls(doubtful=tuple(table.id for table in job.parents), is_whole=False)
