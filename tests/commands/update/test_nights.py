"""A team's first week with `catalog update`, on real dbt and a local S3 server."""

import json
import shutil
import subprocess

import pytest

from tests.fixtures.demo import PROGRAMS
from tests.fixtures.update import lines_of, stored

FILES = {
    "dbt_project.yml": "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}",
    "models/orders.sql": "{{ config(materialized='table') }} select 1 as id, 20 as amount",
    "models/report.sql": "select sum(amount) as revenue from {{ ref('orders') }}",
    "models/schema.yml": "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]",
}


@pytest.mark.slow
def test_a_first_night_a_normal_one_a_failed_test_a_broken_project_and_a_laptop(
    cli, tmp_path, monkeypatch, bucket, slack
):
    # The profile's default is a developer's, as in most projects. Production names its own target, to dbt alone.
    outputs = {
        name: {"type": "duckdb", "path": str(tmp_path / "shop.duckdb"), "schema": name} for name in ("dev", "prod")
    }
    options = {
        "store": bucket.url(),
        "publish": {"to": bucket.url("catalog")},
        "collect": {"profiles": {}},
        "audiences": {"finance": {"select": "report"}},
    }
    files = FILES | {
        "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": outputs}}),
        "mkdocs.yml": json.dumps({"plugins": [{"catalog": options}]}),
    }

    def night(name, edits=None, target=("--target", "prod")):
        """Runs the job in a fresh checkout. dbt's last parse is handed on only to save time."""
        folder = tmp_path / name
        for path, text in (files | (edits or {})).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        (folder / "target").mkdir()
        for parsed in tmp_path.glob("first/target/partial_parse.msgpack"):
            shutil.copy(parsed, folder / "target")
        monkeypatch.chdir(folder)
        subprocess.run([PROGRAMS / "dbt", "build", *target], capture_output=True, check=False)
        done = cli("update")
        return done, lines_of(done)

    done, lines = night("try", target=())
    assert (lines["guard"], "its target is `dev`" in done.out, bucket.keys()) == ("failed", True, set()), done

    done, lines = night("first")
    assert (done.code, "Warning" in done.err) == (0, False), done
    steps = "docs, dbt, collect profiles, record, site, site finance, publish, publish finance, baseline, alerts"
    assert lines == dict.fromkeys(steps.split(", "), "ok")
    assert json.loads(bucket.get("artifacts/manifest.json"))["nodes"]["model.shop.orders"]["schema"] == "prod"
    assert {"artifacts/catalog.json", "collected/profiles.json"} <= bucket.keys()
    assert bucket.keys("catalog-finance/model/") == {
        f"catalog-finance/model/shop/report.{e}" for e in ("html", "md", "csv")
    }
    assert json.loads((tmp_path / "first/target/run_results.json").read_bytes())["args"]["which"] == "build"

    del options["collect"]
    files["mkdocs.yml"] = json.dumps({"plugins": [{"catalog": options}]})
    files["models/orders.sql"] += ", 'web' as channel"
    done, lines = night("normal")
    assert (done.code, set(lines.values()), slack.texts) == (0, {"ok"}, []), done
    assert b"channel" in bucket.get("catalog/model/shop/orders.md")
    assert b"channel" in bucket.get("artifacts/catalog.json")
    assert len(bucket.keys("history/shop/prod/runs/")) == 2

    done, lines = night("failed", {"models/orders.sql": files["models/orders.sql"] + " from range(2)"})
    assert (done.code, [name for name, state in lines.items() if state != "ok"]) == (1, ["dbt"]), done
    assert "unique_orders_id failed" in done.out
    assert ["orders" in text for text in slack.texts] == [True]
    assert b"fail" in bucket.get("catalog/model/shop/orders.md")

    before = stored(bucket)
    done, lines = night("broken", {"models/report.sql": "select {{ ref('orders' }}"})
    assert (done.code, lines["docs"], lines["baseline"], lines["alerts"]) == (2, "failed", "skipped", "ok"), done
    assert ["No new run" in text for text in slack.texts] == [False, True]
    assert {key for key, _ in stored(bucket) - before} == bucket.keys("history/shop/prod/alerts/")

    before = stored(bucket)
    done, lines = night("laptop", target=())
    assert (done.code, lines["guard"], lines["site"]) == (2, "failed", "ok"), done
    assert "other schemas, such as shop.dev" in done.out
    assert (stored(bucket), len(slack.texts)) == (before, 2)
