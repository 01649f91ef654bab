"""`catalog update` on artifacts that a test writes. A script plays dbt where a project needs one."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from catalog.commands.publish.record import decode_record
from catalog.commands.update import _Update
from catalog.commands.update.collectors import COLLECTORS
from catalog.model.origin import Origin, digested
from catalog.read.inputs.dbt_cloud_api import ERROR, SUCCESS
from catalog.read.inputs.user_dbt import dbt_for
from catalog.read.store import stored_origin
from catalog.settings.collect import CollectSettings
from tests.fixtures.dbt_cloud import TOKEN, serving
from tests.fixtures.demo import ROOT
from tests.fixtures.runs import ORDERS, write_run
from tests.fixtures.update import lines_of, stored
from tests.recipes.runner import install

# It generates whatever is in `made/`, and fails if that is missing.
DBT_SCRIPT = """#!/bin/bash
[ "$1" != --version ] || exit 0
while [ "$1" != --target-path ]; do shift; done; cp made/{manifest,catalog}.json "$2"
"""


@pytest.fixture
def configure(tmp_path):
    return lambda **options: (tmp_path / "mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": options}]}))


@pytest.fixture
def run(tmp_path):
    """`run(hour)` writes that hour's artifacts, built in `schema` by `target`."""

    def write(hour, schema="", target=None, database="db", **options):
        folder = write_run(tmp_path, hour, **{"columns": ["id"], "orders": "success"} | options)
        manifest, results = (json.loads((folder / name).read_bytes()) for name in ("manifest.json", "run_results.json"))
        for node in manifest["nodes"].values():
            node |= {"schema": schema or node.get("schema"), "database": database}
        results["args"]["target"] = target
        (folder / "manifest.json").write_text(json.dumps(manifest))
        (folder / "run_results.json").write_text(json.dumps(results))
        return folder

    return write


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_every_kind_has_a_collector():
    assert set(COLLECTORS) == {name.replace("_", "-") for name in CollectSettings.__struct_fields__}


def test_with_no_configuration_it_builds_the_site(cli, run, tmp_path, no_channels):
    done = cli("update", run(1, payments="error"))
    assert (done.code, lines_of(done)) == (0, {"docs": "ok", "dbt": "ok", "site": "ok"}), done
    assert (tmp_path / "site/index.html").exists()


def test_a_store_that_is_a_folder_is_kept_out_of_git(cli, run, tmp_path, no_channels):
    assert cli("update", run(1), "--store", "store").code == 0
    ignore = tmp_path / "store/.gitignore"
    assert {f"/{path.name}/" for path in ignore.parent.iterdir() if path != ignore} <= set(ignore.read_text().split())
    ignore.write_text("# We commit it.")
    assert cli("update", run(2), "--store", "store").code == 0
    assert ignore.read_text() == "# We commit it."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("production", "other", "words"),
    [
        ({}, {"schema": "dbt_anna"}, "other schemas"),
        ({"target": "prod"}, {"target": "dev"}, "its target is `dev`, and production's is `prod`"),
        ({"target": "prod"}, {}, "it names no target"),
        ({}, {"target": "dev"}, "production's has no name"),
    ],
)
def test_another_target_or_schema_changes_nothing_until_it_takes_over(
    cli, run, tmp_path, slack, production, other, words
):
    assert cli("update", run(1, **production), "--store", "store").code == 0
    before, laptop = files_in(tmp_path / "store"), run(2, orders="error", **other)
    for flags in (["--dry-run"], []):
        done = cli("update", laptop, "--store", "store", *flags)
        assert (done.code, words in done.out) == (2, True), done
    assert (files_in(tmp_path / "store"), slack.texts) == (before, [])
    assert lines_of(cli("update", laptop, "--store", "store", "--take-over"))["baseline"] == "ok"
    assert cli("update", run(3, **other), "--store", "store").code == 0


