"""Each production recipe, with real dbt, the real command, an S3 server and a webhook, on the days when dbt fails."""

import json

import pytest
import yaml

from tests.fixtures.newer_dbt import program_of
from tests.recipes.runner import EXAMPLES, Runner, dag_script, install


def configure(runner, bucket):
    options = {"store": bucket.url(), "publish": {"to": bucket.url("catalog")}}
    (runner.folder / "mkdocs.yml").write_text(yaml.safe_dump({"plugins": [{"catalog": options}]}))


def github(runner, bucket):
    configure(runner, bucket)
    return runner.run_workflow((EXAMPLES / "github/publish.yml").read_text(encoding="utf-8"))


def action(runner, bucket):
    """A workflow with no store, which gives the action all that it needs."""
    dbt = runner.shell("dbt build")
    places = {"publish": bucket.url("catalog"), "history": bucket.url("history")}
    return runner.run(generate="true", notify="true", **places) or dbt


def gitlab(runner, bucket):
    configure(runner, bucket)
    jobs = yaml.safe_load((EXAMPLES / "gitlab/gitlab-ci.yml").read_text(encoding="utf-8"))
    script = "\n".join([*jobs[".catalog"]["before_script"], *jobs["publish-catalog"]["script"]])
    target = jobs["publish-catalog"]["variables"]["DBT_TARGET"]
    return runner.shell(script.replace("$AWS_WEB_IDENTITY_TOKEN_FILE", "token"), DBT_TARGET=target)


def airflow(runner, bucket):
    configure(runner, bucket)
    places = {"TOOLS": str(runner.temp), "PROJECT": str(runner.folder)}
    # Airflow's shell does not stop at a command that fails.
    return runner.shell(f"set +e; mkdir ../task; cd ../task\n{dag_script()}", **places)


def checkout(folder, orders, target="dev"):
    """A fresh checkout of a project whose one model has the SQL `orders`. The warehouse lasts from day to day.

    `target` is the profile's default. There is no `dev`, so a recipe fails unless it names production's target.
    """
    runner, warehouse = Runner(folder / "checkout"), {"type": "duckdb", "path": str(folder.parent / "shop.duckdb")}
    for name, text in {
        "dbt_project.yml": "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}",
        "profiles.yml": json.dumps({"shop": {"target": target, "outputs": {"prod": warehouse}}}),
        "models/orders.sql": "{{ config(materialized='table') }} " + orders,
        "temp/bin/pip": "#!/bin/sh",
    }.items():
        install(runner.folder / name, text)
    return runner


@pytest.mark.parametrize("recipe", [github, action, gitlab, airflow])
def test_a_failure_is_recorded_published_and_sent_and_so_is_a_day_with_no_run(recipe, tmp_path, bucket, slack):
    def day(number, orders):
        runner = checkout(tmp_path / str(number), orders, "prod" if recipe is action else "dev")
        # dbt 2 starts in a fraction of dbt 1's time.
        install(runner.temp / "bin/dbt", f'#!/bin/sh\nexec "{program_of("2.0")}" "$@"')
        return runner

    runner = day(1, "select 1 as id")
    assert not recipe(runner, bucket), runner.log
    assert slack.texts == []
    green, runs = bucket.get("catalog/model/shop/orders.md"), bucket.keys("history/shop/default/runs/")

    runner = day(2, "select cast('one' as integer) as id")
    assert recipe(runner, bucket), runner.log
    assert ["failed to build" in text for text in slack.texts] == [True], runner.log
    assert bucket.keys("history/shop/default/runs/") > runs
    assert b"failed to build" in bucket.get("catalog/model/shop/orders.md")
    assert b"failed to build" not in green

    runner = day(3, "select * from {{ ref('orders' }}")
    assert recipe(runner, bucket), runner.log
    assert ["No new run" in text for text in slack.texts] == [False, True], runner.log
    assert b"failed to build" in bucket.get("catalog/model/shop/orders.md")


def test_a_jinja_mistake_on_the_first_night_with_dbt_1(tmp_path, bucket, slack):
    runner = checkout(tmp_path / "1", "select {{ misspelt_macro() }} as id")
    assert airflow(runner, bucket), runner.log
    assert ["failed to build" in text for text in slack.texts] == [True], runner.log
    assert b"failed to build" in bucket.get("catalog/model/shop/orders.md")
