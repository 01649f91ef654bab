"""Times comparing the data against dbt's build of the same tables: `python -m benchmarks.review.speed`.

It runs the real command, on DuckDB, for an edit that reaches four tables. Both times include the starts of dbt.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb

from benchmarks.review import orders
from benchmarks.review.builder import write_files
from catalog.commands import review
from catalog.commands.review.dbt_output import ScreenedDbt
from catalog.commands.review.outcome import Request
from catalog.settings import Settings
from catalog.settings.setup import Setup

_TARGET = 1.5


def measure(rows: int, folder: Path) -> dict[str, dict[str, float]]:
    """Gives the seconds of `build` and of `compare`, by the clock and of CPU."""
    project, database = folder / "shop", folder / "shop.duckdb"
    with duckdb.connect(database) as connection:
        connection.execute(orders.raw_data(rows))
    outputs = {name: {"type": "duckdb", "path": str(database), "schema": name} for name in ("prod", "ci")}
    write_files(orders.files(outputs, {"": ""}), project)
    for command in (["run"], ["docs", "generate"]):
        subprocess.run([Path(sys.executable).with_name("dbt"), "--quiet", *command], cwd=project, check=True)
    shutil.copytree(project / "target", folder / "production")
    write_files(orders.files(outputs, {"": "formula"}), project)
    seconds: dict[str, dict[str, float]] = {"clock": defaultdict(float), "CPU": defaultdict(float)}

    def timed(function: Callable[..., Any], name: Callable[..., str]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            clock, cpu = time.perf_counter(), _cpu()
            result = function(*arguments)
            seconds["clock"][name(*arguments)] += time.perf_counter() - clock
            seconds["CPU"][name(*arguments)] += _cpu() - cpu
            return result

        return run

    with (
        patch.object(ScreenedDbt, "run", timed(ScreenedDbt.run, lambda _, command, *rest: str(command))),
        patch.object(review, "compare_data", timed(vars(review)["compare_data"], lambda *_: "compare")),
    ):
        outcome = review.review(Setup(Settings(), dbt_target="ci"), Request(str(project), str(folder / "production")))
    if sorted(table.status for table in outcome.data) != ["differs", "differs", "differs", "same"]:
        raise RuntimeError(f"The review is wrong: {outcome.data}")
    return seconds


def _cpu() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[4_000, 500_000])
    os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"
    lines, worst = ["| Orders | Seconds | dbt's build | Comparing | Ratio |", "|--:|---|--:|--:|--:|"], 0.0
    for rows in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as folder:
            for kind, own in measure(rows, Path(folder)).items():
                worst = max(worst, ratio := own["compare"] / own["build"])
                lines.append(f"| {rows:,} | {kind} | {own['build']:.1f} | {own['compare']:.1f} | {ratio:.2f} |")
    print(*lines, f"The target is a ratio of at most {_TARGET}.", sep="\n")
    return int(worst > _TARGET)


if __name__ == "__main__":
    sys.exit(main())
