"""The queries. They keep to SQL that every warehouse has, but for quotes and approximate counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from catalog.enrich.warehouse.names import quoted_name, quoted_part
from catalog.model.columns import Column
from catalog.model.nodes import Relation
from catalog.model.profiles import FEWEST_ROWS

Family = Literal["number", "time", "label", "other"]
MOST_VALUES = 10

_APPROXIMATE = {
    "redshift": "approximate count(distinct {})",
    **dict.fromkeys(("bigquery", "snowflake", "databricks", "spark"), "approx_count_distinct({})"),
    **dict.fromkeys(("trino", "athena"), "approx_distinct({})"),
}
_ANY_TYPE = {"duckdb": "{}", "postgres": "cast({} as text)"}
"""How to compare the values of any type, where a warehouse can."""
_FAMILIES: dict[Family, str] = {
    "number": r"u?(tiny|small|medium|big|huge|byte)?int(eger)?\d*|long|short|(big)?(numeric|decimal)|number|real"
    r"|float\d*|double( precision)?",
    "time": r"date|datetime\d*|timestamp(tz|_\w+| with(out)?( local)? time zone)?",
    "label": r"n?(var)?char\d?|character( varying)?|bpchar|(ci)?text|string|bool(ean)?|enum|uuid",
}


def family_of(column: Column) -> Family:
    """Sorts a column by its type. Arrays, structs, JSON and all that is unknown are `other`, and never have values."""
    type_ = re.sub(r"\(.*\)", "", column.data_type, flags=re.DOTALL).strip().lower()
    return next((family for family, pattern in _FAMILIES.items() if re.fullmatch(pattern, type_)), "other")


@dataclass(frozen=True)
class Queries:
    """Writes the queries about one table."""

    adapter: str
    relation: Relation

    @property
    def is_approximate(self) -> bool:
        return self.adapter in _APPROXIMATE

    def can_compare(self, column: Column) -> bool:
        return family_of(column) != "other" or self.adapter in _ANY_TYPE

    def counts(self, columns: Sequence[Column], *, distinct: bool = True) -> str:
        """One scan, for the rows and then each column's filled rows and, if it can be compared, distinct values."""
        parts = ["count(*)"]
        for column in columns:
            name = self._column(column)
            parts.append(f"count({name})")
            if distinct and self.can_compare(column):
                value = _ANY_TYPE[self.adapter].format(name) if family_of(column) == "other" else name
                parts.append(_APPROXIMATE.get(self.adapter, "count(distinct {})").format(value))
        return self._select(parts)

    def trial(self, columns: Sequence[Column]) -> str:
        """Asks whether the counts can be had, without reading a row."""
        return f"{self.counts(columns)}\nwhere 1 = 0"

    def ranges(self, columns: Sequence[Column]) -> str:
        return self._select([f"{end}({self._measure(column)})" for column in columns for end in ("min", "max")])

    def histograms(self, edges: Sequence[tuple[Column, Sequence[str]]]) -> str:
        """Counts the rows below each edge."""
        return self._select(
            [f"count(case when {self._measure(column)} < {edge} then 1 end)" for column, own in edges for edge in own]
        )

    def commonest(self, column: Column) -> str:
        name = self._column(column)
        return (
            "select common_value, common_rows from (\n"
            f"  select {name} as common_value, count(*) as common_rows,\n"
            f"    row_number() over (order by count(*) desc, {name}) as common_rank\n"
            f"  from {self._table()} profiled\n"
            f"  where {name} is not null\n"
            f"  group by {name}\n"
            f"  having count(*) >= {FEWEST_ROWS}\n"
            f") ranked\nwhere common_rank <= {MOST_VALUES}\norder by common_rank"
        )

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
        return quoted_name(relation.database, relation.schema, relation.name, self.adapter, like=relation.quoted)
