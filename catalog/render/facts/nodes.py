"""Facts about tables, and those that every kind of node has."""

from datetime import datetime
from functools import partial
from typing import Any

from catalog.model.details import ModelDetails, SnapshotDetails, SourceDetails
from catalog.model.nodes import Relation
from catalog.query.usage import readers_in_words, reads_of, use_in_words
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import NodeSubject
from catalog.render.site import Site
from catalog.render.titles import titles_of
from catalog.support.markdown import ROOT, to_plain

NodeFact = Fact[NodeSubject]
Texts = tuple[str, ...]


def has_usage(site: Site) -> bool:
    return site.catalog.usage is not None


def _read_by(it: NodeSubject) -> str:
    return readers_in_words(it.site.catalog, reads) if (reads := reads_of(it.node)) else ""


def _days_covered(it: NodeSubject) -> int | None:
    return sum(it.node.usage.covered) if it.node.usage else None


def _last_day_covered(it: NodeSubject) -> str:
    return str(usage.last_day) if it.node.usage and (usage := it.site.catalog.usage) else ""


# Who reads it
_UsageFact = partial(NodeFact, changes_every_run=True, is_listed_on_page=False, is_available=has_usage, width=14)
QUERIES = _UsageFact("queries", "Queries", lambda it: (reads := reads_of(it.node)) and reads.queries, int | None)
READERS = _UsageFact("readers", "Readers", lambda it: (reads := reads_of(it.node)) and reads.exact_readers, int | None)
LAST_READ = _UsageFact("last_read", "Last read", lambda it: str(((r := reads_of(it.node)) and r.last_read) or ""))
READ_BY = _UsageFact("read_by", "Read by", _read_by, width=40)
DAYS_COVERED = _UsageFact("usage_days", "Days of query history", _days_covered, int | None, width=22)
LAST_DAY_COVERED = _UsageFact("usage_until", "Query history until", _last_day_covered, width=20)
USE = _UsageFact("use", "Use", lambda it: use_in_words(it.site.catalog, it.node))

IN_EVERY_OUTPUT: tuple[NodeFact, ...] = (QUERIES, READERS, LAST_READ, READ_BY, DAYS_COVERED, LAST_DAY_COVERED)
"""A fact declared here is added to tables.csv, the Tables sheet, the JSON export, a table's page, `show` and MCP.

The facts below instead have a place of their own in each output that shows them.
"""

_NO_RELATION = Relation("", "", "")
_NOT_A_MODEL, _NOT_A_SOURCE, _NOT_A_SNAPSHOT = ModelDetails(), SourceDetails(""), SnapshotDetails()


def has_profiles(site: Site) -> bool:
    return any(node.profile for node in site.catalog.tables())


def _relation(it: NodeSubject) -> Relation:
    return it.node.relation or _NO_RELATION


def _lineage_status(it: NodeSubject) -> str:
    """A source has lineage where another project builds its table, but it has no SQL to trace."""
    node = it.node
    return node.lineage.status if node.lineage and (node.is_derived or node.is_collected) else ""


def _yaml_path(it: NodeSubject) -> str:
    node = it.node
    if node.yaml_path and node.yaml_package:
        return f"{node.yaml_path} of the package {node.yaml_package}"
    return node.yaml_path if node.yaml_path != node.path else ""


def _primary_key(it: NodeSubject) -> Texts | None:
    keys = it.site.query.relationships.keys.get(it.node.id)
    return keys.primary if keys else None


# What it is
ID = NodeFact("id", "Id", lambda it: it.node.id, style="code", width=50)
KIND = NodeFact("type", "Type", lambda it: it.node.kind, width=11)
NAME = NodeFact("name", "Name in dbt", lambda it: it.node.name, width=28)
TITLE = NodeFact("title", "Title", lambda it: it.node.title, width=32)
DISTINCT_TITLE = NodeFact("distinct_title", "Title", lambda it: titles_of(it.site)[it.node.id])
DESCRIPTION = NodeFact(
    "description",
    "Description",
    lambda it: to_plain(it.node.description),
    privacy="prose",
    width=70,
    edits="description",
)
MARKDOWN = NodeFact(
    "description_markdown", "Markdown", lambda it: it.node.description.replace(ROOT, it.site.url), privacy="prose"
)
PAGE = NodeFact("page", "Page", lambda it: it.page, style="page", width=50)
LAYER = NodeFact("layer", "Layer", lambda it: it.node.layer, width=14)
TAGS = NodeFact("tags", "Tags", lambda it: it.node.tags, Texts, width=22)
META = NodeFact("meta", "Meta", lambda it: dict(it.node.meta), dict[str, Any], privacy="prose")
CERTIFIED = NodeFact(
    "certified", "Certified", lambda it: it.node.is_certified or None, bool | None, width=12, edits="certified"
)
DEPRECATION_DATE = NodeFact("deprecation_date", "Deprecated after", lambda it: it.node.deprecation_date)
WARNINGS = NodeFact("warnings", "Warnings", lambda it: it.warnings, width=30)

# Who owns it
OWNER = NodeFact("owner", "Owner", lambda it: it.node.owner, edits="owner")
OWNER_EMAIL = NodeFact("owner_email", "Email", lambda it: it.node.owner_email, width=28)
OWNER_FROM = NodeFact("owner_from", "Owner from", lambda it: it.node.owner_from, width=15)
GROUP = NodeFact("group", "Group", lambda it: it.node.group)

