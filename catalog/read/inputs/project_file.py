"""A project's dbt_project.yml, which says where its files are."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from catalog.support.errors import CatalogError

PROJECT_FILE = "dbt_project.yml"
_PROPERTY_FOLDERS = {
    "model-paths": "models", "seed-paths": "seeds", "snapshot-paths": "snapshots", "test-paths": "tests",
    "macro-paths": "macros", "analysis-paths": "analyses", "function-paths": "functions",
}  # fmt: skip
_ENV_VAR = re.compile(r"""\{\{-?\s*env_var\(\s*["']([^"']+)["']\s*(?:,\s*["']([^"']*)["']\s*)?\)\s*-?\}\}""")


class ProjectFile:
    """Reads the file. One that is missing or broken gives dbt's defaults, unless it is `checked`."""

    def __init__(self, project: Path) -> None:
        import yaml

        self.path = project / PROJECT_FILE
        self.fault = ""
        """Why it could not be read, to follow its name."""
        self.options: dict[str, Any] = {}
        try:
            content = yaml.safe_load(self.path.read_bytes())
            self.options = content if isinstance(content, dict) else {}
        except OSError as error:
            self.fault = f"cannot be read ({error.strerror})"
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            self.fault = "is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")

    def checked(self, advice: str) -> Self:
        """Refuses a file that could not be read."""
        if self.fault:
            raise CatalogError(f"{self.path} {self.fault}. {advice}")
        return self

    @property
    def property_folders(self) -> list[Path]:
        """The folders in which dbt looks for code, and for the YAML that describes it."""
        return self.folders(_PROPERTY_FOLDERS)

    @property
    def packages_folder(self) -> Path:
        return self.folders({"packages-install-path": "dbt_packages"})[0]

    def folders(self, defaults: Mapping[str, str]) -> list[Path]:
        """Gives the folders that some options name, each option with its default. Other Jinja than `env_var` stays."""
        values = (self.options.get(option) or default for option, default in defaults.items())
        names = (str(name) for value in values for name in (value if isinstance(value, list) else [value]))
        return [self.path.parent / _ENV_VAR.sub(_value_of, name) for name in names]

    def variables(self, package: str) -> dict[str, object]:
        """Gives the `vars` that hold for a package's models."""
        found = self.options["vars"] if isinstance(self.options.get("vars"), dict) else {}
        return found | (found[package] if isinstance(found.get(package), dict) else {})


def _value_of(call: re.Match[str]) -> str:
    return os.environ.get(call[1], call[0] if call[2] is None else call[2])
