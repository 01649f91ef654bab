"""Names, queries and console links."""

import duckdb
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.enrich.warehouse import add_warehouse
from catalog.enrich.warehouse.names import quoted_name, sample_query
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, read, read_inputs, source


class Notes(Reporter):
    def __init__(self):
        super().__init__()
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def locate(entry, adapter, **settings):
    catalog = add_warehouse(read(entry, adapter=adapter), WarehouseSettings(**settings), Reporter())
    return catalog.nodes[entry["unique_id"]].relation


@pytest.mark.parametrize(
    ("adapter", "name", "query"),
    [
        ("postgres", 'My "Orders"', 'select * from "db"."main"."My ""Orders""" limit 100'),
        ("bigquery", "a`b", r"select * from `db`.`main`.`a\`b` limit 100"),
        ("databricks", "a`b", "select * from `db`.`main`.`a``b` limit 100"),
        ("spark", "orders", "select * from `main`.`orders` limit 100"),
        ("snowflake", "order", 'select * from "DB"."MAIN"."ORDER" limit 100'),
        ("sqlserver", "orders", 'select top 100 * from "db"."main"."orders"'),
        ("oracle", "orders", 'select * from "MAIN"."ORDERS" fetch first 100 rows only'),
        ("unheard_of", "orders", 'select * from "db"."main"."orders" limit 100'),
    ],
)
def test_a_manifest_without_relation_names_gets_them_quoted(adapter, name, query):
    relation = locate(model("orders", alias=name, relation_name=None), adapter)
    assert sample_query(relation.quoted, adapter) == query


def test_dbts_own_spelling_is_kept():
    assert locate(model("orders", relation_name='db.main."Orders"'), "snowflake").quoted == 'db.main."Orders"'


@pytest.fixture(scope="module")
def database():
    with duckdb.connect() as connection:
        yield connection


@given(st.text(st.sampled_from("aZ é.;'\"`\\-"), min_size=1, max_size=8))
def test_a_real_database_reads_any_quoted_name_as_it_was(database, name):
    quoted = quoted_name("memory", "main", name, "duckdb")
    database.execute(f"create table {quoted} as select 7 as id")
    assert database.execute("show tables").fetchall() == [(name,)]
    assert database.execute(sample_query(quoted, "duckdb")).fetchall() == [(7,)]
    database.execute(f"drop table {quoted}")


BIGQUERY = "https://console.cloud.google.com/bigquery?project=db&ws="
SNOWSIGHT = "https://app.snowflake.com/acme/prod_eu/#/data/databases/DB/schemas/MAIN"
SNOWFLAKE = {"snowflake_account": "ACME-prod_eu"}
AWS = "https://eu-west-1.console.aws.amazon.com"
GLUE = {"aws_region": "eu-west-1", "glue_catalog_id": "012345678901"}


@pytest.mark.parametrize(
    ("adapter", "entry", "settings", "url"),
    [
        ("bigquery", model("orders"), {}, f"{BIGQUERY}!1m5!1m4!4m3!1sdb!2smain!3sorders"),
        ("bigquery", model("o", alias="a b&!"), {}, f"{BIGQUERY}!1m5!1m4!4m3!1sdb!2smain!3sa%20b%26%21"),
        ("bigquery", source("events", identifier="events_*"), {}, f"{BIGQUERY}!1m4!1m3!3m2!1sdb!2sraw"),
        ("snowflake", model("orders", relation_name="db.main.orders"), SNOWFLAKE, f"{SNOWSIGHT}/table/ORDERS"),
        (
            "snowflake",
            model("Orders", materialized="view", relation_name='db.main."Orders"'),
            SNOWFLAKE,
            f"{SNOWSIGHT}/view/Orders",
        ),
        (
            "snowflake",
            model("O", materialized="dynamic_table", database="DB", schema="MAIN", columns=["id"]),
            SNOWFLAKE,
            f"{SNOWSIGHT}/dynamic-table/O",
        ),
        ("snowflake", source("orders", schema="main", relation_name="db.main.orders"), SNOWFLAKE, SNOWSIGHT),
        (
            "databricks",
            model("Orders"),
            {"databricks_host": "https://acme.cloud.databricks.com/", "databricks_workspace_id": "42"},
            "https://acme.cloud.databricks.com/explore/data/db/main/orders?w=42",
        ),
        (
            "athena",
            model("orders", database="AwsDataCatalog"),
            GLUE,
            f"{AWS}/glue/home?region=eu-west-1#/v2/data-catalog/tables/view/orders?database=main&catalogId=012345678901",
        ),
        ("athena", model("orders", database="dynamo_connector"), GLUE, ""),
        ("redshift", model("orders"), GLUE, f"{AWS}/sqlworkbench/home?region=eu-west-1#/client"),
        ("redshift", model("orders"), {"aws_region": "cn-north-1"}, ""),
        ("postgres", model("orders"), {}, ""),
        (
            "bigquery",
            model("o", alias="a/b#{schema}"),
            {"url_template": "https://bi.example.com/{schema}/{name}?in={database}"},
            "https://bi.example.com/main/a%2Fb%23%7Bschema%7D?in=db",
        ),
        (
            "duckdb",
            model("o", relation_name="o"),
            {"url_template": "https://bi.example.com/{relation}?sql={select}"},
            "https://bi.example.com/db.main.o?sql=select%20%2A%20from%20o%20limit%20100",
        ),
        ("clickhouse", model("o", database=None), {"url_template": "https://bi.example.com/{database}/{name}"}, ""),
    ],
)
def test_console_links(adapter, entry, settings, url):
    assert locate(entry, adapter, **settings).url == url


