"""How dbt's own run went. A job's exit code is that of its last command, so the update has to carry dbt's."""

from collections.abc import Sequence

from catalog.commands.update.artifacts import Input
from catalog.commands.update.steps import DBT, Steps
from catalog.model.catalog import Catalog, Project
from catalog.model.details import SourceDetails
from catalog.model.results import FAILURES
from catalog.support.wording import counted, listed

_NAMED = 3


def report_run(catalog: Catalog, inputs: Sequence[Input], steps: Steps, expect_run: bool | None) -> None:
    """Adds a line for each project. `catalog` has no history yet. A late source or a warning is no failure."""
    lacking = {one.run.origin.project for one in inputs if one.run and one.lacks_results}
    for name, project in catalog.projects.items():
        nodes = [(node.name, node.result) for node in catalog.nodes.values() if node.project == name]
        tests = [(test.name, test.result) for test in catalog.tests.values() if test.project == name]
        results = [(title, result) for title, result in (*nodes, *tests) if result]
        failed = [title for title, result in results if result.status in FAILURES]
        failed += [f"an {hook.phase} hook" for hook in project.failed_hooks]
        note = " No source's freshness was checked." if _lacks_freshness(catalog, project) else ""
        if (name in lacking and expect_run is not False) or (expect_run and not project.invocations):
            steps.add(DBT, "failed", f"{name}: dbt left no results of its latest build.")
        elif failed:
            steps.add(DBT, "failed", f"{name}: {listed(failed, _NAMED)} failed.{note}")
        elif results:
            steps.add(DBT, "ok", f"{name}: {counted(len(results), 'result')}, and no failure.{note}")
        else:
            steps.add(DBT, "skipped", f"{name}: there are no results of a build.")


def _lacks_freshness(catalog: Catalog, project: Project) -> bool:
    """Tells whether sources have freshness rules, and the artifacts hold no check of them."""
    details = (node.details for node in catalog.nodes.values() if node.project == project.name)
    sources = (one for one in details if isinstance(one, SourceDetails))
    has_rules = any(one.warn_after_seconds or one.error_after_seconds for one in sources)
    return has_rules and not any(run.freshness for run in project.invocations)
