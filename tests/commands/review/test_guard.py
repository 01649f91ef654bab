"""Which tables a review refuses to build."""

import msgspec
import pytest

from catalog.commands.review.guard import fixed_snapshots, in_production, is_productions_target
from catalog.read.dbt.builds import Written


def node(schema, alias, kind="model", **config):
    fields = {"resource_type": kind, "database": "db", "schema": schema, "alias": alias, "config": config}
    fields |= {"name": alias}
    return msgspec.convert(fields | {"relation_name": f"db.{schema}.{alias}"}, Written)


PRODUCTION = {
    "orders": node("prod", "orders"),
    "raw": node("raw", "events", "source"),
    "export": node("prod", "export", location="s3://acme/export.parquet"),
    "history": node("kept", "history", "snapshot", target_schema="kept"),
}
IN_CI = {"orders": node("ci", "orders")}


@pytest.mark.parametrize(
    ("table", "is_refused"),
    [
        (node("ci", "extra"), False),
        (node("PROD", "Orders"), True),
        (node("raw", "events", "seed"), True),
        (node("prod", "orders", materialized="ephemeral"), False),
        (node("ci", "export", location="s3://acme/export.parquet"), True),
        (node("ci", "export", location="s3://acme/ci/export.parquet"), False),
    ],
)
def test_productions_names_and_files_are_refused(table, is_refused):
    assert in_production(["one"], IN_CI | {"one": table}, PRODUCTION) == [table] * is_refused


def test_a_schema_is_productions_only_where_this_target_names_its_tables_as_production_does():
    extra = {"extra": node("prod", "extra")}
    assert in_production(["extra"], PRODUCTION | extra, PRODUCTION)
    assert not in_production(["extra"], {"orders": node("prod", "ci_orders")} | extra, PRODUCTION)


def test_the_only_model_of_a_fixed_schema_is_not_built_there_under_another_name():
    mart = {"mart": node("marts", "mart")}
    renamed = node("marts", "mart_2")
    assert in_production(["renamed"], IN_CI | {"renamed": renamed}, PRODUCTION | mart) == [renamed]


def test_productions_target_is_known_though_the_edit_is_in_a_new_schema():
    assert is_productions_target(PRODUCTION | {"extra": node("finance", "extra")}, PRODUCTION)
    assert not is_productions_target(PRODUCTION | IN_CI, PRODUCTION)


def test_a_test_has_a_table_if_dbt_is_told_to_store_failures():
    test = msgspec.structs.replace(node("prod", "unique_id", "test"), relation_name=None)
    assert not in_production(["test"], IN_CI | {"test": test}, PRODUCTION)
    assert in_production(["test"], IN_CI | {"test": test}, PRODUCTION, stores_failures=True)


def test_a_snapshot_is_left_out_unless_it_follows_the_target():
    new = {"history": PRODUCTION["history"], "fixed": node("other", "fixed", "snapshot", target_schema="other")}
    new["free"] = node("ci", "free", "snapshot")
    assert fixed_snapshots(list(new), new, PRODUCTION) == ["history", "fixed"]
