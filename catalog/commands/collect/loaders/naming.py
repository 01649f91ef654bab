"""Turns a dataset's namespace and name into a node, by OpenLineage's naming conventions and without credentials."""

import re
from hashlib import sha256

from catalog.audience.masking import TextMasker
from catalog.model.columns import unquote
from catalog.model.outside import OutsideNode, TableName, table_node
from catalog.support.frozen import replace

_SAME_STORE = {"s3a": "s3", "s3n": "s3", "gcs": "gs", "abfs": "abfss", "wasb": "wasbs", "postgresql": "postgres"}
_CONTAINERS = frozenset({"abfss", "wasbs"})
"""What stands before their `@` is a container, not a user."""
_FILE_STORES = frozenset({"s3", "gs", "file", "hdfs", "dbfs", "sftp", "ftp", "http", "https", *_CONTAINERS})
_STREAMS = frozenset({"kafka", "pubsub", "kinesis"})
_WITHOUT_SCHEMAS = frozenset({"mysql", "mariadb", "clickhouse"})
_DEFAULT_SCHEMAS = {
    "postgres": "public",
    "redshift": "public",
    "snowflake": "public",
    "sqlserver": "dbo",
    "mssql": "dbo",
}
_TIME_PARTITION = re.compile(
    r"(?<![^/])([\w.-]+=(?=(?:19|20)\d\d-?[01]\d-?[0-3]\d)|(?:year|month|day|hour|minute)=(?=\d))[^/]*",
    re.IGNORECASE,
)
_GLUE_TABLE = re.compile(r"table/([^/]+)/([^/]+)")
_ADDRESS = re.compile(r"(?:jdbc:)?([a-z][\w+.-]*)(?::/*(.*))?", re.IGNORECASE | re.DOTALL)
_PARAMETERS = re.compile(r"[?;&:\s][\w .-]{1,40}=.*", re.DOTALL)
_HOST = re.compile(r"(?:[\w.,-]*|\[[\da-f:]+\])(?::\d{1,5})?(?:/[\w./-]*)?", re.IGNORECASE)
_QUERY = re.compile(r"[(\s]*(?:select|with)\s", re.IGNORECASE)
_NAME_PART = re.compile(r'"[^"]*"|`[^`]*`|\[[^\]]*\]|[^.]+')


def without_credentials(address: str) -> str:
    """Cuts a namespace down to its scheme, host, port and path."""
    scheme, host = _parts(address)
    if not re.search(r"[:@=]", address):
        return TextMasker().mask(address.strip())
    return f"{scheme}:{host}" if scheme == "arn" else f"{scheme}://{host}" if scheme else host


def _parts(namespace: str) -> tuple[str, str]:
    match = _ADDRESS.fullmatch(namespace.strip())
    is_user = match and "@" in namespace and ":/" not in namespace and not namespace.lower().startswith("jdbc:")
    scheme, rest = (match[1].lower(), match[2] or "") if match and not is_user else ("", namespace)
    scheme = _SAME_STORE.get(scheme, scheme)
    user, _, host = _PARAMETERS.sub("", rest).rpartition("@")
    host = host.strip("/")
    # A password may hold `?` or `;`. Part of it is then left here, so keep only what looks like a host.
    if scheme != "arn" and not _HOST.fullmatch(host):
        return scheme, ""
    is_container = scheme in _CONTAINERS and re.fullmatch(r"[a-z\d$-]+", user)
    return scheme, f"{user}@{host}" if is_container else host


def dataset_node(namespace: str, name: str) -> OutsideNode:
    """Makes the node of a table, which the catalog may have too, or else that of a file or a stream."""
    scheme, _ = _parts(namespace)
    if scheme not in _FILE_STORES and _QUERY.match(name):
        # A read over JDBC can give a query in a table's place.
        return located_dataset(namespace, f"query-{sha256(name.encode()).hexdigest()[:8]}")
    if glue := scheme == "arn" and _GLUE_TABLE.fullmatch(name):
        return table_node(TableName("", glue[1], glue[2]))
    parts = [unquote(part) for part in _NAME_PART.findall(name)]
    if scheme in _FILE_STORES or scheme in _STREAMS or "/" in name or len(parts) not in (2, 3):
        return located_dataset(namespace, name)
    table = TableName(*["", *parts][-3:])
    if scheme in _WITHOUT_SCHEMAS and not table.database:
        # A copy in the warehouse often has this schema and name, so its database must not pass for unknown.
        return replace(table_node(table), tables=(replace(table, database=table.schema),))
    if scheme in _DEFAULT_SCHEMAS and not table.database:
        # Over JDBC, Spark puts the database before a table that the job names without a schema.
        in_database = (TableName(table.schema, schema, table.name) for schema in (_DEFAULT_SCHEMAS[scheme], ""))
        return replace(table_node(table), tables=(table, *in_database))
    return table_node(table)


def linked_dataset(namespace: str, name: str) -> OutsideNode:
    """Makes the node that a symlink names. Spark gives a table the folder of its warehouse as a namespace."""
    return dataset_node("hive" if _parts(namespace)[0] in _FILE_STORES and "/" not in name else namespace, name)


def located_dataset(namespace: str, name: str) -> OutsideNode:
    """Makes the node of a dataset that is known by its address, and is none of the catalog's tables."""
    if "://" in name:
        store, _, rest = name.partition("://")
        host, _, name = rest.partition("/")
        namespace = f"{store}://{host}"
        if "@" in name and ":" in host:
            namespace, name = f"{store}://{rest}", ""
    scheme, host = _parts(namespace)
    path = TextMasker().mask(re.sub(r"\?[\w.-]+=.*", "", name).strip("/"))
    # Each day's partition is the same dataset, whichever day its writer and its reader last ran for.
    path = _TIME_PARTITION.sub(r"\1*", path)
    place = "/".join(filter(None, (host, path)))
    id_ = f"dataset.{scheme.replace('.', '_') or 'other'}.{place}"
    if scheme in _FILE_STORES and host and path:
        return OutsideNode(id_, "dataset", path, system=f"{scheme.upper()} {host}", type="file")
    address = f"{scheme}://{place}" if host and scheme else f"{scheme}:/{place}" if scheme else place
    type_ = "file" if scheme in _FILE_STORES else "stream" if scheme in _STREAMS else ""
    return OutsideNode(id_, "dataset", address, type=type_)


def path_dataset(path: str) -> OutsideNode:
    """Makes the node of a file or folder, from its whole address."""
    return located_dataset("dbfs", path.removeprefix("dbfs:"))
