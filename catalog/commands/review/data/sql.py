"""The queries that compare two versions of a table, in SQL that, apart from casts and hashes, any warehouse runs.

Both versions are computed in one statement, from the same inputs, so neither new source rows nor the clock can make
them differ. Equal rows cancel out first, and what is left is paired by key. The counts hold no value and no total.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from catalog.commands.warehouse_queries import Rows
from catalog.support.frozen import Frozen

Form = Literal["exact", "decimal", "double", "single", "plain", "timestamp", "text", "binary", "nested"]
"""How a column is compared: as a number (without or with a tolerance), as it is, or after a cast."""
NUMBERS = ("exact", "decimal", "double", "single")

_RELATIVE_TOLERANCE = {"decimal": "1e-14", "double": "1e-11", "single": "1e-6"}
_LARGEST_REMAINDER = "1e-9"
"""The most that rounding is taken to leave when two numbers are subtracted, however large the column's values are."""
_SAME_DIGITS = "1e-4"
_ROUNDING, _NEAR_ZERO, _REAL = range(3)
_HASHES = 16**6
_SPARK = ("databricks", "spark")
_TRINO = ("trino", "athena")
_FLOAT = {**dict.fromkeys((*_SPARK, *_TRINO), "double"), "bigquery": "float64"}
_TEXT = {**dict.fromkeys(("bigquery", *_SPARK), "string"), "redshift": "varchar(65535)"}
_NESTED = {
    "bigquery": "to_json_string({})",
    "snowflake": "to_json(to_variant({}))",
    **dict.fromkeys(_TRINO, "json_format(cast({} as json))"),
}
_MD5 = {"bigquery": "to_hex(md5({}))", **dict.fromkeys(_TRINO, "lower(to_hex(md5(to_utf8({}))))")}
_RANDOM = dict.fromkeys(("bigquery", *_SPARK), "rand()")


class Field(Frozen, frozen=True):
    """A column that both versions have."""

    name: str
    was: str
    now: str
    """Its quoted name in each version."""
    form: Form
    is_key: bool = False
    has_sum: bool = False


class Select(NamedTuple):
    """A table to read, with the named subqueries that make it."""

    ctes: tuple[tuple[str, str], ...]
    name: str


class Counts(Frozen, frozen=True):
    before: int
    after: int
    removed: int
    added: int
    changed: int
    repeated_before: int
    repeated_after: int
    changed_in: dict[str, int]
    sum_changes: dict[str, float | None]
    near_zero: tuple[str, ...] = ()
    """The columns that differ only in values so near zero, beside the rest, that rounding could be the cause."""

    @property
    def differences(self) -> int:
        return self.removed + self.added + self.changed


