"""What one command works with: its settings, its reporter and its cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from catalog.settings import Settings
from catalog.support import frozen
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter


@dataclass(frozen=True)
class Setup:
    settings: Settings = field(default_factory=Settings)
    """The configuration, with the flags applied over it."""
    reporter: Reporter = field(default_factory=Reporter)
    cache: Cache = field(default_factory=Cache)
    config_file: Path | None = None
    """The mkdocs.yml that the settings came from."""
    site_name: str = ""
    site_url: str = ""
    generate: bool = False
    """dbt is to generate the manifest and the catalog first."""
    changed_files: tuple[Path, ...] | None = None
    """For a preview, all that has changed since it last had dbt generate. dbt then does no more than these need."""
    dbt_arguments: tuple[str, ...] = ()
    """What followed `--`, for every dbt command."""
    dbt_target: str = ""
    """The `--target` flag, for every dbt command. The option `health.target` only names a history."""
    project_targets: Mapping[Path, str] = field(default_factory=dict)
    """The target for each project's folder, where several projects were built on targets with different names."""
    connections: Mapping[str, dict[str, str]] = field(default_factory=dict)
    """By project, the warehouse that dbt said it connects to, if this command has already asked."""
    may_run_dbt: bool = True
    """False for a command that promises to run no dbt, not even to ask which warehouse it connects to."""
    regenerated: tuple[str, ...] = ()
    """For a baseline, the inputs that the same command generates. What is kept of those is the new side."""
    replaced_selector: str = ""
    """The configured selector, if a flag took its place. What it excludes stays hidden."""
    has_other_inputs: bool = False
    """The command names its own inputs, in place of those that the configuration was written for."""

    def for_stored(self, inputs: Sequence[str]) -> "Setup":
        """Gives the setup for other artifacts, such as a baseline. No dbt is run on them, and no results are added."""
        regenerated = (self.settings.inputs or (self.settings.project_dir or ".",)) if self.generate else ()
        settings = frozen.replace(self.settings, inputs=tuple(inputs), results=())
        return replace(self, settings=settings, generate=False, regenerated=regenerated)
