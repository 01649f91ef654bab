"""Which dialect each dbt adapter speaks. It does without sqlglot, so that a cached run need not import it."""

from catalog.support.errors import CatalogError

_SAME_NAME = """athena bigquery clickhouse databricks doris dremio drill druid duckdb dune exasol fabric hive
materialize mysql oracle postgres presto redshift risingwave singlestore snowflake spark sqlite starrocks teradata
trino tsql"""
_ADAPTERS = {
    "postgres": "postgresql alloydb cockroachdb cratedb greenplum netezza timescaledb vertica yellowbrick hologres",
    "tsql": "sqlserver synapse mssql",
    "spark": "glue fabricspark spark_livy spark_cde watsonx_spark",
    "mysql": "mariadb mysql5 tidb oceanbase",
    "duckdb": "motherduck",
    "hive": "impala maxcompute",
    "trino": "starburst",
    "presto": "watsonx_presto",
}
_DIALECTS = {name: name for name in _SAME_NAME.split()} | {
    adapter: dialect for dialect, adapters in _ADAPTERS.items() for adapter in adapters.split()
}


def dialect_of(adapter: str) -> str:
    """Gives an adapter's dialect. Empty, which is standard SQL, for an adapter that is not known."""
    return _DIALECTS.get(adapter.strip().lower(), "")


def chosen_dialect(setting: str) -> str:
    """The `dialect` option, which may name an adapter or any dialect of sqlglot's."""
    name = setting.strip().lower()
    if not name or name in _DIALECTS:
        return dialect_of(name)
    from catalog.enrich.lineage.sql.rules import is_dialect

    if not is_dialect(name):
        raise CatalogError(
            f"mkdocs.yml: `lineage.dialect` is `{setting}`, which is no SQL dialect. "
            f"Choose one of: {', '.join(_SAME_NAME.split())}."
        )
    return name
