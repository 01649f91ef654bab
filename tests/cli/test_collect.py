"""What `catalog collect` says about the place that it wrote to."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.fixtures import artifacts
from tests.fixtures.demo import PROGRAMS, run_dbt


@pytest.mark.slow
def test_it_says_when_other_commands_will_not_find_the_file(cli, tmp_path):
    artifacts.write(tmp_path, artifacts.model("orders", "select 1 as id"))
    Path("mkdocs.yml").write_text("plugins: [catalog: {store: store}]")
    Path("history.csv").write_text(f"query_text,user_name,start_time\nselect id from orders,a,{datetime.now(UTC)}\n")
    for out, is_told in (([], False), (["--out", "store/collected/"], False), (["--out", "elsewhere"], True)):
        done = cli("collect", "usage", "--from", "history.csv", *out)
        assert (done.code, "pass `--collected" in done.err) == (0, is_told), done


@pytest.mark.slow
def test_an_export_is_counted_for_the_named_targets_tables(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")
    outputs = {name: {"type": "duckdb", "path": "shop.duckdb", "schema": name} for name in ("dev", "prod")}
    Path("profiles.yml").write_text(json.dumps({"shop": {"target": "dev", "outputs": outputs}}))
    Path("dbt_project.yml").write_text("{name: shop, profile: shop}")
    Path("models").mkdir()
    Path("models/orders.sql").write_text("select 1 as id")
    run_dbt(tmp_path, "build")
    Path("history.csv").write_text("query_text,user_name,start_time\nselect id from prod.orders,a,2026-03-04\n")
    done = cli("collect", "usage", "--from", "history.csv", "--target", "prod", "--out", "collected")
    assert "Added 1 query" in done.out and "pass `--generate --target prod --collected collected`" in done.err, done
    assert "Queried once" in cli("show", "orders", "--target", "prod", "--collected", "collected").out
