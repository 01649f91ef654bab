"""The store: one folder or s3:// address that holds the history, the baseline, the collected files and a cache."""

from catalog.settings import Settings
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace

HISTORY, ARTIFACTS, COLLECTED, CACHE = FOLDERS = ("history", "artifacts", "collected", "cache")
INVENTORY = "inventory.json"
"""Its name among the collected files."""


def in_store(store: str, folder: str) -> str:
    """Gives the address of one of the store's folders. Empty if there is no store."""
    return store and f"{store.rstrip('/')}/{folder}"


def stored_inventory(store: str) -> str:
    return in_store(store, f"{COLLECTED}/{INVENTORY}")


def with_store(settings: Settings, store: str | None = None) -> Settings:
    """Makes the store the default for `history`, `collected` and `inventory`. `store` replaces the configured one."""
    store = (settings.store if store is None else store).strip()
    collected = settings.collected
    # What `update` collects is always read, beside any other places.
    if store and (not collected or settings.collect.kinds):
        collected = tuple(dict.fromkeys([in_store(store, COLLECTED), *collected]))
    if store and settings.collect.inventory:
        if settings.inventory:
            raise CatalogError(
                "`inventory` names a file, and `collect` also asks for an inventory. "
                "Remove `inventory` from mkdocs.yml to use the one that `catalog update` takes."
            )
        settings = replace(settings, inventory=stored_inventory(store))
    return replace(settings, store=store, history=settings.history or in_store(store, HISTORY), collected=collected)


def collecting_place(settings: Settings, out: str | None = None) -> str:
    """Gives the address that a collector writes to: `out`, or else the store's folder for it."""
    if out is not None:
        return out
    if not settings.store:
        raise CatalogError("There is nowhere to put what is collected. Set `store` in mkdocs.yml, or pass --out.")
    return in_store(settings.store, COLLECTED)
