"""Runs the tasks that make a site in several processes."""

from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any

from catalog.render.site import Site
from catalog.render.writing.outputs import Task
from catalog.render.writing.stand_in import FATAL
from catalog.render.writing.writer import Writer, Written
from catalog.support import workers
from catalog.support.errors import CatalogError
from catalog.support.memory import shrink
from catalog.support.reporter import Reporter

_MOST_PROCESSES = 8
_COLUMNS_WORTH_A_PROCESS = 4000
_COLUMNS_WORTH_SHRINKING = 100_000


class _Queue:
    """Hands each task out once, across processes.

    Half of the processes take from the front and half from the back. So on two cores the tasks that need most
    memory, which are at the front, run one after another.
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks
        self._taken = workers.context().Array("i", 2)
        """How many have gone from the front, and from the back."""

    def take_all(self, process_number: int) -> Iterator[tuple[int, Task]]:
        """Gives tasks until none is left, each with the number that had gone before it."""
        end, lock = process_number % 2, self._taken.get_lock()
        while True:
            # The lock is held for an instant, so only a process that died with it makes this time out.
            if not lock.acquire(timeout=60):
                raise _died()
            try:
                gone = self._taken[:]
                self._taken[end] += 1
            finally:
                lock.release()
            if sum(gone) >= len(self._tasks):
                return
            yield sum(gone), self._tasks[~gone[end] if end else gone[end]]


def write_all(site: Site, tasks: Sequence[Task], writer: Writer, reporter: Reporter) -> Written:
    """Runs every task, in as many processes as are worth it. This one is among them."""
    size = sum(len(node.columns) + 10 for node in site.catalog.nodes.values())
    count = min(workers.cpu_count(), _MOST_PROCESSES, 1 + size // _COLUMNS_WORTH_A_PROCESS)
    if count == 1:
        return _work(site, enumerate(tasks), writer, reporter, len(tasks))

    if size > _COLUMNS_WORTH_SHRINKING:
        shrink()
    context, queue, helpers = workers.context(), _Queue(tasks), []
    try:
        for number in range(1, count):
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_help, args=(site, queue, number, writer, sender), daemon=True)
            workers.start(process)
            sender.close()
            helpers.append((process, receiver))
        written = _work(site, queue.take_all(0), writer, reporter, len(tasks))
        for _, receiver in helpers:
            written.add(_result(receiver))
        return written
    finally:
        for process, _ in helpers:
            process.kill()
            process.join()


def _work(site: Site, tasks: Iterator[tuple[int, Task]], writer: Writer, reporter: Reporter, total: int = 0) -> Written:
    written = Written()
    for done, task in tasks:
        reporter.progress("Writing pages", done, total)
        written.add(writer.write(task.output(site, *task.arguments)))
    return written


def _help(site: Site, queue: _Queue, number: int, writer: Writer, sender: "Connection[Any, Any]") -> None:
    workers.follow_parent()
    try:
        sender.send(_work(site, queue.take_all(number), writer, Reporter()))
    except FATAL as error:
        sender.send(error)
    except Exception as error:
        # Not every exception survives pickling.
        sender.send(RuntimeError(repr(error)))


def _result(receiver: "Connection[Any, Any]") -> Written:
    try:
        result: Written | Exception = receiver.recv()
    except (EOFError, OSError):
        raise _died() from None
    if isinstance(result, Exception):
        raise result
    return result


def _died() -> CatalogError:
    return CatalogError(
        "A worker process ended before its pages were written, so the last site is unchanged. "
        "If memory ran out, set CATALOG_WORKERS=1 and build again."
    )