@pytest.mark.parametrize("name", ["'https://me:secret@example.com/x.csv'", "read_csv('/home/me/x.csv')"])
def test_a_source_that_reads_a_file_is_not_mapped_or_put_in_a_link(name):
    settings = {"url_template": "https://bi.example.com/?sql={select}", "schemas": {"raw": "prod"}}
    relation = locate(source("file", relation_name=name), "duckdb", **settings)
    assert (relation.quoted, relation.url) == (name, "")


def test_a_missing_setting_is_named_once_and_leaves_no_link():
    reporter = Notes()
    catalog = add_warehouse(read(model("a"), model("b"), adapter="athena"), WarehouseSettings(), reporter)
    assert [node.relation.url for node in catalog.tables()] == ["", ""]
    [note] = reporter.notes
    assert "`warehouse.aws_region` and `warehouse.glue_catalog_id`" in note
    assert not reporter.warnings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"url_template": "javascript://%0Aalert(1)"}, "must be a URL"),
        ({"url_template": "bi.example.com/{name}"}, "must be a URL"),
        ({"url_template": "https://bi.example.com/{tabel}"}, "holds {tabel}"),
        ({"url_template": "https://me:secret@bi.example.com/{name}"}, "password"),
        ({"snowflake_account": "xy12345"}, "ORGANIZATION-ACCOUNT"),
        ({"snowflake_account": "xy12345.eu-west-1"}, "ORGANIZATION-ACCOUNT"),
        ({"aws_region": "Ireland"}, "eu-west-1"),
        ({"schemas": {"ci": "prod_*"}}, "no more `*`"),
    ],
)
def test_a_setting_that_would_break_links_is_refused(options, cause):
    with pytest.raises(msgspec.ValidationError) as refusal:
        msgspec.convert(options, WarehouseSettings)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("schema", "mapped"),
    [
        ("ci", "analytics"),
        ("CI", "analytics"),
        ("pr_12_marts_finance", "marts_finance"),
        ("pr_12", "analytics"),
        ("circle", "circle"),
    ],
)
def test_ci_schemas_become_production_ones(schema, mapped):
    schemas = {"ci": "analytics", "pr_*_*": "*", "pr_*": "analytics"}
    relation = locate(model("orders", schema=schema), "bigquery", schemas=schemas)
    assert relation.schema == mapped
    assert f"!2s{mapped}!" in relation.url


def test_a_mapped_table_is_quoted_anew_and_loses_the_size_of_its_ci_copy():
    entry = model("ORDERS", database="CI", schema="PR_1", columns=["ID"], stats={"row_count": 3})
    assert locate(entry, "snowflake").row_count == 3
    relation = locate(entry, "snowflake", databases={"ci": "prod"}, schemas={"pr_*": '"Marts"'})
    assert (relation.quoted, relation.row_count) == ('"PROD"."Marts"."ORDERS"', None)


def test_every_query_of_the_demo_runs(demo_copy):
    catalog = add_warehouse(read_inputs(demo_copy), WarehouseSettings(), Reporter())
    names = [node.relation.quoted for node in catalog.tables() if node.relation]
    with duckdb.connect(demo_copy / "warehouse.duckdb", read_only=True) as warehouse:
        assert [name for name in names if not warehouse.execute(sample_query(name, "duckdb")).fetchall()] == []
    assert len(names) > 40


def test_every_real_table_has_a_name_and_on_bigquery_a_link(corpus_set):
    catalog = add_warehouse(read_inputs(corpus_set), WarehouseSettings(), Reporter())
    [project] = catalog.projects.values()
    for node in catalog.tables():
        if node.relation:
            assert node.relation.quoted
            assert bool(node.relation.url) == (project.adapter == "bigquery")
