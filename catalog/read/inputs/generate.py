"""`--generate`: the user's own dbt writes a fresh manifest and catalog to a scratch folder.

In the project's target folder, `dbt docs generate` would overwrite the results of the last real run.
"""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from catalog.read.dbt.compiled_sql import add_compiled_sql
from catalog.read.dbt.files import CATALOG, MANIFEST
from catalog.read.dbt.outline import outline
from catalog.read.inputs import kept
from catalog.read.inputs.changes import work_after
from catalog.read.inputs.folders import Artifacts, in_folder
from catalog.read.inputs.project_view import PACKAGE_LISTS
from catalog.read.inputs.user_dbt import Dbt
from catalog.read.inputs.without_hooks import without_hooks
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_ADVICE = "Fix what dbt reports above, or leave out --generate to use the artifacts that are already there."


def generate(dbt: Dbt, target: str, scratch: Path, reporter: Reporter) -> Artifacts:
    """Runs dbt to make a manifest and a catalog, and keeps a copy. `target` is the one that dbt is told to use."""
    is_dbt_2 = dbt.major_version >= 2
    command = ("compile", "--write-catalog") if is_dbt_2 else ("docs", "generate")
    made = scratch / "target"
    made.mkdir()
    reporter.progress(f"Running `dbt {' '.join(command)}`")
    if is_dbt_2 and any((dbt.project / name).is_file() for name in PACKAGE_LISTS):
        # dbt 2 installs missing packages as it starts. They have to be there before their hooks can be found.
        _check(dbt.run("parse", "--target-path", scratch / "parsed"), ("parse",), dbt)
    reading_dbt = without_hooks(dbt, scratch / "project")
    # dbt checks an earlier parse for changes itself. Its own is of no use once the hooks are taken out.
    with suppress(OSError):
        parsed_in = dbt.target_folder if reading_dbt is dbt else kept.folder_for(dbt.target_folder, target)
        shutil.copy(parsed_in / kept.PARSE, made)
    _check(reading_dbt.run(*command, "--target-path", made), command, dbt)
    if not (made / "manifest.json").exists():
        raise CatalogError(f"`dbt {' '.join(command)}` wrote no manifest.json in {dbt.project}. {_ADVICE}")
    # dbt 1 fails when it cannot read the warehouse. dbt 2 succeeds, and only lists the errors in catalog.json.
    if is_dbt_2 and (catalog := outline(made / CATALOG)).errors and not catalog.ids:
        raise CatalogError(f"`dbt {' '.join(command)}` could read no table from the warehouse. {_ADVICE}")
    kept.keep(made, dbt.target_folder, target, reporter)
    generated = replace(in_folder(made), project=dbt.project, origin=f"`dbt {' '.join(command)}`")
    return kept.with_own_results(generated, target, in_folder(dbt.target_folder), reporter)


def catch_up(dbt: Dbt, target: str, changed: Iterable[Path], scratch: Path, reporter: Reporter) -> Artifacts | None:
    """Brings what was last generated up to date with no query to the warehouse. None if the changes need more."""
    last = in_folder(folder := kept.folder_for(dbt.target_folder, target))
    work = work_after(changed, dbt.project, dbt.target_folder)
    if work == "generate" or not (last.catalog and last.manifest.exists()):
        return None
    if work == "parse":
        (made := scratch / "reparsed").mkdir()
        reporter.progress("Running `dbt parse`")
        with suppress(OSError):
            shutil.copy(folder / kept.PARSE, made)
        _check(without_hooks(dbt, scratch / "view").run("parse", "--target-path", made), ("parse",), dbt)
        if not add_compiled_sql(made / MANIFEST, last.manifest):
            return None
        shutil.copy(last.catalog, made)
        kept.keep(made, dbt.target_folder, target, reporter)
        last = replace(in_folder(made), origin="`dbt parse`")
    return kept.with_own_results(replace(last, project=dbt.project), target, in_folder(dbt.target_folder), reporter)


def _check(exit_code: int, command: tuple[str, ...], dbt: Dbt) -> None:
    if exit_code:
        raise CatalogError(f"`dbt {' '.join(command)}` failed with exit code {exit_code} in {dbt.project}. {_ADVICE}")
