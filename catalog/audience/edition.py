"""The catalog as one audience gets it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from catalog.model.addresses import HOME
from catalog.model.catalog import PublishedCatalog
from catalog.settings import Settings
from catalog.support.secrets import Secrets


@dataclass(frozen=True, eq=False)
class Edition:
    catalog: PublishedCatalog
    settings: Settings
    """With the audience's own options applied."""
    title: str
    url: str = ""
    """Where it is published, with a final slash. Empty when unknown."""
    home: str = HOME
    audience: str = ""
    images: Mapping[str, bytes] = field(default_factory=dict)
    """The files that descriptions show, by their path in the site."""
    mask: Callable[[str], str] = str
    """Takes the names of hidden nodes out of hand-written text."""
    secrets: Secrets = field(default_factory=lambda: Secrets({}))
    """The values of the build's credential variables, to mask in all that is not made from the catalog."""
