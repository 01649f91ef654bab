"""Two warehouses whose target, database and schema have the same names are told apart by dbt's connection."""

import json
import shutil
import subprocess

import pytest

from catalog.read.inputs.connection import ask_connection
from catalog.read.inputs.user_dbt import dbt_for
from catalog.read.profiles import PROFILES
from catalog.read.store import stored_origin
from catalog.settings.setup import Setup
from tests.fixtures.artifacts import model, write
from tests.fixtures.demo import PROGRAMS, ROOT
from tests.fixtures.update import lines_of

pytestmark = pytest.mark.slow
STORED = ROOT / "tests/stored/with-connection"


def write_project(folder, warehouse):
    (folder / "models").mkdir(parents=True)
    (folder / "dbt_project.yml").write_text("{name: shop, profile: shop}")
    (folder / "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": {"prod": warehouse}}}))


@pytest.fixture
def machines(tmp_path, use_dbt):
    """Production has built 3 orders, and then a laptop 7."""
    dbt = use_dbt("2.0")
    options = {"store": "store", "collect": ["profiles"]}
    (tmp_path / "mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": options}]}))
    for name, rows in (("production", 3), ("laptop", 7)):
        write_project(tmp_path / name, {"type": "duckdb", "path": str(tmp_path / name / "shop.duckdb")})
        (tmp_path / name / "models/orders.sql").write_text(f"select * from range({rows})")
        subprocess.run([dbt, "build"], cwd=tmp_path / name, capture_output=True, check=True)


def test_a_laptop_replaces_nothing_until_it_takes_over(cli, machines, tmp_path, no_channels):
    assert cli("update", "production").code == 0
    before = (tmp_path / "store/artifacts/manifest.json").read_bytes()
    for arguments, words in (
        (["laptop"], "different path"),
        (["laptop", "--no-generate"], "different path"),
        (["laptop", "--dry-run"], "different path"),
        (["laptop/target"], "could not be asked"),
    ):
        done = cli("update", *arguments)
        assert (lines_of(done).get("guard"), words in done.out) == ("failed", True), done
    assert (tmp_path / "store/artifacts/manifest.json").read_bytes() == before
    assert cli("update", "production", "--dry-run").code == 0

    shutil.copytree(tmp_path / "production", tmp_path / "next_checkout")
    assert cli("update", "next_checkout").code == 0
    assert cli("update", "laptop", "--take-over").code == 0
    assert lines_of(cli("update", "production"))["guard"] == "failed"


def test_each_warehouse_is_shown_its_own_profiles(cli, machines, no_channels):
    def rows(*arguments):
        done = cli("show", "orders", *arguments)
        assert done.code == 0, done
        return [count for count in (3, 7) if f"Rows: {count}" in done.out], "are left out" in done.err

    assert cli("update", "production").code == 0
    assert rows("laptop") == rows("laptop/target") == rows("laptop", "--generate") == ([], True)
    assert cli("collect", "profiles", "laptop").code == 0
    assert rows("laptop", "--generate") == ([7], False)
    assert rows("production") == rows("store/artifacts") == ([3], False)
    assert rows("laptop") == ([7], False)


def test_another_warehouse_records_nothing_in_productions_history(cli, machines, tmp_path, no_channels):
    def runs():
        return len(list((tmp_path / "store/history/shop/default/runs").iterdir()))

    assert cli("update", "production").code == 0
    for command in ("build", "record"):
        done = cli(command, "laptop")
        assert (done.code, runs(), "another warehouse than production's" in done.err) == (0, 1, True), done
    subprocess.run(["dbt", "build"], cwd=tmp_path / "production", capture_output=True, check=True)
    assert (cli("record", "production").code, runs()) == (0, 2)
    assert (cli("update", "laptop", "--take-over").code, runs()) == (0, 3)