@pytest.mark.slow
def test_a_laptops_site_is_not_published_over_productions(cli, run, bucket, configure, no_channels):
    configure(store=bucket.url("store"), publish={"to": bucket.url("catalog")})
    assert cli("update", run(1)).code == 0
    assert cli("build", run(2, schema="dbt_anna")).code == 0
    before = stored(bucket)
    done = cli("publish")
    assert (done.code, "holds production's site" in done.err, stored(bucket)) == (2, True, before), done
    assert cli("publish", "--preview", "mine").code == cli("publish", "--take-over").code == 0
    assert cli("build", bucket.url("store/artifacts")).code == cli("publish").code == 0


def test_new_models_in_a_new_schema_are_still_production():
    def origin(**schemas):
        return Origin("shop", "", digested(schemas))

    assert origin(staging=1, marts=30).shares_schemas_with(origin(staging=1))
    assert origin(staging=5, finance=2).shares_schemas_with(origin(staging=5, marts=2))
    assert not origin(fixed=2, dev=5).shares_schemas_with(origin(fixed=2, marts=5))


def test_a_published_site_is_guarded_without_a_store_and_against_another_store(cli, run, bucket, configure, tmp_path):
    configure(publish={"to": bucket.url("catalog")})
    assert cli("update", run(1)).code == 0
    assert cli("publish").code == 0
    before = stored(bucket)
    assert lines_of(cli("update", run(2, schema="dbt_anna")))["guard"] == "failed"
    assert stored(bucket) == before

    assert cli("update", run(3), "--store", bucket.url("store")).code == 0
    before = stored(bucket)
    done = cli("update", run(4), "--store", bucket.url("stor"))
    assert (done.code, "is empty, but the published site was built with one" in done.out) == (2, True)
    assert stored(bucket) == before

    laptop = run(5, schema="dbt_anna")
    (tmp_path / "mkdocs.yml").rename(tmp_path / "team.yml")
    assert cli("update", laptop, "--store", "mine").code == 0
    assert lines_of(cli("update", laptop, "--store", "mine", "--config", "team.yml"))["guard"] == "failed"
    assert stored(bucket) == before


@pytest.mark.parametrize("database", ["db", None], ids=["with databases", "without, as on Spark"])
def test_a_store_with_only_a_history_is_guarded_by_that(cli, run, database):
    run = partial(run, database=database)
    assert cli("record", run(1, target="prod"), "--store", "store").code == 0
    others = (run(2, target="dev"), run(3, schema="dbt_anna"), run(4, target="prod"))
    assert [cli("update", one, "--store", "store", "--dry-run").code for one in others] == [2, 2, 0]


def test_a_try_with_build_does_not_keep_production_out_of_a_new_store(cli, run, bucket, configure):
    configure(store=bucket.url("store"), publish={"to": bucket.url("catalog")})
    assert cli("build", run(1, schema="dbt_anna", orders="error")).code == 0
    assert cli("update", run(2)).code == 0
    assert b"failed" not in bucket.get("catalog/model/shop/orders.md")
    assert lines_of(cli("update", run(3, schema="dbt_anna")))["guard"] == "failed"


@pytest.mark.slow
@pytest.mark.parametrize(("hours", "code"), [((1, 2), 0), ((1, 25, 49), 2)])
def test_with_nothing_to_publish_only_a_history_of_several_days_is_productions(cli, run, hours, code, no_channels):
    for hour in hours:
        assert cli("build", run(hour, schema="dbt_anna"), "--store", "store").code == 0
    assert cli("update", run(50), "--store", "store").code == code


