"""The `catalog` commands in each guide run on the demo, and print what the guide says that they do.

A command runs with the last `mkdocs.yml` that the guide showed before it. The bucket `acme` is on a local S3 server,
and QuickSight and dbt Cloud are local stand-ins.
"""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from catalog.read.inputs.dbt_cloud_api import SUCCESS
from scripts import demo_loader, demo_usage
from tests.cli.test_serve import serving
from tests.commands.collect.loaders.test_unity_catalog import COLUMNS, TABLES
from tests.fixtures import artifacts, dbt_cloud, nights
from tests.fixtures.demo import PROGRAMS, run_dbt
from tests.fixtures.manual import code_blocks, guides, lines_not_printed, text_of
from tests.fixtures.postgres import running_postgres
from tests.fixtures.quicksight import ACCOUNT
from tests.fixtures.s3 import point_at

# The start of each command that runs on a small project in Postgres, since DuckDB has no query history or inventory.
ON_POSTGRES = (
    "catalog collect usage --target prod",
    "catalog build --generate --target prod --collected",
    "catalog inventory",
    "catalog build --inventory",
    "catalog check --inventory",
    "catalog review",
    "catalog serve",
)
SECRETS = {"CATALOG_PASSWORD": "a long generated password", "CATALOG_OIDC_CLIENT_SECRET": "made up"}
# These guides upload the site, which is slow for all of the demo.
ONE_TABLE = {"publish.md", "lambda.md"}


def steps(guide):
    """Gives the guide's configurations as dictionaries, and its commands with the output that is quoted for each."""
    for language, code in code_blocks(text_of(guide)):
        if language == "yaml" and "plugins:" in code:
            yield yaml.safe_load(code)
        elif language in ("sh", "console"):
            lines = code.replace("\\\n", "")
            parts = lines.splitlines() if language == "sh" else re.split(r"^\$ ", lines, flags=re.MULTILINE)
            for command, _, quoted in (part.partition("\n") for part in parts):
                if command.startswith("catalog "):
                    yield command, quoted


def prepare(guide, cli, bucket, request):
    """Makes what the guide takes its reader to have already."""
    monkeypatch = request.getfixturevalue("monkeypatch")
    if guide in ("inputs.md", "pull-requests.md", "audiences.md"):
        for name in ("manifest.json", "catalog.json"):
            bucket.put(f"store/artifacts/{name}", Path("target", name).read_bytes())
    match guide:
        case "inputs.md":
            shutil.copy("target/run_results.json", "build.json")
            for project in ("sales", "finance"):
                artifacts.write(project, artifacts.model("orders", "select 1 as id", package=project), project=project)
            profiles = Path("profiles.yml")
            profiles.write_text(profiles.read_text("utf-8").replace("    duckdb:", "    prod:"), "utf-8")
        case "publish.md" | "lambda.md":
            assert cli("build", "--select", "calendar").code == 0
        case "writing.md":
            edit_the_workbook(cli)
        case "collectors.md":
            Path("collected").mkdir()
            Path("collected/superset.json").write_text(dict(code_blocks(text_of(guide)))["json"], "utf-8")
        case "loaders.md":
            demo_loader.write_events(Path("events"))
            Path("tables.csv").write_text(TABLES, "utf-8")
            Path("columns.csv").write_text(COLUMNS, "utf-8")
        case "quicksight.md":
            request.getfixturevalue("quicksight").add_demo()
            endpoint = os.environ["AWS_ENDPOINT_URL"]
            # The account's id is asked of STS, which the S3 server also plays.
            point_at(request.getfixturevalue("aws_endpoint"), monkeypatch)
            monkeypatch.setenv("AWS_ENDPOINT_URL_QUICKSIGHT", endpoint)
            monkeypatch.setenv("MOTO_ACCOUNT_ID", ACCOUNT)
        case "usage.md":
            demo_usage.write_history(Path("history.csv"))
        case "who-reads-what.md":
            demo_usage.write_history(Path("history.csv"))
            configure({"plugins": [{"catalog": {"store": "store"}}]}, bucket)
            assert cli("collect", "usage", "--from", "history.csv").code == 0
        case "ci.md":
            Path(".git").mkdir()
            options = next(step for step in steps("update.md") if isinstance(step, dict))
            options["plugins"][0]["catalog"]["select"] = "calendar"
            configure(options, bucket)
            files = {path.name: path.read_bytes() for path in Path("target").glob("*.json")}
            build = ("Invoke dbt with `dbt build`", SUCCESS, files)
            request.getfixturevalue("cloud").add_run(SUCCESS, build, ("Generate docs", SUCCESS, files))


@pytest.fixture
def cloud(monkeypatch):
    with dbt_cloud.serving() as server:
        monkeypatch.setenv("DBT_CLOUD_HOST", server.url)
        monkeypatch.setenv("DBT_CLOUD_API_TOKEN", dbt_cloud.TOKEN)
        yield server


def edit_the_workbook(cli):
    import openpyxl

    assert cli("export").code == 0
    workbook = openpyxl.load_workbook("exports/catalog.xlsx")
    row = next(row for row in workbook["Tables"].iter_rows() if row[0].value == "calendar")
    row[1].value = "One row for each day of the last two years."
    workbook.save("catalog.xlsx")


