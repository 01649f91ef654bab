"""Finds and starts the user's own dbt. Every dbt process starts here, so each gets the same target and arguments."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO

from catalog.read.inputs.folders import dbt_variable, project_around, target_folder
from catalog.read.inputs.profile_file import Profile, read_profile
from catalog.read.inputs.project_file import PROJECT_FILE, ProjectFile
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError

# dbt 2 looks for a newer release at the start of every command.
_NO_UPDATE_CHECK = {"DBT_DISABLE_VERSION_CHECK": "1"}
# dbt 1 looks up its latest release on PyPI when asked for its version. A proxy with no host stops it from connecting.
_OFFLINE = {"https_proxy": "http://", "no_proxy": "", "NO_PROXY": ""}
_PATH_OPTIONS = ("profiles-dir", "state", "defer-state")
_STDERR = 2
PACKAGES = "dbt_packages"


@dataclass(frozen=True)
class Dbt:
    """The user's dbt, set up for one project."""

    program: str
    project: Path
    target_folder: Path
    """Where the user's own runs write their artifacts. It need not exist."""
    named_packages: str
    """The folder of installed packages, if dbt 2's option or variable names it."""
    working_folder: Path | None
    """Where the user runs dbt: it looks there for profiles.yml, and for a database file that a profile names."""
    arguments: tuple[str, ...]
    """The user's arguments and `--target`, without those that name the three folders above."""

    @property
    def major_version(self) -> int:
        return _major_version(self.program)

    @property
    def packages_folder(self) -> Path:
        if self.named_packages and self.major_version >= 2:
            return self.project / self.named_packages
        return ProjectFile(self.project).packages_folder

    @property
    def profile_arguments(self) -> tuple[str, ...]:
        """The arguments that choose the connection. Every dbt command accepts these."""
        options = (("--profiles-dir",), ("--profile",), ("--target", "-t"), ("--vars",))
        values = ((spellings[0], _take(self.arguments, *spellings)[0]) for spellings in options)
        return tuple(word for name, value in values if value for word in (name, value))

    def read_profile(self) -> Profile:
        folder, name = (_take(self.arguments, option)[0] for option in ("--profiles-dir", "--profile"))
        return read_profile(self.project, self.working_folder or Path(), profiles_dir=folder, name=name)

    def for_scratch_project(self, project: Path) -> "Dbt":
        """Gives the same dbt and profile for a project of our own making, which loads none of the user's packages."""
        return replace(self, project=project, named_packages=self.named_packages and PACKAGES)

    def in_empty_project(self, folder: Path, name: str) -> "Dbt":
        """Writes a dbt_project.yml that has only the user's profile and flags, and gives the dbt for that project."""
        import yaml

        own = ProjectFile(self.project).checked("Fix it first.").options
        shared = {key: own[key] for key in ("profile", "flags", "dbt-cloud") if own.get(key)}
        project = {"name": name, "version": "1.0.0", "config-version": 2, **shared}
        (folder / PROJECT_FILE).write_text(yaml.safe_dump(project), encoding="utf-8")
        return self.for_scratch_project(folder)

    def run(self, *command: str | Path) -> int:
        """Runs a command, such as `"parse", "--target-path", folder`, and gives its exit code.

        dbt's output goes to stderr. Without a `--target-path`, dbt overwrites the user's own artifacts.
        """
        with self.start(command, output=_STDERR) as process:
            return process.wait()

    @contextmanager
    def start(
        self,
        command: Sequence[str | Path],
        *,
        output: int | IO[str] = subprocess.PIPE,
        overrides: Sequence[str | Path] = (),
        environment: Mapping[str, str] = os.environ,
    ) -> Iterator["subprocess.Popen[str]"]:
        """Starts a command. `overrides` are options that follow the user's arguments, and so win over them."""
        is_named = self.named_packages and self.major_version >= 2
        packages = ("--packages-install-path", self.named_packages) if is_named else ()
        with subprocess.Popen(
            [self.program, *command, "--project-dir", self.project, *packages, *self.arguments, *overrides],
            cwd=self.working_folder,
            env={**environment, **_NO_UPDATE_CHECK},
            stdout=output,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                yield process
            except BaseException:
                # Queries cost money, so none may go on after our own command has ended.
                process.terminate()
                raise


def dbt_for(start: Path, setup: Setup) -> Dbt:
    """Sets dbt up for an input, which is a project, its target folder or the manifest in that."""
    project, target = folders_for(start, setup)
    arguments = _take(setup.dbt_arguments, "--project-dir", "--target-path")[1]
    packages, arguments = _take(arguments, "--packages-install-path")
    packages = packages or dbt_variable("PACKAGES_INSTALL_PATH")
    if (name := setup.dbt_target or setup.project_targets.get(project)) and not _take(arguments, "--target", "-t")[0]:
        arguments += ["--target", name]
    working_folder = None if _named_project(start, setup) else project
    return Dbt(_find_dbt(), project, target, packages, working_folder, tuple(_with_full_paths(arguments)))


def named_target(setup: Setup) -> str:
    """Gives the target that dbt is told to use. It is empty if dbt will use the profile's default."""
    return _take(setup.dbt_arguments, "--target", "-t")[0] or setup.dbt_target or dbt_variable("TARGET")


def folders_for(start: Path, setup: Setup) -> tuple[Path, Path]:
    """Gives the project that dbt is to run in, and its target folder, which need not exist yet."""
    start = Path(_named_project(start, setup) or start)
    named_folder, _ = _take(setup.dbt_arguments, "--target-path")
    folder = (start.parent if start.is_file() or start.name == "manifest.json" else start).resolve()
    project = project_around(folder)
    if project is None or not (folder.is_dir() or folder == target_folder(project)):
        raise CatalogError(
            f"Running dbt needs a dbt project, and {folder} has no {PROJECT_FILE}. "
            "Run it in the project, or name the project as the input."
        )
    if named_folder:
        return project, project / named_folder
    return project, folder if folder != project and (folder / "manifest.json").exists() else target_folder(project)


def _named_project(start: Path, setup: Setup) -> str:
    return _take(setup.dbt_arguments, "--project-dir")[0] or (dbt_variable("PROJECT_DIR") if start == Path() else "")


def _with_full_paths(arguments: list[str]) -> list[str]:
    """Makes paths absolute, as they were typed in the current folder and dbt may start in another."""
    for name in _PATH_OPTIONS:
        path, arguments = _take(arguments, f"--{name}")
        if path := path or dbt_variable(name.upper().replace("-", "_")):
            arguments += [f"--{name}", str(Path(path).absolute())]
    return arguments


def _take(arguments: Sequence[str], *spellings: str) -> tuple[str, list[str]]:
    """Gives an option's last value, and the other arguments."""
    value, rest = "", []
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, attached = argument.partition("=")
        if name not in spellings:
            rest.append(argument)
        elif not (value := attached if equals else next(remaining, "")):
            raise CatalogError(f"dbt's {name} has no value. Give it one, or leave it out.")
    return value, rest


def _find_dbt() -> str:
    dbt = shutil.which("dbt") or shutil.which("dbt", path=Path(sys.executable).parent)
    if dbt is None:
        raise CatalogError("This runs dbt, and there is no `dbt` on PATH. Activate the environment that has it.")
    return str(Path(dbt).absolute())


@cache
def _major_version(dbt: str) -> int:
    """Asks dbt for its version. Its own comes first in the answer, before the latest release's and the adapters'."""
    try:
        answer = subprocess.run(
            [dbt, "--version"],
            env=os.environ | _OFFLINE | _NO_UPDATE_CHECK,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise CatalogError(f"{dbt} cannot be run ({error.strerror}). Install dbt again.") from None
    version = re.search(r"(\d+)\.\d+\.\d", answer.stdout)
    return int(version[1]) if version else 1
