"""The whole command on DuckDB, with real dbt: what it builds, and what it never does."""

import json
import shutil

import duckdb
import pytest

from benchmarks.review.builder import write_files
from tests.fixtures.demo import run_dbt

pytestmark = pytest.mark.slow

SETTINGS = "name: shop\nprofile: shop\nvars: {{rate: {}}}\nmodels: {{shop: {{+materialized: table}}}}\n"
FILES = {
    "dbt_project.yml": SETTINGS.format(2),
    "profiles.yml": "shop:\n  target: prod\n  outputs:\n"
    + "".join(f"    {name}: {{type: duckdb, path: shop.duckdb, schema: {name}}}\n" for name in ("prod", "ci")),
    "models/orders.sql": "select i as id, i * {{ var('rate') }} as amount from range(1, 11) as t(i)",
    "models/total.sql": "select sum(amount) as total from {{ ref('orders') }}",
    "models/board.yml": "exposures: [{name: board, type: dashboard, owner: {name: Sales}, depends_on: [ref('total')]}]",
    "snapshots/history.sql": "{% snapshot history %}{{ config(target_schema='kept', unique_key='id', "
    "strategy='check', check_cols='all') }} select * from {{ ref('orders') }} {% endsnapshot %}",
}


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    folder = tmp_path_factory.mktemp("production")
    write_files(FILES, folder / "shop")
    # The version of the file that dbt 2 can open too.
    duckdb.connect(folder / "shop" / "shop.duckdb", config={"storage_compatibility_version": "v1.2.0"}).close()
    run_dbt(folder / "shop", "build")
    shutil.copytree(folder / "shop" / "target", folder / "store" / "artifacts")
    return folder


@pytest.fixture
def shop(production, tmp_path):
    shutil.copytree(production, tmp_path, dirs_exist_ok=True)
    return tmp_path / "shop"


def contents(shop, *schemas):
    with duckdb.connect(shop / "shop.duckdb", read_only=True) as connection:
        names = connection.sql("select schema_name, table_name from duckdb_tables()").fetchall()
        return {name: connection.sql(f"from {'.'.join(name)}").fetchall() for name in names if name[0] in schemas}


def contents_of_target(shop):
    return {path: path.read_bytes() for path in (shop / "target").rglob("*.json")}


def test_a_new_table_is_not_built_in_productions_schema(cli, shop):
    before = contents(shop, "prod", "ci", "kept")
    write_files({"models/extra.sql": "select 1 as id"}, shop)
    refused = cli("review", shop, "--store", "store")
    assert (refused.code, refused.out) == (2, "")
    assert "dbt would write to production: shop.prod.extra. Pass a target with a schema of its own" in refused.err
    assert "`--target ci`" in refused.err
    assert contents(shop, "prod", "ci", "kept") == before


def test_a_missing_target_and_a_hook_that_cannot_be_checked_are_refused(cli, shop, use_dbt):
    use_dbt("2.0")
    before = contents(shop, "prod", "ci", "kept")
    hook = "{{ config(post_hook='{{ directly() }}') }} select 1 as id"
    write_files({"models/extra.sql": hook, "macros/writes.sql": HOOKS["macros/writes.sql"]}, shop)
    assert "Add one to profiles.yml" in cli("review", shop, "--store", "store", "--target", "missing").err
    refused = cli("review", shop, "--store", "store", "--target", "ci")
    assert refused.code == 2 and "a hook of extra sends SQL with `adapter.execute`" in refused.err
    assert contents(shop, "prod", "ci", "kept") == before


def test_the_nightly_jobs_inventory_is_not_needed(cli, shop):
    options = "{inventory: inventory.json, check: {fail_on: [drift]}}"
    write_files({"mkdocs.yml": f"plugins: [{{catalog: {options}}}]"}, shop.parent)
    done = cli("review", shop, "--store", "store", "--target", "ci", "--no-build")
    assert done.code == 0, done.err
    assert "A review does not check for drift" in done.err


