"""Six pull requests whose effect on the data is known, reviewed by the real command on Postgres."""

import json
import shutil

import pytest

from benchmarks.review import orders
from benchmarks.review.builder import write_files
from tests.fixtures.demo import run_dbt

COPIES = {f"_{name.replace(' ', '_').replace('-', '_')}": name for name in orders.PULL_REQUESTS}
COPIES["_after_new_rows"] = "refactor"
DATABASE = "review"
HOOKS = [f"{{% if target.name == 'ci' %}}{sql}{{% endif %}}" for sql in ("call tidy()", "truncate raw.orders")]


@pytest.fixture(scope="module")
def reviewed(postgres, tmp_path_factory):
    """The JSON of one review of all six, with each table by its name. Only the sixth reads the table that grows."""
    from catalog.cli import main

    folder = tmp_path_factory.mktemp("review")
    postgres.execute(f"create database {DATABASE}", "postgres")
    postgres.execute(f"{orders.raw_data(4000)} create table raw.growing as select * from raw.orders", DATABASE)
    login = {"host": "127.0.0.1", "port": postgres.port, "user": "postgres", "password": postgres.password}
    outputs = {name: {"type": "postgres", **login, "dbname": DATABASE, "schema": name} for name in ("prod", "ci")}

    def write(copies):
        files = orders.files(outputs, copies)
        files["models/growing.yml"] = "sources: [{name: late, schema: raw, tables: [{name: growing}]}]"
        staging = "models/stg_orders_after_new_rows.sql"
        files[staging] = files[staging].replace("'raw', 'orders'", "'late', 'growing'")
        files["dbt_project.yml"] = json.dumps(json.loads(files["dbt_project.yml"]) | {"on-run-end": HOOKS})
        write_files(files, folder / "shop")

    write(dict.fromkeys(COPIES, ""))
    run_dbt(folder / "shop", "run")
    run_dbt(folder / "shop", "docs", "generate")
    shutil.copytree(folder / "shop" / "target", folder / "store" / "artifacts")
    postgres.execute(f"insert into raw.growing {orders.new_orders(4001, 4100)}", DATABASE)
    # Production's own table is now behind its staging table, as it is between two nightly runs.
    run_dbt(folder / "shop", "run", "--select", "stg_orders_after_new_rows")
    write(COPIES)
    with pytest.MonkeyPatch.context() as patch:
        printed = []
        patch.chdir(folder / "shop")
        patch.setattr("typer.echo", printed.append)
        code = main(["review", "--store", "../store", "--target", "ci", "--format", "json"])
    document = json.loads(printed[0])
    return document | {"code": code, "tables": {table["name"]: table for table in document["data"]}}


def columns(table):
    return {column["name"]: column for column in table["columns"]}


def change_in_sum(postgres, table, column):
    sums = [postgres.execute(f"select sum({column}) from {side}.{table}", DATABASE)[0][0] for side in ("prod", "ci")]
    return pytest.approx(float(sums[1] / sums[0] - 1), rel=1e-4)


def test_a_formula_names_the_column_and_how_far_its_sum_moved(reviewed, postgres):
    facts, daily = (reviewed["tables"][f"{name}_formula"] for name in ("fct_orders", "daily_sales"))
    moved = change_in_sum(postgres, "fct_orders_formula", "net_revenue")
    assert facts["columns"] == [{"name": "net_revenue", "changed_rows": 800, "sum_change": moved}]
    assert (facts["status"], facts["rows_before"], facts["rows_after"]) == ("differs", 4000, 4000)
    assert daily["explanation"] == (
        "Same rows. `revenue` differs in 73 of 365, and its sum falls 0.8%. Read by `Sales overview`."
    )
    assert reviewed["tables"]["dim_customers_formula"]["explanation"] == "Identical."


def test_an_inner_join_loses_rows_and_revenue(reviewed, postgres):
    facts = reviewed["tables"]["fct_orders_inner_join"]
    assert facts["explanation"].startswith("4,000 → 3,920 rows: 80 removed. The sum of `net_revenue` falls")
    assert columns(facts)["net_revenue"]["sum_change"] == change_in_sum(postgres, facts["name"], "net_revenue")


def test_a_join_that_fans_out_is_followed_past_the_test_that_stops_dbt(reviewed):
    facts = reviewed["tables"]["fct_orders_fan_out"]
    assert (facts["rows_after"], facts["fans_out"]) == (4400, True)
    assert columns(reviewed["tables"]["daily_sales_fan_out"])["orders"]["sum_change"] == pytest.approx(0.1)
    assert (reviewed["code"], reviewed["build_failed"]) == (1, True)


@pytest.mark.parametrize(("copy", "rows"), [("refactor", 4000), ("after_new_rows", 4100)])
def test_a_refactor_is_identical(reviewed, copy, rows):
    own = [table for name, table in reviewed["tables"].items() if name.endswith(copy)]
    assert [table["explanation"] for table in own] == ["Identical."] * 4
    assert reviewed["tables"][f"fct_orders_{copy}"]["rows_after"] == rows
    (change,) = (one for one in reviewed["changes"] if one["name"] == f"fct_orders_{copy}")
    assert change["explanation"] == "A filter, join or grouping changed. The data is identical."


def test_a_stored_procedure_and_a_write_to_a_source_are_left_out_and_named(reviewed, postgres):
    notes = " ".join(reviewed["notes"])
    assert "`call` statement was not run" in notes and "production's `raw.orders`" in notes
    assert postgres.execute("select count(*) from raw.orders", DATABASE) == [(4000,)]


def test_swapped_labels_show_though_no_count_or_sum_moves(reviewed, postgres):
    facts = reviewed["tables"]["fct_orders_swapped_labels"]
    assert facts["columns"] == [{"name": "channel", "changed_rows": 4000}]
    assert reviewed["tables"]["daily_sales_swapped_labels"]["status"] == "same"
    assert postgres.execute(facts["query"], DATABASE)[:2] == [(1, "offline", 1, 0), (1, "online", 0, 1)]
