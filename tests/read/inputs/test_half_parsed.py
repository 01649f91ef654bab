"""When a file does not parse, dbt 2 writes a manifest without what that file says, such as what to hide."""

import json
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.slow

YAML = "models: [{name: salaries, config: {tags: [secret]}}]\n"
BROKEN = f"{YAML}  : ["


@pytest.fixture
def dbt(tmp_path, use_dbt):
    program, warehouse = use_dbt("2.0"), {"type": "duckdb", "path": str(tmp_path / "shop.duckdb")}
    (tmp_path / "models").mkdir()
    (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop}")
    (tmp_path / "profiles.yml").write_text(json.dumps({"shop": {"target": "prod", "outputs": {"prod": warehouse}}}))
    (tmp_path / "models/salaries.sql").write_text("select 1 as id")

    rule = {"loaded_at_field": "now()", "freshness": {"error_after": {"count": 1, "period": "day"}}}
    source = {"name": "raw", "schema": "information_schema", "config": rule, "tables": [{"name": "tables"}]}
    (tmp_path / "models/sources.yml").write_text(json.dumps({"sources": [source | {"database": "system"}]}))

    def run(command, yaml=YAML):
        (tmp_path / "models/schema.yml").write_text(yaml)
        return subprocess.run([program, *command.split()], cwd=tmp_path, capture_output=True, check=False).returncode

    return run


def test_every_command_refuses_it_and_names_the_file(cli, dbt, tmp_path):
    assert dbt("build") == 0
    shutil.copytree(tmp_path / "target", tmp_path / "old")
    commands = ("build", "export", "check", "show salaries", "diff old .", "review --no-build --baseline old")
    # The failed parse leaves the good build's results beside its manifest.
    for failed in ("parse", "build --quiet"):
        assert dbt(failed, BROKEN) != 0
        for command in commands:
            done = cli(*command.split())
            assert done.code == 2 and "models/schema.yml" in done.err, (failed, command, done)
        assert cli("update", "--no-generate").code == 2
    assert not (tmp_path / "site").exists()
    assert dbt("parse") == 0
    assert cli("show", "salaries").code == 0


def test_a_run_that_parsed_is_read_though_it_ran_nothing(cli, dbt):
    assert dbt("build", BROKEN) != 0
    for command in ("build --select nothing", "build --quiet --select nothing", "test", "run-operation missing"):
        dbt(command)
        assert cli("show", "salaries").code == 0, command


def test_with_no_log_a_selection_needs_artifacts_that_got_past_parsing(cli, dbt, tmp_path):
    good = [(command, YAML, 0) for command in ("compile", "build", "source freshness")]
    bad = [(command, BROKEN, 2) for command in ("parse", "ls", "compile --write-catalog", "source freshness", "build")]
    for command, yaml, code in (*good, *bad, ("parse", YAML, 2)):
        dbt(command, yaml)
        shutil.rmtree(tmp_path / "logs")
        done = cli("show", "salaries", "--exclude", "source:*")
        assert (done.code, "may be incomplete" in done.err) == (code, bool(code)), done
    done = cli("show", "salaries")
    assert (done.code, "may be incomplete" in done.err) == (0, True), done


def test_a_copied_manifest_of_a_failed_parse_is_not_published(cli, dbt, tmp_path):
    assert dbt("parse", BROKEN) != 0
    (copy := tmp_path / "elsewhere/artifacts").mkdir(parents=True)
    shutil.copy(tmp_path / "target/manifest.json", copy)
    for command in (["build", "--exclude", "tag:secret"], ["update"], ["update", "--take-over"]):
        assert cli(*command, copy).code == 2
    assert not (tmp_path / "site").exists()


def test_a_manifest_that_only_the_log_vouches_for_is_not_the_baseline(cli, dbt, tmp_path):
    assert dbt("parse") == 0
    assert cli("update", "--no-generate", "--store", "store").code == 0
    assert not (tmp_path / "store/artifacts/manifest.json").exists()
