"""Runs jobs in worker processes, so that one that hangs or crashes fails alone."""

import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import msgspec

from catalog.enrich.lineage.jobs import Job
from catalog.enrich.lineage.work import prepare
from catalog.support import workers
from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen

_BATCH = 16
_MOST_JOBS_TO_FORK_FOR = 2_000
"""Above this, workers are spawned. A fork starts sooner, but keeps a copy of the catalog, which it does not need."""
_SECONDS_TO_START = 120
_RECURSION_LIMIT = 5_000


class Lost(Frozen, frozen=True):
    """The job's worker did not answer."""

    timed_out: bool


def _serve(connection: Connection, work: Callable[[Job], object]) -> None:
    workers.follow_parent()
    prepare()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # Garbage collection would touch, and so copy, every page that a forked worker shares with its parent.
    gc.freeze()
    gc.set_threshold(50_000)
    with suppress(EOFError, OSError, MemoryError):
        connection.send_bytes(b"")
        while True:
            for job in msgspec.msgpack.decode(connection.recv_bytes(), type=list[Job]):
                connection.send_bytes(msgspec.msgpack.encode(work(job)))


class _Worker:
    def __init__(self, work: Callable[[Job], object], *, may_fork: bool) -> None:
        context = workers.context(may_fork=may_fork)
        if context.get_start_method() == "fork":
            prepare()  # Once, for all workers and every rebuild of a preview.
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, work), daemon=True)
        workers.start(self._process)
        theirs.close()
        self.is_ready = False
        self.jobs: deque[int] = deque()
        self.deadline = time.monotonic() + _SECONDS_TO_START

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


class Pool:
    """Runs jobs in worker processes. Workers start when there is work for them, and stay until `close`."""

    def __init__(self, work: Callable[[Job], object], seconds: float) -> None:
        self._work = work
        self._seconds = seconds
        self._size = workers.cpu_count()
        self._workers: list[_Worker] = []

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, bytes | Lost]]:
        """Gives each job's position and its result in MessagePack, in the order in which they finish."""
        waiting = deque(range(len(jobs)))
        while waiting or any(worker.jobs for worker in self._workers):
            while len(self._workers) < min(self._size, -(-len(waiting) // _BATCH)):
                self._workers.append(_Worker(self._work, may_fork=len(jobs) <= _MOST_JOBS_TO_FORK_FOR))
            for worker in self._workers:
                if waiting and worker.is_ready and not worker.jobs:
                    self._hand_out(worker, waiting, jobs)
            busy = [worker for worker in self._workers if worker.jobs or not worker.is_ready]
            patience = min(worker.deadline for worker in busy) - time.monotonic()
            answered = wait([worker.connection for worker in busy], max(0, patience))
            for worker in busy:
                if worker.connection in answered:
                    yield from self._receive(worker, waiting)
                elif time.monotonic() > worker.deadline and not worker.connection.poll():
                    yield self._lose(worker, waiting), Lost(timed_out=True)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _hand_out(self, worker: _Worker, waiting: deque[int], jobs: Sequence[Job]) -> None:
        share = max(1, min(_BATCH, len(waiting) // len(self._workers) // 2))
        worker.jobs.extend(waiting.popleft() for _ in range(share))
        with suppress(OSError):  # A worker that has died is noticed when it is read.
            worker.connection.send_bytes(msgspec.msgpack.encode([jobs[at] for at in worker.jobs]))
        worker.deadline = time.monotonic() + self._seconds

    def _receive(self, worker: _Worker, waiting: deque[int]) -> Iterator[tuple[int, bytes | Lost]]:
        try:
            answer = worker.connection.recv_bytes()
        except (EOFError, OSError):
            yield self._lose(worker, waiting), Lost(timed_out=False)
            return
        worker.deadline = time.monotonic() + self._seconds
        if worker.is_ready:
            yield worker.jobs.popleft(), answer
        worker.is_ready = True

    def _lose(self, worker: _Worker, waiting: deque[int]) -> int:
        """Ends the worker, puts back the jobs that it had not begun, and gives the one that it had."""
        self._workers.remove(worker)
        worker.stop()
        if not worker.is_ready:
            raise CatalogError(
                "A worker process for column lineage could not start. "
                "If memory ran out, set CATALOG_WORKERS=1 and try again."
            )
        lost = worker.jobs.popleft()
        waiting.extendleft(worker.jobs)
        return lost
