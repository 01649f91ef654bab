"""The tutorial, run as it is written: with real dbt, and AWS's part on a local server."""

import os
import re
import subprocess

from tests.fixtures.demo import PROGRAMS, ROOT, copy_demo

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_every_step_works_and_prints_what_it_says(bucket, tmp_path):
    project = copy_demo(tmp_path / "dbt_project")
    script = "".join(blocks("sh")).replace("my-bucket", bucket.name).replace("my-catalog", bucket.name)
    env = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(
        ["bash", "-euc", script], cwd=project, env=env, capture_output=True, text=True, timeout=900, check=False
    )

    assert done.returncode == 0, done.stdout + done.stderr
    for expected in (*blocks("text"), "The check failed", "No changes.", "Passed", ".lambda-url.", "Deleted the stack"):
        assert expected in done.stdout
    assert "/site/" in (project / ".gitignore").read_text(encoding="utf-8")
    assert "Jewellery data catalog" in (project / "site" / "index.html").read_text(encoding="utf-8")
    assert bucket.keys() == set()
