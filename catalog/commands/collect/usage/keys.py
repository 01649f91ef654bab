"""The keys for the hashes that recognise a reader or a row from one collection to the next.

Whoever has both a key and usage.json can test a guess against its hashes. So a key that hashes users' names is never
kept beside the file. A key that hashes only the warehouse's own user ids is, so that any machine can go on counting.
"""

import os
import secrets
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from catalog.commands.collect.usage.histories import forget_hashes, newest
from catalog.commands.collect.usage.warehouses import warehouse_of
from catalog.read.usage import StoredHistory, StoredUsage
from catalog.support.errors import CatalogError
from catalog.support.place import Place

KEY_VARIABLE = "CATALOG_USAGE_KEY"
KEY_FILE = "usage.key"
_SHORTEST_KEY = 16


class Key:
    def __init__(self, text: bytes = b"") -> None:
        """Without a text, it is a new random key."""
        self.text = text or secrets.token_hex(32).encode()
        self._keyed = blake2b(key=blake2b(self.text).digest(), digest_size=8)
        self.id = f"{self.hash('the id of the key'):016x}"

    def hash(self, text: str) -> int:
        keyed = self._keyed.copy()
        keyed.update(text.encode(errors="replace"))
        return int.from_bytes(keyed.digest())


class Keys:
    """Finds the keys of one usage.json.

    The key in the environment serves for both names and ids, unless ids are already hashed with the store's key.
    Postgres's counters can be compared only under one key, so changing it would lose queries.
    """

    def __init__(self, place: Place, stored: StoredUsage) -> None:
        self._place, self._stored = place, stored
        self._given = os.environ.get(KEY_VARIABLE, "").strip().encode()
        if 0 < len(self._given) < _SHORTEST_KEY:
            raise CatalogError(
                f"{KEY_VARIABLE} is too easy to guess. Set it to {_SHORTEST_KEY} or more random characters."
            )
        self._in_store = (place.read(KEY_FILE) or b"").strip()
        of_ids = newest(history for history in stored.histories if not hashes_names(history))
        is_store_key_in_use = of_ids and of_ids.key_id == Key(self._in_store).id
        self.for_ids = Key(self._in_store if is_store_key_in_use else self._given or self._in_store)
        self.for_names = Key(self._given or self._on_this_machine())
        if self._in_store:
            self._take_names_off(Key(self._in_store))

    @property
    def is_given(self) -> bool:
        return bool(self._given)

    def of(self, history: StoredHistory) -> Key:
        return self.for_names if hashes_names(history) else self.for_ids

    def _on_this_machine(self) -> bytes:
        for history in filter(hashes_names, reversed(self._stored.histories)):
            with suppress(OSError, RuntimeError):
                return _private_file(history.key_id).read_bytes().strip()
        return b""

    def _take_names_off(self, in_store: Key) -> None:
        """In a file whose names were hashed with the store's key, either that key or those hashes must go."""
        histories = [history for history in self._stored.histories if history.key_id == in_store.id]
        if histories and all(map(hashes_names, histories)) and not self._given:
            self.for_names, self.for_ids = in_store, Key()
        elif in_store.text != self._given:
            for history in filter(hashes_names, histories):
                forget_hashes(history)

    def save(self) -> None:
        """Call it before usage.json is written, so that the file never needs a key that was not kept."""
        used = {history.key_id for history in self._stored.histories}
        if self.for_names.id in used and not self._given:
            # A job with no home folder to write in is like a new machine each time.
            with suppress(OSError, RuntimeError):
                file = _private_file(self.for_names.id)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch(mode=0o600)
                file.write_bytes(self.for_names.text + b"\n")
        if self.for_ids.id in used and self.for_ids.text != self._given:
            if self.for_ids.text != self._in_store:
                self._place.write(KEY_FILE, self.for_ids.text + b"\n")
        elif self._in_store and (self._given or self.for_names.text) == self._in_store:
            self._place.delete(KEY_FILE)


def hashes_names(history: StoredHistory) -> bool:
    warehouse = warehouse_of(history)
    return not (warehouse and warehouse.has_user_ids)


def _private_file(key_id: str) -> Path:
    folder = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    # The id comes from a file that others can write.
    return Path(folder, "catalog", f"usage-{''.join(filter(str.isalnum, key_id))}.key")
