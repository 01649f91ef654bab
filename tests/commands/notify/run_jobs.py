"""Runs narrow dbt jobs on the demo in the current folder, and keeps each one's results in a folder of its name.

It is a process of its own because dbt takes over logging. Importing dbt and parsing once saves most of the time.
"""

import json
import shutil
import sys
from pathlib import Path

from dbt.cli.main import dbtRunner

COMMANDS = {
    "run_results.json": ["test", "--select", sys.argv[1]],
    "sources.json": ["source", "freshness", "--select", "source:gateway"],
}
JOBS = {"healthy": ["sources.json"], "broken": COMMANDS, "repaired": COMMANDS}

dbt = dbtRunner(manifest=dbtRunner().invoke(["parse", "--no-write-json"]).result)
for job, artifacts in JOBS.items():
    is_broken = job == "broken"
    variables = json.dumps({"break_test": is_broken, "late_source": is_broken})
    Path(job).mkdir()
    for artifact in artifacts:
        outcome = dbt.invoke([*COMMANDS[artifact], "--vars", variables, "--target-path", "scratch"])
        assert outcome.success != is_broken, outcome
        shutil.copy(Path("scratch", artifact), job)