def test_a_catalog_that_dbt_could_only_partly_read_replaces_no_columns(cli, run, tmp_path):
    def update(hour, without, *flags):
        folder = run(hour, columns=["id", f"seen_at_{hour}"])
        catalog = json.loads((folder / "catalog.json").read_bytes()) | {"errors": ["Schema old_raw does not exist"]}
        catalog["nodes"].pop(without, None)
        (folder / "catalog.json").write_text(json.dumps(catalog))
        code = cli("update", folder, "--store", "store", *flags).code
        files = ("site/model/shop/orders.md", "store/artifacts/catalog.json")
        return code, [re.findall(r"seen_at_(\d)", (tmp_path / file).read_text(encoding="utf-8"))[:1] for file in files]

    assert update(1, "") == (0, [["1"], ["1"]])
    assert update(2, ORDERS) == (2, [["1"], ["1"]])
    assert update(3, "") == (0, [["3"], ["3"]])
    assert update(4, ORDERS, "--take-over") == (0, [[], []])


def test_a_run_without_a_freshness_check_says_so(cli, run, no_channels):
    runs = (run(1), run(2, payments="pass"))
    assert ["freshness was checked" in cli("update", one).out for one in runs] == [True, False]


def test_a_bucket_of_the_earlier_recipes_keeps_working_and_is_guarded(cli, run, bucket, configure):
    old = run(1, target="prod")
    for name in ("manifest.json", "catalog.json"):
        bucket.put(f"artifacts/{name}", (old / name).read_bytes())
    assert cli("build", old, "--history", bucket.url("history")).code == 0
    assert cli("publish", bucket.url("catalog")).code == 0
    configure(store=bucket.url(), publish={"to": bucket.url("catalog")})
    for laptop in (run(2, target="dev"), run(3, schema="dbt_anna")):
        assert lines_of(cli("update", laptop, "--dry-run"))["guard"] == "failed"
    new = run(4, target="prod")
    assert cli("update", new).code == 0
    assert bucket.get("artifacts/manifest.json") == (new / "manifest.json").read_bytes()
    assert len(bucket.keys("history/shop/prod/runs/")) == 2


def test_artifacts_in_s3_need_no_dbt_and_a_failed_publish_stops_nothing_else(cli, run, bucket, configure, slack):
    for file in run(1, orders="error").iterdir():
        bucket.put(f"job/{file.name}", file.read_bytes())
    configure(inputs=bucket.url("job"), store="store", publish={"to": "s3://no-such-bucket/x"}, collect=["profiles"])
    done = cli("update")
    unusual = {name: state for name, state in lines_of(done).items() if state != "ok"}
    assert (done.code, unusual) == (2, {"dbt": "failed", "collect profiles": "skipped", "publish": "failed"}), done
    assert len(slack.texts) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"store": "s3://acme/catalog/store", "publish": {"to": "s3://acme/catalog/"}},
        {"store": "s3://acme/store", "publish": {"to": "s3://acme"}},
        {"store": "s3://acme", "publish": {"to": "s3://acme/history/site"}},
        {"history": "s3://acme/catalog/runs", "publish": {"to": "s3://acme/catalog"}},
        {"store": "s3://acme/catalog-store", "publish": {"to": "s3://acme/catalog"}, "audiences": {"store": {}}},
        {"store": "site/store"},
    ],
)
def test_a_store_that_readers_could_reach_is_refused_before_any_step(cli, configure, options):
    configure(**options)
    done = cli("update")
    assert (done.code, done.out, "readers" in done.err) == (2, "", True), done


def test_publish_refuses_the_store_too(cli, configure):
    configure(store="s3://acme/catalog/store")
    assert "overlaps s3://acme/catalog/store/history" in cli("publish", "s3://acme/catalog").err


@pytest.mark.slow
def test_a_failed_collector_leaves_its_last_file_and_a_damaged_file_keeps_no_alert_back(
    cli, run, tmp_path, configure, slack
):
    configure(store="store", collect={"openlineage": {"from": "missing"}})
    file = tmp_path / "store/collected/openlineage.json"
    file.parent.mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/collected/openlineage.json", file)
    before, lines = file.read_bytes(), lines_of(cli("update", run(1)))
    assert (lines["collect openlineage"], lines["site"], file.read_bytes()) == ("failed", "ok", before)
    file.write_text("{")
    lines = lines_of(cli("update", run(2, orders="error")))
    assert (lines["record"], lines["site"], len(slack.texts)) == ("ok", "skipped", 1)


