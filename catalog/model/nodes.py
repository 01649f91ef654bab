"""Nodes: everything that has a page."""

from catalog.model.columns import Column, ColumnRef, Meta
from catalog.model.details import Details, ModelDetails, SourceDetails
from catalog.model.health import Health
from catalog.model.kinds import KINDS, Kind, Traits
from catalog.model.lineage import Lineage
from catalog.model.privacy import Data, Id, Key, Location, NamesOrSql, Private, Prose, Public, Sql
from catalog.model.profiles import TableProfile
from catalog.model.results import Freshness, Result
from catalog.model.usage import TableUsage
from catalog.support.frozen import Frozen


class Relation(Frozen, frozen=True):
    """Where a table lives. The parts are unquoted, and spelt as the warehouse does where that is known."""

    database: Public[str]
    schema: Public[str]
    name: Public[str]
    quoted: Location[str] = ""
    """Ready to paste into a query."""
    type: Public[str] = ""
    """In lower case, such as `table`, `view`, `materialized view` or `external table`. Empty when unknown."""
    in_warehouse: Public[bool | None] = None
    """Listed in catalog.json. None when there is no catalog.json."""
    comment: Prose[str] = ""
    row_count: Public[int | None] = None
    size_bytes: Public[int | None] = None
    layout: Public[tuple[tuple[str, str], ...]] = ()
    """(label, value) for partitions, clustering, and sort and distribution keys."""
    url: Public[str] = ""
    """Opens the table in the warehouse's console."""

    @property
    def dotted(self) -> str:
        return ".".join(part for part in (self.database, self.schema, self.name) if part)


class Constraint(Frozen, frozen=True):
    """A key or a check that a model or one of its columns declares."""

    type: Public[str]
    columns: Public[tuple[str, ...]] = ()
    expression: Sql[str] = ""
    to_id: Id = ""
    to_columns: Public[tuple[str, ...]] = ()


class Code(Frozen, frozen=True):
    source: Sql[str]
    language: Public[str] = "sql"
    compiled: Data[str] = ""
    """Holds the values of `env_var` and `var`."""


class Provenance(Frozen, frozen=True):
    """Where a node was collected."""

    system: Public[str] = ""
    type: Public[str] = ""
    """In that system's words, such as `bar chart`."""
    url: Public[str] = ""
    has_unknown_inputs: Public[bool] = False
    """It may read tables that are not among its parents."""
    is_from_queries: Public[bool] = False
    """It is a dashboard that only comments in the warehouse's query history name."""


