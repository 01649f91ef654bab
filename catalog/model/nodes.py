"""Nodes: everything that has a page."""

from catalog.model.columns import Column, ColumnRef, Meta
from catalog.model.details import Details, ModelDetails, SourceDetails
from catalog.model.health import Health
from catalog.model.kinds import KINDS, Kind, Traits
from catalog.model.lineage import Lineage
from catalog.model.results import Freshness, Result
from catalog.support.frozen import Frozen


class Relation(Frozen, frozen=True):
    """Where a table lives. The parts are unquoted, and spelt as the warehouse does where that is known."""

    database: str
    schema: str
    name: str
    quoted: str = ""
    """Ready to paste into a query."""
    type: str = ""
    """In lower case, such as `table`, `view`, `materialized view` or `external table`. Empty when unknown."""
    in_warehouse: bool | None = None
    """Listed in catalog.json. None when there is no catalog.json."""
    comment: str = ""
    row_count: int | None = None
    size_bytes: int | None = None
    layout: tuple[tuple[str, str], ...] = ()
    """(label, value) for partitions, clustering, and sort and distribution keys."""
    url: str = ""
    """Opens the table in the warehouse's console."""

    @property
    def dotted(self) -> str:
        return ".".join(part for part in (self.database, self.schema, self.name) if part)


class Constraint(Frozen, frozen=True):
    """Declared on a model or on one of its columns."""

    type: str
    columns: tuple[str, ...] = ()
    expression: str = ""
    to_id: str = ""
    to_columns: tuple[str, ...] = ()


class Code(Frozen, frozen=True):
    source: str
    language: str = "sql"
    compiled: str = ""
    """Holds the values of `env_var` and `var`, so it is emptied before any output unless the user asks for it."""


class Node(Frozen, frozen=True):
    id: str
    kind: Kind
    name: str
    package: str = ""
    project: str = ""
    """The input that it came from, for `Catalog.project_of`. Both are empty for what is outside dbt."""
    label: str = ""
    """A name for people, where dbt has one (exposures, metrics)."""
    description: str = ""
    """GitHub-flavoured Markdown. For a doc block, its text."""
    fqn: tuple[str, ...] = ()
    path: str = ""
    """The file that defines it, relative to its package, with forward slashes."""
    yaml_path: str = ""
    """The file that describes it, in the same form."""
    layer: str = ""
    owner: str = ""
    owner_email: str = ""
    group: str = ""
    tags: tuple[str, ...] = ()
    meta: Meta = {}
    listed: bool = True
    """False for `docs: {show: false}`: out of navigation and search, but it keeps its page."""
    materialized: str = ""
    unique_key: tuple[str, ...] = ()
    config: Meta = {}
    """For selectors and comparisons only. It is emptied before any output."""
    unrendered_config: Meta = {}
    """The config as it was written, so the same for every target. It is emptied before any output."""
    checksum: str = ""
    """dbt's hash of the file, which is all that a manifest holds of a seed. It is emptied before any output."""
    relation: Relation | None = None
    columns: tuple[Column, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    code: Code | None = None
    parents: tuple[str, ...] = ()
    """Ids in `Catalog.nodes`, never its own and never a macro's."""
    macros: tuple[str, ...] = ()
    """Ids of the macros that it calls. Only the root project's are in `Catalog.nodes`."""
    row_keys: tuple[str, ...] = ()
    """Its own columns by which dbt decides which rows to add or replace, in a snapshot or an incremental model."""
    named_columns: tuple[ColumnRef, ...] = ()
    """The columns whose names stand in a semantic model's or a metric's definition."""
    hidden_parents: int = 0
    hidden_children: int = 0
    details: Details | None = None
    result: Result | None = None
    freshness: Freshness | None = None
    health: Health = Health()
    lineage: Lineage | None = None

    @property
    def traits(self) -> Traits:
        return KINDS[self.kind]

    @property
    def is_table(self) -> bool:
        return KINDS[self.kind].has_columns

    @property
    def is_in_graph(self) -> bool:
        return KINDS[self.kind].is_in_graph

    @property
    def is_derived(self) -> bool:
        """It is a table that dbt makes from a query, so its columns have lineage to trace."""
        return self.traits.has_columns and self.traits.is_select

    @property
    def is_loaded(self) -> bool:
        """It is a table that something other than dbt fills."""
        return self.traits.has_columns and not self.traits.is_built

    @property
    def is_catalogued(self) -> bool:
        """catalog.json lists its columns."""
        return any(column.in_warehouse for column in self.columns)

    @property
    def version(self) -> str:
        """Empty for anything but a versioned model."""
        return self.details.version if isinstance(self.details, ModelDetails) else ""

    @property
    def is_stub(self) -> bool:
        return isinstance(self.details, ModelDetails) and self.details.is_stub

    @property
    def title(self) -> str:
        """The name to show: a source with its source's name, a version with its number."""
        if isinstance(self.details, SourceDetails):
            return f"{self.details.source_name}.{self.name}"
        if isinstance(self.details, ModelDetails) and self.details.version:
            return f"{self.name} v{self.details.version}"
        return self.label or self.name

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]
