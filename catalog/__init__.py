"""A data catalog from dbt's artifacts. `catalog.load()` gives it to Python programs."""

from typing import TYPE_CHECKING

from catalog.support.errors import CatalogError

if TYPE_CHECKING:
    from catalog.api import LoadedCatalog, load

__all__ = ["CatalogError", "LoadedCatalog", "load"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command starts quickly.
    if name in __all__:
        from catalog import api

        return getattr(api, name)
    raise AttributeError(f"module 'catalog' has no attribute {name!r}")