def configure(options, bucket):
    Path("mkdocs.yml").write_text(yaml.safe_dump(options).replace("s3://acme/", bucket.url()), "utf-8")


def run_steps(guide, cli, bucket):
    for step in steps(guide):
        if isinstance(step, dict):
            configure(step, bucket)
            continue
        command, quoted = step
        if command.startswith(ON_POSTGRES):
            continue
        # The demo's docs are already generated. The tutorial's test runs this command as it is.
        if command == "catalog build --generate":
            command = "catalog build --select calendar" if guide in ONE_TABLE else "catalog build"
        command = command.replace("s3://acme/", bucket.url()).replace("my-catalog", bucket.name)
        command = command.replace("ACCOUNT/JOB", "1/2")
        done = cli(*shlex.split(command.partition(" > ")[0], comments=True)[1:])
        assert done.code == 0, (command, done)
        printed = (done.err + done.out).replace(bucket.name, "acme")
        assert lines_not_printed(quoted, printed) == [], (command, printed)


@pytest.mark.slow
@pytest.mark.parametrize("guide", [guide for guide in guides() if guide != "unusual-data.md"])
def test_its_commands_work_and_print_what_it_quotes(guide, cli, demo_copy, bucket, monkeypatch, request):
    monkeypatch.chdir(demo_copy)
    monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    prepare(guide, cli, bucket, request)
    run_steps(guide, cli, bucket)


@pytest.mark.slow
def test_the_guide_to_unusual_data_quotes_a_night_on_which_a_source_halves(cli, tmp_path):
    for number, share in enumerate([1] * 6 + [0.5]):
        nights.write_night(tmp_path, nights.night(number), rows=nights.rows_of(1000, "events", share))
        assert cli("record", *nights.OPTIONS).code == 0
    _, (command, quoted) = steps("unusual-data.md")
    assert lines_not_printed(quoted, cli(*command.split()[1:], *nights.OPTIONS).out) == []


@pytest.fixture
def analytics(tmp_path, monkeypatch):
    """A Postgres with the grants that the guides show, and a project of one model that dbt has built in it."""
    with running_postgres() as server:
        for role in ("dbt", "ci", "analyst"):
            server.execute(f"create role {role} login password '{server.password}'")
        server.execute("grant pg_read_all_data to analyst")
        server.execute("create database analytics owner dbt")
        for guide in ("usage.md", "pull-requests.md"):
            server.execute(dict(code_blocks(text_of(guide)))["sql"], "analytics")
        for name, value in (server.env("analytics") | {"PGUSER": "dbt"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PATH", str(PROGRAMS), prepend=":")
        prod = {"type": "postgres", "host": "127.0.0.1", "port": server.port, "dbname": "analytics"}
        prod |= {"user": "dbt", "password": server.password, "schema": "marts"}
        ci = next(code for _, code in code_blocks(text_of("pull-requests.md")) if code.startswith("ci:"))
        outputs = {"prod": prod, "dev": prod | {"schema": "dev"}, "ci": prod | yaml.safe_load(ci)["ci"]}
        (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": outputs}}))
        (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop}")
        (tmp_path / "mkdocs.yml").write_text("plugins: [{catalog: {store: store}}]")
        (tmp_path / "models").mkdir()
        (tmp_path / "models/orders.sql").write_text("select 100 as amount")
        run_dbt(tmp_path, "build")
        yield server


@pytest.mark.slow
def test_the_commands_that_need_a_warehouse_work_on_postgres(cli, analytics, tmp_path):
    commands = [step[0] for guide in guides() for step in steps(guide) if isinstance(step, tuple)]

    def arguments(start):
        (command,) = {one for one in commands if one.startswith(start)}
        return shlex.split(command, comments=True)

    def run(start, *more):
        done = cli(*arguments(start)[1:], *more)
        assert done.code == 0, (start, done)
        return done.out + done.err

    usage, build, *inventory, review, serve = ON_POSTGRES
    assert cli("update").code == 0
    analytics.execute("set role analyst; select amount from marts.orders", "analytics")
    # A laptop's artifacts are those of another target.
    run_dbt(tmp_path, "build", "--target", "dev")
    run_dbt(tmp_path, "docs", "generate", "--target", "dev")
    said = run(usage)
    assert "Added 1 query from Postgres" in said and f"pass `{shlex.join(arguments(build)[2:])}`" in said
    run(build)
    assert any("1 query by 1 reader" in path.read_text("utf-8") for path in Path("site").rglob("*.js"))
    run_dbt(tmp_path, "build")
    run_dbt(tmp_path, "docs", "generate")
    for start in inventory:
        run(start)
    with serving(tmp_path, *arguments(serve), "--port", "{port}") as served:
        served.shows("amount")
    (tmp_path / "models/orders.sql").write_text("select 90 as amount")
    printed = run(review, "--fail-on", "data")
    assert "The data differs in 1 table" in printed and "does not fail on orders" in printed
