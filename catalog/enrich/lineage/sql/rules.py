"""How dialects differ in what a name means."""

from dataclasses import dataclass
from functools import cache

from sqlglot import Dialect, exp
from sqlglot.tokenizer_core import Token

_POSTGRES = {"postgres", "materialize", "risingwave"}
_TRINO = {"trino", "presto", "athena", "dune"}
_SPARK = {"spark", "spark2", "databricks", "hive"}
_MYSQL = {"mysql", "starrocks", "doris", "singlestore"}
_TSQL = {"tsql", "fabric"}

AS_WRITTEN = "__AS_WRITTEN"
"""Is added to a function's name so that sqlglot does not recognise the function, and leaves its arguments alone."""
DATE_PARTS = frozenset(
    """year years yy yyyy yr quarter quarters qq q month months mm mon week weeks wk ww isoweek iso_week isoyear
    day days dd d dayofweek dayofyear dow doy dw dy weekday hour hours hh minute minutes mi second seconds ss
    millisecond milliseconds ms microsecond microseconds nanosecond nanoseconds epoch decade century
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
BUILT_IN_NAMES = DATE_PARTS | frozenset(
    """user current_role current_schema current_catalog current_database session_user system_user current_date
    current_time current_timestamp localtime localtimestamp sysdate systimestamp level rownum rowid ctid xmin
    connect_by_isleaf connect_by_iscycle _partitiontime _partitiondate _table_suffix _file_name _dbt_max_partition
    _metadata default tableoid xmax ora_rowscn uid dbtimezone sessiontimezone utc_date utc_time utc_timestamp
    _part _partition_id""".split()  # noqa: SIM905
)
"""Words of SQL that look like columns. One is a column only if a table has a column of that name."""
_UNITS_BY_VALUE = {
    "date_trunc": {"duckdb", "redshift", "clickhouse", "starrocks", *_POSTGRES, *_TRINO, *_SPARK},
    "date_part": {"duckdb", *_POSTGRES, *_SPARK},
    "date_diff": {"duckdb", *_TRINO},
    "date_add": _TRINO,
    "trunc": _SPARK,
    "format": _TSQL,
    **{function: {"duckdb"} for function in ("datetrunc", "datepart", "datediff", "date_sub", "datesub")},
}
_ONLY_IN = {
    "user": {"oracle", "redshift", "duckdb", "exasol", "teradata", *_POSTGRES, *_TSQL},
    "xmin": {"redshift", *_POSTGRES},
    "xmax": {"redshift", *_POSTGRES},
    "uid": {"oracle"},
    **dict.fromkeys(("utc_date", "utc_time", "utc_timestamp"), _MYSQL),
    "_part": {"clickhouse"},
    "_partition_id": {"clickhouse"},
    "rownum": {"oracle", "exasol"},
    "rowid": {"oracle", "exasol", "duckdb", "sqlite"},
    "_metadata": _SPARK,
}


@dataclass(frozen=True)
class Rules:
    dialect: Dialect
    folds_up: bool
    """An unquoted name is stored in upper case."""
    folds_down: bool
    lateral_aliases: bool
    """An alias in the select list hides a column of an outer query."""
    hides_aliases: bool
    """An alias means nothing before GROUP BY, so there the name is a column."""
    has_row_values: bool
    """A table's name, as a value, is its whole row."""
    plain_names: frozenset[str]
    """Those of `BUILT_IN_NAMES` that mean nothing special here."""
    global_aliases: bool
    """An alias hides a column anywhere in its query, even before it is defined."""
    groups_by_alias: bool
    having_prefers_alias: bool
    implicit_recursion: bool
    """A CTE may read itself without the word RECURSIVE."""
    using_keeps_position: bool
    """`select *` leaves a USING key where the left table has it, rather than first."""
    names_after_function: bool
    """A column without an alias is named after its function, as in `count`."""
    expands_struct_elements: bool
    """Unnesting an array of structs gives a column for each field."""
    arrow_is_json: bool
    assigns_aliases: bool
    """`'total' = a + b` names a column."""
    unpivots_values_first: bool
    implicit_lateral: bool
    """A subquery in FROM sees the tables to its left."""
    names_like_duckdb: bool
    """A repeated name gets a number, an unnested element is `unnest`, and VALUES counts from `col0`."""
    repeats_over_columns: bool
    """An expression around COLUMNS(...) makes a column for each one chosen."""
    has_identifier_clause: bool
    units_by_value: frozenset[str]
    """The functions whose unit of time or format is a value like any other, and so may be a column."""

    def tokens(self, sql: str, line: int) -> list[Token]:
        """Makes tokens to insert into a query. They have no position in the model's SQL."""
        return [Token(token.token_type, token.text, line, 0, -2, -2) for token in self.dialect.tokenize(sql)]

    def name(self, identifier: exp.Expr) -> str:
        """Spells an identifier as the warehouse stores it."""
        name = identifier.name
        if identifier.args.get("quoted"):
            return name
        return name.upper() if self.folds_up else name.lower() if self.folds_down else name

    def column_aliases(self, node: exp.Expr) -> list[str]:
        alias = node.args.get("alias")
        columns = alias.columns if isinstance(alias, exp.TableAlias) else ()
        return [self.name(column.this if isinstance(column, exp.ColumnDef) else column) for column in columns]


@cache
def rules_for(dialect: str) -> Rules:
    name = dialect.partition(",")[0].strip()
    return Rules(
        Dialect.get_or_raise(dialect),
        folds_up=name in {"snowflake", "oracle", "exasol"},
        folds_down=name in {"redshift", *_POSTGRES, *_TRINO},
        lateral_aliases=name not in {"bigquery", "oracle", "sqlite", *_POSTGRES, *_TRINO, *_TSQL, *_MYSQL},
        hides_aliases=name in {"bigquery", "oracle", "mysql", *_POSTGRES, *_TRINO, *_TSQL},
        has_row_values=name in {"bigquery", "duckdb", *_POSTGRES},
        plain_names=frozenset(word for word, dialects in _ONLY_IN.items() if name and name not in dialects),
        global_aliases=name == "clickhouse",
        groups_by_alias=name == "bigquery",
        having_prefers_alias=name in {"bigquery", "duckdb", *_SPARK, *_MYSQL},
        implicit_recursion=name in {"snowflake", "oracle", "sqlite", *_TSQL},
        using_keeps_position=name in {"duckdb", "sqlite", "clickhouse"},
        names_after_function=name in {"redshift", *_POSTGRES},
        names_like_duckdb=name == "duckdb",
        repeats_over_columns=name == "duckdb",
        assigns_aliases=name in _TSQL,
        implicit_lateral=name == "duckdb",
        unpivots_values_first=name == "bigquery",
        expands_struct_elements=name in {"bigquery", *_POSTGRES, *_TRINO},
        has_identifier_clause=name in {"snowflake", *_SPARK},
        units_by_value=frozenset(function for function, dialects in _UNITS_BY_VALUE.items() if name in dialects),
        arrow_is_json=name in {"duckdb", "sqlite", "redshift", *_POSTGRES, *_MYSQL},
    )


def is_dialect(name: str) -> bool:
    try:
        rules_for(name)
    except ValueError:
        return False
    return True
