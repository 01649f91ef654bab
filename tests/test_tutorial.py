"""The tutorial, run as it is written, with real dbt."""

import os
import subprocess

import pytest

from tests.fixtures.demo import PROGRAMS, copy_demo
from tests.fixtures.manual import code_blocks, lines_not_printed, text_of


def blocks(language):
    return "".join(code for kind, code in code_blocks(text_of("tutorial.md")) if kind == language)


@pytest.mark.slow
def test_every_step_works_and_prints_what_it_says(tmp_path):
    project = copy_demo(tmp_path / "dbt_project")
    env = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(
        ["bash", "-euc", blocks("sh")], cwd=project, env=env, capture_output=True, text=True, timeout=900, check=False
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert lines_not_printed(blocks("text"), done.stdout + done.stderr) == [], done.stdout
    # The guide to pull requests opens with the same review.
    _, review = code_blocks(text_of("pull-requests.md"))[0]
    assert lines_not_printed(review.partition("\n")[2], done.stdout) == [], done.stdout
    assert "Jewellery data catalog" in (project / "site" / "index.html").read_text(encoding="utf-8")