# How dbt defines it
PROJECT = NodeFact("project", "Project", lambda it: it.node.project, width=18)
PACKAGE = NodeFact("package", "Package", lambda it: it.node.package)
PATH = NodeFact("path", "File", lambda it: it.node.path, style="code")
YAML_PATH = NodeFact("yaml_path", "Described in", _yaml_path, style="code")
SQL = NodeFact("sql", "SQL", lambda it: it.node.code.source if it.node.code else "", privacy="sql")
MATERIALIZED = NodeFact("materialized", "Stored as", lambda it: it.node.materialized, width=13)
UNIQUE_KEY = NodeFact("unique_key", "Unique key", lambda it: it.node.unique_key, Texts, style="code")
PRIMARY_KEY = NodeFact(
    "primary_key",
    "Primary key",
    _primary_key,
    Texts | None,
    words=lambda it: "" if (key := _primary_key(it)) is None else ", ".join(key) or "none declared",
)
VERSION = NodeFact("version", "Version", lambda it: it.node.version)
ACCESS = NodeFact("access", "Access", lambda it: it.details(_NOT_A_MODEL).access)
CONTRACT = NodeFact(
    "contract",
    "Contract",
    lambda it: it.node.has_contract or None,
    bool | None,
    words=lambda it: "Enforced: dbt checks its columns and types" if it.node.has_contract else "",
)
LOADER = NodeFact("loader", "Loaded by", lambda it: it.details(_NOT_A_SOURCE).loader)
LOADED_AT_FIELD = NodeFact(
    "loaded_at_field", "Freshness is read from", lambda it: it.details(_NOT_A_SOURCE).loaded_at_field, style="code"
)
EXTERNAL_LOCATION = NodeFact(
    "external_location", "External location", lambda it: it.details(_NOT_A_SOURCE).external_location, style="code"
)
SNAPSHOT_STRATEGY = NodeFact("strategy", "Strategy", lambda it: it.details(_NOT_A_SNAPSHOT).strategy)
SNAPSHOT_COLUMNS = NodeFact(
    "changes_seen_in",
    "Changes are seen in",
    lambda it: (snapshot := it.details(_NOT_A_SNAPSHOT)).updated_at or ", ".join(snapshot.check_columns),
    style="code",
)
COLUMN_COUNT = NodeFact("column_count", "Columns", lambda it: len(it.node.columns), int, width=11)
TEST_COUNT = NodeFact("test_count", "Tests", lambda it: len(it.site.query.tests_of(it.node.id)), int, width=9)

# Where it is in the warehouse
RELATION = NodeFact(
    "relation", "Name in the warehouse", lambda it: _relation(it).quoted or _relation(it).dotted, width=50
)
DATABASE = NodeFact("database", "Database", lambda it: _relation(it).database)
SCHEMA = NodeFact("schema", "Schema", lambda it: _relation(it).schema)
IDENTIFIER = NodeFact("identifier", "Table in the warehouse", lambda it: _relation(it).name)
QUOTED_RELATION = NodeFact("quoted", "In the warehouse", lambda it: _relation(it).quoted)
RELATION_TYPE = NodeFact("relation_type", "Stored as", lambda it: _relation(it).type)
WAREHOUSE_URL = NodeFact("warehouse_url", "Open in the warehouse", lambda it: _relation(it).url, style="url", width=30)
IN_WAREHOUSE = NodeFact("in_warehouse", "Found in the warehouse", lambda it: it.in_warehouse, bool | None)
ROW_COUNT = NodeFact("row_count", "Rows", lambda it: _relation(it).row_count, int | None, changes_every_run=True)
SIZE_BYTES = NodeFact("size_bytes", "Bytes", lambda it: _relation(it).size_bytes, int | None, changes_every_run=True)
PROFILED_ROWS = NodeFact(
    "profiled_rows",
    "Profiled rows",
    lambda it: it.node.profile and it.node.profile.rows,
    int | None,
    changes_every_run=True,
    is_available=has_profiles,
)
PROFILED_AT = NodeFact(
    "profiled_at",
    "Profiled",
    lambda it: it.node.profile and it.node.profile.at,
    datetime | None,
    changes_every_run=True,
    is_available=has_profiles,
)

# Whether to trust it
HEALTH = NodeFact("health", "Health", lambda it: it.node.health.status, words=lambda it: it.node.health.label, width=18)
HEALTH_CAVEAT = NodeFact("health_caveat", "Not checked", lambda it: it.node.health.caveat)
HEALTH_REASON = NodeFact("health_reason", "Why", lambda it: it.node.health.reason, changes_every_run=True)
HEALTH_SINCE = NodeFact(
    "health_since", "Since", lambda it: it.node.health.since, datetime | None, changes_every_run=True
)

# What it is made from
PARENTS = NodeFact("parents", "Comes from", lambda it: it.node.parents, Texts)
UNDECLARED_PARENTS = NodeFact("undeclared_parents", "Undeclared parents", lambda it: it.node.undeclared_parents, Texts)
HIDDEN_PARENTS = NodeFact("hidden_parents", "Parents not in this catalog", lambda it: it.node.hidden_parents, int)
HIDDEN_CHILDREN = NodeFact("hidden_children", "Children not in this catalog", lambda it: it.node.hidden_children, int)
LINEAGE_STATUS = NodeFact("lineage_status", "Column lineage", _lineage_status)