def test_a_dry_run_writes_nothing(cli, run, tmp_path, configure, slack):
    configure(store="store", collect=["quicksight"], audiences={"finance": {}})
    folder = run(1, orders="error")
    before, done = files_in(tmp_path), cli("update", folder, "--dry-run")
    assert list(lines_of(done)) == [
        "docs",
        "collect quicksight",
        "record",
        "site",
        "site finance",
        "baseline",
        "alerts",
    ]
    assert (done.code, files_in(tmp_path), slack.texts) == (0, before, [])


def test_an_earlier_run_that_ends_later_is_recorded_and_replaces_nothing(cli, run, bucket, configure, monkeypatch):
    configure(store=bucket.url("store"), publish={"to": bucket.url("catalog")})
    slow, quick, build = run(1), run(2, columns=["id", "newer"]), _Update._build

    def overtaken(*arguments):
        monkeypatch.setattr(_Update, "_build", build)
        built = build(*arguments)
        assert cli("update", quick, "--out", "other").code == 0
        return built

    monkeypatch.setattr(_Update, "_build", overtaken)
    assert lines_of(cli("update", slow))["publish"] == "skipped"
    assert lines_of(cli("update", slow))["publish"] == "ok"
    assert b"newer" in bucket.get("catalog/model/shop/orders.md")
    assert b"newer" in bucket.get("store/artifacts/catalog.json")
    assert len(bucket.keys("store/history/shop/default/runs/")) == 2


@pytest.mark.slow
def test_several_projects_have_a_baseline_each_and_a_broken_one_hides_no_other(cli, run, tmp_path, slack):
    def update(sales, stock):
        return cli("update", f"sales={sales}", f"stock={stock}", "--store", "store")

    done = update("missing", run(1, project="stock", orders="error"))
    assert (done.code, lines_of(done)["site"]) == (2, "skipped"), done
    assert ["No new run" in text for text in slack.texts] == [True, False]
    assert update(run(2, project="sales"), run(2, project="stock")).code == 0
    assert {path.parent.name for path in tmp_path.glob("store/artifacts/**/manifest.json")} == {"sales", "stock"}

    slack.texts.clear()
    done = update("missing", run(3, project="stock", orders="error"))
    assert (done.code, lines_of(done)["site"]) == (2, "ok"), done
    assert (tmp_path / "site/model/sales/orders.html").exists()
    no_run, broke = slack.texts
    assert ("No new run" in no_run, "failed to build" in broke) == (True, True)


