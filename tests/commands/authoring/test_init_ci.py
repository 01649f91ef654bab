"""The recipe and the IAM policy that `catalog init` gives."""

import json
import re
import subprocess
from fnmatch import fnmatchcase
from functools import partial

import pytest
import yaml
from botocore.client import BaseClient

from tests.fixtures.demo import ROOT
from tests.fixtures.runs import write_run

ACTIONS = {"ListObjectsV2": "s3:ListBucket", "HeadObject": "s3:GetObject", "DeleteObjects": "s3:DeleteObject"}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))

    def make(remote, project="."):
        (tmp_path / project).mkdir(exist_ok=True)
        (tmp_path / project / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
        (tmp_path / project / "profiles.yml").write_text("shop: {target: a, outputs: {a: {type: snowflake}}}")
        for command in (["init", "-q", "-b", "trunk"], ["remote", "add", "origin", remote]):
            subprocess.run(["git", *command], cwd=tmp_path, check=True)

    return make


def test_a_github_workflow_fits_the_branch_and_the_folder_and_is_never_overwritten(
    cli, tmp_path, repository, monkeypatch
):
    repository("git@github.com:acme/data.git", "our dbt")
    monkeypatch.chdir(tmp_path / "our dbt")
    assert "Fill in YOUR-ORG/catalog, the role, the region." in cli("init", "--ci", "auto").out
    file = tmp_path / ".github/workflows/catalog.yml"
    workflow = yaml.safe_load(file.read_bytes())
    job = workflow["jobs"]["publish"]
    assert workflow[True]["push"] == {"branches": ["trunk"]}  # YAML reads `on` as true.
    assert job["defaults"]["run"]["working-directory"] == job["steps"][-1]["with"]["working-directory"] == "our dbt"
    review = yaml.safe_load(file.with_name("catalog-review.yml").read_bytes())["jobs"]["review"]
    assert review["defaults"] == job["defaults"] and review["steps"][-1]["with"]["working-directory"] == "our dbt"
    file.write_text("mine")
    assert "catalog.yml is already here" in cli("init", "--ci", "github").out
    assert file.read_text() == "mine"


def test_a_gitlab_job_goes_beside_the_file_that_is_there(cli, tmp_path, repository):
    repository("https://git.acme.example/data.git", "dbt")
    done = cli("init", "dbt", "--ci", "auto")
    assert (done.code, "Cannot tell" in done.err, (tmp_path / "mkdocs.yml").exists()) == (2, True, False)
    (tmp_path / ".gitlab-ci.yml").write_text("mine")
    assert "under `include:`" in cli("init", "dbt", "--ci", "auto").out
    jobs = yaml.safe_load((tmp_path / ".gitlab/catalog.yml").read_bytes())
    assert 'cd "$CI_PROJECT_DIR"/dbt' in jobs[".catalog"]["before_script"]
    assert jobs["publish-catalog"]["script"][-2:] == ['cd "$CI_PROJECT_DIR"/.', "catalog update"]
    assert jobs["review-impact"]["script"][:2] == ["dbt deps", 'cd "$CI_PROJECT_DIR"/.']


def test_airflow_gets_the_projects_adapter(cli, tmp_path, repository):
    repository("git@github.com:acme/data.git")
    assert cli("init", "--ci", "airflow").code == 0
    assert "dbt-snowflake" in (tmp_path / "startup.sh").read_text(encoding="utf-8")
    assert "catalog update" in (tmp_path / "dags/dbt_catalog.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("targets", "production", "said"),
    [
        (["dev", "prod", "ci"], "prod", "runs dbt on the target `prod`"),
        (["dev", "product", "eu_prd"], "eu_prd", "Add a target `ci`"),
        (["dev", "warehouse"], "warehouse", "runs dbt on the target `warehouse`"),
        (["dev"], "prod", "Add a target `prod`"),
        (["dev", "prod_eu", "prod_us"], "prod", "or set DBT_TARGET"),
    ],
)
def test_productions_job_names_its_target_and_not_the_default(cli, tmp_path, repository, targets, production, said):
    repository("git@github.com:acme/data.git")
    outputs = {name: {"type": "duckdb"} for name in targets}
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "dev", "outputs": outputs}}))
    assert said in cli("init", "--ci", "github").out
    assert cli("init", "--ci", "gitlab").code == cli("init", "--ci", "airflow").code == 0
    for file, expected in {
        ".github/workflows/catalog.yml": [production],
        ".github/workflows/catalog-review.yml": ["ci"],
        ".gitlab-ci.yml": [production, "ci"],
        "dags/dbt_catalog.py": [production],
    }.items():
        assert re.findall(r"DBT_TARGET(?:: |=)(\w+)", (tmp_path / file).read_text(encoding="utf-8")) == expected


