"""The recipes for pull requests, with real dbt, the real command and an S3 server."""

import pytest
import yaml

from tests.fixtures.newer_dbt import program_of
from tests.recipes.runner import EXAMPLES, Runner, install

PROFILE = "{type: duckdb, path: shop.duckdb, schema: %s}"
FILES = {
    "dbt_project.yml": "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": f"shop: {{target: prod, outputs: {{prod: {PROFILE % 'prod'}, ci: {PROFILE % 'ci'}}}}}",
    "models/orders.sql": "select 1 as id, 100 as amount",
    "models/totals.sql": "select sum(amount) as total from {{ ref('orders') }}",
}


@pytest.mark.slow
def test_a_pull_request_is_reviewed_on_github_and_on_gitlab(tmp_path, bucket):
    runner = Runner(tmp_path / "checkout")
    options = {"store": bucket.url("store"), "publish": {"to": bucket.url("catalog")}}
    for name, text in (FILES | {"mkdocs.yml": yaml.safe_dump({"plugins": [{"catalog": options}]})}).items():
        install(runner.folder / name, text)
    install(runner.temp / "bin/pip", "#!/bin/sh")
    # dbt 2 starts far quicker, and this runs it a dozen times.
    install(runner.temp / "bin/dbt", f'#!/bin/sh\nexec "{program_of("2.0")}" "$@"')
    assert runner.shell("dbt build && catalog update && rm -r target") == 0, runner.log
    production = {key: bucket.get(key) for key in bucket.keys("store/")}

    install(runner.folder / "models/orders.sql", "select 1 as id, 90 as amount")
    runner.server = "https://github.acme.example"
    workflow = (EXAMPLES / "github/pull-request.yml").read_text(encoding="utf-8")
    assert runner.run_workflow(workflow, event="pull_request", pull_request="open") is None, runner.log
    assert "falls 10" in (runner.temp / "comment").read_text()
    assert (runner.temp / "signed-in").read_text() == "github.acme.example the-token\n"
    assert bucket.keys("catalog-previews/pr-12/index.html")

    install(runner.folder / "models/orders.sql", "select 1 as id, 100 as cents")
    job = yaml.safe_load((EXAMPLES / "gitlab/merge-request.yml").read_bytes())["review-impact"]
    variables = {"DBT_TARGET": job["variables"]["DBT_TARGET"], "CI_PROJECT_DIR": str(runner.folder)}
    assert runner.shell("\n".join(job["script"]), **variables) == 1, runner.log
    review = (runner.folder / "impact.md").read_text()
    assert review.startswith("## ") and "`amount` was renamed to `cents`" in review and "dbt had 1 error" in review
    assert {key: bucket.get(key) for key in bucket.keys("store/")} == production


@pytest.mark.slow
@pytest.mark.parametrize(("review", "options"), [("true", "--baseline"), ("no-build", "--no-build --baseline")])
def test_the_action_comments_before_it_fails_a_review_and_checks_only_once(tmp_path, review, options):
    runner = Runner(tmp_path)
    install(runner.temp / "bin/catalog", '#!/bin/sh\necho "catalog $*"; exit 1')
    assert runner.run(pull_request="open", review=review, build="false", check="true", fail_on="data") == "verdict"
    comment = (runner.temp / "comment").read_text()
    assert f"catalog review {options}" in comment and "--fail-on data --fail-on checks" in comment
    assert runner.run(pull_request="open", review="yes", build="false")
    assert "Set the input review to one of: true, false, no-build." in runner.log