@dataclass(frozen=True)
class Comparison:
    adapter: str
    old: Select
    new: Select
    fields: Sequence[Field]
    one_in: int = 1

    def counts(self) -> str:
        """Gives the query whose one row `read` understands."""
        values, keys = self._values(), self._values(keys=True)
        others = [(n, field) for n, field in enumerate(self.fields) if not field.is_key]
        summed = [n for n, field in enumerate(self.fields) if field.has_sum]
        rounded = [(n, field) for n, field in others if field.form in _RELATIVE_TOLERANCE]
        # Numbers with a tolerance come last, so that rounding cannot change which rows are paired.
        order = [f"v{n}" for n, field in sorted(others, key=lambda one: one[1].form in _RELATIVE_TOLERANCE)]
        side = "case when n0 > n1 then 0 when n0 < n1 then 1 else 2 end"
        in_key = f"partition by {', '.join(keys)}" if keys else ""
        ranked = [
            *values, "n0", "n1",
            f"row_number() over (partition by {', '.join([*keys, side])} order by {', '.join(order or ['n0'])}) as nth",
            *(f"sum(n{at}) over ({in_key}) as in_key{at}" for at in "01"),
        ]  # fmt: skip
        # Null keys are what an outer join leaves, and a test of uniqueness allows them.
        filled = "".join(f" and {key} is not null" for key in keys)
        paired = [
            "sum(n0) as rows0", "sum(n1) as rows1",
            "sum(case when n0 > n1 then n0 - n1 else 0 end) as only0",
            "sum(case when n0 < n1 then n1 - n0 else 0 end) as only1",
            *(f"sum(case when in_key{at} > 1{filled} then n{at} else 0 end) as repeated{at}" for at in "01"),
            *(f"max(case when n0 > n1 then v{n} end) as a{n}, max(case when n0 < n1 then v{n} end) as b{n}"
              for n, _ in others),
            *(f"sum(n0 * {self._float(f'v{n}')}) as total{n}, sum((n1 - n0) * {self._float(f'v{n}')}) as moved{n}"
              for n in summed),
            *(f"max(abs({self._float(f'v{n}')})) as size{n}" for n, _ in rounded),
        ]  # fmt: skip
        flagged = [
            "rows0", "rows1", "only0", "only1", "repeated0", "repeated1", "least(only0, only1) as pairs",
            *(f"case when {_is_equal(n, field)} then 0 else 1 end as differs{n}" for n, field in others),
            *(f"total{n}, moved{n}" for n in summed),
            *(f"size{n}, {self._float(f'a{n}')} as was{n}, {self._float(f'b{n}')} as now{n}" for n, _ in rounded),
        ]  # fmt: skip
        # A flat list, since a sum of a thousand terms is too deep for some parsers.
        any_differs = f"greatest({', '.join(['0', '0', *(f'differs{n}' for n, _ in others)])})"
        totals = [
            "sum(rows0)", "sum(rows1)", "sum(only0 - pairs)", "sum(only1 - pairs)", f"sum(pairs * {any_differs})",
            "sum(repeated0)", "sum(repeated1)",
            *(f"sum(pairs * differs{n})" for n, _ in others),
            *(f"coalesce(sum(moved{n}), 0) / nullif(abs(sum(total{n})), 0)" for n in summed),
            *(_kind_of_difference(n, field) for n, field in rounded),
        ]  # fmt: skip
        distinct = f"catalog_both{self._sample()}\ngroup by {', '.join(values)}"
        steps = (
            *self.old.ctes,
            *self.new.ctes,
            ("catalog_both", self._both(values)),
            ("catalog_rows", _select([*values, "sum(in0) as n0", "sum(in1) as n1"], distinct)),
            ("catalog_ranked", _select(ranked, "catalog_rows")),
            ("catalog_paired", _select(paired, f"catalog_ranked\ngroup by {', '.join([*keys, 'nth'])}")),
            ("catalog_flagged", _select(flagged, "catalog_paired")),
        )
        return _with(steps, _select([f"{part} as c{n}" for n, part in enumerate(totals)], "catalog_flagged"))

    def read(self, rows: Rows) -> Counts:
        cells = iter(rows[0])
        before, after, removed, added, changed, repeated_before, repeated_after = (
            _count(next(cells)) for _ in range(7)
        )
        changed_in = {field.name: 0 if field.is_key else _count(next(cells)) for field in self.fields}
        sums = {field.name: _share(next(cells)) for field in self.fields if field.has_sum}
        kinds = {
            one.name: _count(next(cells)) for one in self.fields if one.form in _RELATIVE_TOLERANCE and not one.is_key
        }
        changed_in |= {name: 0 for name, kind in kinds.items() if kind != _REAL}
        changed = min(changed, sum(changed_in.values()))
        near_zero = tuple(name for name, kind in kinds.items() if kind == _NEAR_ZERO)
        return Counts(
            before, after, removed, added, changed, repeated_before, repeated_after, changed_in, sums, near_zero
        )

    def differing_rows(self) -> str:
        """Gives a query for a person to run: each row that one side has more often than the other, in key order."""
        names = [field.now for field in self.fields]
        both, listed = self._both(names), ", ".join(names)
        order = ", ".join([*(field.now for field in self.fields if field.is_key), "rows_after"])
        rest = f"(\n{both}\n) both_sides\ngroup by {listed}\nhaving sum(in0) <> sum(in1)\norder by {order}"
        rows = _select([listed, "sum(in0) as rows_before", "sum(in1) as rows_after"], rest)
        return _with((*self.old.ctes, *self.new.ctes), rows)

    def _both(self, aliases: Sequence[str]) -> str:
        """Gives the rows of both sides, each marked with its side."""

        def side(table: Select, names: Sequence[str], marks: str) -> str:
            values = (self._comparable(f"t.{name}", one.form) for name, one in zip(names, self.fields, strict=True))
            parts = [marks, *(f"{value} as {alias}" for value, alias in zip(values, aliases, strict=True))]
            return f"  select {', '.join(parts)} from {table.name} t"

        old = side(self.old, [field.was for field in self.fields], "1 as in0, 0 as in1")
        new = side(self.new, [field.now for field in self.fields], "0 as in0, 1 as in1")
        return f"{old}\n  union all\n{new}"

    def _values(self, *, keys: bool = False) -> list[str]:
        return [f"v{n}" for n, field in enumerate(self.fields) if field.is_key or not keys]

    def _sample(self) -> str:
        if self.one_in == 1:
            return ""
        text = " || '|' || ".join(f"coalesce({self._comparable(key, 'text')}, '')" for key in self._values(keys=True))
        digest = _MD5.get(self.adapter, "md5({})").format(text)
        return f"\nwhere substr({digest}, 1, 6) < '{max(1, _HASHES // self.one_in):06x}'"

    def _comparable(self, value: str, form: Form) -> str:
        if form == "nested" and self.adapter in _NESTED:
            return _NESTED[self.adapter].format(value)
        if form == "binary" and self.adapter in (*_TRINO, "bigquery"):
            return f"to_hex({value})"
        if form in ("text", "binary", "nested"):
            return f"cast({value} as {_TEXT.get(self.adapter, 'varchar')})"
        return f"cast({value} as timestamp)" if form == "timestamp" else value

    def _float(self, value: str) -> str:
        return f"cast({value} as {_FLOAT.get(self.adapter, 'double precision')})"