def test_it_asks_only_for_what_is_missing(cli, tmp_path, repository):
    repository("git@github.com:acme/data.git")
    first = cli("init", "--ci", "github").out
    assert "Set `store`" in first and "requirements.txt" in first and "need a profiles.yml" not in first
    (tmp_path / "mkdocs.yml").write_text("plugins: [catalog: {store: store, publish: {to: 's3://acme/catalog'}}]")
    (tmp_path / "requirements.txt").write_text("dbt-snowflake")
    (tmp_path / "profiles.yml").unlink()
    second = cli("init", "--ci", "gitlab").out
    assert "Set `store`" not in second and "requirements.txt" not in second and "need a profiles.yml" in second


def policy_for(cli, tmp_path, flag="--iam-policy", **options):
    (tmp_path / "mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": options}]}))
    return json.loads(cli("init", flag).out)["Statement"]


def test_the_policy_has_what_quicksight_and_cloudfront_need(cli, tmp_path):
    publish = {"to": "s3://acme/catalog", "cloudfront": "E1"}
    *_, cloudfront, quicksight = policy_for(cli, tmp_path, store="store", publish=publish, collect=["quicksight"])
    assert cloudfront["Resource"] == ["arn:aws:cloudfront::*:distribution/E1"]
    manual = (ROOT / "docs/reference/quicksight.md").read_text(encoding="utf-8")
    assert set(quicksight["Action"]) == set(re.findall(r'"(quicksight:\w+)"', manual))


def watch_requests(monkeypatch):
    """Gives a set that gains the action and the resource of each request to S3."""
    requests, call = set(), BaseClient._make_api_call

    def noting(client, operation, parameters):
        for one in parameters.get("Delete", {}).get("Objects", [parameters]):
            path = "/".join(filter(None, (parameters["Bucket"], one.get("Key"))))
            requests.add((ACTIONS.get(operation, f"s3:{operation}"), f"arn:aws:s3:::{path}"))
        return call(client, operation, parameters)

    monkeypatch.setattr(BaseClient, "_make_api_call", noting)
    return requests


def allows(statements, action, resource):
    return any(action in one["Action"] and fnmatchcase(resource, r) for one in statements for r in one["Resource"])


@pytest.mark.slow
def test_a_pull_request_may_read_the_baseline_and_write_only_previews(cli, tmp_path, bucket, monkeypatch):
    options = {"store": bucket.url("store"), "publish": {"to": bucket.url("catalog")}}
    statements = policy_for(cli, tmp_path, "--review-iam-policy", inputs=str(write_run(tmp_path, 1)), **options)
    first, second = cli("update"), cli("update")
    assert (first.code, second.code) == (0, 0)
    assert "now defines production" in first.err and "now defines production" not in second.err

    requests = watch_requests(monkeypatch)
    assert cli("build", "--history", "").code == cli("check", "--baseline", bucket.url("store/artifacts")).code == 0
    assert cli("publish", "--preview", "pr-1").code == cli("publish", "--preview", "pr-1", "--remove").code == 0
    optional = ("s3:GetObject", f"arn:aws:s3:::{bucket.name}/.catalog-publish.json")
    assert {request for request in requests if not allows(statements, *request)} == {optional}
    for key in ("catalog/index.html", "store/artifacts/manifest.json", "store/cache/x"):
        assert not allows(statements, "s3:PutObject", f"arn:aws:s3:::{bucket.name}/{key}")


def test_the_policy_allows_every_request_of_an_update_and_no_other_write(cli, tmp_path, bucket, slack, monkeypatch):
    for file in write_run(tmp_path, 1, orders="error").iterdir():
        bucket.put(f"job/{file.name}", file.read_bytes())
    statements = policy_for(
        cli,
        tmp_path,
        inputs=bucket.url("job/manifest.json"),
        store=bucket.url(),
        publish={"to": bucket.url("catalog")},
        audiences={"sales": {"select": "report"}},
    )
    requests, is_allowed = watch_requests(monkeypatch), partial(allows, statements)
    assert cli("update").code == 1
    # A publish looks for a site around its own, and takes a refusal to mean that there is none.
    optional = ("s3:GetObject", f"arn:aws:s3:::{bucket.name}/.catalog-publish.json")
    assert {request for request in requests if not is_allowed(*request)} == {optional}
    assert not any(is_allowed("s3:PutObject", f"arn:aws:s3:::{bucket.name}/{key}") for key in ("job/x", "other/x"))


def test_it_says_that_the_jobs_need_the_profiles_variables(cli, tmp_path, repository):
    repository("git@github.com:acme/data.git")
    outputs = {"prod": {"type": "postgres", "password": "{{ env_var('DBT_PASSWORD') }}"}}
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": outputs}}))
    assert "Give each job the variables that profiles.yml reads" in cli("init", "--ci", "github").out