@pytest.mark.parametrize(("flags", "options"), [(["--target", "prod"], {}), ([], {"health": {"target": "prod"}})])
@pytest.mark.parametrize("result", ["success", None], ids=["after a build", "on a fresh checkout"])
def test_productions_name_does_not_put_a_laptops_run_into_its_history(
    cli, tmp_path, no_channels, flags, options, result
):
    def write_run(name, schema, status, day):
        orders = model("orders", "select 1 as id", schema=schema, columns=["id"], status=status)
        write(tmp_path / name, orders, at=f"2026-03-0{day}T06:00:00Z")
        return name

    def stored():
        return {path: path.read_bytes() for path in (tmp_path / "store/history/shop/prod").rglob("*") if path.is_file()}

    (tmp_path / "mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": {"store": "store", **options}}]}))
    assert cli("update", write_run("production", "marts", result, 1), *flags).code == 0
    before = stored()
    for command in ("build", "record"):
        done = cli(command, write_run("laptop", "dbt_dev", "error", 2), *flags)
        assert (done.code, "other schemas than production's" in done.err, stored() == before) == (0, True, True), done
    assert "ailing" not in cli("show", "orders", "production", *flags).out
    assert cli("record", write_run("next", "marts", "success", 3), *flags).code == 0
    assert before and stored() != before


def test_dbt_1_and_dbt_2_give_the_stored_hashes_and_no_secret(tmp_path, use_dbt, monkeypatch):
    write_project(tmp_path, {"type": "duckdb", "path": "Shop.duckdb?token={{ env_var('DBT_ENV_SECRET_TOKEN') }}"})
    monkeypatch.setenv("DBT_ENV_SECRET_TOKEN", "planted")
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")
    setup = Setup(dbt_arguments=("--select", "orders", "-t", "prod"))
    first = ask_connection(dbt_for(tmp_path, setup))
    use_dbt("2.0")
    assert first == ask_connection(dbt_for(tmp_path, setup)) == stored_origin(str(STORED)).connection
    (file,) = PROFILES.read_all([str(STORED)])
    assert [table.connection for table in file.content.tables] == [first]


def test_a_run_on_another_target_is_known_from_dbts_log(cli, machines, tmp_path, no_channels):
    project, profiles = tmp_path / "production", tmp_path / "production/profiles.yml"
    content = json.loads(profiles.read_text())
    content["shop"]["outputs"]["dev"] = {"type": "duckdb", "path": str(tmp_path / "laptop/shop.duckdb")}
    profiles.write_text(json.dumps(content))
    assert cli("update", "production").code == 0
    assert "BIGINT" in cli("show", "orders", "production").out
    subprocess.run(["dbt", "build", "--target", "dev"], cwd=project, capture_output=True, check=True)
    assert "BIGINT" not in cli("show", "orders", "production").out
    for flags in ([], ["--target", "prod"]):
        assert "different path" in cli("update", "production", *flags).out


@pytest.mark.parametrize("shared", ["store", "publish"])
@pytest.mark.parametrize(("other", "is_refused"), [("prod", True), ("ci", False)])
def test_dev_defines_production_only_if_the_profile_has_no_better_target(
    cli, tmp_path, use_dbt, bucket, no_channels, shared, other, is_refused
):
    outputs = {name: {"type": "duckdb", "path": str(tmp_path / "shop.duckdb")} for name in ("dev", other)}
    write_project(tmp_path, {})
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "dev", "outputs": outputs}}))
    (tmp_path / "models/orders.sql").write_text("select 1 as id")
    subprocess.run([use_dbt("2.0"), "build"], cwd=tmp_path, capture_output=True, check=True)
    assert cli("update", "--store", "folder").code == 0
    options = {"store": bucket.url()} if shared == "store" else {"publish": {"to": bucket.url("catalog")}}
    (tmp_path / "mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": options}]}))
    for flags in (["--dry-run"], []):
        done = cli("update", *flags)
        assert (done.code, "Set DBT_TARGET to `prod`" in done.out) == (2 * is_refused, is_refused), done
    assert bool(bucket.keys()) != is_refused
    assert cli("update", "--take-over").code == cli("update").code == 0
