"""Links that open a table in its warehouse's console, or in the user's own tool."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote, urlsplit

from catalog.enrich.warehouse.names import sample_query, stored_parts
from catalog.model.nodes import Node, Relation
from catalog.settings.warehouse import PLACEHOLDER, WarehouseSettings

_SNOWSIGHT_KINDS = {"table", "view", "materialized-view", "dynamic-table", "external-table"}
_BUILT_AS_TABLE = {"incremental", "seed", "snapshot", "base-table", "transient-table"}

_escape = partial(quote, safe="", errors="replace")


@dataclass(frozen=True)
class Console:
    name: str
    url: Callable[[Node, Relation, str, WarehouseSettings], str]
    """From a node, its relation and its adapter. Empty where that table has no page in the console."""
    needs: tuple[str, ...] = ()
    """The settings without which there is no link."""

    def missing(self, settings: WarehouseSettings) -> list[str]:
        # AWS's consoles for China and GovCloud are on other domains.
        if "aws_region" in self.needs and settings.aws_region.lower().startswith(("cn-", "us-gov-")):
            return ["url_template"]
        return [name for name in self.needs if not getattr(settings, name)]


def console_for(adapter: str, settings: WarehouseSettings) -> Console | None:
    if settings.url_template:
        address = urlsplit(settings.url_template)
        is_web = address.scheme in ("http", "https") and "{" not in address.netloc
        return Console(address.netloc if is_web else "your tool", _from_template)
    return _CONSOLES.get(adapter)


def _from_template(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    parts = stored_parts(relation, adapter)
    values = dict(zip(("database", "schema", "name"), parts, strict=True))
    values |= {"relation": ".".join(filter(None, parts)), "select": sample_query(relation.quoted, adapter)}
    if not all(values[name] for name in PLACEHOLDER.findall(settings.url_template)):
        return ""
    return PLACEHOLDER.sub(lambda match: _escape(values[match[1]]), settings.url_template)


def _bigquery(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    if not relation.database:
        return ""
    project, dataset, table = map(_escape, stored_parts(relation, adapter))
    start = f"https://console.cloud.google.com/bigquery?project={project}&ws="
    # A wildcard such as `events_*` stands for many tables, so the nearest page is their dataset's.
    if "*" in relation.name:
        return f"{start}!1m4!1m3!3m2!1s{project}!2s{dataset}"
    return f"{start}!1m5!1m4!4m3!1s{project}!2s{dataset}!3s{table}"


def _snowsight(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    if not relation.database:
        return ""
    organization, account = re.split(r"[-./]", settings.snowflake_account.lower(), maxsplit=1)
    database, schema, name = map(_escape, stored_parts(relation, adapter))
    schema_page = f"https://app.snowflake.com/{organization}/{account}/#/data/databases/{database}/schemas/{schema}"
    is_dynamic = node.materialized == "dynamic_table"
    kind = re.sub(r"[ _]", "-", node.materialized if is_dynamic or not relation.type else relation.type)
    kind = "table" if kind in _BUILT_AS_TABLE else kind
    # The address holds the kind of object. Where that is unknown, the schema's page is the nearest sure one.
    return f"{schema_page}/{kind}/{name}" if kind in _SNOWSIGHT_KINDS else schema_page


def _databricks(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    if not relation.database:
        return ""
    host = settings.databricks_host.lower().removeprefix("https://").rstrip("/")
    path = "/".join(_escape(part.lower()) for part in stored_parts(relation, adapter))
    workspace = f"?w={settings.databricks_workspace_id}" if settings.databricks_workspace_id else ""
    return f"https://{host}/explore/data/{path}{workspace}"


def _glue(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    # Athena's other catalogs are connectors or other accounts, whose tables this Glue catalog lacks.
    if adapter == "athena" and relation.database.lower() not in ("", "awsdatacatalog"):
        return ""
    table, database = _escape(relation.name.lower()), _escape(relation.schema.lower())
    view = f"/v2/data-catalog/tables/view/{table}?database={database}&catalogId={settings.glue_catalog_id}"
    return _aws_console("glue", view, settings)


def _redshift(node: Node, relation: Relation, adapter: str, settings: WarehouseSettings) -> str:
    """Links to Redshift's query editor. The editor has no address for one table."""
    return _aws_console("sqlworkbench", "/client", settings)


def _aws_console(service: str, view: str, settings: WarehouseSettings) -> str:
    region = settings.aws_region.lower()
    return f"https://{region}.console.aws.amazon.com/{service}/home?region={region}#{view}"


_GLUE = Console("AWS Glue", _glue, ("aws_region", "glue_catalog_id"))
_CONSOLES = {
    "athena": _GLUE,
    "bigquery": Console("BigQuery", _bigquery),
    "databricks": Console("Databricks", _databricks, ("databricks_host",)),
    "glue": _GLUE,
    "redshift": Console("Redshift's query editor", _redshift, ("aws_region",)),
    "snowflake": Console("Snowflake", _snowsight, ("snowflake_account",)),
}
