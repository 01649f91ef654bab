"""What people wait for: the preview, the nightly update and a first build. With a cold build and its memory."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.report import JUDGED, Row, at_most, size, table, verdict
from benchmarks.sections.targets import COLD, MEMORY
from benchmarks.serving import describe_in_demo, serve_and_edit
from benchmarks.tools import build, build_as_installed, emptied, install, run_colibri, update
from benchmarks.trial import Trial

_EDITED_PAGE, _FIRST_PAGE = 0.2, 0.3
_DESCRIBED_PAGE = 1.2
_UPDATE = {1_000: 0.3, 10_000: 0.2}
_COLD_LIMIT = {1_000: 0.43, 10_000: 0.29}
"""New features may not make a cold build slower than this. `COLD` has the goal."""
_FIRST_BUILD = 1.1
_RUNS = 3


def wait_tables(trials: Sequence[Trial], real: Sequence[Trial], scratch: Path) -> Iterator[str]:
    """The slowest rows come last, and each is shown as it comes, since together they take minutes."""
    rows: list[Row] = []
    try:
        for row in _rows(trials, real, scratch):
            print(" | ".join(row), file=sys.stderr, flush=True)
            rows.append(row)
    finally:
        yield table("Waits", ("Wait", "Project", "Times", *JUDGED), rows)


def _rows(trials: Sequence[Trial], real: Sequence[Trial], scratch: Path) -> Iterator[Row]:
    parse, page, opened_warehouse = describe_in_demo(scratch / "demo", _RUNS)
    wait = "`serve --generate`: from an edited description to its page"
    yield f"{wait} ÷ `dbt parse`", "The demo", *_share(page, parse, _DESCRIBED_PAGE)
    queried = "yes" if opened_warehouse else "no"
    yield "The same edits opened the warehouse", "The demo", "", queried, "no", verdict(not opened_warehouse)
    if real:
        largest = max(real, key=lambda trial: trial.models)
        yield _after_an_install(largest.artifacts, f"{largest.artifacts.name}, {largest.name}", scratch)
    else:
        yield _after_an_install(scratch / "demo", "The demo", scratch)
    for trial in trials:
        yield from _at_one_size(trial)


def _after_an_install(artifacts: Path, name: str, scratch: Path) -> Row:
    installed, rounds = install(scratch / "installed"), []
    for _ in range(2 * _RUNS + 1):
        fresh = shutil.copytree(installed, emptied(scratch / "fresh"))
        rounds.append([build_as_installed(fresh, artifacts, emptied(scratch / "built")).seconds for _ in range(2)])
    first, second = map(median, zip(*rounds, strict=True))
    return "The first build after an install ÷ the second", name, *_share(first, second, _FIRST_BUILD)


def _at_one_size(trial: Trial) -> Iterator[Row]:
    """The commands take turns, so that a slow spell of the machine falls on all."""
    artifacts, edited, scratch = trial.artifacts, trial.twin, trial.folder / "waits"
    laptop, runner, store = scratch / "laptop", scratch / "runner", scratch / "store"
    rounds, build_rss, update_rss = [], 0, 0
    for _ in range(min(trial.runs, _RUNS)):
        cold_build = build(artifacts, emptied(laptop))
        if not store.exists():
            update(artifacts, laptop, store)
        served = serve_and_edit(artifacts, edited, laptop)
        emptied(laptop)
        tonight = update(edited, emptied(runner), shutil.copytree(store, emptied(scratch / "tonight")))
        theirs = run_colibri(artifacts, emptied(runner))
        rounds.append((cold_build.seconds, *served, tonight.seconds, theirs.seconds))
        build_rss, update_rss = max(build_rss, cold_build.rss), max(update_rss, tonight.rss)
    emptied(scratch)
    cold, first_page, edited_page, updated, colibri = map(median, zip(*rounds, strict=True))
    name, models = trial.name, trial.models
    # On a small project, starting Python is most of every wait, so it has no targets.
    edit_limit, first_limit = (_EDITED_PAGE, _FIRST_PAGE) if models >= min(COLD) else (None, None)
    yield "`serve`: from new artifacts to the edited page ÷ a cold build", name, *_share(edited_page, cold, edit_limit)
    yield "`serve`: the first page, with a warm cache ÷ a cold build", name, *_share(first_page, cold, first_limit)
    yield "`update` on a fresh runner, after ten edits ÷ colibri", name, *_share(updated, colibri, _UPDATE.get(models))
    yield "A cold build ÷ colibri", name, *_share(cold, colibri, _COLD_LIMIT.get(models))
    yield "The same, against the goal", name, *_share(cold, colibri, COLD.get(models))
    yield "Peak RSS of a cold build", name, "", *at_most(build_rss, MEMORY.get(models), size)
    yield "Peak RSS of that `update`", name, "", *at_most(update_rss, None, size)


def _share(seconds: float, of: float, limit: float | None) -> Row:
    return f"{seconds:.2f} s ÷ {of:.2f} s", *at_most(seconds / of, limit, "{:.3f}×".format)
