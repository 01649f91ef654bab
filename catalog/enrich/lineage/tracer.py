"""Takes each job's result from the cache, or has a worker process trace it."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Self

import msgspec

from catalog.enrich.lineage.jobs import Job, Trace
from catalog.enrich.lineage.pool import Lost, Pool
from catalog.enrich.lineage.work import work
from catalog.support.cache import PACKAGE, Cache, fingerprint, source_fingerprint
from catalog.support.frozen import Frozen
from catalog.support.reporter import Reporter

OF_MODELS, OF_COLLECTED = CACHE_FILES = ("lineage.msgpack", "collected-sql.msgpack")
"""The files in which a build keeps what it traced."""
_LIBRARIES = ("sqlglot", "jinja2")
_decode = msgspec.msgpack.Decoder(Trace).decode


class _Stored(Frozen, frozen=True):
    code: bytes
    """The fingerprint of our code and its libraries' versions."""
    traces: dict[bytes, bytes]


class Tracer:
    def __init__(self, cache: Cache, seconds: float, reporter: Reporter, file: str = OF_MODELS) -> None:
        """`file` is its file in the cache. That keeps the results used in this run, and at most as many older ones."""
        self._file = file
        self._cache = cache
        self._seconds = seconds
        self._reporter = reporter
        sources = source_fingerprint(Path(__file__).parent, PACKAGE / "model", PACKAGE / "support")
        self._code = fingerprint((sources, *map(version, _LIBRARIES)))
        self._saved = self._usable(cache.load(file, _Stored))
        self._stored = self._saved or self._usable(cache.load_from_store(file, _Stored))
        self._used: dict[bytes, bytes] = {}
        self._lost: dict[bytes, Trace] = {}
        """Time-outs and crashes may be the machine's fault, so they are never stored."""
        self._pool: Pool | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._pool:
            self._pool.close()
        unused = [item for item in self._saved.items() if item[0] not in self._used]
        has_new = not self._used.keys() <= self._saved.keys()
        if not error and (has_new or (unused and not self._cache.keeps_unused)):
            earlier = unused[: len(self._used)] if self._cache.keeps_unused else []
            self._cache.save(self._file, _Stored(self._code, dict([*sorted(self._used.items()), *earlier])))

    def run(self, jobs: Sequence[Job]) -> list[bytes]:
        """Traces the jobs that are not cached. Gives a key for each job, which `result` takes."""
        keys = [fingerprint(job) for job in jobs]
        self._used.update((key, self._stored[key]) for key in keys if key in self._stored)
        new = {key: job for key, job in zip(keys, jobs, strict=True) if key not in self._used and key not in self._lost}
        new_keys = list(new)
        for done, (at, answer) in enumerate(self._workers().run(list(new.values())) if new else (), 1):
            if isinstance(answer, Lost):
                cause = f"took more than {self._seconds:g} seconds" if answer.timed_out else "crashed the parser"
                self._lost[new_keys[at]] = Trace(f"Tracing its SQL {cause}.", timed_out=answer.timed_out)
            else:
                self._used[new_keys[at]] = answer
            if done % 50 == 0:
                self._reporter.progress("Tracing columns", done, len(new))
        return keys

    def result(self, key: bytes) -> Trace:
        return self._lost.get(key) or _decode(self._used[key])

    def _usable(self, stored: _Stored | None) -> dict[bytes, bytes]:
        """Other code may trace the same job differently. Another project's traces do no harm: no job has their keys."""
        return stored.traces if stored and stored.code == self._code else {}

    def _workers(self) -> Pool:
        self._pool = self._pool or Pool(work, self._seconds)
        return self._pool
