"""The action's own shell steps, run as GitHub's runner does, with the real command and a real S3 server."""

import os
import re
import subprocess

import pytest
import yaml

from tests.fixtures.artifacts import exposure, model, source, write
from tests.fixtures.demo import PROGRAMS, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
# Keeps the one comment in a file, as the two calls that write it would.
GH = """#!/bin/bash
case "$*" in
  *--paginate*) [ ! -f "$RUNNER_TEMP/comment" ] || echo 7 ;;
  *) echo "$*" >> "$RUNNER_TEMP/writes"; body="${*: -1}"; cp "${body#body=@}" "$RUNNER_TEMP/comment" ;;
esac
"""
ODD_FOLDER = "new $(touch obeyed) 'artifacts'"


class Runner:
    def __init__(self, folder):
        self.folder, self.temp = folder, folder / "temp"
        self.temp.mkdir()
        (self.temp / "gh").write_text(GH)
        (self.temp / "gh").chmod(0o755)

    def run(self, ref="refs/heads/main", pull_request=None, **inputs):
        """The id of the step that failed, if one did."""
        self.log = ""
        self.context = {f"inputs.{name}": one["default"] for name, one in ACTION["inputs"].items()}
        self.context |= {f"inputs.{name.replace('_', '-')}": value for name, value in inputs.items()}
        self.context["github.event.repository.default_branch"] = "main"
        if pull_request:
            self.context |= {"github.event.pull_request.number": "12", "github.event.pull_request.state": pull_request}
        for step in ACTION["runs"]["steps"]:
            runs = step["id"] not in ("python", "install") and self._value(step.get("if", "'always'"))
            if runs and self._run_step(step, ref) != 0:
                return step["id"]
        return None

    def _value(self, expression):
        python = re.sub(r"\b(inputs|steps|github)\.[\w.-]+", lambda at: repr(self.context.get(at[0], "")), expression)
        return eval(python.replace("&&", "and").replace("||", "or"))

    def _run_step(self, step, ref):
        outputs = self.temp / "outputs"
        outputs.write_text("")
        env = os.environ | {
            "PATH": os.pathsep.join([str(self.temp), str(PROGRAMS), os.environ["PATH"]]),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": "team/dbt",
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_WORKSPACE": str(self.folder),
            "RUNNER_TEMP": str(self.temp),
        }
        for name, text in step.get("env", {}).items():
            env[name] = re.sub(r"\$\{\{(.*?)\}\}", lambda found: self._value(found[1].strip()), text)
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        self.log += done.stdout + done.stderr
        for line in outputs.read_text().splitlines():
            name, _, value = line.partition("=")
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return done.returncode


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
    assert runner.run("refs/pull/12/merge", "open", preview="true", fail_on="breaking", **inputs) == "verdict", (
        runner.log
    )
    assert bucket.keys() == bucket.keys("docs-previews/")
    assert bucket.keys("docs-previews/pr-12/index.html")
    assert not (runner.folder / "history").exists()
    for file in ("summary", "comment"):
        assert "**Breaking.** Column `amount` was removed." in (runner.temp / file).read_text()

    assert runner.run("refs/pull/12/merge", "open", build="false", **inputs) is None, runner.log
    first, second = (runner.temp / "writes").read_text().splitlines()
    assert "issues/12/comments" in first
    assert "PATCH repos/team/dbt/issues/comments/7" in second

    assert runner.run("refs/heads/main", "closed", preview="true", **inputs) is None, runner.log
    assert bucket.keys() == set()


def test_a_comparison_that_cannot_run_fails_the_job(runner):
    assert runner.run(pull_request="open", artifacts=ODD_FOLDER, baseline="missing") == "diff"
    assert runner.run(pull_request="open", artifacts=ODD_FOLDER, baseline="old", fail_on="braking") == "diff"
