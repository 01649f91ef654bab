"""Remembers which rows were counted, by a keyed hash of each, so that none is counted twice."""

import msgspec

from catalog.support.errors import CatalogError

EMPTY_LEDGER = msgspec.msgpack.encode({})


class Ledger:
    """How many executions of each row have been counted, so that only the increase is added."""

    def __init__(self, stored: bytes | None) -> None:
        try:
            self._before = msgspec.msgpack.decode(stored, type=dict[int, int]) if stored else {}
        except msgspec.DecodeError:
            raise CatalogError("usage.json is damaged. Restore it, or move it away to start again.") from None
        self._now: dict[int, int] = {}

    @property
    def executions_before(self) -> int:
        return sum(self._before.values())

    def increase(self, row: int, executions: int) -> int:
        total = self._now[row] = self._now.get(row, 0) + executions
        return max(0, min(executions, total - self._before.get(row, 0)))

    def stored(self) -> bytes:
        """Keeps the rows that this collection did not see, as a later one may bring them again."""
        higher = {row: count for row, count in self._now.items() if count > self._before.get(row, 0)}
        return msgspec.msgpack.encode(self._before | higher)


class Counters(Ledger):
    """Postgres's counters, which start again from zero when they are reset or evicted."""

    def increase(self, row: int, executions: int) -> int:
        self._now[row] = executions
        before = self._before.get(row, 0)
        return executions - before if executions >= before else executions

    def stored(self) -> bytes:
        return msgspec.msgpack.encode(self._now)