@pytest.mark.parametrize("release", ["1.11", "2.0"])
def test_a_changed_var_is_built_and_compared_and_a_fixed_snapshot_is_left_alone(cli, shop, use_dbt, release):
    use_dbt(release)
    before, artifacts = contents(shop, "prod", "kept"), contents_of_target(shop)
    write_files({"dbt_project.yml": SETTINGS.format(3)}, shop)
    arguments = ("review", shop, "--store", "store", "--target", "ci", "--fail-on", "data", "--any-size")
    done = cli(*arguments, "--", "--threads", "1", "--fail-fast")
    assert done.code == 1, done.err
    assert "- `total`: Same rows. `total` differs in 1 of 1, and its sum rises 50.0%. Read by `board`." in done.out
    assert "- `history`: Not compared: it is a snapshot" in done.out
    assert "would be written in production: `history`." in done.out
    assert contents(shop, "ci")["ci", "total"] == [(165,)]
    assert contents(shop, "prod", "kept") == before
    with duckdb.connect(shop / "shop.duckdb", read_only=True) as connection:
        (query,) = (shop / "target" / "catalog-review").glob("*total*")
        assert connection.sql(query.read_text()).fetchall() == [(110, 1, 0), (165, 0, 1)]
    assert contents_of_target(shop) == artifacts
    if release == "2.0":
        again = cli(*arguments, "--no-build", "--format", "json", "--accept", "data_changed/total: The new rate.")
        total = next(table for table in json.loads(again.out)["data"] if table["name"] == "total")
        assert (again.code, total["status"], total["accepted"]) == (0, "differs", "The new rate.")
        assert "dbt build" not in again.err


def test_without_results_a_seed_that_another_pull_request_left_is_not_compared(cli, shop, use_dbt):
    dbt = use_dbt("2.0")
    write_files({"seeds/rates.csv": "id\n1\n"}, shop)
    run_dbt(shop, "build", "--target-path", shop.parent / "baseline", dbt=dbt)
    run_dbt(shop, "seed", "--target", "ci", dbt=dbt)
    shutil.rmtree(shop / "target")
    write_files({"seeds/rates.csv": "id\n1\n2\n"}, shop)
    done = cli("review", shop, "--baseline", "baseline", "--target", "ci", "--no-build", "--any-size")
    assert "`rates`: Not compared" in done.out and "No run_results.json says" in done.out.replace("\\", ""), done


def test_a_python_model_is_built_and_its_own_error_is_logged(cli, shop):
    python = "def model(dbt, session):\n    return dbt.ref('orders').limit({})\n"
    write_files({"models/works.py": python.format(3), "models/breaks.py": python.format("1 // 0")}, shop)
    done = cli("review", shop, "--store", "store", "--target", "ci", "--any-size", "--", "--threads", "1")
    assert {name: len(rows) for name, rows in contents(shop, "ci").items()} == {("ci", "works"): 3}, done
    assert done.code == 1 and "`breaks`" in done.out
    assert "division or modulo by zero" in (shop / "logs" / "dbt.log").read_text()


HOOKS = {
    "dbt_project.yml": SETTINGS.format(2)
    + """on-run-start: ["create schema if not exists ci", "delete from {{ 'pr' ~ 'od' }}.orders"]\n"""
    + """on-run-end: ["create table ci.ended as select 1", "{{ directly() }}"]\n""",
    "macros/writes.sql": "{% macro wipe(name) %}{% if execute %}"
    "{% set table = api.Relation.create('shop', 'prod', name) %}"
    "{% do run_query('delete from ' ~ table) %}{% endif %}{% endmacro %}"
    "{% macro directly() %}{% if execute %}"
    "{% do adapter.execute('drop table kept.history') %}{% endif %}{% endmacro %}",
    "dbt_packages/tools/dbt_project.yml": "name: tools\non-run-end: create table {{ 'prod' }}.added as select 1",
    "dbt_packages/tools/models/tool.sql": "{{ config(post_hook='drop table prod.orders') }} select 1 as id",
    "models/extra.sql": "{{ config(pre_hook=\"{{ wipe('total') }}\", post_hook=['update {{ this }} set id = 2', "
    "\"{% if target.name == 'ci' %}{% set t = ref('orders') %}truncate {{ t }}{% endif %}\"]) }}"
    "select min(id) as id from {{ ref('orders') }}",
    "models/bad_value.sql": "select ('plan' || 'ted' || id)::int as id from {{ ref('orders') }}",
    "models/bad_name.sql": "select mistyped from {{ ref('orders') }}",
}


