"""`--generate`: the user's own dbt writes a fresh manifest and catalog to a scratch folder.

In the project's target folder, `dbt docs generate` would overwrite the results of the last real run.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from catalog.read.inputs.folders import (
    Artifacts,
    dbt_variable,
    in_folder,
    project_around,
    results_in,
    target_folder,
)
from catalog.read.inputs.project_file import PROJECT_FILE
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

# dbt 1 looks up its latest release on PyPI when asked for its version. A proxy with no host stops it from connecting.
_OFFLINE = {"https_proxy": "http://", "no_proxy": "", "NO_PROXY": ""}
_PATH_OPTIONS = ("profiles-dir", "state", "defer-state")
_STDERR = 2


@dataclass(frozen=True)
class DbtCall:
    """How to run the user's dbt for a project."""

    program: str
    project: Path
    folder: Path | None
    """Where the user runs dbt: it looks there for profiles.yml, and for a database file that a profile names."""
    arguments: tuple[str, ...]
    """The user's, without the project's and the target's folders."""


def dbt_call(start: Path, arguments: tuple[str, ...]) -> DbtCall:
    project, _ = folders_for(start, arguments)
    _, rest = _take("--target-path", _take("--project-dir", list(arguments))[1])
    folder = None if _named_project(start, arguments) else project
    return DbtCall(_find_dbt(), project, folder, tuple(_with_full_paths(rest)))


def generate(start: Path, arguments: tuple[str, ...], scratch: Path, reporter: Reporter) -> Artifacts:
    """Runs dbt to make a manifest and a catalog.

    `start` is the input, and `arguments` are for dbt. Paths in them are from the current folder, as for dbt.
    """
    project, target = folders_for(start, arguments)
    dbt = dbt_call(start, arguments)
    command = ["compile", "--write-catalog"] if _major_version(dbt.program) >= 2 else ["docs", "generate"]
    shown = f"`dbt {' '.join(command)}`"
    _reuse_parsing(target, scratch)
    reporter.progress(f"Running {shown}")
    code = subprocess.run(
        [dbt.program, *command, "--project-dir", project, "--target-path", scratch, *dbt.arguments],
        cwd=dbt.folder,
        stdout=_STDERR,
        check=False,
    ).returncode
    if code or not (scratch / "manifest.json").exists():
        outcome = f"failed with exit code {code}" if code else "wrote no manifest.json"
        raise CatalogError(
            f"{shown} {outcome} in {project}. Fix what dbt reports above, "
            "or leave out --generate to use the artifacts that are already there."
        )
    made = in_folder(scratch)
    own_results = next(iter(made.results), None)
    return replace(made, results=results_in(target), generate_results=own_results, project=project, origin=shown)


def _named_project(start: Path, arguments: tuple[str, ...]) -> str:
    return _take("--project-dir", list(arguments))[0] or (dbt_variable("PROJECT_DIR") if start == Path() else "")


def folders_for(start: Path, arguments: tuple[str, ...]) -> tuple[Path, Path]:
    """Gives the project that dbt is to run in, and its target folder, which need not exist yet."""
    start = Path(_named_project(start, arguments) or start)
    named_target, _ = _take("--target-path", list(arguments))
    folder = (start.parent if start.is_file() or start.name == "manifest.json" else start).resolve()
    project = project_around(folder)
    if project is None or not (folder.is_dir() or folder == target_folder(project)):
        raise CatalogError(
            f"Running dbt needs a dbt project, and {folder} has no {PROJECT_FILE}. "
            "Run it in the project, or name the project as the input."
        )
    if named_target:
        return project, project / named_target
    return project, folder if folder != project and (folder / "manifest.json").exists() else target_folder(project)


def _with_full_paths(arguments: list[str]) -> list[str]:
    for name in _PATH_OPTIONS:
        path, arguments = _take(f"--{name}", arguments)
        if path := path or dbt_variable(name.upper().replace("-", "_")):
            arguments += [f"--{name}", str(Path(path).absolute())]
    return arguments


def _take(option: str, arguments: list[str]) -> tuple[str, list[str]]:
    """The option's last value, and the other arguments."""
    value, rest = "", []
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, attached = argument.partition("=")
        if name != option:
            rest.append(argument)
        elif not (value := attached if equals else next(remaining, "")):
            raise CatalogError(f"dbt's {option} has no value. Give it a folder, or leave it out.")
    return value, rest


def _find_dbt() -> str:
    dbt = shutil.which("dbt") or shutil.which("dbt", path=Path(sys.executable).parent)
    if dbt is None:
        raise CatalogError(
            "This runs dbt, and there is no `dbt` on PATH. Activate the environment that has it. "
            "Only --generate and `collect profiles` need dbt."
        )
    return str(Path(dbt).absolute())


@cache
def _major_version(dbt: str) -> int:
    """Asks dbt for its version. Its own comes first in the answer, before the latest release's and the adapters'."""
    try:
        answer = subprocess.run(
            [dbt, "--version"],
            env=os.environ | _OFFLINE,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise CatalogError(f"{dbt} cannot be run ({error.strerror}). Install dbt again.") from None
    version = re.search(r"(\d+)\.\d+\.\d", answer.stdout)
    return int(version[1]) if version else 1


def _reuse_parsing(target: Path, scratch: Path) -> None:
    """Copies dbt's last parse, which speeds a large project up. dbt checks it for changes itself."""
    with suppress(OSError):
        shutil.copy(target / "partial_parse.msgpack", scratch)