def row_count(table: Select) -> str:
    return _with(table.ctes, f"select count(*) as c0 from {table.name} t")


def shuffled(table: str, adapter: str) -> str:
    """Gives a table's rows in another order, which changes whatever a tie decides."""
    # Trino drops an `order by` from a subquery that has no `offset` or `limit`.
    return f"select * from {table} t order by {_RANDOM.get(adapter, 'random()')}{' offset 0' * (adapter == 'trino')}"


def _is_equal(n: int, field: Field) -> str:
    a, b = f"a{n}", f"b{n}"
    equal = f"{a} = {b} or ({a} is null and {b} is null)"
    if not (tolerance := _RELATIVE_TOLERANCE.get(field.form)):
        return equal
    # Two whole numbers are never a rounding error apart, however large they are.
    is_near = f"abs({a} - {b}) <= {tolerance} * least(abs({a}), abs({b}))"
    return f"{equal} or ({is_near} and ({a} <> floor({a}) or {b} <> floor({b})))"


def _kind_of_difference(n: int, field: Field) -> str:
    """Gives SQL that tells whether all the differences in a column could be what rounding leaves of a subtraction.

    `0.1 + 0.2 - 0.3` is not 0, and no relative tolerance covers that. Such a remainder is tiny beside the column's
    largest value. If the two values also begin with the same digits they are equal, and otherwise it is not known.
    """
    differs, gap = f"pairs > 0 and differs{n} = 1", f"abs(was{n} - now{n})"
    largest_gap = f"max(case when not ({differs}) then 0 when {gap} <= {_LARGEST_REMAINDER} then {gap} end)"
    is_large = f"max(case when not ({differs}) or {gap} <= {_LARGEST_REMAINDER} then 0 else 1 end) = 1"
    has_same_digits = f"{gap} <= {_SAME_DIGITS} * least(abs(was{n}), abs(now{n}))"
    return (
        f"case when {is_large} or {largest_gap} > {_RELATIVE_TOLERANCE[field.form]} * max(size{n}) then {_REAL} "
        f"else max(case when not ({differs}) or {has_same_digits} then {_ROUNDING} else {_NEAR_ZERO} end) end"
    )


def _select(parts: Sequence[str], rest: str) -> str:
    return f"select {', '.join(parts)}\nfrom {rest}"


def _with(ctes: Sequence[tuple[str, str]], query: str) -> str:
    named = ",\n".join(f"{name} as (\n{sql}\n)" for name, sql in ctes)
    return f"with {named}\n{query}" if named else query


def _count(cell: str | None) -> int:
    return round(float(cell or 0))


def _share(cell: str | None) -> float | None:
    """Keeps six digits, as all sixteen of a quotient could give away the totals that it was made from."""
    share = float(cell or "nan")
    return float(f"{share:.6g}") + 0.0 if abs(share) < float("inf") else None
