"""The file that `catalog inventory` writes. Every later release must open every earlier version."""

from errno import ENOENT
from pathlib import Path
from typing import Literal

import msgspec

from catalog.model.inventory import Inventory
from catalog.support.aws import is_s3_url
from catalog.support.errors import CatalogError
from catalog.support.files import local_path, write_whole
from catalog.support.frozen import Frozen
from catalog.support.limits import MAX_INVENTORY_BYTES
from catalog.support.place import open_place

VERSION = 1
_REMAKE = "Make one with `catalog inventory --out FILE`."


class _Header(Frozen, frozen=True):
    format: Literal["catalog-inventory"]
    version: int


class _File(_Header, frozen=True):
    inventory: Inventory


class MissingInventoryError(CatalogError):
    pass


def encode_inventory(inventory: Inventory) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_File("catalog-inventory", VERSION, inventory)), indent=1) + b"\n"


def write_inventory(inventory: Inventory, path: Path) -> None:
    """Writes an inventory. The previous file stays whole until the new one is."""
    try:
        write_whole(path, encode_inventory(inventory))
    except OSError as error:
        raise CatalogError(
            f"Could not write {path}: {error.strerror}. Give --out a file that you can write."
        ) from error


def read_inventory(address: Path | str) -> Inventory:
    """Reads a file, or an s3:// address."""
    path = address if is_s3_url(str(address)) else local_path(str(address))
    try:
        text = _content(str(path)).decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).version
        if version > VERSION:
            raise CatalogError(f"{path} is an inventory of version {version}, from a later release. Upgrade catalog.")
        return msgspec.json.decode(text, type=_File).inventory
    except OSError as error:
        error_type = MissingInventoryError if isinstance(error, FileNotFoundError) else CatalogError
        raise error_type(f"Could not read the inventory {path}: {error.strerror}. {_REMAKE}") from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CatalogError(f"{path} is damaged, or is not an inventory in UTF-8: {error}. {_REMAKE}") from error


def _content(address: str) -> bytes:
    too_large = CatalogError(f"{address} is over 1 GB. Take a smaller inventory, with `--schema`.")
    if not is_s3_url(address):
        if Path(address).stat().st_size > MAX_INVENTORY_BYTES:
            raise too_large
        return Path(address).read_bytes()
    folder, _, name = address.rpartition("/")
    place = open_place(folder)
    if place.files().get(name, 0) > MAX_INVENTORY_BYTES:
        raise too_large
    if (content := place.read(name)) is None:
        raise FileNotFoundError(ENOENT, "No such file")
    return content
