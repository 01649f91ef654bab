"""The action's own steps, run as GitHub's runner does, with the real command and a real S3 server."""

import json
import os
import signal
import subprocess
import sys

import pytest

from catalog.commands.action.event import Mode, mode_of, read_event
from catalog.commands.action.inputs import PREFIX, read_inputs
from tests.fixtures.artifacts import exposure, model, source, write
from tests.recipes.runner import ACTION, Runner, install

ODD_FOLDER = "new $(touch obeyed) 'artifacts'"


@pytest.fixture
def runner(tmp_path):
    raw = source("raw_orders", columns=["id", "amount"])
    for folder, columns in (("old", ["id", "amount"]), (ODD_FOLDER, ["id"])):
        orders = model("orders", f"select {', '.join(columns)} from {{raw_orders}}", parents=[raw], columns=columns)
        write(tmp_path / folder, raw, orders, exposure("sales", [orders]))
    return Runner(tmp_path)


def test_only_the_default_branch_publishes_and_a_failed_check_does_not_stop_it(runner, bucket):
    inputs = {"artifacts": f"\n {ODD_FOLDER}\r\n", "publish": bucket.url("docs")}
    assert runner.run("refs/heads/feature", build="false", **inputs) is None, runner.log
    assert bucket.keys() == set()
    bucket.put("docs/index.html", b"dbt's own docs")
    assert runner.run(min_described="50", take_over="true", **inputs) == "check", runner.log
    assert bucket.get("docs/index.html") == (runner.folder / "site/index.html").read_bytes()
    assert "::error title=catalog check::Columns described: 0%25" in runner.log
    assert not (runner.folder / "obeyed").exists()


def test_a_pull_request_gets_one_comment_and_a_preview_that_goes_when_it_closes(runner, bucket):
    inputs = {"artifacts": ODD_FOLDER, "baseline": "old", "publish": bucket.url("docs"), "history": "history"}
    # Only production's job makes this file.
    (runner.folder / "mkdocs.yml").write_text("plugins: [{catalog: {inventory: inventory.json}}]")
    assert runner.run("refs/pull/12/merge", "open", preview="true", fail_on="breaking", **inputs) == "verdict", (
        runner.log
    )
    assert bucket.keys() == bucket.keys("docs-previews/")
    assert bucket.keys("docs-previews/pr-12/index.html")
    assert not (runner.folder / "history").exists()
    for file in ("summary", "comment"):
        assert "### Breaking\n\n- `orders`: Column `amount` was removed." in (runner.temp / file).read_text()

    assert runner.run("refs/pull/12/merge", "open", build="false", **inputs) is None, runner.log
    first, second = (runner.temp / "writes").read_text().splitlines()
    assert "issues/12/comments" in first
    assert "PATCH repos/team/dbt/issues/comments/7" in second

    assert runner.run("refs/heads/main", "closed", preview="true", **inputs) is None, runner.log
    assert bucket.keys() == set()


@pytest.mark.slow
def test_the_comment_goes_to_the_server_that_runs_the_job(runner):
    runner.server = "https://github.acme.example"
    assert runner.run(pull_request="open", artifacts=ODD_FOLDER, baseline="old", build="false") is None, runner.log
    assert (runner.temp / "signed-in").read_text() == "github.acme.example the-token\n"


def test_an_address_in_the_workflow_publishes_the_one_site_that_it_names(runner, bucket):
    (runner.folder / "mkdocs.yml").write_text("plugins:\n- catalog: {audiences: {sales: {}, stock: {}}}")
    assert runner.run(artifacts="old", publish=bucket.url("docs")) is None, runner.log
    assert runner.run(artifacts="old", publish=bucket.url("part"), audience="sales", site="part") is None, runner.log
    assert {key.partition("/")[0] for key in bucket.keys("")} == {"docs", "part"}
    assert b'"audience":"sales"' in bucket.get("part/.catalog-publish.json")


