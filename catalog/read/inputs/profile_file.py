"""A project's targets, as far as profiles.yml can be read without dbt. Its Jinja is not filled in."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from catalog.read.inputs.folders import dbt_variable
from catalog.read.inputs.project_file import ProjectFile
from catalog.support.files import local_path


class Profile(NamedTuple):
    targets: dict[str, dict[str, Any]]
    """Each target's options, by its name."""
    default_target: str = ""


def read_profile(project: Path, working_folder: Path, *, profiles_dir: str = "", name: str = "") -> Profile:
    """Looks where dbt would, if run in `working_folder` with these options. A profile that it cannot read is empty."""
    import yaml

    chosen = profiles_dir or dbt_variable("PROFILES_DIR")
    folders = [Path(chosen)] if chosen else [working_folder, local_path("~/.dbt")]
    files = (folder / "profiles.yml" for folder in folders)
    with suppress(StopIteration, OSError, yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError):
        profiles = yaml.safe_load(next(filter(Path.is_file, files)).read_bytes())
        profile = profiles[name or dbt_variable("PROFILE") or ProjectFile(project).options["profile"]]
        targets = {str(target): dict(options or {}) for target, options in profile["outputs"].items()}
        return Profile(targets, str(profile.get("target", "default")))
    return Profile({})