class Node(Frozen, frozen=True):
    id: Id
    kind: Public[Kind]
    name: Public[str]
    package: Key[str] = ""
    project: Key[str] = ""
    """The input that it came from, for `Catalog.project_of`. Both are empty for what is outside dbt."""
    label: Public[str] = ""
    """A name for people, where dbt has one (exposures, metrics)."""
    description: Prose[str] = ""
    """GitHub-flavoured Markdown. For a doc block, its text."""
    fqn: Key[tuple[str, ...]] = ()
    path: Key[str] = ""
    """The file that defines it, relative to its package, with forward slashes."""
    yaml_path: Key[str] = ""
    """The file that describes it, in the same form."""
    yaml_package: Key[str] = ""
    """The package that holds that file, where it is not the node's own."""
    layer: Key[str] = ""
    owner: Public[str] = ""
    owner_email: Public[str] = ""
    owner_from: Key[str] = ""
    """`CODEOWNERS` where dbt names no owner and that file does. Otherwise empty."""
    group: Public[str] = ""
    tags: Public[tuple[str, ...]] = ()
    meta: Prose[Meta] = {}
    listed: Public[bool] = True
    """False for `docs: {show: false}`: out of navigation and search, but it keeps its page."""
    materialized: Key[str] = ""
    alias: Private[str] = ""
    """What dbt calls its table, or the CTE of an ephemeral model."""
    unique_key: NamesOrSql[tuple[str, ...]] = ()
    config: Private[Meta] = {}
    """For selectors and comparisons only."""
    unrendered_config: Private[Meta] = {}
    """The config as it was written, so the same for every target."""
    checksum: Private[str] = ""
    """dbt's hash of the file, which is all that a manifest holds of a seed."""
    relation: Public[Relation | None] = None
    columns: Public[tuple[Column, ...]] = ()
    constraints: Public[tuple[Constraint, ...]] = ()
    code: Sql[Code | None] = None
    parents: Key[tuple[Id, ...]] = ()
    """Ids in `Catalog.nodes`, never its own and never a macro's."""
    undeclared_parents: Key[tuple[Id, ...]] = ()
    """Those of `parents` that dbt does not know of, which were found by their names in the warehouse."""
    macros: Key[tuple[Id, ...]] = ()
    """Ids of the macros that it calls. Only the root project's are in `Catalog.nodes`."""
    row_keys: Key[tuple[str, ...]] = ()
    """Its own columns by which dbt decides which rows to add or replace, in a snapshot or an incremental model."""
    configured_columns: Key[tuple[str, ...]] = ()
    """Its own columns that its configuration names, as `partition_by` and `loaded_at_field` do."""
    named_columns: Public[tuple[ColumnRef, ...]] = ()
    """The columns that a semantic model's or a metric's definition names."""
    hidden_parents: Public[int] = 0
    hidden_children: Public[int] = 0
    hidden_tests: Public[int] = 0
    """How many of its tests this audience does not see. Their results still count in its health."""
    details: Public[Details | None] = None
    result: Public[Result | None] = None
    freshness: Public[Freshness | None] = None
    profile: Public[TableProfile | None] = None
    health: Public[Health] = Health()
    lineage: Public[Lineage | None] = None
    provenance: Public[Provenance | None] = None
    """None for what dbt alone knows."""
    usage: Public[TableUsage | None] = None
    """None where it is not known who reads it."""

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
        """It is a table that something other than dbt fills, and that dbt knows."""
        return self.traits.has_columns and not self.traits.is_built and not self.provenance

    @property
    def is_collected(self) -> bool:
        """dbt does not know it. An exposure that was also collected has a provenance, but is still dbt's."""
        return self.provenance is not None and not self.project

    @property
    def runs_incrementally(self) -> bool:
        """dbt adds to its table, if that is there."""
        return self.materialized == "incremental" and self.config.get("full_refresh") is not True

    @property
    def is_catalogued(self) -> bool:
        """catalog.json lists its columns."""
        return any(column.in_warehouse for column in self.columns)

    @property
    def has_known_columns(self) -> bool:
        """Its list of columns is known to be complete."""
        is_traced = self.is_derived and self.lineage is not None and self.lineage.status == "traced"
        return is_traced or self.is_catalogued

    @property
    def version(self) -> str:
        """Gives a model's version. Empty for anything but a versioned model."""
        return self.details.version if isinstance(self.details, ModelDetails) else ""

    @property
    def deprecation_date(self) -> str:
        """Gives the day after which a model is no longer supported. Empty unless it is deprecated."""
        return self.details.deprecation_date if isinstance(self.details, ModelDetails) else ""

    @property
    def is_certified(self) -> bool:
        """Its team vouches for it, by `certified: true` in `meta`."""
        return str(self.meta.get("certified")).lower() in ("true", "yes")

    @property
    def owner_label(self) -> str:
        """The owner to show, which says where it is from unless dbt names it."""
        return f"{self.owner} (from {self.owner_from})" if self.owner_from else self.owner

    @property
    def contact(self) -> str:
        """The owner to show, with their address."""
        return ", ".join(dict.fromkeys(filter(None, (self.owner_label, self.owner_email))))

    @property
    def has_contract(self) -> bool:
        """Tells whether it is a model with an enforced contract."""
        return isinstance(self.details, ModelDetails) and self.details.contract_enforced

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