@pytest.mark.slow
def test_each_gate_fails_alone_and_the_description_can_accept_a_change(runner):
    raw = source("raw_orders", columns=["id", "amount"])
    write(runner.folder / "unguarded", raw, model("orders", "select id, amount from {raw_orders}", parents=[raw]))

    def run(artifacts, fail_on, description=""):
        inputs = {"artifacts": artifacts, "baseline": "old", "build": "false", "fail_on": fail_on}
        failed = runner.run(pull_request="open", description=description, **inputs)
        return failed, runner.outputs["breaking"], runner.outputs["weakened"]

    assert run("unguarded", "breaking") == (None, "false", "true")
    assert run("unguarded", "breaking, weakened") == ("verdict", "false", "true")
    assert run(ODD_FOLDER, "weakened") == (None, "true", "false")
    accepted = "Tidy up.\r\nAccept column_removed/orders.amount: $(touch obeyed)"
    assert run(ODD_FOLDER, "breaking\nweakened\n", accepted) == (None, "false", "false")
    assert "Reason: `$(touch obeyed)`" in (runner.temp / "comment").read_text()
    assert not (runner.folder / "obeyed").exists()


@pytest.mark.slow
def test_a_comparison_that_cannot_run_fails_the_job(runner):
    assert runner.run(pull_request="open", artifacts=ODD_FOLDER, baseline="missing") == "diff"
    assert runner.run(pull_request="open", artifacts=ODD_FOLDER, baseline="old", fail_on="braking") == "diff"


@pytest.mark.parametrize(
    ("trigger", "is_live"),
    [
        *(({"event": event}, True) for event in ("push", "schedule", "workflow_dispatch")),
        *(({"event": event}, False) for event in ("issue_comment", "check_suite", "repository_dispatch", "dispatch")),
        ({"event": "repository_dispatch", "publish_on": "push,\nrepository_dispatch"}, True),
        ({"event": "workflow_run", "upstream": ("push", "main")}, True),
        ({"event": "workflow_run", "upstream": ("push", "feature")}, False),
        ({"event": "workflow_run", "upstream": ("pull_request", "main")}, False),
        ({"event": "workflow_run", "upstream": ("issue_comment", "main")}, False),
        ({"event": "workflow_run", "upstream": ("", "main"), "publish_on": "push, workflow_run"}, False),
        ({"event": "pull_request_target", "pull_request": "open"}, False),
    ],
)
@pytest.mark.slow
def test_only_events_that_are_known_to_be_safe_reach_production(runner, trigger, is_live):
    install(runner.temp / "bin/catalog", '#!/bin/sh\necho "catalog $*"')
    assert runner.run(publish="s3://docs/live", history="runs", notify="true", **trigger) is None
    assert [word in runner.log for word in ("catalog update", "s3://docs/live", "runs")] == [is_live] * 3
    assert runner.run(publish="s3://docs/live", build="false", notify="true", **trigger) is None
    assert [word in runner.log for word in ("catalog publish", "catalog notify")] == [is_live] * 2


@pytest.mark.parametrize(
    ("trigger", "is_expected"),
    [({}, False), ({"event": "schedule"}, True), ({"event": "schedule", "expect_run": "false"}, False)],
)
@pytest.mark.slow
def test_a_scheduled_job_expects_a_new_run(runner, trigger, is_expected):
    install(runner.temp / "bin/catalog", '#!/bin/sh\necho "catalog $*"')
    assert runner.run(notify="true", **trigger) is None
    assert ("--expect-run" in runner.log) == is_expected


@pytest.mark.slow
def test_a_pull_requests_code_neither_sees_the_token_nor_takes_the_tools_place(runner):
    install(runner.temp / "bin/catalog", "#!/bin/sh\nenv")
    install(runner.folder / "catalog/__init__.py", "raise SystemExit(3)")
    assert runner.run(pull_request="open", review="true") is None, runner.log
    assert "GITHUB_REF=" in runner.log
    assert "the-token" not in runner.log + (runner.temp / "comment").read_text()


@pytest.mark.slow
def test_the_comment_keeps_its_marker_and_a_refusal_only_warns(runner):
    install(runner.temp / "bin/catalog", "#!/bin/sh\necho review")
    assert runner.run(pull_request="open", baseline="old") is None, runner.log
    assert (runner.temp / "comment").read_text() == "<!-- catalog-diff 4038208933 -->\nreview\n"
    install(runner.temp / "bin/gh", "#!/bin/sh\nexit 1")
    assert runner.run(pull_request="open", baseline="old") is None, runner.log
    assert "::warning::Could not comment" in runner.log


