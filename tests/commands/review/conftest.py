import re

import duckdb
import pytest

from benchmarks.review.data import DuckDbRunner
from catalog.commands.review import sides_of
from catalog.commands.review.data import compare_data
from catalog.commands.review.data.plans import plans_for
from catalog.commands.scan_sizes import DEFAULT_LIMIT
from catalog.settings import Settings
from catalog.settings.setup import Setup
from tests.fixtures.artifacts import model, read, source
from tests.fixtures.review import LATER

RAW = source("raw_orders", schema="main", built={"id": "INTEGER", "amount": "INTEGER", "status": "VARCHAR"})
ROWS = "select i::int as id, (i % 10)::int as amount, ['paid', 'open'][i % 2 + 1] as status from range(1000) as t(i)"


class Warehouse:
    """Production and CI in one DuckDB. Each side is a dict of models: SQL, or (template, what this run compiled)."""

    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})
        self.connection.execute("attach ':memory:' as db; create schema db.prod; create schema db.ci")
        self.connection.execute(f"create table db.main.raw_orders as {ROWS}")
        self.answers, self.review = [], None

    def run(self, queries, activity):
        answers = DuckDbRunner(self.connection).run(queries, activity)
        self.answers += answers
        return answers

    def compare(self, old, new, *, limit=DEFAULT_LIMIT, more=lambda tables: (), old_options=None, **options):
        """`options` are further fields of each model, by its name, and `more` gives tests and dashboards."""
        before, after = self._built(old, "prod", options | (old_options or {})), self._built(new, "ci", options)
        old_side = read(*before.values(), *more(before), adapter="duckdb")
        new_side = read(*after.values(), *more(after), adapter="duckdb", at=LATER)
        built = frozenset(after[name]["unique_id"] for name in new if new[name] != old.get(name))
        sides = sides_of(old_side, new_side, built, Setup(Settings()))
        self.review = sides.review
        return {table.name: table for table in compare_data(sides, plans_for(sides), self, limit)}

    def _built(self, models, schema, options):
        tables = {"raw_orders": RAW}
        for name, code in models.items():
            template, sql = (code, code) if isinstance(code, str) else code
            parents = [tables[one] for one in dict.fromkeys(re.findall(r"(?<!\{)\{(\w+)\}", sql)) if one != "this"]
            places = {one["name"]: one["relation_name"] for one in parents} | {"this": f'"db"."{schema}"."{name}"'}
            query = sql.format(**places | {"this": RAW["relation_name"]})
            self.connection.execute(f"create table {places['this']} as {query}")
            table = self.connection.sql(f"from {places['this']}")
            columns = dict(zip(table.columns, map(str, table.types), strict=True))
            tables[name] = model(name, "", parents=parents, schema=schema, built=columns, **options.get(name, {})) | {
                "raw_code": re.sub(r"(?<!\{)\{(\w+)\}", r"{{ ref('\1') }}", template),
                "compiled_code": sql.format(**places),
            }
        return tables


@pytest.fixture
def warehouse():
    found = Warehouse()
    with found.connection:
        yield found