@pytest.mark.parametrize("release", ["1.11", "2.0"])
def test_no_hook_writes_to_production_and_no_error_shows_a_value(cli, shop, use_dbt, release):
    use_dbt(release)
    before = contents(shop, "prod", "kept")
    write_files(HOOKS, shop)
    done = cli("review", shop, "--store", "store", "--target", "ci", "--any-size", "--keep-artifacts")
    log = done.err
    assert contents(shop, "prod", "kept") == before
    assert contents(shop, "ci") == {("ci", "extra"): [(2,)], ("ci", "ended"): [(1,)]}, log
    assert "ci.tool" in log
    assert all(f"`{name}`" in done.out for name in ("prod.orders", "shop.prod.total", "prod.added", "shop.on-run-end"))
    assert done.code == 1 and "planted" not in log + done.out
    assert 'Referenced column "mistyped" not found' in log and "Read it in logs/dbt.log" in log
    assert "planted1" in (shop / "logs" / "dbt.log").read_text()
    assert "shop.ci.extra" in cli("show", "extra", shop).out.replace('"', "")
    assert not any(b"macro.shop.statement" in content for content in contents_of_target(shop).values())


def test_on_dbt_2_an_edited_test_runs_and_a_model_that_only_runs_a_query_does_not(cli, shop, use_dbt):
    dbt = use_dbt("2.0")
    tests = {
        "tests/small.sql": "select * from {{ ref('total') }} where total > 500",
        "models/asks.sql": "{% call statement('asked') %}select 1{% endcall %}"
        "{% do run_query('select 1') %} select 1 a",
        "models/tests.yml": "models: [{name: total, columns: [{name: total, data_tests: "
        "[{not_null: {config: {where: total > 500}}}, unique]}]}]",
    }
    write_files(tests, shop)
    run_dbt(shop, "build", "--target-path", shop.parent / "baseline", dbt=dbt)
    write_files({name: text.replace("500", "5") for name, text in tests.items()}, shop)
    done = cli("review", shop, "--baseline", "baseline", "--target", "ci", "--keep-artifacts")
    results = json.loads((shop / "target" / "run_results.json").read_bytes())["results"]
    statuses = {one["unique_id"].split(".")[2]: one["status"] for one in results}
    assert (done.code, statuses) == (1, {"small": "fail", "not_null_total_total": "pass"})


def test_without_a_baseline_it_says_where_to_get_one(cli, tmp_path):
    write_files(FILES, tmp_path)
    assert "Pass --store with the place that `catalog update` fills, or --baseline" in cli("review").err
    assert "has no artifacts of `shop`" in cli("review", "--store", "mistyped").err


@pytest.mark.parametrize("release", ["1.11", "2.0"])
def test_an_incremental_model_is_run_again_on_the_tables_that_the_build_read(cli, shop, use_dbt, release):
    def incremental(condition):
        return (
            "{{ config(materialized='incremental') }} select id, twice from {{ ref('doubled') }} "
            "join {{ ref('orders') }} using (id) where id > 0 {% if is_incremental() %}" + condition + "{% endif %}"
        )

    use_dbt(release)
    with duckdb.connect(shop / "shop.duckdb") as connection:
        connection.execute("create schema ci; create table ci.orders as select 'left by another' as other")
    models = {
        "models/doubled.sql": "select id, amount * 2 as twice from {{ ref('orders') }}",
        "models/sound.sql": incremental(" and id > (select max(id) from {{ this }})"),
        "models/unsound.sql": incremental(" where id > (select max(id) from {{ this }})"),
    }
    write_files(models, shop)
    before = contents(shop, "prod", "kept")
    flags = ("--store", "store", "--target", "ci", "--fail-on", "breaking", "--format", "json")
    done = cli("review", shop, *flags, "--", "--select", "doubled+")
    assert done.code == 1, done
    assert [one["key"] for one in json.loads(done.out)["changes"] if one["breaking"]] == ["build_failed/unsound"]
    assert len(contents(shop, "ci")["ci", "sound"]) == 10 and contents(shop, "prod", "kept") == before


def test_a_second_run_that_cannot_start_costs_a_note_and_not_the_comment(cli, shop, monkeypatch):
    monkeypatch.setattr("catalog.commands.review.build._BUILT_INCREMENTALS", "no_such_method:x")
    write_files({"models/log.sql": "{{ config(materialized='incremental') }} select 1 as id"}, shop)
    done = cli("review", shop, "--store", "store", "--target", "ci")
    assert done.code == 0 and "could not run the incremental models a second time" in done.out, done
