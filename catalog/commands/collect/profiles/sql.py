"""The queries of a profile. Apart from quotes and approximate counts, they use only SQL that every warehouse has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from catalog.enrich.profiles.families import family_of
from catalog.enrich.profiles.rules import as_number
from catalog.enrich.warehouse.names import quoted_name, quoted_part
from catalog.model.columns import Column
from catalog.model.nodes import Node, Relation
from catalog.model.profiles import FEWEST_ROWS
from catalog.support.dialects import dialect_of, syntax_of

_MOST_VALUES = 10
_MOST_ACCEPTED = 50
_LONGEST_LITERAL = 18

_APPROXIMATE = {
    "redshift": "approximate count(distinct {})",
    **dict.fromkeys(("bigquery", "snowflake", "databricks", "spark"), "approx_count_distinct({})"),
    **dict.fromkeys(("trino", "athena"), "approx_distinct({})"),
}
_ANY_TYPE = {"duckdb": "{}", "postgres": "cast({} as text)"}
"""How to compare the values of any type, where a warehouse can."""
_FLOAT_TYPES = {**dict.fromkeys(("databricks", "spark"), "double"), "bigquery": "float64"}
_TEXT_TYPES = {**dict.fromkeys(("bigquery", "databricks", "spark"), "string"), "redshift": "varchar(65535)"}


def partition_filter(node: Node, adapter: str) -> str:
    """Gives a filter that keeps every row, for a BigQuery table that may refuse a query without one on its partitions.

    Only a model's config says whether it does, so every partitioned table gets one.
    """
    field = dict(node.relation.layout).get("Partitioned by", "") if node.relation and adapter == "bigquery" else ""
    if not field or node.materialized == "view":
        return ""
    config = node.config.get("partition_by")
    by_ingestion = isinstance(config, dict) and config.get("time_ingestion_partitioning")
    column = next((one for one in node.columns if one.name.casefold() == field.casefold()), None)
    if by_ingestion or field.upper() in ("_PARTITIONTIME", "_PARTITIONDATE"):
        name, least = "_PARTITIONTIME", "'0001-01-01'"
    elif column:
        name = quoted_part(column.name, adapter)
        least = "-9223372036854775808" if family_of(column) == "number" else "'0001-01-01'"
    else:
        return ""
    return f"{name} is null or {name} >= {least}"


@dataclass(frozen=True)
class Queries:
    """Writes the queries about one table."""

    adapter: str
    relation: Relation
    where: str = ""
    """A filter that the table needs in every query."""

    @property
    def is_approximate(self) -> bool:
        return self.adapter in _APPROXIMATE

    def can_compare(self, column: Column) -> bool:
        return family_of(column) != "other" or self.adapter in _ANY_TYPE

    def counts(self, columns: Sequence[Column], *, distinct: bool = True, exact: bool = False) -> str:
        """One scan, for the rows and then each column's filled rows and, if it can be compared, distinct values."""
        parts = ["count(*)"]
        for column in columns:
            name = self._column(column)
            parts.append(f"count({name})")
            if distinct and self.can_compare(column):
                value = _ANY_TYPE[self.adapter].format(name) if family_of(column) == "other" else name
                form = _APPROXIMATE[self.adapter] if self.is_approximate and not exact else "count(distinct {})"
                parts.append(form.format(value))
        return self._select(parts)

    def trial(self, columns: Sequence[Column]) -> str:
        """Tests whether the counts query works, without reading a row."""
        if self.adapter in ("redshift", "bigquery"):
            # A filter that is never true moves a query to Redshift's leader node, which lacks functions. So does a view
            # of constants, and there no count can be approximate. BigQuery may take it for no filter on partitions.
            return f"{self.counts(columns, exact=self.adapter == 'redshift')}\nlimit 0"
        return f"{self.counts(columns)}\nwhere 1 = 0"

    def ranges(self, columns: Sequence[Column]) -> str:
        return self._select([f"{end}({self._measure(column)})" for column in columns for end in ("min", "max")])

    def histograms(self, edges: Sequence[tuple[Column, Sequence[str]]]) -> str:
        """Counts, for each column, the rows that are not null and then those below each edge."""
        parts = []
        for column, own in edges:
            parts.append(f"count({self._column(column)})")
            parts += (f"count(case when {self._measure(column)} < {_number(edge)} then 1 end)" for edge in own)
        return self._select(parts)

    def commonest(self, column: Column, only: Sequence[str] | None = None) -> str:
        """Counts the commonest values. With `only`, no other value leaves the warehouse."""
        value = self._value(column)
        condition, most = f"{value} is not null", _MOST_VALUES
        if only is not None and family_of(column) != "boolean":
            if family_of(column) == "number":
                literals = [str(number) for one in only if (number := as_number(one)) is not None]
            else:
                literals = [self._text(one) for one in only]
            condition, most = f"{value} in ({', '.join(literals)})" if literals else "1 = 0", _MOST_ACCEPTED
        return (
            "select common_value, common_rows from (\n"
            "  select common_value, count(*) as common_rows,\n"
            "    row_number() over (order by count(*) desc, common_value) as common_rank\n"
            f"  from (select {value} as common_value from {self._table()} profiled where {condition}) listed\n"
            "  group by common_value\n"
            f"  having count(*) >= {FEWEST_ROWS}\n"
            f") ranked\nwhere common_rank <= {most}\norder by common_rank"
        )

    def averages(self, columns: Sequence[Column]) -> str:
        return self._select(self._average_parts(columns))

    def newest_days(self, column: Column, amounts: Sequence[Column], first: date, last: date, most: int) -> str:
        """Gives the newest dates between two, newest first: each with its rows, and then as `averages` does."""
        day = f"cast({self._column(column)} as date)"
        by_day = self._select([day, "count(*)", *self._average_parts(amounts)])
        return (
            "select * from (\n"
            "select by_day.*, row_number() over (order by c0 desc) as day_rank from (\n"
            f"{by_day}\nwhere {day} between cast('{first}' as date) and cast('{last}' as date)\ngroup by {day}\n"
            ") by_day\n"
            f") ranked\nwhere day_rank <= {most}\norder by day_rank"
        )

    def _average_parts(self, columns: Sequence[Column]) -> list[str]:
        """Asks for each column's filled rows, those that are not 0, its mean absolute value and its mean square."""
        parts = []
        for column in columns:
            # Some warehouses round the average of whole numbers, and their squares overflow.
            name = self._column(column)
            number = f"cast({name} as {_FLOAT_TYPES.get(self.adapter, 'double precision')})"
            parts += [f"count({name})", f"count(nullif({name}, 0))", f"avg(abs({number}))", f"avg({number} * {number})"]
        return parts

    def _value(self, column: Column) -> str:
        """Casts to text any type whose values a driver may change. Python has no infinite time, for example."""
        name = self._column(column)
        is_text = family_of(column) == "label" and not re.match(r"enum|uuid", column.data_type, re.IGNORECASE)
        if is_text or family_of(column) in ("number", "boolean"):
            return name
        return f"cast({name} as {_TEXT_TYPES.get(self.adapter, 'varchar')})"

    def _text(self, value: str) -> str:
        syntax = syntax_of(dialect_of(self.adapter))
        if syntax and syntax.backslash:
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"
        return "'" + value.replace("'", "''") + "'"

    def _measure(self, column: Column) -> str:
        """Gives a number as it is, and a time as the months since the year 0."""
        name = self._column(column)
        if family_of(column) == "number":
            return name
        return f"extract(year from {name}) * 12 + extract(month from {name}) - 1"

    def _select(self, parts: Sequence[str]) -> str:
        listed = ",\n".join(f"  {part} as c{number}" for number, part in enumerate(parts))
        return f"select\n{listed}\nfrom {self._table()} profiled"

    def _column(self, column: Column) -> str:
        return f"profiled.{quoted_part(column.name, self.adapter, like=self.relation.quoted)}"

    def _table(self) -> str:
        relation = self.relation
        name = quoted_name(relation.database, relation.schema, relation.name, self.adapter, like=relation.quoted)
        return f"(select * from {name} where {self.where})" if self.where else name


def _number(edge: str) -> str:
    """Writes a long number as a float, since it may not fit the warehouse's longest decimal."""
    return edge if len(edge) <= _LONGEST_LITERAL else f"{float(edge):e}"