@pytest.mark.slow
def test_a_python_that_needs_its_library_path_starts_now_and_in_later_steps(runner):
    """The stand-in is also the venv's pip and catalog, as a venv's programs are its Python."""
    home = runner.folder / "tool cache"
    install(
        home / "bin/python",
        f"""#!/bin/bash
        [[ $LD_LIBRARY_PATH == "{home}/lib:/the/jobs" ]] || exit 127
        [ "$2" != venv ] || {{ mkdir -p "$3/bin"; cp "$0" "$3/bin/pip"; cp "$0" "$3/bin/catalog"; }}
        [ "$2" != venv ] || cp "$0" "$3/bin/python"
        echo "started with $1"
        """,
    )
    script = next(step["run"] for step in ACTION["runs"]["steps"] if step["id"] == "install")
    job = {"RUNNER_TEMP": str(runner.temp), "GITHUB_PATH": "path", "LD_LIBRARY_PATH": "/the/jobs"}
    assert runner.shell(script, PYTHON=str(home / "bin/python"), **job) == 0, runner.log
    assert runner.shell('"$(cat path)/catalog" "two words"', **job) == 0
    assert runner.log.endswith("started with two words\n")
    assert runner.shell('"$(cat path)/catalog-python" -I', **job) == 0


@pytest.mark.slow
def test_a_value_that_is_not_a_boolean_is_refused_and_a_crash_is_no_failed_test(runner):
    install(runner.temp / "bin/catalog", '#!/bin/sh\necho "catalog $*"')
    assert runner.run(notify="yes")
    assert runner.log == "::error::Set the input notify to one of: true, false.\n"
    assert runner.run(notify="TRUE", expect_run="True", review="") is None
    assert "--expect-run" in runner.log
    install(runner.temp / "bin/catalog", "#!/bin/sh\nexit 1")
    assert runner.run() == "catalog"


@pytest.mark.slow
def test_each_project_has_a_comment_of_its_own_which_a_failed_review_replaces(runner):
    def comment(script, project):
        install(runner.temp / "bin/catalog", f"#!/bin/sh\n{script}")
        runner.run(pull_request="open", review="true", build="false", artifacts=project)
        return (file := runner.temp / "comment").exists() and file.read_text().splitlines()

    assert not comment("exit 2", "sales")
    (sales, _), (stock, _) = comment("echo fine", "sales"), comment("echo fine", "stock")
    assert sales != stock
    assert comment("exit 2", "stock") == [stock, "The latest commit could not be reviewed. The job's log says why."]


@pytest.mark.slow
def test_the_jobs_token_looks_only_among_the_comments_of_bots(runner):
    install(runner.temp / "bin/catalog", "#!/bin/sh\necho review")
    install(runner.temp / "bin/gh", '#!/bin/sh\necho "$*" >&2')
    for token, is_bot in (("ghs_job", True), ("ghp_person", False)):
        assert runner.run(pull_request="open", baseline="old", build="false", github_token=token) is None
        assert ('select(.user.type == "Bot") | select(.body' in runner.log) == is_bot


def test_a_schedule_publishes_though_its_payload_names_no_repository(tmp_path):
    (tmp_path / "event.json").write_text(json.dumps({"schedule": "0 5 * * *"}))
    variables = {"GITHUB_EVENT_NAME": "schedule", "GITHUB_REF": "refs/heads/trunk"}
    event = read_event(variables | {"GITHUB_EVENT_PATH": str(tmp_path / "event.json")})
    defaults = {PREFIX + name.upper().replace("-", "_"): one["default"] for name, one in ACTION["inputs"].items()}
    assert mode_of(event, read_inputs(defaults))[0] is Mode.PRODUCTION


@pytest.mark.slow
def test_a_cancelled_job_lets_the_command_clear_up(tmp_path):
    script = "#!/bin/sh\ntrap 'touch cleared; exit' TERM\nsleep 0.3; echo started\nwhile :; do sleep 0.1; done"
    install(tmp_path / "catalog", script)
    code = (
        "import os, signal; from catalog.commands.action.job import Job; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); Job(os.environ).run([])"
    )
    variables = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, env=variables, stdout=subprocess.PIPE) as action:
        action.stdout.readline()
        action.send_signal(signal.SIGINT)
    assert (tmp_path / "cleared").exists()
