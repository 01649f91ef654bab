"""A page that crashes is replaced by a stand-in, with a warning, and the build goes on."""

from catalog.render.output import Page
from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen

FATAL = (CatalogError, OSError, MemoryError)
"""These errors stop the build, as the next page would fail too."""
WARNING = "is only a stand-in"


class StandIn(Frozen, frozen=True):
    warning: str


def stand_in(path: str, title: str, error: Exception) -> Page:
    """Makes the page that stands in for one that crashed.

    It keeps the address, so that no link breaks. The error's text is not published, as it may quote anything.
    """
    warning = f"The page of {title} ({path}) {WARNING}, because of {error!r:.200}. Please report this fault."
    return Page(path, title, "stand_in", StandIn(warning))
