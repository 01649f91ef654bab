"""dbt 2 leaves artifacts where dbt 1 leaves none: when a file does not parse, and when it cannot read the warehouse."""

import json
import shutil
import subprocess

import duckdb
import pytest

from catalog.enrich.health.own import UNCHECKED
from tests.fixtures.update import lines_of

pytestmark = pytest.mark.slow

YAML = "models: [{name: orders, description: One row for each order}]"


@pytest.fixture
def build(tmp_path, use_dbt, cli):
    """Gives a function that runs `dbt build` in a fresh checkout, after a good first night."""
    use_dbt("2.0")
    warehouse = {"type": "duckdb", "path": str(tmp_path / "shop.duckdb")}
    (tmp_path / "models").mkdir()
    (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop}")
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": {"prod": warehouse}}}))

    def run(sql="select 1 as only_in_the_warehouse", yaml=YAML):
        shutil.rmtree(tmp_path / "target", ignore_errors=True)
        (tmp_path / "models/orders.sql").write_text(sql)
        (tmp_path / "models/schema.yml").write_text(yaml)
        return dbt(tmp_path, "build")

    assert run() == 0
    assert cli("update", "--store", "store", "--no-notify").code == 0
    return run


def dbt(folder, command):
    return subprocess.run(["dbt", *command.split()], cwd=folder, capture_output=True, check=False).returncode


def baseline(folder):
    return {path.name: path.read_bytes() for path in (folder / "store/artifacts").glob("*.json")}


def test_a_half_parsed_project_replaces_neither_the_site_nor_the_baseline(cli, build, tmp_path, slack):
    before = baseline(tmp_path)
    for mistake in ({"yaml": f"{YAML}\n  : ["}, {"sql": "select {{ misspelt_macro() }}"}):
        assert build(**mistake) != 0
        for flags in ([], ["--no-generate"]):
            done = cli("update", "--store", "store", *flags)
            assert (done.code, lines_of(done)["baseline"]) == (2, "skipped"), done
            assert "One row for each order" in (tmp_path / "site/model/shop/orders.md").read_text(encoding="utf-8")
    assert baseline(tmp_path) == before
    assert ["No new run" in text for text in slack.texts] == [True]


def test_a_warehouse_that_cannot_be_read_takes_no_types_away(cli, build, tmp_path, no_channels):
    before = baseline(tmp_path)
    assert build() == 0
    with duckdb.connect(tmp_path / "shop.duckdb"):  # One writer locks every other program out.
        done = cli("update", "--store", "store")
    assert (done.code, lines_of(done)["record"], "could read no table" in done.out) == (2, "ok", True), done
    assert "integer" in (tmp_path / "site/model/shop/orders.md").read_text(encoding="utf-8").lower()
    assert baseline(tmp_path) == before


def test_a_failed_freshness_query_is_alerted_on_and_so_is_its_repair(cli, build, tmp_path, slack):
    def night(field):
        rule = {"loaded_at_field": "now()", "freshness": {"error_after": {"count": 1, "period": "day"}}}
        tables = [{"name": "orders"}, {"name": "Paid", "identifier": "payments", "config": {"loaded_at_field": field}}]
        sources = {"sources": [{"name": "raw", "schema": "main", "config": rule, "tables": tables}]}
        (tmp_path / "models/sources.yml").write_text(json.dumps(sources))
        dbt(tmp_path, "source freshness")
        assert dbt(tmp_path, "build") == 0
        assert cli("update", "--store", "store").code == 0
        return slack.texts[-1] if slack.texts else ""

    (tmp_path / "models/payments.sql").write_text("select now() as paid_at")
    assert dbt(tmp_path, "build") == 0
    assert night("paid_at") == ""
    assert "raw.Paid" in (alert := night("renamed")) and UNCHECKED in alert, alert
    assert "on time again" in night("paid_at")
    assert len(slack.texts) == 2
