"""What one command works with."""

from dataclasses import dataclass, field
from pathlib import Path

from catalog.settings import Settings
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter


@dataclass(frozen=True)
class Run:
    settings: Settings = field(default_factory=Settings)
    """The configuration, with the flags applied over it."""
    reporter: Reporter = field(default_factory=Reporter)
    cache: Cache = field(default_factory=Cache)
    config_file: Path | None = None
    """The mkdocs.yml that the settings came from."""
    site_name: str = ""
    site_url: str = ""
    generate: tuple[str, ...] | None = None
    """The arguments for `dbt docs generate`, if it is to run first."""
