"""The file that `catalog inventory` writes. Every later release must open every earlier version."""

from pathlib import Path
from typing import Literal

import msgspec

from catalog.model.inventory import Inventory
from catalog.support.errors import CatalogError
from catalog.support.files import write_whole
from catalog.support.frozen import Frozen
from catalog.support.limits import MAX_INVENTORY_BYTES

VERSION = 1
_REMAKE = "Make one with `catalog inventory --out FILE`."


class _Header(Frozen, frozen=True):
    format: Literal["catalog-inventory"]
    version: int


class _File(_Header, frozen=True):
    inventory: Inventory


def write_inventory(inventory: Inventory, path: Path) -> None:
    """Writes an inventory. The previous file stays whole until the new one is."""
    content = msgspec.json.format(msgspec.json.encode(_File("catalog-inventory", VERSION, inventory)), indent=1)
    try:
        write_whole(path, content + b"\n")
    except OSError as error:
        raise CatalogError(
            f"Could not write {path}: {error.strerror}. Give --out a file that you can write."
        ) from error


def read_inventory(path: Path) -> Inventory:
    try:
        if path.stat().st_size > MAX_INVENTORY_BYTES:
            raise CatalogError(f"{path} is over 1 GB. Take a smaller inventory, with `--schema`.")
        text = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).version
        if version > VERSION:
            raise CatalogError(f"{path} is an inventory of version {version}, from a later release. Upgrade catalog.")
        return msgspec.json.decode(text, type=_File).inventory
    except OSError as error:
        raise CatalogError(f"Could not read the inventory {path}: {error.strerror}. {_REMAKE}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CatalogError(f"{path} is damaged, or is not an inventory in UTF-8: {error}. {_REMAKE}") from error