@pytest.mark.slow
def test_a_dbt_cloud_job_that_stops_parsing_keeps_its_site_and_is_reported(cli, run, tmp_path, monkeypatch, slack):
    def night(status, folder=None):
        files = {file.name: file.read_bytes() for file in folder.iterdir()} if folder else {}
        cloud.add_run(status, ("Invoke dbt with `dbt build`", status, files))
        return cli("update", "dbt-cloud://1/2", "--store", "store").code

    with serving() as cloud:
        for name, value in {"DBT_CLOUD_HOST": cloud.url, "DBT_CLOUD_API_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        assert (night(SUCCESS, run(1)), slack.texts) == (0, [])
        assert night(ERROR) == 1
        assert ["No new run" in text for text in slack.texts] == [True]
        assert (tmp_path / "site/model/shop/orders.html").exists()
        assert night(ERROR, run(3, orders="error")) == 1
        assert "failed to build" in slack.texts[-1]


@pytest.mark.slow
def test_each_project_is_queried_on_the_target_that_built_it(cli, run, tmp_path, monkeypatch, configure, no_channels):
    targets, asked = {"sales": "prod", "stock": "production"}, {}
    install(tmp_path / "bin/dbt", DBT_SCRIPT)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    for name, target in targets.items():
        install(tmp_path / name / "dbt_project.yml", f"name: {name}")
        for folder in ("target", "made"):
            shutil.copytree(run(1, project=name, target=target), tmp_path / name / folder)

    def collect(_, job):
        for name, project in job.catalog.projects.items():
            asked[name] = dbt_for(Path(project.folder), job.setup).arguments[-1]
        return "Asked."

    monkeypatch.setitem(COLLECTORS, "profiles", COLLECTORS["profiles"]._replace(collect=collect))
    configure(inputs=list(targets), store="store", collect=["profiles"])
    done = cli("update")
    assert (done.code, asked) == (0, targets), done


@pytest.mark.slow
class TestWithAScriptForDbt:
    @pytest.fixture(autouse=True)
    def project(self, tmp_path, monkeypatch):
        install(tmp_path / "bin/dbt", DBT_SCRIPT)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
        (tmp_path / "dbt_project.yml").write_text("name: shop")

        def leave(target, made):
            for name, folder in (("target", target), ("made", made)):
                shutil.rmtree(tmp_path / name, ignore_errors=True)
                if folder:
                    shutil.copytree(folder, tmp_path / name)
            (tmp_path / "target/catalog.json").unlink(missing_ok=True)

        self.leave = leave

    def test_a_run_whose_docs_fail_is_shown_with_the_last_columns(self, cli, run, tmp_path, slack):
        self.leave(first := run(1, columns=["id", "from_warehouse"]), first)
        assert cli("update", "--store", "store").code == 0
        self.leave(run(2, orders="error"), None)
        lines = lines_of(cli("update", "--store", "store"))
        assert [lines[step] for step in ("docs", "record", "site", "baseline")] == ["failed", "ok", "ok", "skipped"]
        page = (tmp_path / "site/model/shop/orders.md").read_text(encoding="utf-8")
        assert ("from_warehouse" in page, "failed to build" in page, len(slack.texts)) == (True, True, 1)

    def test_a_killed_dbt_fails_the_job_and_a_second_try_raises_no_false_alarm(self, cli, run, slack):
        self.leave(first := run(1), first)
        assert [cli("update", "--store", "store").code for _ in range(2)] == [0, 0]
        assert slack.texts == []
        self.leave(None, run(2))
        assert cli("update", "--store", "store").code == 1
        assert ["No new run" in text for text in slack.texts] == [True]

    def test_a_killed_dbt_is_noticed_in_a_folder_that_still_has_last_nights_results(self, cli, run, tmp_path, slack):
        self.leave(run(1), run(3))
        shutil.copy(run(2) / "manifest.json", "target")  # A `dbt parse` after the build is no killed run.
        assert [cli("update", "--store", "store").code for _ in range(2)] == [0, 0]
        assert slack.texts == []
        self.leave(run(1), run(5))
        shutil.copy(run(4) / "manifest.json", "target")
        assert cli("update", "--store", "store").code == 1
        assert ["No new run" in text for text in slack.texts] == [True]

    def test_a_laptops_results_do_not_pass_under_productions_docs(self, cli, run, tmp_path):
        self.leave(first := run(1), first)
        assert cli("update", "--store", "store").code == 0
        before = files_in(tmp_path / "store")
        self.leave(run(2, schema="dbt_anna", orders="error"), run(3))
        assert lines_of(cli("update", "--store", "store"))["guard"] == "failed"
        assert files_in(tmp_path / "store") == before


def test_version_1_of_an_origin_opens_whole():
    origin = Origin("shop", "prod", {"5d0f6c1e2b3a4c5d": 2}, 1772326800000)
    assert stored_origin(str(ROOT / "tests/stored/baseline")) == origin
    content = (ROOT / "tests/commands/publish/data/record-with-production.json").read_bytes()
    production = decode_record(content, "here").production
    assert (production.origins[0].schemas, production.has_store) == (origin.schemas, True)
